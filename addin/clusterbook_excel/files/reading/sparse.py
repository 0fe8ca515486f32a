"""Cuts far-away stray cells off a sheet, so that the rest can be read as one rectangle."""

from array import array
from collections.abc import Iterator
from functools import partial

import numpy as np

from clusterbook.arrays import Bools, Ints
from clusterbook.language import _
from clusterbook.refusals import Refusal
from clusterbook_excel.cells.areas import Area
from clusterbook_excel.files.ooxml.package import Part
from clusterbook_excel.files.ooxml.sheet_stream import SheetStream, column_of
from clusterbook_excel.files.reading.layout import affordable

_FAR = 100  # Empty rows or columns that no table spans.


class Scattered(Refusal):
    @classmethod
    def over(cls, sheet: str, extent: Area) -> "Scattered":
        message = _('The cells of sheet "{sheet}" are scattered over {area}: copy the table to a new workbook.')
        return cls(message.format(sheet=sheet, area=extent))


def dense_core(sheet: Part, name: str) -> tuple[Area | None, list[Area]]:
    """Where the bulk of the filled cells lies, and the areas of those that were cut off."""
    cells, strays = _filled_cells(sheet), list[Area]()
    while len(cells) and not affordable(_bounds(cells), len(cells)):
        sides = [side for axis in (0, 1) if (side := _beyond_widest_gap(cells[:, axis])) is not None]
        if not sides:
            raise Scattered.over(name, _bounds(cells))
        outside = min(sides, key=lambda side: _bounds(cells[~side]).size)
        strays.append(_bounds(cells[outside]))
        cells = cells[~outside]
    return (_bounds(cells) if len(cells) else None), strays


def cropped(sheet: Part, area: Area) -> Part:
    return Part(sheet.name, sheet.size, partial(_cropped, sheet, area))


def _cropped(sheet: Part, area: Area) -> Iterator[bytes]:
    stream, rows, columns = SheetStream(sheet.chunks()), area.rows, area.columns
    before, after = stream.around_rows(stream.head())
    yield before
    for batch in stream.batches():
        yield stream.tags.cell.sub(
            lambda cell: cell[0] if column_of(cell[1]) in columns and int(cell[2]) in rows else b"", batch
        )
    yield after


def _filled_cells(sheet: Part) -> Ints:
    """A row and a column for each."""
    stream, places = SheetStream(sheet.chunks()), array("q")
    for batch in stream.batches():
        for letters, row, _attributes, content in stream.tags.cell.findall(batch):
            if content:
                places.extend((int(row), column_of(letters)))
    return np.frombuffer(places, np.int64).reshape(-1, 2)


def _bounds(cells: Ints) -> Area:
    rows, columns = cells.T
    return Area(int(rows.min()), int(columns.min()), int(rows.max()), int(columns.max()))


def _beyond_widest_gap(lines: Ints) -> Bools | None:
    """The cells on the less populous side of it."""
    used = np.flatnonzero(np.bincount(lines))
    gaps = np.diff(used)
    if gaps.max(initial=0) <= _FAR:
        return None
    after: Bools = lines > used[gaps.argmax()]
    return after if after.mean() <= 0.5 else ~after
