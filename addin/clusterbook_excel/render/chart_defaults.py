"""Spells out what XlsxWriter leaves unsaid in a chart.

It writes as Excel 2007 did, for which a missing switch is off. In a workbook from any later program a missing switch
is on: a grafted chart would smooth its lines, draw its gaps as zeros and skip its hidden data.
"""

import io
import zipfile

from lxml import etree

_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"

_GROUPS = "scatterChart barChart lineChart areaChart"
_AXES = "catAx valAx"
_LABELS = "dLbl dLbls"
_UNSAID = (
    # Parents, the element, its value, and the siblings that the schema puts before it.
    ("chartSpace", "roundedCorners", "0", "lang"),
    ("chart", "autoTitleDeleted", "0", "title"),
    ("chart", "plotVisOnly", "0", "plotArea legend"),
    ("chart", "dispBlanksAs", "gap", "plotVisOnly"),
    ("title", "overlay", "0", "tx layout"),
    ("legend", "overlay", "0", "legendPos legendEntry layout"),
    (_GROUPS, "varyColors", "0", "scatterStyle barDir grouping"),
    ("barChart/ser", "invertIfNegative", "0", "order tx spPr"),
    ("scatterChart/ser lineChart/ser", "smooth", "0", "val yVal"),
    ("errBars", "noEndCap", "0", "errValType"),
    (_AXES, "delete", "0", "scaling"),
    (_AXES, "majorTickMark", "none", "axPos majorGridlines title numFmt"),
    (_AXES, "minorTickMark", "none", "majorTickMark"),
    (_LABELS, "showLegendKey", "0", "idx layout tx dLbl spPr txPr dLblPos"),
    (_LABELS, "showCatName", "0", "showVal"),
    (_LABELS, "showSerName", "0", "showCatName"),
    (_LABELS, "showPercent", "0", "showSerName"),
    (_LABELS, "showBubbleSize", "0", "showPercent"),
)


def with_explicit_charts(workbook: bytes) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(output, "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            is_chart = entry.filename.startswith("xl/charts/chart")
            target.writestr(entry, _explicit(content) if is_chart else content, compresslevel=1)
    return output.getvalue()


def _explicit(markup: bytes) -> bytes:
    root = etree.fromstring(markup)
    for paths, name, value, earlier in _UNSAID:
        before = {_CHART + sibling for sibling in earlier.split()}
        for parent in (element for path in paths.split() for element in _elements(root, path)):
            if parent.find(_CHART + name) is None:
                place = max(place for place, child in enumerate(parent, 1) if child.tag in before)
                parent.insert(place, etree.Element(_CHART + name, val=value))
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _elements(root: etree._Element, path: str) -> list[etree._Element]:
    outer, _slash, inner = path.partition("/")
    found = list(root.iter(_CHART + outer))
    return [child for element in found for child in element.findall(_CHART + inner)] if inner else found
