"""Greedy k-means++ starts (Arthur and Vassilvitskii 2007)."""

import numpy as np

from clusterbook.arrays import Floats
from clusterbook.clustering.means.state import Rows, State
from clusterbook.kernels.compiler import step
from clusterbook.kernels.lanes import (
    WIDTH,
    lane_sum,
    load,
    minimum,
    splat,
    store,
    where,
)
from clusterbook.kernels.steps import squared_distances


@step
def seed_clusters(rows: Rows, state: State, draws: Floats, start: int) -> None:
    """Of a few rows drawn by their squared distance to the seeds so far, take the one that lowers the sum most."""
    k, trials, count = len(state.mass), draws.shape[2], len(rows.weights)
    for block in range(len(rows.blocks)):
        store(state.nearest, block * WIDTH, splat(np.float32(4 * rows.points.shape[1] + 1)))  # Beyond any distance.
        state.block_mass[block] = lane_sum(load(rows.single_weights, block * WIDTH) * load(state.nearest, 0))
    for cluster in range(k):
        tried = trials if cluster else 1
        for trial in range(tried):
            row = state.seeds[k + trial] = _draw_row(rows, state, draws[start, cluster, trial], cluster)
            for feature in range(rows.points.shape[1]):
                state.screened[trial, feature] = rows.points[row, feature]
            store(state.scratch, (trial, 0), splat(np.float32(0)))
        for block in range(len(rows.blocks) if cluster else 0):
            nearest, weights = load(state.nearest, block * WIDTH), load(rows.single_weights, block * WIDTH)
            for trial in range(tried):
                left = minimum(nearest, squared_distances(rows.blocks, block, state.screened, trial))
                store(state.scratch, (trial, 0), load(state.scratch, (trial, 0)) + weights * left)
        chosen = 0
        for trial in range(1, tried):
            if lane_sum(load(state.scratch, (trial, 0))) < lane_sum(load(state.scratch, (chosen, 0))):
                chosen = trial
        state.seeds[cluster] = state.seeds[k + chosen]
        for block in range(len(rows.blocks)):
            at, squares = block * WIDTH, squared_distances(rows.blocks, block, state.screened, chosen)
            nearest = load(state.nearest, at)
            store(state.labels, at, where(squares < nearest, cluster, load(state.labels, at)))
            store(state.nearest, at, minimum(nearest, squares))
            state.block_mass[block] = lane_sum(load(rows.single_weights, at) * minimum(nearest, squares))
    for cluster in range(k):
        state.labels[state.seeds[cluster]] = cluster  # Rows that single precision confuses still get a cluster each.
    for row in range(count, len(state.labels)):
        state.labels[row] = -1


@step
def _draw_row(rows: Rows, state: State, draw: float, taken: int) -> int:
    total = 0.0
    for block in range(len(state.block_mass)):
        total += state.block_mass[block]
    remaining, block = draw * total, 0
    while block < len(state.block_mass) - 1 and remaining >= state.block_mass[block]:
        remaining -= state.block_mass[block]
        block += 1
    row = block * WIDTH
    while row < len(rows.weights) - 1 and remaining >= rows.single_weights[row] * state.nearest[row]:
        remaining -= rows.single_weights[row] * state.nearest[row]
        row += 1
    seed = 0
    while seed < taken:  # Rounding can land on a seed; step on to a row that is not one.
        if state.seeds[seed] == row:
            row, seed = (row + 1) % len(rows.weights), -1
        seed += 1
    return row
