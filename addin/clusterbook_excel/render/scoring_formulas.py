"""Where the parts of a scoring sheet lie, and the formulas that join them.

Only functions that Excel 2007 and LibreOffice both have are used, and no array formula: SUMPRODUCT takes their place.
Nothing refers to another sheet or to a name. The model's numbers lie above the rows, so deleting rows cannot harm it.
"""

from dataclasses import dataclass
from functools import cached_property

from xlsxwriter.utility import xl_col_to_name as letter

from clusterbook.analysis.assign import FLAGS
from clusterbook.analysis.matching import level_codes, numeric_codes
from clusterbook.analysis.model import Model, ModelColumn
from clusterbook.geometry.moments import ROUNDING
from clusterbook.geometry.space import TIE
from clusterbook.language import _
from clusterbook.table import Kind
from clusterbook.table.meanings import NO_ANSWER_WORDS

CLUSTER, NAME, FLAG = range(3)
BY_COLUMN = ("cell", "value", "filled", "scaled")
"""A working column for each of the model's: as pasted; as a number or a code; filled and logged; scaled."""
BY_ROW = ("pasted", "gaps", "unseen", "unreadable", "complete", "mean", "spread", "usable", "best")
GAP, UNSEEN, UNREADABLE = "gap", "unseen", "unreadable"
ROW = "\0"
"""Stands for the number of a formula's own row."""

LISTS_FROM = 3
"""The rows above hold one number for each working column; lists of levels and the centres start here."""
_PASTE_COLUMNS, _LAST_ROW = 500, 200_000
_DECIMAL_MARK = "MID(1/2,2,1)"
_NOTHING = "1E-12"


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def spellings(column: ModelColumn) -> list[tuple[str | float, str | float]]:
    """What a cell may hold, and what that stands for. The first entry takes all else; of equals, the last wins."""
    known: dict[str | float, str | float] = dict.fromkeys(["", *NO_ANSWER_WORDS], GAP)
    if column.kind is Kind.BOOLEAN:
        known |= {"истина": 1, "ложь": 0, "wahr": 1, "falsch": 0}
    for key, code in level_codes(column).items():
        for spelling in (key, f"{key}.", *numeric_codes([key])):
            known[spelling] = code if code >= 0 else GAP
    return [("", UNSEEN), *known.items()]


@dataclass(frozen=True)
class Plan:
    """Rows and columns count from 0."""

    model: Model
    names_row: int
    """Of the first cluster, in the table of names."""
    header_row: int

    @cached_property
    def _starts(self) -> dict[str, int]:
        widths = dict.fromkeys(BY_COLUMN, len(self.model.columns)) | {"distance": len(self.model.clusters)}
        starts, column = {}, FLAG + 1
        for part, width in (widths | dict.fromkeys([*BY_ROW, "margin", "paste"], 1)).items():
            starts[part], column = column, column + width
        return starts

    def column(self, part: str, offset: int = 0) -> int:
        return self._starts[part] + offset

    def at(self, part: str, offset: int = 0, row: int | None = None) -> str:
        """A cell of the formula's own row, or of a fixed one."""
        return f"${letter(self.column(part, offset))}{ROW if row is None else f'${row + 1}'}"

    def across(self, part: str, row: int | None = None) -> str:
        width = len(self.model.clusters if part == "distance" else self.model.columns)
        return f"{self.at(part, 0, row)}:{self.at(part, width - 1, row)}"

    def _pasted(self, first: int | None = None, last: int | None = None) -> str:
        """From the margin, so that deleting or cutting the pasted columns leaves the reference whole."""
        beyond = len(self.model.columns) + _PASTE_COLUMNS
        return f"{self.at('margin', 0, first)}:{self.at('paste', beyond, first if last is None else last)}"

    def _down(self, part: str) -> str:
        return f"{self.at(part, 0, self.header_row)}:{self.at(part, 0, _LAST_ROW)}"

    # Above the rows

    def position(self, column: int) -> str:
        """Of the one pasted column that has this heading; 0 if none has, or several."""
        headings = self._pasted(self.header_row)
        same = f"({_tidied(f'SUBSTITUTE({headings},CHAR(10),{quoted(chr(32))})')}={self.at('cell', column, 0)})"
        offset = f"COLUMN({headings})-COLUMN({self.at('margin', 0, self.header_row)})+1"
        return f"IF(SUMPRODUCT(--{same})=1,SUMPRODUCT({same}*({offset})),0)"

    def count(self, cluster: int) -> str:
        return f"COUNTIF({self._down('best')},{cluster + 1})"

    def status(self) -> str:
        positions, everything = self.across("cell", 1), self._pasted(self.header_row, _LAST_ROW)
        absent = f"INDEX({self.across('value', 0)},MATCH(0,{positions},0))"
        lacking = quoted(_("This heading is missing, or is there twice: {name}").format(name="{}"))
        beyond = quoted(_("There are more rows than formulas: copy the last row of results down, as said above."))
        seen = f"SUM({self._down('pasted')})+COUNTA({self._pasted(self.header_row)})"
        return (
            f'IF(MIN({positions})=0,SUBSTITUTE({lacking},"{{}}",{absent}),IF(COUNTA({everything})>{seen},{beyond},""))'
        )

    # In each row

    def row_formulas(self) -> dict[int, str]:
        """By sheet column."""
        at, pasted = self.at, self.at("pasted")
        formulas = {self.column(part): formula for part, formula in self._summaries().items()}
        for position, column in enumerate(self.model.columns):
            formulas[self.column("cell", position)] = f'IF({pasted}=0,"",{self._cell(position)})'
            formulas[self.column("value", position)] = f'IF({pasted}=0,"",{self._value(position, column)})'
            formulas[self.column("filled", position)] = f'IF({at("complete")},{self._filled(position, column)},"")'
            formulas[self.column("scaled", position)] = f'IF({at("complete")},{self._scaled(position)},"")'
        for centre in range(len(self.model.clusters)):
            formulas[self.column("distance", centre)] = f'IF({at("usable")},{self._distance(centre)},"")'
        for place in (CLUSTER, NAME):
            first, last = self.names_row + 1, self.names_row + len(self.model.clusters)
            entry = f"INDEX(${letter(place)}${first}:${letter(place)}${last},{at('best')})" + '&""' * (place == NAME)
            formulas[place] = f'IF({at("usable")},{entry},"")'
        return dict(sorted((formulas | {FLAG: self._flag()}).items()))

    def _cell(self, position: int) -> str:
        """Text that is plainly a number becomes one. The "E0" keeps VALUE from reading 3-4 as a date."""
        cell = f"INDEX({self._pasted()},1,{self.at('cell', position, 1)})"
        text = _tidied(cell)
        local = f'SUBSTITUTE(SUBSTITUTE({text},",",{_DECIMAL_MARK}),".",{_DECIMAL_MARK})'
        # 1,234 where decimals follow a point, and 1.234 where they follow a comma, could be thousands.
        doubtful = f'LEFT(RIGHT("    "&{text},4))=IF({_DECIMAL_MARK}=".",",",".")'
        number = f'IF(OR({doubtful},{text}=""),{text},IFERROR(VALUE({local}&"E0"),{text}))'
        return f'IF({self.at("cell", position, 1)}=0,"",IFERROR(IF(ISNUMBER({cell}),{cell},{number}),""))'

    def _value(self, position: int, column: ModelColumn) -> str:
        cell = self.at("cell", position)
        if column.levels:
            last = LISTS_FROM + len(spellings(column)) - 1
            keys, codes = (
                f"{self.at(p, position, LISTS_FROM)}:{self.at(p, position, last)}" for p in ("cell", "value")
            )
            # MATCH would take ? and * in an answer for wildcards.
            found = f"SUMPRODUCT(MAX(({keys}={cell})*ROW({keys})))-ROW({self.at('cell', position, LISTS_FROM)})+1"
            return f'IF({cell}="","{GAP}",INDEX({codes},MAX(1,{found})))'
        number = f"{cell}-DATE(1970,1,1)" if column.kind is Kind.DATE else cell
        if column.kind is Kind.NUMBER and (codes_for_missing := numeric_codes(column.missing_codes)):
            number = f'IF(OR({",".join(f"{cell}={code:.15G}" for code in codes_for_missing)}),"{GAP}",{number})'
        has_digit = f"SUMPRODUCT(--ISNUMBER(FIND({{0,1,2,3,4,5,6,7,8,9}},{cell})))>0"
        return f'IF(ISNUMBER({cell}),{number},IF({has_digit},"{UNREADABLE}","{GAP}"))'

    def _filled(self, position: int, column: ModelColumn) -> str:
        value, otherwise = self.at("value", position), self.at("filled", position, 0)
        if column.levels and self.model.takes_categories:
            otherwise = f'IF({value}="{UNSEEN}",{column.unseen_code:G},{otherwise})'
        filled = f"IF(ISNUMBER({value}),{value},{otherwise})"
        return f"LN(1+MAX(0,{filled}))" if self.model.scaling.logged[position] else filled

    def _scaled(self, position: int) -> str:
        value, spread = self.at("filled", position), self.at("spread")
        if self.model.scaling.by_row:
            value = f"IF({spread}=0,0,({value}-{self.at('mean')})/{spread})"
        return f"({value}-{self.at('scaled', position, 0)})/{self.at('scaled', position, 1)}"

    def _distance(self, centre: int) -> str:
        own, other = self.across("scaled"), self.across("scaled", LISTS_FROM + centre)
        apart, power = f"ABS({own}-{other})", f"{self.model.metric.power:.15G}"
        largest = f"SUMPRODUCT(MAX({apart}))"
        return {
            "euclidean": f"SQRT(SUMXMY2({own},{other}))",
            "manhattan": f"SUMPRODUCT({apart})",
            "maximum": largest,
            "canberra": f"SUMPRODUCT(({apart}>{_NOTHING})*{apart}/(ABS({own})+ABS({other})+1E-300))",
            "minkowski": f"{largest}*SUMPRODUCT(({apart}/({largest}+1E-300))^{power})^(1/{power})",
            "correlation": f"1-IFERROR(CORREL({own},{other}),0.5)",
            "abs_correlation": f"1-ABS(IFERROR(CORREL({own},{other}),0.5))",
            "gower": f"SUMPRODUCT({apart}*({apart}<1)+({apart}>=1))/{len(self.model.columns)}",
        }[self.model.metric.name]

    def _summaries(self) -> dict[str, str]:
        at, model = self.at, self.model
        values, filled, distances = self.across("value"), self.across("filled"), self.across("distance")
        unseen = f'COUNTIF({values},"{UNSEEN}")'
        sound = [f"MIN({self.across('cell', 1)})>0", f"COUNT({values})>0", f"{at('unreadable')}=0"]
        varies = _varies(self.across("scaled"), model.flat_below) if model.metric.is_correlation else "TRUE"
        # Of several that are equally near, the first.
        nearest = f"({distances}<=MIN({distances})+ABS(MIN({distances}))*{TIE:G})"
        first = f"{len(model.clusters) + 1}-SUMPRODUCT(MAX({nearest}*{self.across('distance', 1)}))"
        return {
            "pasted": f"COUNTA({self._pasted()})",
            "gaps": f'COUNTIF({values},"{GAP}")' + ("" if model.takes_categories else f"+{unseen}"),
            "unseen": unseen,
            "unreadable": f'COUNTIF({values},"{UNREADABLE}")',
            "complete": f"AND({','.join(sound if model.fills_gaps else [*sound, at('gaps') + '=0'])})",
            "mean": f'IF({at("complete")},AVERAGE({filled}),"")',
            "spread": f'IF({at("complete")},IF({_varies(filled, 0)},STDEV({filled}),0),"")',
            "usable": f"IF({at('complete')},{varies},FALSE)",
            "best": f'IF({at("usable")},INDEX({self.across("distance", 2)},1,{first}),"")',
        }

    def _flag(self) -> str:
        at, words = self.at, {flag: _(text) for flag, text in FLAGS.items()}
        far = f"SUMPRODUCT(--({self.across('distance')}<={self.across('distance', 0)}))=0"
        conditions = {"filled": f"{at('gaps')}>0", "unseen": f"{at('unseen')}>0", "far": far}
        remarks = "&".join(f'IF({test},{quoted("; " + words[flag])},"")' for flag, test in conditions.items())
        formula = f"MID({remarks},3,255)"
        for test, text in (
            (f"NOT({at('usable')})", words["flat"]),
            (f"NOT({at('complete')})", words["incomplete"]),
            (f"{at('unreadable')}>0", _("retype a number that is text")),
            (f"MIN({self.across('cell', 1)})=0", _("heading missing")),
            (f"{at('pasted')}=0", ""),
        ):
            formula = f"IF({test},{quoted(text)},{formula})"
        return formula


def _tidied(text: str) -> str:
    return f'LOWER(TRIM(SUBSTITUTE({text},"\u00a0"," ")))'


def _varies(cells: str, least_size: float) -> str:
    return f"MAX({cells})-MIN({cells})>{ROUNDING:G}*MAX(MAX({cells}),-MIN({cells}),{least_size:G})"
