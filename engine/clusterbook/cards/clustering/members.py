"""Single objects: the lists that close a card, and the columns that go beside the rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clusterbook.analysis.clustering import Clustering
from clusterbook.arrays import Floats, Ints
from clusterbook.cards.clustering.evidence import crosstab
from clusterbook.cards.clustering.wording import cluster_cell
from clusterbook.cards.model import Format, Grid, RowColumn, Value
from clusterbook.clustering.soft import SoftFit
from clusterbook.language import _, listing, number
from clusterbook.notes import Unavailable
from clusterbook.table import headings

_TYPICAL, _MOST_DOUBTFUL, _MOST_MOVED, _LAST_MERGES = 5, 8, 200, 15
_DOUBTFUL_BELOW = 0.05
_LEAST_LEAD = 0.6  # Of the two highest memberships together.
_DECIMALS = 6


def beside_rows(result: Clustering) -> list[RowColumn]:
    if result.objects.are_variables:
        return []
    listed, labels = result.objects.listed, result.fit.labels
    extras: dict[str, tuple[Format, Callable[[], Any]]] = {
        "name": ("text", lambda: listed(np.array([*result.suggested_names, _("Noise")], object)[labels])),
        "silhouette": ("index", lambda: listed(_or_blank(result.separation.silhouettes))),
        "distance": ("measure", lambda: listed(_or_blank(result.distances_to_centre))),
        "second": (
            "general",
            lambda: listed(np.array([*result.cluster_names, None], object)[result.separation.neighbours]),
        ),
        "outlier": ("general", lambda: listed(result.outliers.astype(int))),
    }
    own = [] if isinstance(result.settings.labels, str) else [RowColumn(_(headings.CLUSTER), result.named(labels))]
    asked = result.settings.extra_columns
    more = [RowColumn(_(headings.EXTRA[name]), extras[name][1](), extras[name][0]) for name in asked]
    return [*own, *(membership_columns(result) if result.k > 1 else []), *more]


def membership_columns(result: Clustering) -> list[RowColumn]:
    if not isinstance(result.fit, SoftFit):
        return []
    heading = _(headings.PROBABILITY) if result.family == "model" else _(headings.DEGREE)
    # Rounded, or a firm row would show probabilities such as 3E-41 wherever the format is lost.
    columns = zip(result.cluster_names, result.fit.memberships.round(_DECIMALS).T, strict=True)
    return [RowColumn(heading.format(name=name), result.objects.listed(values), "index") for name, values in columns]


def _or_blank(values: Floats) -> Any:
    return np.where(np.isnan(values), np.array(None), values)


def notable_members(result: Clustering) -> Grid:
    distances, silhouettes, outliers, rows = (
        result.distances_to_centre,
        result.separation.silhouettes,
        result.outliers,
        [],
    )

    firmness, least = silhouettes, _DOUBTFUL_BELOW
    if isinstance(result.fit, SoftFit):
        second, highest = np.sort(result.fit.memberships, axis=1)[:, -2:].T
        firmness, least = highest / (highest + second), _LEAST_LEAD

    def first(objects: Ints, by: Any, most: int, counted: bool = True) -> str:
        names = result.objects.names(objects[np.argsort(by[objects], stable=True)[:most]])
        more = [_("{count} more").format(count=number(len(objects) - most))] if counted and len(objects) > most else []
        return listing([*names, *more], most + 1)

    for cluster in range(result.k):
        members = np.flatnonzero(result.fit.labels == cluster)
        doubtful = members[firmness[members] < least] if len(members) > 1 else members[:0]
        rows.append(
            (
                cluster_cell(result, cluster),
                first(np.setdiff1d(members, doubtful), distances, _TYPICAL, counted=False),
                first(doubtful, firmness, _MOST_DOUBTFUL),
                first(members[outliers[members]], -distances, _MOST_DOUBTFUL),
            )
        )
    reading = _(
        "By name or row number. Typical members are nearest the centre; doubtful ones fit another cluster "
        "about as well; outliers lie far from their own."
    )
    headers = [_("Cluster"), _("Most typical"), _("Doubtful"), _("Outliers")]
    return Grid(
        "members", _("Typical and doubtful members"), reading, headers, ["general", "text", "text", "text"], rows
    )


def moves(result: Clustering) -> list[Grid]:
    if not (alignment := result.alignment):
        return []
    counts: list[list[Value]] = [
        [name, *row] for name, row in zip(alignment.earlier_names, alignment.counts.tolist(), strict=True)
    ]
    words = {"moved": number(len(alignment.moved)), "total": number(alignment.counts.sum()), "most": _MOST_MOVED}
    reading = _("Rows are the earlier clusters and columns the new ones. Moved to another cluster: {moved} of {total}.")
    grids = [
        crosstab(result, "moves", _("Against the earlier clusters"), reading.format(**words), _("Earlier"), counts)
    ]
    moved = (
        alignment.moved
        if result.objects.are_variables
        else alignment.moved[np.argsort(result.data.rows[alignment.moved])]
    )
    rows = [
        (name, alignment.earlier_names[alignment.earlier[at]], cluster_cell(result, result.fit.labels[at]))
        for at, name in zip(moved, result.objects.names(moved[:_MOST_MOVED]), strict=False)
    ]
    reading = _("By name or row number; the first {most} at most.").format(**words)
    listed = Grid(
        "moved", _("Who moved"), reading, [_("Member"), _("From"), _("To")], ["text", "general", "general"], rows
    )
    return [*grids, listed] if rows else grids


def last_merges(result: Clustering) -> Grid | None:
    if isinstance(tree := result.tree, Unavailable):
        return None
    last = range(len(tree.merges) - 1, -1, -1)[:_LAST_MERGES]
    rows = [
        (len(tree.merges) - merge, tree.heights[merge], *sorted(tree.sizes[tree.merges[merge]].tolist(), reverse=True))
        for merge in last
    ]
    reading = _("A large drop in height from one row to the next suggests cutting the tree between them.")
    headers = [_("Clusters left"), _("Height"), _("Larger part"), _("Smaller part")]
    return Grid("merges", _("The last merges"), reading, headers, ["count", "measure", "count", "count"], rows)
