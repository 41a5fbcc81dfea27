"""An event's signature, learned from its other tumours: how much each tumour looks like one that has it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from focalshift.execution.seeds import stream
from focalshift.shift.separation import Comparison, stratified_folds

FOLDS = 10
LEAST_T = 2.5
MOST_GENES = 200


@dataclass(frozen=True)
class Signature:
    """`scores` are in deviations of the controls, each from a fit without that tumour.

    The fit to all tumours is `gene_weights @ scores + prior_weights @ priors - offset`.
    """

    scores: np.ndarray
    gene_weights: np.ndarray
    prior_weights: np.ndarray
    offset: float


class Training:
    """The fits of one signature. Every array has a row for the fit to all tumours, and one without each `fold`.

    `priors` has rows of standard scores that are expected to matter, such as the shift, and so need not be picked.
    """

    def __init__(self, comparison: Comparison, priors: np.ndarray, seed: int, name: str) -> None:
        self.fold = stratified_folds(comparison, FOLDS, stream(seed, "signature", name))
        fits = comparison.among(self.fold != np.arange(-1, FOLDS)[:, None])
        self.contrast, self.controls, self.priors = fits.contrast, fits.controls, priors


@dataclass(frozen=True)
class Learner:
    """`scores` is genes by tumours, with their `deviations`. The genes in `withheld` are not used."""

    scores: np.ndarray
    deviations: np.ndarray
    withheld: np.ndarray

    def learn(self, trainings: Sequence[Training]) -> list[Signature]:
        """Several at once, since reading the scores takes most of the time."""
        effects = np.vstack([training.contrast for training in trainings], dtype=np.float32) @ self.scores.T
        effects *= ~self.withheld / self.deviations
        return list(map(self._signature, trainings, np.split(effects, len(trainings))))

    def _signature(self, training: Training, effects: np.ndarray) -> Signature:
        """A sum of the priors and one score of genes, each weighted by its effect d in deviations, shrunk.

        A prior keeps d (1 - 1 / t^2).
        """
        error = np.linalg.norm(training.contrast, axis=1, keepdims=True)
        weights, excess = self._centroids(effects, error)
        centroid = weights @ self.scores
        prior = training.contrast @ training.priors.T
        prior *= np.maximum(1 - error**2 / np.maximum(prior**2, 1e-12), 0)
        # Were some folds to score every tumour 0, the controls' quartiles would make the other folds' look extreme.
        trust = np.where(prior.any(axis=1), excess / _moments(centroid, training.controls)[1] ** 2, 1)
        scores = prior @ training.priors + trust[:, None] * centroid
        centre, scale = _moments(scores, training.controls)
        held_out = np.choose(training.fold + 1, (scores - centre[:, None]) / scale[:, None])
        return Signature(
            held_out, trust[0] * weights[[0]].toarray()[0] / scale[0], prior[0] / scale[0], centre[0] / scale[0]
        )

    def _centroids(self, effects: np.ndarray, error: np.ndarray) -> tuple[csr_array, np.ndarray]:
        """The genes' weights in a shrunken centroid, in which each keeps d (1 - LEAST_T / |t|).

        Also how far the sum of these squared exceeds what noise would give: beside a prior, only that much counts.
        """
        sizes, last = np.abs(effects), -min(MOST_GENES + 1, len(self.scores))
        least = np.maximum(LEAST_T * error[:, 0], np.partition(sizes, last)[:, last])
        fits, genes = np.divmod(np.flatnonzero(sizes > least[:, None]), len(self.scores))
        shrunk = np.copysign(sizes[fits, genes] - least[fits], effects[fits, genes])
        limit = least / error[:, 0]
        tail = (1 + limit**2) * ndtr(-limit) - limit * np.exp(-(limit**2) / 2) / np.sqrt(2 * np.pi)
        excess = np.bincount(fits, shrunk**2, len(least)) - 2 * len(self.scores) * error[:, 0] ** 2 * tail
        weights = (shrunk / self.deviations[genes]).astype(self.scores.dtype)
        return csr_array(
            (weights, genes, np.searchsorted(fits, np.arange(len(least) + 1))), effects.shape
        ), excess.clip(min=0)


def _moments(rows: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's mean and deviation in its own mask, with 1 for a deviation of 0."""
    deviation = rows.std(axis=1, where=among, dtype=float)
    return rows.mean(axis=1, where=among, dtype=float), np.where(deviation > 0, deviation, 1)
