"""What a focal slice weighs, and the score that slices from telomeres and centromeres give by chance."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.cohort.copy_number.slices import ANCHORS
from focalshift.drivers.copy_number.parameters import PEAKS

# The busiest telomeres and centromeres may hold targets, so they count as this quantile of the rest.
BUSY_ANCHOR = 0.9


@dataclass(frozen=True)
class WeightedSlices:
    """The columns of `focal_slices`, with each slice's `middle`, its `height` and whether it spans `few_baits`.

    `weights` is tests by slices: w = height / megabases^power, from all of the height and from what is deep.
    The first test also places the peak.
    """

    s: np.ndarray
    k: np.ndarray
    start: np.ndarray
    end: np.ndarray
    length: np.ndarray
    anchor: np.ndarray
    germline: np.ndarray
    middle: np.ndarray
    few_baits: np.ndarray
    height: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, copy_number: CopyNumber, kind: str) -> Self:
        """A tumour with far more focal lesions than most shares a fixed vote among them."""
        slices = copy_number.slices[kind]
        s, k, start, end, length, anchor, germline = (slices[field.name].to_numpy() for field in fields(cls)[:7])
        levels, on_panel = slices[["high", "low"]].to_numpy().T, copy_number.baits.sparse[s]

        def height_beyond(level: float | np.ndarray) -> np.ndarray:
            high, low = (
                np.minimum(PEAKS.scale[kind] * np.maximum(levels, level), PEAKS.ceiling[kind]) ** PEAKS.convexity
            )
            return high - low

        height = height_beyond(PEAKS.least_on_panel * on_panel)
        load = np.bincount(s, np.minimum(height, 0.5), len(copy_number.tumours))
        vote = 1 / np.maximum(1, load / (PEAKS.noisy * max(np.median(load), 1)))[s]
        focality = vote / (np.maximum(length, PEAKS.resolution[kind]) / 1e6) ** PEAKS.length_power
        weights = np.array([height * focality, height_beyond(PEAKS.deep) * focality * PEAKS.deep_weight])
        few_baits = copy_number.at_genes[s] & ~on_panel & (length < PEAKS.few_baits)
        weighted = cls(s, k, start, end, length, anchor, germline, (start + end) / 2, few_baits, height * vote, weights)
        return weighted.at(np.flatnonzero(height > 0))

    def at(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name).take(rows, axis=-1) for field in fields(self)))


def anchor_distances(copy_number: CopyNumber) -> np.ndarray:
    """ANCHORS by measured genes. A centromere's far side is infinitely far."""
    genes, extent = copy_number.genes, copy_number.extent
    k, middle = genes.k.to_numpy(), (genes.start.to_numpy(float) + genes.end.to_numpy(float)) / 2
    (before, after), (start, end) = copy_number.centromeres[k].T, extent.to_numpy()[k].T
    on_q, has_centromere = middle > (before + after) / 2, after > 0
    from_centromere = np.where([on_q & has_centromere, ~on_q], [middle - after, before - middle], np.inf)
    return np.maximum([middle - start, end - middle, *from_centromere], 0)


def anchored_expectation(slices: WeightedSlices, distances: np.ndarray, n_chromosomes: int) -> np.ndarray:
    """Tests by measured genes, the score that slices from a typical telomere or centromere give at their distances."""
    expected = np.zeros((len(slices.weights), distances.shape[1]))
    for place in ("telomere", "centromere"):
        anchors = [number for number, name in enumerate(ANCHORS) if name.endswith(place)]
        rows = np.flatnonzero(np.isin(slices.anchor, anchors))
        own = slices.at(rows[np.argsort(-slices.length[rows], kind="stable")])
        site = own.k * len(ANCHORS) + own.anchor
        # The slices of one tumour at one anchor are nested, and each adds this much to the score of those around it.
        stacked = pd.DataFrame(own.weights.T).groupby(site * 2**32 + own.s, sort=False).cumsum().to_numpy().T
        longer = np.searchsorted(-own.length, -distances[anchors], side="right")
        for test, added in enumerate(np.log1p(stacked) - np.log1p(stacked - own.weights)):
            if added.any():
                totals = np.bincount(site, added)
                ceiling = np.quantile(totals[totals > 0], BUSY_ANCHOR)
                reaching = np.append(0, np.cumsum(added * ceiling / np.maximum(totals[site], ceiling)))
                expected[test] += reaching[longer].sum(axis=0) / (len(anchors) * n_chromosomes)
    return expected
