"""The Bayes factor that a gene drives through its fusions, in each of three ways."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import gammaln, logsumexp, zeta

from focalshift.drivers.fusions.background import SIDES, BreakBackground
from focalshift.drivers.fusions.breaks import READ_THROUGH
from focalshift.drivers.fusions.parameters import FusionParameters

# Activated as the 5' partner, activated as the 3' partner, and broken.
WAYS = AS_FIVE, AS_THREE, BROKEN = range(3)
LOG_RATES = np.linspace(-3, 9, 31)


def break_ratios(
    breaks: pd.DataFrame, background: BreakBackground, active: np.ndarray, p: FusionParameters
) -> np.ndarray:
    """Breaks by WAYS: how well each suits a driver, over its chance in that tumour. 0 where it does not count."""
    suits = np.select([breaks.frame == "in-frame", breaks.frame == "frameshift"], list(p.frame_ratios), 1.0)
    by_chance = p.least_keeping + (1 - p.least_keeping) * breaks.keeping.to_numpy()
    suits *= np.select([breaks.kept == 1, breaks.kept == 0], [1 / by_chance, p.domain_lost], 1.0)
    suits *= np.array(p.distance_ratios)[breaks.distance] * active
    either = background.rate.sum(axis=1)
    ratios = [
        suits * np.select([breaks.side == side, breaks.side == 0], [1 / background.rate[:, at], 1 / either])
        for at, side in enumerate(SIDES)
    ]
    read_on = np.where(breaks.distance == READ_THROUGH, p.distance_ratios[0], 1.0)
    # A suppressor is no likelier to break in a quiet genome, and false calls favour one.
    return np.column_stack([*ratios, read_on / np.maximum(either, background.typical)])


@dataclass(frozen=True)
class PairRecurrence:
    """How passenger pairs recur: the `share` that do, at each distance, and the exponent of their `tail`."""

    share: np.ndarray
    tail: float

    @classmethod
    def fit(cls, breaks: pd.DataFrame, p: FusionParameters) -> Self:
        """Pairs with no working domain are nearly all passengers, so they show how messy the calls are."""
        has_domain = ((breaks.domain != "") & (breaks.kept != 0)).groupby(breaks.row).transform("any")
        # A fusion of two annotated genes is listed under both.
        plain = breaks[~has_domain & (breaks.partner != "") & (breaks.g > breaks.h)]
        pairs = plain.groupby("pair").agg(distance=("distance", "max"), tumours=("s", "size"))
        m = pairs.tumours.to_numpy()
        seen, again = (np.bincount(pairs.distance, weights, 3) for weights in (None, m > 1))
        mean, sd = p.passenger_tail
        tails = np.linspace(p.driver_tail, mean + 2 * sd, 50)
        fits = -tails * np.log(m[m > 1]).sum() - again.sum() * np.log(zeta(tails, 2)) - 0.5 * ((tails - mean) / sd) ** 2
        share = (again + p.recurring_weight * np.array(p.recurring)) / (seen + p.recurring_weight)
        return cls(share, float(tails[fits.argmax()]))

    def log_ratio(self, m: np.ndarray, chance: np.ndarray, distance: np.ndarray, p: FusionParameters) -> np.ndarray:
        """log P(m | driver) / P(m | passenger), for pairs that m tumours have.

        A driver's m has a power law. A passenger's further m - 1 are Poisson with mean `chance`, but for the pairs
        that recur, whose m has a steeper power law from 2 on.
        """
        poisson = np.log1p(-self.share[distance]) + (m - 1) * np.log(chance) - chance - gammaln(m)
        recurring = np.log(self.share[distance] / zeta(self.tail, 2)) - self.tail * np.log(m)
        passenger = np.logaddexp(poisson, np.where(m > 1, recurring, -np.inf))
        return -p.driver_tail * np.log(m) - np.log(zeta(p.driver_tail)) - passenger


def log_bayes_factors(
    g: np.ndarray, log_ratio: np.ndarray, k: np.ndarray, expected: np.ndarray, scale: np.ndarray, p: FusionParameters
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's log Bayes factor, and the chance that each pair drives if its gene does.

    The genes 0, 1, ... have these pairs, given in order of `g`, among `k` in all.
    A passenger gets Poisson(t E) pairs, where its own rate t is unknown. A driver gets Poisson(v) more, and at least
    one; v is `scale` times one of the `driver_pairs`.
    With r for each pair's ratio, and <> for the mean over the priors of t and v,

        Bayes factor = < t^k exp(-t E) exp(-v) (prod(1 + v r / t) - 1) > / < t^k exp(-t E) >
    """
    starts = np.flatnonzero(np.diff(g, prepend=-1))
    spreads = np.array(p.spread)[:, None]
    density = np.array([1 - p.fragile, p.fragile]) @ (np.exp(-0.5 * (LOG_RATES / spreads) ** 2) / spreads)
    share, calls, spread = p.miscalled
    density = density + share * np.exp(-0.5 * ((LOG_RATES - np.log(calls / expected)[:, None]) / spread) ** 2) / spread
    rate = np.log(density) + k[:, None] * LOG_RATES - expected[:, None] * np.exp(LOG_RATES)
    rate -= logsumexp(rate, axis=1, keepdims=True)
    partners = np.outer(scale, p.driver_pairs)
    prior = rate[:, :, None] + (np.log(p.driver_pair_weights) - partners)[:, None, :]
    odds = (log_ratio[:, None] + np.log(partners)[g])[:, None, :] - LOG_RATES[:, None]
    gain = np.logaddexp(0, odds)
    total = np.add.reduceat(gain, starts)
    log_bayes_factor = logsumexp(prior + total + np.log(-np.expm1(-total)), axis=(1, 2))
    share = np.exp((prior + total - log_bayes_factor[:, None, None])[g] + odds - gain).sum(axis=(1, 2))
    return log_bayes_factor, share.clip(max=1)
