"""A large matrix of genes by tumours, taken a block at a time so that it is never copied whole."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from focalshift.execution.threads import in_order

Value = TypeVar("Value")

# So many values, with what is made from them, stay in the processor's cache.
VALUES_AT_ONCE = 2**17
# A cohort's matrices lie in memory tumour by tumour. Fewer genes at a time would be read in runs too short to stream.
FEWEST_GENES = 192
TUMOURS_AT_ONCE = 512


def row_blocks(rows: int, columns: int, fewest: int = 16) -> list[slice]:
    size = max(fewest, VALUES_AT_ONCE // max(columns, 1))
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]


def over_genes(task: Callable[[slice], Value], shape: tuple[int, ...], threads: int) -> Iterator[Value]:
    """The task's value for each block of genes, in order. The blocks do not depend on the number of threads."""
    return in_order(task, row_blocks(shape[0], shape[1], FEWEST_GENES), threads)


def rows_of(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A copy of these rows in float32, row by row in memory, with NaN for the row -1."""
    chosen = np.empty((len(rows), values.shape[1]), np.float32)
    for start in range(0, values.shape[1] if len(values) else 0, TUMOURS_AT_ONCE):
        tumours = slice(start, start + TUMOURS_AT_ONCE)
        chosen[:, tumours] = values[rows, tumours]
    chosen[rows < 0] = np.nan
    return chosen
