"""Steps that kernels of several methods share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterbook.arrays import Floats
from clusterbook.kernels.compiler import step
from clusterbook.kernels.lanes import WIDTH, Lanes, bits, first_bit, lane_min, load, multiply_add, splat, where


@step
def squared_distances(blocks: NDArray[Any], block: int, points: NDArray[Any], point: int) -> Lanes:
    """From one point to the rows of a block, in the arrays' own precision. Two sums keep the adders busy."""
    features = blocks.shape[1]
    even = odd = splat(blocks.dtype.type(0))
    for pair in range(features // 2):
        first = load(blocks, (block, 2 * pair, 0)) - points[point, 2 * pair]
        second = load(blocks, (block, 2 * pair + 1, 0)) - points[point, 2 * pair + 1]
        even, odd = multiply_add(first, first, even), multiply_add(second, second, odd)
    if features % 2:
        last = load(blocks, (block, features - 1, 0)) - points[point, features - 1]
        even = multiply_add(last, last, even)
    return even + odd


@step
def keep_least(least: Lanes, found_in: Lanes, values: Lanes, block: int) -> tuple[Lanes, Lanes]:
    """One turn of a search: each lane remembers its least value and the block it came from."""
    lower = values < least
    return where(lower, values, least), where(lower, block, found_in)


@step
def least_found(least: Lanes, found_in: Lanes) -> tuple[int, float]:
    """The end of a search: the first position of the least value, and that value."""
    value = lane_min(least)
    block = lane_min(where(least == value, found_in, np.inf))
    return int(block) * WIDTH + first_bit(bits((least == value) & (found_in == block))), value


@step
def copy_out(blocks: NDArray[Any], position: int, point: Floats) -> None:
    for feature in range(blocks.shape[1]):
        point[0, feature] = blocks[position // WIDTH, feature, position % WIDTH]


@step
def move_row(blocks: NDArray[Any], source: int, target: int) -> None:
    for feature in range(blocks.shape[1]):
        blocks[target // WIDTH, feature, target % WIDTH] = blocks[source // WIDTH, feature, source % WIDTH]
