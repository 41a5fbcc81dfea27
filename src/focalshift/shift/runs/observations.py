"""The cohort's measurements, on the scale on which they enter the two runs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.pathway.neighbourhood import MRNA
from focalshift.pathway.translate import LEVELS


@dataclass(frozen=True)
class Levels:
    """shift = targets_run - regulator_weight * regulators_run, up to its centre and scale."""

    regulators_run: np.ndarray
    targets_run: np.ndarray
    shift: np.ndarray
    regulator_weight: float
    converged: np.ndarray


@dataclass(frozen=True)
class Observations(ABC):
    """`values[level][rows[level, gene]]` holds a gene's measurements in the tumours. Without any, its row is -1.

    What is missing is 0 in `values`, and marked in `missing`, which has only the levels that lack something.
    `flat` marks the genes that vary too little to be neighbours.
    """

    genes: pd.Index
    rows: np.ndarray
    values: dict[int, np.ndarray]
    missing: dict[int, np.ndarray]
    flat: np.ndarray

    @abstractmethod
    def shift(self, regulators: np.ndarray, targets: np.ndarray, converged: np.ndarray) -> Levels:
        """From the gene's level in each run."""

    def at(self, levels: np.ndarray | int, genes: np.ndarray) -> np.ndarray:
        """Genes by tumours: each one's measurement at its level, or NaN."""
        rows, found = self.rows[levels, genes], self.values[MRNA][self.rows[MRNA, genes]]
        found[rows < 0] = np.nan
        for level, values in self.values.items():
            own = np.flatnonzero((rows >= 0) & (levels == level))
            if level in self.missing:
                found[own] = np.where(self.missing[level][rows[own]], np.nan, values[rows[own]])
            elif level != MRNA:
                found[own] = values[rows[own]]
        return found

    def scores(self, genes: np.ndarray) -> np.ndarray:
        """These measured genes' expression around 0, with a deviation near 1 and 0 for what is missing."""
        return self.values[MRNA][self.rows[MRNA, genes]]

    def measured(self, names: pd.Index) -> np.ndarray:
        """Levels by names."""
        genes = self.genes.get_indexer(names)
        return (self.rows[:, genes] >= 0) & (genes >= 0)


def observed(
    parts: dict[int, pd.DataFrame], flat: pd.Index
) -> tuple[pd.Index, np.ndarray, dict[int, np.ndarray], dict[int, np.ndarray], np.ndarray]:
    """The fields of Observations, from each level's genes by tumours. These are taken over, to spare a copy."""
    tumours = parts[MRNA].columns
    genes = pd.Index(sorted(set().union(*(part.index.tolist() for part in parts.values()))))
    rows, values, missing = np.full((len(LEVELS), len(genes)), -1), {}, {}
    for level, given in parts.items():
        part = given if given.columns.equals(tumours) else given.reindex(columns=tumours)
        known = np.arange(len(part))
        if np.isnan(part.to_numpy().sum()):
            missing[level] = np.isnan(part.to_numpy())
            known = known[~missing[level].all(axis=1)]
            part.fillna(0, inplace=True)
        rows[level, genes.get_indexer(part.index[known])] = known
        values[level] = np.ascontiguousarray(part.to_numpy(), np.float32)
    return genes, rows, values, missing, flat.get_indexer(genes) >= 0
