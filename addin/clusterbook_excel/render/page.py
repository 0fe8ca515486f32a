"""The sheet that a card is drawn on, from the top down.

All blocks share its columns: a margin, then slots of one width, of which a value takes as many as it needs.
For a heat map's narrow cells every slot is split into several columns.
"""

import math
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.format import Format

from clusterbook.cards import palette
from clusterbook.cards.charts.plot import WIDTH
from clusterbook.cards.lettering import FONT, line_count, line_height

SLOTS = 13
SLOT = WIDTH // SLOTS
MARGIN = 16
PAGE_HEIGHT = 1360
"""Of an A4 page printed one card wide, less a little for printers' rounding."""
TALLEST_ROW = 540
"""Excel allows 409 points."""
PADDING = 6
INDENT = 9
THIN, MEDIUM, THICK = 1, 2, 5
"""XlsxWriter's line styles."""


class Look(NamedTuple):
    size: float = 10
    bold: bool = False
    colour: str = palette.INK
    fill: str | None = None
    align: str = "left"
    valign: str = "vcenter"
    indent: int = 0
    wrap: bool = False
    rotation: int = 0
    number_format: str | None = None
    edges: tuple[tuple[str, int, str], ...] = ()
    """Each is a side, a line style and a colour."""

    def room(self, slots: int) -> float:
        """The width left for text in a cell of this many slots."""
        return slots * SLOT - PADDING - self.indent * INDENT

    def height(self, text: str, slots: int) -> int:
        return line_count(text, self.room(slots), self.size, self.bold) * line_height(self.size) + 3


INVISIBLE = Look(number_format=";;;")


class Page:
    def __init__(self, book: Workbook, name: str, split: int) -> None:
        self.book = book
        self.sheet = book.add_worksheet(name)
        self.split = split
        self.last_column = SLOTS * split
        self.heights: list[int] = []
        self.page_breaks: list[int] = []
        self._kept_from = 0
        self._used = 0
        self._formats: dict[Look, Format] = {}

    @property
    def next_row(self) -> int:
        return len(self.heights)

    def column(self, slot: int) -> int:
        return 1 + slot * self.split

    def add_row(self, height: int) -> int:
        self.sheet.set_row_pixels(self.next_row, height)
        self.heights.append(height)
        return self.next_row - 1

    def add_rows(self, height: int, tallest: int = TALLEST_ROW) -> range:
        """As few equal rows as make up this height."""
        first, count = self.next_row, math.ceil(height / tallest)
        for _row in range(count):
            self.add_row(math.ceil(height / count))
        return range(first, self.next_row)

    def may_break(self) -> None:
        """A printed page may start at the next row. The rows since the last such place stay on one page."""
        height = sum(self.heights[self._kept_from :])
        if self._used and not self.fits(height):
            self.page_breaks.append(self._kept_from)
            self._used = 0
        self._kept_from, self._used = self.next_row, self._used + height

    def fits(self, height: int) -> bool:
        """On the printed page, after the last place where it may break."""
        return self._used + height <= PAGE_HEIGHT

    def write(self, row: int, column: int, value: str | float | None, look: Look | None = None) -> None:
        style = self.format(look) if look else None
        if value is None or value == "":
            self.sheet.write_blank(row, column, None, style)
        elif isinstance(value, bool):
            self.sheet.write_boolean(row, column, value, style)
        elif not isinstance(value, str):
            self.sheet.write_number(row, column, value, style)
        elif value.startswith("<r>"):
            # XlsxWriter would take such a string for markup of its own.
            style = style or self.format(Look())
            self.sheet.write_rich_string(row, column, style, value[:1], style, value[1:], style)
        else:
            self.sheet.write_string(row, column, value, style)

    def fill(self, rows: range, columns: range, value: str | float | None, look: Look) -> None:
        """One value across a block of cells."""
        if look.edges:
            # A merged block takes its fill from its first cell, but its borders from every cell.
            for row in rows:
                for column in columns:
                    self.write(row, column, None, look)
        self.write(rows[0], columns[0], value, look)
        if len(rows) * len(columns) > 1:
            # `merge_range` would also write every covered cell, which is most of the time of a long table.
            self.sheet.merge.append([rows[0], columns[0], rows[-1], columns[-1]])

    def put(self, rows: range, slot: int, slots: int, value: str | float | None, look: Look) -> None:
        self.fill(rows, range(self.column(slot), self.column(slot + slots)), value, look)

    def paragraph(self, text: str, look: Look) -> None:
        if text:
            self.put(self.add_rows(look.height(text, SLOTS)), 0, SLOTS, text, look._replace(wrap=True))

    def format(self, look: Look) -> Format:
        if look not in self._formats:
            properties: dict[str, Any] = {
                "font_name": FONT,
                # Without this, the theme of the workbook that receives the card would choose the font.
                "font_scheme": "none",
                "font_size": look.size,
                "bold": look.bold,
                "font_color": look.colour,
                "bg_color": look.fill,
                "align": look.align,
                "valign": look.valign,
                "indent": look.indent,
                "text_wrap": look.wrap,
                "rotation": look.rotation,
                "num_format": look.number_format,
            }
            for side, style, colour in look.edges:
                properties |= {side: style, f"{side}_color": colour}
            self._formats[look] = self.book.add_format({name: value for name, value in properties.items() if value})
        return self._formats[look]
