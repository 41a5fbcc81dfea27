"""Cox's proportional hazards model within strata, and the likelihood ratio test of one more term."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from focalshift.associations.stats.intervals import Z
from focalshift.associations.stats.linear import independent

MOST_STEPS, TOLERANCE, LARGEST_ERROR = 25, 1e-5, 20.0


class Fit(NamedTuple):
    beta: np.ndarray
    error: np.ndarray
    likelihood: float


class Efron:
    """The log partial likelihood and its derivatives, from cumulative sums, with Efron's handling of ties.

    The j-th of d tied events, counted from 0, is compared with all who are at risk, less j / d of each of those d.
    """

    def __init__(self, rank: np.ndarray, x: np.ndarray, event: np.ndarray, stratum: np.ndarray) -> None:
        """`rank` is a whole number in the order of the times. A block is one time in one stratum, latest first."""
        self.x, self.event = x, event
        _, first, self.block = np.unique(stratum * (rank.max() + 1) - rank, return_index=True, return_inverse=True)
        self.start, self.end = (np.searchsorted(stratum[first], stratum[first], side) for side in ("left", "right"))
        self.at = np.sort(self.block[event])
        self.gone = (np.arange(len(self.at)) - np.searchsorted(self.at, self.at)) / np.bincount(self.at)[self.at]

    def loglike(self, beta: np.ndarray) -> float:
        return float((self.x[self.event] @ beta).sum() - np.log(self._at_risk(beta)[0]).sum())

    def score(self, beta: np.ndarray) -> np.ndarray:
        return self.x[self.event].sum(axis=0) - self._at_risk(beta)[1].sum(axis=0)

    def hessian(self, beta: np.ndarray) -> np.ndarray:
        total, mean = self._at_risk(beta)
        hazard, spared = (np.bincount(self.at, share / total, len(self.start)) for share in (1, self.gone))
        running = np.r_[0, np.cumsum(hazard)]
        exposure = (running[self.end] - running[:-1])[self.block] - self.event * spared[self.block]
        return mean.T @ mean - (self.x.T * (np.exp(self.x @ beta) * exposure)) @ self.x

    def _at_risk(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each event, the summed risk of those that it is compared with, and their mean x weighted by risk."""
        terms = np.exp(self.x @ beta)[:, None] * np.column_stack([np.ones(len(self.x)), self.x])
        running = np.vstack([np.zeros(terms.shape[1]), np.cumsum(self._by_block(terms), axis=0)])
        tied = self._by_block(terms * self.event[:, None])[self.at]
        sums = running[self.at + 1] - running[self.start[self.at]] - self.gone[:, None] * tied
        return sums[:, 0], sums[:, 1:] / sums[:, :1]

    def _by_block(self, terms: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(self.block, column) for column in terms.T])


class Cox:
    """The tumours, covariates and strata that several genes are tested on."""

    def __init__(self, time: np.ndarray, event: np.ndarray, covariates: np.ndarray, stratum: np.ndarray) -> None:
        self.rank, self.event, self.stratum = np.unique(time, return_inverse=True)[1] + 1, event, stratum
        within = self._within_strata(covariates)
        self.covariates = within[:, independent(within)]
        self._null = cache(self._fit_without_gene)

    def test(self, altered: np.ndarray) -> dict[str, object] | None:
        """The hazard ratio, Wald's interval and the p-value. None if strata and covariates leave nothing to test."""
        if not independent(self._within_strata(np.column_stack([self.covariates, altered])))[-1]:
            return None
        one_sided = not (self.event[altered].any() and self.event[~altered].any())
        for penalised in (False, True)[one_sided:]:
            null = self._null(penalised)
            if null and (fit := _maximised(self._model(altered, penalised), null.beta, len(null.beta))):
                ratio, low, high = np.exp(fit.beta[-1] + Z * fit.error[-1] * np.array([0, -1, 1]))
                p_value = max(chdtrc(1, max(2 * (fit.likelihood - null.likelihood), 0)), 1e-300)
                interval = {"hazard_ratio": ratio, "hazard_ratio_low": low, "hazard_ratio_high": high}
                return interval | {"p_value": p_value, "penalised": penalised}
        return None

    def _fit_without_gene(self, penalised: bool) -> Fit | None:
        terms = self.covariates.shape[1]
        return _maximised(self._model(np.zeros(len(self.rank)), penalised), np.zeros(terms + 1), terms)

    def _model(self, altered: np.ndarray, penalised: bool) -> Efron:
        """Of the covariates and the gene. Where a side has no events, the estimate is infinite and needs a penalty.

        That multiplies the likelihood by e^b / (1 + e^b)^2 for each term: Greenland and Mansournia's log-F(2, 2)
        prior, as two more strata of two patients, of whom the first has the event.
        """
        x = np.column_stack([self.covariates, altered])
        if penalised:
            x = np.vstack([x, np.kron(np.eye(x.shape[1]), [[1], [0], [0], [1]])])
        added = np.arange(len(x) - len(self.rank))
        rank, event = np.r_[self.rank, 1 + added % 2], np.r_[self.event, added % 2 == 0]
        stratum = np.r_[self.stratum, self.stratum.max() + 1 + added // 2]
        return Efron(rank, x, event, stratum)

    def _within_strata(self, x: np.ndarray) -> np.ndarray:
        means = pd.DataFrame(x).groupby(self.stratum).transform("mean").to_numpy() if x.shape[1] else x
        return np.where(np.abs(x - means) < 1e-12, 0, x - means)


def _maximised(model: Efron, start: np.ndarray, free: int) -> Fit | None:
    """Newton's steps, kept short, in the first `free` terms of the model's likelihood. None if it has no maximum."""
    beta = start.copy()
    with np.errstate(all="ignore"):
        for _ in range(MOST_STEPS):
            score, information = model.score(beta)[:free], -model.hessian(beta)[:free, :free]
            if not np.isfinite(information).all() or (np.linalg.eigvalsh(information) < LARGEST_ERROR**-2).any():
                return None
            covariance = np.linalg.inv(information)
            step = covariance @ score
            beta[:free] += step / np.abs(step).max(initial=1)
            if step @ score < TOLERANCE:
                return Fit(beta, np.sqrt(covariance.diagonal()), model.loglike(beta))
    return None
