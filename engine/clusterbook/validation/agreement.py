"""How far two partitions of the same objects agree."""

import numpy as np

from clusterbook.arrays import Floats, Ints


def crosstab(first: Ints, second: Ints, weights: Floats | None = None) -> Floats:
    """Labels run from 0."""
    rows, columns = int(first.max()) + 1, int(second.max()) + 1
    return np.bincount(first * columns + second, weights, rows * columns).reshape(rows, columns).astype(np.float64)


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Hubert and Arabie (1985): 1 for the same partition, about 0 for unrelated ones. Labels are any integers."""

    def pairs(labels: Ints) -> float:
        counts = np.unique(labels, return_counts=True)[1].astype(np.float64)
        return float(counts @ (counts - 1) / 2)

    first, second = (np.unique(labels, return_inverse=True)[1] for labels in (first, second))
    in_both, in_first, in_second = pairs(first * len(first) + second), pairs(first), pairs(second)
    by_chance = in_first * in_second / max(len(first) * (len(first) - 1) / 2, 1)
    most = (in_first + in_second) / 2
    return 1.0 if most == by_chance else (in_both - by_chance) / (most - by_chance)


def best_jaccards(reported: Ints, other: Ints, weights: Floats) -> Floats:
    """For each reported cluster, its Jaccard similarity to the most similar of the others. Noise is no cluster."""
    counts = crosstab(reported + 1, other + 1, weights)
    unions = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0) - counts
    return np.asarray((counts / np.where(unions > 0, unions, 1))[1:, 1:].max(axis=1, initial=0))


def best_matching(counts: Floats) -> dict[int, int]:
    """Rows to columns of a crosstab, one to one, so that most objects keep their cluster."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(counts, maximize=True)
    return dict(zip(rows.tolist(), columns.tolist(), strict=True))
