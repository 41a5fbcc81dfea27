"""How far the shift separates altered tumours from controls."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from focalshift.statistics import average_ranks

# An alteration of which the covariates leave a smaller share unexplained cannot be told from them.
LEAST_FREE = 0.02
# Less than this share of a sum of squares is rounding.
ROUNDING = 1e-5
FEWEST_FREEDOM = 5
# Mean squares: what keeps Cholesky's method going on dependent columns, and what it then leaves of one at most.
RIDGE, DEPENDENT = 1e-12, 1e-9


@dataclass(frozen=True)
class Separation:
    """The altered tumours' mean less that of the controls, with its standard error; one entry for each row."""

    effect: np.ndarray
    error: np.ndarray

    @property
    def m_sep(self) -> np.ndarray:
        return ratio(self.effect, self.error)


class Comparison:
    """Least squares of a value on the alteration and covariates. Without any, m_sep is Student's t.

    Tumours are the last axis of every array. Masks with a row for each of several events make a stack of comparisons,
    each computed as it would be alone. `values` then have a row for each, and `rows` are shared by all.
    """

    def __init__(self, altered: np.ndarray, controls: np.ndarray, *covariates: np.ndarray) -> None:
        """Each of `covariates` has rows, or in a stack may have rows for each event. They need not be independent."""
        self.altered, self.controls, self.included, self.covariates = altered, controls, altered | controls, covariates
        blocks = [self.included[..., None, :], *covariates, altered[..., None, :]]
        design = np.empty((*altered.shape[:-1], sum(block.shape[-2] for block in blocks), altered.shape[-1]))
        start, included = 0, blocks[0].astype(float)
        for block in blocks:
            np.multiply(block, included, out=design[..., start : (start := start + block.shape[-2]), :])
        # Orthonormal rows, zero in the tumours left out, and with the alteration's own part last.
        self._basis, lengths = _orthonormal(design)
        self._length = lengths[..., -1:]
        n_altered, n_controls = altered.sum(axis=-1), controls.sum(axis=-1)
        rank = np.sum(lengths[..., :-1] ** 2 > DEPENDENT * altered.shape[-1], axis=-1)
        self.freedom = np.maximum(n_altered + n_controls - rank - 1, 1)
        unadjusted = n_altered * n_controls / np.maximum(n_altered + n_controls, 1)
        self.confounded = (lengths[..., -1] ** 2 <= LEAST_FREE * unadjusted) | (unadjusted == 0)
        self.testable = ~self.confounded & (self.freedom >= FEWEST_FREEDOM)

    def __getitem__(self, event: int) -> "Comparison":
        covariates = (block[event] if block.ndim == 3 else block for block in self.covariates)
        return Comparison(self.altered[event], self.controls[event], *covariates)

    @property
    def contrast(self) -> np.ndarray:
        """The weights of the tumours whose sum is the effect."""
        return self._basis[..., -1, :] / self._length

    def among(self, tumours: np.ndarray) -> "Comparison":
        return Comparison(self.altered & tumours, self.controls & tumours, *self.covariates)

    def given(self, *covariates: np.ndarray) -> "Comparison":
        return Comparison(self.altered, self.controls, *self.covariates, *covariates)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """What neither the covariates nor the alteration explain; 0 in the tumours left out."""
        return values * self.included - (values[..., None, :] @ _transposed(self._basis) @ self._basis)[..., 0, :]

    def separation(self, rows: np.ndarray) -> Separation:
        parts, left, total = self._split(rows)
        variance = np.maximum(left, ROUNDING * total) / self.freedom[..., None]
        return Separation(parts[..., -1, :] / self._length, np.sqrt(variance) / self._length)

    def m_sep(self, values: np.ndarray) -> Any:
        return self.separation(values[..., None, :]).m_sep[..., 0][()]

    def further_t(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The t that each of the rows would have as one more covariate of the values."""
        residuals = self.residuals(values)[..., None, :]
        _, left, total = self._split(rows)
        scale = np.sqrt(np.where(left > LEAST_FREE * total, left, 0) * np.sum(residuals**2, axis=-1))
        correlation = ratio((residuals.astype(rows.dtype) @ rows.T)[..., 0, :], scale)
        return correlation * np.sqrt((self.freedom[..., None] - 1) / np.maximum(1 - correlation**2, ROUNDING))

    def length_in_controls(self, rows: np.ndarray) -> np.ndarray:
        """The length of each row's residuals in the controls: what the altered tumours, who are few, leave of it."""
        parts, left, total = self._split(rows)
        for event in np.ndindex(self.altered.shape[:-1]):
            altered = self.altered[event].nonzero()[0]
            residuals = rows.T[altered] - self._basis[event][:, altered].T.astype(rows.dtype) @ parts[event]
            left[event] -= np.einsum("ij,ij->j", residuals, residuals)
        return np.sqrt(np.where(left > ROUNDING * total, left, 0))

    def adjusted(self, values: np.ndarray) -> np.ndarray:
        """Every tumour's value less the covariates' part in it. Not for a stack."""
        covariates = np.vstack([np.empty((0, len(values))), *self.covariates]).T
        centred = covariates - covariates[self.included].mean(axis=0)
        design = np.column_stack([np.ones(len(values)), self.altered, centred])[self.included]
        slopes = np.linalg.lstsq(design, values[self.included], rcond=1e-8)[0]
        return values - centred @ slopes[2:]

    def _split(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows' coordinates in the basis, as columns; the sums of squares that these leave; and the whole sums."""
        columns = _transposed(rows)
        parts = self._basis.astype(rows.dtype, copy=False) @ columns
        total = (self.included[..., None, :].astype(rows.dtype) @ np.square(columns))[..., 0, :].astype(float)
        return parts, total - np.einsum("...ij,...ij->...j", parts, parts, dtype=float), total


def _transposed(rows: np.ndarray) -> np.ndarray:
    return rows.swapaxes(-1, -2)


def _orthonormal(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each row adds to those before it, of length 1 or else 0, and the length that this had.

    It is L^-1 X, where L L' = X X' is Cholesky's decomposition.
    """
    count, tumours = rows.shape[-2:]
    lower = np.linalg.cholesky(rows @ _transposed(rows) + RIDGE * tumours * np.eye(count))
    lengths = lower.diagonal(axis1=-2, axis2=-1)
    return (np.linalg.inv(lower) * (lengths**2 > DEPENDENT * tumours)[..., None]) @ rows, lengths


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.inf)


def auroc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The chance that a positive exceeds a negative, with ties as halves."""
    ranks = average_ranks(np.concatenate([positives, negatives]))[: len(positives)]
    return float((ranks.mean() - (len(positives) + 1) / 2) / len(negatives))


def normal_score(t: Any, freedom: Any) -> Any:
    """The standard normal value with the same tail as Student's t."""
    return -np.sign(t) * ndtri(np.maximum(stdtr(freedom, -np.abs(t)), 1e-300))


def two_sided(z: Any) -> Any:
    return 2 * ndtr(-np.abs(z))


def stratified_folds(comparison: Comparison, folds: int, random: np.random.Generator) -> np.ndarray:
    """Each tumour's fold, or -1 if it is left out. Altered tumours and controls are each dealt evenly."""
    order = np.concatenate(
        [random.permutation(np.flatnonzero(group)) for group in (comparison.altered, comparison.controls)]
    )
    fold = np.full(len(comparison.altered), -1)
    fold[order] = np.arange(len(order)) % folds
    return fold
