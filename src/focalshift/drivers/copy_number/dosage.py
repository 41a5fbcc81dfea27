"""Whether a gene's own expression follows its alterations."""

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.slices import DIRECTION
from focalshift.columns import places_in
from focalshift.drivers.copy_number.peaks import Peaks

# Effects in standard deviations, each as likely as the next: of a peak's target, and of a gene that is carried along.
TARGET_EFFECTS = np.array([0.5, 1.0, 1.5, 2.2, 3.0])
BYSTANDER_EFFECTS = np.array([0.0, 0.0, 0.0, 0.3, 0.6, 1.0, 1.5, 2.5])
EFFECT_BLUR = 0.3
LEAST_RATIO = 0.03
FEWEST_TUMOURS = 3
# Values that are read at a time.
BLOCK = 2**16


def expression_effects(
    expression: pd.DataFrame,
    genes: pd.Index,
    row: np.ndarray,
    sample: pd.Index | pd.Series,
    among: pd.Index | None = None,
) -> pd.DataFrame:
    """For each of `genes`, Cohen's d of its altered tumours against the rest, and its standard error.

    Each distinct pair of a `row` of `genes` and a `sample` is one altered tumour. The rest are all others, or those
    `among` these.
    """
    column, place = places_in(expression.columns, pd.Series(sample)), expression.index.get_indexer(genes)
    kept, values = (column >= 0) & (place[row] >= 0), expression.to_numpy()
    row, column = np.divmod(pd.unique(row[kept] * values.shape[1] + column[kept]), max(values.shape[1], 1))
    measured = np.flatnonzero(place >= 0)
    compared = True if among is None else among.get_indexer(expression.columns) >= 0
    # By gene: the number of tumours, their mean, and their sum of squares around it.
    total, centre, squares = np.zeros((3, len(genes)))
    for block in np.array_split(measured, 1 + len(measured) * values.shape[1] // BLOCK):
        levels = values[place[block]].astype(float)
        total[block] = np.count_nonzero(known := ~np.isnan(levels) & compared, axis=1)
        centre[block] = levels.sum(axis=1, where=known) / np.maximum(total[block], 1)
        squares[block] = np.square(levels - centre[block, None]).sum(axis=1, where=known)
    deviation = values[place[row], column] - centre[row]
    n_altered = np.bincount(row, ~np.isnan(deviation), len(genes))
    enough = np.where(np.minimum(n_altered, total - n_altered) >= FEWEST_TUMOURS, 1.0, np.nan)
    variance = 1 / (enough * n_altered) + 1 / (enough * (total - n_altered))
    # The deviations of the rest cancel those of the altered.
    difference = np.bincount(row, np.nan_to_num(deviation), len(genes)) * variance
    spread = np.sqrt(np.maximum(squares - difference**2 / variance, 0) / (enough * (total - 2)))
    return pd.DataFrame({"effect": difference / np.maximum(spread, 1e-3), "error": np.sqrt(variance)})


def dosage_ratios(peaks: Peaks, cohort: Cohort, profiled: pd.Index) -> np.ndarray:
    """A member of a peak is a worse target if its expression ignores the lesions."""
    if cohort.expression is None or peaks.members.empty:
        return np.ones(len(peaks.members))
    hits = peaks.hits
    # Faint lesions would only blur the comparison.
    hits = hits[hits.x >= hits.groupby("member").x.transform("mean")]
    genes, sample = cohort.genes.index[peaks.members.g], pd.Series(pd.Categorical.from_codes(hits.s, profiled))
    effects = expression_effects(cohort.expression, genes, hits.member.to_numpy(), sample, among=profiled)
    return _likelihood_ratio(effects, peaks.table.kind.map(DIRECTION).to_numpy(int)[peaks.members.peak])


def _likelihood_ratio(effects: pd.DataFrame, direction: np.ndarray) -> np.ndarray:
    """The likelihood of each effect in a target over that in a bystander; 1 where it was not measured."""
    effect = np.clip(effects.effect.to_numpy() * direction, -0.5, BYSTANDER_EFFECTS.max())[:, None]
    variance = effects.error.to_numpy()[:, None] ** 2 + EFFECT_BLUR**2
    target, bystander = (
        np.exp(-0.5 * (effect - means) ** 2 / variance).mean(axis=1) for means in (TARGET_EFFECTS, BYSTANDER_EFFECTS)
    )
    return np.nan_to_num(np.maximum(target / bystander, LEAST_RATIO), nan=1)
