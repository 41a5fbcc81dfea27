"""Expectation-maximisation of the evidence tables."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from focalshift.inference.blocks import Problem, observed_variables
from focalshift.inference.evidence import Discrete
from focalshift.inference.graph import FactorGraph
from focalshift.inference.propagation import Precision
from focalshift.inference.schedule import make_plan

if TYPE_CHECKING:
    from focalshift.execution.executor import Executor

FEWEST_PASSES = 3
# Counts are sums over thousands of variables, so they need far less accuracy than any one belief.
ROUGH = Precision("float32", 1e-3, 100)


@dataclass(frozen=True)
class Learned:
    """A table for each kind of evidence. The other figures are from the last pass, before its update."""

    tables: list[np.ndarray]
    passes: int
    log_likelihood: float
    unconverged: int


def learn_tables(
    graph: FactorGraph,
    evidence: Sequence[Discrete],
    executor: "Executor",
    step: str,
    *,
    max_passes: int = 30,
    tolerance: float = 0.001,
    fixed: Collection[int] = (),
    precision: Precision = ROUGH,
) -> Learned:
    """Replace each table by its expected counts plus 1, normalised, except those at the positions `fixed`.

    From the third pass on, learning stops once the log-likelihood falls, or rises by a fraction under
    `tolerance`.
    """
    observed = observed_variables(evidence)
    plan = make_plan(graph, observed, observed, log_likelihood=True)
    passes, log_likelihood, unconverged = 0, 0.0, 0
    while passes < max_passes:
        passes, previous = passes + 1, log_likelihood
        problem = Problem(plan, evidence, precision)
        blocks = executor.map(f"{step}, pass {passes}", _expect, problem, problem.blocks)
        counts, log_likelihood, unconverged = (sum(parts) for parts in zip(*blocks, strict=True))
        tables = (np.asarray(counts) + 1) / (np.sum(counts, axis=2, keepdims=True) + 3)
        evidence = [kind if i in fixed else replace(kind, table=tables[i]) for i, kind in enumerate(evidence)]
        if passes >= FEWEST_PASSES and log_likelihood - previous <= tolerance * abs(previous):
            break
    return Learned([kind.table for kind in evidence], passes, log_likelihood, unconverged)


def _expect(problem: Problem, start: int) -> tuple[np.ndarray, float, int]:
    """One block's expected counts (kind, hidden, observed), log-likelihood and unconverged samples."""
    evidence, beliefs = cast(Sequence[Discrete], problem.evidence), problem.solve(start)
    bounds = np.cumsum([len(kind.variables) for kind in evidence])[:-1]
    counts = np.empty((len(evidence), 3, 3))
    for i, posterior in enumerate(np.split(beliefs.probability, bounds)):
        seen = evidence[i].states[:, problem.columns(start)].ravel() + 1
        counts[i] = [np.bincount(seen, posterior[:, hidden].ravel(), 4)[1:] for hidden in range(3)]
    return counts, float(beliefs.log_likelihood.sum()), int(np.sum(~beliefs.converged))
