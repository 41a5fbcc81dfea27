"""Least squares."""

import numpy as np
from scipy.special import stdtr, stdtrit

from focalshift.associations.stats.intervals import LEVEL


def difference(x: np.ndarray, y: np.ndarray) -> tuple[float, ...]:
    """The first column's coefficient, its interval and its p-value, where groups may differ in spread.

    The variance is the larger of the classical one and HC2, and the degrees of freedom are Satterthwaite's for
    tumours of equal variance: (sum w^2)^2 / sum w^4 - 1, where the coefficient is sum w y.
    """
    solver = np.linalg.pinv(x)
    weight, residual, free = solver[0], y - x @ (solver @ y), len(y) - x.shape[1]
    unexplained = np.maximum(1 - np.einsum("ij,ji->i", x, solver), 1e-9)
    variance = max((weight**2 * residual**2 / unexplained).sum(), (weight @ weight) * (residual @ residual) / free)
    freedom = np.clip((weight @ weight) ** 2 / (weight**4).sum() - 1, 1, free)
    value, error = weight @ y, max(np.sqrt(variance), 1e-12)
    reach = error * stdtrit(freedom, (1 + LEVEL) / 2)
    return value, value - reach, value + reach, max(2 * stdtr(freedom, -abs(value) / error), 1e-300)


def independent(x: np.ndarray) -> np.ndarray:
    """Whether each column adds anything to those before it."""
    gram, kept = x.T @ x, np.zeros(x.shape[1], bool)
    scale = gram.diagonal().copy()
    for j in range(len(kept)):
        if gram[j, j] > 1e-9 * scale[j]:
            kept[j], gram = True, gram - np.outer(gram[j], gram[j]) / gram[j, j]
    return kept
