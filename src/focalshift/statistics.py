"""Statistics that several parts need, in NumPy alone: importing scipy.stats takes longer than most analyses."""

import numpy as np


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """The q-values among the m p-values that are not missing: q(i) = min over j >= i of p(j) m / j."""
    tested = np.flatnonzero(~np.isnan(p_values))
    ascending = tested[np.argsort(p_values[tested])]
    scaled = p_values[ascending].astype(float) * (len(tested) / np.arange(1, len(tested) + 1))
    q = np.full(len(p_values), np.nan)
    q[ascending] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def average_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1 along the last axis. Ties share their mean rank, and a missing value has none."""
    order = np.argsort(values, axis=-1)
    ascending = np.take_along_axis(values, order, axis=-1)
    opens_tie = np.ones(values.shape, dtype=bool)
    opens_tie[..., 1:] = ascending[..., 1:] != ascending[..., :-1]
    starts = np.flatnonzero(opens_tie)
    lengths = np.diff(starts, append=values.size)
    shared = starts % max(values.shape[-1], 1) + (lengths + 1) / 2
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, np.repeat(shared, lengths).reshape(values.shape), axis=-1)
    ranks[np.isnan(values)] = np.nan
    return ranks


def log1p_in_place(values: np.ndarray) -> np.ndarray:
    """For the terms of a sum, which need no precision near 0. Without AVX-512, `np.log1p` is several times slower."""
    values += 1
    return np.log(values, out=values)
