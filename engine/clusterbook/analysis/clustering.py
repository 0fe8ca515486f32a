"""The result of `cluster`. Each part is computed when it is first read, so labels alone cost only the fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterbook.analysis import checks
from clusterbook.analysis.alignment import Alignment
from clusterbook.analysis.objects import Objects
from clusterbook.analysis.portraits import Portrait, portraits
from clusterbook.analysis.result import Result, lazy, part_of
from clusterbook.analysis.supplied import ClusterName
from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.clustering.fit import Fit
from clusterbook.clustering.hierarchical import TreeFit
from clusterbook.clustering.pam import PamFit
from clusterbook.clustering.trees import leaf_order
from clusterbook.clustering.trees.tree import Tree
from clusterbook.geometry.space import MixedGeometry, NumericGeometry
from clusterbook.geometry.squares import means_and_squares
from clusterbook.language import _, listing, number
from clusterbook.notes import Note, Unavailable, note, warning
from clusterbook.settings.clustering import ClusterSettings
from clusterbook.validation import indices, mds
from clusterbook.validation.chance import Chance
from clusterbook.validation.components import Components, principal_components
from clusterbook.validation.cophenetic import cophenetic_correlation
from clusterbook.validation.indices import Figure, Separation, Squares
from clusterbook.validation.profiles import NumberProfile, Profile, profile
from clusterbook.validation.resampling import MODERATE, Consensus, Resampled, Stability, consensus
from clusterbook.validation.verdict import UNCERTAIN, Judgement, judge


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

    @property
    def k(self) -> int:
        return len(self.cluster_names)

    @lazy
    def labels(self) -> "pd.Series[Any]":
        """On the table's index (the used columns in variable mode); missing where a row was excluded."""
        index = pd.Index(self.data.names) if self.objects.are_variables else self.data.table.index
        numbered = all(isinstance(name, int) for name in self.cluster_names)
        return pd.Series(self.named(self.fit.labels), index, "Int64" if numbered else object, "cluster")

    def named(self, clusters: Ints) -> list[ClusterName | None]:
        """A cluster for each object, as a name for each row of the table."""
        return self.objects.listed(np.array(self.cluster_names, object)[clusters])

    @lazy
    def sizes(self) -> Ints:
        return np.bincount(self.fit.labels)

    @lazy
    def weighted_sizes(self) -> Floats:
        return np.bincount(self.fit.labels, self.objects.geometry.weights).astype(np.float64)

    @lazy
    def separation(self) -> Separation:
        if self.known_separation:
            return self.known_separation
        return indices.separations(self.objects.geometry, [self.fit.labels], self.settings.fit_seed)[0]

    @lazy
    def squares(self) -> Squares | Unavailable:
        return indices.squares(self.objects.geometry, self.fit.labels)

    @lazy
    def davies_bouldin(self) -> Figure:
        return indices.davies_bouldin(self.objects.geometry, self.fit.labels, self.separation.medoids)

    @lazy
    def medoids(self) -> Ints:
        if isinstance(self.fit, PamFit):
            return self.fit.medoids[np.argsort(self.fit.labels[self.fit.medoids])]
        return self.separation.medoids

    @lazy
    def distances_to_centre(self) -> Floats:
        """To the medoid under PAM and where there are no means; otherwise to the mean."""
        geometry, labels = self.objects.geometry, self.fit.labels
        if isinstance(geometry, NumericGeometry) and not isinstance(self.fit, PamFit):
            return geometry.distances_to_own(means_and_squares(geometry.matrix, labels, geometry.weights)[0], labels)
        return geometry.distances_to_own(geometry.matrix[self.medoids], labels)

    @lazy
    def reach(self) -> Floats:
        """For each cluster, the distance from its centre beyond which an object is an outlier."""
        return indices.outer_fences(self.distances_to_centre, self.fit.labels)

    @property
    def outliers(self) -> Bools:
        return self.distances_to_centre > self.reach[self.fit.labels]

    @lazy
    def profiles(self) -> list[Profile]:
        """Of the columns that were clustered on."""
        geometry, data = self.objects.geometry, self.data
        if self.objects.are_variables or not isinstance(geometry, NumericGeometry | MixedGeometry):
            return []
        numeric = isinstance(geometry, NumericGeometry)
        return [
            profile(column, column.values[data.rows], self.fit.labels, data.weights, numeric or not column.levels)
            for column in data.columns
        ]

    @lazy
    def described(self) -> list[Profile]:
        data = self.data
        return [
            profile(column, column.values[data.rows], self.fit.labels, data.weights, not column.levels)
            for column in data.described
            if not self.objects.are_variables and column.present[data.rows].any()
        ]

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
        sample, outcomes = checks.resampled(self.objects, {self.k: self.fit.labels}, self.settings.consensus)
        return sample, outcomes[self.k]

    def _why_not_resampled(self, setting: str) -> Unavailable | None:
        if self.settings.labels is not None:
            return Unavailable(_("A partition that you bring cannot be made again from a resample."))
        return (
            None
            if getattr(self.settings, setting)
            else Unavailable(_("Set {name} = on to get this.").format(name=setting))
        )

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
    def chance(self) -> Chance:
        return checks.chances(self.objects, [self.fit.labels])[0]

    @lazy
    def judgement(self) -> Judgement:
        jaccard = part_of(self.stability, lambda stability: stability.jaccard)
        return judge(self.fit.labels, self.chance, jaccard, self.fit.follows_shapes)

    def names_of(self, clusters: Any) -> str:
        return listing((self.cluster_names[cluster] for cluster in clusters), most=15)

    def findings(self) -> list[Note]:
        objects, stability, drawn = self.objects, self.stability, self.map
        resampled = isinstance(stability, Stability) or isinstance(self.consensus, Consensus)
        notes = [*self.fit.notes(objects.geometry), *checks.shared_notes(objects, resampled)]
        if isinstance(stability, Stability) and len(weak := np.flatnonzero(stability.jaccard < UNCERTAIN)):
            text = _("Unreliable under resampling (mean Jaccard similarity below 0.60): cluster {clusters}.")
            notes.append(warning("unreliable", text.format(clusters=self.names_of(weak))))
        if isinstance(stability, Stability) and stability.failed:
            text = _("{failed} of {count} resamples could not be clustered and were not scored.")
            notes.append(note("failed_fits", text.format(failed=stability.failed, count=self.settings.replicates)))
        if isinstance(self.consensus, Consensus) and self.consensus.adjusted_rand < MODERATE:
            text = _("The consensus of the resamples agrees poorly with these clusters (adjusted Rand index {value}).")
            notes.append(warning("poor_consensus", text.format(value=number(self.consensus.adjusted_rand, "0.00"))))
        if objects.are_variables and len(alone := np.flatnonzero(self.sizes[self.fit.labels] == 1)):
            text = _("Alone in a cluster, with no other variable like it: {names}.")
            notes.append(warning("lone_variable", text.format(names=listing(objects.names(alone)))))
        if isinstance(drawn, mds.Map):
            notes += checks.sampling_note(
                objects, len(drawn.objects), _("The map shows a sample of {size} of the {count} objects.")
            )
        if self.settings.leaf_order and isinstance(self.tree, Tree):
            text = _("The leaves were not reordered: that is done for up to {size} objects, and there are {count}.")
            notes += checks.sampling_note(objects, leaf_order.EXACT_UP_TO, text)
        return notes

    def figure(self, name: str) -> Figure:
        """One of `FIGURES`, computing nothing else."""
        return FIGURES[name](self)  # type: ignore[no-any-return]

    def figures(self) -> dict[str, Any]:
        objects, judgement = self.objects, self.judgement
        numbers = [each for each in self.profiles if isinstance(each, NumberProfile)]
        return {
            "verdict": {
                "finding": judgement.finding,
                "structure": judgement.claims_structure,
                "chance_silhouette": self.chance.expected,
            },
            "clusters": self.cluster_names,
            "labels": self.named(self.fit.labels),
            "silhouettes": objects.listed(self.separation.silhouettes),
            "sizes": self.sizes,
            "weighted_sizes": None if self.settings.weights is None else self.weighted_sizes,
            **{name: self.figure(name) for name in _AT_TOP_LEVEL},
            "medoids": objects.identities(self.medoids),
            "profiles": {p.column.name: p.means if isinstance(p, NumberProfile) else p.commonest for p in self.profiles}
            or None,
            "contribution": {p.column.name: {"f": None, "eta2": None} for p in self.profiles}
            | {p.column.name: {"f": p.f, "eta2": p.eta2} for p in numbers}
            or None,
            "described": {
                p.column.name: p.means if isinstance(p, NumberProfile) else dict(zip(p.levels, p.shares, strict=True))
                for p in self.described
            },
            "names": self.suggested_names,
            "outliers": sorted(objects.identities(np.flatnonzero(self.outliers))),
            "moved": self.alignment and sorted(objects.identities(self.alignment.moved)),
            "heights": part_of(self.tree, lambda tree: tree.heights),
            "leaf_order": part_of(self.leaf_order, objects.identities),
            "stability": part_of(
                self.stability,
                lambda s: {
                    "jaccard": s.jaccard,
                    "dissolved": s.dissolved,
                    "recovered": s.recovered,
                    "failed": s.failed,
                },
            ),
            "consensus": part_of(self.consensus, lambda c: {"adjusted_rand": c.adjusted_rand, "pac": c.pac}),
            "mds": part_of(self.map, lambda drawn: {"fit": drawn.fit, "stress": drawn.stress}),
            "biplot": part_of(self.biplot, lambda components: {"shares": components.shares[:2]}),
        }


_AT_TOP_LEVEL = (
    "silhouette",
    "dunn",
    "davies_bouldin",
    "calinski_harabasz",
    "within_ss",
    "variance_explained",
    "cophenetic",
)

FIGURES: dict[str, Any] = {
    "k": lambda result: result.k,
    "silhouette": lambda result: result.separation.silhouette,
    "dunn": lambda result: result.separation.dunn,
    "davies_bouldin": lambda result: result.davies_bouldin,
    "calinski_harabasz": lambda result: part_of(result.squares, lambda squares: squares.calinski_harabasz),
    "within_ss": lambda result: part_of(result.squares, lambda squares: squares.within),
    "between_ss": lambda result: part_of(result.squares, lambda squares: squares.between),
    "variance_explained": lambda result: part_of(result.squares, lambda squares: squares.explained),
    "cophenetic": lambda result: result.cophenetic,
    "chance_silhouette": lambda result: result.chance.expected,
    "stability": lambda result: part_of(result.stability, lambda stability: float(stability.jaccard.mean())),
    "adjusted_rand": lambda result: part_of(result.consensus, lambda agreed: agreed.adjusted_rand),
    "pac": lambda result: part_of(result.consensus, lambda agreed: agreed.pac),
    "mds_fit": lambda result: part_of(result.map, lambda drawn: drawn.fit),
    "mds_stress": lambda result: part_of(result.map, lambda drawn: drawn.stress),
}
"""The single figures that a formula can ask for."""
