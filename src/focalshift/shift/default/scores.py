"""The default model's evidence, and its two runs as weighted sums."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from focalshift.inference.beliefs import Beliefs
from focalshift.inference.evidence import graded_likelihood
from focalshift.inference.graph import FactorGraph
from focalshift.inference.propagation import Precision
from focalshift.pathway.evidence.expression import standardised
from focalshift.shift.runs.observations import Levels, Observations
from focalshift.shift.runs.runs import Run

# Targets are correlated, so each counts for little; with more, the largest sets of them saturate the beliefs.
STRENGTH = 0.1


@dataclass(frozen=True)
class StandardScores(Observations):
    """`components` has the principal components of expression as columns."""

    components: np.ndarray

    def likelihood(self, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return graded_likelihood(values, STRENGTH)

    def reader(self, graph: FactorGraph, queried: np.ndarray) -> Callable[[Beliefs], np.ndarray]:
        return Beliefs.log_odds

    def level(self, run: Run, values: np.ndarray, precision: Precision) -> tuple[np.ndarray, np.ndarray]:
        """2 m sum(w z): the log odds that belief propagation gives on a tree, to first order in the strength m."""
        assert run.side.observation_weights is not None
        return 2 * STRENGTH * run.side.observation_weights @ self.filled(values), np.ones(values.shape[1], bool)

    def shift(self, regulators: np.ndarray, targets: np.ndarray, converged: np.ndarray) -> Levels:
        """The targets run less what the regulators run predicts of it, both as standard scores.

        The slope is not negative, and is taken off the principal components, along which any two sets of genes agree.
        """
        regulators, targets = standardised(np.stack([regulators, targets]))
        own = regulators - self.components @ (regulators @ self.components)
        weight = max(float(own @ targets / (own @ own or 1)), 0.0)
        return Levels(regulators, targets, standardised((targets - weight * regulators)[None])[0], weight, converged)
