"""The parts that every card has."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TypeAlias

from clusterbook.analysis.result import Result
from clusterbook.cards.model import Block, Facts, Grid, Notes, Text, Value
from clusterbook.language import _, listing, number
from clusterbook.settings.base import as_text

Line: TypeAlias = tuple[str, Value] | tuple[str, Value, str]

_MOST_LISTED, _MOST_USED = 60, 15


def warnings(result: Result) -> Notes:
    return Notes(_("Warnings"), [note for note in result.notes if note.level == "warning"])


def notes(result: Result) -> Notes:
    return Notes(_("Notes"), [note for note in result.notes if note.level == "note"])


def what_ran(result: Result, method: Sequence[Line]) -> list[Block]:
    """`method` has the lines that are the analysis's own."""
    data, settings = result.data, result.settings
    rows = _("{used} of {total}").format(used=number(len(data.rows)), total=number(len(data.table)))
    seeds = dict.fromkeys([settings.fit_seed, settings.resampling_seed])
    lines = [
        *method,
        (_("Scaling"), _scaling(result)),
        (_("Rows used"), rows),
        (_("Columns used"), listing(data.names, _MOST_USED)),
        *([(_("Missing codes"), as_text(settings.missing_codes))] if settings.missing_codes else []),
        (_("Seed"), ", ".join(map(str, seeds))),
        *([(_("Source"), data.table.source)] if data.table.source else []),
    ]
    return [Facts(_("What ran"), lines), *_left_out(result)]


def methods_paragraph(sentences: Sequence[str]) -> Text:
    closing = _("The analysis was run with Clusterbook {version}.").format(version=version("clusterbook"))
    return Text(_("Methods, for your report"), [" ".join([*filter(None, sentences), closing])])


def data_sentences(result: Result) -> list[str]:
    """How the data were prepared, for the methods paragraph."""
    data, settings = result.data, result.settings
    sizes = {"used": number(len(data.rows)), "total": number(len(data.table)), "columns": number(len(data.names))}
    logged = [name for name, is_logged in zip(data.names, data.scaling.logged, strict=False) if is_logged]
    filling = {
        "mean": _("Missing values were replaced by the column's mean, or its commonest category."),
        "median": _("Missing values were replaced by the column's median, or its commonest category."),
    }
    return [
        _("The analysis used {used} of {total} rows and {columns} of the columns.").format(**sizes),
        filling.get(settings.missing, ""),
        _("log(1 + x) was taken of {columns}.").format(columns=listing(logged)) if logged else "",
        _("Each row was standardised to z-scores.") if settings.standardize_rows else "",
        _("Columns were standardised to z-scores.") if settings.standardize else "",
    ]


def _scaling(result: Result) -> str:
    settings = result.settings
    steps = [
        (result.data.scaling.logged.any(), _("log(1 + x) of skewed columns")),
        (settings.standardize_rows, _("z-scores of rows")),
        (settings.standardize, _("z-scores of columns")),
        (getattr(settings, "metric", "") == "gower", _("each column by its range")),
    ]
    return ", ".join(step for applies, step in steps if applies) or _("none")


def _left_out(result: Result) -> list[Grid]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in result.data.left_out.items():
        by_reason.setdefault(reason, []).append(name)
    rows = [(listing(names, _MOST_LISTED), reason) for reason, names in by_reason.items()]
    reading = _("These took no part in the result. Name a column in the columns setting to use it.")
    return (
        [Grid("left_out", _("Columns left out"), reading, [_("Column"), _("Why")], ["text", "text"], rows)]
        if rows
        else []
    )
