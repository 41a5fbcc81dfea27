"""The work on events that runs in parallel: a summary of each, and the details of the strongest."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from focalshift.shift.calls import call_names
from focalshift.shift.events.alterations import KINDS, event_name
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored, ShiftModel
from focalshift.shift.runs.neighbours import LISTED, Neighbours, carrying, neighbour_levels, neighbour_rows, neighbours
from focalshift.shift.scoring import score

Columns = dict[str, Any]
UNSCORED: Columns = {
    **dict.fromkeys(["regulators_run", "targets_run", "shift", "score", "p_value"], np.nan),
    **{"acts": False, "call": 0, "converged": True, "leading_targets": ""},
}


@dataclass(frozen=True)
class Details:
    """Parts of shift_samples, shift_neighbours and shift_neighbour_levels, and the rest as in `Scored`."""

    samples: Columns
    neighbours: list[Columns]
    levels: list[Columns]
    null: np.ndarray
    revised: Columns
    tables: dict[str, list[Columns]]


def summarise(model: ShiftModel, positions: range) -> list[tuple[Columns, Columns]]:
    """Each event's row of shift, and its altered tumours' rows of shift_samples."""
    return [_summary(model, model.event(position)) for position in positions]


def _summary(model: ShiftModel, event: Event) -> tuple[Columns, Columns]:
    scored, targets = score(model, event), None
    if scored.neighbourhood is not None:
        targets = neighbours(model, event, scored, "target")
        scored.row["leading_targets"] = carrying(targets.names, targets.weight, targets.difference, scored.row["m_sep"])
    return scored.row, _sample_rows(model, event, scored, targets, event.altered)


def detail(model: ShiftModel, key: tuple[int, bool, str | None]) -> Details:
    """For the event at a position, with or without its neighbours' levels, and with its call if it acts."""
    position, drawn, call = key
    event = model.event(position)
    scored = score(model, event)
    if call is not None:
        scored = model.characterised(event, scored, call)
    sides = {kind: neighbours(model, event, scored, kind) for kind in LISTED if scored.neighbourhood}
    return Details(
        _sample_rows(model, event, scored, sides.get("target"), np.delete(np.arange(len(model.samples)), event.unread)),
        [neighbour_rows(model, event, side) for side in sides.values()],
        neighbour_levels(model, event, scored, sides.values()) if drawn and sides else [],
        scored.null,
        scored.revised,
        scored.tables,
    )


def _sample_rows(
    model: ShiftModel, event: Event, scored: Scored, targets: Neighbours | None, tumours: np.ndarray
) -> Columns:
    altered, controls = (mask[tumours] for mask in event.groups())
    columns: Columns = {name: np.full(len(tumours), blank) for name, blank in UNSCORED.items()}
    columns |= {name: values[tumours] for name, values in scored.tumours.items()}
    calls = columns["call"]
    if targets and "leading_targets" not in scored.tumours:
        columns["leading_targets"] = [
            carrying(targets.names, targets.weight, targets.scores[:, tumour], call) if call else ""
            for tumour, call in zip(tumours, calls, strict=True)
        ]
    return columns | {
        "gene": event.gene,
        "event": event.name,
        "sample": model.samples[tumours],
        "altered": altered,
        "call": call_names(calls, columns["p_value"]),
        "group": np.array(["excluded", "control", "altered"], dtype=object)[controls + 2 * altered],
        "other_alterations": _other_alterations(model, event, scored)[tumours],
    }


def _other_alterations(model: ShiftModel, event: Event, scored: Scored) -> np.ndarray:
    """Each tumour's co-drivers, and for one without the event, what else it has in the event's genes."""
    names = np.full(len(model.samples), "", dtype=object)
    for gene, kind in [(gene, kind) for gene in event.genes for kind in KINDS] + scored.co_drivers:
        carriers = model.alterations.mask(model.alterations.of(gene, kind))
        carriers[event.altered] &= gene not in event.genes
        names[carriers] = [f"{known},{event_name(gene, kind)}".lstrip(",") for known in names[carriers]]
    return names
