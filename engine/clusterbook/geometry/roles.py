"""Which columns are clustered on, which name or describe the rows, and why the others are left out."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clusterbook.geometry.moments import is_constant
from clusterbook.language import _
from clusterbook.notes import Note, warning
from clusterbook.refusals import Refusal
from clusterbook.settings.data import DataSettings
from clusterbook.table import Column, Kind, Table
from clusterbook.table.headings import is_added_heading

MOST_DESCRIBED_LEVELS = 20
_SHORTEST_RUN = 10
_WIDEST_RANGE = 1e60  # Variances are squared again, and must stay within floating point.
_IDENTIFIER_WORDS = {"id", "code", "key", "№", "ид", "код", "номер", "ключ"}
_IDENTIFIER_ENDINGS = {"no", "nr", "num", "number", "#"}  # At the start they count: "No. of visits".
_DATE_WORDS = {"date", "datum", "дата"}
_YEAR_WORDS = {"year", "yr", "jahr", "год"}


@dataclass(frozen=True)
class Roles:
    used: list[str]
    left_out: dict[str, str]
    label: str | None
    described: list[str]
    notes: list[Note]


def assign_roles(table: Table, settings: DataSettings, takes_categories: bool, reserved: Mapping[str, str]) -> Roles:
    """`table` holds only the rows that take part; `reserved` gives columns that have another job, with that job."""
    named, described = (find_columns(table, names) for names in (settings.columns, settings.describe))
    label = table.column(settings.label) if settings.label else next(filter(_names_rows, table.columns), None)
    other_role = {column.name: _("describes the clusters") for column in described} | dict(reserved)
    other_role |= {column.name: _("ignored on request") for column in find_columns(table, settings.ignore)}
    if label:
        other_role[label.name] = _("names the rows")
    declared = {name.rpartition(":")[0] or name for name in table.rejoined([*settings.categorical, *settings.ordinal])}
    declared = {column.name for name in declared if (column := table.get(name))}

    used, left_out, notes, descriptive = [], {}, [], []
    for column in named or table.columns:
        reason = "" if named else other_role.get(column.name) or _set_aside(column)
        if column.unreadable and not reason:
            raise Refusal(column.unreadable)
        if not (named or reason or column.name in declared):
            reason = _not_a_measurement(column, takes_categories)
        if reason := reason or _unusable(column, takes_categories, bool(named)):
            left_out[column.name] = reason
            if named:
                text = _('"{column}" was asked for but left out: {reason}.').format(column=column.name, reason=reason)
                notes.append(warning("column_left_out", text))
        else:
            used.append(column.name)
    for column in table.columns:
        if column.name not in used:
            left_out.setdefault(column.name, other_role.get(column.name) or _("not among the chosen columns"))
            if column in described or (not described and column.name not in other_role and _worth_describing(column)):
                descriptive.append(column.name)
    return Roles(used, left_out, label.name if label else None, descriptive, notes)


def no_variance() -> str:
    return _("has no variance")


def find_columns(table: Table, names: Sequence[str] | object) -> list[Column]:
    return list(dict.fromkeys(table.column(name) for name in table.rejoined(names)))  # type: ignore[arg-type]


def _set_aside(column: Column) -> str:
    return column.set_aside or (_("added by an earlier run") if is_added_heading(column.name) else "")


def _not_a_measurement(column: Column, takes_categories: bool) -> str:
    if takes_categories and column.kind is Kind.TEXT and _all_differ(column):
        return _("identifies the rows")
    if column.kind is Kind.DATE:
        return _("holds dates")
    half_empty = 2 * np.count_nonzero(column.present) < len(column.values)
    return _what_it_numbers(column) or (_("more than half empty") if half_empty else "")


def _what_it_numbers(column: Column) -> str:
    """Whole numbers that name rows, days or years measure nothing."""
    if not _whole_numbers(column):
        return ""
    if is_identifier(column):
        return _("identifies the rows")
    (least, greatest), words = column.extent, set(_words(column.name))
    # Dates that lost their format: spreadsheets count days from 1900.
    if words & _DATE_WORDS and 20_000 <= least <= greatest <= 60_000:
        return _("holds dates")
    return _("holds calendar years") if words & _YEAR_WORDS and 1500 <= least <= greatest <= 2200 else ""


def _unusable(column: Column, takes_categories: bool, named: bool) -> str:
    least, greatest = column.extent
    if math.isnan(least):
        return _("is empty")
    numeric = column.kind in (Kind.NUMBER, Kind.DATE) or (named and column.kind is Kind.BOOLEAN)
    if not (numeric or takes_categories):
        return _("not numeric")
    if is_constant(least, greatest):
        return no_variance()
    return "" if 1 / _WIDEST_RANGE < greatest - least < _WIDEST_RANGE else _("too large or too small to compute with")


def _worth_describing(column: Column) -> bool:
    values = column.values[column.present]
    if _set_aside(column) or column.unreadable or column.kind is Kind.DATE or is_constant(*column.extent):
        return False
    if column.levels:
        return len(np.unique(values)) <= MOST_DESCRIBED_LEVELS and not _all_differ(column)
    return not _what_it_numbers(column)


def _names_rows(column: Column) -> bool:
    return column.kind is Kind.TEXT and not _set_aside(column) and column.present.mean() > 0.5 and _all_differ(column)


def _all_differ(column: Column) -> bool:
    return not any(np.any(np.diff(np.sort(values)) == 0) for values in (column.values[:100], column.values))


def _whole_numbers(column: Column) -> bool:
    if column.kind is not Kind.NUMBER or any(end % 1 for end in column.extent):  # Most columns tell at once.
        return False
    values = column.values[column.present]
    return bool(np.all(values == np.floor(values)))


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|[№#]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def is_identifier(column: Column) -> bool:
    if not (_whole_numbers(column) and _all_differ(column)):
        return False
    values, words = column.values[column.present], _words(column.name)
    unbroken = len(values) >= _SHORTEST_RUN and np.ptp(values) == len(values) - 1
    return bool(unbroken or _IDENTIFIER_WORDS & {*words[:1], *words[-1:]} or _IDENTIFIER_ENDINGS & {*words[-1:]})
