"""The test of selection on a gene: its Bayes factors, and their average over the prior."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from focalshift.drivers.mutations import hotspots
from focalshift.drivers.mutations.catalogue import Catalogue, by_class
from focalshift.drivers.mutations.events import FRAMESHIFT, MISSENSE, SILENT, STOP
from focalshift.drivers.mutations.likelihood import (
    ALTERNATIVES,
    FREQUENCIES,
    PATTERN_PRIOR,
    PATTERN_ROLE,
    PATTERN_SHARES,
    PATTERNS,
    block_log_factors,
)
from focalshift.drivers.mutations.parameters import SELECTION
from focalshift.drivers.mutations.passengers.null import Null
from focalshift.drivers.traits import TYPICAL_CODING_LENGTH
from focalshift.genome.axis import on_axis
from focalshift.genome.intervals import spread
from focalshift.reference.atlas import CLASSES

# Genes are tested in blocks, whose tables stay in the processor's cache.
GENES_AT_ONCE = 400


@dataclass(frozen=True)
class Observations:
    """The counted events as arrays, in order of gene and class. `ratios` is rho, by role and for SLIGHT_EXCESS."""

    g: np.ndarray
    s: np.ndarray
    c: np.ndarray
    locus: np.ndarray
    place: np.ndarray
    transition: np.ndarray
    ratios: np.ndarray

    @classmethod
    def of(cls, events: pd.DataFrame, ratios: np.ndarray) -> Self:
        return cls(**{field.name: events[field.name].to_numpy() for field in fields(cls)[:-1]}, ratios=ratios)

    def __getitem__(self, keep: np.ndarray) -> Self:
        rows = np.flatnonzero(keep) if keep.dtype == bool else keep
        return type(self)(*(values.take(rows, axis=0) for values in vars(self).values()))

    def of_genes(self, genes: np.ndarray) -> Self:
        """Those of these sorted genes."""
        return self[spread(np.searchsorted(self.g, genes), np.searchsorted(self.g, genes, side="right"))[1]]

    def joined(self, other: Self) -> Self:
        both = type(self)(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))
        return both[np.argsort(on_axis(both.g * len(CLASSES) + both.c, both.s), kind="stable")]

    def thinned(self, most: int, without: np.ndarray) -> Self:
        """With at `most` this many events at a site, and none at these loci."""
        order, rank = np.argsort(self.locus, kind="stable"), np.empty(len(self.locus), int)
        rank[order] = np.arange(len(order)) - np.searchsorted(self.locus[order], self.locus[order])
        return self[(self.locus < 0) | ((rank < most) & ~np.isin(self.locus, without))]


@dataclass(frozen=True)
class Selection:
    """The test of any gene's events against a fitted null. `unevenness` is as in `hotspots`."""

    catalogue: Catalogue
    null: Null
    coding_length: np.ndarray
    unevenness: np.ndarray

    def log_factors(self, seen: Observations, genes: np.ndarray, tumours: np.ndarray) -> np.ndarray:
        """Genes (sorted) by PATTERNS by FREQUENCIES: the log Bayes factor of their events in a mask of `tumours`."""
        seen, burden, length = seen.of_genes(genes), self.catalogue.burden, self.coding_length[genes]
        g = np.searchsorted(genes, seen.g)
        counts, changing = by_class(g, seen.c, len(genes)), np.flatnonzero(seen.c != SILENT)
        expected = self.null.expected[genes] * (tumours @ burden) / np.maximum(burden.sum(axis=0), 1)
        places = hotspots.Places.of(g, seen.place, seen.transition)
        hotspot = hotspots.hotspot_log_ratio(places, hotspots.protein_lengths(length), self.unevenness)
        carriers = self.catalogue.sum_assayed(tumours)[genes] * length_multiple(length)
        shares = (class_shares(burden).T[:, :, None] * FREQUENCIES).reshape(-1, 1, ALTERNATIVES)
        found = np.empty((len(genes), ALTERNATIVES))
        for start in range(0, len(genes), GENES_AT_ONCE):
            block = slice(start, start + GENES_AT_ONCE)
            own = changing[slice(*np.searchsorted(g[changing], [block.start, block.stop]))]
            found[block] = block_log_factors(
                counts[block],
                expected[block],
                self.null.size,
                self.null.priors(genes[block]),
                shares * carriers[block, None],
                (g[own] - start, seen.c[own], seen.ratios[own]),
                hotspot[block],
            )
        return found.reshape(len(genes), len(PATTERNS), len(FREQUENCIES))

    def frequency_prior(self, genes: np.ndarray, tumours: np.ndarray) -> np.ndarray:
        """Genes by FREQUENCIES. Rare drivers are the commonest, but one that no count could show is not tested."""
        carriers = np.maximum(self.catalogue.sum_assayed(tumours)[genes, None], 1) * FREQUENCIES
        passengers = self.null.expected[genes, MISSENSE:].sum(axis=1) * tumours.mean()
        least = SELECTION.least_excess * passengers / length_multiple(self.coding_length[genes])
        prior = FREQUENCIES**-SELECTION.frequency_decay
        prior = prior / (1 + (np.maximum(least, SELECTION.least_carriers)[:, None] / carriers) ** 3)
        return np.asarray(prior / prior.sum(axis=1, keepdims=True))


def length_multiple(coding_length: np.ndarray) -> np.ndarray:
    """A long driver is mutated in somewhat more tumours than a short one."""
    return np.asarray((coding_length / TYPICAL_CODING_LENGTH) ** SELECTION.length_power)


def by_role(log_factors: np.ndarray, frequencies: np.ndarray, patterns: np.ndarray = PATTERN_PRIOR) -> np.ndarray:
    """Genes by roles: the Bayes factors averaged over a prior of `frequencies`, and of the `patterns` within a role."""
    top = log_factors.max(axis=2)
    mean = np.einsum("gpf,gf->gp", np.exp(log_factors - top[:, :, None]), frequencies)
    terms = top + np.log(mean * patterns)
    return np.column_stack([np.logaddexp.reduce(terms[:, role == PATTERN_ROLE], axis=1) for role in range(2)])


def either_role(log_bayes_factors: np.ndarray, oncogene: np.ndarray | float = 0.5) -> np.ndarray:
    """Averaged over the roles, with this chance of an `oncogene`."""
    return np.asarray(
        np.logaddexp(log_bayes_factors[:, 0] + np.log(oncogene), log_bayes_factors[:, 1] + np.log1p(-oncogene))
    )


def class_shares(burden: np.ndarray) -> np.ndarray:
    """Patterns by classes. Truncating drivers split between stops and frameshifts as in the average tumour."""
    missense, inframe, truncating = PATTERN_SHARES.T
    usual = (burden / np.maximum(burden.sum(axis=1, keepdims=True), 1)).sum(axis=0) + 0.01
    stop = usual[STOP] / (usual[STOP] + usual[FRAMESHIFT])
    return np.column_stack([0 * missense, missense, inframe, truncating * stop, truncating * (1 - stop)])
