"""The default neighbourhood: trees of the most reliable paths, on which one sweep is exact."""

import numpy as np
from scipy.sparse import csr_array

from focalshift.inference.graph import TIE_NEUTRAL, VOTE, FactorGraph
from focalshift.pathway.neighbourhood import ACTIVE, MRNA, Digraph, Neighbourhood, Paths, Side, Wiring, paths_within
from focalshift.pathway.reliability import for_paths
from focalshift.pathway.translate import NOISE

WEAKEST_PATH = 1e-4  # the best path to a target must reach this
WEAKEST_SHARE = 0.01  # and each other path this share of the best
MOST_TARGETS = 500
MOST_REGULATORS = 30


def tree_graph(size: int, parent: np.ndarray, child: np.ndarray, sign: np.ndarray, trust: np.ndarray) -> FactorGraph:
    """Plain votes, with ties neutral, so that up and down are treated alike."""
    return FactorGraph(np.full(size, VOTE), np.full(size, NOISE), parent, child, sign, trust, TIE_NEUTRAL)


class Trees:
    """Grows each gene's trees. `measured` is levels by entities."""

    def __init__(self, wiring: Wiring, measured: np.ndarray) -> None:
        self.wiring, self.measured, self.reliability = wiring, measured, for_paths(wiring)
        self._usable = ~wiring.transcribes | measured[MRNA, wiring.target]
        self._graph = self._graph_of(self._usable)

    def neighbourhood(self, gene: int, k: float, withheld: np.ndarray) -> Neighbourhood:
        """The expression of the entities in the mask `withheld`, which has the gene, enters neither run."""
        targets = self._targets(gene, self._best_paths(gene, k), withheld)
        taken = withheld.copy()
        taken[targets.neighbours] = True
        return Neighbourhood(self._regulators(gene, taken), targets, len(targets.neighbours))

    def regulons(self) -> csr_array:
        """Entities by entities: the signed reliability with which each transcribes each measured other."""
        wiring = self.wiring
        edges = self._usable & wiring.transcribes & (wiring.source != wiring.target)
        weights = (self.reliability * wiring.sign)[edges]
        return csr_array((weights, (wiring.source[edges], wiring.target[edges])), shape=(wiring.size, wiring.size))

    def _graph_of(self, edges: np.ndarray) -> Digraph:
        return Digraph(self.wiring, self.wiring.source, self.wiring.ends, -np.log(self.reliability), edges)

    def _best_paths(self, gene: int, k: float) -> Paths:
        wiring, graph = self.wiring, self._graph
        if np.isfinite(k):
            passed = paths_within(wiring, gene, k, np.ones(wiring.size, bool)).length[: wiring.size]
            may_pass = (np.floor(passed) + wiring.protein <= k) | (np.arange(wiring.size) == gene)
            graph = self._graph_of(self._usable & may_pass[wiring.source])
        return graph.paths(gene, -np.log(WEAKEST_PATH * WEAKEST_SHARE))

    def _targets(self, gene: int, paths: Paths, withheld: np.ndarray) -> Side:
        """Each target hangs on its best path alone, so that its evidence counts once."""
        size = self.wiring.size
        reliability = np.exp(-paths.length[size:])
        reliability[withheld] = 0
        best = reliability.max()
        targets = np.flatnonzero((reliability >= WEAKEST_SHARE * best) & (best >= WEAKEST_PATH))
        targets = np.sort(targets[np.argsort(-reliability[targets], kind="stable")[:MOST_TARGETS]])
        in_tree, front = np.arange(2 * size) == gene, targets + size
        while len(front):
            in_tree[front] = True
            front = np.unique(paths.previous[front])
            front = front[~in_tree[front]]
        nodes = np.flatnonzero(in_tree)
        children = np.flatnonzero(nodes != gene)
        edges, parents = paths.last_edge[nodes[children]], np.searchsorted(nodes, paths.previous[nodes[children]])
        entities, levels = nodes % size, np.where(nodes < size, ACTIVE, MRNA)
        observed = np.flatnonzero(self.measured[levels, entities])
        return Side(
            graph=tree_graph(len(nodes), parents, children, self.wiring.sign[edges], self.reliability[edges]),
            focus=int(np.searchsorted(nodes, gene)),
            observed=observed,
            levels=levels[observed],
            entities=entities[observed],
            neighbours=targets,
            queries=np.flatnonzero(nodes >= size),
            signs=paths.sign[targets + size],
            weights=paths.sign[targets + size] * reliability[targets],
            paths=paths,
            routes=targets + size,
            partners=nodes[(nodes < size) & (nodes != gene)],
            observation_weights=(paths.sign * np.exp(-paths.length))[nodes[observed]],
        )

    def _regulators(self, gene: int, withheld: np.ndarray) -> Side:
        """The gene's parents vote on it, each seen through its own expression, protein and activity."""
        wiring = self.wiring
        edges = np.flatnonzero((wiring.target == gene) & (wiring.source != gene))
        edges = edges[np.argsort(-self.reliability[edges], kind="stable")]
        edges = edges[np.sort(np.unique(wiring.source[edges], return_index=True)[1])]
        partners = wiring.source[edges[:MOST_REGULATORS]]
        edges = edges[self.measured[MRNA, wiring.source[edges]] & ~withheld[wiring.source[edges]]]
        edges = edges[:MOST_REGULATORS]
        regulators, focus = wiring.source[edges], len(edges)
        parents, signs = np.arange(focus), wiring.sign[edges]
        levels, observed = np.nonzero(self.measured[:, regulators])
        return Side(
            graph=tree_graph(focus + 1, parents, np.full(focus, focus), signs, self.reliability[edges]),
            focus=focus,
            observed=observed,
            levels=levels,
            entities=regulators[observed],
            neighbours=regulators,
            queries=parents,
            signs=signs,
            weights=signs * self.reliability[edges],
            paths=None,
            routes=regulators,
            partners=partners,
            observation_weights=(signs * self.reliability[edges])[observed],
        )
