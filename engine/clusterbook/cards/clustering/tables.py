"""The tables that say what the clusters are."""

import numpy as np

from clusterbook.analysis.clustering import Clustering
from clusterbook.analysis.portraits import NOTABLE
from clusterbook.cards.clustering.wording import cluster_cell, cluster_headings
from clusterbook.cards.model import Cell, Format, Grid, Value
from clusterbook.language import _, listing
from clusterbook.notes import Unavailable
from clusterbook.table import Kind
from clusterbook.validation.profiles import CategoryProfile, NumberProfile, Profile

_MOST_LEVELS = 30


def sizes(result: Clustering) -> Grid:
    labels, silhouettes, totals = result.fit.labels, result.separation.silhouettes, result.weighted_sizes
    means = np.bincount(labels, silhouettes * result.objects.geometry.weights) / totals
    negative = np.bincount(labels[silhouettes < 0], minlength=result.k)
    columns: list[tuple[str, Format, list[Value]]] = [
        (_("Cluster"), "general", [*(cluster_cell(result, cluster) for cluster in range(result.k)), _("All")]),
        (_("Size"), "count", [*result.sizes.tolist(), len(labels)]),
        (_("Weighted size"), "measure", [*totals.tolist(), totals.sum()]),
        (_("Share"), "percent", [*(totals / totals.sum()).tolist(), 1.0]),
        (_("Mean silhouette"), "index", [*means.tolist(), result.separation.silhouette]),
        (_("Negative silhouettes"), "count", [*negative.tolist(), int(negative.sum())]),
    ]
    if result.settings.weights is None:
        del columns[2]
    headers, formats, values = zip(*columns, strict=True)
    reading = _(
        "A silhouette near 1 sits firmly in its cluster, near 0 on a border, and below 0 nearer to another cluster."
    )
    return Grid("sizes", _("Cluster sizes"), reading, headers, formats, list(zip(*values, strict=True)))


def portraits(result: Clustering) -> Grid | None:
    rows = [
        (cluster_cell(result, cluster), Cell(result.suggested_names[cluster], mark="input"), portrait.sentence)
        for cluster, portrait in enumerate(result.portraits)
    ]
    reading = _("The names are suggestions: type your own over them, and rows assigned later will get those.")
    headers = [_("Cluster"), _("Name"), _("What sets it apart")]
    return (
        Grid("names", _("Who is in each cluster"), reading, headers, ["general", "text", "text"], rows)
        if rows
        else None
    )


def profiles(result: Clustering) -> Grid | Unavailable:
    if not result.profiles:
        return _no_profiles()
    reading = _(
        "Cluster means on the original scale; a category shows its commonest level. Marked values lie well above or below the whole."
    )
    return _by_cluster(result, "profiles", _("Profiles"), reading, [_profile_row(each) for each in result.profiles])


def described_numbers(result: Clustering) -> Grid | None:
    rows = [_profile_row(each) for each in result.described if isinstance(each, NumberProfile)]
    reading = _("Means of columns that took no part in the clustering, so differences here are findings.")
    return _by_cluster(result, "described", _("Other columns"), reading, rows) if rows else None


def categories(result: Clustering) -> list[Grid]:
    """The shares of each level, and their index against the whole."""
    shares: list[list[Value]] = []
    indices: list[list[Value]] = []
    for each in [*result.profiles, *result.described]:
        if isinstance(each, CategoryProfile):
            for level in np.sort(np.argsort(-each.overall, stable=True)[:_MOST_LEVELS]):
                name, z_scores = f"{each.column.name}: {each.levels[level]}", each.z_scores[level]
                shares.append([name, *map(_marked, each.shares[level], z_scores), each.overall[level]])
                indices.append([name, *map(_marked, each.indices[level], z_scores), 100])
    if not shares:
        return []
    of_shares = _("The share of each cluster that has this level.")
    of_indices = _("100 is as common as in the whole table, 200 twice as common, and 50 half as common.")
    return [
        _by_cluster(result, "shares", _("Categories"), of_shares, shares, "percent"),
        _by_cluster(result, "indices", _("Categories against the whole"), of_indices, indices, "count"),
    ]


def contribution(result: Clustering) -> Grid | Unavailable:
    numbers = [each for each in result.profiles if isinstance(each, NumberProfile)]
    if not numbers:
        return _no_profiles()
    numbers.sort(key=lambda each: -each.eta2 if isinstance(each.eta2, float) else 0)
    rows: list[tuple[Value, ...]] = [(each.column.name, each.f, each.eta2) for each in numbers]
    rows += [(each.column.name, None, None) for each in result.profiles if isinstance(each, CategoryProfile)]
    reading = _(
        "η² is the share of a column's variance that lies between the clusters. There is no p-value, "
        "since the clusters were built to separate these columns."
    )
    headers = [_("Column"), "F", "η²"]
    return Grid(
        "contribution", _("Which columns separate the clusters"), reading, headers, ["text", "measure", "index"], rows
    )


def medoids(result: Clustering) -> Grid:
    objects, data, chosen = result.objects, result.data, result.medoids
    title, reading = _("Medoids"), _("The most central member of each cluster: the least unlike all the others.")
    names: list[Value] = list(objects.names(chosen))
    if objects.are_variables:
        return _by_cluster(result, "medoids", title, reading, [[_("Variable"), *names]], overall=False)
    rows: list[list[Value]] = [
        [_("Row"), *(Cell(int(row), "general") for row in data.table.row_numbers[data.rows[chosen]])]
    ]
    if data.label:
        rows.append([data.label.name, *names])
    for each in result.profiles:
        rows.append([each.column.name, *(each.column.shown(value) for value in each.column.values[data.rows[chosen]])])
    return _by_cluster(result, "medoids", title, reading, rows, overall=False)


def variables(result: Clustering) -> Grid | None:
    if not result.objects.are_variables:
        return None
    z_scores, rows = result.objects.geometry.matrix, []
    signless = result.settings.metric == "abs_correlation"
    for cluster in range(result.k):
        members = np.flatnonzero(result.fit.labels == cluster)
        own, count = z_scores[members], len(members)
        total = np.abs(own @ own.T).sum() if signless else np.square(own.sum(axis=0)).sum()
        mean = (total / (own.shape[1] - 1) - count) / (count * (count - 1)) if count > 1 else None
        rows.append((cluster_cell(result, cluster), mean, listing(result.objects.names(members), 200)))
    headers = [_("Cluster"), _("Mean |r|") if signless else _("Mean r"), _("Variables")]
    reading = _("The higher the mean correlation, the more a cluster's variables measure the same thing.")
    return Grid("variables", _("The variables in each cluster"), reading, headers, ["general", "index", "text"], rows)


def _no_profiles() -> Unavailable:
    return Unavailable(_("This table needs rows that were clustered on columns of numbers."))


def _by_cluster(
    result: Clustering,
    key: str,
    title: str,
    reading: str,
    rows: list[list[Value]],
    format: Format = "measure",
    overall: bool = True,
) -> Grid:
    headers = [_("Column"), *cluster_headings(result), *[_("Overall")] * overall]
    colours = [None, *range(1, result.k + 1), *[None] * overall]
    return Grid(key, title, reading, headers, ["text", *[format] * (len(headers) - 1)], rows, colours)


def _profile_row(profile: Profile) -> list[Value]:
    column = profile.column
    if isinstance(profile, CategoryProfile):
        return [column.name, *profile.commonest, profile.levels[profile.overall.argmax()]]
    if column.kind is Kind.DATE:
        return [column.name, *(column.shown(mean) for mean in np.round([*profile.means, profile.overall]))]
    return [column.name, *map(_marked, profile.means, profile.z_scores), profile.overall]


def _marked(value: float, z_score: float) -> Cell:
    return Cell(value, mark="high" if z_score >= NOTABLE else "low" if z_score <= -NOTABLE else None)
