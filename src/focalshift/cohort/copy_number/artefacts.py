"""Short segments that recur without being somatic: noisy baits and probes, and germline variants."""

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.parameters import ARTEFACTS, PROFILES
from focalshift.cohort.copy_number.profiles import joined, opens_chromosome
from focalshift.genome.axis import on_axis
from focalshift.genome.intervals import spread

# A noisy gene may be cut into a few steps, and each pass levels the outermost.
PASSES = 3


def without_noise(steps: pd.DataFrame, threshold: float, on_panel: np.ndarray) -> pd.DataFrame:
    """The profiles with the assay's own spikes levelled. `on_panel` is by tumour.

    Selection gains a locus or loses it. One that spikes both ways across the cohort is badly measured, and the
    spikes of one direction show how high noise reaches in the other. On a panel a few baits stray together, often
    the same way in every tumour, so any spike must rise well above the tumour's usual ones.
    """
    spikes = _spikes(steps, on_panel)
    bait_noise = _bait_noise(spikes, on_panel)
    gains, losses = (_Pileup(spikes[(sign * spikes.height > 0) & (sign * spikes.log2 > threshold)]) for sign in (1, -1))
    fewest = max(ARTEFACTS.fewest_opposite, ARTEFACTS.opposite_share * len(on_panel))
    for number in range(PASSES):
        spikes = _spikes(steps, on_panel) if number else spikes
        height, log2, middle = spikes.height.to_numpy(), spikes.log2.to_numpy(), _middles(spikes)
        gained, lost = gains.at(middle), losses.at(middle)
        (alike, _), (opposite, heights) = np.where(height > 0, gained, lost), np.where(height > 0, lost, gained)
        noisy = opposite >= np.maximum(fewest, ARTEFACTS.opposite_ratio * alike)
        # A failed bait reads as a loss of any depth.
        depth = np.abs(np.maximum(height, -ARTEFACTS.deepest_loss))
        two_way = noisy & (depth * opposite < ARTEFACTS.above_noise * heights)
        # The top step of a high amplicon may be a small one.
        stray = np.maximum(np.abs(height), np.sign(height) * log2 / 1.5) < bait_noise[spikes.s]
        levelled = spikes.surroundings[two_way | stray]
        if levelled.empty:
            break
        log2 = steps.log2.to_numpy(copy=True)
        log2[levelled.index] = levelled
        steps = joined(steps, log2)
    return steps


def germline_like(slices: pd.DataFrame, *, ends_at_genes: bool, by_gene: bool) -> np.ndarray:
    """Whether each slice has nearly the ends that most focal lesions there have. Somatic breaks scatter.

    In an exome, ends jump from one gene to the next. In a table by gene, all lesions within a gene look alike, and
    one faulty row cuts every tumour's long lesions at the same place.
    """
    longest = PROFILES.longest_focal if by_gene else ARTEFACTS.longest_germline * (1 + ends_at_genes)
    ragged = ARTEFACTS.ragged_at_genes if ends_at_genes else ARTEFACTS.ragged_end
    ends = np.column_stack([on_axis(slices.k, slices.start), on_axis(slices.k, slices.end)])
    short = (slices.end - slices.start < longest).to_numpy()
    # A tumour has one innermost slice at a place, so these count tumours.
    innermost = (slices.first_step == slices.last_step).to_numpy()
    alike = _near(ends[short], ends[short & innermost], ragged)
    carriers = _Pileup(slices[innermost].assign(height=0.0)).at(_middles(slices)[short])[0]
    usual = alike >= np.maximum(ARTEFACTS.fewest_germline, ARTEFACTS.germline_share * carriers)
    found = np.zeros(len(slices), bool)
    found[short] = _near(ends[short], ends[short][usual], ragged) > 0
    return found


def _near(ends: np.ndarray, others: np.ndarray, distance: int) -> np.ndarray:
    """How many of the others have both ends close to each interval's."""
    (ends, which, _), (others, _, copies) = _distinct(ends), _distinct(others)
    window = (np.searchsorted(others[:, 0], ends[:, 0] + reach) for reach in (-distance, distance + 1))
    i, j = spread(*window)
    return np.bincount(i, copies[j] * (np.abs(ends[i, 1] - others[j, 1]) <= distance), len(ends))[which]


def _distinct(ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The different intervals in order, the place of each interval among them, and how often each occurs."""
    length = ends[:, 1] - ends[:, 0]
    key = ends[:, 0] * (length.max(initial=0) + 1) + length
    _, which, copies = np.unique(key, return_inverse=True, return_counts=True)
    distinct = np.empty((len(copies), 2), np.int64)
    distinct[which] = ends
    return distinct, which, copies


def _bait_noise(spikes: pd.DataFrame, on_panel: np.ndarray) -> np.ndarray:
    """For each tumour, the height that noise reaches. Its few highest spikes may be real, and the next are not."""
    if not on_panel.any():
        return np.zeros(len(on_panel))
    heights = spikes.assign(height=spikes.height.abs()).sort_values("height", ascending=False).groupby("s")
    usual, own = (
        heights.nth(n).set_index("s").height.reindex(range(len(on_panel)), fill_value=0).to_numpy()
        for n in (ARTEFACTS.usual_lesions, ARTEFACTS.most_lesions)
    )
    noise = ARTEFACTS.above_baits * np.maximum(np.median(usual[on_panel]), own)
    return np.maximum(noise, ARTEFACTS.least_bait_noise) * on_panel


def _spikes(steps: pd.DataFrame, on_panel: np.ndarray) -> pd.DataFrame:
    """With the nearer level of the two `surroundings`, and the signed `height` above it."""
    opens, log2 = opens_chromosome(steps), steps.log2.to_numpy()
    longest = np.where(on_panel, ARTEFACTS.longest_on_panel, ARTEFACTS.longest_spike)[steps.s]
    short = np.flatnonzero(steps.end - steps.start < longest)
    following = (short + 1) % max(len(steps), 1)
    before, after = np.where(opens[short], np.nan, log2[short - 1]), np.where(opens[following], np.nan, log2[following])
    surroundings = np.clip(log2[short], np.fmin(before, after), np.fmax(before, after))
    stands_out = np.abs(log2[short] - surroundings) > 0
    rows, surroundings = short[stands_out], surroundings[stands_out]
    return steps.take(rows).assign(surroundings=surroundings, height=log2[rows] - surroundings)


def _middles(intervals: pd.DataFrame) -> np.ndarray:
    return on_axis(intervals.k, (intervals.start + intervals.end) // 2)


class _Pileup:
    """How intervals pile up along the genome."""

    def __init__(self, intervals: pd.DataFrame) -> None:
        edges = np.append(on_axis(intervals.k, intervals.start), on_axis(intervals.k, intervals.end + 1))
        order, height = np.argsort(edges, kind="stable"), intervals.height.abs().to_numpy()
        changes = np.array([np.repeat([1, -1], len(height)), np.append(height, -height)])[:, order]
        self._edges, self._totals = edges[order], np.cumsum(np.column_stack([np.zeros(2), changes]), axis=1)

    def at(self, places: np.ndarray) -> np.ndarray:
        """The number of intervals over each place, and the sum of their unsigned heights."""
        return self._totals.take(np.searchsorted(self._edges, places, side="right"), axis=1)
