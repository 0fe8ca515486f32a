"""What the commands that work on files do."""

from collections.abc import Sequence
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from clusterbook.language import _
from clusterbook.refusals import Refusal
from clusterbook_excel.batch.orders import Order, Output
from clusterbook_excel.batch.pool import collect_garbage_rarely
from clusterbook_excel.cli import DONE, REFUSED, WRONG_USAGE
from clusterbook_excel.cli.flags import typed_options
from clusterbook_excel.cli.terminal import Terminal

DEMO_FLAGS = ("out", "overwrite", "json")
_DEMO_COLUMNS = "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"


def demo(out: Path | None = None, json: bool = False, **flags: Any) -> int:
    with as_file(files("clusterbook_templates").joinpath("penguins.csv")) as penguins:
        place = out if json else out or Path()
        code = analyse("cluster", str(penguins), out=place, json=json, k="3", columns=_DEMO_COLUMNS, **flags)
    if code == DONE and not json:
        print(_("Data: Palmer penguins (Gorman, Williams and Fraser 2014; Horst, Hill and Gorman 2020; CC0)."))
    return code


def run(*paths: str, **flags: Any) -> int:
    return analyse(None, *paths, **flags)


def analyse(
    analysis: str | None,
    *paths: str,
    sheet: str | None = None,
    range: str | None = None,
    all_sheets: bool = False,
    recursive: bool = False,
    encoding: str | None = None,
    out: Path | None = None,
    overwrite: bool = False,
    json: bool = False,
    in_place: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    settings: Path | None = None,
    model: Sequence[tuple[str, str]] = (),
    **options: object,
) -> int:
    collect_garbage_rarely()
    from clusterbook_excel.batch.inputs import gather
    from clusterbook_excel.batch.runs import run_batch

    terminal = Terminal()
    clashes = {("--out", "--in-place"): out and in_place, ("--sheet", "--all-sheets"): sheet and all_sheets}
    for (first, second), clash in clashes.items():
        if clash:
            terminal.complain(_("Give either {first} or {second}, not both.").format(first=first, second=second))
            return WRONG_USAGE
    order = Order(analysis, typed_options(options), sheet, range, all_sheets, encoding, model=model)
    inputs = gather(paths, recursive)
    writes = bool(out or in_place or not json)
    output = Output(out and out.expanduser(), in_place, overwrite, writes, json, cards=not (json or inputs.several))
    with terminal.listening(several=inputs.several or all_sheets):
        order = _following(settings, order) if settings else order
        batch = run_batch(inputs, order, output, jobs=jobs, scheduler=scheduler, on_report=terminal.show)
    if inputs.several and not json:
        terminal.conclude(batch)
    return REFUSED if batch.refusals else DONE


def _following(book: Path, order: Order) -> Order:
    from clusterbook_excel.batch.work import order_from_settings, reason_for
    from clusterbook_excel.files.opening import open_workbook

    try:
        with open_workbook(book) as workbook:
            return order_from_settings(workbook, order)
    except (Refusal, OSError) as error:
        raise Refusal(f"{book}: {reason_for(error)}") from None
