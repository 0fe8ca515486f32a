"""Trees by the update of Lance and Williams (1967), with rows of the matrix made only when they are needed.

A cluster's row is right as of the merge at which it was last opened. Its distance to a younger cluster is read
from that cluster's row, so a merge writes one row and no column.

Reducible linkages follow a nearest-neighbour chain. Centroid and median linkage are not reducible, and take the
closest pair each time from lazily renewed lower bounds, as in Müllner's (2011) generic algorithm.
"""

from typing import NamedTuple

import numpy as np

from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.clustering.trees.tree import Joins, by_height, no_joins
from clusterbook.geometry.metrics import Formula, distances
from clusterbook.geometry.space import Geometry
from clusterbook.kernels.compiler import kernel, shared_step, step
from clusterbook.kernels.lanes import WIDTH, beat, load, maximum, splat, store, where
from clusterbook.kernels.layout import aligned, padded
from clusterbook.kernels.steps import keep_least, least_found
from clusterbook.parallel import checkpoint, pulse

_AVERAGE, _MCQUITTY, _COMPLETE, _WARD, _CENTROID, _MEDIAN = range(6)
_LINKAGES = ("average", "mcquitty", "complete", "ward", "centroid", "median")
_MERGES, _LIVE_MERGED, _FREE_ROWS, _CHAIN_LENGTH = range(4)  # The places in `counts`.


class _Clusters(NamedTuple):
    """A cluster goes by the position of one of its objects."""

    formula: Formula
    squared: bool
    linkage: int
    points: Floats
    blocks: Floats
    sizes: Floats
    """0 once merged into another."""
    singles: Ints
    """How many objects of each block are still alone."""
    born: Ints
    """The number of merges when it was formed."""
    opened: Ints
    row_of: Ints
    merged: Ints
    """The live clusters of more than one object, oldest first."""
    free_rows: Ints
    counts: Ints


def lance_williams_joins(geometry: Geometry, linkage: str, squared: bool) -> Joins:
    """With `squared`, the update works on squared dissimilarities and the heights are squared."""
    count, joins, code = len(geometry), no_joins(len(geometry)), _LINKAGES.index(linkage)
    sizes = padded(np.ones(count))
    clusters = _Clusters(
        geometry.metric.formula,
        squared,
        code,
        geometry.points,
        geometry.blocks,
        sizes,
        singles=sizes.reshape(-1, WIDTH).sum(axis=1).astype(np.int64),
        born=np.zeros(count, np.int64),
        opened=np.zeros(count, np.int64),
        row_of=np.full(count, -1),
        merged=np.zeros(count, np.int64),
        free_rows=np.zeros(count + 2, np.int64),
        counts=np.zeros(4, np.int64),
    )
    if code < _CENTROID:
        chain = np.zeros(count, np.int64), np.zeros(count, bool), np.zeros(count)
    else:
        neighbours, bounds = geometry.nearest(geometry.matrix, skipping=np.arange(count))
        bounds = padded(bounds**2 if squared else bounds, np.inf)
    rows = np.empty((0, len(sizes)))
    while clusters.counts[_MERGES] < count - 1:
        rows = _with_more_rows(rows, clusters)
        if code < _CENTROID:
            _follow_chain(clusters, rows, *chain, joins, pulse())
        else:
            _merge_closest(clusters, rows, neighbours, bounds, joins, pulse())
        checkpoint()
    return by_height(joins) if code < _CENTROID else joins


def _with_more_rows(rows: Floats, clusters: _Clusters) -> Floats:
    count, free = len(clusters.born), clusters.counts[_FREE_ROWS]
    more = aligned((min(count + 2, len(rows) + count // 5 + WIDTH), rows.shape[1]))
    more[: len(rows)] = rows
    clusters.free_rows[free : free + len(more) - len(rows)] = np.arange(len(rows), len(more))[::-1]
    clusters.counts[_FREE_ROWS] += len(more) - len(rows)
    return more


@kernel
def _follow_chain(
    clusters: _Clusters, rows: Floats, chain: Ints, chained: Bools, formed_at: Floats, joins: Joins, stop: Floats
) -> None:
    """Returns early when it needs more rows."""
    counts = clusters.counts
    while _may_go_on(counts, len(chain), stop):
        length = counts[_CHAIN_LENGTH]
        if length == 0:
            # Going on from the newest cluster keeps few merged clusters alive, and so few rows.
            chain[0] = clusters.merged[counts[_LIVE_MERGED] - 1] if counts[_MERGES] else 0
            chained[chain[0]], length = True, 1
        last, previous = chain[length - 1], chain[max(length - 2, 0)]
        neighbour, height = _nearest(clusters, rows, last)
        if height < rows[clusters.row_of[last], previous] and not chained[neighbour]:
            chain[length], chained[neighbour], counts[_CHAIN_LENGTH] = neighbour, True, length + 1
            continue
        chained[last] = chained[previous] = False
        counts[_CHAIN_LENGTH] = length - 2
        merge = counts[_MERGES]
        _merge(clusters, rows, previous, last, joins)
        # Rounding must not put a merge below the ones that it builds on.
        joins.heights[merge] = formed_at[previous] = max(joins.heights[merge], formed_at[previous], formed_at[last])


@kernel
def _merge_closest(
    clusters: _Clusters, rows: Floats, neighbours: Ints, bounds: Floats, joins: Joins, stop: Floats
) -> None:
    """Every pair is covered by the bound of whichever of the two searched last. Returns early for more rows."""
    while _may_go_on(clusters.counts, len(neighbours), stop):
        least, found_in = splat(np.inf), splat(0.0)
        for block in range(len(clusters.blocks)):
            least, found_in = keep_least(least, found_in, load(bounds, block * WIDTH), block)
        cluster = least_found(least, found_in)[0]
        neighbour = neighbours[cluster]
        if clusters.sizes[neighbour] > 0 and clusters.born[neighbour] <= clusters.opened[cluster]:
            _merge(clusters, rows, cluster, neighbour, joins)
            bounds[neighbour] = np.inf
        neighbours[cluster], bounds[cluster] = _nearest(clusters, rows, cluster)


@step
def _may_go_on(counts: Ints, count: int, stop: Floats) -> bool:
    return counts[_MERGES] < count - 1 and counts[_FREE_ROWS] >= 2 and not beat(stop, counts[_MERGES] / count)


@shared_step
def _open(clusters: _Clusters, rows: Floats, cluster: int) -> int:
    """Bring a cluster's row up to date, making it first if need be."""
    row, counts = clusters.row_of[cluster], clusters.counts
    if row < 0:
        counts[_FREE_ROWS] -= 1
        row = clusters.row_of[cluster] = clusters.free_rows[counts[_FREE_ROWS]]
        for block in range(len(clusters.blocks)):
            measured = splat(0.0)
            if clusters.singles[block]:
                measured = distances(clusters.formula, clusters.blocks, block, clusters.points, cluster)
            store(rows, (row, block * WIDTH), measured * measured if clusters.squared else measured)
        rows[row, cluster] = np.inf
    for at in range(counts[_LIVE_MERGED] - 1, -1, -1):
        younger = clusters.merged[at]
        if clusters.born[younger] <= clusters.opened[cluster]:
            break
        rows[row, younger] = rows[clusters.row_of[younger], cluster]
    clusters.opened[cluster] = counts[_MERGES]
    return row


@step
def _nearest(clusters: _Clusters, rows: Floats, cluster: int) -> tuple[int, float]:
    row, least, found_in = _open(clusters, rows, cluster), splat(np.inf), splat(0.0)
    for block in range(len(clusters.blocks)):
        live = where(load(clusters.sizes, block * WIDTH) > 0, load(rows, (row, block * WIDTH)), np.inf)
        least, found_in = keep_least(least, found_in, live, block)
    return least_found(least, found_in)


@step
def _merge(clusters: _Clusters, rows: Floats, kept: int, gone: int, joins: Joins) -> None:
    kept_row, gone_row, counts = _open(clusters, rows, kept), _open(clusters, rows, gone), clusters.counts
    height, merge = rows[kept_row, gone], counts[_MERGES]
    joins.pairs[merge, 0], joins.pairs[merge, 1], joins.heights[merge] = kept, gone, height
    _update(
        clusters.linkage, rows, kept_row, gone_row, clusters.sizes, clusters.sizes[kept], clusters.sizes[gone], height
    )
    rows[kept_row, kept] = np.inf
    clusters.singles[kept // WIDTH] -= clusters.sizes[kept] == 1
    clusters.singles[gone // WIDTH] -= clusters.sizes[gone] == 1
    clusters.sizes[kept], clusters.sizes[gone] = clusters.sizes[kept] + clusters.sizes[gone], 0
    live = 0
    for at in range(counts[_LIVE_MERGED]):
        clusters.merged[live] = other = clusters.merged[at]
        live += other != kept and other != gone
    clusters.merged[live], counts[_LIVE_MERGED] = kept, live + 1
    clusters.born[kept] = clusters.opened[kept] = counts[_MERGES] = merge + 1
    clusters.free_rows[counts[_FREE_ROWS]] = gone_row
    counts[_FREE_ROWS] += 1


@step
def _update(
    linkage: int, rows: Floats, kept: int, gone: int, sizes: Floats, kept_size: float, gone_size: float, height: float
) -> None:
    size = kept_size + gone_size
    share = 0.5 if linkage in (_MCQUITTY, _MEDIAN) else gone_size / size
    inward = share * (1 - share) * height if linkage >= _CENTROID else 0.0
    for at in range(0, rows.shape[1], WIDTH):
        to_kept, to_gone = load(rows, (kept, at)), load(rows, (gone, at))
        if linkage == _COMPLETE:
            merged = maximum(to_kept, to_gone)
        elif linkage == _WARD:
            other = load(sizes, at)
            merged = ((other + kept_size) * to_kept + (other + gone_size) * to_gone - other * height) / (other + size)
        else:
            merged = (1 - share) * to_kept + share * to_gone - inward
        store(rows, (kept, at), merged)
