"""A sheet of plain formulas that assigns pasted rows, for someone who has no add-in.

From the left: the results, hidden working columns, and the place to paste. It comes with one example row.
"""

import io
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from clusterbook.analysis.assign import Assignment, assign
from clusterbook.analysis.model import Model, held_rows
from clusterbook.cards import palette
from clusterbook.cards.lettering import line_count, line_height, text_width
from clusterbook.cards.model import Cell
from clusterbook.cards.stored_model import gaps_sentence
from clusterbook.clustering.fit import NearestRepresentative
from clusterbook.geometry.scaling import row_z_scores
from clusterbook.language import _, ngettext, number
from clusterbook.notes import Unavailable
from clusterbook.table import Column, Kind, Table, headings
from clusterbook_excel.render.page import Look, Page
from clusterbook_excel.render.prose import marked
from clusterbook_excel.render.scoring_formulas import BY_ROW, CLUSTER, FLAG, LISTS_FROM, NAME, ROW, Plan, spellings
from clusterbook_excel.render.sheet import new_workbook

Saved = str | float | bool

MOST_COLUMNS, MOST_CLUSTERS = 500, 100
_MOST_ROWS, _FEWEST_ROWS, _MOST_FORMULAS = 500, 20, 40_000
_WIDTHS = {CLUSTER: 90, NAME: 270, FLAG: 230}
_ABOVE_NAMES = 6
_DAYS_TO_1970 = 25_569
_HEADER = Look(bold=True, fill=palette.HEADER, valign="bottom", wrap=True)
_RESULT = Look(fill=palette.BAND, indent=1)


class _EmptyText(str):
    """XlsxWriter saves no value for a formula whose result equals "", and a reader would then show 0."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return False


def for_formulas(model: Model | Unavailable) -> Model | Unavailable:
    """The model, if a sheet can carry it."""
    if isinstance(model, Unavailable):
        return model
    if model.follows_shapes or type(model.rule) is not NearestRepresentative:
        return Unavailable(
            _("Formulas can only find the nearest centre, and this method goes by more: use k-means or PAM.")
        )
    if len(model.columns) > MOST_COLUMNS or len(model.clusters) > MOST_CLUSTERS:
        text = _("Formulas can carry up to {columns} columns and {clusters} clusters.")
        return Unavailable(text.format(columns=MOST_COLUMNS, clusters=MOST_CLUSTERS))
    return model


def render_scoring(model: Model, sheet_name: str) -> bytes:
    output = io.BytesIO()
    with new_workbook(output) as book:
        draw_scoring(book, model, sheet_name)
    return output.getvalue()


def draw_scoring(book: Workbook, model: Model, sheet_name: str) -> None:
    lists = [len(model.clusters), *(len(spellings(column)) for column in model.columns if column.levels)]
    top = LISTS_FROM + max(lists)
    plan = Plan(model, top + _ABOVE_NAMES, top + _ABOVE_NAMES + len(model.clusters) + 1)
    page, example, formulas = Page(book, sheet_name, 1), _example(model), plan.row_formulas()
    rows = int(np.clip(_MOST_FORMULAS // len(formulas), _FEWEST_ROWS, _MOST_ROWS))
    for row in range(top):
        page.sheet.set_row(row, None, None, {"hidden": True})
    _draw_model(page, plan)
    _draw_advice(page, plan, top, rows)
    _draw_names(page, plan, example)
    _draw_header(page, plan, example)
    empty: dict[int, Saved] = {plan.column(part): 0 for part in ("pasted", "gaps", "unseen", "unreadable")}
    empty |= {plan.column("complete"): False, plan.column("usable"): False}
    for row in range(rows):
        _draw_row(page, plan.header_row + 1 + row, formulas, empty | (_worked(plan, example) if row == 0 else {}))
    _finish(page, plan)


def _formula(page: Page, row: int, column: int, formula: str, value: Saved, look: Look | None = None) -> None:
    style = page.format(look) if look else None
    page.sheet.write_formula(
        row, column, formula.replace(ROW, str(row + 1)), style, _EmptyText() if value == "" else value
    )


def _draw_row(page: Page, row: int, formulas: Mapping[int, str], saved: Mapping[int, Saved]) -> None:
    looks = {CLUSTER: _RESULT._replace(bold=True, align="center", indent=0), NAME: _RESULT, FLAG: _RESULT}
    for column, formula in formulas.items():
        _formula(page, row, column, formula, saved.get(column, ""), looks.get(column))


def _draw_model(page: Page, plan: Plan) -> None:
    model, rule = plan.model, held_rows(plan.model.rule)
    for at, column in enumerate(model.columns):
        page.write(0, plan.column("cell", at), " ".join(column.name.split()).lower())
        page.write(0, plan.column("value", at), column.name)
        _formula(page, 1, plan.column("cell", at), plan.position(at), at + 2)
        for row, (spelling, code) in enumerate(spellings(column) if column.levels else (), LISTS_FROM):
            # An empty cell would equal 0.
            page.write(row, plan.column("cell", at), " " if spelling == "" else spelling)
            page.write(row, plan.column("value", at), code)
        page.write(0, plan.column("filled", at), column.fill)
        for row, value in enumerate(
            [model.scaling.centre[at], model.scaling.spread[at], None, *rule.representatives[:, at]]
        ):
            page.write(row, plan.column("scaled", at), value)
    for at, cluster in enumerate(rule.clusters.tolist()):
        for row, value in enumerate([model.clusters[cluster].reach, len(model.clusters) - at, cluster + 1]):
            page.write(row, plan.column("distance", at), value)


def _draw_advice(page: Page, plan: Plan, top: int, rows: int) -> None:
    how = _(
        "Paste your table over the yellow headings on the right, with its own headings. Its columns may come in any "
        "order, and others do no harm. The cluster of each row then appears on the left."
    )
    more = _(
        "Formulas are ready for {rows} rows. For more, copy the last shaded row, from column A to the narrow column, "
        "and paste it below."
    ).format(rows=number(rows))
    caveats = [gaps_sentence(plan.model), _exceptions_sentence(plan.model), more]
    for row, (text, look) in enumerate(
        [
            (_("Scoring sheet"), Look(size=20, bold=True, colour=palette.ACCENT)),
            (_("Plain formulas: no add-in and no macros are needed."), Look(colour=palette.MUTED)),
            (how, Look()),
            (" ".join(filter(None, caveats)), Look(size=9, colour=palette.MUTED, valign="top")),
        ],
        top,
    ):
        lines = line_count(text, sum(_WIDTHS.values()) - 10, look.size, look.bold)
        page.sheet.set_row_pixels(row, lines * line_height(look.size) + 8)
        page.fill(range(row, row + 1), range(FLAG + 1), text, look._replace(wrap=True))
    alert = Look(bold=True, colour=palette.ALERT)
    page.fill(range(plan.header_row - 1, plan.header_row), range(FLAG + 1), None, alert)
    _formula(page, plan.header_row - 1, CLUSTER, plan.status(), "", alert)
    page.sheet.set_row_pixels(plan.header_row - 1, 28)
    page.sheet.set_row_pixels(top + 4, 6)


def _exceptions_sentence(model: Model) -> str:
    count = len(model.exceptions.clusters)
    text = ngettext(
        "{count} of the original rows lies on a border and gets another cluster here than on the card.",
        "{count} of the original rows lie on a border and get another cluster here than on the card.",
        count,
    )
    return text.format(count=number(count)) if count else ""


def _draw_titles(page: Page, row: int, titles: tuple[str, str, str]) -> None:
    for column, title in enumerate(titles):
        page.write(row, column, title, _HEADER._replace(indent=1) if column else _HEADER._replace(align="center"))


def _draw_names(page: Page, plan: Plan, example: Assignment) -> None:
    _draw_titles(page, plan.names_row - 1, (_(headings.CLUSTER), _("Name (type your own)"), _("Rows below")))
    for at, cluster in enumerate(plan.model.clusters):
        row = plan.names_row + at
        page.write(row, CLUSTER, cluster.label, marked(Look(align="center"), Cell(None, cluster=at + 1)))
        page.write(row, NAME, cluster.name, marked(Look(indent=1), Cell(cluster.name, mark="input")))
        _formula(page, row, FLAG, plan.count(at), int(example.sizes[at]), Look(indent=1))


def _draw_header(page: Page, plan: Plan, example: Assignment) -> None:
    row, heading = plan.header_row, _HEADER._replace(fill=palette.MARKS["input"])
    _draw_titles(page, row, (_(headings.CLUSTER), _(headings.EXTRA["name"]), _(headings.FLAG)))
    for part in BY_ROW:
        page.write(row, plan.column(part), part)
    hint = _("Paste here. The one row below is only an example.")
    page.write(row - 1, plan.column("paste"), hint, Look(size=9, colour=palette.MUTED, valign="bottom"))
    widths = [int(np.clip(text_width(column.name, 10, True) + 16, 70, 130)) for column in example.data.columns]
    for at, (column, width) in enumerate(zip(example.data.columns, widths, strict=True)):
        place = plan.column("paste", at)
        page.sheet.set_column_pixels(place, place, width)
        page.write(row, place, column.name, heading._replace(align="left" if column.levels else "right"))
        page.write(row + 1, place, _typed(column), Look(number_format="yyyy-mm-dd" * (column.kind is Kind.DATE)))
    lines = max(line_count(name, width - 8, 10, True) for name, width in zip(example.data.names, widths, strict=True))
    page.sheet.set_row_pixels(row, min(lines, 4) * line_height(10) + 4)


def _typed(column: Column) -> str | float:
    """The example's value."""
    value = float(column.values[0])
    return column.levels[int(value)] if column.levels else value + _DAYS_TO_1970 * (column.kind is Kind.DATE)


def _example(model: Model) -> Assignment:
    """A row like the first cluster's centre, assigned."""
    values = model.clusters[0].centre * model.scaling.spread + model.scaling.centre
    if model.scaling.by_row:
        values = values + 1 - values.min()
    values = np.where(model.scaling.logged, np.expm1(np.minimum(values, 700)), values)
    columns = []
    for column, value in zip(model.columns, values.tolist(), strict=True):
        whole = column.levels or column.kind is Kind.DATE
        short = round(value) if whole else round(value, 1) if abs(value) >= 1 else float(f"{value:.2g}")
        columns.append(Column(column.name, column.kind, np.array([short], float), column.levels))
    return assign(model, Table(tuple(columns), pd.RangeIndex(1), np.array([1]), np.zeros(1, bool)))


def _worked(plan: Plan, example: Assignment) -> dict[int, Saved]:
    """What the formulas give for the example, so that the sheet is right before anything recalculates it."""
    model, columns = plan.model, example.data.columns
    raw = np.array([[column.values[0] for column in columns]])
    filled = replace(model.scaling, by_row=False).transformed(raw)
    scaled = model.scaling.apply(raw)
    parts: dict[str, list[Saved]] = {
        "cell": [_as_read(_typed(column)) for column in columns],
        "value": raw[0].tolist(),
        "filled": filled[0].tolist(),
        "scaled": scaled[0].tolist(),
        "pasted": [len(columns)],
        "complete": [True],
        "mean": [float(filled.mean())],
        "spread": [float(filled.std(ddof=1)) if row_z_scores(filled).any() else 0],
    }
    if len(example.clusters):
        distances = model.objects(scaled).distances_from(held_rows(model.rule).representatives)[:, 0]
        parts |= {"distance": distances.tolist(), "usable": [True], "best": [int(example.clusters[0]) + 1]}
    results = {CLUSTER: example.row_labels[0], NAME: example.row_names[0], FLAG: example.row_flags[0]}
    saved = {plan.column(part, at): value for part, values in parts.items() for at, value in enumerate(values)}
    return saved | {column: "" if value is None else value for column, value in results.items()}


def _as_read(value: str | float) -> str | float:
    try:
        return float(value)
    except ValueError:
        return str(value).lower()


def _finish(page: Page, plan: Plan) -> None:
    sheet, margin = page.sheet, plan.column("margin")
    for column, width in _WIDTHS.items():
        sheet.set_column_pixels(column, column, width)
    sheet.set_column(FLAG + 1, margin - 1, None, None, {"hidden": True})
    sheet.set_column_pixels(margin, margin, 12)
    sheet.set_selection(plan.header_row, margin + 1, plan.header_row, margin + 1)
    sheet.set_tab_color(palette.ACCENT)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
