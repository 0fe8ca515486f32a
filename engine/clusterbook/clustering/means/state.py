"""The arrays that a run of k-means works on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterbook.arrays import Floats, Ints
from clusterbook.geometry.space import Geometry
from clusterbook.kernels.lanes import (
    WIDTH,
)
from clusterbook.kernels.layout import aligned, in_blocks, padded

Singles = NDArray[np.float32]

HARTIGAN, MACQUEEN, LLOYD = range(3)
MOST_TRIALS = 8


class Rows(NamedTuple):
    points: Floats
    """With spare rows at the end, so that a vector load from the last row stays inside."""
    is_feature: Floats
    """1 for each feature and 0 up to a whole vector: it blanks what a load takes from the next row."""
    weights: Floats
    blocks: Singles
    single_weights: Singles
    squared_lengths: Singles
    total: float
    """The weighted sum of the squared lengths."""


class State(NamedTuple):
    labels: Singles
    """-1 in the padding."""
    members: Ints
    mass: Floats
    means: Floats
    judged: Floats
    """The centres that rows are compared with: `means` itself, except that Lloyd's are held for a pass."""
    screened: Singles
    scratch: Singles
    nearest: Singles
    block_mass: Floats
    seeds: Ints


def rows_of(geometry: Geometry) -> Rows:
    """Centred and rescaled, so that single precision is spent on the differences."""
    count, features = geometry.points.shape
    roomy = np.zeros((count + WIDTH, features))
    points = np.subtract(geometry.points, geometry.points[count // 2], out=roomy[:count])
    points *= 2.0 ** -np.frexp(max(points.max(), -points.min()))[1]
    weights, lengths = geometry.weights, np.einsum("ij,ij->i", points, points)
    singles = in_blocks(points, np.float32), padded(weights, 0, np.float32), padded(lengths, 0, np.float32)
    return Rows(roomy, padded(np.ones(features)), weights, *singles, float(weights @ lengths))


def new_state(rows: Rows, k: int, variant: int) -> State:
    means, labels = aligned((k, len(rows.is_feature))), np.empty_like(rows.single_weights)
    return State(
        labels=labels,
        members=np.empty(k, np.int64),
        mass=np.empty(k),
        means=means,
        judged=np.empty_like(means) if variant == LLOYD else means,
        screened=np.empty((k + MOST_TRIALS, means.shape[1]), np.float32),
        scratch=np.empty((MOST_TRIALS, WIDTH), np.float32),
        nearest=np.empty_like(labels),
        block_mass=np.empty(len(rows.blocks)),
        seeds=np.empty(k + MOST_TRIALS, np.int64),
    )
