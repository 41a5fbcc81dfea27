"""Summaries of each row of a large matrix with missing values, which is never copied whole."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from focalshift.execution.threads import in_order
from focalshift.pathway.evidence.blocks import row_blocks


class Moments(NamedTuple):
    """Of the known values. The mean and the deviation are NaN in a row that has none."""

    known: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray


def moments(values: np.ndarray, threads: int = 1, of: Callable[[np.ndarray], np.ndarray] = np.asarray) -> Moments:
    """Those of a function `of` the values. Columns are added up in blocks, since each lies together in memory."""
    # Sums are taken about the first column, so that little cancels and a constant row has no deviation at all.
    origin = np.nansum(of(values[:, :1]), axis=1, dtype=float)

    def sums(columns: slice) -> tuple[np.ndarray | int, np.ndarray, np.ndarray]:
        gaps = of(values[:, columns]).astype(float)
        gaps -= origin[:, None]
        known, total = gaps.shape[1], gaps.sum(axis=1)
        if np.isnan(total).any():
            missing = np.isnan(gaps)
            gaps[missing] = 0
            known, total = known - missing.sum(axis=1), gaps.sum(axis=1)
        return known, total, row_products(gaps, gaps)

    known, total, squares = totals = np.zeros((3, len(values)))
    for parts in in_order(sums, row_blocks(*values.T.shape), threads):
        for running, part in zip(totals, parts, strict=True):
            running += part
    divisor = np.where(known > 0, known, np.nan)
    mean = total / divisor
    return Moments(known.astype(int), origin + mean, np.sqrt((squares / divisor - mean**2).clip(min=0)))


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
