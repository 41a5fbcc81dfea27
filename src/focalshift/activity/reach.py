"""Which entities any measurement bears on."""

from collections.abc import Sequence

import numpy as np

from focalshift.inference.evidence import MISSING, Discrete, Observed
from focalshift.inference.graph import FactorGraph
from focalshift.inference.topology import reachable

# Log odds under this change the odds by less than 1%.
FAINT = 0.01


def faint(log_odds: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """The entities that are not measured, and so far from any that is that they hardly move in any tumour."""
    return ~measured & (np.fmax.reduce(log_odds, axis=1) < FAINT) & (np.fmin.reduce(log_odds, axis=1) > -FAINT)


def reached(graph: FactorGraph, evidence: Sequence[Observed], queried: np.ndarray) -> np.ndarray:
    """Queried variables by tumours: whether the variable, or one above it, is measured or lies above one that is.

    Every other variable is independent of the tumour's measurements.
    """
    live = graph.reliability > 0
    parent, child = graph.parent[live], graph.child[live]
    variables = np.concatenate([kind.variables for kind in evidence])
    known = np.concatenate(
        [kind.states != MISSING if isinstance(kind, Discrete) else ~np.isnan(kind.z) for kind in evidence]
    )
    # What the complete rows reach is found once, which leaves few edges to walk for each tumour.
    complete = known.all(axis=1)
    above = reachable(np.isin(np.arange(graph.size), variables[complete]), child, parent)
    below = reachable(above, parent, child)
    upward, downward = ~above[parent], ~below[child]
    up, down = (child[upward], parent[upward]), (parent[downward], child[downward])
    variables, known = variables[~complete], known[~complete]
    found = np.empty((known.shape[1], len(queried)), bool)
    for tumour, measured in enumerate(known.T):
        start = above.copy()
        start[variables[measured]] = True
        found[tumour] = reachable(reachable(start, *up) | below, *down)[queried]
    return found.T
