"""An event's signature, learned from its other tumours: how much each tumour looks like one that has it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from focalshift.execution.seeds import stream
from focalshift.shift.separation import Comparison, dealt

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


@dataclass(frozen=True)
class Learner:
    """`scores` is genes by tumours, with their `deviations`. The genes in `withheld` are not used.

    `priors` has rows of standard scores that are expected to matter, such as the shift, and so need not be picked.
    """

    scores: np.ndarray
    deviations: np.ndarray
    withheld: np.ndarray
    priors: np.ndarray

    def learn(self, comparison: Comparison, seed: int, name: str) -> Signature:
        fold = dealt(comparison, FOLDS, stream(seed, "signature", name))
        # The first fit is to all tumours, and each other leaves out a fold.
        trained = comparison.among((fold != np.arange(-1, FOLDS)[:, None]) & comparison.included)
        contrasts = trained.contrast
        effects = (contrasts.astype(np.float32) @ self.scores.T) * (~self.withheld / self.deviations)
        fits = [self._fit(*each) for each in zip(contrasts, trained.controls, effects, strict=True)]
        return replace(fits[0], scores=np.choose(fold + 1, [fit.scores for fit in fits]))

    def _fit(self, contrast: np.ndarray, controls: np.ndarray, effects: np.ndarray) -> Signature:
        """A sum of the priors and one score of genes, each weighted by its effect d in deviations, shrunk.

        A prior keeps d (1 - 1 / t^2). The genes are a shrunken centroid: each keeps d (1 - LEAST_T / |t|),
        and beside a prior their score counts only as far as the sum of these squared exceeds what noise would give.
        """
        error = np.linalg.norm(contrast)
        sizes, last = np.abs(effects), -min(MOST_GENES + 1, len(effects))
        least = max(LEAST_T * error, np.partition(sizes, last)[last])
        picked = np.flatnonzero(sizes > least)
        shrunk = effects[picked] - least * np.sign(effects[picked])
        weights = shrunk / self.deviations[picked]
        centroid = weights @ self.scores[picked]
        limit = least / error
        density = np.exp(-(limit**2) / 2) / np.sqrt(2 * np.pi)
        by_chance = 2 * len(effects) * error**2 * ((1 + limit**2) * ndtr(-limit) - limit * density)
        trust = max(shrunk @ shrunk - by_chance, 0) / (centroid[controls].var() or 1)
        prior = self.priors @ contrast
        prior *= np.maximum(1 - error**2 / np.maximum(prior**2, 1e-12), 0)
        # Were some folds to score every tumour 0, the controls' quartiles would make the other folds' look extreme.
        trust = trust if prior.any() else 1.0
        scores = prior @ self.priors + trust * centroid
        centre, scale = scores[controls].mean(), scores[controls].std() or 1
        gene_weights = np.zeros(len(effects))
        gene_weights[picked] = trust * weights / scale
        return Signature((scores - centre) / scale, gene_weights, prior / scale, centre / scale)
