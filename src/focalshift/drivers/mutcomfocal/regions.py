"""Regions, the runs of neighbouring genes that score highest, and their leaders."""

import numpy as np
import pandas as pd

COLUMNS = ["score", "rank", "leader", "chrom", "start", "end", "cytoband", "genes", "leader_score"]


def regions(scores: pd.DataFrame, genes: pd.DataFrame, wanted: int) -> pd.DataFrame:
    """The regions of each score, best leader first. Both tables are in genome order."""
    gene, chrom, cytoband = (column.to_numpy(object) for column in (genes.index, genes.chrom, genes.cytoband))
    start, end, adjoins_next = genes.start.to_numpy(), genes.end.to_numpy(), chrom[:-1] == chrom[1:]
    rows = []
    for name in scores:
        score = scores[name].to_numpy()
        runs = sorted(_runs(score, adjoins_next, wanted), key=lambda run: -score[run].max())
        for rank, run in enumerate(runs, 1):
            best = run[score[run].argmax()]
            place = chrom[best], start[run].min(), end[run].max(), cytoband[best]
            rows.append((name, rank, gene[best], *place, ",".join(gene[run]), score[best]))
    return pd.DataFrame(rows, columns=COLUMNS)


def _runs(score: np.ndarray, adjoins_next: np.ndarray, wanted: int) -> list[np.ndarray]:
    """Lower a threshold until the genes at or above it first form `wanted` runs, or as many as they can."""
    thresholds = np.unique(score[score > 0])
    if not len(thresholds):
        return []
    # Each gene that reaches the threshold starts a run, and each pair of neighbours that does joins two.
    pairs = np.minimum(score[:-1], score[1:])[adjoins_next]
    count = _reaching(score, thresholds) - _reaching(pairs, thresholds)
    chosen = np.flatnonzero(score >= thresholds[-1 - np.argmax(np.minimum(count, wanted)[::-1])])
    apart = (np.diff(chosen) > 1) | ~adjoins_next[chosen[:-1]]
    return np.split(chosen, np.flatnonzero(apart) + 1)


def _reaching(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(values) - np.searchsorted(np.sort(values), thresholds)
