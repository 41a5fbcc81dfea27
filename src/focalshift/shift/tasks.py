"""The work on events that runs in parallel: a summary of each, and the details of the strongest."""

from dataclasses import dataclass

import numpy as np

from focalshift.shift.calls import UNTESTABLE, call_names
from focalshift.shift.events.alterations import KINDS
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored, ShiftModel
from focalshift.shift.runs.neighbours import (
    LISTED,
    Neighbours,
    leading_genes,
    neighbour_levels,
    neighbour_rows,
    neighbours,
)
from focalshift.shift.scoring import score
from focalshift.shift.tables import Columns

MOST_REMEMBERED = 300  # of more events, few get details, and keeping them all would spare little time
UNSCORED: Columns = {
    **dict.fromkeys(["regulators_run", "targets_run", "shift", "score", "p_value"], np.nan),
    **{"acts": False, "call": UNTESTABLE, "converged": True, "leading_targets": ""},
}


@dataclass(frozen=True)
class Details:
    """Parts of shift_samples, shift_neighbours and shift_neighbour_levels, and the rest as in `Scored`."""

    samples: Columns
    neighbours: list[Columns]
    levels: list[Columns]
    null: np.ndarray
    revised: Columns
    tables: dict[str, Columns]


def summarise(model: ShiftModel, positions: range) -> list[tuple[Columns, Columns]]:
    """Each event's row of shift, and its altered tumours' rows of shift_samples."""
    events = [model.event(position) for position in positions]
    found = model.test(events)
    if len(model.events) <= MOST_REMEMBERED:
        model.remembered.update(zip(positions, found, strict=True))
    return [_summary(model, event, scored) for event, scored in zip(events, found, strict=True)]


def _summary(model: ShiftModel, event: Event, scored: Scored) -> tuple[Columns, Columns]:
    if scored.neighbourhood is None:
        named = {"gene": event.gene, "event": event.name, "sample": model.samples[event.altered]}
        return scored.row, UNSCORED | named | {"altered": True, "group": "altered", "other_alterations": ""}
    targets, direction = neighbours(model, event, scored, "target"), np.sign([scored.row["m_sep"]])
    scored.row["leading_targets"] = leading_genes(
        targets.names, targets.weight, targets.difference[:, None], direction
    )[0]
    return scored.row, _sample_rows(model, event, scored, targets, event.altered)


def detail(model: ShiftModel, key: tuple[int, bool, str | None]) -> Details:
    """For the event at a position, with or without its neighbours' levels, and with its call if it acts."""
    position, drawn, call = key
    event = model.event(position)
    scored = model.remembered.pop(position, None) or score(model, event)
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
    columns = {name: values[tumours] for name, values in scored.tumours.items()}
    if targets and "leading_targets" not in columns:
        columns["leading_targets"] = leading_genes(
            targets.names, targets.weight, targets.scores[:, tumours], columns["call"]
        )
    if columns:
        columns["call"] = call_names(columns["call"], columns["p_value"])
    described = {
        "gene": event.gene,
        "event": event.name,
        "sample": model.samples[tumours],
        "altered": altered,
        "group": np.array(["excluded", "control", "altered"], dtype=object)[controls + 2 * altered],
        "other_alterations": _other_alterations(model, event, scored, tumours),
    }
    return UNSCORED | columns | described


def _other_alterations(model: ShiftModel, event: Event, scored: Scored, tumours: np.ndarray) -> np.ndarray:
    """Each tumour's co-drivers, and for one without the event, what else it has in the event's genes."""
    own, without = [(gene, kind) for gene in event.genes for kind in KINDS], ~event.groups()[0][tumours]
    names = model.alterations.listed(scored.co_drivers, tumours)
    names[without] = model.alterations.listed(own + scored.co_drivers, tumours[without])
    return names
