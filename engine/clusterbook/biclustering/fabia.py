"""FABIA: the matrix as a few products of a sparse row pattern and a sparse column pattern, by variational EM.

Hochreiter et al. (2010), FABIA: factor analysis for bicluster acquisition, Bioinformatics 26.
Rows carry the loadings; each column is one observation of the factors.
"""

from dataclasses import dataclass

import numpy as np

from clusterbook.arrays import Bools, Floats
from clusterbook.biclustering.blocks import Block, Fit, Reals
from clusterbook.kernels.compiler import kernel, step
from clusterbook.language import _
from clusterbook.parallel import checkpoint, run_each
from clusterbook.seeds import stream
from clusterbook.settings.biclustering import BiclusterSettings

_BATCHES, _STARTS_IN_A_BATCH = 2, 5  # A batch reads the matrix once for all its starts.
_PENALTY = 0.03
_FREE_CYCLES = 30  # Without the penalty, which would hold a loading at 0 before its factor has taken shape.
_SMALL = 1e-3  # Keeps noise variances, and the bases of negative powers, off 0.
_LARGEST = 1e12  # Of a scaled value, so that sums of its square fit single precision.
_SETTLED = 1e-4


@dataclass(frozen=True, eq=False)
class _Solution:
    loadings: Floats
    """A line for each factor, over the rows."""
    factors: Floats
    """A line for each factor, over the columns; of mean square 1."""
    noise: Floats
    information: Floats

    @property
    def cost(self) -> float:
        """Low for a close fit by sparse factors."""
        return float(np.log(self.noise).sum() / 2 + np.log(np.abs(self.factors).mean(axis=1) + _SMALL).sum())


def fabia(unscaled: Floats, k: int, settings: BiclusterSettings, seed: int) -> Fit:
    matrix = _robustly_scaled(unscaled)
    single = matrix.astype(np.float32)
    batches = run_each(
        lambda batch: _fit_batch(single, k, settings, stream(seed, "fabia", batch)),
        range(_BATCHES),
        _("Fitting sparse factors"),
    )
    best = min((solution for batch in batches for solution in batch), key=lambda solution: solution.cost)
    typical, threshold = np.sqrt(np.square(best.loadings).mean()), settings.threshold
    blocks = [
        Block.where(_loaded(best.loadings[factor], typical, threshold), _stronger_side(best.factors[factor], threshold))
        for factor in np.argsort(-best.information, kind="stable")
    ]
    total = np.square(matrix - matrix.mean()).sum()
    explained = 1 - np.square(matrix - best.loadings.T @ best.factors).sum() / total if total else 0.0
    return Fit([block for block in blocks if block.size], explained=float(explained))


def _robustly_scaled(matrix: Floats) -> Floats:
    low, median, high = np.quantile(matrix, [0.25, 0.5, 0.75], axis=1, keepdims=True)
    spread = high - low
    scaled: Floats = (matrix - median) / np.where(spread > 1e-9 * np.abs(matrix).max(axis=1, keepdims=True), spread, 1)
    return scaled.clip(-_LARGEST, _LARGEST)


def _loaded(loadings: Floats, typical: float, threshold: float) -> Bools:
    """Where few rows are members, the root mean square of all loadings is no higher than noise, so it gets a floor."""
    sizes = np.abs(loadings)
    members = sizes[sizes > typical / threshold]
    floor = np.vdot(members, members) / members.sum() / 3 if len(members) else 0
    return sizes > max(typical, float(floor)) / threshold


def _stronger_side(factor: Floats, threshold: float) -> Bools:
    above, below = factor > threshold, factor < -threshold
    return above if factor[above].sum() >= -factor[below].sum() else below


def _fit_batch(matrix: Reals, k: int, settings: BiclusterSettings, random: np.random.Generator) -> list[_Solution]:
    """Several starts side by side: the first axis of every array is the start."""
    starts, (height, width) = _STARTS_IN_A_BATCH, matrix.shape
    mean_squares = np.square(matrix).mean(axis=1)
    least_noise = _SMALL * np.maximum(mean_squares, 1)
    noise = np.tile(np.maximum(mean_squares, least_noise), (starts, 1))
    loadings = (random.standard_normal((starts, k, height)) * np.sqrt(noise[:, None] / k)).astype(np.float32)
    precisions = np.ones((starts, k, width))
    factors, squares, moments = np.zeros_like(precisions), np.empty_like(precisions), np.empty((starts, k, k))
    for cycle in range(settings.cycles):
        checkpoint()
        before = factors.copy()
        weighted = loadings / noise[:, None]
        gram = (weighted @ loadings.mT).astype(float)
        evidence = (weighted.reshape(-1, height) @ matrix).reshape(starts, k, width).astype(float)
        _expect(gram, evidence, precisions, factors, squares, moments, np.empty((k, k, width)))
        # A factor's scale is free; holding it at 1 keeps the two sparseness settings apart.
        scales = np.sqrt(squares.mean(axis=2, keepdims=True))
        factors /= scales
        moments /= scales * scales.mT
        precisions = (squares / scales**2 + _SMALL) ** -settings.factor_sparseness
        products = ((factors / width).astype(np.float32).reshape(-1, width) @ matrix.T).reshape(starts, k, height)
        if cycle < _FREE_CYCLES:
            loadings = np.linalg.inv(moments + _SMALL * np.eye(k)).astype(np.float32) @ products
        else:
            pull = _PENALTY * noise[:, None] * (np.abs(loadings) + _SMALL) ** -settings.loading_sparseness
            _maximise(products, moments.astype(np.float32), pull, loadings)
        fitted = np.einsum("skr,skr->sr", loadings, 2 * products - moments.astype(np.float32) @ loadings)
        noise = np.maximum(mean_squares - fitted, least_noise)
        if cycle > _FREE_CYCLES and np.abs(factors - before).max() < _SETTLED:
            break
    return [_solution(*parts) for parts in zip(loadings, factors, noise, precisions, strict=True)]


def _solution(loadings: Floats, factors: Floats, noise: Floats, precisions: Floats) -> _Solution:
    information = np.log1p((np.square(loadings) / noise).sum(axis=1, keepdims=True) / precisions).sum(axis=1) / 2
    scales = np.sqrt(np.square(factors).mean(axis=1, keepdims=True))
    return _Solution(loadings * scales, factors / np.where(scales > 0, scales, 1), noise.astype(float), information)


@kernel
def _expect(
    gram: Floats, evidence: Floats, precisions: Floats, means: Floats, squares: Floats, moments: Floats, work: Floats
) -> None:
    """The E step: each column's posterior means and mean squares of the factors, and their mean cross moments."""
    starts, k, width = evidence.shape
    for start in range(starts):
        for a in range(k):
            for b in range(k):
                for column in range(width):
                    work[a, b, column] = gram[start, a, b] + (a == b) * precisions[start, a, column]
        _invert(work)
        for a in range(k):
            for column in range(width):
                mean = 0.0
                for b in range(k):
                    mean += work[a, b, column] * evidence[start, b, column]
                means[start, a, column] = mean
                squares[start, a, column] = work[a, a, column] + mean * mean
        for a in range(k):
            for b in range(k):
                total = 0.0
                for column in range(width):
                    total += work[a, b, column] + means[start, a, column] * means[start, b, column]
                moments[start, a, b] = total / width


@kernel
def _maximise(products: Floats, moments: Floats, pull: Floats, loadings: Floats) -> None:
    """The M step, loadings × moments = products − pull × sign, solved for one factor at a time.

    Inverting the moments instead would throw the loadings far off whenever two factors are nearly alike.
    """
    starts, k, height = loadings.shape
    for start in range(starts):
        for a in range(k):
            line = loadings[start, a]
            for row in range(height):
                line[row] = products[start, a, row]
            for b in range(k):
                if b != a:
                    moment = moments[start, a, b]
                    for row in range(height):
                        line[row] -= moment * loadings[start, b, row]
            for row in range(height):
                line[row] -= min(max(line[row], -pull[start, a, row]), pull[start, a, row])


@step
def _invert(matrices: Floats) -> None:
    """Gauss–Jordan in place, on positive definite matrices that lie side by side along the last axis."""
    k, _same, count = matrices.shape
    for pivot in range(k):
        for item in range(count):
            matrices[pivot, pivot, item] = 1 / matrices[pivot, pivot, item]
        for b in range(k):
            if b != pivot:
                for item in range(count):
                    matrices[pivot, b, item] *= matrices[pivot, pivot, item]
        for a in range(k):
            if a != pivot:
                for b in range(k):
                    if b != pivot:
                        for item in range(count):
                            matrices[a, b, item] -= matrices[a, pivot, item] * matrices[pivot, b, item]
                for item in range(count):
                    matrices[a, pivot, item] *= -matrices[pivot, pivot, item]
