"""Gathers the fields of a text file into a grid.

What text means is settled when the table is read. But a million distinct strings cost a gigabyte, so a column
whose numbers can be read in only one way is stored as numbers at once.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clusterbook.arrays import Floats
from clusterbook.table.loose import EMPTY, NUMBER, OTHER
from clusterbook_excel.cells.sheet import Loose


class _Notation:
    """Plain numbers with one decimal mark or none, in fields that are joined by NUL."""

    def __init__(self, mark: str) -> None:
        self.mark, point = mark, re.escape(mark) or "(?!)"
        # No leading zero and at most fifteen digits, as an identifier may have; and 2310009E13 is a gene.
        plain = rf"-?+(?:0|[1-9][0-9]{{0,14}}+)(?:{point}[0-9]++)?+(?:[eE][-+][0-9]{{1,2}}+)?+"
        self.all_plain = re.compile(rf"(?:(?:{plain})?+\0)*+")
        self.plain = re.compile(plain)
        # In 1.234 the mark may group thousands; in these it cannot.
        self.evidence = re.compile(rf"\0-?(?:0{point}[0-9]+|[0-9]+{point}(?:[0-9]{{1,2}}|[0-9]{{4,}}))[\0eE]")


_POINT, _COMMA, _WHOLE = _Notation("."), _Notation(","), _Notation("")
_NUMBER_LIKE = re.compile(r"[-+−(]?[.,]?\d[\d.,'’\seE+-]*\)?")


class TextGrid:
    def __init__(self, separator: str, doubtful: set[int]) -> None:
        self.doubtful = set(doubtful)
        """The columns that stay text throughout: one 007 or 1,200 puts the reading of the others in doubt."""
        self.field_counts: list[int] = []
        self._separator = separator
        self._converted: set[int] = set()
        self._shown: dict[int, _Notation] = {}
        self._blocks: list[tuple[NDArray[np.uint8], Floats]] = []
        self._texts: dict[str, int] = {}

    @property
    def doubt_came_late(self) -> bool:
        """If so, read the file again with `doubtful` known from the start."""
        return not self.doubtful.isdisjoint(self._converted)

    def extend(self, rows: Sequence[Sequence[str]]) -> None:
        self.field_counts += map(len, rows)
        columns = list(zip_longest(*rows, fillvalue=""))
        kinds, numbers = np.zeros((len(rows), len(columns)), np.uint8), np.zeros((len(rows), len(columns)))
        for place, fields in enumerate(columns):
            kinds[:, place], numbers[:, place] = self._sorted_out(place, fields)
        self._blocks.append((kinds, numbers))

    def values(self) -> Loose:
        heights, widths = np.array([(0, 0), *(kinds.shape for kinds, _numbers in self._blocks)]).T
        shape = heights.sum(), widths.max()
        values = Loose(np.zeros(shape, np.uint8), np.zeros(shape), list(self._texts))
        for top, (kinds, numbers) in zip(heights.cumsum(), self._blocks, strict=False):
            where = slice(top, top + len(kinds)), slice(kinds.shape[1])
            values.kinds[where], values.numbers[where] = kinds, numbers
        return values

    def decimal_mark(self) -> str | None:
        """The one that most columns show; failing that, the one that goes with the separator in Excel."""
        marks = Counter(notation.mark for notation in self._shown.values())
        return marks.most_common(1)[0][0] if marks else {";": ",", ",": "."}.get(self._separator)

    def _sorted_out(self, place: int, fields: Sequence[str]) -> tuple[ArrayLike, ArrayLike]:
        joined = "\0".join(fields) + "\0"
        notation = self._notation(place, joined)
        if place not in self.doubtful and joined.count("\0") == len(fields) and notation.all_plain.fullmatch(joined):
            self._converted.add(place)
            digits = joined.replace(",", ".").split("\0")[:-1] if notation.mark == "," else fields
            numbers = np.array([float(field) if field else np.nan for field in digits])
            return np.where(np.isnan(numbers), EMPTY, NUMBER), numbers
        plain = self._plain(place, set(fields), notation)
        kinds = [NUMBER if field in plain else OTHER if field else EMPTY for field in fields]
        return kinds, [self._number(field, kind) for field, kind in zip(fields, kinds, strict=True)]

    def _notation(self, place: int, joined: str) -> _Notation:
        for notation in (_POINT, _COMMA):
            if place not in self._shown and notation.evidence.search("\0" + joined):
                self._shown[place] = notation
        return self._shown.get(place, _POINT if self._separator == "," else _WHOLE)

    def _plain(self, place: int, fields: set[str], notation: _Notation) -> set[str]:
        """The fields to store as numbers, among words such as the header."""
        if place in self.doubtful:
            return set()
        plain = set(filter(notation.plain.fullmatch, fields))
        if any(map(_NUMBER_LIKE.fullmatch, fields - plain)):
            self.doubtful.add(place)
            return set()
        if plain:
            self._converted.add(place)
        return plain

    def _number(self, field: str, kind: int) -> float:
        if kind == OTHER:
            return self._texts.setdefault(field, len(self._texts))
        return float(field.replace(",", ".")) if kind == NUMBER else 0
