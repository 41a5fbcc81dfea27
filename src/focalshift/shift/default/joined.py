"""One test and one direction from the lines of evidence."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, logsumexp, ndtri

from focalshift.shift.calls import GAIN, LOSS, NOT_DETECTED, directions, strongest_first
from focalshift.shift.events.alterations import AMPLIFIED, DELETED, event_name
from focalshift.shift.separation import two_sided
from focalshift.statistics import benjamini_hochberg

# The chance that a line runs lower, and higher, when the gene has lost function and when it has gained it.
# Otherwise the line is silent. A lower transcript all but rules out a gain; feedback can raise it after a loss.
TARGETS = {LOSS: (0.35, 0.01), GAIN: (0.01, 0.35)}
TRANSCRIPT = {LOSS: (0.45, 0.1), GAIN: (0.01, 0.2)}
EFFECT_SPREAD = 3.0  # a line that speaks has a half-normal mean of this deviation
DECISIVE_ODDS = 9.0
# The resemblance is right about five times in six where it is clear, and only breaks ties.
CLEAR_RESEMBLANCE, RESEMBLANCE_ODDS = 2.0, 5.0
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
    return logsumexp([speaks[0] + silent[1], silent[0] + speaks[1], speaks[0] + speaks[1]], axis=0)


def _statistic(targets: Any, transcript: Any) -> np.ndarray:
    return np.logaddexp(log_factor(targets, transcript, GAIN), log_factor(targets, transcript, LOSS))


@cache
def _grid(has_targets: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The statistic at each pair of z, ascending, and the pairs."""
    first, second = (z.ravel() for z in np.meshgrid(GRID if has_targets else [np.nan], GRID))
    statistic = _statistic(first, second)
    order = np.argsort(statistic, kind="stable")
    return statistic[order], np.nan_to_num(first[order]), second[order]


@cache
def _tails(has_targets: bool, correlation: float) -> np.ndarray:
    _, first, second = _grid(has_targets)
    density = np.exp((2 * correlation * first * second - first**2 - second**2) / (2 - 2 * correlation**2))
    return np.cumsum(density[::-1])[::-1] / density.sum()


def joined_p_value(targets: float, transcript: float, correlation: float) -> float:
    """The chance of as large a Bayes factor, for gain and loss together, from standard normal z so correlated."""
    if np.isnan(transcript):
        return two_sided(targets)
    if (largest := np.nanmax(np.abs([targets, transcript]))) > BEYOND_GRID:
        return 2 * two_sided(largest)
    has_targets = not np.isnan(targets)
    tails = _tails(has_targets, round(float(np.clip(correlation, -0.9, 0.9)), 1) if has_targets else 0.0)
    return float(tails[np.searchsorted(_grid(has_targets)[0], _statistic(targets, transcript))])


def joined(row: dict[str, Any], correlation: float) -> dict[str, Any]:
    """The event's p_value, z, log_odds of gain against loss, and basis, from the lines that its row has."""
    targets, transcript = row.get("z_pathway", np.nan), row.get("z_transcript", np.nan)
    if np.isnan(targets) and np.isnan(transcript):
        return {}
    if _reverses(row):
        targets = 0.0
    lines = {"targets": targets, "transcript": transcript}
    log_odds = float(log_factor(targets, transcript, GAIN) - log_factor(targets, transcript, LOSS))
    if abs(log_odds) < np.log(DECISIVE_ODDS) and abs(resemblance := row.get("z_resemblance", 0)) >= CLEAR_RESEMBLANCE:
        lines["resemblance"] = resemblance
        log_odds += np.sign(resemblance) * np.log(RESEMBLANCE_ODDS)
    support = pd.Series(lines).dropna() * np.sign(log_odds)
    p_value = joined_p_value(targets, transcript, correlation)
    return {
        "p_value": p_value,
        "z": -np.sign(log_odds) * ndtri(p_value / 2),
        "log_odds": log_odds,
        "basis": ",".join(support.index[support >= min(CARRIES, support.max())]),
    }


def _reverses(row: Any) -> Any:
    m_sep = row.get("m_sep", np.nan)
    return (m_sep * row.get("crude_m_sep", np.nan) < 0) | (m_sep * row.get("m_sep_beyond_axes", np.nan) < 0)


def with_calls(shift: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """The table with its q-values, PARADIGM-SHIFT's own call and the joined one, strongest first."""
    contrary = [
        event_name(g, DELETED if m > 0 else AMPLIFIED) for g, m in zip(shift["gene"], shift["m_sep"], strict=True)
    ]
    doubts = {REVERSED: _reverses(shift), AGAINST_DOSAGE: shift["event"].to_numpy(object) == np.array(contrary, object)}
    pathway = directions(shift["p_value_pathway"], shift["m_sep"], shift["reason_pathway"], fdr, doubts)
    doubts = {AGAINST_DOSAGE: doubts[AGAINST_DOSAGE], UNDIRECTED: shift["log_odds"].abs() < np.log(DECISIVE_ODDS)}
    calls = directions(shift["p_value"], shift["log_odds"], shift["reason"], fdr, doubts)
    footprint_q = benjamini_hochberg(shift["footprint_p_value"].to_numpy())
    acts = (calls["q_value"] < fdr) | (footprint_q < fdr)
    reason = calls["reason"].mask(acts & (calls["reason"] == NOT_DETECTED), UNDIRECTED)
    calls["reason"] = reason.mask(acts & shift["p_value"].isna(), f"{UNDIRECTED}: " + reason)
    calls["basis"] = shift["basis"].where(calls["call"].isin([GAIN, LOSS]), "")
    calls |= {f"{name}_pathway": values for name, values in pathway.items()}
    return strongest_first(shift.assign(**calls, footprint_q_value=footprint_q, acts=acts))
