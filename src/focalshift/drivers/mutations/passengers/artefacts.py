"""Sites that recur without selection: miscalls, germline variants, and bases that a mutagen favours.

Such a site says no more than M = D(h) (1 + R) / 2 T(h). D and T are the chances of a site of h tumours in a driver and
in a passenger, and R is the gene's Bayes factor without that site, and with its others thinned. With A, that
of all its events,

    Bayes factor = (M + R) / (1 + M / A)

T is learned from the cohort's other sites: the silent ones, and those of genes that look like no driver otherwise.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit

from focalshift.drivers.mutations.catalogue import Catalogue
from focalshift.drivers.mutations.events import INDELS, SILENT
from focalshift.drivers.mutations.likelihood_ratios import clonality_ratios, driver_weights
from focalshift.drivers.mutations.parameters import ARTEFACTS
from focalshift.drivers.mutations.selection import by_role, either_role

KINDS = 3
TRANSITION, OTHER_SUBSTITUTION, INDEL = range(KINDS)
EXOME_BASES, EXOME_GENES = 3.3e7, 19000
SETTLING_ROUNDS = 8


@dataclass(frozen=True)
class RecurrentSites:
    """`table` has a row for each `locus` that tumours share: gene `g`, class `c`, `kind` and `recurrence`.

    Its `share` is the site's class's in that gene, of an exome's sites of the kind, and `multiple` how much more than
    others it is prone to be false. `carriers` is sites by tumours, and `sequenced` the part of an exome that was read.
    `unseen` is the passengers that the rest would have had.
    """

    table: pd.DataFrame
    carriers: csr_array
    driver_weights: np.ndarray
    passenger_weights: np.ndarray
    sequenced: float
    unseen: float

    @classmethod
    def find(cls, catalogue: Catalogue, events: pd.DataFrame, expected: np.ndarray, length: np.ndarray) -> Self:
        """`events` are counted ones, with their allele fraction's `quantile` and their `multiple`."""
        shared = events[(events.locus >= 0) & (np.bincount(events.locus + 1)[events.locus + 1] > 1)]
        table = shared.groupby("locus").agg(
            g=("g", "first"),
            c=("c", "first"),
            recurrence=("s", "size"),
            ct=("transition", "mean"),
            multiple=("multiple", "max"),
        )
        site = table.index.get_indexer(shared.locus)
        table["kind"] = np.select(
            [table.c.isin(INDELS), table.pop("ct") > 0.5], [INDEL, TRANSITION], OTHER_SUBSTITUTION
        )
        table["multiple"] *= _allele_fraction_ratio(shared, site, events.vaf.dropna().to_numpy(float))
        # Long genes have more bases at which to go wrong, but one repeat is enough.
        sequenced, size = min(length.sum() / EXOME_BASES, 1.0), expected.sum(axis=1) / expected.sum()
        in_gene = 0.7 * sequenced * size[table.g] + 0.3 / EXOME_GENES
        table["share"] = in_gene * np.array(ARTEFACTS.class_shares)[table.c]
        burden, unseen = catalogue.burden.sum(axis=1), expected.sum() * (1 - sequenced) / sequenced
        carriers = csr_array((np.ones(len(site)), (site, shared.s)), (len(table), len(burden)))
        return cls(table, carriers, driver_weights(catalogue, burden), burden / burden.mean(), sequenced, unseen)

    def log_limits(self, false: np.ndarray) -> np.ndarray:
        """log D / T for each site, given every site's chance of being `false`. A silent site's D is 0."""
        table = self.table
        recurrence, kind = table.recurrence.to_numpy(float), table.kind.to_numpy()
        decay = ARTEFACTS.usual_decay
        usual = np.array(ARTEFACTS.usual_sites)[kind] * (decay - 1) / 2 * (recurrence / 2) ** -decay
        usual *= 1 + self.unseen / ARTEFACTS.passengers_a_site * (recurrence / 2) ** -1.5
        # A site that has a cause of its own, such as a low allele fraction, says less of the others.
        unexplained = false / np.sqrt(table.multiple.to_numpy().clip(1))
        in_exome = usual + self._others_like(unexplained) / min(self.sequenced + ARTEFACTS.clean_share, 1)
        passenger = in_exome * table.share.to_numpy() * table.multiple.to_numpy() * self._carrier_ratio(false)
        driver = np.array(ARTEFACTS.lone_driver)[table.c] * recurrence**-ARTEFACTS.driver_decay
        driver *= 1 + ARTEFACTS.defining_lesion * (recurrence / self.carriers.shape[1]) ** 4
        return np.asarray(np.log(driver + 1e-300) - np.log(passenger))

    def _others_like(self, false: np.ndarray) -> np.ndarray:
        """For each site, the other false ones of its kind and recurrence, smoothed. Pairs may be chance."""
        cells, cell = np.unique(
            self.table.recurrence.to_numpy() * KINDS + self.table.kind.to_numpy(), return_inverse=True
        )
        recurrence, kind = np.divmod(cells, KINDS)
        distance = np.abs(np.log(recurrence[:, None] / recurrence))
        density = ARTEFACTS.decay / 2 / recurrence[:, None] * np.exp(-ARTEFACTS.decay * distance - distance**2 / 2)
        density = np.where(recurrence == 2, (recurrence[:, None] == 2) + 0.05 * (recurrence[:, None] == 3), density)
        density *= np.where(kind[:, None] == kind, 1, ARTEFACTS.other_kind)
        return np.asarray(np.maximum((density @ np.bincount(cell, false))[cell] - density[cell, cell] * false, 0))

    def _carrier_ratio(self, false: np.ndarray) -> np.ndarray:
        """False sites tend to share their tumours: a batch's, or the hypermutated ones."""
        weight, (site, s) = false * (self.table.recurrence.to_numpy() > 2), self.carriers.nonzero()
        load = weight @ self.carriers
        others = (load[s] - weight[site]).clip(0) + (self.driver_weights + self.passenger_weights)[s] / 4
        mean = (load.sum() - weight * self.table.recurrence.to_numpy())[site] / len(load) + 0.5
        return _bounded_ratio(np.bincount(site, np.log(others / mean / self.driver_weights[s]), len(weight)))

    def settled(
        self, whole: np.ndarray, rest: np.ndarray, log_prior: Callable[[np.ndarray], np.ndarray]
    ) -> pd.DataFrame:
        """The table, with each site's chance of being `false` and its `log_limit`.

        `whole` and `rest` are log A and log R of the genes of `leading_sites`. False sites would raise the cohort's
        share of drivers, so `log_prior` gives those genes' odds anew from their limited Bayes factors.
        """
        false, changing = np.ones(len(self.table)), self.table.c.to_numpy() != SILENT
        leading = leading_sites(self.table)
        row = leading.index.get_indexer(self.table.g[changing])
        for _ in range(SETTLING_ROUNDS):
            limit = self.log_limits(false)
            most = _log_most(limit[self.table.index.get_indexer(leading.locus)], rest)
            prior = log_prior(np.logaddexp(most, rest) - np.logaddexp(0, most - whole))
            # Against a passenger with a false site: a driver, and a passenger whose mutations met by chance.
            driver = np.logaddexp(most, rest + np.log(0.5)) + prior
            chance = np.where(self.table.recurrence[changing] > 2, (most - whole)[row], -np.inf)
            false[changing] = expit(-np.logaddexp(driver[row], chance))
        return self.table.assign(false=false, log_limit=limit)


def leading_sites(sites: pd.DataFrame) -> pd.DataFrame:
    """Each gene's most recurrent protein-changing site, indexed by gene in order."""
    changing = sites[sites.c != SILENT].reset_index().sort_values(["g", "recurrence", "multiple", "locus"])
    return changing.drop_duplicates("g", keep="last").set_index("g")


def limited(whole: np.ndarray, rest: np.ndarray, log_limit: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Log Bayes factors by gene, pattern and frequency, from A's and R's. M is shared out as A is."""
    log_whole, log_rest = (either_role(by_role(factors, frequencies)) for factors in (whole, rest))
    ratio = (_log_most(log_limit, log_rest) - log_whole)[:, None, None]
    return np.asarray(np.logaddexp(whole + ratio, rest) - np.logaddexp(0, ratio))


def _log_most(log_limit: np.ndarray, log_rest: np.ndarray) -> np.ndarray:
    return np.asarray(log_limit + np.logaddexp(0, log_rest) - np.log(2))


def _allele_fraction_ratio(shared: pd.DataFrame, site: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """A miscall's allele fractions are among the lowest in its tumours, and a germline variant's lie near a half."""
    quantile, vaf = shared["quantile"].to_numpy(), shared.vaf.to_numpy(float)
    low = np.nan_to_num((0.1 + 2.7 * (1 - quantile) ** 2) / clonality_ratios(quantile), nan=1)
    density = (np.histogram(fractions, 20, (0, 1))[0] + 1) * 20 / (len(fractions) + 20)
    germline = np.exp(-(((vaf - 0.48) / 0.07) ** 2) / 2) / np.sqrt(2 * np.pi) / 0.07
    half = 0.1 + 0.9 * germline / density[np.clip(np.nan_to_num(vaf) * 20, 0, 19).astype(int)]
    logs = [np.bincount(site, np.log(ratio)) for ratio in (low, np.nan_to_num(half, nan=1))]
    return _bounded_ratio(np.logaddexp(*logs) - np.log(2))


def _bounded_ratio(log_ratio: np.ndarray) -> np.ndarray:
    """A bounded likelihood ratio, for a feature that half of the false sites show."""
    return np.asarray(0.5 + 0.5 * np.exp(np.minimum(log_ratio, np.log(2 * ARTEFACTS.largest_ratio))))
