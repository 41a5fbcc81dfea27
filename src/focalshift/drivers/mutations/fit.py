"""The blind fit: a background of passengers, and each gene's departure from it.

All that it is given of the atlas is `Passengers`, which names no driver.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.drivers.mutations import hotspots
from focalshift.drivers.mutations.catalogue import Catalogue
from focalshift.drivers.mutations.events import SILENT
from focalshift.drivers.mutations.likelihood import FREQUENCIES, PATTERNS
from focalshift.drivers.mutations.likelihood_ratios import (
    allele_quantiles,
    burden_ratios,
    feature_ratios,
    on_lost_copy,
    second_hit_ratios,
)
from focalshift.drivers.mutations.odds import log_prior_odds
from focalshift.drivers.mutations.parameters import ARTEFACTS, SELECTION
from focalshift.drivers.mutations.passengers import artefacts
from focalshift.drivers.mutations.passengers.background import covariates, fit_background
from focalshift.drivers.mutations.passengers.null import clustering_log_ratio, fit_null
from focalshift.drivers.mutations.selection import Observations, Selection, by_role, either_role
from focalshift.drivers.traits import hard_to_map
from focalshift.reference import atlas

MOST_ROUNDS = 8
SETTLED = 0.01
# The Bayes factor that a gene without any excess is taken to have, until the background has settled.
UNTESTED = np.log(0.5)


@dataclass(frozen=True)
class GeneTest:
    """Events, the `loci` of the genes' leading sites that may be false, and by gene that site's log limit or NaN."""

    selection: Selection
    seen: Observations
    loci: np.ndarray
    limits: np.ndarray

    @classmethod
    def doubting(cls, selection: Selection, seen: Observations, sites: pd.DataFrame) -> Self:
        leading = artefacts.leading_sites(sites)
        limits = leading.log_limit.reindex(range(len(selection.coding_length))).to_numpy()
        return cls(selection, seen, leading.locus.to_numpy(), limits)

    def log_factors(self, genes: np.ndarray, tumours: np.ndarray) -> np.ndarray:
        """As `Selection.log_factors`, with false sites allowed for."""
        return self.limited(self.selection.log_factors(self.seen, genes, tumours), genes, tumours)

    def limited(self, log_factors: np.ndarray, genes: np.ndarray, tumours: np.ndarray) -> np.ndarray:
        found, limits = log_factors.copy(), self.limits[genes]
        # Where the rest of the evidence is far below the limit, the limit changes nothing.
        rows = np.flatnonzero(found.max(axis=(1, 2)) > limits - 4)
        rest = _rest(self.seen.of_genes(genes[rows]), self.loci, tumours)
        without = self.selection.log_factors(rest, genes[rows], tumours)
        frequencies = self.selection.frequency_prior(genes[rows], tumours)
        found[rows] = artefacts.limited(found[rows], without, limits[rows], frequencies)
        return found


@dataclass(frozen=True)
class BlindFit:
    """`test` holds the counted events, and `roles` is its log Bayes factors by gene and role.

    `ratios` is every event's, as in `Observations`, and `lost` as `on_lost_copy` gives it.
    `sites` is as `RecurrentSites.settled` gives them.
    """

    test: GeneTest
    roles: np.ndarray
    ratios: np.ndarray
    lost: np.ndarray | None
    sites: pd.DataFrame

    @property
    def selection(self) -> Selection:
        return self.test.selection

    @property
    def catalogue(self) -> Catalogue:
        return self.selection.catalogue


def fit_mutations(
    catalogue: Catalogue,
    genes: pd.DataFrame,
    traits: pd.DataFrame,
    passengers: atlas.Passengers,
    trust: np.ndarray,
    copy_number: CopyNumber | None,
) -> BlindFit:
    """Fit the background and find the drivers in turn, so that drivers stay out of it.

    `genes`, `traits` and `trust`, a multiple of the prior odds, are of the whole annotation.
    """
    sequenced = genes.index.get_indexer(catalogue.genes.index)
    design, traits, trust = covariates(genes, traits)[sequenced], traits.iloc[sequenced], trust[sequenced]
    length, counted = traits.coding_length.to_numpy(), catalogue.events.counted.to_numpy()
    rates, residues = passengers.rates(traits.coding_length), hotspots.protein_lengths(length)
    miscalled = passengers.miscalled.reindex(traits.index, fill_value=1.0).to_numpy()
    miscalled = np.maximum(miscalled, ARTEFACTS.hard_to_map_multiple * hard_to_map(traits))
    quantiles, lost = allele_quantiles(catalogue), on_lost_copy(catalogue, copy_number)
    fixed = feature_ratios(catalogue, quantiles, residues, second_hit_ratios(catalogue, copy_number, lost))
    events = catalogue.events.assign(quantile=quantiles)[counted]
    counts, everyone = catalogue.counts(counted), np.ones(len(catalogue.tumours), bool)
    places = hotspots.Places.of(events.g.to_numpy(), events.place.to_numpy(), events.transition.to_numpy())
    passenger = _first_guess(catalogue, rates[0].sum(axis=1))
    log_factors = np.empty((len(length), len(PATTERNS), len(FREQUENCIES)))
    for _ in range(MOST_ROUNDS):
        background = fit_background(catalogue, rates, design, length, passenger)
        clustering = clustering_log_ratio(catalogue, background)
        null = fit_null(catalogue, counts, background, passenger, clustering, miscalled)
        uneven = hotspots.unevenness(places, residues, passenger * (1 - null.clustered))
        selection = Selection(catalogue, null, length, uneven)
        ratios = fixed * burden_ratios(catalogue, background)[:, None]
        seen = Observations.of(events, ratios[counted])
        tested, either = _has_excess(counts, null.expected) | catalogue.on_panel, np.full(len(length), UNTESTED)
        log_factors[tested] = selection.log_factors(seen, np.flatnonzero(tested), everyone)
        either[tested] = _either(selection, log_factors[tested], np.flatnonzero(tested))
        log_odds = either + log_prior_odds(either, catalogue.on_panel, trust, SELECTION.largest_prior_odds)
        before, passenger = passenger, np.maximum(expit(-log_odds), 1e-3)
        # Weighted by events, since the fit is; rare classes such as frameshifts are watched by themselves.
        if np.all(np.abs(passenger - before) @ counts <= SETTLED * before @ counts + 10):
            break
    log_factors[~tested] = selection.log_factors(seen, np.flatnonzero(~tested), everyone)
    events = events.assign(multiple=_proneness(events, traits.index, passengers, miscalled, clustering))
    recurrent = artefacts.RecurrentSites.find(catalogue, events, background.expected, length)
    sites = _settled(recurrent, selection, seen, log_factors, either, trust)
    test, recurring = GeneTest.doubting(selection, seen, sites), np.unique(sites.g)
    log_factors[recurring] = test.limited(log_factors[recurring], recurring, everyone)
    roles = by_role(log_factors, selection.frequency_prior(np.arange(len(length)), everyone))
    return BlindFit(test, roles, ratios, lost, sites)


def _proneness(
    events: pd.DataFrame, genes: pd.Index, passengers: atlas.Passengers, miscalled: np.ndarray, clustering: np.ndarray
) -> np.ndarray:
    """How much likelier than others each event's site is to be false."""
    variants = events[["position"]].assign(gene=pd.Categorical.from_codes(events.g, genes))
    listed = atlas.match_bases(variants, passengers.artefacts) >= 0
    log_ratio = np.maximum(clustering[events.g], events.misaligned.to_numpy()).clip(0, np.log(ARTEFACTS.largest_ratio))
    return np.asarray(np.where(listed, ARTEFACTS.listed_multiple, miscalled[events.g]) * np.exp(log_ratio))


def _settled(
    sites: artefacts.RecurrentSites,
    selection: Selection,
    seen: Observations,
    log_factors: np.ndarray,
    either: np.ndarray,
    trust: np.ndarray,
) -> pd.DataFrame:
    """The sites, judged by their genes' tests with and without them. `either` is every gene's log Bayes factor."""
    catalogue, leading, either = selection.catalogue, artefacts.leading_sites(sites.table), either.copy()
    genes, everyone = leading.index.to_numpy(), np.ones(len(catalogue.tumours), bool)
    rest = selection.log_factors(_rest(seen.of_genes(genes), leading.locus.to_numpy(), everyone), genes, everyone)

    def log_prior(limited: np.ndarray) -> np.ndarray:
        either[genes] = limited
        return np.asarray(log_prior_odds(either, catalogue.on_panel, trust, SELECTION.largest_mean_odds)[genes])

    return sites.settled(_either(selection, log_factors[genes], genes), _either(selection, rest, genes), log_prior)


def _rest(seen: Observations, leading: np.ndarray, tumours: np.ndarray) -> Observations:
    """What is left of a gene if its `leading` locus is false. Its other sites may be too, and are thinned."""
    return seen.thinned(1 + tumours.sum() // ARTEFACTS.tumours_a_repeat, leading)


def _either(selection: Selection, log_factors: np.ndarray, genes: np.ndarray) -> np.ndarray:
    everyone = np.ones(len(selection.catalogue.tumours), bool)
    return either_role(by_role(log_factors, selection.frequency_prior(genes, everyone)))


def _first_guess(catalogue: Catalogue, rate: np.ndarray) -> np.ndarray:
    """Each gene's chance of being a passenger. On a panel most mutations may be drivers, but many genes are not."""
    n, on_panel = catalogue.counts().sum(axis=1), catalogue.on_panel
    exposure = rate * catalogue.sum_assayed(np.ones(len(catalogue.tumours)))
    usual = exposure * 2 * n[~on_panel].sum() / max(exposure[~on_panel].sum(), 1e-9)
    if on_panel.any():
        usual[on_panel] = exposure[on_panel] * np.median((n / exposure)[on_panel])
    return np.where(n > 3 + 3 * usual, 1e-3, 1.0)


def _has_excess(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    changing = np.arange(counts.shape[1]) != SILENT
    above = counts > expected + np.sqrt(expected)
    return np.asarray((counts[:, changing].sum(axis=1) > 1) & above[:, changing].any(axis=1))
