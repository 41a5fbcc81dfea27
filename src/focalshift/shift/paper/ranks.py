"""The paper's evidence: thirds of ranks, seen through a table of P(third | hidden state) for each kind of data."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from focalshift.execution.executor import Executor
from focalshift.inference.beliefs import Beliefs
from focalshift.inference.evidence import Discrete, initial_table, table_likelihood
from focalshift.inference.graph import FactorGraph
from focalshift.inference.learning import learn_tables
from focalshift.inference.propagation import Precision, prior, propagate
from focalshift.inference.schedule import Plan, make_plan
from focalshift.options import Source
from focalshift.pathway.evidence.learned import read_evidence_tables
from focalshift.pathway.evidence.ranks import rank_ratios, thirds
from focalshift.pathway.neighbourhood import MRNA, Side, Wiring
from focalshift.pathway.translate import LEVELS, translate
from focalshift.shift.runs.observations import Levels, Observations, observed
from focalshift.shift.runs.runs import FULL, ROUGH, Run

# A table has six free numbers, and each tumour gives an observation of every gene.
MOST_TUMOURS = 128
LEAST_RANK_DEVIATION = 0.10


@dataclass(frozen=True)
class RankRatios(Observations):
    tables: dict[str, np.ndarray] = field(default_factory=dict)

    def likelihood(self, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Of rows of values, each a measurement at its level."""
        likelihood = np.ones((len(values), 3, values.shape[1]), np.float32)
        for name, table in self.tables.items():
            rows = levels == LEVELS.index(name)
            likelihood[rows] = table_likelihood(thirds(values[rows]), table)
        return likelihood

    def shift(self, regulators: np.ndarray, targets: np.ndarray, converged: np.ndarray) -> Levels:
        return Levels(regulators, targets, targets - regulators, 1.0, converged)

    def scores(self, genes: np.ndarray) -> np.ndarray:
        return np.nan_to_num((self.at(MRNA, genes) - 0.5) * np.sqrt(12, dtype=np.float32))


class PropagatedRun(Run):
    """Levels are IPLs, from belief propagation."""

    data: RankRatios

    def __init__(self, side: Side, data: Observations, gene_of: np.ndarray) -> None:
        super().__init__(side, data, gene_of)
        self._for_gene = self._prepared(np.array([side.focus]))

    def level(self, values: np.ndarray, precision: Precision = FULL) -> tuple[np.ndarray, np.ndarray]:
        levels, converged = self._infer(*self._for_gene, values, precision)
        return levels[0], converged

    def neighbour_levels(self, values: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        queried = np.array([self.side.focus, *self.side.queries[neighbours]])
        return self._infer(*self._prepared(queried), values, FULL)[0][1:]

    def _prepared(self, queried: np.ndarray) -> tuple[Plan, Beliefs]:
        graph = self.side.graph
        assert isinstance(graph, FactorGraph)
        return make_plan(graph, self.side.observed, queried), prior(graph, queried, precision=FULL)

    def _infer(
        self, plan: Plan, before: Beliefs, values: np.ndarray, precision: Precision
    ) -> tuple[np.ndarray, np.ndarray]:
        beliefs = propagate(plan, self.data.likelihood(values, self.side.levels), precision=precision)
        return beliefs.ipl(before), beliefs.converged


def ranked(given: dict[int, pd.DataFrame | None]) -> RankRatios:
    ratios = {level: rank_ratios(part) for level, part in given.items() if part is not None and part.count().any()}
    return RankRatios(*observed(ratios, ratios[MRNA].index[ratios[MRNA].std(axis=1) < LEAST_RANK_DEVIATION]))


def evidence_tables(
    wiring: Wiring, data: Observations, saved: Source | None, executor: Executor
) -> dict[str, np.ndarray]:
    """Those `saved`, or else learned by EM on the whole pathway, so that every event has the same."""
    measured = data.measured(wiring.names) & wiring.protein
    kinds = {LEVELS[level]: level for level in np.flatnonzero(measured.any(axis=1)).tolist()}
    if saved is not None:
        return read_evidence_tables(saved, kinds)
    if not kinds:
        return {}
    model, genes = translate(wiring.pathway), data.genes.get_indexer(wiring.names)
    step = -(-data.values[MRNA].shape[1] // MOST_TUMOURS)
    evidence = [
        Discrete(
            model.levels[measured[level], level],
            thirds(data.at(level, genes[measured[level]])[:, ::step]),
            initial_table(),
        )
        for level in kinds.values()
    ]
    learned = learn_tables(model.graph, evidence, executor, "Learning the shift's evidence tables", precision=ROUGH)
    return dict(zip(kinds, learned.tables, strict=True))
