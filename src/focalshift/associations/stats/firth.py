"""Firth's logistic regression, whose estimates stay finite when a group has no altered tumour.

It maximises l(b) + log det(X'WX) / 2 (Firth 1993). The test and the interval come from the profile of that
penalised likelihood (Heinze and Schemper 2002).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri, expit

from focalshift.associations.stats.intervals import LEVEL

TOLERANCE, MOST_STEPS, LONGEST_STEP = 1e-7, 200, 4.0


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float


class _Point(NamedTuple):
    beta: np.ndarray
    likelihood: float
    score: np.ndarray
    information: np.ndarray


def firth(x: np.ndarray, altered: np.ndarray, total: np.ndarray) -> Estimate:
    """The log odds ratio of the first column of x, whose rows each stand for `total` tumours. The second is 1."""

    def at(beta: np.ndarray) -> _Point:
        eta = x @ beta
        p = expit(eta)
        weight = total * p * expit(-eta)
        information = (x.T * weight) @ x
        leverage = weight * np.einsum("ij,ij->i", x @ np.linalg.inv(information), x)
        likelihood = altered @ eta - total @ np.logaddexp(0, eta) + np.linalg.slogdet(information)[1] / 2
        return _Point(beta, likelihood, (altered - total * p + leverage * (0.5 - p)) @ x, information)

    def climb(point: _Point, free: slice) -> _Point:
        for _ in range(MOST_STEPS):
            step = np.zeros(x.shape[1])
            step[free] = np.linalg.solve(point.information[free, free], point.score[free])
            if step @ point.score < TOLERANCE:
                break
            step /= max(1, np.abs(x @ step).max() / LONGEST_STEP)
            # A step must gain a fair part of what it promises, or sparse data make it swing from side to side.
            while (ahead := at(point.beta + step)).likelihood < point.likelihood + step @ point.score / 4 - 1e-9:
                step /= 2
            point = ahead
        return point

    def profile(value: float, near: _Point) -> _Point:
        drift = np.linalg.solve(near.information[1:, 1:], near.information[1:, 0]) * (value - near.beta[0])
        return climb(at(np.r_[value, near.beta[1:] - drift]), slice(1, None))

    def bound(side: int) -> float:
        """Newton's method on the profile, from Wald's bound."""
        point, value = best, best.beta[0] + side * np.sqrt(2 * drop * np.linalg.inv(best.information)[0, 0])
        for _ in range(MOST_STEPS):
            point = profile(value, point)
            step = (point.likelihood - best.likelihood + drop) / max(-side * point.score[0], 1e-9)
            value += side * np.clip(step, -abs(value - best.beta[0]) / 2, LONGEST_STEP)
            if abs(step) < 3e-3:
                break
        return value

    start, drop = np.zeros(x.shape[1]), chdtri(1, 1 - LEVEL) / 2
    start[1] = np.log((altered.sum() + 0.5) / ((total - altered).sum() + 0.5))
    null = climb(at(start), slice(1, None))
    best = climb(null, slice(None))
    p_value = chdtrc(1, max(2 * (best.likelihood - null.likelihood), 0))
    return Estimate(best.beta[0], bound(-1), bound(1), max(p_value, 1e-300))
