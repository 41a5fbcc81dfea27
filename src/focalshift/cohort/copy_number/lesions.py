"""The `lesions` table: each tumour's gains and losses, as the model saw them."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.cohort.copy_number.parameters import PROFILES
from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.cohort.copy_number.slices import DIRECTION
from focalshift.columns import empty

LESION_COLUMNS = {
    "sample": str,
    "chrom": str,
    "start": int,
    "end": int,
    "kind": str,
    "amplitude": float,
    "focal": bool,
    "height": float,
    "germline_like": bool,
}


def focal_steps(copy_number: CopyNumber, kind: str) -> np.ndarray:
    """Whether each step stands out from the broad lesion, or the baseline, around it."""
    return focal_height(copy_number, kind) >= PROFILES.least_focal_height


def focal_height(copy_number: CopyNumber, kind: str) -> np.ndarray:
    """How far it does, in log2."""
    slices = copy_number.slices[kind]
    height = (slices.high - slices.low).to_numpy()
    # A slice that rises from the threshold rises from the baseline.
    height = height + copy_number.threshold * (slices.low.to_numpy() == copy_number.threshold)
    return _sum_over_steps(copy_number, kind, height)


def _sum_over_steps(copy_number: CopyNumber, kind: str, of_slice: np.ndarray) -> np.ndarray:
    slices, edges = copy_number.slices[kind], len(copy_number.steps) + 1
    change = np.bincount(slices.first_step, of_slice, edges) - np.bincount(slices.last_step + 1, of_slice, edges)
    return np.cumsum(change)[:-1]


def default_lesions(copy_number: CopyNumber | None) -> pd.DataFrame:
    """The altered steps of the cleaned profiles."""
    if copy_number is None:
        return empty(LESION_COLUMNS)
    log2 = copy_number.steps.log2.to_numpy()
    rows = np.flatnonzero(np.abs(log2) > copy_number.threshold)

    def of_own_kind(of_gains: np.ndarray, of_losses: np.ndarray) -> np.ndarray:
        return np.where(log2[rows] > 0, of_gains[rows], of_losses[rows])

    kinds, steps = copy_number.slices, copy_number.steps.take(rows)
    height = of_own_kind(*(focal_height(copy_number, kind) for kind in kinds))
    germline = of_own_kind(*(_sum_over_steps(copy_number, kind, kinds[kind].germline.to_numpy()) for kind in kinds))
    steps = steps.assign(sample=copy_number.tumours.take(steps.s), chrom=copy_number.extent.index.take(steps.k))
    return _table(steps, height >= PROFILES.least_focal_height, height, germline > 0)


def published_lesions(segments: pd.DataFrame | None, threshold: float) -> pd.DataFrame:
    """The paper's lesions: autosomal segments as called."""
    if segments is None:
        return empty(LESION_COLUMNS)
    size = segments.log2.abs()
    rows = segments[(size >= threshold) & (size > 0) & segments.chrom.isin(reference.AUTOSOMES)]
    focal = (rows.end - rows.start < PROFILES.longest_focal).to_numpy()
    return _table(rows, focal, rows.log2.to_numpy() * focal, np.zeros(len(rows), bool))


def _table(rows: pd.DataFrame, focal: np.ndarray, height: np.ndarray, germline: np.ndarray) -> pd.DataFrame:
    log2 = rows.log2.to_numpy()
    table = rows[["sample", "chrom", "start", "end"]].reset_index(drop=True)
    kind = pd.Index(list(DIRECTION)).take((log2 < 0).astype(int))
    table = table.assign(kind=kind, amplitude=log2.round(4), focal=focal, height=np.abs(height.round(4)))
    return table.assign(germline_like=germline).astype(LESION_COLUMNS)
