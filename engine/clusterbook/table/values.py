"""Settles what a column of loose values holds."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from clusterbook.table.model import Column, Kind


def read_column(name: str, cells: Sequence[object], locate: Callable[[int], str]) -> Column:
    """`cells` has None where empty; `locate` names the cell at a position, for notes."""
    series = pd.Series(cells, dtype=object)
    match pd.api.types.infer_dtype(series, skipna=True):
        case "floating" | "integer" | "mixed-integer-float" | "empty":
            return Column(name, Kind.NUMBER, series.to_numpy(np.float64, na_value=np.nan))
        case "boolean":
            return Column(name, Kind.BOOLEAN, series.to_numpy(np.float64, na_value=np.nan), ("FALSE", "TRUE"))
        case "datetime" | "date":
            days = (pd.to_datetime(series) - pd.Timestamp(0)) / pd.Timedelta(days=1)
            return Column(name, Kind.DATE, days.to_numpy(np.float64))
    codes, levels = pd.factorize(series.map(str, na_action="ignore"), sort=True)
    return Column(name, Kind.TEXT, np.where(codes < 0, np.nan, codes), tuple(levels))
