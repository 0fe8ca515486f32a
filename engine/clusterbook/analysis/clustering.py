"""The result of `cluster`. Each part is computed when it is first read, so labels alone cost only the fit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clusterbook.analysis import checks
from clusterbook.analysis.alignment import Alignment
from clusterbook.analysis.assign import Assignment, assign
from clusterbook.analysis.clustering_figures import FIGURES, figures
from clusterbook.analysis.clustering_notes import findings
from clusterbook.analysis.model import Model
from clusterbook.analysis.modelling import model_of
from clusterbook.analysis.objects import Objects
from clusterbook.analysis.portraits import Portrait, portraits
from clusterbook.analysis.result import Result, lazy, part_of
from clusterbook.analysis.supplied import ClusterName
from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.clustering.em import Scores
from clusterbook.clustering.fit import Family, Fit
from clusterbook.clustering.hierarchical import TreeFit
from clusterbook.clustering.pam import PamFit
from clusterbook.clustering.soft import SoftFit
from clusterbook.clustering.trees import leaf_order
from clusterbook.clustering.trees.tree import Tree
from clusterbook.geometry.space import MixedGeometry, NumericGeometry
from clusterbook.geometry.squares import means_and_squares
from clusterbook.language import _, listing
from clusterbook.notes import Note, Unavailable
from clusterbook.refusals import Refusal
from clusterbook.settings.base import switched_off
from clusterbook.settings.clustering import ClusterSettings
from clusterbook.table import Column
from clusterbook.table.frames import TableLike
from clusterbook.validation import indices, mds
from clusterbook.validation.chance import Chance
from clusterbook.validation.components import Components, principal_components
from clusterbook.validation.cophenetic import cophenetic_correlation
from clusterbook.validation.indices import Figure, Separation, Squares
from clusterbook.validation.partition import Partition
from clusterbook.validation.profiles import Profile, profile
from clusterbook.validation.resampling import Consensus, Resampled, Stability, consensus
from clusterbook.validation.verdict import Judgement, judge


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Result):
    analysis = "cluster"
    settings: ClusterSettings
    objects: Objects
    fit: Fit
    cluster_names: list[ClusterName]
    """1, 2, ... unless the partition was brought or aligned. Every per-cluster list is in this order."""
    alignment: Alignment | None = None
    known_separation: Separation | None = None
    bic_by_k: dict[int, Scores] = field(default_factory=dict)
    """Where BIC chose k."""

    @property
    def k(self) -> int:
        """It can be 1 where BIC chose it, and even 0 under a density method."""
        return len(self.cluster_names)

    @property
    def family(self) -> Family:
        return self.objects.method.family

    @lazy
    def labels(self) -> "pd.Series[Any]":
        """On the table's index (the used columns in variable mode); 0 for noise, missing where a row was excluded."""
        numbered = all(isinstance(name, int) for name in self.cluster_names)
        return pd.Series(self.named(self.fit.labels), self.objects.index, "Int64" if numbered else object, "cluster")

    @lazy
    def memberships(self) -> pd.DataFrame | Unavailable:
        """Like `labels`, with a column for each cluster: probabilities, or degrees of membership."""
        if not isinstance(self.fit, SoftFit):
            return Unavailable(_("Only mixtures, latent classes and fuzzy c-means give memberships."))
        columns = zip(self.cluster_names, map(self.objects.listed, self.fit.memberships.T), strict=True)
        return pd.DataFrame(dict(columns), self.objects.index, dtype=np.float64)

    def named(self, clusters: Ints) -> list[ClusterName | None]:
        """A cluster for each object, as a name for each row of the table; noise is 0."""
        return self.objects.listed(np.array([*self.cluster_names, 0], object)[clusters])

    @lazy
    def partition(self) -> Partition:
        return Partition.of(self.objects.geometry, self.fit.labels)

    @lazy
    def sizes(self) -> Ints:
        return np.bincount(self.partition.labels)

    @lazy
    def weighted_sizes(self) -> Floats:
        return np.bincount(self.partition.labels, self.partition.geometry.weights).astype(np.float64)

    @lazy
    def separation(self) -> Separation:
        if self.known_separation:
            return self.known_separation
        return indices.separations(self.objects.geometry, [self.fit.labels], self.settings.fit_seed)[0]

    @property
    def _why_no_indices(self) -> Unavailable | None:
        return indices.needs_two_clusters() if self.k < 2 else None

    @property
    def silhouette(self) -> Figure:
        return self._why_no_indices or self.separation.silhouette

    @lazy
    def squares(self) -> Squares | Unavailable:
        return self._why_no_indices or indices.squares(self.partition.geometry, self.partition.labels)

    @lazy
    def davies_bouldin(self) -> Figure:
        partition = self.partition
        return indices.davies_bouldin(partition.geometry, partition.labels, partition.places(self.separation.medoids))

    @lazy
    def medoids(self) -> Ints:
        if isinstance(self.fit, PamFit):
            return self.fit.medoids[np.argsort(self.fit.labels[self.fit.medoids])]
        return self.separation.medoids

    @lazy
    def centres(self) -> Floats:
        """Medoids under PAM and where there are no means; otherwise means."""
        geometry = self.partition.geometry
        if isinstance(geometry, NumericGeometry) and not isinstance(self.fit, PamFit) and self.k:
            return means_and_squares(geometry.matrix, self.partition.labels, geometry.weights)[0]
        return self.objects.geometry.matrix[self.medoids]

    @lazy
    def distances_to_centre(self) -> Floats:
        """NaN for noise."""
        return self.partition.spread(self.partition.geometry.distances_to_own(self.centres, self.partition.labels))

    @lazy
    def reach(self) -> Floats:
        """For each cluster, the distance from its centre beyond which an object is an outlier."""
        distances = self.distances_to_centre[self.partition.members]
        return indices.outer_fences(distances, self.partition.labels) if self.k else np.zeros(0)

    @property
    def outliers(self) -> Bools:
        return np.asarray(self.distances_to_centre > np.append(self.reach, np.inf)[self.fit.labels])

    def _profiles(self, columns: Iterable[Column], all_as_numbers: bool) -> list[Profile]:
        rows, labels, weights = (
            self.data.rows[self.partition.members],
            self.partition.labels,
            self.partition.geometry.weights,
        )
        return [
            profile(column, column.values[rows], labels, weights, all_as_numbers or not column.levels)
            for column in columns
            if column.present[rows].any()
        ]

    @lazy
    def profiles(self) -> list[Profile]:
        """Of the columns that were clustered on."""
        geometry = self.objects.geometry
        if self.objects.are_variables or not isinstance(geometry, NumericGeometry | MixedGeometry):
            return []
        return self._profiles(self.data.columns, isinstance(geometry, NumericGeometry))

    @lazy
    def described(self) -> list[Profile]:
        return [] if self.objects.are_variables else self._profiles(self.data.described, False)

    @lazy
    def portraits(self) -> list[Portrait]:
        return portraits(self.profiles, self.described, self.k) if self.profiles or self.described else []

    @property
    def suggested_names(self) -> list[str]:
        """The user's own, where the clusters came with names in words."""
        suggested = [portrait.name for portrait in self.portraits] or list(map(str, self.cluster_names))
        return [own if isinstance(own, str) else name for own, name in zip(self.cluster_names, suggested, strict=True)]

    @property
    def tree(self) -> Tree | Unavailable:
        return (
            self.fit.tree if isinstance(self.fit, TreeFit) else Unavailable(_("Only a hierarchical method has a tree."))
        )

    @lazy
    def cophenetic(self) -> Figure:
        return part_of(self.tree, lambda tree: cophenetic_correlation(self.objects.geometry, tree))

    @property
    def leaves_are_ordered(self) -> bool:
        return self.settings.leaf_order and len(self.objects) <= leaf_order.EXACT_UP_TO

    @lazy
    def leaf_order(self) -> Ints | Unavailable:
        if self.leaves_are_ordered:
            return part_of(self.tree, lambda tree: leaf_order.optimal_order(self.objects.geometry, tree))
        return part_of(self.tree, lambda tree: tree.order)

    @lazy
    def biplot(self) -> Components | Unavailable:
        geometry = self.objects.geometry
        if not isinstance(geometry, NumericGeometry):
            return geometry.no_means
        if self.objects.are_variables or not self.settings.biplot:
            return Unavailable(_("The biplot is drawn for cases, with biplot = on."))
        return principal_components(geometry.matrix, geometry.weights)

    @lazy
    def map(self) -> mds.Map | Unavailable:
        kind = self.settings.mds
        if kind == "off" or (kind == "auto" and isinstance(self.biplot, Components)):
            return Unavailable(_("No map was asked for: set mds = classical."))
        draw = mds.nonmetric_map if kind == "nonmetric" else mds.classical_map
        return draw(self.objects.geometry, self.fit.labels, self.settings.fit_seed)

    @lazy
    def _resampled(self) -> tuple[Ints, Resampled]:
        sample, outcomes = checks.resampled(self.objects, {self.k: self.fit}, self.settings.consensus)
        return sample, outcomes[self.k]

    def _why_not_resampled(self, setting: str) -> Unavailable | None:
        if self.settings.labels is not None:
            return Unavailable(_("A partition that you bring cannot be made again from a resample."))
        if not getattr(self.settings, setting):
            return switched_off(setting)
        return self._why_no_indices

    @lazy
    def stability(self) -> Stability | Unavailable:
        return self._why_not_resampled("stability") or self._resampled[1].stability

    @lazy
    def consensus(self) -> Consensus | Unavailable:
        if reason := self._why_not_resampled("consensus"):
            return reason
        sample, outcome = self._resampled
        return part_of(outcome.stability, lambda _scores: consensus(self.fit.labels[sample], outcome.votes))

    @lazy
    def chance(self) -> Chance | Unavailable:
        """By the measure of the method's family."""
        return self._why_no_indices or checks.chances(self.objects, {self.k: self.fit}, self.family == "distance")[0]

    @lazy
    def judgement(self) -> Judgement:
        if isinstance(self.chance, Unavailable):
            return Judgement("no_structure", (), ())
        jaccard = part_of(self.stability, lambda stability: stability.jaccard)
        return judge(self.fit.labels, self.chance, jaccard, self.fit.follows_shapes)

    @lazy
    def model(self) -> Model | Unavailable:
        """What `assign` applies, and the card stores."""
        return model_of(self)

    def assign(self, table: TableLike, **options: object) -> Assignment:
        """Put the rows of another table into these clusters."""
        if isinstance(self.model, Unavailable):
            raise Refusal(self.model.reason)
        return assign(self.model, table, **{"lang": self.settings.lang, **options})

    def names_of(self, clusters: Any) -> str:
        return listing((self.cluster_names[cluster] for cluster in clusters), most=15)

    def findings(self) -> list[Note]:
        return findings(self)

    def figure(self, name: str) -> Figure:
        """One of `FIGURES`, computing nothing else."""
        return FIGURES[name](self)

    def figures(self) -> dict[str, Any]:
        return figures(self)
