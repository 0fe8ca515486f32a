"""An order of the rows that depends on their values alone, so that sorting a sheet changes no result."""

from collections.abc import Iterable

import numpy as np

from clusterbook.arrays import Floats, Ints


def value_order(keys: Iterable[Floats], count: int) -> Ints:
    """Lexicographic order. Each key after the first sorts only the rows that are still tied, which is seldom many."""
    order, tied, group = np.arange(count), np.arange(count), np.zeros(count, np.int64)
    for key in keys:
        values = np.nan_to_num(key[order[tied]], nan=np.inf)
        within = np.lexsort((values, group)) if group.any() else np.argsort(values, kind="stable")
        order[tied], values = order[tied][within], values[within]
        same_as_previous = np.append(False, (values[1:] == values[:-1]) & (group[1:] == group[:-1]))
        still_tied = same_as_previous | np.roll(same_as_previous, -1)
        if not still_tied.any():
            break
        tied, group = tied[still_tied], np.cumsum(~same_as_previous)[still_tied]
    return order
