"""Tumours that look failed, or that had no matched normal. They are flagged, and stay in the cohort."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.parameters import THRESHOLD

FEWEST_TUMOURS = 10
# Burden varies a hundredfold within a cancer, so only a tumour this far below the median is doubted.
FEWEST_MUTATIONS = 1 / 25
SHORTEST_GENOME = 0.25
FEWEST_EXPRESSED = 0.5
LEAST_GENES = 1000


def quality_flags(samples: pd.DataFrame, tables: Mapping[str, Any]) -> list[pd.Series]:
    """The flags of each assay, by tumour."""
    flags = []
    if "mutations" in tables:
        panel = samples.mutations_panel[samples.has_mutations]
        counts = tables["mutations"]["sample"].value_counts().reindex(panel.index, fill_value=0)
        alike = counts.groupby(panel)
        usual = alike.transform("median").where(alike.transform("size") >= FEWEST_TUMOURS)
        low = counts.index[counts + 1 <= FEWEST_MUTATIONS * usual]
        flags.append(pd.Series([f"looks failed: {counts[s]} mutations, against {usual[s]:,.0f}" for s in low], low))
    if "segments" in tables:
        flags.append(_cut_short(tables["segments"]))
    if "expression" in tables and min(tables["expression"].shape) >= FEWEST_TUMOURS:
        flags.append(_undetected(tables["expression"]))
    return flags


def _cut_short(segments: pd.DataFrame) -> pd.Series:
    """Only where neutral segments are listed too: otherwise a short list is a quiet genome."""
    bases = (segments.end - segments.start).where(segments.log2.notna(), 0)
    covered = bases.groupby(segments["sample"]).sum()
    complete = len(covered) >= FEWEST_TUMOURS and bases[segments.log2.abs() < THRESHOLD].sum() > bases.sum() / 4
    short = covered[complete & (covered < SHORTEST_GENOME * covered.median())]
    return short.map(lambda size: f"looks failed: segments cover {size / 1e6:,.0f} Mb")


def _undetected(expression: pd.DataFrame) -> pd.Series:
    """An empty library leaves most genes at zero."""
    detected = pd.Series([np.count_nonzero(np.abs(row) > 0) for row in expression.to_numpy().T], expression.columns)
    few = detected[
        (detected < FEWEST_EXPRESSED * detected.median()) & (detected > 0) & (len(expression) >= LEAST_GENES)
    ]
    return few.map(lambda count: f"looks failed: {count:,} genes expressed, against {detected.median():,.0f}")
