"""One probability of being a driver, from every kind of alteration."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from focalshift.drivers.evidence import Evidence, Subset, Verdict
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.ranking.parameters import RANKING

CERTAIN = float(np.log(RANKING.certain_odds))
MUTATIONS = "mutations"


@dataclass(frozen=True)
class Ranking:
    """The evidence of each kind that the cohort has, the mutations first."""

    kinds: Mapping[str, Evidence]
    n_genes: int

    def informed(self, knowledge: Knowledge) -> Self:
        return type(self)({name: evidence.informed(knowledge) for name, evidence in self.kinds.items()}, self.n_genes)

    def verdicts(self, subset: Subset | None = None) -> dict[str, Verdict]:
        found: dict[str, Verdict] = {}
        for name, evidence in self.kinds.items():
            found[name] = evidence.verdict(found.get(MUTATIONS), subset)
        return found

    def log_odds(self, verdicts: Mapping[str, Verdict]) -> np.ndarray:
        """A gene is a driver if it is one by any kind: 1 + odds = prod (1 + odds_k)."""
        surprise = sum((np.logaddexp(0, verdict.log_odds) for verdict in verdicts.values()), np.zeros(self.n_genes))
        return surprise + np.log(np.maximum(-np.expm1(-surprise), 1e-300))


def q_values(log_odds: np.ndarray) -> np.ndarray:
    """For genes in rank order, the expected share of passengers among those down to each.

    A long list of certain genes would carry a few unlikely ones under any threshold, so q is at least a tenth of the
    gene's own chance of being a passenger: q < 0.05 means more likely a driver than not.
    """
    passenger = expit(-np.minimum(log_odds, CERTAIN))
    return np.maximum(np.cumsum(passenger) / np.arange(1, len(log_odds) + 1), passenger / 10)
