"""The default model's evidence, and its two runs as weighted sums."""

from dataclasses import dataclass

import numpy as np

from focalshift.inference.evidence import graded_likelihood
from focalshift.inference.graph import DOWN, NEUTRAL, UP
from focalshift.inference.propagation import Precision
from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.translate import NOISE
from focalshift.shift.runs.observations import Levels, Observations
from focalshift.shift.runs.runs import FULL, Run

# Targets are correlated, so each counts for little; with more, the largest sets of them saturate the beliefs.
STRENGTH = 0.1


@dataclass(frozen=True)
class StandardScores(Observations):
    """`components` has the principal components of expression as columns."""

    components: np.ndarray

    def shift(self, regulators: np.ndarray, targets: np.ndarray, converged: np.ndarray) -> Levels:
        """The targets run less what the regulators run predicts of it, both as standard scores.

        The slope is not negative, and is taken off the principal components, along which any two sets of genes agree.
        """
        regulators, targets = standardised(np.stack([regulators, targets]))
        own = regulators - self.components @ (regulators @ self.components)
        weight = max(float(own @ targets / (own @ own or 1)), 0.0)
        return Levels(regulators, targets, standardised((targets - weight * regulators)[None])[0], weight, converged)


class TreeRun(Run):
    """A run on a tree needs no iteration, and so neither the engine nor the time that it takes to load."""

    def level(self, values: np.ndarray, precision: Precision = FULL) -> tuple[np.ndarray, np.ndarray]:
        """2 m sum(w z): the log odds that belief propagation gives, to first order in the strength m."""
        assert self.side.observation_weights is not None
        filled = np.where(np.isnan(values), 0, values) if np.isnan(values.sum()) else values
        return 2 * STRENGTH * self.side.observation_weights @ filled, np.ones(values.shape[1], bool)

    def neighbour_levels(self, values: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """Exact log odds, from one pass of messages up to the root and one down to each neighbour.

        Only the gene has several parents, in the regulators run, where it is unobserved and so tells them nothing.
        """
        side, tree = self.side, self.side.graph
        below = np.ones((tree.size, 3, values.shape[1]))
        for variable, likelihood in zip(side.observed, graded_likelihood(values, STRENGTH), strict=True):
            below[variable] *= likelihood
        edges = tree.child != side.focus
        parent_of = dict(zip(tree.child[edges].tolist(), tree.parent[edges].tolist(), strict=True))
        tables = dict(zip(parent_of, _child_given_parent(tree.sign[edges], tree.reliability[edges]), strict=True))

        def from_root(variable: int) -> list[int]:
            path = [variable]
            while path[0] in parent_of:
                path.insert(0, parent_of[path[0]])
            return path

        def upward(child: int) -> np.ndarray:
            message = tables[child] @ below[child]
            return message / message[NEUTRAL]

        for child in sorted(parent_of, key=lambda variable: -len(from_root(variable))):
            below[parent_of[child]] *= upward(child)
        levels = np.empty((len(neighbours), values.shape[1]))
        for level, query in zip(levels, side.queries[neighbours].tolist(), strict=True):
            root, *path = from_root(query)
            belief = below[root]
            for child in path:
                belief = below[child] * (tables[child].T @ (belief / upward(child)))
            level[:] = np.log(belief[UP] / belief[DOWN])
        return levels


def _child_given_parent(sign: np.ndarray, reliability: np.ndarray) -> np.ndarray:
    """Edges by the parent's state by the child's: the vote of `FactorGraph`, for a child with one parent."""
    given_expected = NOISE / 2 + (1 - 1.5 * NOISE) * np.eye(3)
    followed = np.where(sign[:, None, None] > 0, given_expected, given_expected[::-1])
    return given_expected[NEUTRAL] + reliability[:, None, None] * (followed - given_expected[NEUTRAL])
