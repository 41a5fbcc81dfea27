"""Segments that overlap are trimmed, so that no base counts twice."""

import numpy as np
import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.chromosomes import genome_order
from focalshift.inputs.reading import Reading, few, some
from focalshift.inputs.tables.distinct import row_keys, row_order

# A sample that covers this much of its genome twice is two profiles under one name.
POOLED_SHARE = 0.25
POOLED_BASES = 100_000_000
# Less will do if its rows come from several files.
JOINED_SHARE, JOINED_BASES = 0.02, 1_000_000


def without_overlaps(segments: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """In order. Shared bases go to the segment that starts later, so one inside another splits it."""
    track = row_keys(segments["sample"], genome_order(segments["chrom"]))
    order = row_order(track, segments["start"])
    rows, track = _taken(segments, order), track[order]
    if ((np.diff(track) == 0) & (np.diff(rows["start"]) == 0)).any():
        keys = row_keys(track, rows["start"], -rows["end"], rows["value"].fillna(np.inf))
        order = np.unique(keys, return_index=True)[1]
        rows, track = _taken(rows, order), track[order]
    reading.repair("repeated segments dropped", len(segments) - len(rows))
    start, end = rows["start"].to_numpy(), rows["end"].to_numpy()
    overlaps = np.flatnonzero((track[1:] == track[:-1]) & (start[1:] <= end[:-1]))
    if not len(overlaps):
        return rows
    reading.repair("overlapping segments trimmed", len(overlaps))
    if len(pooled := _pooled(rows, track, reading)):
        rows["value"] = rows["value"].mask(rows["sample"].isin(pooled))
    nested = np.isin(track, track[overlaps[end[overlaps + 1] < end[overlaps]]])
    pieces = [(np.flatnonzero(~nested), start[~nested], _trimmed(start, end, overlaps)[~nested])]
    for members in pd.Series(track[nested]).groupby(track[nested]).indices.values():
        at = np.flatnonzero(nested)[members]
        owner, low, high = _flattened(start[at], end[at])
        pieces.append((at[owner], low, high))
    owner, low, high = map(np.concatenate, zip(*pieces, strict=True))
    order = row_order(track[owner], low)
    order = order[high[order] >= low[order]]
    return _taken(rows, owner[order]).assign(start=low[order], end=high[order])


def _taken(rows: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
    """Most files are in order already, and then nothing is copied."""
    return (rows if np.array_equal(order, np.arange(len(rows))) else rows.iloc[order]).reset_index(drop=True)


def _trimmed(start: np.ndarray, end: np.ndarray, overlaps: np.ndarray) -> np.ndarray:
    end = end.copy()
    end[overlaps] = start[overlaps + 1] - 1
    return end


def _flattened(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Owner, start and end of what shows when each segment is laid over those before it."""
    edges = np.unique(np.concatenate([start, end + 1]))
    owner = np.full(len(edges), -1)
    for number, (low, high) in enumerate(np.searchsorted(edges, np.column_stack([start, end + 1]))):
        owner[low:high] = number
    changes = np.flatnonzero(np.diff(owner, prepend=-2))
    shown = owner[changes[:-1]] >= 0
    return owner[changes[:-1]][shown], edges[changes[:-1]][shown], edges[changes[1:]][shown] - 1


def _pooled(rows: pd.DataFrame, track: np.ndarray, reading: Reading) -> pd.Index:
    """The samples that are several profiles under one name. If they are not a few among many, stop."""
    reached = rows["end"].groupby(track).cummax().groupby(track).shift(fill_value=0)
    twice = (np.minimum(rows["end"], reached) - rows["start"] + 1).clip(lower=0).groupby(rows["sample"]).sum()
    listed = (rows["end"] - rows["start"] + 1).groupby(rows["sample"]).sum()
    joined = rows.groupby("sample")["part"].nunique() > 1 if "part" in rows else False
    allowed = np.maximum(POOLED_SHARE * listed, POOLED_BASES)
    allowed = allowed.mask(joined & (listed > 0), np.maximum(JOINED_SHARE * listed, JOINED_BASES))
    pooled = twice.index[twice > allowed]
    if not len(pooled):
        return pooled
    message = (
        f"{reading.name}: the segments of {some(map(repr, pooled), 10)} cover {twice[pooled].sum() / 1e6:,.0f} Mb more "
        "than once, so they are several profiles under one name. Give each tumour its own name in a sample column."
    )
    if not few(len(pooled), len(listed)) or listed[pooled].sum() > listed.sum() / 2:
        raise FocalshiftError(message)
    reading.repair("samples with several profiles set aside", len(pooled))
    reading.warnings.append(f"Set aside: {message}")
    reading.facts.setdefault("set_aside", {}).update(dict.fromkeys(pooled, "several profiles under one name"))
    return pooled
