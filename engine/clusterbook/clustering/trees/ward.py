"""Ward's (1963) tree in Euclidean space: a nearest-neighbour chain over centroids (Murtagh 1983), with no matrix."""

import numpy as np

from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.clustering.trees.tree import Joins, by_height, no_joins
from clusterbook.kernels.compiler import kernel, step
from clusterbook.kernels.lanes import WIDTH, beat, load, splat
from clusterbook.kernels.layout import in_blocks, padded
from clusterbook.kernels.steps import copy_out, keep_least, least_found, move_row, squared_distances
from clusterbook.parallel import checkpoint, pulse


def ward_joins(points: Floats) -> Joins:
    """Heights are squared."""
    count, joins = len(points), no_joins(len(points))
    # Centroids are averaged, and an offset would cost them digits.
    blocks, halves = in_blocks(points - points[count // 2]), padded(np.full(count, 0.5), np.nan)
    places = np.arange(count), np.arange(count), np.empty(count, np.int64), np.zeros(count, bool)
    _chain(blocks, halves, *places, np.zeros(count), np.zeros(count), np.empty_like(points[:1]), joins, pulse())
    checkpoint()
    return by_height(joins)


@kernel
def _chain(
    blocks: Floats,
    halves: Floats,
    cluster_at: Ints,
    place_of: Ints,
    chain: Ints,
    chained: Bools,
    links: Floats,
    formed_at: Floats,
    point: Floats,
    joins: Joins,
    stop: Floats,
) -> None:
    """Live clusters are packed at the front. `halves` is 1 / (2 × size), and NaN, which is never least, elsewhere."""
    count, length = len(chain), 0
    for merge in range(count - 1):
        live = count - merge
        if length == 0:
            chain[0], chained[cluster_at[0]], links[0], length = cluster_at[0], True, np.inf, 1
        while True:
            if beat(stop, 1 - (live / count) ** 2):
                return
            place, height = _nearest(blocks, halves, live, place_of[chain[length - 1]], point)
            if height >= links[length - 1] or chained[cluster_at[place]]:
                break
            chain[length], chained[cluster_at[place]], links[length] = cluster_at[place], True, height
            length += 1
        length -= 2
        kept, gone = chain[length], chain[length + 1]
        chained[kept] = chained[gone] = False
        # Rounding must not put a merge below the ones that it builds on.
        joins.heights[merge] = formed_at[kept] = max(links[length + 1], formed_at[kept], formed_at[gone])
        joins.pairs[merge, 0], joins.pairs[merge, 1] = kept, gone
        _absorb(blocks, halves, place_of[kept], place_of[gone])
        hole, last = place_of[gone], live - 1
        move_row(blocks, last, hole)
        halves[hole], cluster_at[hole], place_of[cluster_at[last]] = halves[last], cluster_at[last], hole
        halves[last] = np.nan


@step
def _nearest(blocks: Floats, halves: Floats, live: int, place: int, point: Floats) -> tuple[int, float]:
    copy_out(blocks, place, point)
    own, halves[place] = halves[place], np.nan
    least, found_in = splat(np.inf), splat(0.0)
    for block in range(-(-live // WIDTH)):
        costs = squared_distances(blocks, block, point, np.int64(0)) / (load(halves, block * WIDTH) + own)
        least, found_in = keep_least(least, found_in, costs, block)
    halves[place] = own
    return least_found(least, found_in)


@step
def _absorb(blocks: Floats, halves: Floats, kept: int, gone: int) -> None:
    kept_size, gone_size = np.rint(0.5 / halves[kept]), np.rint(0.5 / halves[gone])
    for feature in range(blocks.shape[1]):
        shift = blocks[gone // WIDTH, feature, gone % WIDTH] - blocks[kept // WIDTH, feature, kept % WIDTH]
        blocks[kept // WIDTH, feature, kept % WIDTH] += shift * gone_size / (kept_size + gone_size)
    halves[kept] = 0.5 / (kept_size + gone_size)
