"""k-means: Hartigan and Wong (1979), Lloyd (1982) and MacQueen (1967), from greedy k-means++ starts
(Arthur and Vassilvitskii 2007).

A pass screens 32 rows at a time in single precision, with a slack that covers its rounding, so it misses no
transfer. Each row that it flags is then judged in double precision.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterbook.arrays import Floats, Ints
from clusterbook.clustering.fit import Fit, Method
from clusterbook.geometry.space import TIE, Geometry
from clusterbook.kernels.compiler import kernel, step
from clusterbook.kernels.lanes import (
    WIDTH,
    Lanes,
    beat,
    bits,
    first_bit,
    lane_sum,
    load,
    minimum,
    multiply_add,
    splat,
    store,
    where,
)
from clusterbook.kernels.layout import aligned, in_blocks, padded
from clusterbook.kernels.steps import keep_least, squared_distances
from clusterbook.language import _
from clusterbook.notes import Note, warning
from clusterbook.parallel import pulse, run_each, run_one
from clusterbook.seeds import stream
from clusterbook.settings.clustering import ClusterSettings

Singles = NDArray[np.float32]

_HARTIGAN, _MACQUEEN, _LLOYD = range(3)
_VARIANTS = {"hartigan_wong": _HARTIGAN, "macqueen": _MACQUEEN, "lloyd": _LLOYD, "forgy": _LLOYD}
_FEW_ROWS = 500
"""A pass that moves under one row in this many is a quick one: starts are compared there, and the best goes on."""
_QUICK_PASSES = 50
"""So many quick passes count as one iteration, like the quick-transfer stage of Hartigan and Wong."""
_MOST_TRIALS = 8
_WORK_PER_TASK = 500_000


@dataclass(frozen=True, eq=False)
class KMeansFit(Fit):
    settled: bool

    @property
    def converged(self) -> bool:
        return self.settled

    def notes(self, geometry: Geometry) -> list[Note]:
        text = _("The best start of k-means had not converged when it was stopped. Raise max_iterations or starts.")
        return [] if self.settled else [warning("not_converged", text)]


class _Rows(NamedTuple):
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


class _State(NamedTuple):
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


def fit_kmeans(geometry: Geometry, ks: Sequence[int], settings: ClusterSettings, seed: int) -> list[KMeansFit]:
    rows, group = _rows(geometry.distinct), geometry.twins[1]
    variant, limit = _VARIANTS[settings.kmeans_variant], settings.max_iterations
    few = len(rows.weights) // _FEW_ROWS

    def search(k: int, draws: Floats, labels: Singles | None = None) -> tuple[float, int, Singles]:
        """With no draws, go on from `labels` until nothing moves."""
        state = _state(rows, k, variant)
        best = np.empty_like(state.labels) if labels is None else labels
        return *_search(rows, state, draws, variant, limit, few, best, pulse()), best

    def best_of_starts(k: int) -> KMeansFit:
        draws = stream(seed, "starts", k).random((settings.starts, k, min(2 + int(np.log(k)), _MOST_TRIALS)))
        tasks = min(settings.starts, 32, 1 + settings.starts * rows.points.size // _WORK_PER_TASK)
        outcomes = run_each(lambda some: search(k, some), np.array_split(draws, tasks), "k-means")
        least = min(outcome[0] for outcome in outcomes)
        _squares, moving, labels = next(outcome for outcome in outcomes if outcome[0] <= least * (1 + TIE))
        if 0 < moving <= few:
            _squares, moving, labels = run_one(lambda: search(k, draws[:0], labels), "k-means")
        return KMeansFit(labels[group].astype(np.int64), settled=moving == 0)

    return [best_of_starts(k) for k in ks]


def _described(settings: ClusterSettings) -> str:
    source = {_HARTIGAN: _("Hartigan and Wong 1979"), _MACQUEEN: _("MacQueen 1967"), _LLOYD: _("Lloyd 1982")}[
        _VARIANTS[settings.kmeans_variant]
    ]
    return _(
        "Clusters were formed by k-means ({source}), keeping the best of {starts} k-means++ starts "
        "(Arthur and Vassilvitskii 2007)."
    ).format(source=source, starts=settings.starts)


def _work(count: int, features: int, ks: Sequence[int], settings: ClusterSettings) -> float:
    return 20.0 * settings.starts * count * (features + 10) * sum(ks)


KMEANS = Method(fit_kmeans, _described, _work, takes_weights=True)


def _rows(geometry: Geometry) -> _Rows:
    """Centred and rescaled, so that single precision is spent on the differences."""
    count, features = geometry.points.shape
    roomy = np.zeros((count + WIDTH, features))
    points = np.subtract(geometry.points, geometry.points[count // 2], out=roomy[:count])
    points *= 2.0 ** -np.frexp(max(points.max(), -points.min()))[1]
    weights, lengths = geometry.weights, np.einsum("ij,ij->i", points, points)
    singles = in_blocks(points, np.float32), padded(weights, 0, np.float32), padded(lengths, 0, np.float32)
    return _Rows(roomy, padded(np.ones(features)), weights, *singles, float(weights @ lengths))


def _state(rows: _Rows, k: int, variant: int) -> _State:
    means, labels = aligned((k, len(rows.is_feature))), np.empty_like(rows.single_weights)
    return _State(
        labels=labels,
        members=np.empty(k, np.int64),
        mass=np.empty(k),
        means=means,
        judged=np.empty_like(means) if variant == _LLOYD else means,
        screened=np.empty((k + _MOST_TRIALS, means.shape[1]), np.float32),
        scratch=np.empty((_MOST_TRIALS, WIDTH), np.float32),
        nearest=np.empty_like(labels),
        block_mass=np.empty(len(rows.blocks)),
        seeds=np.empty(k + _MOST_TRIALS, np.int64),
    )


@kernel
def _search(
    rows: _Rows, state: _State, draws: Floats, variant: int, limit: int, few: int, best: Singles, stop: Floats
) -> tuple[float, int]:
    """The least sum of squares over the starts, and how many rows would still move; its labels go into `best`."""
    least, still_moving, finishing = np.inf, 0, len(draws) == 0
    for start in range(max(1, len(draws))):
        if finishing:
            _copy(best, state.labels)
        else:
            _seed(rows, state, draws, start)
        _find_means(rows, state)
        spent = 0
        while True:
            may_move = spent < limit * _QUICK_PASSES
            moved = _sweep(rows, state, variant, may_move)
            if beat(stop, start / max(1, len(draws))) or not may_move or moved <= (0 if finishing else few):
                break
            spent += 1 if moved <= few else _QUICK_PASSES
        squares = _sum_of_squares(rows, state)
        if squares < least * (1 - TIE):
            least, still_moving = squares, moved
            _copy(state.labels, best)
        if beat(stop, start / max(1, len(draws))):
            break
    return least, still_moving


@step
def _copy(source: Singles, target: Singles) -> None:
    for at in range(0, len(source), WIDTH):
        store(target, at, load(source, at))


@step
def _seed(rows: _Rows, state: _State, draws: Floats, start: int) -> None:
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
def _draw_row(rows: _Rows, state: _State, draw: float, taken: int) -> int:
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


@step
def _features(rows: _Rows, row: int, at: int) -> Lanes:
    return load(rows.points, (row, at)) * load(rows.is_feature, at)


@step
def _find_means(rows: _Rows, state: _State) -> None:
    k, width = state.means.shape
    for cluster in range(k):
        state.members[cluster], state.mass[cluster] = 0, 0
        for at in range(0, width, WIDTH):
            store(state.means, (cluster, at), splat(0.0))
    for row in range(len(rows.weights)):
        cluster, weight = np.uint64(state.labels[row]), rows.weights[row]
        state.members[cluster] += 1
        state.mass[cluster] += weight
        for at in range(0, width, WIDTH):
            store(
                state.means,
                (cluster, at),
                multiply_add(_features(rows, row, at), weight, load(state.means, (cluster, at))),
            )
    for cluster in range(k):
        for at in range(0, width, WIDTH):
            store(state.means, (cluster, at), load(state.means, (cluster, at)) / state.mass[cluster])


@step
def _sweep(rows: _Rows, state: _State, variant: int, may_move: bool) -> int:
    """One pass over the rows; how many moved, or would have."""
    k, width = state.means.shape
    for cluster in range(k):
        for at in range(0, width, WIDTH):
            store(state.judged, (cluster, at), load(state.means, (cluster, at)))
            store(state.screened, (cluster, at), load(state.means, (cluster, at)))
    rounding, moved = np.float32((rows.points.shape[1] + 16) * 2.0**-22), 0
    # Hartigan's costs allow for the shift of a mean that the row itself causes; the others' are plain distances.
    own_pull = np.float32(variant == _HARTIGAN)
    for block in range(len(rows.blocks)):
        labels, pull = load(state.labels, block * WIDTH), load(rows.single_weights, block * WIDTH) * own_pull
        staying, leaving, targets = splat(np.float32(-np.inf)), splat(np.float32(np.inf)), labels
        for cluster in range(k):
            is_own, mass = labels == cluster, state.mass[cluster]
            cost = squared_distances(rows.blocks, block, state.screened, cluster)
            cost *= mass / abs(mass + where(is_own, 0 - pull, pull))
            staying = where(is_own, cost, staying)
            leaving, targets = keep_least(leaving, targets, where(is_own, np.inf, cost), cluster)
        flagged = bits(leaving < staying + rounding * (staying + load(rows.squared_lengths, block * WIDTH)) + 1e-35)
        store(state.scratch, (0, 0), targets)
        while flagged:
            lane = np.uint64(first_bit(flagged))
            flagged &= flagged - 1
            row, target = np.uint64(block * WIDTH) + lane, np.uint64(state.scratch[0, lane])
            helps = _transfer_helps(rows, state, row, target, own_pull)
            # Before a pass can end with nothing moved, the screen's choice of cluster must be doubted too.
            for other in range(np.uint64(0 if helps or moved else k)):
                if not helps and _transfer_helps(rows, state, row, other, own_pull):
                    helps, target = True, other
            moved += helps
            if helps and may_move:
                _transfer(rows, state, row, target, variant != _LLOYD)
    return moved


@step
def _transfer_helps(rows: _Rows, state: _State, row: int, target: int, own_pull: float) -> bool:
    own, pull = np.uint64(state.labels[row]), rows.weights[row] * own_pull
    saved = _squared_distance(rows, row, state.judged, own) * state.mass[own] * (state.mass[target] + pull)
    added = _squared_distance(rows, row, state.judged, target) * state.mass[target] * (state.mass[own] - pull)
    return bool((added < saved * (1 - TIE)) & (state.members[own] > 1) & (target != own))


@step
def _transfer(rows: _Rows, state: _State, row: int, target: int, at_once: bool) -> None:
    source, weight = np.uint64(state.labels[row]), rows.weights[row]
    state.labels[row] = target
    for cluster, change in ((source, -1), (target, 1)):
        state.members[cluster] += change
        state.mass[cluster] += change * weight
        share = change * weight / state.mass[cluster]
        for at in range(0, len(rows.is_feature), WIDTH):
            mean = load(state.means, (cluster, at))
            mean = multiply_add(_features(rows, row, at) - mean, share, mean)
            store(state.means, (cluster, at), mean)
            if at_once:
                store(state.screened, (cluster, at), mean)


@step
def _squared_distance(rows: _Rows, row: int, centres: Floats, cluster: int) -> float:
    squares = splat(0.0)
    for at in range(0, len(rows.is_feature), WIDTH):
        difference = _features(rows, row, at) - load(centres, (cluster, at))
        squares = multiply_add(difference, difference, squares)
    return float(lane_sum(squares))


@step
def _sum_of_squares(rows: _Rows, state: _State) -> float:
    """From the means alone, unless that difference has lost too many digits."""
    total = rows.total
    for cluster in range(len(state.mass)):
        for feature in range(rows.points.shape[1]):
            total -= state.mass[cluster] * state.means[cluster, feature] ** 2
    if total > 1e-3 * rows.total:
        return total
    total = 0.0
    for row in range(len(rows.weights)):
        total += rows.weights[row] * _squared_distance(rows, row, state.means, np.uint64(state.labels[row]))
    return total
