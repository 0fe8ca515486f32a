"""BiMax: blocks of ones that no further row or column can join, after each column is cut into high and low.

Prelić et al. (2006), A systematic comparison and evaluation of biclustering methods for gene expression data,
Bioinformatics 22. Of all such blocks, each step takes the one that covers the most cells not yet covered.
"""

from functools import partial

import numpy as np

from clusterbook.arrays import Floats
from clusterbook.biclustering.bicliques import best_biclique
from clusterbook.biclustering.blocks import Block, Fit
from clusterbook.language import _
from clusterbook.notes import note
from clusterbook.parallel import run_one
from clusterbook.settings.biclustering import BiclusterSettings


def bimax(matrix: Floats, k: int, settings: BiclusterSettings, seed: int) -> Fit:
    ones = matrix > (0 if is_binary(matrix) else np.quantile(matrix, settings.quantile, axis=0))
    fresh, blocks, exhaustive = ones.copy(), list[Block](), True
    while len(blocks) < k:
        search = partial(best_biclique, ones, fresh, settings.min_rows, settings.min_columns)
        block, proven = run_one(search, _("Looking for bicluster {number}").format(number=len(blocks) + 1))
        exhaustive &= proven
        if block is None:
            break
        blocks.append(block)
        fresh[block.cells] = False
    text = _("The search reached its limit of steps: every block is maximal, but a larger one may exist.")
    return Fit(blocks, notes=[] if exhaustive else [note("search_bounded", text)])


def is_binary(matrix: Floats) -> bool:
    return bool(((matrix == 0) | (matrix == 1)).all())
