"""The orders in which a heat map shows rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterbook.arrays import Floats, Ints
from clusterbook.biclustering.blocks import Block, Fit
from clusterbook.clustering.hierarchical import build_tree
from clusterbook.clustering.trees.tree import Tree
from clusterbook.geometry.space import euclidean

_MOST_TREE_WORK = 2.5e11  # Leaves squared × their length: 20,000 rows of 500 values.
_MOST_LEAVES = 50_000


@dataclass(frozen=True, eq=False)
class Order:
    positions: Ints
    tree: Tree | None = None


@dataclass(frozen=True, eq=False)
class Arrangement:
    rows: Order
    columns: Order


def arrange(matrix: Floats, fit: Fit) -> Arrangement:
    """By group where there are groups, or else by Ward trees; by bicluster where a tree would take minutes."""
    if fit.groups:
        return Arrangement(_by_label(fit.groups.rows), _by_label(fit.groups.columns))
    rows, columns = gathered(matrix, fit.blocks)
    return Arrangement(_by_tree(matrix) or Order(rows), _by_tree(matrix.T) or Order(columns))


def gathered(matrix: Floats, blocks: Sequence[Block]) -> tuple[Ints, Ints]:
    """Rows and columns by their first bicluster, those that it shares last, and then by their level in it."""
    rows = _gathered(len(matrix), [(block.rows, matrix[block.cells].mean(axis=1)) for block in blocks])
    return rows, _gathered(matrix.shape[1], [(block.columns, matrix[block.cells].mean(axis=0)) for block in blocks])


def _gathered(count: int, members: Sequence[tuple[Ints, Floats]]) -> Ints:
    first, last, level = np.full(count, len(members)), np.zeros(count, np.int64), np.zeros(count)
    for position, (inside, levels) in reversed(list(enumerate(members))):
        first[inside], last[inside], level[inside] = position, np.maximum(last[inside], position), levels
    return np.lexsort((-level, last, first))


def _by_label(labels: Ints) -> Order:
    return Order(np.lexsort((labels, labels == 0)))


def _by_tree(lines: Floats) -> Order | None:
    if len(lines) > _MOST_LEAVES or len(lines) * lines.size > _MOST_TREE_WORK:
        return None
    tree = build_tree(euclidean(np.ascontiguousarray(lines)), "ward")
    return Order(tree.order, tree)
