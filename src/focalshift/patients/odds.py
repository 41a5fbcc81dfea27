"""The odds that an alteration is a driver, learned from how often its like is seen.

Where `expected` passengers fall at a rate u, and drivers at x times that, the count is Poisson(expected u (1 + x)).
u is gamma with mean 1, and x log-normal. The odds of one more alteration there are E[u x] / E[u], given the count.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from focalshift.statistics import log1p_in_place

LOG_MULTIPLES = np.arange(-9, 12.1, 0.35)
MULTIPLES = np.exp(LOG_MULTIPLES)


@dataclass(frozen=True)
class Odds:
    """For each alteration, `weights` of x = `centre` times MULTIPLES."""

    centre: np.ndarray
    weights: np.ndarray

    @classmethod
    def around(cls, mean: np.ndarray, spread: np.ndarray | float) -> Self:
        spreads, which = np.unique(np.broadcast_to(spread, mean.shape), return_inverse=True)
        return cls(mean, _log_normal(LOG_MULTIPLES, spreads[:, None])[which])

    def log_likelihood(self, count: np.ndarray, expected: np.ndarray, size: float) -> np.ndarray:
        """Of the negative binomial at each x, up to a term without x, u or `expected`."""
        mean = expected[:, None] * (1 + self.centre[:, None] * MULTIPLES) + 1e-12
        return np.asarray(count[:, None] * np.log(mean) - (count[:, None] + size) * log1p_in_place(mean / size))

    def given(self, count: np.ndarray, expected: np.ndarray, size: float) -> Self:
        log = self.log_likelihood(count, expected, size) + np.log(self.weights + 1e-300)
        weights = np.exp(log - log.max(axis=1, keepdims=True))
        return type(self)(self.centre, weights / weights.sum(axis=1, keepdims=True))

    def of_part(self, ratio: np.ndarray, spread: np.ndarray) -> Self:
        """x for a part, such as one change of a residue, which is `ratio` times the whole's on average."""
        weights = np.empty_like(self.weights)
        for value in np.unique(spread):
            step = _log_normal(LOG_MULTIPLES - LOG_MULTIPLES[:, None], value)
            weights[spread == value] = self.weights[spread == value] @ step
        return type(self)(self.centre * ratio, weights)

    def of_next(self, count: np.ndarray, expected: np.ndarray, size: float) -> np.ndarray:
        """E[u x] / E[u]. Since E[u | x] is proportional to 1 / (size + mean), it is E[x] with one added to the size."""
        x = self.centre[:, None] * MULTIPLES
        weights = self.given(count, expected, size).weights / (size + expected[:, None] * (1 + x))
        return np.asarray((weights * x).sum(axis=1) / weights.sum(axis=1))


def _log_normal(log: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Weights of multiples whose mean is 1, along the last axis."""
    density = np.exp(-0.5 * (log / spread + spread / 2) ** 2)
    return np.asarray(density / density.sum(axis=-1, keepdims=True))


def probability(odds: np.ndarray) -> np.ndarray:
    return np.asarray(odds / (1 + odds))
