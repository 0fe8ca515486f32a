"""Whether a partition's silhouette is higher than the same method gets from look-alike tables with no groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterbook.arrays import Floats, Ints
from clusterbook.clustering.fit import Fitter
from clusterbook.geometry.space import Geometry
from clusterbook.language import _
from clusterbook.parallel import run_each
from clusterbook.seeds import new_seed, stream
from clusterbook.validation.clouds import Clouds
from clusterbook.validation.indices import separations

SAMPLE = 1_000
LOOK_ALIKES = 19
_LEAST_MARGIN, _LEAST_DEVIATIONS = 0.02, 2.5


@dataclass(frozen=True, eq=False)
class Chance:
    silhouette: float
    """Of the data, on as many objects as the look-alikes have."""
    look_alikes: Floats

    @property
    def expected(self) -> float:
        return float(self.look_alikes.mean())

    @property
    def excess(self) -> float:
        return self.silhouette - self.expected

    @property
    def is_beaten(self) -> bool:
        """By a margin, since the look-alikes are only approximately right and several k may be tried."""
        margin = max(_LEAST_MARGIN, _LEAST_DEVIATIONS * float(self.look_alikes.std()))
        return self.silhouette > self.look_alikes.max() and self.excess > margin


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
    return [Chance(own.silhouette, scores[:, at]) for at, own in enumerate(separations(geometry, partitions))]
