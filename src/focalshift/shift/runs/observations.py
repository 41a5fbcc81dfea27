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
    """`values[rows[level, gene]]` holds a gene's measurements in the tumours, and row -1 only NaN.

    `flat` marks the genes that vary too little to be neighbours. Data are `complete` if no other row has a NaN.
    """

    genes: pd.Index
    values: np.ndarray
    rows: np.ndarray
    flat: np.ndarray
    complete: bool

    @abstractmethod
    def shift(self, regulators: np.ndarray, targets: np.ndarray, converged: np.ndarray) -> Levels:
        """From the gene's level in each run."""

    def scores(self, genes: np.ndarray) -> np.ndarray:
        """These genes' expression around 0, with a deviation near 1 and 0 for what is missing."""
        return self.filled(self.values[self.rows[MRNA, genes]])

    def filled(self, values: np.ndarray) -> np.ndarray:
        """With 0 for what is missing."""
        return values if self.complete else np.where(np.isnan(values), 0, values)

    def known(self, level: int, genes: np.ndarray) -> np.ndarray:
        """Genes by tumours: whether there is a value."""
        return ~np.isnan(self.values[self.rows[level, genes]])

    def measured(self, names: pd.Index) -> np.ndarray:
        """Levels by names."""
        genes = self.genes.get_indexer(names)
        return (self.rows[:, genes] >= 0) & (genes >= 0)


def stacked(
    parts: dict[int, pd.DataFrame], flat: pd.Index
) -> tuple[pd.Index, np.ndarray, np.ndarray, np.ndarray, bool]:
    """The fields of Observations, from each level's genes by tumours."""
    tumours = parts[MRNA].columns
    genes = pd.Index(sorted(set().union(*(part.index.tolist() for part in parts.values()))))
    values = np.full((sum(map(len, parts.values())) + 1, len(tumours)), np.nan, np.float32)
    rows, start = np.full((len(LEVELS), len(genes)), -1), 0
    for level, part in parts.items():
        block = values[start : start + len(part)]
        block[:] = part.reindex(columns=tumours).to_numpy()
        known = np.flatnonzero(~np.isnan(np.fmax.reduce(block, axis=1)))
        rows[level, genes.get_indexer(part.index[known])] = start + known
        start += len(part)
    return genes, values, rows, flat.get_indexer(genes) >= 0, not np.isnan(values[:-1].sum())
