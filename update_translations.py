"""Brings the translations in step with the source, and compiles them: `python update_translations.py`."""

import ast
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

PROJECT = Path(__file__).parent
SOURCES = ("engine", "addin", "workbook_templates")


def catalogue_files() -> Iterator[Path]:
    return PROJECT.glob("engine/clusterbook/locale/*/LC_MESSAGES/clusterbook.po")


def messages_in_source() -> Catalog:
    """By the syntax tree: before Python 3.12, Babel's own extractor does not see calls inside f-strings."""
    found = Catalog()
    for file in (file for folder in SOURCES for file in (PROJECT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(ast.Name("_" | "N_"), [ast.Constant(str(message))]):
                    found.add(message)
                case ast.Call(ast.Name("NP_"), [ast.Constant(str(context)), ast.Constant(str(message))]):
                    found.add(message, context=context)
                case ast.Call(ast.Name("ngettext"), [ast.Constant(str(one)), ast.Constant(str(many)), _count]):
                    found.add((one, many))
    return found


def update(file: Path, source: Catalog) -> None:
    """A reworded message keeps its old translation, marked fuzzy and not used until the mark is removed."""
    with file.open("rb") as stream:
        catalogue = read_po(stream)
    catalogue.update(source, update_creation_date=False)
    for message in catalogue:
        message.flags &= {"fuzzy"}
    with file.open("wb") as stream:
        # The header holds only what gettext needs, and no dates.
        stream.write(b'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=utf-8\\n"\n')
        stream.write(f'"Language: {catalogue.locale}\\n"\n"Plural-Forms: {catalogue.plural_forms}\\n"\n\n'.encode())
        write_po(stream, catalogue, width=0, omit_header=True, sort_output=True, ignore_obsolete=True)
    with file.with_suffix(".mo").open("wb") as stream:
        write_mo(stream, catalogue)
    for message in catalogue:
        if message.id and (message.fuzzy or not all(message.string if message.pluralizable else [message.string])):
            print(f"To translate into {catalogue.locale}: {message.id}")


if __name__ == "__main__":
    for each in catalogue_files():
        update(each, messages_in_source())
