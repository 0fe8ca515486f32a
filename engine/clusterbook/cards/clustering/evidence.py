"""The tables that say how good the clusters are."""

from clusterbook.analysis.clustering import Clustering
from clusterbook.cards.clustering import wording
from clusterbook.cards.clustering.wording import cluster_cell, cluster_headings
from clusterbook.cards.model import Block, Cell, Facts, Grid, Value
from clusterbook.cards.sections import Line
from clusterbook.language import _, number
from clusterbook.notes import Unavailable
from clusterbook.validation.mds import Map

_FAITHFUL_TREE = 0.75


def quality(result: Clustering) -> Facts:
    silhouette = result.separation.silhouette
    if result.family == "distance":
        reading = _("From −1 to 1: {band}.").format(band=wording.silhouette_band(silhouette))
    else:
        reading = _("From −1 to 1. It marks down long and bent clusters, so the verdict does not rest on it.")
    lines: list[Line] = [
        (_("Mean silhouette"), _index(result.silhouette), reading),
        *_against_chance(result),
        (_("Dunn"), _index(result.separation.dunn), _("Narrowest gap over widest cluster; higher is better.")),
        (
            _("Davies–Bouldin"),
            _index(result.davies_bouldin),
            _("Scatter over distance between centres; lower is better."),
        ),
    ]
    if not isinstance(squares := result.squares, Unavailable):
        lines.append(
            (
                _("Calinski–Harabasz"),
                squares.calinski_harabasz,
                _("Variance between over variance within; higher is better."),
            )
        )
        lines.append(
            (_("Variance explained"), Cell(squares.explained, "percent"), _("It always rises with more clusters."))
        )
    if not isinstance(result.tree, Unavailable):
        faithful = isinstance(result.cophenetic, float) and result.cophenetic >= _FAITHFUL_TREE
        reading = (
            _("From 0.75 a tree keeps the distances well, as here.")
            if faithful
            else _("Under 0.75: the tree distorts the distances.")
        )
        lines.append((_("Cophenetic correlation"), _index(result.cophenetic), reading))
    if isinstance(drawn := result.map, Map):
        if isinstance(drawn.stress, float):
            lines.append(
                (
                    _("Stress of the map"),
                    _index(drawn.stress),
                    _("Lower is better: {band}.").format(band=wording.stress_band(drawn.stress)),
                )
            )
        else:
            lines.append(
                (_("Fit of the map"), _index(drawn.fit), _("The share of the dissimilarities that the map shows."))
            )
    return Facts(_("How well the clusters are separated"), lines)


def _against_chance(result: Clustering) -> list[Line]:
    if isinstance(chance := result.chance, Unavailable):
        return []
    low, high = (number(value, "0.00") for value in (chance.look_alikes.min(), chance.look_alikes.max()))
    text = _("From {low} to {high} in {count} similar tables with no groups.")
    expected, spread = _index(chance.expected), text.format(low=low, high=high, count=len(chance.look_alikes))
    if result.family == "distance":
        return [(_("Silhouette by chance"), expected, spread)]
    if result.family == "model":
        gain = _("How much better than one cluster the model fits, in log-likelihood per row.")
        return [(_("Likelihood gain"), _index(chance.observed), gain), (_("Gain by chance"), expected, spread)]
    depth = _("How far the clusters, beyond the largest, rise above the valleys between them.")
    return [(_("Prominence"), _index(chance.observed), depth), (_("Prominence by chance"), expected, spread)]


def stability(result: Clustering) -> Grid | Unavailable:
    if isinstance(scores := result.stability, Unavailable):
        return scores
    rows = [
        (
            cluster_cell(result, cluster),
            jaccard,
            scores.recovered[cluster],
            scores.dissolved[cluster],
            wording.stability_band(jaccard),
        )
        for cluster, jaccard in enumerate(scores.jaccard)
    ]
    reading = _(
        "How closely each cluster came back in {count} resamples; 1 is exactly. "
        "It counts as recovered from 0.75, and as dissolved at 0.5 or less."
    ).format(count=number(len(scores.scores)))
    headers = [_("Cluster"), _("Mean Jaccard"), _("Recovered"), _("Dissolved"), _("Reading")]
    return Grid("stability", _("Stability"), reading, headers, ["general", "index", "percent", "percent", "text"], rows)


def consensus(result: Clustering) -> list[Block]:
    if isinstance(agreed := result.consensus, Unavailable):
        return []
    band = _("1 is the same partition: {band}.").format(band=wording.agreement_band(agreed.adjusted_rand))
    lines: list[Line] = [
        (_("Adjusted Rand index"), _index(agreed.adjusted_rand), band),
        (
            _("Ambiguous pairs (PAC)"),
            Cell(agreed.pac, "percent"),
            _("Pairs that are sometimes together and sometimes not; lower is better."),
        ),
    ]
    rows: list[list[Value]] = [
        [cluster_cell(result, cluster), *counts] for cluster, counts in enumerate(agreed.counts.tolist())
    ]
    rows.append([_("Mean consensus"), *map(_index, agreed.cohesion)])
    reading = _(
        "Rows are the reported clusters and columns those that the resamples agree on; the diagonal is agreement."
    )
    return [
        Facts(_("Consensus of the resamples"), lines),
        crosstab(result, "consensus", _("Reported against consensus"), reading, _("Reported"), rows),
    ]


def sums_of_squares(result: Clustering) -> Grid | None:
    if isinstance(squares := result.squares, Unavailable):
        return None
    parts: list[tuple[Value, float]] = [
        (cluster_cell(result, cluster), within) for cluster, within in enumerate(squares.within_each)
    ]
    parts += [
        (_("Within clusters"), squares.within),
        (_("Between clusters"), squares.between),
        (_("Total"), squares.total),
    ]
    rows = [(name, value, value / squares.total) for name, value in parts]
    reading = _("On the analysis matrix. A cluster with a large sum is large, loose or both.")
    headers = [_("Cluster"), _("Sum of squares"), _("Share")]
    return Grid("squares", _("Sums of squares"), reading, headers, ["general", "measure", "percent"], rows)


def crosstab(result: Clustering, key: str, title: str, reading: str, corner: str, rows: list[list[Value]]) -> Grid:
    headers, colours = [corner, *cluster_headings(result)], [None, *range(1, result.k + 1)]
    return Grid(key, title, reading, headers, ["general", *["count"] * result.k], rows, colours)  # type: ignore[list-item]


def _index(value: float | Unavailable) -> Value:
    return value if isinstance(value, Unavailable) else Cell(value, "index")
