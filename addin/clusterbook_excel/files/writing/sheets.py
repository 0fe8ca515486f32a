"""Copies the sheets of a workbook that XlsxWriter made into another package, with all that hangs on them."""

import re
from io import BytesIO
from zipfile import ZipFile

from clusterbook.language import _
from clusterbook.refusals import Refusal
from clusterbook_excel.files.ooxml.markup import Element, children, parse, serialised
from clusterbook_excel.files.ooxml.package import Package, links_part, relative, resolved
from clusterbook_excel.files.ooxml.sheet_stream import SheetStream, attribute
from clusterbook_excel.files.ooxml.structure import Structure
from clusterbook_excel.files.writing.chart_defaults import spell_out
from clusterbook_excel.files.writing.styles import Styles

_SHARED_STRING = re.compile(rb"<si>(.*?)</si>", re.DOTALL)


def add_sheets(structure: Structure, styles: Styles, workbook: bytes) -> None:
    """The sheets may hold anything but Excel Tables, whose ids and names belong to a whole workbook."""
    with ZipFile(BytesIO(workbook)) as archive:
        _Transplant(Structure(Package.of(archive)), structure, styles).run()


class _Transplant:
    def __init__(self, donor: Structure, host: Structure, styles: Styles) -> None:
        self._donor, self._host = donor, host
        style_sheet, strings = (self._companion(kind) for kind in ("styles", "sharedStrings"))
        self._cell_formats, self._differential_formats = styles.adopt(parse(host.in_own_form(style_sheet)))
        self._strings: list[bytes] = _SHARED_STRING.findall(strings)
        self._copied: dict[str, str] = {}

    def run(self) -> None:
        host, positions = self._host, {}
        for sheet in self._donor.sheets():
            if sheet.name.casefold() in {known.name.casefold() for known in host.sheets()}:
                raise Refusal(_('The workbook already has a sheet named "{name}".').format(name=sheet.name))
            _position, source = self._donor.worksheet(sheet.name)
            part = self._place(source, self._sheet(source))
            positions[str(sheet.position)] = str(host.add_sheet(sheet.name, part))
        # Print areas and titles are names that belong to one sheet.
        for name in self._donor.names():
            if (owner := name.get("localSheetId")) in positions:
                hidden = name.get("hidden", "0")
                host.define(name.get("name", ""), name.text or "", localSheetId=positions[owner], hidden=hidden)

    def _companion(self, kind: str) -> bytes:
        part = self._donor.companion(kind)
        return self._donor.package[part].read() if part else b""

    def _sheet(self, source: str) -> bytes:
        stream = SheetStream(self._donor.package[source].chunks())
        tags = stream.tags
        rows = b"".join(tags.cell.sub(self._cell, tags.row.sub(self._row, batch)) for batch in stream.batches())
        frame = stream.frame()
        self._restyle(frame)
        before, after = stream.around_rows(frame)
        return self._host.in_own_form(before) + rows + self._host.in_own_form(after)

    def _restyle(self, frame: Element) -> None:
        for element in frame.iter("{*}*"):
            # Two selected sheets are a group, and what is typed into one goes into both.
            element.attrib.pop("tabSelected", "")
            if style := element.get("dxfId"):
                element.set("dxfId", str(self._differential_formats[int(style)]))
        for span in frame.iterfind("{*}cols/{*}col[@style]"):
            span.set("style", str(self._cell_formats[int(span.get("style", "0"))]))

    def _row(self, row: re.Match[bytes]) -> bytes:
        return re.sub(rb' s="(\d+)"', lambda style: b' s="%d"' % self._cell_formats[int(style[1])], row[0])

    def _cell(self, cell: re.Match[bytes]) -> bytes:
        cell_type, content = attribute(cell[3], b"t") or b"n", cell[4] or b""
        style = self._cell_formats[int(attribute(cell[3], b"s") or 0)]
        if cell_type == b"s":
            cell_type, content = b"inlineStr", b"<is>%s</is>" % self._strings[int(content[3:-4])]
        return b'<c r="%s%s" s="%d" t="%s">%s</c>' % (cell[1], cell[2], style, cell_type, content)

    def _place(self, source: str, content: bytes) -> str:
        """Put a part under a free name, and with it the parts that it refers to."""
        donor, host = self._donor.package, self._host.package
        name = self._copied[source] = host.free_name(source)
        host.put_bytes(name, content)
        host.declare(name, donor.content_type(source) or "application/xml")
        if links_part(source) in donor:
            links = parse(self._host.in_own_form(donor[links_part(source)].read()))
            for link in children(links):
                if link.get("TargetMode") != "External" and not link.get("Target", "").startswith("#"):
                    link.set("Target", relative(name, self._dependant(resolved(source, link.get("Target", "")))))
            host.put_links(name, links)
        return name

    def _dependant(self, source: str) -> str:
        if source in self._copied:
            return self._copied[source]
        content = self._donor.package[source].read()
        if source.startswith("xl/charts/chart"):
            spell_out(chart := parse(content))
            content = serialised(chart)
        return self._place(source, self._host.in_own_form(content) if source.endswith(".xml") else content)
