"""From files, folders and patterns to the list of files."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from clusterbook.language import _
from clusterbook_excel.batch.orders import Report, refused
from clusterbook_excel.files.formats import SUFFIXES

RESULT_MARK = ".clusters"
SUMMARY_STEM = "clusterbook-summary"

_WILDCARD = re.compile(r"[*?\[]")
_OURS = re.compile(rf".*{re.escape(RESULT_MARK)}\.xls[xm]|{SUMMARY_STEM}( \(\d+\))?\.xlsx", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    path: Path
    root: Path
    """The folder that it was found under."""


@dataclass(frozen=True)
class Inputs:
    files: Sequence[Input]
    refusals: Sequence[Report]
    several: bool
    """A folder or a pattern counts as several, however many files it has today."""


def gather(arguments: Sequence[str | Path], recursive: bool = False) -> Inputs:
    found: dict[Path, Input] = {}
    refusals: list[Report] = []
    paths = [Path(argument).expanduser() for argument in arguments]
    named = {(path.parent, name) for path in paths for name in (path.stem, path.name)}
    for path in paths:
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a folder that may not be entered.
            # A shell that expands *.xlsx itself hands over lock files and earlier results too.
            result_of_another = (path.parent, path.stem.removesuffix(RESULT_MARK)) in named and RESULT_MARK in path.stem
            if len(paths) == 1 or not (result_of_another or path.name.startswith(("~$", SUMMARY_STEM))):
                found.setdefault(path.resolve(), Input(path, path.parent))
            continue
        files, faults = _expand(path, recursive)
        refusals += faults
        for file in files:
            found.setdefault(file.path.resolve(), file)
    return Inputs(list(found.values()), refusals, len(paths) > 1 or any(map(_stands_for_several, paths)))


def _stands_for_several(path: Path) -> bool:
    return os.path.isdir(path) or (bool(_WILDCARD.search(str(path))) and not os.path.isfile(path))  # noqa: PTH112, PTH113


def _expand(path: Path, recursive: bool) -> tuple[list[Input], list[Report]]:
    if not _stands_for_several(path):
        return [], [refused(path, _("There is no such file or folder: check the name."))]
    faults: list[Report] = []
    if path.is_dir():
        root, candidates = path, _in_folder(path, recursive, faults)
    else:
        root = Path(*takewhile(lambda part: not _WILDCARD.search(part), path.parts))
        pattern = path.parent / "**" / path.name if recursive and "**" not in path.parts else path
        matches = [Path(match) for match in glob.glob(str(pattern), recursive=True)]  # noqa: PTH207 - It may be absolute.
        candidates = [
            file for match in matches for file in (_in_folder(match, False, faults) if match.is_dir() else [match])
        ]
    files = [Input(file, root) for file in sorted(candidates) if _is_data(file)]
    if not (files or faults):
        faults.append(refused(path, _("No workbook or CSV file was found here; --recursive looks in subfolders too.")))
    return files, faults


def _in_folder(folder: Path, recursive: bool, faults: list[Report]) -> Iterable[Path]:
    def unreadable(error: OSError) -> None:
        text = _("This folder cannot be read ({cause}): check its permissions.").format(cause=error.strerror)
        faults.append(refused(Path(error.filename), text))

    for place, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if recursive and not name.startswith(".")]
        yield from (Path(place, name) for name in names)


def _is_data(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and not (file.name.startswith(("~$", ".")) or _OURS.fullmatch(file.name))
