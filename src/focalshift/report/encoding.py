"""Tables as the page reads them: a line of JSON and then arrays of integers, compressed."""

import gzip
import io
import json
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

# Enough for the page to round a value as the figures do.
DIGITS = 4
# Higher levels take several times as long, to save a tenth.
COMPRESSION = 1


def column(values: pd.Series, digits: int = DIGITS) -> dict[str, Any]:
    """The distinct values, and each row's place among them, or -1 if it is missing. Fractions are rounded."""
    codes, distinct = pd.factorize(
        _rounded(values.to_numpy(float, na_value=np.nan), digits) if types.is_float_dtype(values) else values
    )
    return {"values": distinct.tolist(), "codes": codes.astype(np.min_scalar_type(-1 - len(distinct)))}


def _rounded(values: np.ndarray, digits: int) -> np.ndarray:
    """To significant digits. Counts stay whole, and what is infinite goes missing."""
    values = np.where(np.isfinite(values), values, np.nan)
    size = np.floor(np.log10(np.clip(np.abs(values), 1e-300, None)))
    scale = 10.0 ** np.maximum(digits - 1 - size, 0)
    return np.round(values * scale) / scale


def table(rows: pd.DataFrame, digits: int = DIGITS) -> dict[str, Any]:
    return {str(name): column(values, digits) for name, values in rows.items()}


def packed(data: dict[str, Any]) -> bytes:
    """In the JSON, an array is the place of its first byte, its length, and the bytes of each integer."""
    arrays = io.BytesIO()

    def located(codes: np.ndarray) -> list[int]:
        arrays.write(bytes(-arrays.tell() % codes.itemsize) + codes.tobytes())
        return [arrays.tell() - codes.nbytes, len(codes), codes.itemsize]

    text = json.dumps(data, separators=(",", ":"), allow_nan=False, default=located)
    return gzip.compress(f"{text}\n".encode() + arrays.getbuffer(), COMPRESSION, mtime=0)
