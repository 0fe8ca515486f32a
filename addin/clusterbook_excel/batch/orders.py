"""What is asked of a batch and of each file in it, and what comes back. All of it can go to another process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from clusterbook.language import current_language

if TYPE_CHECKING:
    from clusterbook.cards.model import Card


@dataclass(frozen=True)
class Order:
    """What to do to each file."""

    analysis: str | None
    """A name in the catalogue; None follows each workbook's own settings sheet."""
    options: Mapping[str, object] = field(default_factory=dict)
    sheet: str | None = None
    range: str | None = None
    all_sheets: bool = False
    encoding: str | None = None
    language: str = field(default_factory=current_language)
    """For messages, and for cards unless the options name another."""
    model: Sequence[tuple[str, str]] = ()
    """The stored model that "assign" applies."""


@dataclass(frozen=True)
class Output:
    """Where results go. By default, to a copy beside each input."""

    path: Path | None = None
    in_place: bool = False
    overwrite: bool = False
    workbooks: bool = True
    json: bool = False
    cards: bool = False
    """Whether reports bring their cards along."""


@dataclass(frozen=True)
class Task:
    source: Path
    destination: Path | None
    order: Order
    output: Output
    may_replace: bool = False


@dataclass(frozen=True)
class Report:
    """On one file or, where all of its sheets were asked for, on one sheet."""

    source: Path
    status: Literal["done", "skipped", "refused"]
    sheet: str = ""
    destination: Path | None = None
    reason: str = ""
    k: int | None = None
    verdict: str = ""
    warnings: str = ""
    figures: Mapping[str, object] | None = None
    """`to_dict()`, if JSON was asked for."""
    card: "Card | None" = None


def refused(source: Path, reason: object, sheet: str = "") -> Report:
    return Report(source, "refused", sheet, reason=str(reason))
