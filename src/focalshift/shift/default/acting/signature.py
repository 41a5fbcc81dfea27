"""An event's signature, learned from its other tumours: how much each tumour looks like one that has it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import norm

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
        trained = [comparison, *(comparison.among(fold != number) for number in range(FOLDS))]
        contrasts = np.column_stack([training.contrast for training in trained]).astype(np.float32)
        effects = (self.scores @ contrasts).T * (~self.withheld / self.deviations)
        fits = [self._fit(training, own) for training, own in zip(trained, effects, strict=True)]
        return replace(fits[0], scores=np.choose(fold + 1, [fit.scores for fit in fits]))

    def _fit(self, training: Comparison, effects: np.ndarray) -> Signature:
        """A sum of the priors and one score of genes, each weighted by its effect d in deviations, shrunk.

        A prior keeps d (1 - 1 / t^2). The genes are a shrunken centroid: each keeps d (1 - LEAST_T / |t|),
        and beside a prior their score counts only as far as the sum of these squared exceeds what noise would give.
        """
        error = np.linalg.norm(training.contrast)
        least = max(LEAST_T * error, np.sort(np.abs(effects))[-min(MOST_GENES + 1, len(effects))])
        picked = np.flatnonzero(np.abs(effects) > least)
        shrunk = effects[picked] - least * np.sign(effects[picked])
        weights = shrunk / self.deviations[picked]
        centroid = weights @ self.scores[picked]
        limit = least / error
        by_chance = 2 * len(effects) * error**2 * ((1 + limit**2) * norm.sf(limit) - limit * norm.pdf(limit))
        trust = max(shrunk @ shrunk - by_chance, 0) / (centroid[training.controls].var() or 1)
        prior = self.priors @ training.contrast
        prior *= np.maximum(1 - error**2 / np.maximum(prior**2, 1e-12), 0)
        # Were some folds to score every tumour 0, the controls' quartiles would make the other folds' look extreme.
        trust = trust if prior.any() else 1.0
        scores = prior @ self.priors + trust * centroid
        centre, scale = scores[training.controls].mean(), scores[training.controls].std() or 1
        gene_weights = np.zeros(len(effects))
        gene_weights[picked] = trust * weights / scale
        return Signature((scores - centre) / scale, gene_weights, prior / scale, centre / scale)
