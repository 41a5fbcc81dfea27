"""Work on a column's distinct values, and on integers that stand for them, in place of work on every row."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def distinct(values: pd.Series) -> list[Any]:
    """In the order in which they first appear, without what is missing."""
    return _factorized(values)[1]


def each_distinct(values: pd.Series, convert: Callable[[Any], Any], dtype: Any = object) -> pd.Series:
    """Convert each distinct value once. What is missing stays missing."""
    codes, found = _factorized(values)
    converted = np.array([*map(convert, found), None], dtype=dtype)
    return pd.Series(converted[codes], index=values.index, dtype=dtype, copy=False)


def each_text(values: pd.Series, convert: Callable[[str], str | None] = str) -> pd.Series:
    """As `each_distinct`, into pandas' own type for text, which takes far less memory."""
    codes, found = _factorized(values)
    converted = pa.array([*map(convert, found), None], pa.large_string()).to_pandas()
    return pd.Series(converted.array.take(codes), values.index, converted.dtype, copy=False)


def each_category(
    values: pd.Series, convert: Callable[[str], str | None] = str, dtype: pd.CategoricalDtype | None = None
) -> pd.Series:
    """As `each_distinct`, into the categories of `dtype`, or else into those that are found, in order."""
    codes, found = _factorized(values)
    converted = list(map(convert, found))
    if dtype is None:
        dtype = categories(sorted({each for each in converted if each is not None}))
    places = np.append(dtype.categories.get_indexer(pd.Index(converted, dtype=object)), -1)
    return pd.Series(pd.Categorical.from_codes(places[codes], dtype=dtype, validate=False), values.index, copy=False)


def categories(names: Iterable[str]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(list(names), dtype=object))


def _factorized(values: pd.Series) -> tuple[np.ndarray, list[Any]]:
    codes, found = pd.factorize(values)
    return codes, found.to_numpy(object).tolist()


def row_keys(*columns: pd.Series | np.ndarray) -> np.ndarray:
    """An integer for each row, which compares as the row does: column by column, with what is missing first.

    A categorical column compares in the order of its categories.
    """
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        ranks = _ranks(column)
        size = int(ranks.max(initial=0)) + 1
        if (int(keys.max(initial=0)) + 1) * size >= 2**63:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * size + ranks
    return keys


def row_order(*columns: pd.Series | np.ndarray) -> np.ndarray:
    """The positions that sort the rows as `row_keys` does. Equal rows stay in their order."""
    return np.argsort(row_keys(*columns, np.arange(len(columns[0]))))


def repeated(keys: np.ndarray) -> np.ndarray:
    """Whether another row has the same key."""
    return pd.Index(keys, copy=False).duplicated(keep=False)


def _ranks(column: pd.Series | np.ndarray) -> np.ndarray:
    """Whole numbers from 0 to below 2^32, in the values' order, with gaps where closing them would take a sort."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.asarray(pd.Categorical(column).codes, np.int64) + 1
    if column.dtype.kind not in "biuf":
        return pd.factorize(column, sort=True)[0] + 1
    values = np.asarray(column)
    if values.dtype.kind == "f":
        values = np.fmax(values, np.fmin.reduce(values, initial=0) - 1)
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    if high - low < 2**32 and np.array_equal(whole := values.astype(np.int64), values):
        return whole - int(low)
    return np.unique(values, return_inverse=True)[1]
