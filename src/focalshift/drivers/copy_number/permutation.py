"""The score that a gene would get by chance, if each tumour's lesions were permuted cyclically along the chromosome.

A gene's score S is the sum of its tumours' scores x. Under permutation the tumours that hit it are nearly Poisson in
number, and their x are drawn from those seen anywhere on the chromosome. Real lesions are not spread evenly, so the
rate is the gene's own, times a gamma factor of mean 1. The number of tumours is then negative binomial, and a peak
must stand several times above its surroundings however large the cohort is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

# Scores are counted on a grid of this many steps up to the highest that one tumour has.
STEPS = 24
LEAST_P = 1e-290
# One minus a sum of chances is rounding under this. A tail from FAR standard deviations out may be that small.
ROUNDING, FAR = 1e-12, 6


@dataclass(frozen=True)
class Null:
    """One tumour scores n times `step` with chance `single[n - 1]`. `expected` and gamma `shape` are by gene."""

    step: float
    single: np.ndarray
    expected: np.ndarray
    shape: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, weights: np.ndarray, expected: np.ndarray, shape: np.ndarray) -> Self:
        """From the positive scores of single tumours at single genes, each with the chance of its place."""
        if not len(scores):
            return cls(1.0, np.eye(STEPS)[0], expected, shape)
        step = scores.max() / STEPS
        # Each score is shared between the steps on either side, which keeps the mean. Steps of 0 add nothing.
        steps = scores / step
        below = np.minimum(steps.astype(int), STEPS - 1)
        raised = np.bincount(below, weights * (steps - below), STEPS + 1)
        single = (np.bincount(below, weights, STEPS + 1) - raised)[1:] + raised[:-1]
        return cls(step, single / single.sum(), expected, shape)

    def at(self, genes: np.ndarray) -> Self:
        return replace(self, expected=self.expected[genes], shape=self.shape[genes])


@dataclass(frozen=True)
class Tails:
    """For the genes of several nulls in turn, P(S >= n `step`) is `chance[first + n * stride]`."""

    step: np.ndarray
    expected: np.ndarray
    chance: np.ndarray
    first: np.ndarray
    stride: np.ndarray

    @classmethod
    def of(cls, nulls: Sequence[Null], highest: np.ndarray, share: float = 1.0) -> Self:
        """In that share of the tumours, up to each gene's `highest` score."""
        null = np.repeat(np.arange(len(nulls)), [len(null.expected) for null in nulls])
        step, single = (
            np.array([own.step for own in nulls])[null],
            np.reshape([own.single for own in nulls], (-1, STEPS)),
        )
        shape = np.concatenate([[], *(own.shape for own in nulls)])
        expected = share * np.concatenate([[], *(own.expected for own in nulls)])
        sizes, mean = np.arange(1, STEPS + 1), expected / step
        rate = mean / (single * sizes).sum(axis=1)[null]
        margin = FAR * np.sqrt(rate * (single * sizes**2).sum(axis=1)[null] + mean**2 / shape)
        length = (highest / step + 2 + (highest / step > mean + margin) * (margin + 4 * STEPS)).astype(int)
        # Neighbours often expect the same, and then the first gene's tail serves them all.
        tested, twin = np.flatnonzero(highest > expected), np.arange(len(null))
        opens = np.flatnonzero(np.diff([null[tested], rate[tested], shape[tested]], prepend=-1).any(axis=0))
        left = tested[opens]
        twin[tested] = np.repeat(left, np.diff(opens, append=len(tested)))
        length[left] = np.maximum.reduceat(length[tested], opens)
        left = left[np.argsort(-length[left], kind="stable")]
        blocks, first, stride, used = [np.empty(0)], np.zeros(len(null), int), np.zeros(len(null), int), 0
        while len(left):
            # Genes of like length go together, as many as the processor's cache holds.
            genes, left = np.split(left, [min(max(2**18 // length[left[0]], 250), 1000)])
            blocks.append(_survival(single[null[genes]], rate[genes], shape[genes], length[genes]).ravel())
            first[genes], stride[genes] = used + np.arange(len(genes)), len(genes)
            used += len(blocks[-1])
        return cls(step, expected, np.concatenate(blocks), first[twin], stride[twin])

    def log_p(self, score: np.ndarray) -> np.ndarray:
        """log P(S >= score), interpolated between steps; 0 where the score is no more than expected."""
        log_p, above = np.zeros(len(score)), np.flatnonzero(score > self.expected)
        part, n = np.modf(score[above] / self.step[above])
        at = self.first[above] + n.astype(int) * self.stride[above]
        reached, passed = (np.log(self.chance[place] + LEAST_P) for place in (at, at + self.stride[above]))
        log_p[above] = np.minimum((1 - part) * reached + part * passed, 0)
        return log_p


def log_tails(nulls: Sequence[Null], score: np.ndarray) -> np.ndarray:
    """log P(S >= score) for the genes of the nulls in turn."""
    return Tails.of(nulls, score).log_p(score)


def _survival(single: np.ndarray, rate: np.ndarray, shape: np.ndarray, length: np.ndarray) -> np.ndarray:
    """P(S >= n) for n up to `length`, as steps by genes.

    By Panjer's recursion, n P(n) = a sum_j single[j] (shape j + n - j) P(n - j), with a = rate / (rate + shape).
    """
    # Rows alternate between P(n) and n P(n), so that a step is one sum of products over the rows before it.
    history, factors = np.zeros((2 * length.max(), len(rate))), np.empty((2 * STEPS, len(rate)))
    factors[1::2] = single.T[::-1] * (rate / (rate + shape))
    factors[::2] = factors[1::2] * np.arange(STEPS, 0, -1)[:, None] * shape
    history[0] = (shape / (rate + shape)) ** shape
    # The longest come first, so the genes that still go on are the first `width`.
    widths = np.searchsorted(-length, -np.arange(length[0])).tolist()
    for n, width in enumerate(widths[1:], 1):
        back, row = 2 * min(n, STEPS), history[2 * n + 1, :width]
        np.einsum("jg,jg->g", factors[-back:, :width], history[2 * n - back : 2 * n, :width], out=row)
        np.divide(row, n, out=history[2 * n, :width])
    chance = history[::2].copy()
    # Row by row is several times as quick as a cumulative sum down the columns.
    for further, nearer in pairwise(chance[::-1]):
        nearer += further
    beyond = 1 - chance[0]
    return np.add(chance, beyond * (beyond > ROUNDING), out=chance)


def combined(log_p: np.ndarray) -> np.ndarray:
    """From tests by genes, the log p-value of each gene's best test, by Bonferroni's rule."""
    return np.minimum(log_p.min(axis=0) + np.log(len(log_p)), 0)


def log_bayes_factor(log_p: np.ndarray) -> np.ndarray:
    """(1 - p + p log p) / (p log^2 p): the likelihood ratio if a target's p-value is Beta(a, 1), with a uniform."""
    surprise = np.maximum(-log_p, 1e-3)
    return surprise + np.log(-np.expm1(-surprise) - surprise * np.exp(-surprise)) - 2 * np.log(surprise)
