"""One event: both runs, the separation of altered tumours from controls, and the call for each tumour."""

from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from focalshift.pathway.neighbourhood import ACTIVE, Neighbourhood
from focalshift.shift.calls import Tail, sides, tumour_calls
from focalshift.shift.events.event import Event
from focalshift.shift.model import FEWEST_CONTROLS, FEWEST_TARGETS, Scored, ShiftModel
from focalshift.shift.runs.observations import Levels
from focalshift.shift.runs.runs import Runs
from focalshift.shift.separation import Comparison, auroc


class UntestableError(Exception):
    """Says why an event cannot be tested."""


def score(model: ShiftModel, event: Event) -> Scored:
    """An event that cannot be tested gets a row with a `reason`, and nothing else."""
    altered, controls = event.groups()
    row = {"event": event.name, "gene": event.gene, "n_altered": int(altered.sum()), "n_controls": int(controls.sum())}
    try:
        _check_sizes(model, row)
        return model.test(event, row)
    except UntestableError as reason:
        return Scored(row | dict.fromkeys(["reason", "reason_pathway"], str(reason)))


def _check_sizes(model: ShiftModel, row: dict[str, Any]) -> None:
    if row["n_altered"] < (fewest := model.settings.fewest_altered):
        raise UntestableError(f"it needs {fewest} altered tumours with expression, and has {row['n_altered']}")
    if row["n_controls"] < FEWEST_CONTROLS:
        raise UntestableError(
            f"it needs {FEWEST_CONTROLS} controls with expression, assayed and found unaltered, "
            f"and has {row['n_controls']}"
        )


def readable(model: ShiftModel, event: Event, neighbourhood: Neighbourhood) -> bool:
    """Whether the targets run has evidence of the gene's activity."""
    return neighbourhood.transcribed >= FEWEST_TARGETS or bool(model.measured[ACTIVE, model.entity[event.gene]])


def readable_runs(model: ShiftModel, event: Event, row: dict[str, Any]) -> tuple[Runs, Levels]:
    """Both runs and their levels. The row gains the size of the neighbourhood."""
    if event.gene not in model.entity:
        raise UntestableError(f"{event.gene} is not in the network")
    runs = model.runs(event)
    row |= {"n_targets": runs.neighbourhood.transcribed, "n_regulators": len(runs.neighbourhood.regulators.neighbours)}
    if not readable(model, event, runs.neighbourhood):
        raise UntestableError(
            f"the network links {event.gene} to {row['n_targets']} measured target genes, "
            f"and {FEWEST_TARGETS} are needed"
        )
    levels = runs.levels(runs.own_values())
    if np.ptp(levels.targets_run[np.logical_or(*event.groups())]) == 0:
        raise UntestableError("the targets run gives every tumour the same level")
    return runs, levels


def scored_tumours(
    model: ShiftModel, event: Event, row: dict[str, Any], levels: Levels, adjusted: np.ndarray, tail: Tail
) -> dict[str, np.ndarray]:
    """The columns of shift_samples, with calls from the `adjusted` shift. The row gains their counts."""
    plain = Comparison(*event.groups())
    row |= _crude(plain, levels) | own_expression(model, event)
    side = sides(adjusted, plain.altered, row["effect"])
    p_values, calls = tumour_calls(adjusted, plain.controls, side, tail, model.settings)
    p_values[~levels.converged], calls[~levels.converged] = np.nan, 0
    settled = int(np.sum(plain.controls & levels.converged))
    row |= {
        "n_called": int(np.sum(calls[plain.altered] != 0)),
        "n_lookalikes": int(np.sum(calls[plain.controls] * row["m_sep"] > 0)),
        "expected_lookalikes": model.settings.tumour_fpr * settled / (1 + model.settings.two_sided),
    }
    return {
        "regulators_run": levels.regulators_run,
        "targets_run": levels.targets_run,
        "shift": levels.shift,
        "score": np.sign(row["effect"]) * adjusted,
        "p_value": p_values,
        "acts": calls * side > 0,
        "call": calls,
        "converged": levels.converged,
    }


def effect_row(comparison: Comparison, shift: np.ndarray, inflation: float = 1.0) -> dict[str, float]:
    separation = comparison.separation(shift)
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


def own_expression(model: ShiftModel, event: Event) -> dict[str, float]:
    """The gene's own expression, as it was given."""
    if event.gene not in model.expression.index:
        return {}
    values = model.expression.loc[event.gene].to_numpy(float)
    altered, controls = (group & ~np.isnan(values) for group in event.groups())
    if min(altered.sum(), controls.sum()) < 2:
        return {}
    comparison = Comparison(altered, controls)
    own = comparison.separation(np.nan_to_num(values - values[controls][0]))
    p_value = 2 * stdtr(comparison.freedom, -abs(own.m_sep[0]))
    return {"own_expression": own.effect[0], "own_expression_p_value": p_value}
