"""What every method returns, and the rule by which a fit places other objects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self, TypeAlias

import numpy as np

from clusterbook.arrays import Floats, Ints
from clusterbook.geometry.pairs import pair_sums
from clusterbook.geometry.space import Geometry, NumericGeometry
from clusterbook.geometry.squares import means_and_squares
from clusterbook.notes import Note
from clusterbook.settings.clustering import ClusterSettings


class Rule(Protocol):
    def assign(self, objects: Geometry) -> Ints:
        """The cluster of each object."""


@dataclass(frozen=True, eq=False)
class NearestRepresentative:
    representatives: Floats
    clusters: Ints
    """The cluster that each representative stands for."""

    def assign(self, objects: Geometry) -> Ints:
        return self.clusters[objects.nearest(self.representatives)[0]]


@dataclass(frozen=True, eq=False)
class Fit:
    """A partition. A method subclasses it to keep what else it found."""

    labels: Ints
    """From 0, with none unused."""

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def converged(self) -> bool:
        return True

    @property
    def follows_shapes(self) -> bool:
        """Whether its clusters may be rings or chains, which a silhouette cannot judge."""
        return False

    def notes(self, geometry: Geometry) -> list[Note]:
        return []

    def rule(self, geometry: Geometry) -> Rule:
        """How to place an object among these clusters; `geometry` is the one that was fitted."""
        return NearestRepresentative(centres(geometry, self.labels), np.arange(self.k))

    def renumbered(self, numbers: Ints) -> Self:
        """Cluster c becomes cluster `numbers[c]`."""
        return replace(self, labels=numbers[self.labels])

    def by_falling_size(self, weights: Floats) -> Self:
        """Clusters of equal size are ordered by their first object."""
        sizes = np.bincount(self.labels, weights).round(9)
        firsts = np.unique(self.labels, return_index=True)[1]
        return self.renumbered(np.argsort(np.lexsort((firsts, -sizes))))


Fitter: TypeAlias = Callable[[Geometry, Sequence[int], int], Sequence[Fit]]
"""A method with its settings: (geometry, numbers of clusters, seed) -> a fit for each number."""


@dataclass(frozen=True)
class Method:
    fit: Callable[[Geometry, Sequence[int], ClusterSettings, int], Sequence[Fit]]
    described: Callable[[ClusterSettings], str]
    """Its sentence in a report's methods section."""
    work: Callable[[int, int, Sequence[int], ClusterSettings], float]
    """Roughly how many differences of two numbers it takes for (objects, features, numbers of clusters)."""
    takes_weights: bool = False


def centres(geometry: Geometry, labels: Ints) -> Floats:
    """Each cluster's mean, or its medoid where there are no means."""
    if isinstance(geometry, NumericGeometry):
        return means_and_squares(geometry.matrix, labels, geometry.weights)[0]
    return geometry.matrix[next(pair_sums(geometry, [labels])).medoids]
