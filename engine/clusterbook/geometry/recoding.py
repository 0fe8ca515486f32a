"""Columns as the user asked to read them: with codes for missing, or as categories."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from clusterbook.arrays import Floats
from clusterbook.language import _, listing
from clusterbook.notes import Note, warning
from clusterbook.refusals import Refusal, folded
from clusterbook.settings.base import as_text
from clusterbook.settings.data import DataSettings
from clusterbook.table import Column, Kind, Table

_USUAL_CODES = {sign * (10**digits - less) for digits in range(2, 8) for less in (1, 2, 3) for sign in (1, -1)} | {-9}


def recoded(table: Table, settings: DataSettings, takes_categories: bool) -> Table:
    columns, orders = {column.name: column for column in table.columns}, _orders(table, settings)
    categorical = [table.column(name).name for name in table.rejoined(settings.categorical)]
    for name in [*categorical, *(orders if takes_categories else ()), *filter(None, [settings.label])]:
        columns[table.column(name).name] = with_stray_text(table.column(name))
    for name, codes in missing_codes(table, settings).items():
        columns[name] = reduce(without_code, codes, columns[name])
    for name in categorical:
        columns[name] = replace(with_levels(columns[name]), kind=Kind.TEXT)
    for name, order in orders.items():
        if takes_categories or columns[name].kind is not Kind.NUMBER:
            columns[name] = _ordered(columns[name], order)
    return replace(table, columns=tuple(columns.values()))


def missing_codes(table: Table, settings: DataSettings) -> dict[str, list[str]]:
    """By the name of the column, for those that have any."""
    codes: dict[str, list[str]] = {}
    for entry in table.rejoined(settings.missing_codes):  # type: ignore[arg-type]
        name, _colon, code = entry.rpartition(":")
        for column in [table.column(name)] if name else table.columns:
            codes.setdefault(column.name, []).append(code)
    return codes


def with_stray_text(column: Column) -> Column:
    """For use as categories, where "3+" among numbers is a level and not a gap."""
    return column.as_categories() if column.as_categories else column


def _orders(table: Table, settings: DataSettings) -> dict[str, list[str]]:
    orders = {}
    for entry in table.rejoined(settings.ordinal):
        name, order = (entry, "") if table.get(entry) or ":" not in entry else entry.rsplit(":", 1)
        orders[table.column(name).name] = [level.strip() for level in order.split("<") if level.strip()]
    return orders


def without_code(column: Column, code: str) -> Column:
    value = _as_number(code)
    if column.levels:
        levels = enumerate(column.levels)
        codes = [float(at) for at, level in levels if folded(level) == folded(code) or _as_number(level) == value]
    else:
        codes = [value] if column.kind is Kind.NUMBER else []
    return replace(column, values=np.where(np.isin(column.values, codes), np.nan, column.values)) if codes else column


def _as_number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return math.nan


def with_observed_levels(column: Column) -> Column:
    """Levels that no row has are dropped, so ordinal codes step evenly over those that remain."""
    if column.kind not in (Kind.TEXT, Kind.ORDERED):
        return column
    seen = np.unique(column.values[column.present])
    return replace(column, values=_positions(column, seen), levels=tuple(column.levels[int(at)] for at in seen))


def suspected_codes(column: Column) -> list[Note]:
    """A warning about values such as 999 that lie further from the rest of a column than its whole range."""
    values = column.values
    if column.kind is not Kind.NUMBER or _USUAL_CODES.isdisjoint(column.extent):
        return []
    is_code = np.isin(values, list(_USUAL_CODES))
    rest = values[~is_code & column.present]
    if len(rest) < max(5, is_code.sum()):
        return []
    low, high = rest.min() - np.ptp(rest), rest.max() + np.ptp(rest)
    far = [as_text(float(code)) for code in np.unique(values[is_code]) if not low <= code <= high]
    text = _(
        '"{column}" holds {codes}, far outside its other values. If that stands for a missing answer, '
        "set missing_codes = {example}."
    )
    example = ", ".join(f"{column.name}:{code}" for code in far)
    return (
        [warning("missing_code", text.format(column=column.name, codes=listing(far), example=example))] if far else []
    )


def _positions(column: Column, among: Floats) -> Floats:
    return np.where(column.present, np.searchsorted(among, column.values), np.nan)


def with_levels(column: Column) -> Column:
    if column.levels:
        return column
    seen = np.unique(column.values[column.present])
    return replace(column, values=_positions(column, seen), levels=tuple(as_text(column.shown(at)) for at in seen))


def _ordered(column: Column, order: Sequence[str]) -> Column:
    if not order and column.kind is Kind.TEXT and column.levels:
        raise Refusal(
            _('The order of the levels of "{column}" is not known: give it as ordinal = {example}.').format(
                column=column.name, example=f"{column.name}:{'<'.join(column.levels[:6])}"
            )
        )
    column = replace(with_levels(column), kind=Kind.ORDERED)
    if not order:
        return column
    column, ranks = with_observed_levels(column), {folded(level): rank for rank, level in enumerate(order)}
    if unplaced := [level for level in column.levels if folded(level) not in ranks]:
        raise Refusal(
            _('The order given for "{column}" leaves out {levels}: add every level to it.').format(
                column=column.name, levels=listing(unplaced)
            )
        )
    rank_of = np.array([*(ranks[folded(level)] for level in column.levels), np.nan])
    return replace(column, values=rank_of[np.nan_to_num(column.values, nan=-1).astype(int)], levels=tuple(order))
