"""A CSV file, as a workbook of one sheet."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from io import TextIOWrapper
from itertools import chain, islice

import numpy as np

from clusterbook.language import N_, _, number
from clusterbook.progress import listener
from clusterbook.refusals import Refusal
from clusterbook_excel.cells.areas import LAST_COLUMN, LAST_ROW, Area
from clusterbook_excel.cells.sheet import Selection, SheetCells, SheetEntry
from clusterbook_excel.files.ooxml.structure import valid_sheet_name
from clusterbook_excel.files.reading.layout import affordable
from clusterbook_excel.files.reading.source import Source
from clusterbook_excel.files.reading.sparse import Scattered
from clusterbook_excel.files.reading.text_grid import TextGrid

# What Excel writes in English, German and Russian. Among all encodings, a few words of text are too little to go on.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1251"]
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_READ_AS = {
    ",": N_("The file was read as {encoding} text, separated by commas."),
    ";": N_("The file was read as {encoding} text, separated by semicolons."),
    "\t": N_("The file was read as {encoding} text, separated by tabs."),
    "|": N_("The file was read as {encoding} text, separated by vertical bars."),
}
# In 70,6;30,2 the commas cut as evenly as the semicolon does, so the detector is not shown them.
_TWO_NUMBERS = re.compile(r"^-?\d+(,\d+)?[;\t]-?\d+(,\d+)?$", re.MULTILINE)
_HINT = re.compile(r'[ "]*sep=(.?)', re.IGNORECASE)
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES, _FEWEST_LINES = 100, 20
_CELLS_AT_ONCE = 200_000
_LONGEST_TEXT = 32_767


class TextWorkbook:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source, self._name = source, valid_sheet_name(source.path.stem)
        with source.reading():
            self._encoding = _known_encoding(encoding or self._detected_encoding())
        with self._lines(skip_hint=False) as lines:
            hint = _HINT.match(next(lines))
        self._declared_separator = hint[1] if hint and hint[1] in _READ_AS else None

    def sheets(self) -> Sequence[SheetEntry]:
        return [SheetEntry(self._name)]

    def cells(self, sheet: str) -> SheetCells:
        return self._cells

    def first_cell(self, sheet: str) -> object:
        return self._cells.value(1, 1)

    def named(self, name: str) -> Selection | None:
        return None

    @cached_property
    def _cells(self) -> SheetCells:
        separator = self._declared_separator or self._detected_separator()
        self._check_height(separator)
        grid = self._grid(separator, set())
        if grid.doubt_came_late:
            grid = self._grid(separator, grid.doubtful)
        origin = _(_READ_AS[separator]).format(encoding=self._encoding.upper())
        counts = np.array(grid.field_counts, np.int64)
        return SheetCells(
            self._name, grid.values(), decimal_mark=grid.decimal_mark(), origin=origin, field_counts=counts
        )

    def _grid(self, separator: str, doubtful: set[int]) -> TextGrid:
        grid, size = TextGrid(separator, doubtful), self.source.path.stat().st_size
        extent, fields = Area(1, 1, 0, 0), 0
        with self._lines() as lines:
            records = islice(_with_corner(self._records(lines, separator)), LAST_ROW)
            while rows := list(islice(records, _CELLS_AT_ONCE // (extent.right or 1000) + 1)):
                extent = Area(1, 1, extent.bottom + len(rows), max(extent.right, *map(len, rows)))
                if extent.right > LAST_COLUMN:
                    message = _('"{name}" has more than {count} columns, which is all that a sheet can hold.')
                    raise Refusal(message.format(name=self.source.path.name, count=number(LAST_COLUMN)))
                if not affordable(extent, fields := fields + sum(map(len, rows))):
                    raise Scattered.over(self._name, extent)
                grid.extend(rows)
                listener().update(_("Reading the workbook"), min(self.source.file.tell() / size, 1))
        return grid

    def _detected_encoding(self) -> str:
        import chardet

        file = self.source.file
        file.seek(0)
        sample = file.read(_SAMPLE_BYTES)
        if b"\0" not in sample:
            # Numbers and repeats would drown the few words that tell, and the first of those may come late.
            file.seek(0)
            telling = islice((line for line in islice(file, LAST_ROW) if not line.isascii()), _SAMPLE_LINES)
            words = _WORD.findall(b" ".join([sample.rpartition(b"\n")[0], *telling]))
            sample = b" ".join(dict.fromkeys(words))
        if not (encoding := chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]):
            raise self._undecodable()
        return encoding

    def _detected_separator(self) -> str:
        from clevercsv import Detector

        with self._lines() as lines:
            sample = ""
            while len(sample) < _SAMPLE_BYTES and (more := "".join(islice(lines, _FEWEST_LINES))):
                sample += more
        sample = _TWO_NUMBERS.sub(lambda line: line[0].replace(",", "."), sample.replace("\0", ""))
        dialect = Detector().detect(sample, delimiters=list(_READ_AS)) if sample.strip() else None
        return dialect.delimiter if dialect and dialect.delimiter in _READ_AS else ";"

    def _check_height(self, separator: str) -> None:
        """Before any cell is kept. Lines are quick to count, but a quoted text may span several."""
        for rows_of in (iter, partial(self._records, separator=separator)):
            with self._lines() as lines:
                if not any(islice(rows_of(lines), LAST_ROW, None)):
                    return
        message = _('"{name}" has more than {count} rows, which is all that a sheet can hold: split it.')
        raise Refusal(message.format(name=self.source.path.name, count=number(LAST_ROW)))

    @contextmanager
    def _lines(self, skip_hint: bool = True) -> Iterator[Iterator[str]]:
        """Without a byte order mark, or the line `sep=;` that Excel takes as a hint and does not show."""
        with self.source.reading():
            self.source.file.seek(0)
            text = TextIOWrapper(self.source.file, self._encoding)
            try:
                first = text.readline().removeprefix("\ufeff")
                yield chain([] if skip_hint and _HINT.match(first) else [first], text)
            except UnicodeError:
                raise self._undecodable() from None
            finally:
                text.detach()

    def _records(self, lines: Iterator[str], separator: str) -> Iterator[list[str]]:
        reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
        try:
            for record in reader:
                if sum(map(len, record)) > _LONGEST_TEXT and max(map(len, record)) > _LONGEST_TEXT:
                    raise csv.Error
                yield record
                line = reader.line_num + 1
        except csv.Error:
            message = _('Line {line} of "{name}" has a stray quotation mark, or more text than a cell can hold.')
            raise Refusal(message.format(line=line, name=self.source.path.name)) from None

    def _undecodable(self) -> Refusal:
        message = _('The text of "{name}" cannot be decoded: name its encoding, as in --encoding cp1251.')
        return Refusal(message.format(name=self.source.path.name))


def _with_corner(records: Iterator[list[str]]) -> Iterator[list[str]]:
    """R's write.table gives the row names not even an empty heading, so the others stand one place too early."""
    first = list(islice(records, _SAMPLE_LINES))
    rows = [row for row in first[1:] if row]
    one_short = len(rows) > 1 and len(first[0]) > 1 and all(len(row) == len(first[0]) + 1 for row in rows)
    if one_short and first[1] and first[0][0] and _has_row_names(rows):
        first[0] = ["", *first[0]]
    return chain(first, records)


def _has_row_names(rows: list[list[str]]) -> bool:
    """They all differ. R writes NA for a gap, so no row ends empty; and under a title, a header has no numbers."""
    distinct = len({row[0] for row in rows}) == len(rows)
    return distinct and all(row[-1] for row in rows) and any(field.lstrip("-")[:1].isdecimal() for field in rows[0][1:])


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        message = _('There is no encoding "{name}": try utf-8, utf-16, cp1252 or cp1251.')
        raise Refusal(message.format(name=name)) from None
