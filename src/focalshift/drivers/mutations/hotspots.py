"""Missense mutations that gather on one residue or a short stretch of the protein."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import gammaln

from focalshift.drivers.mutations.parameters import SELECTION
from focalshift.genome.axis import on_axis
from focalshift.statistics import log1p_in_place

# The shares of a gene's events in its hotspot at which the ratio is computed.
SHARES = np.linspace(0, max(SELECTION.concentrations), 19)


def protein_lengths(coding_length: np.ndarray) -> np.ndarray:
    """In residues, and longer than the widest window."""
    return np.asarray(np.maximum(coding_length / 3, 50))


@dataclass(frozen=True)
class Windows:
    """The occupied windows of a tiling, in order of gene `g`. Each holds `count` of the gene's `n` events.

    `size` is its share of the protein, and `transitions` the share of its events that are C>T.
    """

    g: np.ndarray
    count: np.ndarray
    n: np.ndarray
    size: np.ndarray
    transitions: np.ndarray

    def shared(self) -> Self:
        """Those with more than one event."""
        keep = np.flatnonzero(self.count > 1)
        return type(self)(*(values[keep] for values in vars(self).values()))

    def chance(self, uneven: np.ndarray) -> np.ndarray:
        """p with p^c (1 - size)^(n - c) = E[u^c (1 - u)^(n - c)], for c events in a window whose share u is beta."""
        count, n, size = self.count, self.n, self.size
        a = 1 / (uneven[0] + self.transitions * (uneven[1] - uneven[0]))
        b = a * (1 / size - 1)
        log = gammaln(a + count) + gammaln(b + (n - count)) - gammaln(a + b + n)
        log -= gammaln(a) + gammaln(b) - gammaln(a + b) + (n - count) * np.log1p(-size)
        return np.asarray(np.clip(np.exp(np.minimum(log / count, 0)), size, 1))


@dataclass(frozen=True)
class Places:
    """Missense events in order of gene `g` and `residue`, and whether each is C>T."""

    g: np.ndarray
    residue: np.ndarray
    transition: np.ndarray

    @classmethod
    def of(cls, g: np.ndarray, place: np.ndarray, transition: np.ndarray) -> Self:
        """Of the events that have a `place`."""
        placed = np.flatnonzero(np.isfinite(place))
        order = placed[np.argsort(on_axis(g[placed], place[placed]))]
        return cls(g[order], place[order].astype(np.int64), transition[order])

    def __getitem__(self, keep: np.ndarray) -> Self:
        return type(self)(self.g[keep], self.residue[keep], self.transition[keep])

    def windows(self, residues: np.ndarray, width: int, offset: int = 0) -> Windows:
        tile, opens = (self.residue + offset) // width, np.ones(len(self.g) + 1, bool)
        opens[1:-1] = (tile[1:] != tile[:-1]) | (self.g[1:] != self.g[:-1])
        edges = np.flatnonzero(opens)
        g, count = self.g[edges[:-1]], np.diff(edges)
        transitions = np.diff(np.append(0, np.cumsum(self.transition))[edges])
        return Windows(g, count, np.bincount(self.g)[g], width / residues[g], transitions / count)


def unevenness(places: Places, residues: np.ndarray, passenger: np.ndarray) -> np.ndarray:
    """Widths by (other substitutions, C>T): the squared coefficient of variation of passenger rates between windows.

    It is the excess of pairs of events that share a window. CpG sites make C>T far more uneven between residues.
    """
    found = np.zeros((len(SELECTION.hotspot_widths), 2))
    for row, (width, least) in enumerate(zip(SELECTION.hotspot_widths, SELECTION.least_unevenness, strict=True)):
        parts = [places[~places.transition], places[places.transition]] if width == 1 else [places]
        for transition, some in enumerate(parts):
            windows = some.windows(residues, width)
            weight = passenger[windows.g] * windows.count
            pairs, even = weight @ (np.minimum(windows.count, 4) - 1), weight @ ((windows.n - 1) * windows.size)
            usual = least * (6 if transition else 1)
            found[row, transition:] = max(least, (pairs + 10) / (even + 10 / (1 + usual)) - 1)
    return found


def hotspot_p_values(places: Places, residues: np.ndarray, uneven: np.ndarray) -> np.ndarray:
    """P(some residue holds c of the gene's n events) <= residues * C(n, c) p^c, for the least likely residue."""
    shared, log_p = places.windows(residues, 1).shared(), np.zeros(len(residues))
    ways = gammaln(shared.n + 1) - gammaln(shared.count + 1) - gammaln(shared.n - shared.count + 1)
    np.minimum.at(log_p, shared.g, ways + shared.count * np.log(shared.chance(uneven[0])) - np.log(shared.size))
    return np.exp(log_p)


def hotspot_log_ratio(places: Places, residues: np.ndarray, uneven: np.ndarray) -> np.ndarray:
    """Genes by SHARES y: the log likelihood ratio of the events' places, one hotspot against none.

    The hotspot takes a share y of the gene's n events, and is equally likely anywhere:
    ratio = mean over windows of (1 - y)^n (1 + y / ((1 - y) p))^c.
    """
    n, odds = np.bincount(places.g, minlength=len(residues)), SHARES / (1 - SHARES)
    places, several = places[n[places.g] > 1], np.flatnonzero(n > 1)
    # The empty windows and those with one event add a + b * odds. The others are summed as logarithms.
    a, b, genes, terms = np.zeros(len(n)), np.zeros(len(n)), [], []
    for width, width_prior, of_width in zip(SELECTION.hotspot_widths, SELECTION.width_priors, uneven, strict=True):
        offsets = sorted({0, width // 2})
        for offset in offsets:
            windows, prior = places.windows(residues, width, offset), width_prior / len(offsets)
            alone, shared = windows.count == 1, windows.shared()
            empty = np.maximum(1 - np.bincount(windows.g, windows.size, len(n)), 0)
            a += prior * (empty + np.bincount(windows.g, windows.size * alone, len(n)))
            b += prior * np.bincount(windows.g, alone, len(n))
            genes.append(shared.g)
            each = log1p_in_place(odds[:, None] / shared.chance(of_width))
            terms.append(np.log(prior * shared.size) + shared.count * each)
    genes.append(several)
    terms.append(np.log(a[several] + b[several] * odds[:, None] + 1e-300))
    found = np.zeros((len(n), len(SHARES)))
    found[several] = _log_sums(np.concatenate(genes), np.hstack(terms)).T + n[several, None] * np.log1p(-SHARES)
    return found


def _log_sums(g: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """log sum exp of the columns of each gene that has any."""
    order = np.argsort(g, kind="stable")
    terms, starts = terms.take(order, axis=1), np.flatnonzero(np.diff(g[order], prepend=-1))
    top = np.maximum.reduceat(terms, starts, axis=1)
    terms -= np.repeat(top, np.diff(starts, append=len(g)), axis=1)
    return np.asarray(top + np.log(np.add.reduceat(np.exp(terms, out=terms), starts, axis=1)))
