"""One test and one direction from the lines of evidence."""

from functools import cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtri

from focalshift.shift.calls import GAIN, LOSS, NOT_DETECTED, event_calls, strongest_first
from focalshift.shift.events.alterations import AMPLIFIED, DELETED, event_name
from focalshift.shift.separation import two_sided
from focalshift.shift.tables import COLUMNS, from_rows
from focalshift.statistics import benjamini_hochberg

# The chance that a line runs lower, and higher, when the gene has lost function and when it has gained it.
# Otherwise the line is silent. A lower transcript all but rules out a gain; feedback can raise it after a loss.
TARGETS = {LOSS: (0.35, 0.01), GAIN: (0.01, 0.35)}
TRANSCRIPT = {LOSS: (0.45, 0.1), GAIN: (0.01, 0.2)}
EFFECT_SPREAD = 3.0  # a line that speaks has a half-normal mean of this deviation
DECISIVE_ODDS = 9.0
# The resemblance is right about five times in six where it is clear, and only breaks ties.
CLEAR_RESEMBLANCE, RESEMBLANCE_ODDS = 2.0, 5.0
LINES = "targets", "transcript", "resemblance"
CARRIES = 1.64  # a line is named in the basis from this z
GRID = np.linspace(-10, 10, 401)
BEYOND_GRID = 8.0

REVERSED = "the direction depends on what the shift is adjusted for"
AGAINST_DOSAGE = "the shift runs against the change in copies, so it is more likely due to the controls' own lesions"
UNDIRECTED = "it acts on expression, but the direction is unknown"


def log_factor(targets: Any, transcript: Any, direction: str) -> np.ndarray:
    """The log Bayes factor of this direction, with at least one line speaking, against no effect.

    A line that runs higher multiplies the likelihood of its z by 2 Phi(s z) exp(s^2 z^2 / 2) / sqrt(1 + v),
    where v = EFFECT_SPREAD^2 and s^2 = v / (1 + v). A line that was not measured, with z NaN, is silent.
    """
    speaks, silent, variance = [], [], EFFECT_SPREAD**2
    for z, (lower, higher) in (targets, TARGETS[direction]), (transcript, TRANSCRIPT[direction]):
        shrunk = np.nan_to_num(z) * np.sqrt(variance / (1 + variance))
        sides = np.logaddexp(np.log(lower) + log_ndtr(-shrunk), np.log(higher) + log_ndtr(shrunk))
        speaks.append(np.where(np.isnan(z), -np.inf, sides + shrunk**2 / 2 + np.log(2 / np.sqrt(1 + variance))))
        silent.append(np.where(np.isnan(z), 0, np.log(1 - lower - higher)))
    return np.logaddexp(speaks[0] + silent[1], np.logaddexp(silent[0], speaks[0]) + speaks[1])


def _statistic(targets: Any, transcript: Any) -> np.ndarray:
    return np.logaddexp(log_factor(targets, transcript, GAIN), log_factor(targets, transcript, LOSS))


@cache
def _grid(has_targets: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The statistic at each pair of z, ascending, and the pairs."""
    first, second = GRID if has_targets else np.array([np.nan]), GRID
    statistic = _statistic(first, second[:, None]).ravel()
    order = np.argsort(statistic)
    return statistic[order], np.nan_to_num(first)[order % len(first)], second[order // len(first)]


@cache
def _tails(has_targets: bool, correlation: float) -> np.ndarray:
    _, first, second = _grid(has_targets)
    density = np.exp((2 * correlation * first * second - first**2 - second**2) / (2 - 2 * correlation**2))
    return np.cumsum(density[::-1])[::-1] / density.sum()


def joined_p_values(targets: np.ndarray, transcript: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """The chance of as large a Bayes factor, for gain and loss together, from standard normal z so correlated."""
    largest = np.fmax(np.abs(targets), np.abs(transcript))
    p_values = np.where(np.isnan(transcript), 1, 2) * two_sided(largest)
    on_grid, has_targets = ~np.isnan(transcript) & (largest <= BEYOND_GRID), ~np.isnan(targets)
    rounded = np.where(has_targets, correlation.clip(-0.9, 0.9).round(1), 0)
    for kind in set(zip(has_targets[on_grid].tolist(), rounded[on_grid].tolist(), strict=True)):
        alike = on_grid & (has_targets == kind[0]) & (rounded == kind[1])
        p_values[alike] = _tails(*kind)[
            np.searchsorted(_grid(kind[0])[0], _statistic(targets[alike], transcript[alike]))
        ]
    return p_values


def joined(
    targets: np.ndarray, transcript: np.ndarray, resemblance: np.ndarray, correlation: np.ndarray
) -> dict[str, np.ndarray]:
    """Each event's p_value, z, log_odds of gain against loss, and basis, from the z of its lines, or NaN."""
    read = ~(np.isnan(targets) & np.isnan(transcript))
    log_odds = np.full(len(read), np.nan)
    log_odds[read] = np.subtract(*(log_factor(targets[read], transcript[read], side) for side in (GAIN, LOSS)))
    breaks_tie = (np.abs(log_odds) < np.log(DECISIVE_ODDS)) & (np.abs(resemblance) >= CLEAR_RESEMBLANCE)
    log_odds[breaks_tie] += np.sign(resemblance[breaks_tie]) * np.log(RESEMBLANCE_ODDS)
    support = np.array([targets, transcript, np.where(breaks_tie, resemblance, np.nan)]) * np.sign(log_odds)
    carries = support >= np.minimum(CARRIES, np.fmax.reduce(support, axis=0))
    p_value = joined_p_values(targets, transcript, correlation)
    return {
        "p_value": p_value,
        "z": -np.sign(log_odds) * ndtri(p_value / 2),
        "log_odds": log_odds,
        "basis": np.array([",".join(compress(LINES, own)) for own in carries.T.tolist()], object),
    }


def with_calls(rows: list[dict[str, Any]], fdr: float) -> pd.DataFrame:
    """The shift table with the joined test, q-values, PARADIGM-SHIFT's own call and the joined one, strongest first."""

    def column(name: str) -> np.ndarray:
        return np.array([row.get(name, np.nan) for row in rows], float)

    reverses = (column("m_sep") * column("crude_m_sep") < 0) | (column("m_sep") * column("m_sep_beyond_axes") < 0)
    targets = np.where(reverses, 0, column("z_pathway"))
    test = joined(targets, column("z_transcript"), column("z_resemblance"), column("correlation"))
    shift = from_rows("shift", rows).assign(**test).astype({name: COLUMNS["shift"][name] for name in test})
    contrary = [
        event_name(g, DELETED if m > 0 else AMPLIFIED)
        for g, m in zip(shift["gene"].tolist(), shift["m_sep"], strict=True)
    ]
    doubts = {REVERSED: reverses, AGAINST_DOSAGE: shift["event"].to_numpy(object) == np.array(contrary, object)}
    pathway = event_calls(shift["p_value_pathway"], shift["m_sep"], shift["reason_pathway"], fdr, doubts)
    doubts = {AGAINST_DOSAGE: doubts[AGAINST_DOSAGE], UNDIRECTED: shift["log_odds"].abs() < np.log(DECISIVE_ODDS)}
    calls = event_calls(shift["p_value"], shift["log_odds"], shift["reason"], fdr, doubts)
    footprint_q = benjamini_hochberg(shift["footprint_p_value"].to_numpy())
    acts = (calls["q_value"] < fdr) | (footprint_q < fdr)
    reason = calls["reason"].mask(acts & (calls["reason"] == NOT_DETECTED), UNDIRECTED)
    calls["reason"] = reason.mask(acts & shift["p_value"].isna(), f"{UNDIRECTED}: " + reason)
    calls["basis"] = shift["basis"].where(calls["call"].isin([GAIN, LOSS]), "")
    calls |= {f"{name}_pathway": values for name, values in pathway.items()}
    return strongest_first(shift.assign(**calls, footprint_q_value=footprint_q, acts=acts))
