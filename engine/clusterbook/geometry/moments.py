"""Summaries in which a row of weight 3 counts as three rows."""

import numpy as np

from clusterbook.arrays import Floats

ROUNDING = 2e-14
"""Values closer than this share of their size are taken to differ by rounding alone."""


def is_constant(least: float, greatest: float) -> bool:
    return not greatest - least > ROUNDING * max(-least, greatest)


def mean(values: Floats, weights: Floats) -> Floats:
    """Down the rows. Measured from the first row, so that a large offset costs no precision."""
    return np.asarray(values[0] + weights @ (values - values[0]) / weights.sum())


def standard_deviation(values: Floats, weights: Floats) -> Floats:
    deviations = values - mean(values, weights)
    return np.asarray(np.sqrt(weights @ np.square(deviations, out=deviations) / (weights.sum() - 1)))


def skewness(values: Floats, weights: Floats) -> float:
    deviations = values - mean(values, weights)
    squares = deviations * deviations
    variance = weights @ squares / weights.sum()
    return float(weights @ (squares * deviations) / weights.sum() / variance**1.5) if variance else 0.0


def median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    middle = [np.searchsorted(below, below[-1] / 2, side) for side in ("left", "right")]
    return float(values[order[middle]].mean())


def commonest(codes: Floats, weights: Floats) -> float:
    return float(np.bincount(codes.astype(np.int64), weights).argmax())
