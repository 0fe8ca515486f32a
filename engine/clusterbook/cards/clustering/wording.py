"""Figures in words, and clusters by name."""

from dataclasses import replace

from clusterbook.analysis.clustering import Clustering
from clusterbook.cards.charts.members import cluster_name
from clusterbook.cards.model import Cell, Chart
from clusterbook.language import _
from clusterbook.validation import resampling, verdict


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
