"""The rows of a block that sum up the others."""

import re
from collections.abc import Sequence

import numpy as np

from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.refusals import folded
from clusterbook.table.loose import OTHER
from clusterbook.table.meanings import Sense
from clusterbook_excel.cells.shapes import Senses
from clusterbook_excel.cells.sheet import Loose, SheetCells

_TOTAL = "(?:grand |sub-?)?totals?|sum|итого?|всего|общий итог|сумма|summe|gesamt|gesamtergebnis|insgesamt|ergebnis"
_MEAN = "mean|average|avg|среднее|mittelwert|durchschnitt"
_IS_TOTAL = re.compile(rf"(?:{_TOTAL})")
_HAS_TOTAL = re.compile(rf"\b(?:{_TOTAL})\b", re.IGNORECASE)
_IS_MEAN = re.compile(rf"(?:{_MEAN})")
# These are also names and answers, so they count only under a total or a mean.
_IS_STATISTIC = re.compile(r"median|min|max|minimum|maximum|sd|std|st\.? ?dev|count|n|медиана|мин|макс")
_MOST_AT_THE_FOOT = 8


def summary_rows(sheet: SheetCells, rows: Ints, columns: Sequence[int], senses: Senses) -> Bools:
    """Which of the rows are totals, subtotals or statistics. `senses` are those of their cells."""
    found = np.zeros(len(rows), bool)
    if len(rows) < 3:
        return found
    grid = _Grid(sheet, rows - sheet.top, np.subtract(columns, sheet.left), senses)
    found[_start_of_foot(grid) :] = True
    since = 0
    for position in [*grid.mentioning_totals().tolist(), len(rows) - 1]:
        above = np.flatnonzero(~found[:position])
        if grid.sums(position, above[above >= since]) or grid.sums(position, above):
            found[position], since = True, position
    return found


def _start_of_foot(grid: "_Grid") -> int:
    start = height = len(grid.rows)
    for position in range(height - 1, max(height - _MOST_AT_THE_FOOT, 1), -1):
        label, place = grid.label(position)
        if _IS_TOTAL.fullmatch(label) or (_IS_MEAN.fullmatch(label) and grid.is_only_one(position, place)):
            start = position
        elif not _IS_STATISTIC.fullmatch(label):
            break
    return start


class _Grid:
    def __init__(self, sheet: SheetCells, rows: Ints, columns: Ints, senses: Senses) -> None:
        self.sheet, self.rows, self.columns, self.senses = sheet, rows, columns, senses

    def _column(self, place: int, positions: Ints | Bools | slice) -> Loose:
        return self.sheet.values[self.rows[positions], self.columns[place]]

    def label(self, position: int) -> tuple[str, int]:
        """The row's first cell, if that is a word, and its place."""
        place = int(np.argmax(self.senses[position] != Sense.BLANK))
        if self.senses[position, place] != Sense.TEXT:
            return "", place
        return folded(self.sheet.values.item(self.rows[position], self.columns[place])).rstrip(":. "), place

    def is_only_one(self, position: int, place: int) -> bool:
        """False for an answer, such as "Average" between "Poor" and "Good"."""
        cells = self._column(place, slice(position))
        label = self.label(position)[0]
        return all(folded(value) != label for value in cells.distinct_others()[2])

    def mentioning_totals(self) -> Ints:
        first_places = np.argmax(self.senses != Sense.BLANK, axis=1)
        firsts = self.sheet.values[self.rows, self.columns[first_places]]
        _where, codes, labels = firsts.distinct_others()
        mentions = np.array([isinstance(label, str) and bool(_HAS_TOTAL.search(label)) for label in labels], bool)
        positions: Ints = np.flatnonzero(firsts.kinds == OTHER)[mentions[codes]]
        # Where most rows say "Total ...", that is just what the cases are called.
        return positions if len(positions) <= min(len(self.rows) / 2, 2000) else positions[:0]

    def sums(self, position: int, above: Ints) -> bool:
        """Whether most of the row's numbers are the sums of the rows above, beyond what chance would give."""
        places = np.flatnonzero(self.senses[position] == Sense.NUMBER)[:12]
        labelled = bool(_HAS_TOTAL.search(self.label(position)[0]))
        if not len(places) or len(above) < (1 if labelled else 6):
            return False
        matches = 0
        for place in places.tolist():
            total, parts = self._numbers(place, np.array([position]))[0], self._numbers(place, above)
            if labelled or np.count_nonzero(np.nan_to_num(parts)) > 3:
                matches += bool(total and np.isclose(np.nansum(parts), total, rtol=1e-4 if labelled else 1e-9, atol=0))
        return 2 * matches > len(places) and (labelled or matches > 1)

    def _numbers(self, place: int, positions: Ints) -> Floats:
        readings = self.sheet.meanings.readings_in(self._column(place, positions))
        usual = readings[:, self.sheet.meanings.conventions[Sense.NUMBER] or 0]
        numbers = np.where(np.isnan(usual), np.fmin(readings[:, 0], readings[:, 1]), usual)
        return np.where(self.senses[positions, place] == Sense.NUMBER, numbers, np.nan)
