"""From a pathway to a factor graph. Needs no pandas."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from focalshift.inference.graph import MAXIMUM, MINIMUM, TIE_DOWN, VOTE, FactorGraph, Tie
from focalshift.pathway.formats.merge import KINDS

if TYPE_CHECKING:
    from focalshift.pathway.model import Pathway

LEVELS = ("genome", "mRNA", "protein", "active")
NOISE = 0.001
TRANSCRIPTION, ACTIVITY, COMPONENT, MEMBER = range(len(KINDS))


@dataclass(frozen=True)
class PathwayGraph:
    """A factor graph, with the row of each entity in `levels`, which holds its variable at each of LEVELS."""

    graph: FactorGraph
    rows: Mapping[str, int]
    levels: np.ndarray

    def variables(self, names: Iterable[str], level: str = "active") -> np.ndarray:
        """Each name's variable at this level, or -1 where it has none."""
        return np.append(self.levels[:, LEVELS.index(level)], -1)[_look_up(self.rows, names)]


def translate(
    pathway: "Pathway",
    *,
    reliability: np.ndarray | None = None,
    noise: float = NOISE,
    tie: Tie = TIE_DOWN,
) -> PathwayGraph:
    """PARADIGM's model of the pathway. `reliability` is for its edges, and not for those within a protein."""
    types = dict(zip(pathway.entities.index.tolist(), pathway.entities.tolist(), strict=True))
    columns = [pathway.edges[name].tolist() for name in ("source", "target", "kind", "sign")]
    return build_graph(types, columns, reliability=reliability, noise=noise, tie=tie)


def build_graph(
    types: Mapping[str, str],
    columns: Sequence[Sequence],
    *,
    reliability: np.ndarray | None = None,
    noise: float = NOISE,
    tie: Tie = TIE_DOWN,
) -> PathwayGraph:
    """`translate`, for the edges' sources, targets, kinds and signs as plain columns.

    A protein is a chain of LEVELS, and any other entity is only `active`. An edge leaves `active`. It enters a
    protein's mRNA if it is transcriptional, and `active` otherwise.
    """
    rows = {name: row for row, name in enumerate(types)}
    source, target = _look_up(rows, columns[0]), _look_up(rows, columns[1])
    kind = _look_up({name: code for code, name in enumerate(KINDS)}, columns[2])
    if np.any((source < 0) | (target < 0) | (kind < 0)):
        raise ValueError(f"Every edge must join two of the entities, and be of a kind among {KINDS}.")
    protein = np.array([kind == "protein" for kind in types.values()], dtype=bool)
    present = np.column_stack([protein, protein, protein, np.ones_like(protein)])
    size = int(present.sum())
    levels = np.where(present, np.cumsum(present).reshape(present.shape) - 1, -1)
    chains = levels[protein]

    entry = np.where((kind == TRANSCRIPTION) & protein[target], LEVELS.index("mRNA"), LEVELS.index("active"))
    child = np.concatenate([levels[target, entry], chains[:, 1:].ravel()])
    rule, child, gated = _gates(size, child, np.append(kind, np.full(chains[:, 1:].size, ACTIVITY)))
    parent = np.concatenate([levels[source, -1], chains[:, :-1].ravel(), size + np.arange(len(gated))])
    trust = np.ones(len(kind)) if reliability is None else reliability
    added = np.ones(len(parent) - len(kind), dtype=int)
    graph = FactorGraph(
        rule=rule,
        noise=np.where(np.arange(len(rule)) < size, noise, 0.0),
        parent=parent,
        child=np.concatenate([child, gated]),
        sign=np.concatenate([np.array(columns[3], dtype=int), added]),
        reliability=np.concatenate([trust, added]),
        tie=tie,
    )
    return PathwayGraph(graph, rows, levels)


def _gates(size: int, child: np.ndarray, kind: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All components cast one vote, their minimum, and all members one, their maximum.

    Where there are other votes too, these edges enter a new, noiseless variable. Returns the rule of each
    variable, the child of each edge, and the variable in which each new one votes.
    """
    rule, gated = np.full(size, VOTE), np.empty(0, dtype=int)
    parents = np.bincount(child, minlength=size)
    for part, combined in (COMPONENT, MINIMUM), (MEMBER, MAXIMUM):
        parts = np.bincount(child[kind == part], minlength=size)
        rule[np.flatnonzero((parts > 0) & (parts == parents))] = combined
        mixed = np.flatnonzero((parts > 0) & (parts < parents))
        child = np.where((kind == part) & np.isin(child, mixed), len(rule) + np.searchsorted(mixed, child), child)
        rule, gated = np.append(rule, np.full(len(mixed), combined)), np.append(gated, mixed)
    return rule, child, gated


def _look_up(numbers: Mapping[str, int], names: Iterable[str]) -> np.ndarray:
    listed = names.tolist() if hasattr(names, "tolist") else names  # pandas iterates over text very slowly
    return np.fromiter(map(numbers.get, listed, repeat(-1)), dtype=int)
