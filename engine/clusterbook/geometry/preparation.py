"""From a table to the analysis matrix: choose columns, then rows, then put the rows in order and scale them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.geometry import moments
from clusterbook.geometry.ordering import value_order
from clusterbook.geometry.recoding import recoded, suspected_codes, with_observed_levels
from clusterbook.geometry.roles import assign_roles, is_identifier, no_variance
from clusterbook.geometry.scaling import Scaling, constant_rows, to_ranges, to_z_scores, unscaled
from clusterbook.language import _, listing, ngettext, number, quoted
from clusterbook.notes import Note, note, warning
from clusterbook.refusals import Refusal
from clusterbook.settings.base import as_text
from clusterbook.settings.data import DataSettings
from clusterbook.table import Column, Kind, Table

_WORRYING_LOSS = 0.2


@dataclass(frozen=True)
class Needs:
    """What an analysis asks of its data."""

    rows: int = 2
    takes_categories: bool = False
    """Keep text columns, and scale by ranges as Gower does."""
    numbers_only: bool = False
    """No setting would make it take categories."""
    keeps_gaps: bool = False
    """A row with any value at all takes part, and its gaps stay in the matrix as NaN."""
    weights: Column | None = None
    required: Column | None = None
    """A row that has no value here is excluded: a partition that the user brings."""
    reserved: Mapping[str, str] = field(default_factory=dict)
    """Columns with another job, and that job as a phrase."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """Arrays have one row for each entry of `rows`, and one column for each of `columns`."""

    table: Table
    rows: Ints
    """Positions in the table of the rows that take part, in order of their values."""
    columns: tuple[Column, ...]
    """Of the whole table's length, with gaps filled."""
    raw: Floats
    matrix: Floats
    weights: Floats
    scaling: Scaling
    fills: dict[str, float]
    """What a gap in each column becomes; empty when rows with gaps are excluded."""
    label: Column | None
    described: tuple[Column, ...]
    left_out: dict[str, str]
    notes: tuple[Note, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def row_names(self) -> list[str]:
        return self.names_of_rows(range(len(self.rows)))

    def names_of_rows(self, kept: Iterable[int]) -> list[str]:
        """Labels, else the names in a DataFrame's index, else row numbers."""
        label, positions = self.label, self.rows[list(kept)]
        if label:
            shown = [as_text(label.shown(label.values[at])) for at in positions]
        else:
            shown = [key if isinstance(key, str) else "" for key in self.table.index[positions]]
        return [name or str(self.table.row_numbers[at]) for name, at in zip(shown, positions, strict=True)]

    def on_table(self, values: Any) -> list[Any]:
        """One value for each kept row, spread over the table's rows; None for the excluded."""
        spread = np.full(len(self.table), None, object)
        spread[self.rows] = values
        return list(spread.tolist())

    def without_rows(self, dropped: Bools, reason: Note) -> Self:
        kept = ~dropped
        arrays: dict[str, Any] = {name: getattr(self, name)[kept] for name in ("rows", "raw", "matrix", "weights")}
        return replace(self, notes=(*self.notes, reason), **arrays)


def prepare(table: Table, settings: DataSettings, needs: Needs | None = None) -> Prepared:
    needs = needs or Needs()
    table, notes = recoded(table, settings, needs.takes_categories), list(table.notes)
    rows = eligible_rows(table, settings, needs, notes)
    require_rows(len(rows), needs.rows)
    eligible, eligible_count = _on_rows(table, rows), len(rows)
    roles = assign_roles(eligible, settings, needs.takes_categories, needs.reserved)
    left_out, columns = roles.left_out, [table.column(name) for name in roles.used]
    _require_columns(columns, left_out, needs)
    notes += roles.notes
    for column in columns:
        notes += [*column.notes, *suspected_codes(eligible.column(column.name))]

    weights = needs.weights.values if needs.weights else np.ones(len(table))
    fills = {}
    if needs.keeps_gaps:
        rows = _with_gaps_kept(columns, rows, notes)
    elif settings.missing == "exclude":
        rows = _complete(columns, rows, notes)
    else:
        fills = {column.name: _fill(column, rows, weights, settings) for column in columns}
        rows, columns = _with_gaps_filled(columns, rows, fills, notes)
    require_rows(len(rows), needs.rows)
    if len(rows) < eligible_count:
        remaining = (replace(column, values=column.values[rows]) for column in columns)
        left_out |= {column.name: no_variance() for column in remaining if moments.is_constant(*column.extent)}
    columns = [_with_levels_of(column, rows) for column in columns if column.name not in left_out]
    _require_columns(columns, left_out, needs)
    if fills:
        fills = {column.name: _recoded_fill(table.column(column.name), column, fills) for column in columns}

    label = table.column(roles.label) if roles.label else None
    keys = [*columns, *filter(None, [needs.weights, needs.required, label])]
    rows = rows[value_order((key.values[rows] for key in keys), len(rows))]
    raw = np.ascontiguousarray(np.array([column.values for column in columns]).T).take(rows, axis=0)
    weights = as_frequencies(weights[rows])
    whole = np.where(np.isnan(raw), np.nanmedian(raw, axis=0), raw) if needs.keeps_gaps else raw
    scaling = _scaling(columns, whole, weights, settings, needs, notes)
    described = tuple(table.column(name) for name in roles.described)
    matrix = scaling.apply(raw)
    return Prepared(
        table, rows, tuple(columns), raw, matrix, weights, scaling, fills, label, described, left_out, tuple(notes)
    )


def require_rows(present: int, needed: int) -> None:
    if present < needed:
        raise Refusal(
            _(
                "This needs at least {needed} complete rows and the table has {present}: "
                "add rows, fill gaps with the missing setting, or ask for fewer clusters."
            ).format(needed=needed, present=present)
        )


def nominal_columns(columns: Sequence[Column]) -> Bools:
    return np.array([column.kind in (Kind.TEXT, Kind.BOOLEAN) for column in columns])


def _require_columns(columns: Sequence[Column], left_out: Mapping[str, str], needs: Needs) -> None:
    if len(columns) >= 2:
        return
    words = {
        "count": len(columns),
        "reasons": listing((f"{quoted(name)} ({why})" for name, why in left_out.items()), 5),
    }
    if left_out and (needs.takes_categories or needs.numbers_only):
        text = _("This needs 2 usable columns and the table has {count}, after leaving out {reasons}: add others.")
    elif left_out:
        text = _(
            "Clustering needs 2 usable columns and the table has {count}, after leaving out {reasons}: "
            "name them with the columns setting, or use metric = gower for text."
        )
    else:
        text = _("Clustering needs 2 usable columns and the table has {count}: select a wider table.")
    raise Refusal(text.format(**words))


def _on_rows(table: Table, rows: Ints) -> Table:
    """For judging columns. Hiding rows does not stop a running number from being an identifier."""
    if len(rows) == len(table):
        return table
    return replace(table, columns=tuple(_cut(column, rows) for column in table.columns))


def _cut(column: Column, rows: Ints) -> Column:
    set_aside = column.set_aside or (_("identifies the rows") if is_identifier(column) else "")
    return replace(column, values=column.values[rows], set_aside=set_aside)


def eligible_rows(table: Table, settings: DataSettings, needs: Needs, notes: list[Note]) -> Ints:
    eligible = np.ones(len(table), bool)
    if settings.hidden_rows == "exclude" and (count := int(table.hidden.sum())):
        eligible &= ~table.hidden
        text = ngettext(
            "{count} hidden or filtered row was left out. Set hidden_rows = include to take it in.",
            "{count} hidden or filtered rows were left out. Set hidden_rows = include to take them in.",
            count,
        )
        notes.append(warning("hidden_rows", text.format(count=number(count))))
    for column in filter(None, [needs.weights, needs.required]):
        usable = column.values > 0 if column is needs.weights else column.present
        if count := int((eligible & ~usable).sum()):
            text = ngettext(
                '{count} row was left out for having no value in "{column}".',
                '{count} rows were left out for having no value in "{column}".',
                count,
            )
            notes.append(warning("no_value", text.format(count=number(count), column=column.name)))
        eligible &= usable
    return np.flatnonzero(eligible)


def _complete(columns: Sequence[Column], rows: Ints, notes: list[Note]) -> Ints:
    gaps = ~np.array([column.present for column in columns]).take(rows, axis=1)
    incomplete, counts = gaps.any(axis=0), gaps.sum(axis=1)
    if incomplete.mean() > _WORRYING_LOSS:
        at_fault = [
            f"{quoted(columns[at].name)} ({number(counts[at])})"
            for at in np.argsort(-counts, stable=True)
            if counts[at]
        ]
        text = _(
            "Gaps cost {lost} of {total} rows, most of them in {columns}. "
            "Leave those columns out, or fill the gaps with missing = median."
        )
        words = {"lost": number(incomplete.sum()), "total": number(len(rows)), "columns": listing(at_fault, 5)}
        notes.append(warning("many_gaps", text.format(**words)))
    return rows[~incomplete]


def _with_gaps_kept(columns: Sequence[Column], rows: Ints, notes: list[Note]) -> Ints:
    answers = np.sum([column.present[rows] for column in columns], axis=0)
    if count := int(np.sum((answers > 0) & (answers < len(columns)))):
        text = ngettext(
            "{count} row with missing answers was kept, and placed by the answers that it has.",
            "{count} rows with missing answers were kept, and placed by the answers that they have.",
            count,
        )
        distances = _("For silhouettes and maps only, a gap counts as its column's median or commonest level.")
        notes.append(note("gaps_kept", f"{text.format(count=number(count))} {distances}"))
    return np.asarray(rows[answers > 0])


def _fill(column: Column, rows: Ints, weights: Floats, settings: DataSettings) -> float:
    known = rows[column.present[rows]]
    known = known[np.lexsort((weights[known], column.values[known]))]  # So that sheet order cannot touch the sum.
    summary = moments.commonest if column.levels else moments.mean if settings.missing == "mean" else moments.median
    return float(summary(column.values[known], weights[known]))


def _recoded_fill(before: Column, after: Column, fills: Mapping[str, float]) -> float:
    fill = fills[before.name]
    return float(after.levels.index(before.levels[int(fill)])) if before.levels else fill


def _with_gaps_filled(
    columns: Sequence[Column], rows: Ints, fills: Mapping[str, float], notes: list[Note]
) -> tuple[Ints, list[Column]]:
    rows = rows[np.any([column.present[rows] for column in columns], axis=0)]
    counts = {column.name: count for column in columns if (count := int((~column.present[rows]).sum()))}
    if total := sum(counts.values()):
        text = ngettext("{count} gap was filled, in {columns}.", "{count} gaps were filled, in {columns}.", total)
        filled = listing(f"{quoted(name)} ({number(count)})" for name, count in counts.items())
        notes.append(note("gaps_filled", text.format(count=number(total), columns=filled)))
    return rows, [replace(c, values=np.where(c.present, c.values, fills[c.name])) for c in columns]


def _with_levels_of(column: Column, rows: Ints) -> Column:
    if not column.levels:
        return column
    values = np.full(len(column.values), np.nan)
    values[rows] = column.values[rows]
    return with_observed_levels(replace(column, values=values))


def as_frequencies(weights: Floats) -> Floats:
    """Whole weights count rows. Others only compare rows, so they are brought to a mean of 1."""
    return weights if np.all(weights == np.round(weights)) else weights / weights.mean()


def _scaling(
    columns: Sequence[Column], raw: Floats, weights: Floats, settings: DataSettings, needs: Needs, notes: list[Note]
) -> Scaling:
    may_log = np.array([settings.transform == "log" and column.kind is Kind.NUMBER for column in columns])
    start = unscaled(raw, weights, may_log, settings.standardize_rows)
    if logged := [column.name for column, is_logged in zip(columns, start.logged, strict=True) if is_logged]:
        notes.append(note("logged", _("log(1 + x) was taken of {columns}.").format(columns=listing(logged))))
    elif may_log.any():
        notes.append(note("logged", _("No column is both skewed and non-negative, so no logarithm was taken.")))
    if settings.standardize_rows:
        if any(column.kind is not Kind.NUMBER for column in columns):
            raise Refusal(_("standardize_rows needs columns of numbers on one scale: leave the other columns out."))
        if count := int(constant_rows(raw).sum()):
            text = ngettext(
                "{count} row has the same value throughout; standardising it gives all zeros.",
                "{count} rows have the same value throughout; standardising them gives all zeros.",
                count,
            )
            notes.append(note("flat_rows", text.format(count=number(count))))
    if needs.takes_categories:
        return to_ranges(start, raw, nominal_columns(columns))
    return to_z_scores(start, raw, weights) if settings.standardize else start
