"""Figures in words, and clusters by name."""

from dataclasses import replace

from clusterbook.analysis.clustering import Clustering
from clusterbook.cards.charts.members import cluster_name
from clusterbook.cards.model import Cell, Chart
from clusterbook.clustering.fit import Family
from clusterbook.language import _, number
from clusterbook.validation import resampling, verdict
from clusterbook.validation.chance import Chance

BLURRED, CRISP = 0.6, 0.8
"""The usual readings of the relative entropy."""


def _band(value: float, lowest: str, *bands: tuple[float, str]) -> str:
    return next((word for start, word in reversed(bands) if value >= start), lowest)


def silhouette_band(value: float) -> str:
    return _band(
        value,
        _("no substantial structure"),
        (verdict.WEAK, _("weak structure")),
        (verdict.REASONABLE, _("reasonable structure")),
        (verdict.STRONG, _("strong structure")),
    )


def stability_band(value: float) -> str:
    return _band(
        value,
        _("unreliable"),
        (verdict.UNCERTAIN, _("uncertain at the edges")),
        (verdict.STABLE, _("stable")),
        (verdict.HIGHLY_STABLE, _("highly stable")),
    )


def agreement_band(value: float) -> str:
    return _band(
        value,
        _("poor agreement"),
        (resampling.MODERATE, _("moderate agreement")),
        (resampling.GOOD, _("good agreement")),
        (resampling.EXCELLENT, _("excellent agreement")),
    )


def stress_band(value: float) -> str:
    return _band(-value, _("poor fit"), (-0.1, _("fair fit")), (-0.05, _("good fit")), (-0.025, _("excellent fit")))


def crispness_band(entropy: float) -> str:
    return _band(entropy, _("blurred"), (BLURRED, _("moderately crisp")), (CRISP, _("crisp")))


def against_chance(family: Family, chance: Chance, silhouette: float) -> str:
    """How some clusters score by their method's measure, beside tables with no groups."""
    beaten, only_one, like_chance = {
        "distance": (
            _(
                "Their mean silhouette is {value} ({band}), clearly above the {chance} of similar tables with no "
                "groups."
            ),
            _("Their mean silhouette is {value}, but only one cluster is compact, and the rest are its scatter."),
            _(
                "Their mean silhouette of {value} is not clearly above the {low} to {high} of similar tables with no "
                "groups."
            ),
        ),
        "model": (
            _(
                "They gain {value} in log-likelihood per row over one cluster, clearly above the {chance} of similar "
                "tables with no groups."
            ),
            _("They fit better than one cluster, but only by sharing out a single peak and its tails."),
            _(
                "They gain {value} in log-likelihood per row over one cluster, not clearly above the {low} to {high} "
                "of similar tables with no groups."
            ),
        ),
        "density": (
            _(
                "Sparse valleys part them: their prominence is {value}, clearly above the {chance} of similar tables "
                "with no groups."
            ),
            _("Only one of them stands out from its surroundings."),
            _(
                "The valleys between them are shallow: their prominence of {value} is not clearly above the {low} to "
                "{high} of similar tables with no groups."
            ),
        ),
    }[family]
    text = beaten if chance.is_beaten else only_one if chance.is_clearly_above else like_chance
    values = {
        "value": silhouette if family == "distance" else chance.observed,
        "chance": chance.expected,
        "low": chance.look_alikes.min(),
        "high": chance.look_alikes.max(),
    }
    return text.format(
        band=silhouette_band(silhouette), **{name: number(value, "0.00") for name, value in values.items()}
    )


def cluster_cell(result: Clustering, cluster: int) -> Cell:
    """Its name on its colour."""
    return Cell(result.cluster_names[cluster], "general", cluster + 1)


def cluster_headings(result: Clustering) -> list[str]:
    return [
        _("Cluster {number}").format(number=name) if isinstance(name, int) else name for name in result.cluster_names
    ]


def with_cluster_names(result: Clustering, chart: Chart) -> Chart:
    """Charts count clusters from 1; a partition that was brought or aligned has names of its own."""
    names = {cluster_name(at): heading for at, heading in enumerate(cluster_headings(result), 1)}
    return replace(chart, series=[replace(series, name=names.get(series.name, series.name)) for series in chart.series])
