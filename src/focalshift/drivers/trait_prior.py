"""Empirical Bayes: prior odds that lean towards genes whose traits are like those of the cohort's own drivers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from focalshift.drivers.traits import hard_to_map, standardised

WEIGHT_SD = 0.5
LARGEST_MULTIPLE = 8.0
HARD_TO_MAP_ODDS = 0.1
ROUNDS = 25
COVARIATES = ("truncating_tolerance", "missense_tolerance", "culture_expression", "cohort_expression")


@dataclass(frozen=True)
class TraitPrior:
    """A ridge log-linear model. `trust` is a fixed factor for genes whose calls are doubtful."""

    covariates: np.ndarray
    trust: np.ndarray
    weights: np.ndarray

    @classmethod
    def untrained(cls, traits: pd.DataFrame, *, flat: bool) -> Self:
        """Constraint and expression. Being expressed matters; being abundant does not."""
        columns = (
            np.log(traits.truncating_tolerance),
            traits.missense_tolerance,
            traits.culture_expression.rank(pct=True).clip(upper=0.75),
            traits.cohort_expression.rank(pct=True).clip(upper=0.5),
        )
        covariates = standardised(dict(zip(COVARIATES, columns, strict=True))) * (not flat)
        return cls(covariates, np.where(hard_to_map(traits), HARD_TO_MAP_ODDS, 1.0), np.zeros(len(COVARIATES)))

    @cached_property
    def multiples(self) -> np.ndarray:
        """Each gene's odds over the average gene's."""
        odds = np.exp(self.covariates @ self.weights)
        return self.trust * np.clip(odds / odds.mean(), 1 / LARGEST_MULTIPLE, LARGEST_MULTIPLE)

    def updated(self, *found: tuple[np.ndarray, np.ndarray]) -> Self:
        """One Newton step, from pairs of each gene's chance of being a driver and whether it was tested."""
        score, information = -self.weights / WEIGHT_SD**2, np.eye(len(self.weights)) / WEIGHT_SD**2
        for drivers, tested in found:
            among = self.multiples * tested
            share = among / max(among.sum(), 1e-9)
            centred = self.covariates - share @ self.covariates
            score += drivers @ centred
            information += drivers.sum() * (centred.T * share) @ centred
        return replace(self, weights=self.weights + np.linalg.solve(information, score))
