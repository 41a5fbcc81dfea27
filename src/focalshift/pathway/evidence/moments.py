"""Summaries of each row of a large matrix with missing values, which is never copied whole."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

# So many values, with what is made from them, stay in the processor's cache.
VALUES_AT_ONCE = 2**16
FEWEST_ROWS = 64


class Moments(NamedTuple):
    """Of the known values. The mean and the deviation are NaN in a row that has none."""

    known: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    size = max(FEWEST_ROWS, VALUES_AT_ONCE // max(columns, 1))
    return (slice(start, start + size) for start in range(0, max(rows, 1), size))


def moments(values: np.ndarray) -> Moments:
    parts = [_of_block(values[block]) for block in row_blocks(*values.shape)]
    return Moments(*map(np.concatenate, zip(*parts, strict=True)))


def _of_block(values: np.ndarray) -> Moments:
    centred = values.astype(float)
    known, mean = centre(centred)
    divisor = np.where(known > 0, known, np.nan)
    return Moments(known, np.where(known > 0, mean, np.nan), np.sqrt(row_products(centred, centred) / divisor))


def centre(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In place, each row loses its mean and what is missing becomes 0. Returns the rows' counts and means."""
    known, total = np.full(len(values), values.shape[1]), values.sum(axis=1)
    missing = np.isnan(values) if np.isnan(total).any() else None
    if missing is not None:
        values[missing] = 0
        known, total = known - missing.sum(axis=1), values.sum(axis=1)
    mean = (total / np.maximum(known, 1)).astype(values.dtype)
    values -= mean[:, None]
    if missing is not None:
        values[missing] = 0
    return known, mean


def row_products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The scalar product of each row with the same row of the other matrix."""
    return np.einsum("ij,ij->i", left, right)
