"""The job for one file: read, analyse, write. Whatever goes wrong becomes a report, so that it stops no other."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace

from clusterbook.catalogue import ANALYSES, Analysis
from clusterbook.language import _, speaking
from clusterbook.progress import Cancelled, listener
from clusterbook.refusals import Refusal
from clusterbook_excel.batch.orders import Order, Report, Task, refused
from clusterbook_excel.cells.finding import find_table, find_tables, no_table_found, select
from clusterbook_excel.cells.reading import FoundTable
from clusterbook_excel.cells.records import runs_in
from clusterbook_excel.cells.settings_sheet import RANGE_KEY, SHEET_KEY, read_settings
from clusterbook_excel.cells.sheet import Workbook
from clusterbook_excel.files.opening import open_workbook
from clusterbook_excel.files.saving import save
from clusterbook_excel.files.whole import check_replaceable
from clusterbook_excel.jobs.analysis import outcome_of
from clusterbook_excel.jobs.assignment import Assigning
from clusterbook_excel.jobs.outcome import Outcome

_FINGERPRINT_VERSION = 1


def process(task: Task) -> list[Report]:
    return guarded(task, lambda: _process(task))


def guarded(task: Task, work: Callable[[], list[Report]]) -> list[Report]:
    with speaking(task.order.language):
        try:
            return work()
        except Cancelled:
            raise
        except Exception as error:
            return [refused(task.source, reason_for(error))]


def reason_for(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, MemoryError):
        return _("There is not enough memory for this file: close other programs, or use fewer rows or columns.")
    if isinstance(error, OSError) and error.strerror:
        return _('"{path}" cannot be used: {cause}.').format(path=error.filename or "", cause=error.strerror)
    if os.environ.get("CLUSTERBOOK_DEBUG"):
        raise error
    return _("Clusterbook met a fault of its own ({error}); set CLUSTERBOOK_DEBUG=1 to see where.").format(
        error=f"{type(error).__name__}: {error}"
    )


def order_from_settings(workbook: Workbook, order: Order) -> Order:
    """The order that a workbook's settings sheet gives. What `order` already says comes first."""
    stored = read_settings(workbook)
    if stored is None:
        raise Refusal(_("This workbook has no settings sheet: press Settings on the ribbon, or give --settings BOOK."))
    analysis = stored.analysis()
    chosen = order.sheet or order.range or order.all_sheets
    return replace(
        order,
        analysis=analysis.name,
        options={**stored.options(analysis), **order.options},
        sheet=order.sheet if chosen else stored.values.get(SHEET_KEY),
        range=order.range if chosen else stored.values.get(RANGE_KEY),
    )


def fingerprint(task: Task) -> str:
    """Of the input's bytes and of all that was asked; a workbook's own settings sheet is among its bytes."""
    with task.source.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    asked = asdict(task.order) | {"options": {name: str(value) for name, value in task.order.options.items()}}
    digest.update(json.dumps(asked, sort_keys=True).encode())
    return f"{_FINGERPRINT_VERSION}:{digest.hexdigest()[:32]}"


def finished_earlier(task: Task) -> list[Report]:
    """The reports of an earlier run of this very task. Any other file in the way is a refusal."""
    if task.destination is None:
        return []
    if task.may_replace or not task.destination.exists():
        check_replaceable(task.destination)
        return []
    try:
        with open_workbook(task.destination) as workbook:
            runs = list(runs_in(workbook).values())
    except Refusal:
        runs = []
    wanted = fingerprint(task)
    reports = [
        Report(task.source, "skipped", run.sheet, task.destination, "", run.k, run.verdict, run.warnings)
        for run in runs
        if run.fingerprint == wanted
    ]
    if not reports:
        text = _('"{path}" is already there: give --overwrite to replace it, or choose another name with --out.')
        raise Refusal(text.format(path=task.destination))
    return reports


def _process(task: Task) -> list[Report]:
    earlier = finished_earlier(task)
    if earlier and not (task.output.json or task.output.cards):
        return earlier
    listener().update(_("Reading {name}").format(name=task.source.name), 0)
    mark = fingerprint(task) if task.destination else ""
    with open_workbook(task.source, task.order.encoding) as workbook:
        order = task.order if task.order.analysis else order_from_settings(workbook, task.order)
        analysis = Assigning.of(order.model) if order.model else ANALYSES[str(order.analysis)]
        outcomes, reports = list[Outcome](), list[Report]()
        with speaking(analysis.settings.read(order.options).lang):
            for found in _tables(workbook, order):
                try:
                    reports.append(_analyse(task, workbook, found, analysis, order, outcomes, mark))
                except Refusal as refusal:
                    reports.append(refused(task.source, _with_hint(refusal, workbook, order, found), found.sheet.name))
        if earlier:
            return [replace(report, status="skipped") if report.destination else report for report in reports]
        if task.destination and outcomes:
            listener().update(_("Writing {name}").format(name=task.destination.name), 0)
            finished_earlier(task)  # A long run gives a file time to appear there.
            save(workbook, outcomes, task.destination)
    return reports


def _tables(workbook: Workbook, order: Order) -> Iterator[FoundTable]:
    selection = select(workbook, order.sheet, order.range)
    if not order.all_sheets or selection.sheet:
        yield find_table(workbook, selection)
        return
    tables = find_tables(workbook, selection.areas)
    first = next(tables, None)
    if first is None:
        raise no_table_found()
    yield first
    yield from tables


def _analyse(
    task: Task,
    workbook: Workbook,
    found: FoundTable,
    analysis: Analysis,
    order: Order,
    outcomes: list[Outcome],
    mark: str,
) -> Report:
    """Adds what there is to write to `outcomes`."""
    result = analysis.run(found.table, order.options)
    report = Report(task.source, "done", found.sheet.name, task.destination)
    figures = result.to_dict() if task.output.json else None
    if task.destination is None:
        return replace(report, figures=figures)
    outcome = outcome_of(workbook, found, result, outcomes, mark)
    outcomes.append(outcome)
    if figures:
        figures["notes"] = [*map(asdict, outcome.notes), *figures["notes"]]
    card = outcome.card
    return replace(
        report,
        k=card.k,
        verdict=card.verdict.headline,
        warnings=" ".join(note.text for note in card.warnings),
        figures=figures,
        card=card if task.output.cards else None,
    )


def _with_hint(refusal: Refusal, workbook: Workbook, order: Order, found: FoundTable) -> str:
    """Where the table was our guess, the trouble may be that it is the wrong one."""
    sheets: Sequence[object] = [sheet for sheet in workbook.sheets() if sheet.visible and sheet.has_cells]
    if order.sheet or order.range or order.all_sheets or len(sheets) < 2:
        return str(refusal)
    text = _('{reason} The table was looked for on the sheet "{sheet}"; --sheet chooses another.')
    return text.format(reason=refusal, sheet=found.sheet.name)
