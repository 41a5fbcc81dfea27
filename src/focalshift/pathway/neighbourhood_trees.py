"""The default neighbourhood: trees of the most reliable paths, on which one sweep is exact."""

import numpy as np

from focalshift.pathway.neighbourhood import (
    ACTIVE,
    MRNA,
    Digraph,
    Neighbourhood,
    Paths,
    Side,
    Tree,
    Wiring,
    paths_within,
)
from focalshift.pathway.reliability import for_paths

WEAKEST_PATH = 1e-4  # the best path to a target must reach this
WEAKEST_SHARE = 0.01  # and each other path this share of the best
MOST_TARGETS = 500
MOST_REGULATORS = 30
NONE = np.empty(0, int)


class Trees:
    """Grows each gene's trees. `measured` is levels by entities."""

    def __init__(self, wiring: Wiring, measured: np.ndarray) -> None:
        self.wiring, self.measured, self.reliability = wiring, measured, for_paths(wiring)
        self._usable = ~wiring.transcribes | measured[MRNA, wiring.target]
        self._graph = self._graph_of(self._usable)
        # Most genes have no path that could count, and need no search.
        nearest = self._graph.length_to_nearest(wiring.size + np.arange(wiring.size))
        self._may_have_targets = np.exp(-nearest) >= WEAKEST_PATH / 2
        # The most reliable edge from each parent, sorted by the child and then from the most reliable down.
        edges = np.lexsort((-self.reliability, wiring.target))
        edges = edges[(wiring.source != wiring.target)[edges]]
        edges = edges[np.sort(np.unique((wiring.target * wiring.size + wiring.source)[edges], return_index=True)[1])]
        self._incoming, self._first_incoming = edges, np.searchsorted(wiring.target[edges], np.arange(wiring.size + 1))

    def neighbourhood(self, gene: int, k: float, withheld: np.ndarray) -> Neighbourhood:
        """The expression of the entities in the mask `withheld`, which has the gene, enters neither run."""
        targets = self._targets(gene, k, withheld) if self._may_have_targets[gene] else self._without_targets(gene)
        taken = withheld.copy()
        taken[targets.neighbours] = True
        return Neighbourhood(self._regulators(gene, taken), targets, len(targets.neighbours))

    def _graph_of(self, edges: np.ndarray) -> Digraph:
        return Digraph(self.wiring, self.wiring.source, self.wiring.ends, -np.log(self.reliability), edges)

    def _best_paths(self, gene: int, k: float) -> Paths:
        wiring, graph = self.wiring, self._graph
        if np.isfinite(k):
            passed = paths_within(wiring, gene, k, np.ones(wiring.size, bool)).length[: wiring.size]
            may_pass = (np.floor(passed) + wiring.protein <= k) | (np.arange(wiring.size) == gene)
            graph = self._graph_of(self._usable & may_pass[wiring.source])
        return graph.paths(gene, -np.log(WEAKEST_PATH * WEAKEST_SHARE))

    def _targets(self, gene: int, k: float, withheld: np.ndarray) -> Side:
        """Each target hangs on its best path alone, so that its evidence counts once."""
        size, paths = self.wiring.size, self._best_paths(gene, k)
        targets = np.flatnonzero((paths.previous[size:] >= 0) & ~withheld)
        reliability = np.exp(-paths.length[size + targets])
        if (best := reliability.max(initial=0)) < WEAKEST_PATH:
            return self._without_targets(gene)
        strong = np.flatnonzero(reliability >= WEAKEST_SHARE * best)
        targets = targets[np.sort(strong[np.argsort(-reliability[strong], kind="stable")[:MOST_TARGETS]])]
        in_tree, front = np.zeros(2 * size, bool), targets + size
        in_tree[gene] = True
        while len(front):
            in_tree[front] = True
            front = paths.previous[front]
            front = front[~in_tree[front]]
        nodes = np.flatnonzero(in_tree)
        children, queries, signs = np.flatnonzero(nodes != gene), np.flatnonzero(nodes >= size), paths.signs(nodes)
        edges, parents = paths.last_edges(nodes[children]), np.searchsorted(nodes, paths.previous[nodes[children]])
        entities, levels = nodes % size, np.where(nodes < size, ACTIVE, MRNA)
        observed, weights = np.flatnonzero(self.measured[levels, entities]), signs * np.exp(-paths.length[nodes])
        return Side(
            graph=Tree(len(nodes), parents, children, self.wiring.sign[edges], self.reliability[edges]),
            focus=int(np.searchsorted(nodes, gene)),
            observed=observed,
            levels=levels[observed],
            entities=entities[observed],
            neighbours=targets,
            queries=queries,
            signs=signs[queries],
            weights=weights[queries],
            paths=paths,
            routes=targets + size,
            partners=nodes[(nodes < size) & (nodes != gene)],
            observation_weights=weights[observed],
        )

    def _without_targets(self, gene: int) -> Side:
        """The gene alone, seen through its activity if that was measured."""
        observed = np.zeros(int(self.measured[ACTIVE, gene]), int)
        return Side(
            graph=Tree(1, NONE, NONE, NONE, NONE),
            focus=0,
            observed=observed,
            levels=observed + ACTIVE,
            entities=observed + gene,
            neighbours=NONE,
            queries=NONE,
            signs=NONE,
            weights=np.empty(0),
            paths=None,
            routes=NONE,
            partners=NONE,
            observation_weights=observed + 1.0,
        )

    def _regulators(self, gene: int, withheld: np.ndarray) -> Side:
        """The gene's parents vote on it, each seen through its own expression, protein and activity."""
        wiring = self.wiring
        edges = self._incoming[self._first_incoming[gene] : self._first_incoming[gene + 1]]
        sources = wiring.source[edges]
        edges = edges[self.measured[MRNA][sources] & ~withheld[sources]][:MOST_REGULATORS]
        regulators, focus = wiring.source[edges], len(edges)
        parents, signs = np.arange(focus), wiring.sign[edges]
        weights = signs * self.reliability[edges]
        levels, observed = self.measured.take(regulators, axis=1).nonzero()
        return Side(
            graph=Tree(focus + 1, parents, np.full(focus, focus), signs, self.reliability[edges]),
            focus=focus,
            observed=observed,
            levels=levels,
            entities=regulators[observed],
            neighbours=regulators,
            queries=parents,
            signs=signs,
            weights=weights,
            paths=None,
            routes=regulators,
            partners=sources[:MOST_REGULATORS],
            observation_weights=weights[observed],
        )
