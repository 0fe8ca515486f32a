"""The rule that says whether clusters are real. benchmarks/verdict_study.py measures how often it is right."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.notes import Unavailable
from clusterbook.validation.chance import Chance

WEAK, REASONABLE, STRONG = 0.25, 0.5, 0.7
"""Where the bands of the mean silhouette begin (Kaufman and Rousseeuw 1990)."""
UNCERTAIN, STABLE, HIGHLY_STABLE = 0.6, 0.75, 0.85
"""Where the bands of the mean Jaccard similarity begin (Hennig 2007)."""

Finding = Literal["real", "partly_real", "unstable", "outliers", "no_structure"]


@dataclass(frozen=True)
class Judgement:
    finding: Finding
    shaky: tuple[int, ...]
    """The clusters that resampling does not bring back well."""
    handfuls: tuple[int, ...]

    @property
    def claims_structure(self) -> bool:
        return self.finding in ("real", "partly_real")


def are_handfuls(labels: Ints) -> Bools:
    """Clusters too small to be more than stray objects: 1% of all, or up to five in a small table."""
    return np.asarray(np.bincount(labels) <= max(1, min(5, 0.05 * len(labels)), 0.01 * len(labels)))


def judge(labels: Ints, chance: Chance, jaccard: Floats | Unavailable, follows_shapes: bool = False) -> Judgement:
    """A method that `follows_shapes` finds rings and chains, which a silhouette marks down; stability decides there."""
    handful = are_handfuls(labels)
    scores = np.ones(len(handful)) if isinstance(jaccard, Unavailable) else jaccard
    by_shape = follows_shapes and scores is jaccard and np.sum(~handful & (scores >= HIGHLY_STABLE)) >= 2
    finding: Finding
    if np.sum(~handful) < 2:
        finding = "outliers"
    elif not (chance.is_beaten or by_shape):
        finding = "no_structure"
    elif not np.any(~handful & (scores >= STABLE)):
        finding = "unstable"
    else:
        finding = "real" if np.all(~handful & (scores >= STABLE)) else "partly_real"
    return Judgement(finding, tuple(np.flatnonzero(scores < STABLE).tolist()), tuple(np.flatnonzero(handful).tolist()))


def recommended_k(
    judgements: Mapping[int, Judgement], silhouettes: Mapping[int, float], chances: Mapping[int, Chance]
) -> int:
    """1 where no k gives real clusters."""
    real = [k for k, judgement in judgements.items() if judgement.claims_structure]
    return max(real, key=lambda k: silhouettes[k], default=1)
