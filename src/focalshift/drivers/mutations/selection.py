"""Bayes factors for selection on a gene's mutations.

Selection multiplies a class's mean by omega, so that a share x = 1 - 1/omega of its events are drivers:

    L_c(lambda, omega) = NB(n_c | mu_c lambda omega, theta_c) * prod_i (1 - x + x rho_i)

rho_i is event i's likelihood ratio. The product over classes is averaged over lambda, for each pattern of classes and
each frequency of the driver. lambda and omega share one logarithmic grid, so NB is tabulated once for their product.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from focalshift.drivers.mutations import hotspots
from focalshift.drivers.mutations.catalogue import FRAMESHIFT, INFRAME, MISSENSE, SILENT, STOP, Catalogue, by_class
from focalshift.drivers.mutations.null import LOG_LAMBDA, STEP, Null, relative_likelihood
from focalshift.drivers.mutations.parameters import SELECTION
from focalshift.drivers.traits import TYPICAL_CODING_LENGTH
from focalshift.genome.axis import on_axis
from focalshift.reference.atlas import CLASSES

LOG_OMEGA = STEP * np.arange(46)
DRIVER_SHARE = 1 - np.exp(-LOG_OMEGA)
LOG_MULTIPLES = LOG_LAMBDA[0] + STEP * np.arange(len(LOG_LAMBDA) + len(LOG_OMEGA))
FREQUENCIES = np.geomspace(0.002, 0.6, 15)
# Columns of the likelihood ratios. The null's slight excess has its own, which knowledge never raises.
ONCOGENE, SUPPRESSOR, DRIFT = range(3)
PATTERNS = np.array(SELECTION.patterns)
PATTERN_ROLE, PATTERN_PRIOR, PATTERN_SHARES = PATTERNS[:, 0].astype(np.int64), PATTERNS[:, 1], PATTERNS[:, 2:]
# The column of the ratios under each hypothesis: every pattern at every frequency, then each step of the null's drift.
HYPOTHESES = np.r_[np.repeat(PATTERN_ROLE, len(FREQUENCIES)), np.full(len(SELECTION.drift), DRIFT)]
ALTERNATIVES = len(PATTERNS) * len(FREQUENCIES)
# Concentrations by `hotspots.SHARES` by omegas: linear interpolation at the hotspot's share of all the events.
AT_HOTSPOT_SHARE = np.maximum(
    1
    - np.abs(np.outer(SELECTION.concentrations, DRIVER_SHARE)[:, None] - hotspots.SHARES[:, None]) / hotspots.SHARES[1],
    0,
)
# Genes are tested in blocks, and the largest products in smaller ones, which stay in the processor's cache.
GENES_AT_ONCE, GENES_IN_CACHE = 400, 16


@dataclass(frozen=True)
class Observations:
    """The counted events as arrays, in order of gene and class. `ratios` is rho, by role and for DRIFT."""

    g: np.ndarray
    s: np.ndarray
    c: np.ndarray
    row: np.ndarray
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
        first, stop = np.searchsorted(self.g, genes), np.searchsorted(self.g, genes, side="right")
        return self[np.repeat(stop - np.cumsum(stop - first), stop - first) + np.arange((stop - first).sum())]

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
            steps = _omega_steps(shares * carriers[block, None], expected[block])
            log = _count_terms(counts[block], expected[block], self.null.size, self.null.priors(genes[block]), steps)
            log += _event_terms(g[own] - start, seen.c[own], seen.ratios[own], steps)
            null = np.logaddexp.reduce(log[:, ALTERNATIVES:] + np.log(SELECTION.drift), axis=1, keepdims=True)
            found[block] = log[:, :ALTERNATIVES] - null
            several = np.flatnonzero(counts[block, MISSENSE] > 1)
            found[start + several] += _place_terms(hotspot[start + several], steps[MISSENSE, several])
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


def _omega_steps(drivers: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Classes by genes by HYPOTHESES: omega = 1 + drivers / mu, as the nearest step of its grid."""
    omega = 1 + drivers / np.where(expected > 0, expected, np.inf).T[:, :, None]
    steps = np.zeros((*omega.shape[:2], len(HYPOTHESES)), np.intp)
    steps[:, :, :ALTERNATIVES] = np.minimum(np.log(omega) / STEP + 0.5, len(LOG_OMEGA) - 1)
    steps[MISSENSE, :, ALTERNATIVES:] = np.arange(len(SELECTION.drift))
    return steps


def _count_terms(
    counts: np.ndarray, expected: np.ndarray, size: np.ndarray, priors: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Genes by HYPOTHESES: log sum_lambda prior prod_c NB(n_c | mu_c lambda omega_c), up to a constant."""
    silent = relative_likelihood(counts[:, SILENT], expected[:, SILENT], size[SILENT], LOG_LAMBDA)
    rows = {
        c: _rows_over_lambda(relative_likelihood(counts[:, c], expected[:, c], size[c], LOG_MULTIPLES))
        for c in (MISSENSE, INFRAME, STOP, FRAMESHIFT)
    }
    first = steps + len(LOG_MULTIPLES) * np.arange(len(counts))[:, None]
    weights, total = (priors * silent)[:, :, None], np.empty(steps.shape[1:])
    for start in range(0, len(counts), GENES_IN_CACHE):
        block = slice(start, start + GENES_IN_CACHE)
        product, *others = (rows[c][first[c, block].ravel()].view(float) for c in rows)
        for other in others:
            product *= other
        total[block] = (product.reshape(-1, len(HYPOTHESES), len(LOG_LAMBDA)) @ weights[block])[:, :, 0]
    return np.log(total)


def _rows_over_lambda(table: np.ndarray) -> np.ndarray:
    """From each entry of the table, the next len(LOG_LAMBDA) as one item, which NumPy copies faster than a row."""
    return sliding_window_view(table.ravel(), len(LOG_LAMBDA)).view(f"V{len(LOG_LAMBDA) * table.itemsize}")[:, 0]


def _event_terms(g: np.ndarray, c: np.ndarray, ratios: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Genes by HYPOTHESES: the sum over classes of log prod_i (1 - x + x rho_i).

    In each class there is a chance that the driver is unlike others in these signs, and the product is 1.
    """
    opens = np.diff(g * len(steps) + c, prepend=-1) != 0
    factors = DRIVER_SHARE.take(steps[c, g])
    factors *= (ratios - 1).take(HYPOTHESES, axis=1)
    products = _summing(np.cumsum(opens) - 1, opens.sum()) @ np.log1p(factors, out=factors)
    return np.asarray(_summing(g[opens], steps.shape[1]) @ _log_mixture(1 - SELECTION.unlike_other_drivers, products))


def _place_terms(log_ratios: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Genes by alternatives: the log ratio of the places, where a hotspot takes some of the drivers, or there is none.

    `log_ratios` is by gene and `hotspots.SHARES`, and `steps` is the missense class's.
    """
    by_concentration = log_ratios @ AT_HOTSPOT_SHARE
    top = by_concentration.max(axis=0)
    with_hotspot = top + np.log(np.exp(by_concentration - top).mean(axis=0))
    chance = np.array(SELECTION.has_hotspot)[HYPOTHESES[:ALTERNATIVES]]
    return _log_mixture(chance, np.take_along_axis(with_hotspot, steps[:, :ALTERNATIVES], axis=1))


def _log_mixture(chance: np.ndarray | float, log_ratio: np.ndarray) -> np.ndarray:
    """log(1 - chance + chance * ratio). Several times as fast as `logaddexp`."""
    bounded = np.minimum(log_ratio, 100)
    return np.asarray(np.log(1 - chance + chance * np.exp(bounded)) + (log_ratio - bounded))


def _summing(groups: np.ndarray, n: int) -> csr_array:
    """The matrix that sums rows by their sorted `groups`."""
    return csr_array(
        (np.ones(len(groups)), np.arange(len(groups)), np.searchsorted(groups, np.arange(n + 1))), (n, len(groups))
    )
