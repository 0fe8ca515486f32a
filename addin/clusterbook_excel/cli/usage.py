"""The words that cyclopts would say in English: the frame of the help, and wrong usage."""

from typing import Any

from cyclopts import CycloptsError, MissingArgumentError, UnknownCommandError, UnknownOptionError
from cyclopts.exceptions import CoercionError, RepeatArgumentError, ValidationError
from cyclopts.help import DefaultFormatter, HelpPanel
from rich.console import Console, ConsoleOptions
from rich.text import Text

from clusterbook.language import _
from clusterbook.refusals import nearest


class Help(DefaultFormatter):
    def __call__(self, console: Console, options: ConsoleOptions, panel: HelpPanel) -> None:
        # The usage line already shows what is required.
        super().__call__(console, options, panel.copy(entries=[entry.copy(required=False) for entry in panel.entries]))

    def render_usage(self, console: Console, options: ConsoleOptions, usage: Any) -> None:
        line = str(usage).replace("COMMAND", _("COMMAND")).replace("OPTIONS", _("OPTIONS"))
        console.print(Text(_("Usage: {line}").format(line=line), style="bold"))


def wrong_usage(error: CycloptsError) -> Text:
    return Text(_sentence(error), style="red")


def _sentence(error: CycloptsError) -> str:
    match error:
        case UnknownCommandError(unused_tokens=[name, *_rest], app=app) if app:
            text = _('There is no command "{name}": the nearest is "{nearest}".')
            return text.format(name=name, nearest=nearest(name, app))
        case UnknownOptionError(token=token, argument_collection=known):
            name = token.keyword or token.value
            flags = [flag for each in known for flag in each.names if flag.startswith("-")]
            text = _('There is no option "{name}": the nearest is "{nearest}".')
            return text.format(name=name, nearest=nearest(name, [*flags, "--help"]))
        case MissingArgumentError(argument=argument) if argument:
            return _("{name} needs a value: see --help.").format(name=argument.name)
        case RepeatArgumentError(token=token):
            return _("{name} is given twice: give it once.").format(name=token.keyword)
        case CoercionError(argument=argument) | ValidationError(argument=argument) if argument and argument.tokens:
            text = _('{name} cannot be "{value}": see --help.')
            return text.format(name=argument.name, value=argument.tokens[-1].value)
    words = " ".join(error.unused_tokens or error.root_input_tokens or ())
    return _('"{words}" was not understood: see --help.').format(words=words)
