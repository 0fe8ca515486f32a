"""The language that messages and cards are worded in."""

import gettext
import locale
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "ru")
CATALOGUES = Path(__file__).with_name("locale")

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


def system_language() -> str:
    names = [os.environ.get(variable) for variable in ("LC_ALL", "LC_MESSAGES", "LANG")]
    # Windows spells the language out ("Russian_Russia"), which starts with the same two letters.
    code = next(filter(None, [*names, locale.getlocale()[0]]), "en")[:2].lower()
    return code if code in LANGUAGES else "en"


def current_language() -> str:
    return _chosen.get() or system_language()


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """Word everything inside the block in this language; None keeps the current one."""
    token = _chosen.set(language or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation("clusterbook", CATALOGUES, [language], fallback=True)


def _(message: str) -> str:
    return _catalogue(current_language()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(current_language()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark text for translation where it is declared; `_` translates it where it is shown."""
    return message


def number(value: float, pattern: str = "#,##0.###") -> str:
    """A number for use in a sentence, with the language's decimal mark: `number(0.4472, "0.00")`."""
    from babel.numbers import format_decimal

    return format_decimal(float(value), pattern, locale=current_language())


def listing(items: Iterable[object], most: int = 8) -> str:
    """'a, b and c', cut short with a count when there are many."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [_("{count} more").format(count=number(len(words) - most + 1))]
    if len(words) < 2:
        return "".join(words)
    return _("{first} and {last}").format(first=", ".join(words[:-1]), last=words[-1])
