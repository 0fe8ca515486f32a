"""Rectangles of cells, and their A1 names."""

import re
from dataclasses import dataclass

from clusterbook.language import _
from clusterbook.refusals import Refusal

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CORNER = re.compile(r"\$?([A-Z]{1,3})?\$?([0-9]{1,7})?")


def column_letter(column: int) -> str:
    """1 is A."""
    return column_letter((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def cell_name(row: int, column: int) -> str:
    return f"{column_letter(column)}{row}"


@dataclass(frozen=True, order=True)
class Area:
    """Rows and columns count from 1, as on the sheet, and both ends belong to it."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "Area":
        """From B2, $A$1:$F$200, A:F or 3:40."""
        matches = [_CORNER.fullmatch(corner.strip()) for corner in text.upper().split(":")]
        corners = [match.groups() for match in matches if match and any(match.groups())]
        rows = sorted(int(digits) for _letters, digits in corners if digits)
        columns = sorted(column_number(letters) for letters, _digits in corners if letters)
        counts = (len(matches), len(rows), len(columns))
        if len(corners) == len(matches) and counts in {(1, 1, 1), (2, 2, 2), (2, 0, 2), (2, 2, 0)}:
            rows, columns = rows or [1, LAST_ROW], columns or [1, LAST_COLUMN]
            if rows[0] >= 1 and rows[-1] <= LAST_ROW and columns[-1] <= LAST_COLUMN:
                return cls(rows[0], columns[0], rows[-1], columns[-1])
        raise Refusal(_('"{text}" is neither a range such as A1:F200 nor the name of a Table.').format(text=text))

    def __str__(self) -> str:
        first, last = cell_name(self.top, self.left), cell_name(self.bottom, self.right)
        return first if first == last else f"{first}:{last}"

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    def overlap(self, other: "Area") -> "Area | None":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Area(top, left, bottom, right) if top <= bottom and left <= right else None

    def holds(self, other: "Area") -> bool:
        return self.overlap(other) == other

    def joined(self, other: "Area") -> "Area":
        """The smallest area that holds both."""
        top, left = min(self.top, other.top), min(self.left, other.left)
        return Area(top, left, max(self.bottom, other.bottom), max(self.right, other.right))
