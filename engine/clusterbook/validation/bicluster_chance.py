"""Could a search have found this block in a table whose columns have nothing to do with each other?

Each column's values are replaced, rank for rank, by a sample of standard normal numbers (Bell and Doksum 1965).
If the columns are independent, the outcome is pure Gaussian noise, whatever their distributions. In such noise the
three sums of squares of any fixed block are independent chi-squares, and a likelihood ratio tests them together.
Multiplying its p-value by the number of blocks that the table has, as Shabalin et al. (2009) do for large averages,
allows for the method having picked the block, however hard it searched.

Genes have baselines, and some people rate everything high. Such rows tie all the columns together, and any block of
them would pass. There a block must pass a second time, on scores that are drawn within each row.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterbook.arrays import Floats
from clusterbook.biclustering.blocks import Block, Reals
from clusterbook.language import _
from clusterbook.progress import listener
from clusterbook.seeds import stream
from clusterbook.validation.bicluster_effects import sums_of_squares

_COLUMNS_COMPARED = 200
_MOST_PAIRS = 2 / 3  # Half of all pairs correlate positively by chance, and those within a block add a few.


@dataclass(frozen=True, eq=False)
class ChanceTest:
    """Both sets of scores have a line for each column of the matrix."""

    within_columns: Floats
    within_rows: Floats | None
    """Only where the rows have levels or spreads of their own."""

    @property
    def rows_differ(self) -> bool:
        return self.within_rows is not None

    def bounds(self, blocks: Sequence[Block]) -> list[float]:
        """For each block, a p-value that allows for the search. It errs on the high side."""
        tests = [scores for scores in (self.within_columns, self.within_rows) if scores is not None]
        return [math.exp(min(0.0, max(_log_bound(scores, block) for scores in tests))) for block in blocks]


def chance_test(matrix: Floats, seed: int) -> ChanceTest:
    random = stream(seed, "bicluster chance")
    within_columns = _normal_scores(matrix.T, random)
    some = within_columns[:: math.ceil(len(within_columns) / _COLUMNS_COMPARED)]
    if not (_rise_together(some) or _rise_together(np.abs(some))):
        return ChanceTest(within_columns, None)
    # By rank, since the chance bumps of a column's normal sample would be a pattern that neighbouring rows share.
    ranks = within_columns.argsort(axis=1).argsort(axis=1)
    return ChanceTest(within_columns, _normal_scores(ranks.T, random).T)


def _normal_scores(values: Reals, random: np.random.Generator) -> Floats:
    """Each line replaced, rank for rank, by a normal sample of its own."""
    scores = np.array(values, np.float64, order="C")
    for done, line in enumerate(scores):
        listener().update(_("Testing the biclusters against chance"), done / len(scores))
        order = np.argsort(line)
        if not np.diff(line[order]).all():  # Ties are broken at random, and anew in each line.
            shuffled = random.permutation(len(line))
            order = shuffled[np.argsort(line[shuffled], kind="stable")]
        line[order] = np.sort(random.standard_normal(len(line)))
    return scores


def _rise_together(lines: Floats) -> bool:
    return bool(np.mean(np.cov(lines)[np.triu_indices(len(lines), 1)] > 0) > _MOST_PAIRS)


def _log_bound(scores: Floats, block: Block) -> float:
    (width, height), values = scores.shape, scores[block.columns][:, block.rows].T
    surprise = max(_surprise(values), _surprise(_mirrored(values)) - len(values) * math.log(2), 0)
    blocks = _log_choices(height, len(block.rows)) + _log_choices(width, len(block.columns))
    # Twice the surprise is a chi-square on 3 degrees of freedom (Wilks); the rows were tried in 2 ways.
    return blocks + math.log(2) - surprise + math.log1p(2 * math.sqrt(surprise / math.pi))


def _surprise(values: Floats) -> float:
    """The log likelihood ratio of free variances for the column means, row effects and residues, against 1."""
    height, width = values.shape
    by_row, by_column, residual = sums_of_squares(values)
    levels = by_column + values.size * values.mean() ** 2
    parts = (levels, width), (by_row, height - 1), (residual, (height - 1) * (width - 1))
    return sum((total - freedom - freedom * math.log(total / freedom)) / 2 for total, freedom in parts if freedom)


def _mirrored(values: Floats) -> Floats:
    """With the rows that run against the block's main pattern turned over, as a product of two patterns needs."""
    pattern = values[np.abs(values).sum(axis=1).argmax()]
    for _round in range(3):
        signs = np.where(values @ pattern < 0, -1.0, 1.0)
        pattern = signs @ values
    return values * signs[:, None]


def _log_choices(length: int, count: int) -> float:
    """The ways to pick `count` of `length` lines, times the counts that could have been picked."""
    return math.lgamma(length + 1) - math.lgamma(count + 1) - math.lgamma(length - count + 1) + math.log(length)
