"""Synthetic matrices with known biclusters, of any shape: one kind of block for each method."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

OWN_KIND = {
    "plaid": "layers",
    "bimax": "ones",
    "cheng_church": "parallel",
    "fabia": "products",
    "spectral": "checkerboard",
    "coclustering": "diagonal",
}


@dataclass(frozen=True)
class Planted:
    table: pd.DataFrame
    blocks: list[tuple[list[int], list[str]]]
    """Row positions and column names."""


def planted(kind, height=200, width=40, *, count=3, share=0.18, noise=1.0, seed=0):
    """`count` blocks, each on about `share` of the rows and of the columns; a partition has `count` groups a side."""
    random = np.random.default_rng([seed, height, width])
    values = noise * random.standard_normal((height, width))
    if kind in ("checkerboard", "diagonal"):
        members = _plant_partition(values, kind, count, random)
    else:
        if kind == "ones":
            values = (random.random(values.shape) < 0.12 * noise).astype(float)
        if kind == "parallel":
            values = 3.5 * random.standard_normal(values.shape)
        overlap = 0.25 if kind == "layers" else 0
        members = list(zip(*(_runs(side, count, share, overlap, random) for side in values.shape), strict=True))
        for rows, columns in members:
            cells = np.ix_(rows, columns)
            values[cells] = _block(kind, values[cells], noise, random)
    return _as_table(values, members)


def expression(count=3, seed=0):
    """Counts of 400 genes in 40 samples, with baselines and library sizes; a block is six times its baseline."""
    random = np.random.default_rng(seed)
    logs = random.normal(2, 1.5, (400, 1)) + random.normal(0, 0.25, 40)
    genes, samples = random.permutation(400).reshape(-1, 50), random.permutation(40)[:36].reshape(-1, 9)
    members = list(zip(genes[:count], samples[:count], strict=True))
    for rows, columns in members:
        logs[np.ix_(rows, columns)] += np.log(6)
    return _as_table(random.poisson(np.exp(logs) * random.gamma(8, 1 / 8, logs.shape)), members)


def _as_table(values, members):
    table = pd.DataFrame(values).add_prefix("c")
    return Planted(table, [(sorted(rows.tolist()), table.columns[columns].tolist()) for rows, columns in members])


def _runs(length, count, share, overlap, random):
    """Sets of random lines; each shares the part `overlap` of its own with the next."""
    order, start = random.permutation(length), 0
    for size in np.maximum(4, length * share * random.uniform(0.8, 1.2, count)).astype(int):
        yield order[start : start + size]
        start += size - int(size * overlap)


def _block(kind, background, noise, random):
    by_row, by_column = random.standard_normal((len(background), 1)), random.standard_normal(background.shape[1])
    if kind == "layers":
        return background + random.uniform(3, 5) + (by_row + by_column) / 2
    if kind == "parallel":
        return 1.5 * (by_row + by_column) + 0.4 * noise * random.standard_normal(background.shape)
    if kind == "products":
        return background + (np.sign(by_row) * 1.7 + by_row / 2) * (2 + by_column / 3)
    return np.ones_like(background)


def _plant_partition(values, kind, count, random):
    rows, columns = (random.permutation(length) % count for length in values.shape)
    steps = np.add.outer(random.permutation(count), random.permutation(count)) % count
    levels = 4 * steps / (count - 1) if kind == "checkerboard" else 2.5 * np.eye(count)
    values += 6 + levels[np.ix_(rows, columns)]
    pairs = np.argwhere(np.ones_like(levels) if kind == "checkerboard" else levels)
    return [(np.flatnonzero(rows == row), np.flatnonzero(columns == column)) for row, column in pairs]
