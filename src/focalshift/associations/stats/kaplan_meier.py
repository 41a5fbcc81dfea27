"""The Kaplan-Meier estimate of survival."""

import numpy as np
import pandas as pd

from focalshift.associations.stats.intervals import Z


def kaplan_meier(time: np.ndarray, event: np.ndarray) -> pd.DataFrame:
    """`survival` from time 0 and after each event: S = prod(1 - d / n), where d of the n at risk have the event.

    The interval is on log(-log S), from Greenwood's variance of log S, sum d / (n (n - d)).
    """
    times, ended = np.unique(time[event], return_counts=True)
    at_risk = len(time) - np.searchsorted(np.sort(time), times)
    survival = np.r_[1, np.cumprod(1 - ended / at_risk)]
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(np.r_[0, np.cumsum(ended / (at_risk * (at_risk - ended)))])
        power = np.exp(-Z * error / np.log(survival))
        low, high = survival**power, survival ** (1 / power)
    return pd.DataFrame({"time": np.r_[0.0, times], "survival": survival, "low": low, "high": high})


def median_survival(time: np.ndarray, event: np.ndarray) -> float:
    """The first time at which half have had the event; missing if that was not reached."""
    curve = kaplan_meier(time, event)
    return curve.time[curve.survival <= 0.5 + 1e-12].min()
