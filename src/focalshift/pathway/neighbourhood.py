"""The two sides of a gene's neighbourhood, and the walks that find them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from focalshift.inference.graph import FactorGraph
from focalshift.pathway.model import Pathway
from focalshift.pathway.translate import LEVELS

GENOME, MRNA, PROTEIN, ACTIVE = range(len(LEVELS))
# The length of a step that passes no protein: it breaks ties, and a path's sum of them stays under 1.
STEP = 1e-4


class Wiring:
    """A pathway as arrays, with entities numbered in its own order."""

    def __init__(self, pathway: Pathway) -> None:
        self.pathway = pathway
        self.names: pd.Index = pathway.entities.index
        self.protein = (pathway.entities == "protein").to_numpy()
        self.source = self.names.get_indexer(pathway.edges["source"])
        self.target = self.names.get_indexer(pathway.edges["target"])
        self.sign = pathway.edges["sign"].to_numpy()
        self.transcribes = (pathway.edges["kind"] == "transcription").to_numpy() & self.protein[self.target]

    @property
    def size(self) -> int:
        return len(self.protein)

    @cached_property
    def ends(self) -> np.ndarray:
        """Each edge's target, with the mRNA of entity i as node size + i, from which no edge leaves."""
        return self.target + self.size * self.transcribes


class Digraph:
    """Some of a pathway's edges, each with a length, between the nodes of `Wiring.ends`."""

    def __init__(self, wiring: Wiring, tail: np.ndarray, head: np.ndarray, length: np.ndarray, kept: np.ndarray):
        self.sign, self._nodes = wiring.sign, 2 * wiring.size
        edges = np.flatnonzero(kept & (tail != head))
        edges = edges[np.argsort(length[edges], kind="stable")]
        self._keys, shortest = np.unique(tail[edges] * self._nodes + head[edges], return_index=True)
        self._edges = edges = edges[shortest]
        ends = tail[edges].astype(np.int32), head[edges].astype(np.int32)
        self._matrix = csr_array((length[edges], ends), shape=(self._nodes, self._nodes))

    def edges(self, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        """The pathway's shortest edge between each pair of neighbouring nodes."""
        return self._edges[np.searchsorted(self._keys, tails.astype(np.int64) * self._nodes + heads)]

    def paths(self, start: int, longest: float) -> "Paths":
        return Paths(self, *dijkstra(self._matrix, indices=start, limit=longest, return_predecessors=True))

    def length_to_nearest(self, nodes: np.ndarray) -> np.ndarray:
        """From every node."""
        return dijkstra(self._matrix.T, indices=nodes, min_only=True)


@dataclass(frozen=True)
class Paths:
    """The shortest path from one node to each other: its length, and the node before its last or else a negative."""

    graph: Digraph
    length: np.ndarray
    previous: np.ndarray

    def to(self, node: int) -> list[int]:
        nodes = [node]
        while self.previous[nodes[-1]] >= 0:
            nodes.append(int(self.previous[nodes[-1]]))
        return nodes[::-1]

    def last_edges(self, nodes: np.ndarray) -> np.ndarray:
        """Of the paths to these nodes, which were reached and are not the start."""
        return self.graph.edges(self.previous[nodes], nodes)

    def signs(self, nodes: np.ndarray) -> np.ndarray:
        """The product of the signs on the path to each of these nodes."""
        signs, walking = np.ones(len(nodes), np.int8), np.arange(len(nodes))
        while (further := self.previous[nodes] >= 0).any():
            walking, nodes = walking[further], nodes[further]
            signs[walking] *= self.graph.sign[self.last_edges(nodes)]
            nodes = self.previous[nodes]
        return signs


class Tree(NamedTuple):
    """A factor graph of plain votes, with ties neutral so that up and down are treated alike, and without loops."""

    size: int
    parent: np.ndarray
    child: np.ndarray
    sign: np.ndarray
    reliability: np.ndarray


@dataclass(frozen=True)
class Side:
    """The model of one run, in which the gene's activity is the variable `focus`.

    observed, levels, entities: for each observation, its variable, and which measurement of which entity it is.
    neighbours: the measured proteins, each with its variable in `queries`, its `signs` along the best path,
        and that path's signed reliability in `weights` where edges have one.
    routes: each neighbour's node in `paths`.
    partners: the entities that act on the gene, or pass its signal on.
    observation_weights: the signed reliability of the path to each observation, where edges have one.
    """

    graph: FactorGraph | Tree
    focus: int
    observed: np.ndarray
    levels: np.ndarray
    entities: np.ndarray
    neighbours: np.ndarray
    queries: np.ndarray
    signs: np.ndarray
    weights: np.ndarray | None
    paths: Paths | None
    routes: np.ndarray
    partners: np.ndarray
    observation_weights: np.ndarray | None = None

    def between(self, neighbour: int) -> list[int]:
        """The entities on the best path between the gene and the neighbour at this position."""
        return [] if self.paths is None else self.paths.to(int(self.routes[neighbour]))[1:-1]


@dataclass(frozen=True)
class Neighbourhood:
    """`transcribed` counts the measured genes whose transcription the targets run reads."""

    regulators: Side
    targets: Side
    transcribed: int


def paths_within(
    wiring: Wiring, gene: int, k: float, among: np.ndarray, *, upstream: bool = False, literal: bool = False
) -> Paths:
    """Paths among these entities that pass at most k proteins; a length's whole part is their number.

    A path downstream ends at its first transcriptional edge, unless `literal`.
    """
    tail, head = wiring.source, wiring.target if literal else wiring.ends
    if upstream:
        tail, head = wiring.target, wiring.source
    length = STEP + (wiring.protein[tail] & (tail != gene))
    kept = among[wiring.source] & among[wiring.target]
    return Digraph(wiring, tail, head, length, kept).paths(gene, k + 1 - STEP / 2)
