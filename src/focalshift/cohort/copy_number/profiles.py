"""Each tumour's copy number as one gapless step function a chromosome, however its file was cut."""

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.baits import Baits
from focalshift.cohort.copy_number.parameters import PROFILES
from focalshift.columns import places_in
from focalshift.genome.axis import on_axis
from focalshift.genome.intervals import bounds

STEP_COLUMNS = ("s", "k", "start", "end", "log2")


def extents(genes: pd.DataFrame, seen: pd.DataFrame | None) -> pd.DataFrame:
    """The measured part of each chromosome that has genes. Platforms stop short of the telomeres.

    `seen` has the bounds of the cohort's segments, if it has any.
    """
    of_genes = bounds(genes)
    if seen is None:
        return of_genes
    seen = seen.reindex(of_genes.index)
    start = seen.start.where(
        seen.start <= of_genes.start + PROFILES.unmeasured_end, np.fmin(seen.start, of_genes.start)
    )
    end = seen.end.where(seen.end >= of_genes.end - PROFILES.unmeasured_end, np.fmax(seen.end, of_genes.end))
    return pd.DataFrame({"start": start, "end": end}).astype(np.int64)


def profiles(
    segments: pd.DataFrame, tumours: pd.Index, genes: pd.DataFrame, extent: pd.DataFrame, baits: Baits
) -> pd.DataFrame:
    """Steps with `s` and `k`, the numbers of tumour and chromosome, `start`, `end` and `log2`.

    Wide gaps are neutral. Narrow gaps, missing values and very short segments take their neighbour's level.
    So does any gap in which a tumour's panel has no gene.
    """
    s, k = places_in(tumours, segments["sample"]), places_in(extent.index, segments.chrom)
    start, end = segments.start.to_numpy(np.int64), segments.end.to_numpy(np.int64)
    rows = np.flatnonzero(k >= 0)
    rows = rows[np.argsort(on_axis(s * len(extent) + k, start)[rows], kind="stable")]
    steps = _steps(*(column[rows] for column in (s, k, start, end, segments.log2.to_numpy(float))))
    steps = _without_gaps(steps, genes, extent, baits)
    steps = joined(steps, steps.log2.to_numpy())
    solid = np.where(steps.end - steps.start + 1 >= PROFILES.shortest_segment, steps.log2, np.nan)
    return joined(steps, _filled(solid, opens_chromosome(steps)))


def gene_profiles(ratios: pd.DataFrame, genes: pd.DataFrame, columns: np.ndarray) -> pd.DataFrame:
    """The same from these columns of genes by tumours.

    A step is a run of genes of one level, and a missing gene joins its neighbour.
    """
    k, start = genes.k.to_numpy(), genes.start.to_numpy(np.int64)
    opens = np.diff(k, prepend=-1) != 0
    reach = genes.end.groupby(k).cummax().to_numpy(np.int64)
    end = np.maximum(np.where(np.roll(opens, -1), reach, np.minimum(reach, np.roll(start, -1) - 1)), start)
    parts, levels = [], ratios.to_numpy().T
    for s in columns:
        values = _filled(levels[s], opens).astype(float)
        first = opens | (values != np.roll(values, 1))
        parts.append((np.full(first.sum(), s), k[first], start[first], end[np.roll(first, -1)], values[first]))
    return _steps(*map(np.concatenate, zip(*parts, strict=True)))


def opens_chromosome(steps: pd.DataFrame) -> np.ndarray:
    """Whether each step is the first of its tumour's chromosome."""
    s, k, opens = steps.s.to_numpy(), steps.k.to_numpy(), np.ones(len(steps), bool)
    opens[1:] = (s[1:] != s[:-1]) | (k[1:] != k[:-1])
    return opens


def joined(steps: pd.DataFrame, log2: np.ndarray) -> pd.DataFrame:
    """The steps at these levels, with neighbours of one level as one step."""
    opens = opens_chromosome(steps) | (log2 != np.roll(log2, 1))
    first, last = np.flatnonzero(opens), np.flatnonzero(np.roll(opens, -1))
    s, k, start = (steps[name].to_numpy()[first] for name in ("s", "k", "start"))
    return _steps(s, k, start, steps.end.to_numpy()[last], log2[first])


def _steps(*columns: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(STEP_COLUMNS, columns, strict=True)), copy=False)


def _filled(level: np.ndarray, opens: np.ndarray) -> np.ndarray:
    """A missing level takes the one before it on its chromosome, or else the one after, or else 0."""
    missing, known = np.flatnonzero(np.isnan(level)), np.flatnonzero(~np.isnan(level))
    if not len(missing) or not len(known):
        return np.nan_to_num(level)
    chromosome, filled, following = np.cumsum(opens), np.nan_to_num(level), np.searchsorted(known, missing)
    for neighbour in (known.take(following, mode="clip"), known.take(following - 1, mode="clip")):
        same = chromosome[neighbour] == chromosome[missing]
        filled[missing[same]] = level[neighbour[same]]
    return filled


def _without_gaps(steps: pd.DataFrame, genes: pd.DataFrame, extent: pd.DataFrame, baits: Baits) -> pd.DataFrame:
    s, k, start, end, log2 = (steps[name].to_numpy() for name in STEP_COLUMNS)
    first, sparse = opens_chromosome(steps), baits.sparse[s]
    last = np.roll(first, -1)
    before = np.where(first, extent.start.to_numpy()[k] - 1, np.roll(end, 1))
    after = np.where(last, extent.end.to_numpy()[k] + 1, np.roll(start, -1))

    def stays_open(low: np.ndarray, high: np.ndarray, wide: np.ndarray, inner: np.ndarray) -> np.ndarray:
        """Of the wide gaps, one without a bait is bridged on a panel, and elsewhere if it is inner and no desert."""
        at = np.flatnonzero(wide)
        bare = _no_bait(s[at], on_axis(k[at], low[at]), on_axis(k[at], high[at]), genes, baits)
        wide[at] = ~(bare & (sparse[at] | (inner[at] & (high[at] - low[at] <= PROFILES.desert))))
        return wide

    open_after = stays_open(end, after, after - end > np.where(last, PROFILES.end_gap, PROFILES.narrow_gap), ~last)
    leading = stays_open(before, start, first & (start - before > PROFILES.end_gap), ~first)
    open_before = np.where(first, leading, np.roll(open_after, 1))
    # Between a panel's genes the more ordinary level fills the gap, so a lesion is as long as it was seen to be.
    reach, level = np.minimum((after - end) // 2, PROFILES.narrow_gap // 2), np.abs(log2)
    meeting = np.where(sparse, np.where(level > np.roll(level, -1), end + reach, after - 1 - reach), (end + after) // 2)
    low = np.where(open_before, start, np.where(first, before, np.roll(meeting, 1)) + 1)
    high = np.where(open_after, end, np.where(last, after - 1, meeting))
    # A neutral step goes into each gap that stays open.
    row = np.repeat(np.arange(len(s)), 1 + leading.astype(int) + open_after)
    own = np.arange(len(s)) + np.cumsum(leading) + np.cumsum(open_after) - open_after
    low, high, log2 = low[row], high[row], log2[row]
    for gap, at, left, right in ((leading, own - 1, before, start), (open_after, own + 1, end, after)):
        low[at[gap]], high[at[gap]], log2[at[gap]] = left[gap] + 1, right[gap] - 1, 0.0
    return _steps(s[row], k[row], low, high, log2)


def _no_bait(s: np.ndarray, low: np.ndarray, high: np.ndarray, genes: pd.DataFrame, baits: Baits) -> np.ndarray:
    """Whether no gene of tumour s's assay starts in each gap. A panel's gene has to end there too."""
    bare, edges = np.zeros(len(s), bool), [on_axis(genes.k, genes[edge]) for edge in ("start", "end")]
    for panel, covered in enumerate(baits.covered.T):
        own, (starts, ends) = baits.panel[s] == panel, (np.sort(edge[covered]) for edge in edges)
        reached = np.where(baits.sparse[s[own]], np.searchsorted(ends, high[own]), np.searchsorted(starts, high[own]))
        bare[own] = reached <= np.searchsorted(starts, low[own])
    return bare
