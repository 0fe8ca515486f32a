"""The workbook that lists what became of each file."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from clusterbook.cards.model import Card, Grid
from clusterbook.language import _, current_language, number
from clusterbook_excel.batch.inputs import SUMMARY_STEM
from clusterbook_excel.batch.orders import Report
from clusterbook_excel.files.whole import write_whole
from clusterbook_excel.render.sheet import render_card


def tally(reports: Sequence[Report]) -> str:
    counts = Counter(report.status for report in reports)
    text = _("Done: {done}. Skipped as done before: {skipped}. Refused: {refused}.")
    return text.format(**{status: number(counts[status]) for status in ("done", "skipped", "refused")})


def write_summary(reports: Sequence[Report], folder: Path, overwrite: bool) -> Path:
    """An earlier summary is kept, since somebody may have written in it."""
    names = (folder / (f"{SUMMARY_STEM} ({n}).xlsx" if n > 1 else f"{SUMMARY_STEM}.xlsx") for n in count(1))
    path = next(name for name in names if overwrite or not name.exists())
    card = Card(_("Batch summary"), tally(reports), _("Summary"), current_language(), [_grid(reports, folder)])
    write_whole(path, render_card(card, card.sheet_name))
    return path


def _grid(reports: Sequence[Report], folder: Path) -> Grid:
    def shown(path: Path | None) -> str | None:
        if path is None:
            return None
        inside = path.absolute().is_relative_to(folder.absolute())
        return str(path.absolute().relative_to(folder.absolute()) if inside else path)

    statuses = {"done": _("done"), "skipped": _("done before"), "refused": _("refused")}
    return Grid(
        "files",
        _("Files"),
        _("One line for each file, or for each of its sheets. The result's own card has the details."),
        [_("File"), _("Sheet"), _("Status"), "k", _("Verdict"), _("Warnings, or reason for refusal"), _("Result")],
        ["text", "text", "text", "count", "text", "text", "text"],
        [
            [
                shown(report.source),
                report.sheet or None,
                statuses[report.status],
                report.k,
                report.verdict or None,
                report.reason or report.warnings or None,
                shown(report.destination),
            ]
            for report in reports
        ],
    )
