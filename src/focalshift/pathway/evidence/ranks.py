"""Measurements, genes by tumours, on the scales on which they become evidence."""

import numpy as np
import pandas as pd

from focalshift.inference.evidence import MISSING
from focalshift.statistics import average_ranks


def rank_ratios(values: pd.DataFrame, control: pd.DataFrame | None = None) -> pd.DataFrame:
    """(rank - 1) / (count - 1) over the whole matrix, of each gene less its median in the control or the tumours."""
    medians = (values if control is None else control.reindex(values.index)).T.astype(np.float32).median()
    ratios = values.to_numpy(np.float32) - medians.to_numpy(np.float32)[:, None]
    known = ~np.isnan(ratios)
    ratios[known] = (average_ranks(ratios[known]) - 1) / (known.sum() - 1) if known.sum() > 1 else 0.5
    return pd.DataFrame(ratios, values.index, values.columns, copy=False)


def thirds(ratios: pd.DataFrame | np.ndarray) -> np.ndarray:
    """The state of each rank ratio: 0 below a third, 2 above two thirds, 1 between, and MISSING for NaN."""
    values = np.asarray(ratios)
    states = (values >= 1 / 3).astype(np.int8) + (values > 2 / 3)
    states[np.isnan(values)] = MISSING
    return states


def z_scores(values: pd.DataFrame) -> pd.DataFrame:
    """Each gene less its mean, over its deviation. A gene that does not vary is missing."""
    deviation = values.std(axis=1).where(values.max(axis=1) > values.min(axis=1))
    return values.sub(values.mean(axis=1), axis=0).div(deviation, axis=0).astype(np.float32)
