"""Expression and copy number by gene, each brought to one scale."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.baseline import HIGHEST_LOG2, MOST_COPIES, log2_ratio
from focalshift.errors import FocalshiftError
from focalshift.execution.threads import in_order
from focalshift.inputs.matrices.mixtures import HIGHEST_LOG, LEAST_GENES, on_one_scale
from focalshift.inputs.reading import Reading

UPPER_QUARTILE = 1000
# GISTIC's calls from -2 to 2, as typical log2 ratios.
CALL_RATIOS = np.array([-1.5, -0.5, 0.0, 0.4, 1.5], dtype=np.float32)


def _whole(values: Iterable[np.ndarray]) -> bool:
    return not any((row != np.floor(row))[~np.isnan(row)].any() for row in values)


def _calls(values: Iterable[np.ndarray]) -> bool:
    """cBioPortal also allows -1.5, which it counts as a deep deletion."""
    return all(np.isin(row[~np.isnan(row)], (-2, -1.5, -1, 0, 1, 2)).all() for row in values)


def _range(values: np.ndarray) -> tuple[float, float]:
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def expression_scale(frames: list[pd.DataFrame], reading: Reading) -> str:
    """counts, linear (such as TPM), log, or centred (z-scores and log ratios). Samples on another lose their values."""
    on_one_scale(frames, reading)
    matrices = [frame.to_numpy().T for frame in frames]
    matrices = [values for values in matrices if not np.isnan(_range(values)[1])]
    if not matrices:
        raise FocalshiftError(f"{reading.name} has no values: all are missing.")
    found = [_scale(values) for values in matrices]
    scales = Counter(found)
    together = {scale for scale, values in zip(found, matrices, strict=True) if len(values) > 3}
    if len(together) > 1 and together != {"counts", "linear"}:
        raise FocalshiftError(f"{reading.name} mixes {' and '.join(sorted(together))} values. Give all on one scale.")
    # Estimated counts are whole in some samples only, and a shallow sample's are as low as logs.
    return "linear" if {"counts", "linear"} <= set(scales) else scales.most_common()[0][0]


def _scale(values: np.ndarray) -> str:
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    if ((lows < 0) & (highs > 0)).sum() > 0.8 * (lows < highs).sum() and _share(values, np.less, 0) > 0.25:
        return "centred"
    # A stray value does not make a scale.
    if not (highs > HIGHEST_LOG).any() or _share(values, np.greater, HIGHEST_LOG) <= 0.002:
        return "log"
    return "counts" if np.nanmin(lows) >= 0 and _whole(values) else "linear"


def _share(values: np.ndarray, compare: np.ufunc, bound: float) -> float:
    """Of the known values."""
    return _count(values, compare, bound) / (values.size - count_missing(values))


def _count(values: np.ndarray, compare: np.ufunc, bound: float) -> int:
    """Row by row, here and below, so that a large matrix is never copied."""
    return sum(int(np.count_nonzero(compare(row, bound))) for row in values)


def count_missing(values: np.ndarray) -> int:
    return sum(int(np.count_nonzero(np.isnan(row))) for row in values)


def normalise(values: np.ndarray, scale: str, tumours: int, reading: Reading, threads: int = 1) -> None:
    """In place, samples by genes: log2(1 + x / size), where x is on the linear scale.

    A sample's size is its median ratio to the mean of the first `tumours` samples, over the better expressed
    half of the genes, and the typical upper quartile is set to 1,000. Counts, TPM and log2(c + x) of either
    then agree. Logs that have no floor, as an array's, are only shifted.
    """
    reading.facts["treatment"] = "none"
    if scale == "centred":
        return
    floor = _log_floor(values, reading) if scale == "log" else 0.0
    if scale == "log" and values.shape[1] < LEAST_GENES:
        return
    if scale == "linear" and values.shape[1] < LEAST_GENES:
        reading.facts["treatment"] = "log2(1 + x)"
        np.log2(1 + np.maximum(values, 0), out=values)
        return
    reading.repair("samples normalised for depth", len(values))
    reading.facts["treatment"] = "shifted by median" if floor is None else "size factors, then log2(1 + x)"
    if floor is None:
        _shift(values, tumours)
        return

    def unlog(row: np.ndarray) -> None:
        row[:] = np.exp2(row, dtype=np.float64) - 2.0**floor

    if scale == "log":
        _each_row(unlog, values, threads)
    else:
        reading.repair("negative expression values set to 0", _count(values, np.less, 0))
    np.maximum(values, 0, out=values)
    typical, detected = _typical_logs(values[:tumours])
    expressed = np.flatnonzero(detected & (typical >= _median(typical[detected])))
    level = _median(typical[expressed])

    def rescale(row: np.ndarray) -> None:
        seen = expressed[row[expressed] > 0]
        size = 2.0 ** (_median(np.log2(row[seen]) - typical[seen]) + level) / UPPER_QUARTILE
        row[:] = np.log2(1 + row / size, dtype=np.float64)

    _each_row(rescale, values, threads)


def _each_row(change: Callable[[np.ndarray], None], values: np.ndarray, threads: int) -> None:
    list(in_order(lambda rows: list(map(change, rows)), np.array_split(values, 4 * threads), threads))


def _typical_logs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean log2 in the samples that express it, and whether most samples with a value do."""
    total, (seen, missing) = np.zeros(values.shape[1]), np.zeros((2, values.shape[1]), np.int32)
    for row in values:
        total += np.log2(np.fmax(row, ~(row > 0)))  # 0 where it is not expressed
        seen += row > 0
        missing += np.isnan(row)
    return total / np.where(seen > 0, seen, np.nan), 2 * seen > len(values) - missing


def _log_floor(values: np.ndarray, reading: Reading) -> float | None:
    """The log2 of the pseudocount: the lowest value, if unexpressed genes share it."""
    low, high = _range(values)
    if high > HIGHEST_LOG or low < -HIGHEST_LOG:
        raise FocalshiftError(
            f"{reading.name} is on a log scale, but has the value {max(high, low, key=abs):g}. Correct it, or write NA."
        )
    # A narrower range is not that of a log2.
    return low if high - low > 10 and (low == 0 or _share(values, np.equal, low) > 0.005) else None


def _shift(values: np.ndarray, tumours: int) -> None:
    typical = _mean(values[:tumours])
    expressed = np.flatnonzero(typical >= _median(typical))
    for row in values:
        row -= _median(row[expressed] - typical[expressed])


def _mean(rows: Iterable[np.ndarray]) -> np.ndarray:
    total, count = np.zeros(1), np.zeros(1)
    for row in rows:
        total, count = total + np.where(np.isnan(row), 0, row), count + ~np.isnan(row)
    return total / np.where(count > 0, count, np.nan)


def _median(values: np.ndarray) -> float:
    known = np.sort(values[~np.isnan(values)])  # several times quicker than NumPy's median
    return float(known[(len(known) - 1) // 2 : len(known) // 2 + 1].mean()) if len(known) else 0.0


def copy_number_scales(values: np.ndarray, reading: Reading) -> np.ndarray:
    """Each sample's: GISTIC calls, copies, copies minus 2, ratios or log2 ratios.

    Samples that look alike are judged together. A few genes do not show what a sample looks like.
    """
    whole_genomes = values.shape[1] >= LEAST_GENES and not (_range(values)[0] < 0 and _calls(values))
    looks = np.array([_typical_level(row) if whole_genomes else "" for row in values])
    scales = np.empty(len(values), dtype=object)
    for look in set(looks):
        scales[looks == look] = _copy_number_scale([values[at] for at in np.flatnonzero(looks == look)], reading)
    if (flat := looks == "flat").any() and not flat.all():
        scales[flat] = usual = Counter(scales[~flat]).most_common()[0][0]
        if usual in ("copies", "ratios"):  # no copy of any gene is a failed assay
            values[flat] = np.nan
    return scales


def _typical_level(row: np.ndarray) -> str:
    low, typical = _range(row)[0], _median(row)
    if typical >= 1.5 and not (low < 0 and _calls([row])):
        return "near 2"
    if typical > 0.7 and low >= 0:
        return "near 2" if _whole([row]) else "near 1"
    if not np.nan_to_num(row).any():
        return "flat"
    return "calls" if _calls([row[:100], row]) else "near 0"


def _copy_number_scale(values: list[np.ndarray], reading: Reading) -> str:
    low, high = _range(np.array([_range(row) for row in values]))
    typical = float(np.median([_median(row) for row in values if not np.isnan(row).all()] or [0]))
    if low >= -2 and high <= 2 and _calls(values) and (low < 0 or typical < 1):
        return "GISTIC calls"
    # Log expression is typically lower than the most copies, but no whole cohort is that far from diploid.
    if typical > MOST_COPIES / (2 if len(values[0]) >= LEAST_GENES else 1):
        raise FocalshiftError(f"{reading.name} has a typical value of {typical:g}, so it is not copy number.")
    if typical >= 1.5 or (_whole(values) and low >= 0):
        return "copies"
    if typical > 0.7 and low >= 0:
        return "ratios"
    linear = "GISTIC by gene" in reading.formats or "linear_cna" in reading.name.lower()
    if linear and low >= -2:
        return "copies minus 2"
    if high > HIGHEST_LOG2:
        raise FocalshiftError(f"{reading.name} holds log2 ratios, but has the value {high:g}. Correct it, or write NA.")
    return "log2 ratios"


def to_log_ratios(values: np.ndarray, scales: np.ndarray, ploidy: np.ndarray, reading: Reading) -> None:
    """In place, samples by genes. Copies are relative to the given ploidy, or else to their median."""
    for row, scale, given in zip(values, scales, ploidy, strict=True):
        if scale == "log2 ratios":
            continue
        reading.repair(f"samples converted from {scale} to log2 ratios")
        known = ~np.isnan(row)
        if scale == "GISTIC calls":
            row[known] = CALL_RATIOS[np.floor(row[known]).astype(int) + 2]
        elif scale == "copies":
            reading.repair("negative copy numbers set to 0", (row < 0).sum())
            usual = max(_median(row), 1) if known.sum() >= LEAST_GENES else 2
            row[:] = log2_ratio(row, usual if np.isnan(given) else given)
        else:
            row[:] = log2_ratio(row, 1) if scale == "ratios" else log2_ratio(row + 2, 2)
