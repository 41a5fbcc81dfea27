"""A pathway: entities, and the signed edges between them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

EDGE_TYPES: dict[str, Any] = {"source": str, "target": str, "kind": str, "sign": "int8", "references": float}


@dataclass(frozen=True, eq=False)
class Pathway:
    """Sorts itself, so that nothing depends on the order in which it was written.

    entities: the type of each name: protein, complex, family, abstract or another.
    edges: source, target, kind (transcription, activity, component, member), sign (1 or -1) and references,
        the number of supporting papers or NaN. Sorted by the first four, with a default index.
    summary: what was read and repaired, fit for JSON.
    """

    entities: pd.Series
    edges: pd.DataFrame
    summary: dict[str, Any] = field(default_factory=dict)
    embedded: bool = False

    def __post_init__(self) -> None:
        edges = self.edges.reindex(columns=list(EDGE_TYPES)).astype(EDGE_TYPES)
        object.__setattr__(self, "edges", edges.sort_values(list(EDGE_TYPES)[:4], ignore_index=True))
        object.__setattr__(self, "entities", self.entities.sort_index())

    @cached_property
    def proteins(self) -> pd.Index:
        return self.entities.index[self.entities == "protein"]

    def subset(self, names: Iterable[str]) -> "Pathway":
        """These entities, with all edges among them."""
        kept = pd.Index(list(names), str).unique()
        among = (kept.get_indexer(self.edges["source"]) >= 0) & (kept.get_indexer(self.edges["target"]) >= 0)
        return Pathway(self.entities[kept.get_indexer(self.entities.index) >= 0], self.edges[among])
