"""Lesions as sets of genes, held as a few intervals each, never as a row for each gene."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from focalshift.columns import places_in
from focalshift.genome.axis import on_axis


@dataclass(frozen=True)
class GeneSets:
    """Set `owner[i]` holds the genes `order[first[i]:stop[i]]`, which are positions in the annotation."""

    count: int
    order: np.ndarray
    owner: np.ndarray
    first: np.ndarray
    stop: np.ndarray

    @classmethod
    def listed(cls, count: int, owner: np.ndarray, gene: np.ndarray, n_genes: int) -> Self:
        """Sets given gene by gene."""
        return cls(count, np.arange(n_genes), owner, gene, gene + 1)

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of each set and gene in it."""
        run, place = spread(self.first, self.stop)
        return self.owner[run], self.order[place]

    def sum_within(self, of_gene: np.ndarray) -> np.ndarray:
        """For each set, the sum over its genes."""
        total = np.zeros(self.count)
        for part in _exactly_summable(of_gene[self.order]):
            running = np.concatenate([[0], np.cumsum(part)])
            total += np.bincount(self.owner, running[self.stop] - running[self.first], self.count)
        return total

    def sum_covering(self, of_set: np.ndarray) -> np.ndarray:
        """For each gene, the sum over the sets that hold it."""
        total, edges = np.zeros(len(self.order)), len(self.order) + 1
        for part in _exactly_summable(of_set):
            steps = np.bincount(self.first, part[self.owner], edges) - np.bincount(self.stop, part[self.owner], edges)
            total[self.order] += np.cumsum(steps)[:-1]
        return total


def _exactly_summable(values: np.ndarray) -> Iterator[np.ndarray]:
    """Split values into a coarse and a fine part, each on a grid on which no sum is rounded.

    Genes in the same lesions then tie exactly and genes in none get exactly 0, which tiers and regions need.
    """
    for _ in range(2):
        grid = np.ldexp(1.0, max(np.frexp(np.abs(values).sum())[1] - 51, -1000))
        part = np.round(values / grid) * grid
        yield part
        values = values - part


class GeneLayout:
    """Finds the genes of intervals. `genes` is an annotation in genome order.

    A gene that lies inside another breaks up an interval's run of genes, so genes are dealt into layers in
    which starts and ends rise together. An interval is then one run in each layer.
    """

    def __init__(self, genes: pd.DataFrame) -> None:
        self._chromosomes = pd.Index(genes.chrom.unique())
        self._start, self._end = self.on_one_axis(genes)
        self._layers = []
        left = np.argsort(self._start, kind="stable")
        while len(left):
            outermost = self._end[left] == np.maximum.accumulate(self._end[left])
            self._layers.append(left[outermost])
            left = left[~outermost]

    def overlapping(self, intervals: pd.DataFrame) -> GeneSets:
        """The genes that share a base with each interval (chrom, start, end)."""
        return self.between(*self.on_one_axis(intervals))

    def between(self, start: np.ndarray, end: np.ndarray) -> GeneSets:
        """The same for intervals that are given `on_one_axis`."""
        return self._select(self._end, start, self._start, end)

    def n_between(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The number of genes that overlap each of these intervals, for which no layers are needed."""
        return np.searchsorted(np.sort(self._start), end, side="right") - np.searchsorted(np.sort(self._end), start)

    def n_covering(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """For each gene, the number of the intervals that start by its end, less those that end before its start."""
        return np.searchsorted(np.sort(start), self._end, side="right") - np.searchsorted(np.sort(end), self._start)

    def contained(self, intervals: pd.DataFrame) -> GeneSets:
        """The genes that lie wholly inside each interval."""
        start, end = self.on_one_axis(intervals)
        return self._select(self._start, start, self._end, end)

    def on_one_axis(self, intervals: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Starts and ends, which are negative on a chromosome without genes."""
        k = places_in(self._chromosomes, intervals.chrom)
        return on_axis(k, intervals.start), on_axis(k, intervals.end)

    def _select(self, above: np.ndarray, low: np.ndarray, below: np.ndarray, high: np.ndarray) -> GeneSets:
        """The genes with `above >= low` and `below <= high`."""
        firsts, stops, runs, offset = self._passed(above, low), self._passed(below, high + 1), [], 0
        for layer, first, stop in zip(self._layers, firsts, stops, strict=True):
            owner = np.flatnonzero(first < stop)
            runs.append([owner, offset + first[owner], offset + stop[owner]])
            offset += len(layer)
        return GeneSets(len(low), np.concatenate(self._layers), *map(np.concatenate, zip(*runs, strict=True)))

    def _passed(self, edge: np.ndarray, places: np.ndarray) -> Iterator[np.ndarray]:
        """For one layer after another, the number of its genes that have their edge before each place."""
        ordered = np.sort(edge)
        passed, ordered = np.searchsorted(ordered, places), np.append(ordered, np.iinfo(np.int64).max)
        return (np.searchsorted(edge[layer], ordered)[passed] for layer in self._layers)


def overlapping_pairs(intervals: pd.DataFrame, genes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each interval and gene that share a base."""
    return GeneLayout(genes).overlapping(intervals).pairs()


def bounds(intervals: pd.DataFrame) -> pd.DataFrame:
    """The first `start` and last `end` on each chromosome, in the order of their first rows."""
    by_chromosome = intervals.groupby("chrom", sort=False, observed=True)
    found = pd.DataFrame({"start": by_chromosome.start.min(), "end": by_chromosome.end.max()})
    return found.set_axis(found.index.astype(str))


def spread(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of each range, and each whole number from its `first` up to its `stop`."""
    sizes = np.maximum(stop - first, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (first + sizes - np.cumsum(sizes))[owner]
