"""One event's shift: both runs, the separation of altered tumours from controls, and the call for each tumour."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from focalshift.pathway.neighbourhood import ACTIVE, Neighbourhood
from focalshift.shift.calls import Tail, call_counts, leave_one_out_signs, tumour_calls
from focalshift.shift.events.event import Event, stacked_groups
from focalshift.shift.model import FEWEST_CONTROLS, FEWEST_TARGETS, Scored, ShiftModel
from focalshift.shift.runs.observations import Levels
from focalshift.shift.runs.runs import Runs
from focalshift.shift.separation import Comparison, auroc


class UntestableError(Exception):
    """Says why an event cannot be tested."""


def sized_row(model: ShiftModel, event: Event) -> dict[str, Any]:
    """The start of an event's row, with a `reason` if either group is too small."""
    altered, controls = (np.count_nonzero(group) for group in event.groups())
    row = {"event": event.name, "gene": event.gene, "n_altered": altered, "n_controls": controls}
    if altered < (fewest := model.settings.fewest_altered):
        return row | untestable(f"it needs {fewest} altered tumours with expression, and has {altered}")
    if controls < FEWEST_CONTROLS:
        return row | untestable(
            f"it needs {FEWEST_CONTROLS} controls with expression, assayed and found unaltered, and has {controls}"
        )
    return row


def untestable(reason: str) -> dict[str, str]:
    return {"reason": reason, "reason_pathway": reason}


def score(model: ShiftModel, event: Event) -> Scored:
    """The event's shift. One that has none gets a row with a `reason_pathway`, and nothing else."""
    row = sized_row(model, event)
    try:
        return Scored(row) if "reason" in row else model.shift(event, row)
    except UntestableError as reason:
        return Scored(row | {"reason_pathway": str(reason)})


def readable(model: ShiftModel, event: Event, neighbourhood: Neighbourhood) -> bool:
    """Whether the targets run has evidence of the gene's activity."""
    return neighbourhood.transcribed >= FEWEST_TARGETS or bool(model.measured[ACTIVE, model.entity[event.gene]])


def readable_runs(model: ShiftModel, event: Event, row: dict[str, Any]) -> tuple[Neighbourhood, Runs, Levels]:
    """Both runs and their levels. The row gains the size of the neighbourhood."""
    if event.gene not in model.entity:
        raise UntestableError(f"{event.gene} is not in the network")
    neighbourhood = model.neighbourhood(event, model.settings.most_proteins)
    row |= {"n_targets": neighbourhood.transcribed, "n_regulators": len(neighbourhood.regulators.neighbours)}
    if not readable(model, event, neighbourhood):
        raise UntestableError(
            f"the network links {event.gene} to {row['n_targets']} measured target genes, "
            f"and {FEWEST_TARGETS} are needed"
        )
    runs = model.runs(event, neighbourhood)
    levels = runs.levels(runs.own_values())
    if np.ptp(levels.targets_run[np.logical_or(*event.groups())]) == 0:
        raise UntestableError("the targets run gives every tumour the same level")
    return neighbourhood, runs, levels


def scored_tumours(
    model: ShiftModel, event: Event, row: dict[str, Any], levels: Levels, adjusted: np.ndarray, tail: Tail
) -> dict[str, np.ndarray]:
    """The columns of shift_samples, with calls from the `adjusted` shift. The row gains their counts."""
    plain = Comparison(*event.groups())
    row |= _crude(plain, levels)
    signs = leave_one_out_signs(adjusted, plain.altered, row["effect"])
    p_values, calls = tumour_calls(adjusted, plain.controls, signs, tail, model.settings)
    p_values[~levels.converged], calls[~levels.converged] = np.nan, 0
    row |= call_counts(calls, row["m_sep"], plain.altered, plain.controls & levels.converged, model.settings)
    return {
        "regulators_run": levels.regulators_run,
        "targets_run": levels.targets_run,
        "shift": levels.shift,
        "score": np.sign(row["effect"]) * adjusted,
        "p_value": p_values,
        "acts": calls * signs > 0,
        "call": calls,
        "converged": levels.converged,
    }


def effect_row(comparison: Comparison, shift: np.ndarray, inflation: float = 1.0) -> dict[str, float]:
    separation = comparison.separation(shift[None])
    effect, m_sep = float(separation.effect[0]), float(separation.m_sep[0])
    margin = stdtrit(comparison.freedom, 0.975) * separation.error[0] * inflation
    return {"m_sep": m_sep, "effect": effect, "effect_low": effect - margin, "effect_high": effect + margin}


def _crude(plain: Comparison, levels: Levels) -> dict[str, float]:
    shift, targets, regulators = range(3)
    crude = plain.separation(np.stack([levels.shift, levels.targets_run, levels.regulators_run]))
    return {
        "crude_m_sep": crude.m_sep[shift],
        "crude_effect": crude.effect[shift],
        "targets_effect": crude.effect[targets],
        "regulators_effect": crude.effect[regulators],
        "regulator_weight": levels.regulator_weight,
        "auroc": auroc(levels.shift[plain.altered], levels.shift[plain.controls]),
        "n_unconverged": int(np.sum(~levels.converged)),
    }


def own_expression(model: ShiftModel, events: Sequence[Event]) -> dict[str, np.ndarray]:
    """The difference in each gene's own expression, as it was given, and Student's p-value."""
    values = model.own_expression(events)
    altered, controls = stacked_groups(events) & ~np.isnan(values)
    comparison, enough = Comparison(altered, controls), np.minimum(altered.sum(axis=1), controls.sum(axis=1)) >= 2
    # Measured from a control's value, a constant is exactly 0.
    values -= np.take_along_axis(values, controls.argmax(axis=1)[:, None], axis=1)
    own = comparison.separation(np.where(comparison.included & enough[:, None], values, 0)[:, None])
    return {
        "own_expression": np.where(enough, own.effect[:, 0], np.nan),
        "own_expression_p_value": np.where(enough, 2 * stdtr(comparison.freedom, -np.abs(own.m_sep[:, 0])), np.nan),
    }
