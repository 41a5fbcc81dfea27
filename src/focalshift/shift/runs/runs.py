"""The regulators run, the targets run, and the shift between them."""

from abc import ABC, abstractmethod

import numpy as np

from focalshift.inference.propagation import Precision
from focalshift.pathway.neighbourhood import MRNA, Side
from focalshift.shift.runs.observations import Levels, Observations

FULL = Precision("float32", 1e-4, 2000)
# More sweeps hardly move m_sep, and the nulls need a thousand runs.
ROUGH = Precision("float32", 1e-3, 15)


class Run(ABC):
    """One side of a neighbourhood, with its data. `gene_of` is each entity's place among the measured genes."""

    def __init__(self, side: Side, data: Observations, gene_of: np.ndarray) -> None:
        self.side, self.data, self.genes = side, data, gene_of[side.entities]

    def values(self, genes: np.ndarray | None = None) -> np.ndarray:
        """Observations by tumours: the neighbours' own data, or those of these genes."""
        return self.data.at(self.side.levels, self.genes if genes is None else genes)

    @abstractmethod
    def level(self, values: np.ndarray, precision: Precision = FULL) -> tuple[np.ndarray, np.ndarray]:
        """The gene's level in each tumour, and whether it converged."""

    @abstractmethod
    def neighbour_levels(self, values: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """The levels of the neighbours at these positions, by tumours."""


class Runs:
    """Both runs of one gene."""

    def __init__(self, gene: int, regulators: Run, targets: Run) -> None:
        self._gene, self._data, self.both = gene, targets.data, (regulators, targets)

    def own_values(self) -> list[np.ndarray]:
        return [run.values() for run in self.both]

    def random_values(self, random: np.random.Generator, *, own_too: bool = False) -> list[np.ndarray]:
        """Each neighbour gets all the data of a random gene; so does the gene itself with `own_too`."""
        entities = np.unique(np.concatenate([run.side.entities for run in self.both]))
        pool = np.flatnonzero((self._data.rows[MRNA] >= 0) & ~self._data.flat)
        drawn = random.choice(pool, len(entities), replace=len(pool) < len(entities))
        values = []
        for run in self.both:
            genes = drawn[np.searchsorted(entities, run.side.entities)]
            values.append(run.values(genes if own_too else np.where(run.side.entities == self._gene, run.genes, genes)))
        return values

    def levels(self, values: list[np.ndarray], precision: Precision = FULL) -> Levels:
        (above, first), (below, second) = (
            run.level(own, precision) for run, own in zip(self.both, values, strict=True)
        )
        return self._data.shift(above.astype(float), below.astype(float), first & second)
