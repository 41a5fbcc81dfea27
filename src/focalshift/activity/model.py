"""What the default model and the paper's have in common: a factor graph, and layers of evidence on it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.execution.executor import Executor
from focalshift.inference.beliefs import Beliefs
from focalshift.inference.blocks import Inferred, infer
from focalshift.inference.evidence import Observed
from focalshift.inference.graph import FactorGraph
from focalshift.inference.propagation import prior
from focalshift.inference.reach import reached
from focalshift.pathway.translate import PathwayGraph


@dataclass(frozen=True)
class Layer:
    """Values of all measured genes by tumours, which `observe(variables, values)` makes evidence on one level."""

    level: str
    genes: pd.Index
    values: np.ndarray
    observe: Callable[[np.ndarray, np.ndarray], Observed]

    def placed(self, network: PathwayGraph) -> tuple[np.ndarray, np.ndarray]:
        """The variables of the genes that are in the pathway, and the rows of their values."""
        variables = network.variables(self.genes, self.level)
        rows = np.flatnonzero(variables >= 0)
        return variables[rows], rows

    def evidence(self, network: PathwayGraph) -> Observed:
        variables, rows = self.placed(network)
        return self.observe(variables, self.values if len(rows) == len(self.values) else self.values[rows])


@dataclass(frozen=True)
class ActivityModel:
    """`read` turns the beliefs of the `queried` variables, one for each entity, into levels."""

    network: PathwayGraph
    layers: list[Layer]
    queried: np.ndarray
    read: Callable[[Beliefs], np.ndarray]


@dataclass(frozen=True)
class ActivityFit:
    """A model fitted to a cohort, and tables of what was learned. `tested` is the model that gets p-values."""

    model: ActivityModel
    tables: dict[str, pd.DataFrame]
    tested: ActivityModel | None


def without_evidence(graph: FactorGraph, queried: np.ndarray) -> Beliefs:
    """The beliefs from which every level is measured."""
    beliefs = prior(graph, queried)
    if not beliefs.converged.all():
        raise FocalshiftError(
            "The pathway's feedback loops do not settle even without evidence, so no level can be measured. "
            "Use the default model, or a pathway with fewer loops."
        )
    return beliefs


def levels(model: ActivityModel, executor: Executor, step: str) -> tuple[Inferred, np.ndarray]:
    """The levels, and whether any measurement bears on each entity."""
    graph, evidence = model.network.graph, [layer.evidence(model.network) for layer in model.layers]
    inferred = infer(graph, evidence, model.queried, executor, step, read=model.read)
    informed = reached(graph, evidence, model.queried)
    np.copyto(inferred.values, np.nan, where=~informed)
    inferred.values[:, ~inferred.converged] = np.nan
    return inferred, np.asarray(informed.any(axis=1))
