"""Which variables any observation bears on."""

from collections.abc import Sequence

import numpy as np

from focalshift.inference.evidence import MISSING, Discrete, Observed
from focalshift.inference.graph import FactorGraph
from focalshift.inference.topology import reachable


def reached(graph: FactorGraph, evidence: Sequence[Observed], queried: np.ndarray) -> np.ndarray:
    """Queried variables by samples: whether the variable, or one above it, is observed or lies above one that is.

    Every other variable is independent of the sample's evidence.
    """
    live = graph.reliability > 0
    parent, child = graph.parent[live], graph.child[live]
    variables = np.concatenate([kind.variables for kind in evidence])
    known = [kind.states != MISSING if isinstance(kind, Discrete) else ~np.isnan(kind.z) for kind in evidence]
    # What the complete rows reach is found once, which leaves few edges to walk for each sample.
    complete = np.concatenate([kind.all(axis=1) for kind in known])
    above = reachable(np.isin(np.arange(graph.size), variables[complete]), child, parent)
    below = reachable(above, parent, child)
    upward, downward = ~above[parent], ~below[child]
    up, down = (child[upward], parent[upward]), (parent[downward], child[downward])
    variables, partial = variables[~complete], np.concatenate([kind[~kind.all(axis=1)] for kind in known])
    found = np.tile(below[queried], (partial.shape[1], 1))
    for sample in np.flatnonzero(partial.any(axis=0)):
        start = above.copy()
        start[variables[partial[:, sample]]] = True
        found[sample] = reachable(reachable(start, *up) | below, *down)[queried]
    return found.T
