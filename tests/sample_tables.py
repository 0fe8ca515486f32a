"""Tables that the engine's tests share."""

from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def penguins():
    return pd.read_csv(Path(__file__).parents[1] / "workbook_templates" / "penguins.csv")


def named(values):
    return pd.DataFrame(np.asarray(values, float)).add_prefix("c")


def three_groups(seed=0):
    """Rows 0-39, 40-69 and 70-89 are clusters 1, 2 and 3."""
    centres = np.repeat([[0, 0, 0], [9, 0, 9], [0, 9, 18]], [40, 30, 20], axis=0)
    return named(centres + np.random.default_rng(seed).normal(size=centres.shape))


THREE_GROUPS = [1] * 40 + [2] * 30 + [3] * 20


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def codes(result):
    return [note.code for note in result.notes]


@st.composite
def matrices(draw, tied=None, most_rows=90):
    """Sizes on both sides of a vector's width; `tied` ones hold ratings, full of ties and duplicates."""
    rows, columns = draw(st.integers(8, most_rows)), draw(st.integers(3, 7))
    draws = np.random.default_rng(draw(st.integers(0, 10**6)))
    if draw(st.booleans()) if tied is None else tied:
        return draws.integers(1, 5, (rows, columns)).astype(float)
    return draws.normal(size=(rows, columns))
