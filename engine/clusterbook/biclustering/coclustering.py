"""Spectral co-clustering: k diagonal blocks, from a cut of the graph that joins rows to columns by their values.

Dhillon (2001), Co-clustering documents and words using bipartite spectral graph partitioning, Proceedings of KDD 7.
"""

import numpy as np

from clusterbook.arrays import Floats
from clusterbook.biclustering.blocks import Block, Checkerboard, Fit
from clusterbook.biclustering.singular import (
    after_first_pair,
    grouped,
    inverse_roots,
    on_all_lines,
    singular_pairs,
    weights_of,
)
from clusterbook.settings.biclustering import BiclusterSettings


def coclustering(matrix: Floats, k: int, settings: BiclusterSettings, seed: int) -> Fit:
    weights, kept_rows, kept_columns = weights_of(matrix)
    # The paper's ⌈log₂ k⌉ pairs flatten four or more equal groups onto one another; k − 1 keep them apart.
    left, _values, right = singular_pairs(after_first_pair(weights), max(1, k - 1))
    sums = np.concatenate([weights.sum(axis=1), weights.sum(axis=0)])
    labels = grouped(np.vstack([left, right]) * inverse_roots(sums)[:, None], k, seed)
    rows, columns = labels[: len(weights)], labels[len(weights) :]
    # Numbered by falling count of cells, so that the groups without rows or columns, which are no blocks, come last.
    cells = np.bincount(rows - 1, minlength=k) * np.bincount(columns - 1, minlength=k)
    numbers = np.argsort(np.argsort(-cells, kind="stable")) + 1
    groups = Checkerboard(on_all_lines(numbers[rows - 1], kept_rows), on_all_lines(numbers[columns - 1], kept_columns))
    blocks = [Block.where(groups.rows == at, groups.columns == at) for at in range(1, np.count_nonzero(cells) + 1)]
    return Fit(blocks, groups)
