"""How well each cluster survives resampling, against the bands of Hennig (2007)."""

from collections.abc import Sequence

import numpy as np

from clusterbook.arrays import Floats
from clusterbook.cards.charts.members import cluster_name
from clusterbook.cards.model import Axis, Chart, Series
from clusterbook.language import _, number


def stability_bars(jaccards: Sequence[float] | Floats, stable: float = 0.75, unreliable: float = 0.6) -> Chart:
    k = len(jaccards)
    alone = np.where(np.eye(k, dtype=bool), jaccards, np.nan)
    series = [Series(cluster_name(cluster), y, colour=cluster, in_legend=False) for cluster, y in enumerate(alone, 1)]
    upper = _("Stable from {value}").format(value=number(stable, "0.00"))
    lower = _("Unreliable below {value}").format(value=number(unreliable, "0.00"))
    series.append(Series(upper, np.full(k, stable), draw="dashed"))
    series.append(Series(lower, np.full(k, unreliable), draw="dashed", colour="alert"))
    reading = _("The taller a bar, the more surely that cluster comes back when the data are resampled.")
    x, y = Axis(_("Cluster")), Axis(_("Mean Jaccard similarity"), (0, 1), 0.2)
    numbers = [str(cluster) for cluster in range(1, k + 1)]
    return Chart(_("Stability of each cluster"), reading, "column", x, y, series, numbers, 0.9, wide=k > 6)
