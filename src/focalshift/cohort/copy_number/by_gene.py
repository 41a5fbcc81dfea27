"""Copy number by gene, from whichever form it was given in."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, starmap

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.baseline import LOWEST_LOG2, centred_segments, neutral_levels
from focalshift.columns import places_in
from focalshift.genome.intervals import GeneLayout


def gene_copy_number(cohort: Cohort, genes: Iterable[str] | None = None) -> pd.DataFrame:
    """Genes by tumours, float32 log2 ratios to each tumour's neutral level; NaN is missing.

    Rows are `genes`, or all annotated genes; columns are the tumours that have copy number. A table by gene
    is preferred to segments. From segments, a gene gets its mean over the bases that they cover, and is
    neutral if they cover none.
    """
    index = cohort.genes.index if genes is None else pd.Index(list(genes), name="gene")
    samples, loci = cohort.samples, cohort.genes.reindex(index)
    tumours = samples.index[samples["has_copy_number"] | samples["has_segments"]]
    values = np.full((len(tumours), len(index)), np.nan, dtype=np.float32)
    segmented = samples.index[samples["has_segments"] & ~samples["has_copy_number"]]
    placed = np.flatnonzero(loci["chrom"].notna() & (loci["chrom"] != "Y"))
    if cohort.segments is not None and len(segmented) and len(placed):
        means = _means(centred_segments(cohort), segmented, loci.iloc[placed])
        for row, own in zip(tumours.get_indexer(segmented), means, strict=True):
            values[row][placed] = own
    if cohort.copy_number is not None:
        neutral = neutral_levels(cohort, by_gene=True).loc[cohort.copy_number.columns]
        given = cohort.copy_number.reindex(index).to_numpy(dtype=np.float32, copy=True)
        on_x = (loci["chrom"] == "X").to_numpy()
        given -= neutral["baseline"].to_numpy(dtype=np.float32)
        given[on_x] -= (neutral["x"] - neutral["baseline"]).to_numpy(dtype=np.float32)
        given[(loci["chrom"] == "Y").to_numpy()] = np.nan
        values[tumours.get_indexer(neutral.index)] = np.maximum(given, LOWEST_LOG2, out=given).T
    return pd.DataFrame(values.T, index=index, columns=tumours, copy=False)


def _means(segments: pd.DataFrame, tumours: pd.Index, genes: pd.DataFrame) -> Iterator[np.ndarray]:
    """For one tumour after another, the mean of its segments over each gene.

    That is the level at the gene's start, unless a segment ends within it.
    """
    s, layout = places_in(tumours, segments["sample"]), GeneLayout(genes)
    (low, high), (start, end) = layout.on_one_axis(segments), layout.on_one_axis(genes)
    rows = np.flatnonzero((s >= 0) & (low >= 0))
    rows = rows[np.argsort(s[rows] * (high.max(initial=0) + 1) + low[rows], kind="stable")]
    s, low, high, log2 = s[rows], low[rows], high[rows], np.maximum(segments["log2"].to_numpy()[rows], LOWEST_LOG2)

    (i, g), (j, h) = (layout.between(edge, edge).pairs() for edge in (low, high))
    once = low[j] < start[h]
    i, g = np.append(i, j[once]), np.append(g, h[once])
    cut, pair = np.unique(s[i] * len(genes) + g, return_inverse=True)
    bases = (np.minimum(high[i], end[g]) - np.maximum(low[i], start[g]) + 1) * ~np.isnan(log2[i])
    covered = np.bincount(pair, bases)
    cut_means = np.bincount(pair, bases * np.nan_to_num(log2[i])) / np.where(covered > 0, covered, np.nan)

    order = np.argsort(start, kind="stable")
    rank, edges = np.argsort(order), np.searchsorted(start[order], np.column_stack([low, high + 1]))
    levels = np.column_stack([np.zeros(len(s)), log2]).astype(np.float32)
    numbers = np.arange(len(tumours) + 1)
    own_rows, own_cuts = (starmap(slice, pairwise(np.searchsorted(at, numbers))) for at in (s, cut // len(genes)))
    for own, cuts in zip(own_rows, own_cuts, strict=True):
        n_genes = np.diff(np.concatenate([[0], edges[own].ravel(), [len(genes)]]))
        means = np.repeat(np.append(levels[own], np.float32(0)), n_genes)[rank]
        means[cut[cuts] % len(genes)] = cut_means[cuts]
        yield means
