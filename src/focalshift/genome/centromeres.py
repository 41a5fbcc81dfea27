"""Where the centromeres lie, and how much around them a platform leaves unmeasured."""

from functools import cache

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.columns import places_in
from focalshift.genome.intervals import bounds

CENTROMERE_REACH = 1_000_000
PROBE_SPACING = 50_000


@cache
def centromeres(build: str) -> pd.DataFrame:
    """`start` and `end` by chromosome."""
    bands = reference.cytobands(build)
    return bounds(bands[bands.stain == "acen"])


def unmeasured_centromeres(steps: pd.DataFrame, chromosomes: pd.Index, genes: pd.DataFrame, build: str) -> np.ndarray:
    """For each chromosome, its centromere widened to the cohort's nearest breakpoints: the last probes before it."""
    zones, bands = np.zeros((len(chromosomes), 2)), centromeres(build).reindex(chromosomes).to_numpy(float)
    gene_k, gene_start, gene_end = places_in(chromosomes, genes.chrom), genes.start.to_numpy(), genes.end.to_numpy()
    step_k, step_start = steps.k.to_numpy(np.int16), steps.start.to_numpy()
    for k, (start, end) in enumerate(bands):
        points, own, middle = step_start[step_k == k], gene_k == k, (start + end) / 2
        if np.isnan(middle) or not len(points):
            continue
        lowest = gene_end[own & (gene_end < middle)].max(initial=0) - CENTROMERE_REACH
        highest = gene_start[own & (gene_start > middle)].min(initial=2**40) + CENTROMERE_REACH
        before = points[points <= start].max(initial=min(lowest, int(start)))
        after = points[points >= end].min(initial=max(highest, int(end)))
        zones[k] = before - PROBE_SPACING, after + PROBE_SPACING
    return zones
