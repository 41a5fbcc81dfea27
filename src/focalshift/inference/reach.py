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
    known = np.concatenate(
        [kind.states != MISSING if isinstance(kind, Discrete) else ~np.isnan(kind.z) for kind in evidence]
    )
    # What the complete rows reach is found once, which leaves few edges to walk for each sample.
    complete = known.all(axis=1)
    above = reachable(np.isin(np.arange(graph.size), variables[complete]), child, parent)
    below = reachable(above, parent, child)
    upward, downward = ~above[parent], ~below[child]
    up, down = (child[upward], parent[upward]), (parent[downward], child[downward])
    variables, known = variables[~complete], known[~complete]
    found = np.empty((known.shape[1], len(queried)), bool)
    for sample, seen in enumerate(known.T):
        start = above.copy()
        start[variables[seen]] = True
        found[sample] = reachable(reachable(start, *up) | below, *down)[queried]
    return found.T
