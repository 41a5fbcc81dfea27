"""The call for each event, and for each tumour."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from focalshift.shift.settings import ShiftSettings
from focalshift.statistics import benjamini_hochberg

GAIN, LOSS, NONE, UNTESTABLE = "gain", "loss", "none", "untestable"
SIGNS = {GAIN: 1, LOSS: -1}
NOT_DETECTED = "no effect on expression was detected, which does not show that the event is neutral"
# Quartiles tell a normal deviation as well as this share of the values would tell it directly.
EFFICIENCY = 0.37
Tail = Callable[[np.ndarray, np.ndarray], np.ndarray]


def event_calls(
    p_value: pd.Series, sign: pd.Series, untested: pd.Series, fdr: float, doubts: dict[str, Any]
) -> dict[str, pd.Series]:
    """The columns q_value, call and reason. `doubts` has a mask for each reason to withhold a call."""
    q = benjamini_hochberg(p_value.to_numpy())
    withheld = [np.isnan(q), q >= fdr, *doubts.values()]
    calls = np.select([*withheld, sign > 0], [UNTESTABLE, NONE, *[NONE] * len(doubts), GAIN], LOSS)
    reasons = np.select(withheld, [untested.to_numpy(object), NOT_DETECTED, *doubts], "")
    words = {"call": calls, "reason": reasons}
    return {"q_value": pd.Series(q, sign.index)} | {k: pd.Series(v, sign.index, str) for k, v in words.items()}


def strongest_first(shift: pd.DataFrame) -> pd.DataFrame:
    keys = -shift["n_altered"], -shift["m_sep"].abs().fillna(0), shift["footprint_p_value"], shift["p_value"]
    return shift.iloc[np.lexsort(keys)]


def leave_one_out_signs(shift: np.ndarray, altered: np.ndarray, effect: float) -> np.ndarray:
    """For each tumour, 1 or -1: the sign of the effect without it, so that none picks the side of its own test."""
    pull = np.where(altered, shift - shift[altered].mean(), 0) / (altered.sum() - 1)
    return np.where(effect - pull > 0, 1, -1)


def tumour_calls(
    shift: np.ndarray, controls: np.ndarray, signs: np.ndarray, tail: Tail, settings: ShiftSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Each tumour's p-value in the direction of its sign or in both, and its call as 1 for gain, -1 for loss or 0."""
    if settings.two_sided:
        above, below = (tail(sign * shift, controls) for sign in (1, -1))
        signs, p_values = np.where(above < below, 1, -1), np.minimum(2 * np.minimum(above, below), 1)
    else:
        p_values = np.empty(len(shift))
        for sign in set(signs.tolist()):
            np.copyto(p_values, tail(sign * shift, controls), where=signs == sign)
    return p_values, np.where(p_values <= settings.tumour_fpr, signs, 0).astype(np.int8)


def call_counts(
    calls: np.ndarray, sign: float, altered: np.ndarray, controls: np.ndarray, settings: ShiftSettings
) -> dict[str, Any]:
    """How many altered tumours are called, and how many controls with the event's `sign`, beside chance."""
    return {
        "n_called": np.count_nonzero(calls[altered]),
        "n_lookalikes": np.count_nonzero(calls[controls] * sign > 0),
        "expected_lookalikes": settings.tumour_fpr * np.count_nonzero(controls) / (1 + settings.two_sided),
    }


def empirical_tail(shift: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """The share of controls that reach each shift."""
    reaching = controls.sum() - np.searchsorted(np.sort(shift[controls]), shift)
    return (reaching + ~controls) / (controls.sum() + ~controls)


def quartile_tail(shift: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """The share of the controls' `quartile_curve` that reaches each shift."""
    middle, scale, freedom = quartile_curve(shift[controls])
    return stdtr(freedom, (middle - shift) / scale) if scale else empirical_tail(shift, controls)


def quartile_curve(null: np.ndarray) -> tuple[float, float, float]:
    """The median, scale and degrees of freedom of a curve through the quartiles of the controls.

    The curve heeds only the bulk of the controls, so that those which behave like mutants can stand out. It is
    Student's, widened by sqrt(1 + pi / 2n), since n controls leave their median and spread uncertain.
    """
    blom_positions = (np.arange(len(null)) + 5 / 8) / (len(null) + 1 / 4)
    low, middle, high = np.interp([0.25, 0.5, 0.75], blom_positions, np.sort(null))
    return middle, (high - low) / (2 * ndtri(0.75)) * np.sqrt(1 + np.pi / (2 * len(null))), EFFICIENCY * len(null)


def call_names(signs: np.ndarray, p_values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(p_values), UNTESTABLE, np.array([NONE, GAIN, LOSS], dtype=object)[signs])
