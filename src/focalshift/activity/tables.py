"""The tables of a result."""

from itertools import compress

import numpy as np
import pandas as pd

from focalshift.activity.measurements import Measurements
from focalshift.inference.blocks import Inferred
from focalshift.pathway.evidence.moments import moments
from focalshift.pathway.model import Pathway
from focalshift.progress import log
from focalshift.statistics import benjamini_hochberg

ENTITY = "entity"
FDR = 0.1


def column_names(tumours: pd.Index) -> pd.Series:
    """Each tumour's column in a matrix: its name, unless that is the first column's."""
    name = ENTITY
    while name in tumours:
        name += "_"
    if name != ENTITY:
        log.warning("The tumour named %s is in the column %s, since the first column has that name.", ENTITY, name)
    return pd.Series([name if tumour == ENTITY else tumour for tumour in tumours], tumours)


def matrix(values: np.ndarray, pathway: Pathway, columns: pd.Series) -> pd.DataFrame:
    table = pd.DataFrame(values, columns=columns.tolist(), copy=False)
    table.insert(0, ENTITY, pathway.entities.index)
    return table


def samples(
    everyone: pd.Index, columns: pd.Series, data: Measurements, pathway: Pathway, inferred: Inferred
) -> pd.DataFrame:
    """One row for each tumour of the cohort, scored or not."""
    converged = pd.Series(inferred.converged, data.tumours)
    unscored = "no expression" if "expression" in data.values else "no measurements"
    status = converged.map({True: "converged", False: "not converged"}).reindex(everyone, fill_value=unscored)
    table = {
        "column": columns.reindex(everyone, fill_value=""),
        "status": status.mask(everyone.isin(data.sparse), "too little expression"),
        "converged": converged.reindex(everyone, fill_value=False),
        "sweeps": pd.Series(inferred.sweeps, data.tumours).reindex(everyone, fill_value=0),
    }
    for kind, values in data.values.items():
        proteins = pathway.proteins.get_indexer(values.index) >= 0
        gaps = np.isnan(values.to_numpy()[proteins & (data.moments[kind].known < len(data.tumours))])
        counts = pd.Series(proteins.sum() - gaps.sum(axis=0), data.tumours)
        table[f"{kind}_proteins"] = counts.reindex(everyone, fill_value=0)
    return pd.DataFrame(table).rename_axis("sample").reset_index()


def entities(pathway: Pathway, data: Measurements, levels: np.ndarray, reached: np.ndarray) -> pd.DataFrame:
    """One row for each entity: what its level rests on, and how it varies."""
    names = pathway.entities.index
    measured = data.measured(pathway)
    edges = pathway.edges[pathway.edges["kind"] == "transcription"]
    seen = names[measured.get("expression", [])].get_indexer(edges["target"]) >= 0
    targets, measured_targets = (
        part["source"].value_counts().reindex(names, fill_value=0) for part in (edges, edges[seen])
    )
    cases = {"none": ~reached, "targets": measured_targets > 0, "own": measured.any(axis=1)}
    expression = pd.Series(dtype=float)
    if "expression" in measured:
        expression = pd.Series(data.moments["expression"].mean, data.values["expression"].index)
    kinds = measured.columns.tolist()
    count, mean, deviation = moments(levels)
    table = {
        "type": pathway.entities,
        "evidence": np.select(list(cases.values()), list(cases), "neighbours"),
        "measured": [",".join(compress(kinds, row)) for row in measured.to_numpy().tolist()],
        "mean_expression": expression.reindex(pathway.proteins).reindex(names).astype(np.float32),
        "targets": targets,
        "measured_targets": measured_targets,
        "tumours": count,
        "mean": mean.astype(np.float32),
        "deviation": deviation.astype(np.float32),
    }
    return pd.DataFrame(table, names).rename_axis(ENTITY).reset_index()


def coverage(pathway: Pathway, data: Measurements) -> pd.DataFrame:
    """One row for each kind of data: how far its genes and the pathway's proteins overlap."""
    rows = []
    for kind, shared in data.measured(pathway).sum().items():
        genes, proteins = len(data.values[str(kind)]), len(pathway.proteins)
        rows.append((kind, genes, proteins, shared, shared / genes, shared / proteins))
    return pd.DataFrame(rows, columns=["data", "genes", "proteins", "shared", "share_of_genes", "share_of_proteins"])


def significance(pathway: Pathway, levels: np.ndarray, p: np.ndarray) -> pd.DataFrame:
    """One row for each entity, with Benjamini and Hochberg's adjustment over its tumours.

    The least adjusted p-value is Simes' test that the entity moves in no tumour.
    """
    rows = []
    for entity, level, chance in zip(pathway.entities.index, levels, p, strict=True):
        known = ~np.isnan(chance)
        q = benjamini_hochberg(chance[known])
        moved = level[known][q < FDR]
        rows.append((entity, np.sum(moved > 0), np.sum(moved < 0), q.min() if len(q) else np.nan))
    return pd.DataFrame(rows, columns=[ENTITY, "tumours_up", "tumours_down", "p_value"])
