"""Synthetic survey answers, for the tests of assignment."""

import numpy as np
import pandas as pd

RATINGS = ["Price?", "Speed*", "Range", "Advice"]
MEASURES = [*RATINGS, "Spend"]
MIXED = [*MEASURES, "Plan", "Size", "Member"]


def respondents(count, seed, gaps=0.0):
    """Three loose groups. Ratings from 1 to 5 make many distances tie."""
    random = np.random.default_rng(seed)
    group = random.integers(3, size=count)
    means = np.array([[4, 2, 2, 3], [2, 4, 3, 2], [3, 3, 4, 5]])[group]
    table = pd.DataFrame(np.clip(random.normal(means, 0.9).round(), 1, 5), columns=RATINGS)
    table["Spend"] = np.exp(random.normal(3 + group, 1)).round(2)
    table["Plan"] = np.array(["Basic", "Plus", "None"])[np.where(random.random(count) < 0.8, group, 0)]
    table["Size"] = random.choice(["S", "M", "L"], count)
    table["Member"] = pd.Series(random.random(count) < 0.2 + 0.3 * group, dtype=object)
    return table.mask(random.random(table.shape) < gaps)
