"""Steps that kernels of several methods share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterbook.arrays import Floats
from clusterbook.kernels.compiler import step
from clusterbook.kernels.lanes import (
    WIDTH,
    Lanes,
    bits,
    first_bit,
    lane_min,
    load,
    multiply_add,
    splat,
    two_fit_in_registers,
    where,
)


@step
def squared_distances(blocks: NDArray[Any], block: int, points: NDArray[Any], point: int) -> Lanes:
    """From one point to the rows of a block, in the arrays' own precision.

    Even and odd features are summed apart: side by side where the registers allow, which keeps the adders busy,
    and otherwise in turn. The result is the same.
    """
    features = blocks.shape[1]
    even = odd = splat(blocks.dtype.type(0))
    side_by_side = two_fit_in_registers(even)
    for pair in range(features // 2):
        even = _plus_square(even, load(blocks, (block, 2 * pair, 0)) - points[point, 2 * pair])
        if side_by_side:
            odd = _plus_square(odd, load(blocks, (block, 2 * pair + 1, 0)) - points[point, 2 * pair + 1])
    if features % 2:
        even = _plus_square(even, load(blocks, (block, features - 1, 0)) - points[point, features - 1])
    for pair in range(0 if side_by_side else features // 2):
        odd = _plus_square(odd, load(blocks, (block, 2 * pair + 1, 0)) - points[point, 2 * pair + 1])
    return even + odd


@step
def _plus_square(total: Lanes, difference: Lanes) -> Lanes:
    return multiply_add(difference, difference, total)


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
