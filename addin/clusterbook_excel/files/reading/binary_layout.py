"""The layout of .xls and .xlsb sheets, from their records ([MS-XLS] and [MS-XLSB])."""

import struct
from collections.abc import Iterator
from typing import IO

import olefile

from clusterbook_excel.cells.areas import LAST_COLUMN, Area
from clusterbook_excel.files.ooxml.markup import Damaged
from clusterbook_excel.files.ooxml.package import Package
from clusterbook_excel.files.ooxml.structure import main_part
from clusterbook_excel.files.reading.layout import Layout

_BOF, _EOF, _BOUND_SHEET, _ROW, _COL_INFO, _MERGE_CELLS = 0x809, 0x0A, 0x85, 0x208, 0x7D, 0xE5
_BRT_ROW, _BRT_COL_INFO, _BRT_BUNDLE_SHEET, _BRT_MERGE_CELL = 0, 60, 156, 176
_BRT_VALUES = frozenset([*range(2, 12), 62])


def xls_layout(file: IO[bytes], position: int) -> Layout:
    container, layout = olefile.OleFileIO(file), Layout()
    stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    starts = [struct.unpack_from("<I", body)[0] for kind, body in _xls_records(stream, 0) if kind == _BOUND_SHEET]
    for kind, body in _xls_records(stream, starts[position]):
        if kind == _ROW and body[12] & 0x20:
            layout.hidden_rows.add(struct.unpack_from("<H", body)[0] + 1)
        elif kind == _COL_INFO and body[8] & 1:
            first, last = struct.unpack_from("<2H", body)
            layout.hidden_columns.update(range(first + 1, last + 2))
        elif kind == _MERGE_CELLS:
            layout.merges += [_area(*bounds) for bounds in struct.iter_unpack("<4H", body[2:])]
    return layout


def xlsb_layout(package: Package, position: int) -> Layout:
    book, layout = main_part(package), Layout()
    entry = [body for kind, body in _xlsb_records(package[book].read()) if kind == _BRT_BUNDLE_SHEET][position]
    link_id = entry[12 : 12 + 2 * struct.unpack_from("<I", entry, 8)[0]].decode("utf-16-le")
    parts = [link.target for link in package.links(book) if link.id == link_id]
    if not parts:
        raise Damaged
    row, rows, columns, count = 0, set(), set(), 0
    for kind, body in _xlsb_records(package[parts[0]].read()):
        if kind in _BRT_VALUES:
            rows.add(row)
            columns.add(body[:4])
            count += 1
        elif kind == _BRT_ROW:
            row = struct.unpack_from("<I", body)[0]
            if body[11] & 0x10:
                layout.hidden_rows.add(row + 1)
        elif kind == _BRT_COL_INFO and body[16] & 1:
            first, last = struct.unpack_from("<2I", body)
            layout.hidden_columns.update(range(first + 1, min(last + 1, LAST_COLUMN) + 1))
        elif kind == _BRT_MERGE_CELL:
            layout.merges.append(_area(*struct.unpack("<4I", body)))
    if numbers := [int.from_bytes(column, "little") for column in columns]:
        layout.include(_area(min(rows), max(rows), min(numbers), max(numbers)), count)
    return layout


def _area(first_row: int, last_row: int, first_column: int, last_column: int) -> Area:
    return Area(first_row + 1, first_column + 1, last_row + 1, last_column + 1)


def _xls_records(stream: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """The records of one substream, without those of the charts nested in it."""
    depth = 0
    while True:
        kind, size = struct.unpack_from("<2H", stream, offset)
        depth += (kind == _BOF) - (kind == _EOF)
        if depth < 1:
            return
        if depth == 1:
            yield kind, stream[offset + 4 : offset + 4 + size]
        offset += 4 + size


def _xlsb_records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while offset < len(stream):
        kind, size = stream[offset], stream[offset + 1]
        if (kind | size) < 0x80:
            offset += 2
        else:
            kind, offset = _seven_bit_number(stream, offset)
            size, offset = _seven_bit_number(stream, offset)
        yield kind, stream[offset : offset + size]
        offset += size


def _seven_bit_number(stream: bytes, offset: int) -> tuple[int, int]:
    """Its value, and the offset after it. The top bit of a byte says that another follows."""
    number = 0
    for place, byte in enumerate(stream[offset : offset + 4]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, offset + place + 1
    raise Damaged
