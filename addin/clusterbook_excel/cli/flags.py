"""Flags for cyclopts, made from the declarations of the settings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from inspect import Parameter as Argument
from inspect import Signature
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter, validators

from clusterbook.language import N_, _
from clusterbook.refusals import folded
from clusterbook.settings.base import SWITCH_WORDS, Setting, as_text

_FIRST_IN_HELP = ("columns", "mode", "method", "k", "metric")
_PLACEHOLDERS = {"choice": N_("WORD"), "integer": "N", "number": "X", "list": "A,B", "column": N_("NAME")}


@cache
def flag_group(title: str, place: int) -> Group:
    return Group(title, sort_key=place)


def flag(name: str, kind: Any, help_text: str, group: Group, default: object = None, **more: Any) -> Argument:
    details = Parameter(help=help_text, group=group, show_default=False, **{"negative": (), **more})
    return Argument(name, Argument.KEYWORD_ONLY, default=default, annotation=Annotated[kind, details])


def with_flags(command: Callable[..., int], arguments: Sequence[Argument]) -> Callable[..., int]:
    """The command, with the signature that cyclopts reads."""

    def declared(*positional: object, **flags: object) -> int:
        return command(*positional, **flags)

    declared.__signature__ = Signature(arguments)  # type: ignore[attr-defined]
    declared.__annotations__ = {argument.name: argument.annotation for argument in arguments}
    return declared


def input_flags() -> list[Argument]:
    group = flag_group(_("Input"), 1)
    files = Parameter(name=_("FILE"), help=_("Workbooks, CSV files, folders or patterns."), group=group, required=True)
    return [
        Argument("files", Argument.VAR_POSITIONAL, annotation=Annotated[str, files]),
        flag(
            "sheet",
            str | None,
            _("The sheet with the table; by default the first that has one."),
            group,
            metavar=_("NAME"),
        ),
        flag(
            "range",
            str | None,
            _("Cells such as A1:F200, or the name of a Table or a range."),
            group,
            metavar=_("CELLS"),
        ),
        flag("all_sheets", bool, _("Work on every visible sheet that has a table."), group, False),
        flag("recursive", bool, _("Look in subfolders too."), group, False),
        flag("encoding", str | None, _("The encoding of a CSV file, such as cp1251."), group, metavar=_("NAME")),
    ]


def settings_book_flag() -> Argument:
    text = _("A workbook whose settings sheet serves for all.")
    return flag("settings", Path | None, text, flag_group(_("Input"), 1), metavar=_("BOOK"))


def output_flags() -> list[Argument]:
    group = flag_group(_("Output"), 2)
    return [
        flag(
            "out",
            Path | None,
            _("A file, or a folder; by default NAME.clusters.xlsx beside the input."),
            group,
            metavar=_("PATH"),
        ),
        flag("overwrite", bool, _("Replace results that are already there."), group, False),
        flag("json", bool, _("Print the result as JSON; write a workbook only if told where."), group, False),
        flag("in_place", bool, _("Add the result to the input itself."), group, False),
    ]


def batch_flags() -> list[Argument]:
    group, positive = flag_group(_("Many files"), 3), validators.Number(gte=1)
    return [
        flag(
            "jobs",
            int | None,
            _("Files worked on at once; by default one a core."),
            group,
            metavar="N",
            validator=positive,
        ),
        flag(
            "scheduler",
            str | None,
            _("The address of a Dask scheduler to send the files to."),
            group,
            metavar=_("ADDRESS"),
        ),
    ]


def setting_flags(settings: Iterable[Setting]) -> list[Argument]:
    """Values stay text, for the settings to read as they do for every door."""
    group = flag_group(_("Settings"), 4)
    kinds: dict[str, Any] = {"switch": bool | None, "list": list[str] | None}
    return [
        flag(
            setting.name,
            kinds.get(setting.shape, str | None),
            _described(setting),
            group,
            negative=f"--no-{_dashed(setting.name)}" if setting.shape == "switch" else (),
            metavar=_(_PLACEHOLDERS[setting.shape]) if setting.shape in _PLACEHOLDERS else None,
            allow_leading_hyphen=setting.name == "missing_codes",
        )
        for setting in sorted(settings, key=lambda setting: setting.name not in _FIRST_IN_HELP)
    ]


def _described(setting: Setting) -> str:
    sentences = [_(setting.about.help)]
    if setting.shape == "choice":
        sentences.append(_("Choices: {choices}.").format(choices=", ".join(setting.choices)))
    if setting.about.methods:
        sentences.append(_("For: {methods}.").format(methods=", ".join(setting.about.methods)))
    if default := as_text(setting.default):
        sentences.append(_("Default: {value}.").format(value=default))
    return " ".join(sentences)


def typed_options(flags: Mapping[str, object]) -> dict[str, object]:
    """A list may be given with commas, by repeating its flag, or both."""
    given = {name: value for name, value in flags.items() if value is not None}
    return {name: ",".join(value) if isinstance(value, list) else value for name, value in given.items()}


def with_switches_spelled_out(tokens: Sequence[str], settings: Iterable[Setting]) -> list[str]:
    """`--stability off`, as it is written everywhere else, becomes `--no-stability` and is not taken for a file."""
    switches = {f"--{_dashed(setting.name)}" for setting in settings if setting.shape == "switch"}
    spelled: list[str] = []
    for token in tokens:
        name, equals, value = token.partition("=")
        for word in (name, value) if equals and name in switches and _state(value) is not None else (token,):
            if not (spelled and spelled[-1] in switches and _state(word) is not None):
                spelled.append(word)
            elif not _state(word):
                spelled[-1] = "--no-" + spelled[-1].removeprefix("--")
    return spelled


def _state(word: str) -> bool | None:
    return next((state for state, words in SWITCH_WORDS.items() if folded(word) in words), None)


def _dashed(name: str) -> str:
    return name.replace("_", "-")
