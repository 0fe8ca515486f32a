"""The command that puts new rows into the clusters of an earlier result."""

from inspect import Parameter as Argument
from pathlib import Path
from typing import Any

from clusterbook.language import _, listing
from clusterbook.refusals import Refusal
from clusterbook.settings.assigning import ASSIGNING
from clusterbook.settings.clustering import ClusterSettings
from clusterbook_excel.cli import commands
from clusterbook_excel.cli.flags import flag, flag_group, setting_flags
from clusterbook_excel.cli.terminal import Terminal


def assign_flags() -> list[Argument]:
    source, book = flag_group(_("Model"), 0), _("The workbook with the card of the earlier result.")
    return [
        flag("model", Path, book, source, Argument.empty, metavar="BOOK"),
        flag("card", str | None, _("The card's sheet; by default the last that has a model."), source, metavar="NAME"),
        *setting_flags(map(ClusterSettings.named, ASSIGNING)),
    ]


def assign(*paths: str, model: Path, card: str | None = None, **flags: Any) -> int:
    from clusterbook_excel.batch.work import reason_for

    try:
        lines = _stored_in(model.expanduser(), card)
    except (Refusal, OSError) as error:
        raise Refusal(f"{model}: {reason_for(error)}") from None
    return commands.analyse("assign", *paths, model=lines, **flags)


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
        raise no_model(f'"{card or book.name}"')
    if len(cards) > 1:
        text = _('The clusters of "{used}" are used, and not those of {others}; --card chooses another.')
        Terminal().announce(text.format(used=cards[-1].sheet, others=listing(f'"{one.sheet}"' for one in cards[:-1])))
    return as_lines(cards[-1].model())
