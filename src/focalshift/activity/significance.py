"""P-values of levels, from tumours whose genes are shuffled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.activity.model import ActivityModel
from focalshift.execution.executor import Executor
from focalshift.execution.seeds import stream
from focalshift.inference.blocks import Problem
from focalshift.inference.propagation import SINGLE
from focalshift.inference.schedule import Plan, make_plan

# Levels that differ by less than this share are tied: propagation is no more exact.
TIED = 1e-3


@dataclass(frozen=True)
class _Shuffles:
    """`rows[layer, gene]` is a gene's row in a layer, or -1. Genes of one `stratum` are in the same layers."""

    model: ActivityModel
    plan: Plan
    variables: list[np.ndarray]
    placed: list[np.ndarray]
    rows: np.ndarray
    stratum: np.ndarray
    sources: np.ndarray
    seed: int


def null_levels(model: ActivityModel, count: int, seed: int, executor: Executor) -> np.ndarray:
    """Entities by `count` null tumours; NaN where one did not converge.

    A null tumour is a real one, each in turn, in which genes have swapped their measurements at random.
    A gene's measurements move together, and all measured genes take part, in the pathway or not.
    """
    layers = model.layers
    genes = pd.Index(sorted(set().union(*(layer.genes for layer in layers))))
    rows = np.array([layer.genes.get_indexer(genes) for layer in layers])
    stratum = 2 ** np.arange(len(layers)) @ (rows >= 0)
    order = np.argsort(stratum, kind="stable")
    variables, placed = map(list, zip(*(layer.placed(model.network) for layer in layers), strict=True))
    placed = [genes[order].get_indexer(layer.genes[at]) for layer, at in zip(layers, placed, strict=True)]
    plan = make_plan(model.network.graph, np.concatenate(variables), model.queried)
    sources = np.resize(stream(seed, "null tumours").permutation(layers[0].values.shape[1]), count)
    shuffles = _Shuffles(model, plan, variables, placed, rows[:, order], stratum[order], sources, seed)
    return np.concatenate(executor.map("Shuffling genes", _block, shuffles, range(0, count, SINGLE.lanes)), axis=1)


def _block(shared: _Shuffles, start: int) -> np.ndarray:
    tumours = shared.sources[start : start + SINGLE.lanes]
    draws = (stream(shared.seed, "shuffle", start + at).random(len(shared.stratum)) for at in range(len(tumours)))
    donors = np.column_stack([np.argsort(shared.stratum + draw) for draw in draws])
    evidence = [
        layer.observe(variables, layer.values[rows[donors[placed]], tumours])
        for layer, variables, placed, rows in zip(
            shared.model.layers, shared.variables, shared.placed, shared.rows, strict=True
        )
    ]
    beliefs = Problem(shared.plan, evidence, SINGLE).solve(0)
    return np.where(beliefs.converged, shared.model.read(beliefs), np.nan).astype(np.float32)


def p_values(levels: np.ndarray, nulls: np.ndarray) -> np.ndarray:
    """(1 + the entity's null levels that lie as far from 0) / (1 + all of them); NaN where the level is."""
    p = np.empty_like(levels)
    for entity, (level, null) in enumerate(zip(levels, nulls, strict=True)):
        ordered = np.sort(np.abs(null[~np.isnan(null)]))
        p[entity] = 1 - np.searchsorted(ordered, np.abs(level) * (1 - TIED)) / (1 + len(ordered))
    return np.where(np.isnan(levels), np.nan, p)
