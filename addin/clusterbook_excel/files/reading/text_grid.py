"""Gathers the fields of a text file into a grid.

What text means is settled when the table is read. But a million distinct strings cost a gigabyte, so a run of a column
whose numbers can be read in only one way is stored as numbers at once.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from clusterbook.table.loose import EMPTY, NUMBER, OTHER
from clusterbook_excel.cells.sheet import Loose


class _Notation:
    """Plain numbers with one decimal mark, in fields that are joined by NUL."""

    def __init__(self, mark: str) -> None:
        self.mark, point = mark, re.escape(mark)
        # No leading zero and at most fifteen digits, as an identifier may have; and 2310009E13 is a gene.
        plain = rf"-?+(?:0|[1-9][0-9]{{0,14}}+)(?:{point}[0-9]++)?+(?:[eE][-+][0-9]{{1,2}}+)?+"
        self.all_plain = re.compile(rf"(?:(?:{plain})?+\0)*+")
        self.plain = re.compile(plain)
        # In 1.234 the mark may group thousands; in these it cannot.
        self.evidence = re.compile(rf"\0-?(?:0{point}[0-9]+|[0-9]+{point}(?:[0-9]{{1,2}}|[0-9]{{4,}}))[\0eE]")


_NOTATIONS = (_Notation("."), _Notation(","))
_NUMBER_LIKE = re.compile(r"[-+−(]?[\d.,][\d.,'’\seE+-]*\)?")


class TextGrid:
    def __init__(self, separator: str) -> None:
        self.width = 0
        self._separator = separator
        self._blocks: list[tuple[np.ndarray, np.ndarray]] = []
        self._texts: dict[str, int] = {}
        self._marks = Counter[str]()

    def extend(self, rows: Sequence[Sequence[str]]) -> None:
        columns = list(zip_longest(*rows, fillvalue=""))
        kinds, numbers = np.zeros((len(rows), len(columns)), np.uint8), np.zeros((len(rows), len(columns)))
        for place, fields in enumerate(columns):
            kinds[:, place], numbers[:, place] = self._sorted_out(fields)
        self._blocks.append((kinds, numbers))
        self.width = max(self.width, len(columns))

    def values(self) -> Loose:
        shape, top = (sum(len(kinds) for kinds, _numbers in self._blocks), self.width), 0
        values = Loose(np.zeros(shape, np.uint8), np.zeros(shape), list(self._texts))
        while self._blocks:
            kinds, numbers = self._blocks.pop(0)
            where = slice(top, top := top + len(kinds)), slice(kinds.shape[1])
            values.kinds[where], values.numbers[where] = kinds, numbers
        return values

    def decimal_mark(self) -> str | None:
        """The one that the file shows; failing that, the one that goes with its separator in Excel."""
        return self._marks.most_common(1)[0][0] if self._marks else {";": ",", ",": "."}.get(self._separator)

    def _sorted_out(self, fields: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        joined = "\0".join(fields) + "\0"
        shown = [notation for notation in _NOTATIONS if notation.evidence.search("\0" + joined)]
        self._marks.update(notation.mark for notation in shown)
        notation = shown[0] if shown else _NOTATIONS[0]
        certain = bool(shown) or self._separator == "," or "." not in joined
        if certain and joined.count("\0") == len(fields) and notation.all_plain.fullmatch(joined):
            digits = joined.replace(",", ".").split("\0")[:-1] if notation.mark == "," else fields
            numbers = np.array([float(field) if field else np.nan for field in digits])
            return np.where(np.isnan(numbers), EMPTY, NUMBER), numbers
        distinct = set(fields) - {""}
        plain = set(filter(notation.plain.fullmatch, distinct))
        # Words such as the header do no harm, but one 007 or 1,200 puts the reading of its neighbours in doubt.
        if not certain or any(map(_NUMBER_LIKE.fullmatch, distinct - plain)):
            plain = set()
        kinds = [NUMBER if field in plain else OTHER if field else EMPTY for field in fields]
        numbers = np.array([self._number(field, kind) for field, kind in zip(fields, kinds, strict=True)])
        return np.array(kinds), numbers

    def _number(self, field: str, kind: int) -> float:
        if kind == OTHER:
            return self._texts.setdefault(field, len(self._texts))
        return float(field.replace(",", ".")) if kind == NUMBER else 0
