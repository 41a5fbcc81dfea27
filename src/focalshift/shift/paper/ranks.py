"""The paper's evidence: thirds of ranks, seen through a table of P(third | hidden state) for each kind of data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from focalshift.execution.executor import Executor
from focalshift.inference.beliefs import Beliefs
from focalshift.inference.evidence import Discrete, initial_table, table_likelihood
from focalshift.inference.graph import FactorGraph
from focalshift.inference.learning import learn_tables
from focalshift.inference.propagation import prior
from focalshift.options import Source
from focalshift.pathway.evidence.learned import read_evidence_tables
from focalshift.pathway.evidence.ranks import rank_ratios, thirds
from focalshift.pathway.neighbourhood import MRNA, Wiring
from focalshift.pathway.translate import LEVELS, translate
from focalshift.shift.runs.observations import Levels, Observations, stacked
from focalshift.shift.runs.runs import FULL, ROUGH

# A table has six free numbers, and each tumour gives an observation of every gene.
MOST_TUMOURS = 128
LEAST_RANK_DEVIATION = 0.10


@dataclass(frozen=True)
class RankRatios(Observations):
    tables: dict[str, np.ndarray] = field(default_factory=dict)

    def likelihood(self, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
        likelihood = np.ones((len(values), 3, values.shape[1]), np.float32)
        for name, table in self.tables.items():
            rows = levels == LEVELS.index(name)
            likelihood[rows] = table_likelihood(thirds(values[rows]), table)
        return likelihood

    def reader(self, graph: FactorGraph, queried: np.ndarray) -> Callable[[Beliefs], np.ndarray]:
        return partial(Beliefs.ipl, prior=prior(graph, queried, precision=FULL))

    def shift(self, regulators: np.ndarray, targets: np.ndarray, converged: np.ndarray) -> Levels:
        return Levels(regulators, targets, targets - regulators, 1.0, converged)

    def scores(self, genes: np.ndarray) -> np.ndarray:
        return np.nan_to_num((self.values[self.rows[MRNA, genes]] - 0.5) * np.sqrt(12, dtype=np.float32))


def ranked(given: dict[int, pd.DataFrame | None]) -> RankRatios:
    ratios = {level: rank_ratios(part) for level, part in given.items() if part is not None and part.count().any()}
    return RankRatios(*stacked(ratios, ratios[MRNA].index[ratios[MRNA].std(axis=1) < LEAST_RANK_DEVIATION]))


def evidence_tables(
    wiring: Wiring, data: Observations, saved: Source | None, executor: Executor
) -> dict[str, np.ndarray]:
    """Those `saved`, or else learned by EM on the whole pathway, so that every event has the same."""
    measured = data.measured(wiring.names) & wiring.protein
    kinds = {LEVELS[level]: level for level in np.flatnonzero(measured.any(axis=1))}
    if saved is not None:
        return read_evidence_tables(saved, kinds)
    if not kinds:
        return {}
    model, genes = translate(wiring.pathway), data.genes.get_indexer(wiring.names)
    values = data.values[:, :: -(-data.values.shape[1] // MOST_TUMOURS)]
    evidence = [
        Discrete(
            model.levels[measured[level], level],
            thirds(values[data.rows[level, genes[measured[level]]]]),
            initial_table(),
        )
        for level in kinds.values()
    ]
    learned = learn_tables(model.graph, evidence, executor, "Learning the shift's evidence tables", precision=ROUGH)
    return dict(zip(kinds, learned.tables, strict=True))
