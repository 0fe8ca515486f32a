"""The tables that say what the clusters are."""

from itertools import compress

import numpy as np

from clusterbook.analysis.clustering import Clustering
from clusterbook.analysis.portraits import NOTABLE
from clusterbook.arrays import Bools
from clusterbook.cards.clustering.wording import cluster_cell, cluster_headings
from clusterbook.cards.model import Cell, Format, Grid, Value
from clusterbook.clustering.fit import NOISE
from clusterbook.language import _, listing
from clusterbook.notes import Unavailable
from clusterbook.table import Kind
from clusterbook.validation.profiles import CategoryProfile, NumberProfile, Profile

_MOST_LEVELS = 30


def sizes(result: Clustering) -> Grid:
    labels, weights, silhouettes = result.fit.labels, result.objects.geometry.weights, result.separation.silhouettes

    def row(name: Value, members: Bools, scored: bool) -> list[Value]:
        weight, own = float(weights[members].sum()), members & (labels != NOISE)
        mean = float(np.average(silhouettes[own], weights=weights[own])) if scored else None
        negative = int(np.sum(silhouettes[own] < 0)) if scored else None
        return [name, int(members.sum()), weight, weight / weights.sum(), mean, negative]

    scored = result.k > 1
    rows = [row(cluster_cell(result, cluster), labels == cluster, scored) for cluster in range(result.k)]
    reading = _(
        "A silhouette near 1 sits firmly in its cluster, near 0 on a border, and below 0 nearer to another cluster."
    )
    readings = [reading if scored else _("Silhouettes need at least two clusters.")]
    if result.partition.noise:
        rows.append(row(Cell(_("0 (noise)"), cluster=0), labels == NOISE, False))
        readings.append(_("Noise belongs to no cluster: it is written as 0, and left out of profiles and indices."))
    rows.append(row(_("All"), np.ones(len(labels), bool), scored))
    columns: list[tuple[str, Format, bool]] = [
        (_("Cluster"), "general", True),
        (_("Size"), "count", True),
        (_("Weighted size"), "measure", result.settings.weights is not None),
        (_("Share"), "percent", True),
        (_("Mean silhouette"), "index", scored),
        (_("Negative silhouettes"), "count", scored),
    ]
    headers, formats, shown = zip(*columns, strict=True)
    kept = [list(compress(each, shown)) for each in (headers, formats, *rows)]
    return Grid("sizes", _("Cluster sizes"), " ".join(readings), kept[0], kept[1], kept[2:])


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
    reading = _("Cluster means on the original scale; a category shows its commonest level.") + " " + _marks()
    return by_cluster(result, "profiles", _("Profiles"), reading, [_profile_row(each) for each in result.profiles])


def described_numbers(result: Clustering) -> Grid | None:
    rows = [_profile_row(each) for each in result.described if isinstance(each, NumberProfile)]
    reading = _("Means of columns that took no part in the clustering, so differences here are findings.")
    return by_cluster(result, "described", _("Other columns"), reading, rows) if rows else None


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
    of_shares = _("The share of each cluster that has this level.") + " " + _marks()
    of_indices = _("100 is as common as in the whole table, 200 twice as common, and 50 half as common.")
    return [
        by_cluster(result, "shares", _("Categories"), of_shares, shares, "percent"),
        by_cluster(result, "indices", _("Categories against the whole"), of_indices, indices, "count"),
    ]


def contribution(result: Clustering) -> Grid | Unavailable:
    numbers = [each for each in result.profiles if isinstance(each, NumberProfile)]
    if not numbers:
        return _no_profiles()
    numbers.sort(key=lambda each: -each.eta2 if isinstance(each.eta2, float) else 0)
    rows: list[tuple[Value, ...]] = [(each.column.name, each.f, each.eta2) for each in numbers]
    no_variance = Unavailable(_("A category has no variance to explain: see Categories."))
    rows += [
        (each.column.name, no_variance, no_variance) for each in result.profiles if isinstance(each, CategoryProfile)
    ]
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
        return by_cluster(result, "medoids", title, reading, [[_("Variable"), *names]], overall=False)
    rows: list[list[Value]] = [
        [_("Row"), *(Cell(int(row), "general") for row in data.table.row_numbers[data.rows[chosen]])]
    ]
    if data.label:
        rows.append([data.label.name, *names])
    for each in result.profiles:
        values = each.column.values[data.rows[chosen]]
        rows.append([each.column.name, *(Cell(each.column.shown(value), "general") for value in values)])
    return by_cluster(result, "medoids", title, reading, rows, overall=False)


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


def _marks() -> str:
    return _("Orange is well above the whole, and blue well below.")


def _no_profiles() -> Unavailable:
    return Unavailable(_("This table needs rows that were clustered on columns of numbers."))


def by_cluster(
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
