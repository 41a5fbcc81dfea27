"""The targets and regulators that carry an event's shift, in the cohort and in each tumour."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.neighbourhood import Side
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored, ShiftModel

LISTED = {"target": 12, "regulator": 6}
NAMED = 3
MOST_SPOKES = 1000


@dataclass(frozen=True)
class Neighbours:
    """One side's neighbours, with their expression as `scores`, neighbours by tumours.

    weight: the first-order effect of each on the run's level, as a share of all. In the paper's model, which
        has no such form, its correlation with the level stands in.
    difference: the altered tumours' mean score less that of the controls.
    """

    kind: str
    side: Side
    names: np.ndarray
    scores: np.ndarray
    weight: np.ndarray
    difference: np.ndarray

    @property
    def share(self) -> np.ndarray:
        """Each one's part in the run's difference. It is negative for one that moves against the whole."""
        parts = self.weight * self.difference
        return parts * np.sign(parts.sum()) / (np.abs(parts).sum() or 1)

    @property
    def leading(self) -> np.ndarray:
        return np.argsort(-np.abs(self.share), kind="stable")[: LISTED[self.kind]]


def leading_genes(names: np.ndarray, weights: np.ndarray, values: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """For each column of values, the few genes that push furthest in its direction, as in NQO1+,BCL2-."""
    carriers, columns = np.full(len(directions), "", object), np.flatnonzero(directions)
    values, each = values.T[columns], np.arange(len(columns))
    push, found = values * weights * directions[columns, None], carriers[columns]
    for rank in range(min(NAMED, len(names))):
        best = push.argmax(axis=1)
        marked = "," * bool(rank) + names[best] + np.where(values[each, best] > 0, "+", "-").astype(object)
        found += np.where(push[each, best] > 0, marked, "")
        push[each, best] = 0
    carriers[columns] = found
    return carriers


def neighbours(model: ShiftModel, event: Event, scored: Scored, kind: str) -> Neighbours:
    assert scored.neighbourhood is not None
    side = scored.neighbourhood.targets if kind == "target" else scored.neighbourhood.regulators
    scores = model.data.scores(model.gene_of[side.neighbours])
    weight = side.weights
    if weight is None:
        weight = standardised(scores) @ standardised(scored.tumours[f"{kind}s_run"][None])[0]
    altered, controls = event.groups()
    contrast = (altered / altered.sum() - controls / controls.sum()).astype(np.float32)
    names = model.names[side.neighbours]
    return Neighbours(kind, side, names, scores, weight / (np.abs(weight).sum() or 1), scores @ contrast)


def neighbour_rows(model: ShiftModel, event: Event, found: Neighbours) -> dict[str, Any]:
    leading, size = found.leading, model.wiring.size
    order = 1 if found.kind == "target" else -1
    return {
        "gene": event.gene,
        "event": event.name,
        "neighbour": found.names[leading],
        "side": found.kind,
        "via": [" > ".join(model.names[node % size] for node in found.side.between(at)[::order]) for at in leading],
        "sign": found.side.signs[leading],
        "weight": found.weight[leading],
        "difference": found.difference[leading],
        "share": found.share[leading],
    }


def neighbour_levels(
    model: ShiftModel, event: Event, scored: Scored, sides: Iterable[Neighbours]
) -> list[dict[str, Any]]:
    """The gene's expression, and its leading neighbours' with their levels, in tumours evenly spaced by shift."""
    altered, controls = event.groups()
    order = np.lexsort((scored.tumours["shift"], altered))
    order = order[(altered | controls)[order]]
    spokes = np.sort(order[np.linspace(0, len(order) - 1, min(len(order), MOST_SPOKES)).round().astype(int)])

    def rows(kind: str, names: np.ndarray, scores: np.ndarray, levels: np.ndarray | float) -> dict[str, Any]:
        return {
            "event": event.name,
            "neighbour": np.repeat(names, len(spokes)),
            "side": kind,
            "sample": np.tile(model.samples[spokes], len(names)),
            "expression": scores[:, spokes].ravel(),
            "level": np.ravel(levels),
        }

    parts = []
    if event.gene in model.expression.index:
        parts.append(rows("gene", np.array([event.gene], object), standardised(model.own_expression([event])), np.nan))
    for found in sides:
        run = model.run(found.side, model.data, model.gene_of)
        levels = run.neighbour_levels(run.values().take(spokes, axis=1), found.leading)
        parts.append(rows(found.kind, found.names[found.leading], found.scores[found.leading], levels))
    return parts
