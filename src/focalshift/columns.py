"""The columns of a result's tables."""

from typing import TypeVar

import numpy as np
import pandas as pd

Kind = TypeVar("Kind")
DIGITS = 5
POWERS_OF_TEN = np.array([float(10**n) for n in range(23)])


def typed(kind: Kind, names: str) -> dict[str, Kind]:
    """Columns of one type, from their names with spaces between."""
    return dict.fromkeys(names.split(), kind)


def empty(columns: dict[str, type]) -> pd.DataFrame:
    """A table of these columns without rows."""
    return pd.DataFrame(columns=list(columns)).astype(columns)


def conform(table: pd.DataFrame, columns: dict[str, type]) -> pd.DataFrame:
    """These columns in order: missing text empty, missing numbers NaN, and no more digits than mean something."""
    table, made = table.reindex(columns=list(columns)), {}
    for name, kind in columns.items():
        values = table[name]
        if kind is str:
            text = values if isinstance(values.dtype, pd.StringDtype) else values.astype(object)
            made[name] = text.where(text.notna(), "").astype(str)
        elif kind is float:
            made[name] = _rounded(values.to_numpy(float, na_value=np.nan))
        else:
            made[name] = values.astype(float if values.isna().any() else kind)
    return pd.DataFrame(made, table.index, copy=False)


def places_in(names: pd.Index, column: pd.Series) -> np.ndarray:
    """Each cell's place among the names, or -1. Quick where the column repeats a few values."""
    categorical = isinstance(column.dtype, pd.CategoricalDtype)
    code, distinct = (column.cat.codes.to_numpy(), column.cat.categories) if categorical else pd.factorize(column)
    return np.append(names.get_indexer(distinct), -1)[code]


def _rounded(values: np.ndarray) -> np.ndarray:
    """To DIGITS significant digits, as if printed and read again."""
    with np.errstate(all="ignore"):
        places = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        # Powers of ten are exact up to the 22nd, and then the quotient is the nearest float to the decimal.
        scale = POWERS_OF_TEN[np.nan_to_num(places).clip(0, 22).astype(int)]
        scaled = values * scale
        rounded = np.round(scaled) / scale
        printed = np.isfinite(places) & ((places < 0) | (places > 22) | (np.abs(scaled % 1 - 0.5) < 1e-6))
    rounded[printed] = [float(f"{value:.{DIGITS}g}") for value in values[printed].tolist()]
    return rounded
