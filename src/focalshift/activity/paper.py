"""PARADIGM as published: thirds of ranks, tables learned by EM, and inferred pathway levels."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from focalshift.activity.measurements import LEVEL_OF, Measurements
from focalshift.activity.model import ActivityFit, ActivityModel, Layer, without_evidence
from focalshift.execution.executor import Executor
from focalshift.inference.beliefs import Beliefs
from focalshift.inference.evidence import Discrete, initial_table
from focalshift.inference.learning import learn_tables
from focalshift.options import Source
from focalshift.pathway.evidence.learned import evidence_frame, read_evidence_tables
from focalshift.pathway.evidence.ranks import rank_ratios, thirds
from focalshift.pathway.model import Pathway
from focalshift.pathway.translate import PathwayGraph, translate
from focalshift.progress import log


def fit_paper(data: Measurements, pathway: Pathway, saved: Source | None, executor: Executor) -> ActivityFit:
    """The evidence tables are those `saved`, or else learned from these tumours."""
    network, measured = translate(pathway), data.measured(pathway).any()
    kinds = {LEVEL_OF[kind]: kind for kind in data.values if measured[kind]}
    tables = None if saved is None else read_evidence_tables(saved, kinds)
    layers = [_layer(level, data.values[kind], data.controls.get(kind)) for level, kind in kinds.items()]
    tables = tables or _learn(network, layers, executor)
    layers = [replace(layer, observe=partial(Discrete, table=tables[layer.level])) for layer in layers]
    queried = network.variables(pathway.entities.index)
    read = partial(Beliefs.ipl, prior=without_evidence(network.graph, queried))
    model = ActivityModel(network, layers, queried, read)
    return ActivityFit(model, {"activity_evidence_tables": evidence_frame(tables)}, model)


def _layer(level: str, values: pd.DataFrame, control: pd.DataFrame | None) -> Layer:
    return Layer(level, values.index, thirds(rank_ratios(values, control)), partial(Discrete, table=initial_table()))


def _learn(network: PathwayGraph, layers: list[Layer], executor: Executor) -> dict[str, np.ndarray]:
    evidence = [cast(Discrete, layer.evidence(network)) for layer in layers]
    learned = learn_tables(network.graph, evidence, executor, "Learning evidence tables")
    log.info("Evidence tables: learned in %d passes, log-likelihood %.6g", learned.passes, learned.log_likelihood)
    return {layer.level: table for layer, table in zip(layers, learned.tables, strict=True)}
