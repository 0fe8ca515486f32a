"""A zip package whose parts are read as streams, and replaced or added without touching the others."""

import posixpath
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import IO, Self
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from clusterbook.language import _
from clusterbook.progress import listener
from clusterbook_excel.files.ooxml.markup import Damaged, Element, add, children, parse, serialised

CONTENT_TYPES = "[Content_Types].xml"
CHUNK_BYTES = 1 << 21

_NO_LINKS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
LINKS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
_NEEDS_ZIP64 = 2_000_000_000


@dataclass(frozen=True)
class Part:
    name: str
    size: int
    """Unpacked bytes; for a part that is made as it is written, an estimate from above."""
    produce: Callable[[], Iterator[bytes]]

    def chunks(self) -> Iterator[bytes]:
        return _one_ahead(self.produce()) if self.size > CHUNK_BYTES else self.produce()

    def read(self) -> bytes:
        return b"".join(self.produce())


@dataclass(frozen=True)
class Link:
    """A relationship to another part."""

    id: str
    kind: str
    """The last word of its type, which Strict and Transitional share: "worksheet"."""
    target: str


class Package:
    def __init__(self) -> None:
        self._parts: dict[str, Part] = {}

    @classmethod
    def of(cls, archive: ZipFile) -> Self:
        package = cls()
        for entry in archive.infolist():
            if not entry.is_dir():
                package.put(Part(entry.filename, entry.file_size, partial(_unpacked, archive, entry)))
        return package

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._parts

    def __getitem__(self, name: str) -> Part:
        if name not in self:
            raise Damaged(name)
        return self._parts[_key(name)]

    def copy(self) -> "Package":
        duplicate = Package()
        duplicate._parts = dict(self._parts)
        return duplicate

    def xml(self, name: str) -> Element:
        return parse(self[name].read())

    def put(self, part: Part) -> None:
        self._parts[_key(part.name)] = part

    def put_bytes(self, name: str, content: bytes) -> None:
        self.put(Part(self[name].name if name in self else name, len(content), lambda: iter([content])))

    def put_xml(self, name: str, root: Element) -> None:
        self.put_bytes(name, serialised(root))

    def put_last(self, name: str, root: Element) -> None:
        """For a tree that goes on growing while the other parts are being written."""
        self.put(Part(self._parts.pop(_key(name)).name, 0, lambda: iter([serialised(root)])))

    def free_name(self, like: str) -> str:
        """xl/charts/chart1.xml, or the next number that is not taken."""
        stem, extension = posixpath.splitext(like)
        names = (f"{re.sub(r'[0-9]+$', '', stem)}{number}{extension}" for number in count(1))
        return next(name for name in names if name not in self and links_part(name) not in self)

    def links(self, source: str, kind: str | None = None) -> list[Link]:
        """The parts that a part refers to; the package's own source is ""."""
        if links_part(source) not in self:
            return []
        links = [
            Link(link.get("Id", ""), link.get("Type", "").rpartition("/")[2], resolved(source, link.get("Target", "")))
            for link in children(self.xml(links_part(source)))
            if link.get("TargetMode") != "External"
        ]
        return [link for link in links if kind in (None, link.kind)]

    def link(self, source: str, link_type: str, target: str) -> str:
        """Add a relationship, and return its id."""
        name = links_part(source)
        root = self.xml(name) if name in self else parse(_NO_LINKS)
        taken = {link.get("Id") for link in root}
        link_id = next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken)
        add(root, "Relationship", Id=link_id, Type=link_type, Target=relative(source, target))
        self.put_links(source, root)
        return link_id

    def put_links(self, source: str, root: Element) -> None:
        self.put_xml(links_part(source), root)
        self.declare(links_part(source), LINKS_TYPE)

    def content_type(self, name: str) -> str | None:
        types, extension = self.xml(CONTENT_TYPES), name.rpartition(".")[2].lower()
        defaults = [entry for entry in children(types) if entry.get("Extension", "").lower() == extension]
        return next((entry.get("ContentType") for entry in _overrides(types, name) + defaults), None)

    def declare(self, name: str, content_type: str) -> None:
        if self.content_type(name) != content_type:
            types = self.xml(CONTENT_TYPES)
            for stale in _overrides(types, name):
                types.remove(stale)
            add(types, "Override", PartName="/" + name, ContentType=content_type)
            self.put_xml(CONTENT_TYPES, types)

    def write(self, file: IO[bytes], task: str | None = None) -> None:
        total, done = sum(part.size for part in self._parts.values()) + 1, 0
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            for part in self._parts.values():
                # On a large sheet, level 1 takes a fifth of the time of level 6 for a tenth more bytes.
                archive.compresslevel = 1 if part.size > CHUNK_BYTES else 6
                with archive.open(part.name, "w", force_zip64=part.size > _NEEDS_ZIP64) as entry:
                    for chunk in part.chunks():
                        done += entry.write(chunk)
                        listener().update(task or _("Writing the workbook"), min(done / total, 1))


def links_part(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", name + ".rels")


def resolved(source: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), target.replace("\\", "/"))).lstrip("/")


def relative(source: str, target: str) -> str:
    return posixpath.relpath("/" + target, "/" + posixpath.dirname(source))


def _key(name: str) -> str:
    """Part names match whatever their letter case or percent-encoding."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _overrides(types: Element, name: str) -> list[Element]:
    return [entry for entry in children(types) if _key(entry.get("PartName", "")) == _key(name)]


def _unpacked(archive: ZipFile, entry: ZipInfo) -> Iterator[bytes]:
    with archive.open(entry) as stream:
        yield from iter(partial(stream.read, CHUNK_BYTES), b"")


def _one_ahead(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Make the next chunk while this one is used: zlib releases the GIL, so the two overlap."""
    context = copy_context()

    def advance() -> bytes | None:
        return context.run(next, chunks, None)

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(advance)
        while (chunk := coming.result()) is not None:
            coming = pool.submit(advance)
            yield chunk
