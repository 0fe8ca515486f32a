"""A worksheet as a head, batches of whole rows and a tail, so that its cells are never held as a tree."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from clusterbook.refusals import Refusal
from clusterbook_excel.cells.areas import Area, column_letter, column_number
from clusterbook_excel.files.ooxml.markup import Damaged, Element, check_prolog, parse, serialised

_LONGEST_ROW = 1 << 26
_SHEET_DATA = re.compile(rb"<((?:[\w.-]+:)?)sheetData\b[^>]*?(/?)>")
_ROOT = re.compile(rb"<((?:[\w.-]+:)?worksheet)\b")
_COMMENT_OR_CDATA = re.compile(rb"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>|(<!.*)", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


class Tags:
    """Patterns for rows in regular form, under a sheet's namespace prefix."""

    def __init__(self, prefix: bytes) -> None:
        def pattern(text: bytes) -> re.Pattern[bytes]:
            return re.compile(text.replace(b"~", re.escape(prefix)), re.DOTALL)

        self.prefix = prefix
        self.row_end = b"</%srow>" % prefix
        self.cell_start = b'<%sc r="' % prefix
        self.row = pattern(rb'<~row r="(\d+)"([^>]*)>')
        """Number and other attributes."""
        self.cell_tag = pattern(rb'<~c r="([A-Z]+)(\d+)"([^>]*)>')
        self.cell = pattern(rb'<~c r="([A-Z]+)(\d+)"([^>]*?)(?:/>|>(.*?)</~c\s*>)')
        """Letters, row, other attributes and content."""
        self.letters = pattern(rb'<~c r="([A-Z]+)')
        self.formula = pattern(rb"<~f(?=[\s/>])([^>]*?)(?:/>|>[^<]*</~f\s*>)\s*(<~v\b[^>]*>([^<]*))?")
        """Attributes, the value's element and its text."""
        self.content = pattern(rb"<~f[\s/>]|<~[vt]\b[^>]*(?<!/)>[^<]")
        self.irregular = [
            pattern(rb'<~c(?! r="[A-Z]+\d)[\s/>]'),
            pattern(rb'<~row(?! r="\d+")[\s/>]'),
        ]
        self.empty_row = pattern(rb"(<~row\b[^>]*)/>")
        self.loose_row_end = pattern(rb"</~row\s+>")
        self.any_start = pattern(rb"<~(row|c)(?=[\s/>])([^>]*?)(/?)>")


_tags = cache(Tags)


class SheetStream:
    """Read `batches` to its end before asking for the tail.

    In the batches every row has an end tag, every row and cell has its address as first attribute, and there are no
    comments or CDATA sections. Sheets that are not written that way are put into that equivalent form.
    """

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        buffer = b""
        while not (start := _SHEET_DATA.search(buffer)):
            buffer = self._extended(buffer)
            check_prolog(buffer)
        self.tags = _tags(start[1])
        self._opening, self._closing = b"<%ssheetData>" % start[1], b"</%ssheetData>" % start[1]
        self._before = buffer[: start.start()]
        self._rest = (self._closing if start[2] else b"") + buffer[start.end() :]
        self._row = self._column = 0

    def head(self) -> Element:
        """The sheet as far as its cells: dimension, views and column widths."""
        if not (root := _ROOT.search(self._before)):
            raise Damaged
        return parse(self._before + self._opening + self._closing + b"</%s>" % root[1])

    def batches(self) -> Iterator[bytes]:
        while True:
            rows, unfinished = _without_sections(self._rest)
            if (end := rows.find(self._closing[:-1])) >= 0:
                self._rest = rows[end:] + unfinished
                yield self._regular(rows[:end])
                return
            last = rows.rfind(self.tags.row_end)
            end = last + len(self.tags.row_end) if last >= 0 else 0
            yield self._regular(rows[:end])
            self._rest = self._extended(rows[end:] + unfinished)

    def tail(self) -> bytes:
        """From the end tag of the cells on."""
        self._rest += b"".join(self._chunks)
        return self._rest

    def frame(self) -> Element:
        """The whole sheet but for its rows."""
        return parse(self._before + self._opening + self.tail())

    def around_rows(self, root: Element) -> tuple[bytes, bytes]:
        """The bytes that go before and after the rows, from an edited `head` or `frame`."""
        before, after = _SHEET_DATA.split(serialised(root), maxsplit=1)[::3]
        return before + self._opening, self._closing + after

    def _extended(self, pending: bytes) -> bytes:
        if len(pending) > _LONGEST_ROW or (chunk := next(self._chunks, None)) is None:
            raise Damaged
        return pending + chunk

    def _regular(self, rows: bytes) -> bytes:
        tags = self.tags
        if any(pattern.search(rows) for pattern in tags.irregular):
            rows = tags.any_start.sub(self._addressed, rows)
        elif last := tags.row.match(rows, max(rows.rfind(b"<%srow " % tags.prefix), 0)):
            self._row = int(last[1])
        return tags.loose_row_end.sub(tags.row_end, tags.empty_row.sub(rb"\1>" + tags.row_end, rows))

    def _addressed(self, tag: re.Match[bytes]) -> bytes:
        """A row or a cell without an address follows the one before it."""
        others = _attributes(tag[2])
        given = others.pop(b"r", b"")
        if tag[1] == b"row":
            self._row, self._column = int(given or self._row + 1), 0
            address = b"%d" % self._row
        else:
            self._column = column_of(given.rstrip(b"0123456789").replace(b"$", b"")) or self._column + 1
            address = b"%s%d" % (letters_of(self._column), self._row)
        rest = b"".join(b' %s="%s"' % pair for pair in others.items())
        return b'<%s%s r="%s"%s%s>' % (self.tags.prefix, tag[1], address, rest, tag[3])


def _attributes(text: bytes) -> dict[bytes, bytes]:
    return {name: double or single for name, double, single in _ATTRIBUTE.findall(text)}


@lru_cache(maxsize=4096)
def attribute(text: bytes, name: bytes) -> bytes:
    """One attribute's value, or nothing. Cached: the cells of a sheet repeat a few sets of attributes."""
    return _attributes(text).get(name, b"")


@cache
def column_of(letters: bytes) -> int:
    if letters and not (letters.isalpha() and len(letters) <= 3):
        raise Damaged
    return column_number(letters.decode())


@cache
def letters_of(column: int) -> bytes:
    return column_letter(column).encode()


def area_of(element: Element) -> Area:
    """The cells that its `ref` names."""
    try:
        return Area.parse(element.get("ref", ""))
    except Refusal:
        raise Damaged from None


def columns_of(span: Element) -> range:
    """The columns that a `col` element describes."""
    return range(int(span.get("min", "1")), int(span.get("max", "0")) + 1)


def _without_sections(markup: bytes) -> tuple[bytes, bytes]:
    """Comments dropped and CDATA escaped; then whatever belongs to a section that has not ended yet."""
    unfinished = b""

    def plain(section: re.Match[bytes]) -> bytes:
        nonlocal unfinished
        unfinished = section[2] or b""
        return (section[1] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")

    return (_COMMENT_OR_CDATA.sub(plain, markup) if b"!" in markup else markup), unfinished
