"""The Assign new rows button, and the body of the CLUSTER_ASSIGN formula."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clusterbook.analysis.assign import assign
from clusterbook.analysis.clustering import Clustering
from clusterbook.analysis.matching import require_columns
from clusterbook.analysis.model import Model
from clusterbook.catalogue import ANALYSES
from clusterbook.language import _, speaking
from clusterbook.refusals import Refusal
from clusterbook.table import Column, Kind, Table
from clusterbook.table.headings import CLUSTER
from clusterbook.table.meanings import Sense
from clusterbook_excel.cells.finding import find_table
from clusterbook_excel.cells.reading import FoundTable, NoTable, read_range
from clusterbook_excel.cells.records import runs_in
from clusterbook_excel.cells.sheet import ExcelTable, SheetCells
from clusterbook_excel.jobs.analysis import outcome_of
from clusterbook_excel.jobs.assignment import StoredCard, read_card
from clusterbook_excel.live.actions import settings_of
from clusterbook_excel.live.excel import Excel
from clusterbook_excel.live.spills import Spill, available, beside_rows
from clusterbook_excel.live.workbook import OpenWorkbook, require_front
from clusterbook_excel.live.writing import write_outcome

_FROM_SETTINGS = ("hidden_rows", "lang")


def assign_new_rows(excel: Excel) -> None:
    workbook, selected = require_front(excel)
    if not selected.areas or selected.sheet in runs_in(workbook):
        raise Refusal(_("Click in the table of new rows, and press the button again."))
    stored = settings_of(excel, workbook).options(ANALYSES["cluster"])
    options = {name: stored[name] for name in _FROM_SETTINGS if name in stored}
    found = find_table(workbook, selected)
    if model := _chosen_model(excel, workbook, found.table):
        outcome = outcome_of(workbook, found, assign(model, found.table, **options))
        if remarks := write_outcome(workbook, outcome):
            excel.tell("\n\n".join(remarks))


def _chosen_model(excel: Excel, workbook: OpenWorkbook, table: Table) -> Model | None:
    """The latest card's, if it is the only one that suits the table; otherwise the user says which."""
    suiting, refusals = list[Model](), list[Refusal]()
    for card in _cards(excel, workbook):
        try:
            model = card.model()
            require_columns(model.columns, table)
            suiting.append(model)
        except Refusal as refusal:
            refusals.append(refusal)
    if not suiting:
        text = _("No open workbook has a card with a stored model: open the one with your clusters, or press Cluster.")
        raise refusals[0] if refusals else Refusal(text)
    if len(suiting) == 1 and not refusals:
        return suiting[0]
    question = _("Assign the rows to the {k} clusters of {card}? If you answer No, the next card is offered, if any.")
    return next((one for one in suiting if excel.confirms(question.format(k=len(one.clusters), card=one.origin))), None)


def _cards(excel: Excel, front: OpenWorkbook) -> Iterator[StoredCard]:
    """Of the workbook in front and then of the others, the latest first."""
    others = [OpenWorkbook(excel, book.name) for book in excel.app.books if book.name != front.name]
    for workbook in (front, *others):
        yield from filter(None, (read_card(workbook, workbook.name, sheet) for sheet in reversed(runs_in(workbook))))


def assigned(new_rows: SheetCells, data: FoundTable, result: Clustering) -> Spill:
    """As tall as `new_rows`."""
    model: Model = available(result.model)
    with speaking(result.settings.lang):
        found = _under_their_names(new_rows, data, model)
        return beside_rows(found, {_(CLUSTER): assign(model, found.table).row_labels})


def _under_their_names(new_rows: SheetCells, data: FoundTable, model: Model) -> FoundTable:
    """Where either range has no header row, columns are matched by their place in it."""
    try:
        found = read_range(new_rows)
    except NoTable:  # A lone row with words in it looks like a header with nothing under it.
        found = None
    if found and found.header_row:
        named = any(found.table.get(column.name) for column in model.columns)
        first = new_rows.senses(replace(found.area, bottom=found.header_row))
        if data.header_row and (named or not (first == Sense.NUMBER).any()):
            return found
        found = found if not data.header_row else None
    found = found if found and found.header_row else _without_header(new_rows)
    return replace(found, table=replace(found.table, columns=_by_place(found, data, model)))


def _without_header(cells: SheetCells) -> FoundTable:
    return read_range(replace(cells, tables=[ExcelTable("", cells.area, has_header=False)]))


def _by_place(found: FoundTable, data: FoundTable, model: Model) -> tuple[Column, ...]:
    width, whole = len(found.sheet.area.columns), len(data.sheet.area.columns)
    if width == whole:
        names = {at - data.sheet.left: column.name for at, column in zip(data.columns, data.table.columns, strict=True)}
    elif width == len(model.columns):
        used = {column.name for column in model.columns}
        names = dict(enumerate(column.name for column in data.table.columns if column.name in used))
    else:
        text = _(
            "new_rows is {width} columns wide and data is {whole}: make them as wide, or include both header rows."
        )
        raise Refusal(text.format(width=width, whole=whole))
    columns = {at - found.sheet.left: column for at, column in zip(found.columns, found.table.columns, strict=True)}
    empty = Column("", Kind.NUMBER, np.full(len(found.table), np.nan))
    return tuple(replace(columns.get(place, empty), name=name) for place, name in names.items())
