"""The command that puts new rows into the clusters of an earlier result."""

from collections.abc import Mapping, Sequence
from inspect import Parameter as Argument
from pathlib import Path
from typing import Any

from clusterbook.language import _, listing, quoted
from clusterbook.refusals import Refusal
from clusterbook.settings.assigning import ASSIGNING
from clusterbook.settings.clustering import ClusterSettings
from clusterbook_excel.batch.orders import Order, Output, Task
from clusterbook_excel.cli import commands
from clusterbook_excel.cli.flags import flag, flag_group, setting_flags
from clusterbook_excel.cli.terminal import Terminal


def assign_flags() -> list[Argument]:
    source, book = flag_group(_("Model"), 0), _("The workbook with the card of the earlier result.")
    return [
        flag("model", Path, book, source, Argument.empty, metavar=_("BOOK")),
        flag(
            "card", str | None, _("The card's sheet; by default the last that has a model."), source, metavar=_("NAME")
        ),
        *setting_flags(map(ClusterSettings.named, ASSIGNING)),
    ]


def assign(*paths: str, model: Path, card: str | None = None, **flags: Any) -> int:
    from clusterbook_excel.batch.work import reason_for

    try:
        lines = _stored_in(model.expanduser(), card)
    except (Refusal, OSError) as error:
        raise Refusal(f"{model}: {reason_for(error)}") from None
    _spare(model.expanduser(), paths, flags)
    return commands.analyse("assign", *paths, model=lines, **flags)


def _spare(book: Path, paths: Sequence[str], flags: Mapping[str, Any]) -> None:
    """The result of assigning the original file has, by default, the very name of the model's workbook."""
    from clusterbook_excel.batch.destinations import plan
    from clusterbook_excel.batch.inputs import gather

    out, in_place = flags.get("out"), flags.get("in_place", False)
    output = Output(out and out.expanduser(), in_place, workbooks=bool(out or in_place or not flags.get("json")))
    for task in plan(gather(paths, flags.get("recursive", False)), Order(None), output):
        written = task.destination if isinstance(task, Task) else None
        if written and written.exists() and written.samefile(book) and not task.source.samefile(book):
            text = _('The result would replace "{path}", which holds the model: choose another name with --out.')
            raise Refusal(text.format(path=book))


def _stored_in(book: Path, card: str | None) -> list[tuple[str, str]]:
    """With the names that were typed on the card."""
    from clusterbook.analysis.model_text import as_lines
    from clusterbook_excel.cells.finding import sheet_named
    from clusterbook_excel.cells.records import runs_in
    from clusterbook_excel.files.opening import open_workbook
    from clusterbook_excel.jobs.assignment import no_model, read_card

    with open_workbook(book) as workbook:
        sheets = [sheet_named(workbook, card)] if card else runs_in(workbook)
        cards = [found for sheet in sheets if (found := read_card(workbook, book.name, sheet))]
    if not cards:
        raise no_model(quoted(card or book.name))
    if len(cards) > 1:
        text = _('The clusters of "{used}" are used, and not those of {others}; --card chooses another.')
        Terminal().announce(text.format(used=cards[-1].sheet, others=listing(quoted(one.sheet) for one in cards[:-1])))
    return as_lines(cards[-1].model())
