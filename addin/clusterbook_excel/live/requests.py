"""What a formula asks for: an analysis of a table with some settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from clusterbook.catalogue import ANALYSES, Analysis
from clusterbook.language import _, number
from clusterbook.refusals import Refusal
from clusterbook.settings.base import as_text
from clusterbook.settings.data import DataSettings
from clusterbook_excel.cells.reading import FoundTable
from clusterbook_excel.cells.sheet import SheetCells
from clusterbook_excel.live.arguments import read_labels, read_options, single
from clusterbook_excel.live.fits import Data
from clusterbook_excel.live.spills import Spill, beside_rows, plain_rows

Given = SheetCells | None

MOST_SECONDS = 30


@dataclass(frozen=True)
class Request:
    analysis: Analysis
    data: Data
    options: Mapping[str, object]

    @classmethod
    def read(cls, analysis: str, data: SheetCells, k: Given, options: Given) -> "Request":
        declared, table = ANALYSES[analysis], Data.read(data)
        named = {declared.settings.named(name).name: value for name, value in read_options(options).items()}
        from_k = _from_k(k, table.found, "labels" in declared.settings.declared())
        if from_k and as_text(named.get("k")):
            raise Refusal(_("k is given twice: take it out of the options."))
        return cls(declared, table, named | from_k)

    @property
    def settings(self) -> DataSettings:
        return self.analysis.settings.read(self.options).effective()

    def changed(self, **options: object) -> "Request":
        return replace(self, options={**self.options, **options})

    def require_quick(self, seconds: float) -> None:
        if seconds > MOST_SECONDS:
            text = _(
                "This would take about {seconds} seconds, and Excel cannot stop a formula: use the ribbon instead."
            )
            raise Refusal(text.format(seconds=number(seconds, "@#")))

    def result(self) -> Any:
        return self.data.fitted(self.analysis, self.options)

    def per_object(self, columns: Mapping[str, Iterable[object]]) -> Spill:
        """Beside the rows; where variables are clustered, as a list with their names."""
        if getattr(self.settings, "mode", None) != "variables":
            return beside_rows(self.data.found, columns)
        return plain_rows([[_("Variable"), *columns], *zip(self.result().data.names, *columns.values(), strict=True)])


def _from_k(k: Given, found: FoundTable, takes_labels: bool) -> dict[str, object]:
    if k is None or k.area.size == 1 or not takes_labels:
        return {"k": value} if as_text(value := single(k)).strip() else {}
    labels, data = read_labels(k), found.sheet.area
    if (
        k.name
        and k.name == found.sheet.name
        and data.holds(k.area)
        and k.left in found.columns
        and k.area.size >= len(found.table)
    ):
        # By name, so that the column is not clustered on as well.
        return {"labels": found.table.columns[found.columns.index(k.left)].name}
    first = found.header_row + 1 if found.header_row and len(labels) != len(data.rows) else data.top
    if len(labels) != data.bottom - first + 1:
        text = _("There are {labels} labels for {rows} rows: give a column as tall as the data.")
        raise Refusal(text.format(labels=number(len(labels)), rows=number(len(data.rows))))
    return {"labels": [labels[row - first] for row in found.table.row_numbers.tolist()]}
