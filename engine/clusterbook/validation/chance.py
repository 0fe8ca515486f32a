"""Whether a partition's silhouette is higher than the same method gets from look-alike tables with no groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.clustering.fit import Fitter
from clusterbook.geometry.space import Geometry
from clusterbook.language import _
from clusterbook.parallel import run_each
from clusterbook.seeds import new_seed, stream
from clusterbook.validation.clouds import Clouds
from clusterbook.validation.indices import separations

SAMPLE = 1_000
LOOK_ALIKES = 19
_LEAST_MARGIN, _LEAST_SHARE, _LEAST_DEVIATIONS = 0.03, 0.1, 3.0


@dataclass(frozen=True, eq=False)
class Chance:
    silhouette: float
    """Of the data, on as many objects as the look-alikes have."""
    of_groups: Floats
    """The mean silhouette of each cluster that is more than a handful, highest first."""
    look_alikes: Floats

    @property
    def expected(self) -> float:
        return float(self.look_alikes.mean())

    @property
    def is_beaten(self) -> bool:
        """By a margin, since the look-alikes are only approximately right and several k may be tried.

        And by two clusters at least: a dense core and its long tail make a high mean too.
        """
        margin = max(_LEAST_MARGIN, _LEAST_SHARE * self.expected, _LEAST_DEVIATIONS * float(self.look_alikes.std()))
        clearly_above = self.silhouette > max(self.look_alikes.max(), self.expected + margin)
        return bool(clearly_above and np.sum(self.of_groups > self.expected) >= 2)


def are_handfuls(labels: Ints) -> Bools:
    """Clusters too small to be more than stray objects: up to ten, or 5% of a small table, or 1% of a large one."""
    return np.asarray(np.bincount(labels) <= max(1, min(10, 0.05 * len(labels)), 0.01 * len(labels)))


def against_chance(
    geometry: Geometry, partitions: Sequence[Ints], clouds: Clouds, fitter: Fitter, seed: int
) -> list[Chance]:
    ks = [int(labels.max()) + 1 for labels in partitions]

    def silhouettes(index: int) -> list[float]:
        draws = stream(seed, "look-alike", index)
        cloud = geometry.of(clouds(draws), geometry.weights)
        possible = [k for k in ks if 2 <= k <= len(cloud.twins[0])]
        fits = fitter(cloud, possible, new_seed(draws)) if possible else []
        scores = dict(zip(possible, separations(cloud, [fit.labels for fit in fits]), strict=True))
        # With fewer distinct rows than clusters, each is a perfect cluster of its own.
        return [scores[k].silhouette if k in scores else 1.0 for k in ks]

    scores = np.array(run_each(silhouettes, range(LOOK_ALIKES), _("Comparing with chance")))
    owns = zip(partitions, separations(geometry, partitions), scores.T, strict=True)
    return [Chance(own.silhouette, _of_groups(labels, own.silhouettes), theirs) for labels, own, theirs in owns]


def _of_groups(labels: Ints, silhouettes: Floats) -> Floats:
    return np.sort((np.bincount(labels, silhouettes) / np.bincount(labels))[~are_handfuls(labels)])[::-1]
