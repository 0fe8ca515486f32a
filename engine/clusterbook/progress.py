"""Progress and cancellation: long work reports to whoever is listening, and the listener may stop it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Cancelled(Exception):
    """The user stopped the run."""


class Listener(Protocol):
    """Called only on the thread that started the analysis."""

    def update(self, task: str, share: float) -> None:
        """`share` of `task` is done. Called several times a second; raise `Cancelled` to stop the run."""

    def announce(self, text: str) -> None:
        """Explain a wait that has no progress to show."""


class _AnnouncementsOnly:
    def update(self, task: str, share: float) -> None:
        pass

    def announce(self, text: str) -> None:
        print(text, file=sys.stderr)


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def listener() -> Listener:
    return _listener.get() or _AnnouncementsOnly()


@contextmanager
def reporting_to(new_listener: Listener) -> Iterator[None]:
    token = _listener.set(new_listener)
    try:
        yield
    finally:
        _listener.reset(token)
