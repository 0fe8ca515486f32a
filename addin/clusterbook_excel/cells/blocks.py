"""Cuts a sheet into blocks along its empty rows and columns. Empty rows inside a table do not cut it."""

from collections.abc import Collection, Iterator

import numpy as np

from clusterbook_excel.cells.areas import Area
from clusterbook_excel.cells.headers import find_top
from clusterbook_excel.cells.shapes import SAMPLE_ROWS, Senses, Shape, runs
from clusterbook_excel.cells.sheet import SheetCells


def find_blocks(sheet: SheetCells, gaps: Collection[int] = (), results: Collection[int] = ()) -> dict[Area, int]:
    """Each block with its count of filled cells. The columns `gaps` count as empty; `results` add to no count."""
    if not sheet.values.kinds.size:
        return {}
    senses = sheet.senses(sheet.area)
    senses[:, [column - sheet.left for column in gaps]] = 0
    for table in sheet.tables:
        if covered := table.area.overlap(sheet.area):
            _part(sheet, senses, covered)[:] = 0
    blocks = list(_cut(sheet, senses))
    senses[:, [column - sheet.left for column in results]] = 0
    return {area: int(np.count_nonzero(_part(sheet, senses, area))) for area in blocks}


def _part(sheet: SheetCells, senses: Senses, area: Area) -> Senses:
    rows = slice(area.top - sheet.top, area.bottom - sheet.top + 1)
    return senses[rows, area.left - sheet.left : area.right - sheet.left + 1]


def _cut(sheet: SheetCells, senses: Senses) -> Iterator[Area]:
    waiting = [sheet.area]
    while waiting:
        area = waiting.pop()
        part = _part(sheet, senses, area)
        strips = runs(np.asarray(part.any(axis=0)))
        # Nobody lays tables side by side in a text file: an empty column there is just that.
        strips = [(strips[0][0], strips[-1][1])] if sheet.field_counts is not None and strips else strips
        for left, right in strips:
            strip = Area(area.top, area.left + left, area.bottom, area.left + right - 1)
            for top, bottom in _tables_down(sheet, part[:, left:right], strip):
                piece = Area(area.top + top, strip.left, area.top + bottom - 1, strip.right)
                if piece == area or len(piece.columns) == 1:
                    yield piece
                else:
                    waiting.append(piece)


def _tables_down(sheet: SheetCells, senses: Senses, strip: Area) -> list[tuple[int, int]]:
    """The runs of filled rows, joined wherever one carries on the table above."""
    filled = np.asarray(senses.any(axis=1))
    rows = np.flatnonzero(filled)
    first, *later = runs(filled)
    tables, remarks = [first], list[tuple[int, int]]()
    for start, stop in later:
        top, bottom = tables[-1]
        if stop - start < 3 and bottom - top > 2 and _alike(senses[start], senses[bottom - 1]):
            tables[-1], remarks = (top, stop), []
            continue
        first_above, last_above = np.searchsorted(rows, (top, bottom))
        above = senses[rows[first_above : min(last_above, first_above + SAMPLE_ROWS)]]
        shape, run = Shape.of(above), senses[start : min(stop, start + SAMPLE_ROWS)]
        if len(above) > 1 and _is_aside(run, shape):
            remarks.append((start, stop))
        elif _carries_on(shape, len(above), run) and not _has_number_header(sheet, strip, start, len(run)):
            tables[-1], remarks = (top, stop), []
        else:
            tables, remarks = [*tables, *remarks, (start, stop)], []
    return [*tables, *remarks]


def _alike(row: Senses, other: Senses) -> bool:
    """The quick test, for sheets with an empty row after every one."""
    same = np.count_nonzero((row == other) & (row != 0))
    return bool(2 * same > len(row) and same == np.count_nonzero(np.minimum(row, other)))


def _is_aside(run: Senses, above: Shape) -> bool:
    """Narrow rows, which belong to the table only if it goes on under them."""
    width = np.count_nonzero(above.used)
    if 2 * np.count_nonzero(run.any(axis=0)) > width:
        return False
    remarks = len(run) < 10 and all(map(above.is_remark, run))
    return bool(remarks or (width > 3 and not Shape.of(run).is_wordy(run[0])))


def _carries_on(above: Shape, rows_above: int, run: Senses) -> bool:
    below = Shape.of(run)
    shared = np.count_nonzero(above.used & below.used)
    if 2 * shared <= np.count_nonzero(below.used):
        return False
    opening = next((row for row in run if np.count_nonzero(row) > 1), run[0])
    if rows_above < 3 or not above.values.any():
        return not below.is_wordy(opening)
    changed = above.values & below.words | above.words & below.values
    return not above.is_wordy(opening) and (len(run) < 3 or bool(2 * np.count_nonzero(changed) < shared))


def _has_number_header(sheet: SheetCells, strip: Area, start: int, height: int) -> bool:
    rows = range(strip.top + start, strip.top + start + height)
    return height > 3 and find_top(sheet, rows, strip.columns).of_numbers
