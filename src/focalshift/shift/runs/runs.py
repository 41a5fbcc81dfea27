"""The regulators run, the targets run, and the shift between them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from focalshift.inference.beliefs import Beliefs
from focalshift.inference.propagation import Precision, propagate
from focalshift.inference.schedule import Plan, make_plan
from focalshift.pathway.neighbourhood import MRNA, Neighbourhood, Side
from focalshift.shift.runs.observations import Levels, Observations

FULL = Precision("float32", 1e-4, 2000)
# More sweeps hardly move m_sep, and the nulls need a thousand runs.
ROUGH = Precision("float32", 1e-3, 15)


class Run:
    """One side of a neighbourhood, ready to infer the gene's level, and that of the neighbours in `also`."""

    def __init__(self, side: Side, data: Observations, gene_of: np.ndarray, also: np.ndarray | None = None) -> None:
        self.side, self.data, self.genes = side, data, gene_of[side.entities]
        self._queried = np.array([side.focus, *([] if also is None else side.queries[also])])

    @cached_property
    def _engine(self) -> tuple[Plan, Callable[[Beliefs], np.ndarray]]:
        graph = self.side.graph
        return make_plan(graph, self.side.observed, self._queried), self.data.reader(graph, self._queried)

    def values(self, genes: np.ndarray | None = None) -> np.ndarray:
        """Observations by tumours: the neighbours' own data, or those of these genes."""
        return self.data.values[self.data.rows[self.side.levels, self.genes if genes is None else genes]]

    def infer(self, values: np.ndarray, precision: Precision = FULL) -> tuple[np.ndarray, np.ndarray]:
        """Levels by tumours, and whether each tumour converged."""
        plan, read = self._engine
        beliefs = propagate(plan, self.data.likelihood(values, self.side.levels), precision=precision)
        return read(beliefs), beliefs.converged


class Runs:
    """Both runs of one gene. `gene_of` is each entity's place among the measured genes."""

    def __init__(self, gene: int, neighbourhood: Neighbourhood, data: Observations, gene_of: np.ndarray) -> None:
        self._gene, self.neighbourhood, self._data = gene, neighbourhood, data
        self.both = Run(neighbourhood.regulators, data, gene_of), Run(neighbourhood.targets, data, gene_of)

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
            self._data.level(run, own, precision) for run, own in zip(self.both, values, strict=True)
        )
        return self._data.shift(above.astype(float), below.astype(float), first & second)
