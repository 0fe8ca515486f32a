"""The list of commands."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from itertools import pairwise

from cyclopts import App, CycloptsError, Group

from clusterbook.catalogue import ANALYSES
from clusterbook.language import LANGUAGES, _, speaking
from clusterbook.refusals import folded
from clusterbook.settings.data import DataSettings
from clusterbook_excel.cli import DONE, WRONG_USAGE, commands
from clusterbook_excel.cli.assign import assign, assign_flags
from clusterbook_excel.cli.flags import (
    batch_flags,
    input_flags,
    output_flags,
    setting_flags,
    settings_book_flag,
    with_flags,
    with_switches_spelled_out,
)
from clusterbook_excel.cli.usage import Help, wrong_usage


def dispatch(tokens: Sequence[str]) -> int:
    settings = [setting for analysis in ANALYSES.values() for setting in analysis.settings.declared().values()]
    with speaking(_language_in(tokens)):
        try:
            code = _app()(with_switches_spelled_out(tokens, settings), exit_on_error=False)
        except CycloptsError:
            return WRONG_USAGE
    return code if isinstance(code, int) else DONE


def _language_in(tokens: Sequence[str]) -> str | None:
    """Needed before parsing, for the help and for errors."""
    words = [word for token in tokens for word in token.split("=", 1)]
    return next(
        (folded(value) for name, value in pairwise(words) if name == "--lang" and folded(value) in LANGUAGES), None
    )


def _app() -> App:
    app = App(
        "clusterbook",
        _("Cluster analysis and biclustering for workbooks and CSV files. Try: clusterbook demo"),
        version=lambda: version("clusterbook"),
        group_commands=Group(_("Commands")),
        help_format="plaintext",
        help_formatter=Help(),
        error_formatter=wrong_usage,
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    app["--help"].help, app["--version"].help = _("Show this help."), _("Show the version.")
    for_files = [*input_flags(), *output_flags(), *batch_flags()]
    language = setting_flags([DataSettings.named("lang")])
    listed = [
        (
            "demo",
            _("Cluster the Palmer penguins into a workbook, and show the verdict."),
            with_flags(commands.demo, [*(each for each in for_files if each.name in commands.DEMO_FLAGS), *language]),
        )
    ]
    for analysis in ANALYSES.values():
        flags = [*for_files, *setting_flags(analysis.settings.declared().values())]
        command = with_flags(partial(commands.analyse, analysis.name), flags)
        listed.append((analysis.name.replace("_", "-"), _(analysis.help), command))
    run = with_flags(commands.run, [*for_files, settings_book_flag(), *language])
    listed.append(("run", _("Do what each workbook's settings sheet says."), run))
    listed += [
        (
            "assign",
            _("Put new rows into the clusters of an earlier result."),
            with_flags(assign, [*for_files, *assign_flags()]),
        ),
        ("install", _("Put the add-in into Excel."), with_flags(partial(_late, "install", "install"), language)),
        ("uninstall", _("Take the add-in out of Excel."), with_flags(partial(_late, "install", "uninstall"), [])),
        (
            "doctor",
            _("Check the installation, and name the fixes."),
            with_flags(partial(_late, "doctor", "doctor"), []),
        ),
    ]
    for place, (name, help_text, command) in enumerate(listed):
        app.command(command, name=name, help=help_text, sort_key=place)
    return app


def _late(module: str, function: str, **flags: object) -> int:
    """Runs a command whose module is too slow to import for the help."""
    return int(getattr(import_module(f"clusterbook_excel.cli.{module}"), function)(**flags))
