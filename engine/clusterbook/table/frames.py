"""A DataFrame or a 2-D array as a table."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api import types

from clusterbook.language import _
from clusterbook.refusals import Refusal, folded
from clusterbook.table.model import Column, Kind, Table
from clusterbook.table.values import read_column

TableLike: TypeAlias = pd.DataFrame | Table | ArrayLike


def as_table(data: TableLike) -> Table:
    if isinstance(data, Table):
        return data
    frame = data if isinstance(data, pd.DataFrame) else _as_frame(data)
    names = [str(name) for name in frame.columns]
    keys = [folded(name) for name in names]
    repeated = pd.Index(keys).duplicated(keep=False)
    columns = tuple(
        as_column(f"{name} ({position + 1})" if repeated[position] else name, frame.iloc[:, position])
        for position, name in enumerate(names)
    )
    return Table(columns, frame.index, np.arange(1, len(frame) + 1), np.zeros(len(frame), bool))


def as_column(name: str, series: "pd.Series[Any]") -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        if series.cat.ordered or types.is_numeric_dtype(series.cat.categories):
            codes = series.cat.codes.to_numpy()
            kind = Kind.ORDERED if series.cat.ordered else Kind.TEXT
            return Column(name, kind, np.where(codes < 0, np.nan, codes), tuple(map(str, series.cat.categories)))
    elif types.is_any_real_numeric_dtype(series):
        values = series.to_numpy(np.float64, copy=True, na_value=np.nan)
        values[np.isinf(values)] = np.nan
        return Column(name, Kind.NUMBER, values)
    cells = series.astype(object).where(series.notna(), None).tolist()
    return read_column(name, cells, lambda row: _("row {number}").format(number=row + 1))


def _as_frame(data: ArrayLike) -> pd.DataFrame:
    values = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if values.ndim != 2:
        raise Refusal(_("That is not a table: pass a DataFrame or a 2-D array with one row per case."))
    return pd.DataFrame(values).infer_objects()
