"""The level that is neutral in each tumour: its baseline on the autosomes, and its own on X."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from focalshift.cohort.cohort import Cohort
from focalshift.columns import places_in

# No copies at all would be a log2 ratio of minus infinity.
LOWEST_LOG2 = -5.0
# Past these, a log2 ratio and a genome's typical copies are something else.
HIGHEST_LOG2, MOST_COPIES = 20, 12
# A tumour with fewer bases listed has only its altered segments; its gaps are its baseline.
LEAST_BASES = 2_200_000_000
# One X against a female reference is -1, or about half that on arrays; two against a male one is 1.
ONE_X, TWO_X = -0.35, 0.7


def log2_ratio(copies: ArrayLike, ploidy: ArrayLike) -> np.ndarray:
    """log2(copies / ploidy), no lower than LOWEST_LOG2."""
    return np.log2(np.maximum(np.divide(copies, ploidy), 2.0**LOWEST_LOG2))


def median_level(segments: pd.DataFrame, column: str = "log2") -> pd.Series:
    """Each sample's median over the bases of its segments."""
    codes, samples = pd.factorize(segments["sample"], sort=True)
    levels, bases = segments[column].to_numpy(), (segments["end"] - segments["start"] + 1).to_numpy(np.float64)
    medians, covered = _weighted_medians(levels, bases, codes, len(samples))
    return pd.Series(medians, index=samples)[covered > 0]


def _weighted_medians(levels: np.ndarray, bases: np.ndarray, group: np.ndarray, n: int) -> tuple[np.ndarray, ...]:
    """For each of `n` groups, the median of the levels that are given, and the bases that have one."""
    order = np.flatnonzero(~np.isnan(levels))
    order = order[np.argsort(levels[order])]
    # Short integers are sorted in linear time.
    order = order[np.argsort(group[order].astype(np.min_scalar_type(n)), kind="stable")]
    covered, medians = np.bincount(group[order], bases[order], n), np.full(n, np.nan)
    middle = np.searchsorted(np.cumsum(bases[order]), np.cumsum(covered) - covered / 2)
    medians[covered > 0] = levels[order[middle[covered > 0]]]
    return medians, covered


def _levels(cohort: Cohort, by_gene: bool) -> tuple[pd.Series, pd.Series]:
    """Each tumour's baseline, and the median of X above it."""
    if by_gene:
        assert cohort.copy_number is not None
        ratios = cohort.copy_number
        chrom = cohort.genes["chrom"].reindex(ratios.index)
        autosomes, x = ratios[(chrom != "X") & (chrom != "Y")], ratios[chrom == "X"]
        # A short list holds genes that were chosen for being altered.
        baseline = _medians(autosomes).where(autosomes.count() >= 1000)
        x_level = _medians(x).where(x.count() >= 20)
    else:
        assert cohort.segments is not None
        segments, tumours = cohort.segments, cohort.samples.index
        group = 2 * places_in(tumours, segments["sample"]) + (segments["chrom"] == "X").to_numpy()
        bases = (segments["end"] - segments["start"] + 1).to_numpy(np.float64)
        medians, covered = _weighted_medians(segments["log2"].to_numpy(), bases, group, 2 * len(tumours))
        baseline = pd.Series(medians[::2], tumours).where(covered[::2] + covered[1::2] > LEAST_BASES)
        x_level = pd.Series(medians[1::2], tumours).where(covered[1::2] > 75e6)
    samples = cohort.samples
    # Copies are already relative to a ploidy: the given one, which wins, or their own median.
    baseline = baseline.reindex(samples.index).mask(samples["purity_corrected"]).fillna(0.0).astype(float)
    return baseline, x_level.reindex(samples.index) - baseline


def _medians(ratios: pd.DataFrame) -> pd.Series:
    return ratios.loc[:, ratios.notna().any()].median().reindex(ratios.columns)


def neutral_levels(cohort: Cohort, *, by_gene: bool = False) -> pd.DataFrame:
    """For each tumour: `baseline`, the neutral log2 ratio of its autosomes; `x`, that of its X; and `sex`.

    Where the sex is given, X is neutral at that sex's median. Where it is not, a whole X at half or twice
    the baseline is taken for the patient's sex, not for a lesion. `sex` is NaN where neither tells it.
    """
    baseline, x_level = _levels(cohort, by_gene)
    given = cohort.samples["sex"]
    usual = x_level.groupby(given).transform("median").where(given.notna(), x_level)
    male, female = (usual < ONE_X) & (given != "female"), (usual > TWO_X) & (given != "male")
    sex = given.astype(object).mask(male, "male").mask(female, "female")
    return pd.DataFrame({"baseline": baseline, "x": baseline + usual.where(male | female, 0.0), "sex": sex})


def centred_segments(cohort: Cohort) -> pd.DataFrame:
    """The cohort's segments, with 0 for neutral in every tumour and on every chromosome."""
    assert cohort.segments is not None
    segments, neutral = cohort.segments, neutral_levels(cohort)
    rows = places_in(neutral.index, segments["sample"])
    level = np.where(segments["chrom"] == "X", neutral["x"].to_numpy()[rows], neutral["baseline"].to_numpy()[rows])
    return segments.assign(log2=segments["log2"] - level)
