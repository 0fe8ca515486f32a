"""The worksheet formulas. A new one is one decorated function; its VBA, wizard help and reference page follow."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from clusterbook.language import N_, _
from clusterbook.table.headings import CLUSTER
from clusterbook_excel.cells.sheet import SheetCells
from clusterbook_excel.live.requests import Given, Request
from clusterbook_excel.live.spills import Spill, figure, remarks


@dataclass(frozen=True)
class Argument:
    name: str
    optional: bool

    @property
    def help(self) -> str:
        return ARGUMENTS[self.name]


ARGUMENTS = {
    "data": N_("The table, with or without its header row."),
    "k": N_("The number of clusters, or a column of labels of your own to evaluate. Left out, it is chosen for you."),
    "options": N_('Settings as text, such as "method=pam; metric=gower", or two columns of names and values.'),
    "name": N_('Which figure, such as "dunn" or "cophenetic".'),
    "labels": N_("A column of cluster labels."),
    "other_labels": N_("Another column of labels for the same rows."),
}


@dataclass(frozen=True)
class Formula:
    name: str
    help: str
    spills: bool
    """A formula that does not gives one figure, and #VALUE! in place of a refusal."""
    arguments: tuple[Argument, ...]
    cells: Callable[..., Spill]

    @property
    def signature(self) -> str:
        names = (f"[{argument.name}]" if argument.optional else argument.name for argument in self.arguments)
        return f"{self.name}({', '.join(names)})"


FORMULAS: dict[str, Formula] = {}


def formula(help_text: str, *, spills: bool = True) -> Callable[[Callable[..., Spill]], None]:
    """The function's name in capitals is the formula's, and its parameters are among `ARGUMENTS`."""

    def declare(function: Callable[..., Spill]) -> None:
        name, parameters = function.__name__.upper(), inspect.signature(function).parameters.values()
        arguments = tuple(Argument(parameter.name, parameter.default is None) for parameter in parameters)
        FORMULAS[name] = Formula(name, help_text, spills, arguments, function)

    return declare


@formula(N_("The cluster of each row; empty text for a row that was left out."))
def cluster(data: SheetCells, k: Given = None, options: Given = None) -> Spill:
    request = Request.read("cluster", data, k, options)
    return request.per_object({_(CLUSTER): request.result().labels})


@formula(N_("The mean silhouette: from 0.50 the clusters are reasonably distinct."), spills=False)
def cluster_silhouette(data: SheetCells, k: Given = None, options: Given = None) -> Spill:
    return figure(Request.read("cluster", data, k, options).result().silhouette)


@formula(N_("The warnings and notes of the card, or the reason why the other formulas give #VALUE!."))
def cluster_notes(data: SheetCells, k: Given = None, options: Given = None) -> Spill:
    return remarks(Request.read("cluster", data, k, options).result().notes)
