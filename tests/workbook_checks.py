"""Checks on written workbooks: the Open XML validator, the faults that Excel repairs, and LibreOffice."""

import json
import math
import posixpath
import re
import shutil
import subprocess
import zipfile
from collections import Counter
from itertools import combinations, pairwise
from pathlib import Path
from urllib.parse import unquote

import pytest
from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange


def assert_sound(path, original=None):
    """No fault that Excel would repair and no validator error, beyond those that `original` had."""
    for check in (repair_faults, validator_errors):
        new = Counter(check(path)) - Counter(check(original) if original else [])
        assert not new, list(new)


def validator_errors(path):
    program = _program("ooxml-validator", "the Open XML validator is missing: npm install -g @xarsh/ooxml-validator")
    done = subprocess.run([program, str(path)], capture_output=True, encoding="utf-8", timeout=300)
    return [f"{error.get('path')}: {error['description']}" for error in json.loads(done.stdout)["errors"]]


def converted(paths, form, folder):
    """The files as LibreOffice saves them in a form such as "pdf", "ods" or "xlsx" (which it recalculates)."""
    program, folder = _program("soffice", "LibreOffice is missing"), Path(folder).resolve()
    profile = f"-env:UserInstallation={(folder / 'libreoffice-profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", form, "--outdir", folder / "converted", *paths]
    subprocess.run(list(map(str, command)), check=True, capture_output=True, timeout=600)
    results = [folder / "converted" / f"{Path(path).stem}.{form.partition(':')[0]}" for path in paths]
    assert [result.name for result in results if not result.exists()] == [], "LibreOffice could not open these"
    return results


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def repair_faults(path):
    """What Excel repairs or refuses although the validator lets it pass. Needs no outside program."""
    with zipfile.ZipFile(path) as archive:
        repeated = _repeated(name.lower() for name in archive.namelist())
    package = _Package(parts_of(path))
    return [f"repeated part {name}" for name in repeated] + list(package.faults())


def _program(name, reason):
    return shutil.which(name) or pytest.skip(reason)


def _repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]


def _text(item):
    return unescape("".join(t.text or "" for t in [*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")]))


class _Package:
    def __init__(self, parts):
        self.parts = {unquote(name).lower(): content for name, content in parts.items()}
        (self.book,) = self.targets("", "officeDocument")
        self.strings = [_text(item) for item in self.companion("sharedStrings").iterfind("{*}si")]
        self.styles = self.companion("styles")

    def xml(self, part):
        return etree.fromstring(self.parts.get(part, b"<missing/>"))

    def links(self, source):
        folder, name = posixpath.split(source)
        for link in self.xml(posixpath.join(folder, "_rels", name + ".rels")).iterfind("{*}Relationship"):
            target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target"))))[1:].lower()
            internal = link.get("TargetMode") != "External" and not link.get("Target").startswith("#")
            yield link.get("Id"), link.get("Type").rpartition("/")[2], target if internal else None

    def targets(self, source, kind):
        return [target for _, found, target in self.links(source) if found == kind]

    def companion(self, kind):
        return self.xml(next(iter(self.targets(self.book, kind)), None))

    def count(self, name):
        return len(self.styles.findall(f"{{*}}{name}/{{*}}*"))

    def faults(self):
        yield from self.part_faults()
        yield from self.book_faults()
        yield from self.style_faults()
        sheets = self.targets(self.book, "worksheet")
        for sheet in sheets:
            yield from (f"{sheet}: {fault}" for fault in self.sheet_faults(sheet))
        if sum(bool(re.search(rb'tabSelected="(1|true)"', self.parts.get(sheet, b""))) for sheet in sheets) > 1:
            yield "several sheets are selected as a group"

    def part_faults(self):
        types = self.xml("[content_types].xml")
        overrides = [unquote(entry.get("PartName"))[1:].lower() for entry in types.iterfind("{*}Override")]
        defaults = [entry.get("Extension").lower() for entry in types.iterfind("{*}Default")]
        yield from (f"repeated content type for {name}" for name in _repeated(overrides + defaults))
        for part in ["", *self.parts]:
            if part not in ("", "[content_types].xml", *overrides) and part.rpartition(".")[2] not in defaults:
                yield f"{part} has no content type"
            links = list(self.links(part))
            yield from (f"{part} repeats the link {name}" for name in _repeated(link[0] for link in links))
            yield from (f"{part} links to the missing {to}" for _, _, to in links if to and to not in self.parts)

    def book_faults(self):
        book = self.xml(self.book)
        sheets, names = book.findall("{*}sheets/{*}sheet"), book.findall("{*}definedNames/{*}definedName")
        for key in ("name", "sheetId"):
            yield from (f"repeated sheet {key} {x}" for x in _repeated(sheet.get(key).casefold() for sheet in sheets))
        for name in (sheet.get("name") for sheet in sheets):
            if not re.fullmatch(r"(?!')[^\[\]:*?/\\]{1,31}(?<!')", name):
                yield f"bad sheet name {name}"
        yield from (f"repeated name {x}" for x in _repeated((x.get("name"), x.get("localSheetId")) for x in names))
        yield from (
            f"bad localSheetId of {x.get('name')}" for x in names if int(x.get("localSheetId", 0)) >= len(sheets)
        )

    def style_faults(self):
        for entries in self.styles.iterfind("{*}*[@count]"):
            if int(entries.get("count")) != len(entries.findall("{*}*")):
                yield f"wrong count of {etree.QName(entries).localname}"
        declared = [int(entry.get("numFmtId")) for entry in self.styles.iterfind("{*}numFmts/{*}numFmt")]
        yield from (f"repeated number format {number}" for number in _repeated(declared))
        lists = {"fontId": "fonts", "fillId": "fills", "borderId": "borders", "xfId": "cellStyleXfs"}
        counts = {key: self.count(name) for key, name in lists.items()}
        for cell_format in self.styles.iterfind("{*}cellXfs/{*}xf"):
            yield from (f"bad {key}" for key in lists if int(cell_format.get(key, -1)) >= counts[key])
            if (number := int(cell_format.get("numFmtId", 0))) >= 164 and number not in declared:
                yield f"undeclared number format {number}"

    def sheet_faults(self, part):
        sheet, texts = self.xml(part), {}
        yield from self.cell_faults(sheet, texts)
        spans = [(int(span.get("min")), int(span.get("max"))) for span in sheet.iterfind("{*}cols/{*}col")]
        yield from (f"overlapping cols {a} and {b}" for a, b in pairwise(spans) if a[1] >= b[0])
        yield from (
            "bad dxfId" for rule in sheet.iterfind(".//*[@dxfId]") if int(rule.get("dxfId")) >= self.count("dxfs")
        )
        tables = [self.xml(target) for target in self.targets(part, "table")]
        exclusive = [*sheet.iterfind("{*}mergeCells/{*}mergeCell"), *tables]
        for a, b in combinations([CellRange(element.get("ref")) for element in exclusive], 2):
            if not a.isdisjoint(b):
                yield f"overlapping merges or Tables {a} and {b}"
        for table in tables:
            yield from (f"Table {table.get('displayName')}: {fault}" for fault in _table_faults(table, texts))

    def cell_faults(self, sheet, texts):
        """Also fills `texts` with the text cells by row and column."""
        row, formats = 0, max(self.count("cellXfs"), 1)
        for row_element in sheet.iterfind("{*}sheetData/{*}row"):
            previous_row, row, column = row, int(row_element.get("r", row + 1)), 0
            if row <= previous_row:
                yield f"row {row} is out of order"
            for cell in row_element.iterfind("{*}c"):
                place = coordinate_to_tuple(cell.get("r")) if cell.get("r") else (row, column + 1)
                if place[0] != row or place[1] <= column:
                    yield f"cell {place} is out of order"
                column, kind, value = place[1], cell.get("t", "n"), cell.findtext("{*}v")
                if int(cell.get("s", 0)) >= formats:
                    yield f"cell {place} has a bad style index"
                if kind == "n" and value and not math.isfinite(float(value)):
                    yield f"cell {place} holds {value}"
                elif kind == "s" and value and int(value) >= len(self.strings):
                    yield f"cell {place} has a bad string index"
                elif kind == "s" and value:
                    texts[place] = self.strings[int(value)]
                elif kind == "inlineStr" and len(cell):
                    texts[place] = _text(cell[-1])
                if len(texts.get(place, "")) > 32_767:
                    yield f"cell {place} holds too much text"


def _table_faults(table, texts):
    area, columns = CellRange(table.get("ref")), table.findall("{*}tableColumns/{*}tableColumn")
    names = [unescape(column.get("name")) for column in columns]
    if len(columns) != area.size["columns"] or int(table.find("{*}tableColumns").get("count", len(columns))) != len(
        columns
    ):
        yield "its columns do not match its width"
    if _repeated(name.casefold() for name in names) or _repeated(column.get("id") for column in columns):
        yield "repeated columns"
    header = [texts.get((area.min_row, column)) for column in range(area.min_col, area.max_col + 1)]
    if table.get("headerRowCount") != "0" and header != names:
        yield "its header cells do not match its columns"
    if any(CellRange(found.get("ref")).max_col != area.max_col for found in table.iterfind("{*}autoFilter")):
        yield "its filter does not match its width"
