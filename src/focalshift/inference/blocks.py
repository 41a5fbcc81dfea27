"""Inference on any number of samples, with their blocks as tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from focalshift.inference.beliefs import Beliefs
from focalshift.inference.evidence import Observed
from focalshift.inference.graph import FactorGraph
from focalshift.inference.propagation import SINGLE, Precision, propagate
from focalshift.inference.schedule import Plan, make_plan

if TYPE_CHECKING:
    from focalshift.execution.executor import Executor


class Inferred(NamedTuple):
    """What was read from the beliefs, and the rest as in `Beliefs`. Samples are the last axis."""

    values: np.ndarray
    converged: np.ndarray
    sweeps: np.ndarray
    log_likelihood: np.ndarray


@dataclass(frozen=True)
class Problem:
    """A plan with the evidence of every sample."""

    plan: Plan
    evidence: Sequence[Observed]
    precision: Precision

    @property
    def blocks(self) -> range:
        """The first sample of each block."""
        return range(0, self.evidence[0].samples, self.precision.lanes)

    def columns(self, start: int) -> slice:
        return slice(start, start + self.precision.lanes)

    def solve(self, start: int) -> Beliefs:
        parts = [kind.select(self.columns(start)).likelihood(self.precision.dtype) for kind in self.evidence]
        return propagate(self.plan, np.concatenate(parts), precision=self.precision)


def observed_variables(evidence: Sequence[Observed]) -> np.ndarray:
    if len({kind.samples for kind in evidence}) != 1 or not evidence[0].samples:
        raise ValueError("There must be evidence, and every kind of it must cover the same samples.")
    return np.concatenate([kind.variables for kind in evidence])


def infer(
    graph: FactorGraph,
    evidence: Sequence[Observed],
    queried: np.ndarray,
    executor: "Executor",
    step: str,
    *,
    read: Callable[[Beliefs], np.ndarray] = Beliefs.log_odds,
    precision: Precision = SINGLE,
    log_likelihood: bool = False,
) -> Inferred:
    """`read(beliefs)` for the queried variables in every sample.

    `read` must survive pickling, as does `functools.partial(Beliefs.ipl, prior=prior(graph, queried))`.
    """
    plan = make_plan(graph, observed_variables(evidence), queried, log_likelihood=log_likelihood)
    problem = Problem(plan, evidence, precision)
    blocks = executor.map(step, _infer_block, (problem, read), problem.blocks)
    return Inferred(*(np.concatenate(parts, axis=-1) for parts in zip(*blocks, strict=True)))


def _infer_block(shared: tuple[Problem, Callable[[Beliefs], np.ndarray]], start: int) -> Inferred:
    problem, read = shared
    beliefs = problem.solve(start)
    # With each sample's values together, blocks are joined without striding, and a table's columns need no copy.
    return Inferred(np.asfortranarray(read(beliefs)), beliefs.converged, beliefs.sweeps, beliefs.log_likelihood)
