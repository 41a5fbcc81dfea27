"""The default model's evidence: a gene's abundance, and its response to its regulators."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from focalshift.activity.measurements import Measurements
from focalshift.inputs.matrices.mixtures import HIGHEST_LOG
from focalshift.pathway.evidence.blocks import row_blocks
from focalshift.pathway.evidence.expression import FEWEST_GENES, LARGEST_SCORE
from focalshift.pathway.evidence.moments import moments

# The deviation, in log2 units, of the part of a protein's activity that its abundance does not explain.
OTHER_CAUSES = 1.0
# A gene at this share of the upper quartile of expression counts as half present.
HALF_PRESENT = 0.01
ABUNDANCES = "expression", "copy_number"


def presence(data: Measurements, threads: int) -> pd.Series:
    """x / (x + h), for a gene's mean expression x on the linear scale, and h = HALF_PRESENT * upper quartile of x.

    With normals as the control, x is the larger of their mean and the tumours'.
    """
    groups = [group["expression"] for group in (data.values, data.controls) if "expression" in group]
    if not groups:
        return pd.Series(dtype=float)
    mean = np.fmax.reduce([moments(group.to_numpy(), threads, of=_linear).mean for group in groups])
    return pd.Series(mean / (mean + HALF_PRESENT * np.quantile(mean, 0.75)), groups[0].index)


def _linear(logs: np.ndarray) -> np.ndarray:
    return np.exp2(logs.clip(-HIGHEST_LOG, HIGHEST_LOG))


def abundance_scales(data: Measurements, present: pd.Series) -> pd.DataFrame:
    """For each kind of `data` and `gene`, the control's mean as `centre`, and a `weight`.

    The weight is the gene's presence over sqrt(variance + OTHER_CAUSES^2). Unlike a plain standard score, this
    lets a gene that varies tenfold say more about its protein than one that varies by a tenth.
    """
    parts = [pd.DataFrame({"data": pd.Series(dtype=str), "gene": pd.Series(dtype=str), "centre": [], "weight": []})]
    for kind in data.values.keys() & set(ABUNDANCES):
        genes, own = data.values[kind].index, data.moments[kind]
        centre = moments(data.controls[kind].to_numpy()).mean if kind in data.controls else own.mean
        weight = present.reindex(genes, fill_value=1).to_numpy() / np.hypot(own.deviation, OTHER_CAUSES)
        parts.append(pd.DataFrame({"data": kind, "gene": genes, "centre": centre, "weight": weight}))
    scales = pd.concat(parts).astype({"centre": np.float32, "weight": np.float32})
    return scales.sort_values(["data", "gene"], ignore_index=True)


def abundance(scales: pd.DataFrame, values: Mapping[str, pd.DataFrame], tumours: pd.Index) -> pd.DataFrame:
    """weight (x - centre), where x is log2 expression, or where that is missing the log2 copy ratio."""
    genes = pd.Index(scales["gene"].unique()).sort_values()
    scores = np.full((len(tumours), len(genes)), np.nan, np.float32)
    for kind in (kind for kind in ABUNDANCES if kind in values):
        own, given = scales[scales["data"] == kind].set_index("gene").reindex(genes), values[kind].to_numpy().T
        rows = values[kind].index.get_indexer(genes)
        wanted = np.flatnonzero((rows >= 0) & own["weight"].notna().to_numpy() & np.isnan(scores.sum(axis=0)))
        rows, (centre, weight) = rows[wanted], own[["centre", "weight"]].to_numpy(np.float32)[wanted].T.copy()
        for block in row_blocks(*scores.shape):
            earlier = scores[block].take(wanted, axis=1)
            np.copyto(earlier, weight * (given[block].take(rows, axis=1) - centre), where=np.isnan(earlier))
            for tumour, score in zip(scores[block], earlier, strict=True):
                tumour[wanted] = score
    return pd.DataFrame(scores.T, genes, tumours, copy=False)


def departures(data: Measurements, genes: pd.Index, citations: pd.Series) -> np.ndarray:
    """How far the tumours' mean lies from the control's, in sample deviations, less that of all targets."""
    rows = data.values["expression"].index.get_indexer(genes)
    count, mean, deviation = (column[rows] for column in data.moments["expression"])
    control = moments(data.controls["expression"].to_numpy()).mean[rows]
    gap = pd.Series((mean - control) / deviation * np.sqrt(1 - 1 / count), genes).clip(-LARGEST_SCORE, LARGEST_SCORE)
    weights = citations.reindex(genes, fill_value=0).where(gap.notna(), 0)
    if np.count_nonzero(weights) >= FEWEST_GENES:
        gap -= (gap * weights).sum() / weights.sum()
    return gap.to_numpy(np.float32)
