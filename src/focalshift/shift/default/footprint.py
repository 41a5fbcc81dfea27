"""What an event does to all genes, without any network: whether it moves any, and whom its tumours resemble."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import orth
from scipy.sparse import csr_array

from focalshift.execution.seeds import stream
from focalshift.execution.threads import in_order
from focalshift.pathway.evidence.expression import TUMOURS_PER_COMPONENT
from focalshift.pathway.evidence.moments import row_products
from focalshift.shift.default.decoys import root_mean_square
from focalshift.shift.separation import Comparison, ratio

# Three times as many as the scores shrink: a small subtype is a late component, and passengers can follow it.
COMPONENTS = 30
GENES_PER_COMPONENT = 50
LARGE_T = 2.0
FEWEST_GENES = 50
RANDOM_GENES = 200
DRAWS = 1000
SUBTYPES = 5  # the strongest components, which come last
FAVOURED = 6.0  # how much likelier a drawn tumour is on one side of a component
TAIL = 100  # the largest draws, which stand for an exponential tail
SIZES = np.array([2, 3, 4, 5, 6, 8, 11, 16, 24, 48])  # larger groups have nearly the null of the last
GENES_AT_ONCE, DRAWS_AT_ONCE = 512, 40  # so many stay in the processor's cache
# A stack of comparisons holds covariates times tumours for each event, so beyond SMALL_DESIGN it is kept short.
MANY_EVENTS, FEW_EVENTS, SMALL_DESIGN = 96, 24, 40_000


class Footprints:
    """Tests events on the residuals: the scores less the sheet's covariates and the principal components.

    Every tumour is brought to the same noise, so that one null serves all groups of a size, and every gene to a
    variance of 1. The residuals would be as large as the scores, so they are not kept: they are G S P N P, for the
    scores S, the projection P off the covariates, and the diagonal scales G of the genes and N of the tumours.
    """

    def __init__(self, scores: np.ndarray, sheet: np.ndarray, seed: int, threads: int = 1) -> None:
        genes, tumours = scores.shape
        count = min(COMPONENTS, tumours // TUMOURS_PER_COMPONENT, genes // GENES_PER_COMPONENT)
        blocks = np.split(scores, range(GENES_AT_ONCE, genes, GENES_AT_ONCE))
        self._scores, self._components = scores, _components(blocks, count, threads).T
        self._basis = orth(np.vstack([np.ones(tumours), sheet, self._components]).T, 1e-8).astype(np.float32)
        self.events_at_once = MANY_EVENTS if (len(sheet) + COMPONENTS) * tumours <= SMALL_DESIGN else FEW_EVENTS
        self._random_rows = np.sort(stream(seed, "decoy genes").permutation(genes)[:RANDOM_GENES])
        self.random_genes, self._sizes = np.asfortranarray(scores[self._random_rows]), SIZES[tumours >= 2 * SIZES]
        free = np.maximum(1 - np.sum(self._basis**2, axis=1), 0)
        noise = sum(in_order(lambda block: np.square(self._projected(block)).sum(axis=0), blocks, threads))
        self._tumour_scale = np.sqrt(free / np.maximum(noise, 1e-6))
        groups = self._random_groups(stream(seed, "footprints"))
        batches = [_NestedGroups(batch, self._sizes, self._basis) for batch in np.split(groups, DRAWS // DRAWS_AT_ONCE)]

        def scales_and_null(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """A block of the residuals is made once, for both its genes' scales and their part in the null."""
            residuals = self._equalised(block)
            scales = np.sqrt(max(free.sum(), 1) / row_products(residuals, residuals).clip(min=1e-12), dtype=np.float32)
            by_tumour = np.multiply(residuals.T, scales, order="C")
            return scales, np.hstack([_excess(batch.t(by_tumour)) for batch in batches])

        scales, parts = zip(*in_order(scales_and_null, blocks, threads), strict=True)
        self._gene_scale, self._null = np.concatenate(scales), np.sort(np.sum(parts, axis=0, dtype=float) / genes)

    def elsewhere(self, withheld: np.ndarray) -> np.ndarray:
        """Events by `random_genes`, which holds the scores of some: whether the gene is not withheld."""
        return ~withheld.take(self._random_rows, axis=1)

    def test(self, known: Comparison, withheld: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a stack of events, each with the genes `withheld` and its `own` gene's score: p-value and resemblance.

        The statistic is the mean of max(t^2 - LARGE_T^2, 0) over the genes. Both are NaN where there is no test.
        """
        comparison, events = known.given(self._components), len(withheld)
        counted = withheld.shape[1] - np.array([np.count_nonzero(genes) for genes in withheld])
        # BLAS rounds a row alike in any product of one shape, so an event's figures do not depend on the others.
        weights = np.zeros((self.events_at_once, own.shape[1]), np.float32)
        weights[:events] = ratio(comparison.contrast, np.linalg.norm(comparison.contrast, axis=1, keepdims=True))
        t = self._equalised(weights) @ self._scores.T
        t *= self._gene_scale
        t[:events][withheld] = 0
        likeness = self._equalised(t * self._gene_scale @ self._scores)[:events]
        # Covariates can leave the weight on a few of the tumours.
        effective_size = ratio(np.ones(events), np.square(np.square(weights[:events])).sum(axis=1))
        size = np.min([known.altered.sum(axis=1), known.controls.sum(axis=1), effective_size], axis=0).clip(min=1)
        p_value = self._p_value(ratio(_excess(t[:events]), counted), size)
        resemblance = self._resemblance(comparison, likeness, own, self.elsewhere(withheld))
        tested = comparison.testable & (counted >= FEWEST_GENES)
        return np.where(tested, p_value, np.nan), np.where(tested, resemblance, np.nan)

    def _projected(self, rows: np.ndarray) -> np.ndarray:
        return rows - rows @ self._basis @ self._basis.T

    def _equalised(self, rows: np.ndarray) -> np.ndarray:
        """The rows times P N P."""
        return self._projected(self._projected(rows) * self._tumour_scale)

    def _random_groups(self, random: np.random.Generator) -> np.ndarray:
        """Draws by the tumours drawn, as many as the largest group has.

        Each draw favours a random subtype: its tumours stay a little alike after its mean is gone, which evenly
        drawn groups would miss.
        """
        leading = self._components[-SUBTYPES:]
        scales = 1 / np.where(np.vstack([leading > 0, leading < 0, np.ones(len(self._basis), bool)]), FAVOURED, 1.0)
        waits = (
            scales[random.integers(len(scales))] * random.standard_exponential(len(self._basis)) for _ in range(DRAWS)
        )
        return np.array([np.argsort(wait)[: self._sizes[-1]].copy() for wait in waits])

    def _p_value(self, statistic: np.ndarray, size: np.ndarray) -> np.ndarray:
        """Against random groups of about as many tumours. Beyond the largest TAIL of them, the tail is exponential."""
        null = self._null[np.abs(np.log(self._sizes / size[:, None])).argmin(axis=1)]
        bend = null[:, -TAIL - 1]
        beyond = ratio(np.maximum(statistic - bend, 0), null[:, -TAIL:].mean(axis=1) - bend)
        return np.where(statistic <= bend, np.mean(null >= statistic[:, None], axis=1), TAIL / DRAWS * np.exp(-beyond))

    def _resemblance(
        self, comparison: Comparison, likeness: np.ndarray, own: np.ndarray, elsewhere: np.ndarray
    ) -> np.ndarray:
        """Whether the controls that look most like the altered tumours have more of the gene, or less.

        It is the correlation, among controls, of that likeness with the gene's score, in units of random genes'.
        """
        likeness = comparison.residuals(likeness * comparison.controls)
        length = np.linalg.norm(comparison.residuals(own) * comparison.controls, axis=1)
        products = (likeness[:, None].astype(np.float32) @ self.random_genes.T)[:, 0]
        by_chance = ratio(products, comparison.length_in_controls(self.random_genes))
        return ratio(np.sum(own * likeness, axis=1), length * root_mean_square(by_chance, elsewhere))


class _NestedGroups:
    """The first so many tumours of each draw, for each of the `sizes`, beside the covariates in `basis`."""

    def __init__(self, draws: np.ndarray, sizes: np.ndarray, basis: np.ndarray) -> None:
        # Each group is the one before it and a few more tumours, so only those are added.
        joins = np.searchsorted(sizes, np.arange(sizes[-1]), side="right")
        cells = (joins * len(draws) + np.arange(len(draws))[:, None]).ravel(), draws.ravel()
        self._added = csr_array((np.ones(draws.size, np.float32), cells), (len(sizes) * len(draws), len(basis)))
        self._shape = len(sizes), len(draws), -1
        free = sizes[:, None] - np.sum(self._sums(basis) ** 2, axis=2)
        self._scale = (1 / np.sqrt(np.maximum(free, 1e-3)))[:, :, None].astype(np.float32)

    def t(self, residuals: np.ndarray) -> np.ndarray:
        """Sizes by draws by genes, from residuals of variance 1, tumours by genes."""
        sums = self._sums(residuals)
        return np.multiply(sums, self._scale, out=sums)

    def _sums(self, by_tumour: np.ndarray) -> np.ndarray:
        sums = (self._added @ by_tumour).reshape(self._shape)
        for smaller, larger in pairwise(sums):
            larger += smaller
        return sums


def _excess(t: np.ndarray) -> np.ndarray:
    """The sum of max(t^2 - LARGE_T^2, 0) along the last axis. It overwrites t."""
    t *= t
    t -= LARGE_T**2
    return np.einsum("...i->...", t.clip(0, np.inf, out=t))


def _components(blocks: list[np.ndarray], count: int, threads: int) -> np.ndarray:
    """Tumours by the leading principal components of blocks of genes, by subspace iteration: only the span matters."""

    def covariance(span: np.ndarray) -> Any:
        return sum(in_order(lambda block: block.T @ (block @ span), blocks, threads))

    span = stream(0, "footprint components").standard_normal((blocks[0].shape[1], 2 * count)).astype(np.float32)
    for _ in range(3):
        span = np.linalg.qr(covariance(span))[0]
    loadings = np.vstack(list(in_order(lambda block: block @ span, blocks, threads)))
    return span @ np.linalg.eigh(loadings.T @ loadings)[1][:, count:]
