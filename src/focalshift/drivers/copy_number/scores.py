"""Each tumour's score at each gene, from its focal lesions, and the score that passengers alone would give.

In MutComFocal's terms a gene's focality in a tumour is rho, the sum of the weights w of the slices that hit it.
The tumour's score is x = log(1 + rho), so that no one tumour makes a peak.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.cohort.copy_number.slices import INTERSTITIAL
from focalshift.drivers.copy_number.parameters import PEAKS
from focalshift.drivers.copy_number.permutation import Null
from focalshift.drivers.copy_number.slice_weights import WeightedSlices, anchor_distances, anchored_expectation
from focalshift.genome.intervals import spread

# Scores are multiples of this, so that their sums are not rounded and genes in the same lesions tie exactly.
GRID = 2.0**-34


@dataclass(frozen=True)
class Scores:
    """`x` by run, `total` by gene, and the `null` of the totals."""

    x: np.ndarray
    total: np.ndarray
    null: Null


class Chromosome:
    """The slices of one kind on chromosome `k`, in order of their middles, and its genes: `rows` of the measured.

    A run is the neighbouring genes `first` to `stop` that the same slices hit in one `tumour`. Slice `i[n]` hits
    `run[n]`, with this `effect`. `left` marks the slices that no peak has claimed.
    """

    def __init__(
        self, copy_number: CopyNumber, kind: str, slices: WeightedSlices, rows: np.ndarray, genes: dict[str, np.ndarray]
    ) -> None:
        self.kind, self.slices, self.rows, self.left = kind, slices, rows, np.ones(len(slices.s), bool)
        self.g, self.gene_start, self.gene_end, self.assayed, self.clear, self.anchored = (
            genes[name].take(rows, axis=-1) for name in ("g", "start", "end", "assayed", "clear", "anchored")
        )
        self.gene_middle, self.span = (self.gene_start + self.gene_end) / 2, self.gene_end - self.gene_start + 1
        start, end = copy_number.extent.to_numpy()[slices.k[0]]
        # Lesions fall evenly on the bases of a genome, but on the genes of an exome or a panel.
        territory = np.gradient(np.concatenate([[start], np.sort(self.gene_middle), [end]]))[1:-1].clip(0)
        self.chance = (territory[np.argsort(np.argsort(self.gene_middle))] / territory.sum() + 1 / len(rows)) / 2
        self._find_runs(*self._hits(copy_number))
        self._size = self.stop - self.first
        running = np.append(0, np.cumsum(self.chance))
        self.run_chance = running[self.stop] - running[self.first]
        self._n_genes = np.bincount(self.i, self._size[self.run], len(slices.s))
        width = min(2 * PEAKS.region, end - start + 1)
        low = np.clip(self.gene_middle - width / 2, start, end + 1 - width)
        self._window = np.searchsorted(slices.middle, low), np.searchsorted(slices.middle, low + width)
        self._density = (slices.anchor == INTERSTITIAL) / np.maximum(width - slices.length, width / 2)

    def _hits(self, copy_number: CopyNumber) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each slice and gene that it hits, in that order, and whether that is a part of a fragile gene."""
        slices, baits = self.slices, copy_number.baits
        first = np.searchsorted(np.maximum.accumulate(self.gene_end), slices.start)
        i, g = spread(first, np.searchsorted(self.gene_start, slices.end, side="right"))
        span = self.span[g]
        missed = (
            span - 1 - np.minimum(slices.end[i], self.gene_end[g]) + np.maximum(slices.start[i], self.gene_start[g])
        )
        # Any loss can disable a gene; a gain has to take most of it.
        too_much = np.minimum(np.maximum(self.span / 2, PEAKS.blurred_end), self.span)
        hit = missed < (span if self.kind == "loss" else too_much[g])
        if not (covered := baits.covered[self.rows]).all():
            hit &= covered[g, baits.panel[slices.s[i]]]
        return i[hit], g[hit], ((self.kind == "loss") & (missed > 0) & (span > PEAKS.fragile_span))[hit]

    def _find_runs(self, i: np.ndarray, g: np.ndarray, fragile: np.ndarray) -> None:
        """Each tumour's genes are cut wherever a stretch of like hits begins or ends."""
        opens = np.ones(len(i), bool)
        opens[1:] = (i[1:] != i[:-1]) | (g[1:] != g[:-1] + 1) | (fragile[1:] != fragile[:-1])
        first, last, places = np.flatnonzero(opens), np.flatnonzero(np.roll(opens, -1)), len(self.rows) + 1
        ends = self.slices.s[i[first]] * places + np.array([g[first], g[last] + 1])
        cuts, at = np.unique(ends.ravel(), return_inverse=True)
        stretch, piece = spread(*at.reshape(2, -1))
        hit = np.bincount(piece, minlength=len(cuts)) > 0
        self.i, self.run = i[first][stretch], np.cumsum(hit)[piece] - 1
        self.effect = np.where(fragile[first], PEAKS.inside_fragile, 1)[stretch]
        (self.tumour, self.first), self.stop = np.divmod(cuts[hit], places), cuts[np.flatnonzero(hit) + 1] % places

    def holding(self, gene: int) -> np.ndarray:
        """Whether each run holds the gene."""
        return (self.first <= gene) & (gene < self.stop)

    def by_gene(self, of_run: np.ndarray) -> np.ndarray:
        """The sum over the runs that hold each gene."""
        edges = len(self.rows) + 1
        return (np.bincount(self.first, of_run, edges) - np.bincount(self.stop, of_run, edges)).cumsum()[:-1]

    def scores(self, test: int) -> Scores:
        """From the slices that are left. A gene expects the chromosome's mean score, or its region's if higher."""
        w = self.slices.weights[test] * self.left
        rho = np.bincount(self.run, w[self.i] * self.effect)
        x = np.rint(np.log1p(rho) / GRID) * GRID
        total = self.by_gene(x)
        usual = max((total * self.chance).sum() / (self.assayed * self.chance).sum(), 1e-9)
        along = np.maximum(usual, self._regional(w, x / np.maximum(rho, 1e-300))) * self.assayed
        anchored = self.anchored[test] * self.assayed
        # Close to an anchor, most lesions that would have been interstitial reach it.
        along = np.maximum(along * self.clear, along - anchored)
        shape = (along + anchored) ** 2 / (along**2 / PEAKS.shape + anchored**2 / PEAKS.anchored_shape)
        scoring = np.flatnonzero(x > 0)
        return Scores(x, total, Null.of(x[scoring], self.run_chance[scoring], along + anchored, shape))

    def _regional(self, w: np.ndarray, x_per_rho: np.ndarray) -> np.ndarray:
        """The score that the interstitial slices which lie near each gene, but miss it, would give if moved at random.

        One of length L in a window of width W would hit with odds L / (W - L). A loss gains the gene's span.
        """
        summed = np.bincount(self.i, (x_per_rho * self._size)[self.run], len(w))
        rate = np.where(self._n_genes > 0, w * summed / np.maximum(self._n_genes, 1), np.log1p(w)) * self._density
        expected = self._missing(rate * self.slices.length)
        return expected + self.span * self._missing(rate) if self.kind == "loss" else expected

    def _missing(self, of_slice: np.ndarray) -> np.ndarray:
        """For each gene, the sum over the slices in its window, less that over those which hit it."""
        running, (first, stop) = np.concatenate([[0], of_slice.cumsum()]), self._window
        return running[stop] - running[first] - self.by_gene(np.bincount(self.run, of_slice[self.i]))


def chromosomes(copy_number: CopyNumber) -> Iterator[Chromosome]:
    """Those that have slices, of one kind and then of the other."""
    genes, distances = copy_number.genes, anchor_distances(copy_number)
    k, of_gene = genes.k.to_numpy(), {name: genes[name].to_numpy(np.int64) for name in ("g", "start", "end")}
    of_gene["assayed"] = copy_number.baits.n_assayed / len(copy_number.tumours)
    of_gene["clear"] = np.minimum(distances.min(axis=0) / PEAKS.anchor_reach, 1)
    for kind in copy_number.slices:
        slices = WeightedSlices.of(copy_number, kind)
        of_gene["anchored"] = anchored_expectation(slices, distances, len(copy_number.extent))
        for number in np.unique(slices.k):
            own = np.flatnonzero(slices.k == number)
            ordered = slices.at(own[np.argsort(slices.middle[own], kind="stable")])
            yield Chromosome(copy_number, kind, ordered, np.flatnonzero(k == number), of_gene)
