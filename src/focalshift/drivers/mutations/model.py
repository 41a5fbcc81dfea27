"""Mutations as one kind of evidence in the ranking."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.drivers.evidence import Subset, Verdict, flag_text
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.mutations.catalogue import catalogue, tumours_by_gene
from focalshift.drivers.mutations.columns import cautions, mutation_columns
from focalshift.drivers.mutations.events import SILENT
from focalshift.drivers.mutations.fit import BlindFit, GeneTest, fit_mutations
from focalshift.drivers.mutations.informed.prior import GenePrior, informed_prior, known_genes
from focalshift.drivers.mutations.informed.sites import with_known_sites
from focalshift.drivers.mutations.odds import fitted_prior, log_prior_odds
from focalshift.drivers.mutations.parameters import COUNTING, SELECTION
from focalshift.drivers.mutations.selection import Observations, either_role
from focalshift.drivers.trait_prior import COVARIATES, TraitPrior
from focalshift.progress import log
from focalshift.reference import atlas


@dataclass(frozen=True)
class MutationModel:
    """`sequenced` and `tumours` place the catalogue's genes and tumours among the cohort's `genes` and tumours.

    `roles` is each sequenced gene's log Bayes factors in the `test`, and `counts` its part of `drivers.tsv`.
    `doubted` are the recurrent sites that may be false. `odds` is the average gene's in the blind model.
    """

    genes: pd.Index
    mutations: pd.DataFrame
    fitted: BlindFit
    sequenced: np.ndarray
    tumours: np.ndarray
    test: GeneTest
    roles: np.ndarray
    doubted: pd.DataFrame
    counts: pd.DataFrame
    odds: float
    traits: TraitPrior
    prior: GenePrior

    @classmethod
    def fit(
        cls,
        cohort: Cohort,
        traits: pd.DataFrame,
        prior: TraitPrior,
        copy_number: CopyNumber | None,
        left_out: tuple[str, ...],
    ) -> Self | None:
        """None without coding mutations. `left_out` are the atlas's types that must not be used."""
        return cls.against(cohort, traits, prior, copy_number, atlas.passengers(left_out))

    @classmethod
    def against(
        cls,
        cohort: Cohort,
        traits: pd.DataFrame,
        prior: TraitPrior,
        copy_number: CopyNumber | None,
        passengers: atlas.Passengers,
    ) -> Self | None:
        """The blind model, from any passenger rates: the atlas is built with it."""
        if cohort.mutations is None:
            return None
        listed = catalogue(cohort.mutations, cohort.genes, cohort.coverage)
        if listed.events.empty:
            return None
        fitted = fit_mutations(listed, cohort.genes, traits, passengers, prior.multiples, copy_number)
        sequenced, either = cohort.genes.index.get_indexer(listed.genes.index), either_role(fitted.roles)
        odds, prior = fitted_prior(either, sequenced, prior)
        log_prior = log_prior_odds(either, listed.on_panel, prior.multiples[sequenced], SELECTION.largest_mean_odds)
        return cls(
            genes=cohort.genes.index,
            mutations=cohort.mutations.filter(["sample", "gene", "effect", "protein_change", "site"]),
            fitted=fitted,
            sequenced=sequenced,
            tumours=cohort.samples.index.get_indexer(listed.tumours),
            test=fitted.test,
            roles=fitted.roles,
            doubted=fitted.sites,
            counts=mutation_columns(fitted),
            odds=odds,
            traits=prior,
            prior=GenePrior.blind(np.exp(log_prior)),
        )

    def informed(self, knowledge: Knowledge) -> Self:
        """Only the genes of which something is known are tested again."""
        known, everyone = known_genes(self.fitted.catalogue.genes.index, knowledge), np.ones(len(self.tumours), bool)
        seen, doubted = with_known_sites(self.fitted, self.mutations, known, knowledge)
        test, roles = GeneTest.doubting(self.fitted.selection, seen, doubted), self.roles.copy()
        log_factors = test.log_factors(known, everyone)
        prior = informed_prior(test.selection, known, log_factors, either_role(roles), self.prior.odds, knowledge)
        roles[known] = prior.by_role(log_factors, known, test.selection.frequency_prior(known, everyone))
        return replace(self, test=test, roles=roles, doubted=doubted, prior=prior)

    def verdict(self, mutations: Verdict | None, subset: Subset | None = None) -> Verdict:
        """In a subset, the genes that are not weighed again get no odds."""
        if subset is None:
            return self._verdict(np.arange(len(self.sequenced)), self.test.seen, self.roles)
        genes, tumours = np.flatnonzero(np.isin(self.sequenced, subset.genes)), subset.tumours[self.tumours]
        seen = self.test.seen.of_genes(genes)
        seen = seen[subset.keeps(self.sequenced[seen.g], self.tumours[seen.s])]
        log_factors = replace(self.test, seen=seen).log_factors(genes, tumours)
        return self._verdict(
            genes, seen, self.prior.by_role(log_factors, genes, self.test.selection.frequency_prior(genes, tumours))
        )

    def _verdict(self, genes: np.ndarray, seen: Observations, roles: np.ndarray) -> Verdict:
        rows = self.sequenced[genes]
        odds = either_role(roles, self.prior.oncogene[genes]) + np.log(self.prior.odds[genes])
        carriers, n = self._carriers(seen)[genes], len(self.genes)
        verdict = Verdict(np.full(n, -np.inf), np.full(n, np.nan), self.traits.multiples, np.zeros((n, 2)))
        verdict.log_odds[rows] = np.where(carriers > 1, odds, np.minimum(odds, np.log(SELECTION.largest_odds_alone)))
        verdict.prior[self.sequenced] = self.prior.odds / self.odds
        # Where the file does not say what mutations do, their pattern cannot be read.
        if self.fitted.catalogue.effects_given:
            verdict.role[rows] = np.where(carriers > 0, roles[:, 0] - roles[:, 1], np.nan)
        assert verdict.log_bayes_factors is not None
        verdict.log_bayes_factors[rows] = roles
        return verdict

    def _carriers(self, seen: Observations) -> np.ndarray:
        """For each sequenced gene, the tumours with a mutation that could drive."""
        changing = seen.c != SILENT
        return np.bincount(tumours_by_gene(seen.g[changing], seen.s[changing])[0], minlength=len(self.sequenced))

    def contributions(self) -> pd.DataFrame:
        seen = self.test.seen
        excess = seen.ratios[:, :2].mean(axis=1) / np.maximum(self.fitted.selection.null.expected[seen.g, seen.c], 1e-9)
        weight = np.log1p(excess) * (seen.c != SILENT)
        return pd.DataFrame({"g": self.sequenced[seen.g], "s": self.tumours[seen.s], "weight": weight})

    def columns(self, mutations: Verdict | None) -> pd.DataFrame:
        table, carriers = self.counts, self._carriers(self.test.seen)
        excess = (carriers - table.expected_missense - table.expected_truncating).clip(lower=0)
        flags = flag_text(cautions(self.fitted, table, self.doubted))
        assayed = self.fitted.catalogue.sum_assayed(np.ones(len(self.tumours)))
        return table.assign(listed=carriers > 0, driven=excess / assayed, flags=flags).reindex(self.genes)

    def tables(self, mutations: Verdict | None) -> dict[str, pd.DataFrame]:
        return {}

    def quantities(self) -> dict[str, float]:
        listed = self.fitted.catalogue
        return {
            "genes_sequenced": len(self.sequenced),
            "panel": listed.panel,
            "hypermutated_tumours": listed.hypermutated.sum(),
            "prior_odds_mutated": self.odds,
            **{f"weight_{name}": weight for name, weight in zip(COVARIATES, self.traits.weights, strict=True)},
            **{f"resembles_{name}": weight for name, weight in self.prior.types.items() if weight >= 0.01},
        }

    def expected(self) -> pd.DataFrame:
        """Sequenced genes by `atlas.CLASSES`: the tumours that should have a passenger."""
        return pd.DataFrame(self.fitted.selection.null.expected, self.fitted.catalogue.genes.index, atlas.CLASSES)

    def false_site_chances(self) -> np.ndarray:
        """For each of the catalogue's events, the chance that it lies at a false site of more than two tumours."""
        false = self.doubted.false.where(self.doubted.recurrence > 2, 0)
        return false.reindex(self.fitted.catalogue.events.locus, fill_value=0).to_numpy()

    def supports_q_values(self) -> bool:
        """Whether there is recurrence to see, and a background to test it against. If not, says why."""
        events, genes, tumours = self.fitted.catalogue.events, len(self.sequenced), len(self.tumours)
        if tumours < COUNTING.fewest_tumours_for_q:
            log.warning(
                "No q-values: recurrence cannot be judged in %d sequenced tumours or fewer.",
                COUNTING.fewest_tumours_for_q - 1,
            )
            return False
        if genes < COUNTING.fewest_genes_for_q and not self.fitted.catalogue.effects_given and (events.locus < 0).all():
            log.warning(
                "No q-values: bare counts in %d genes cannot tell drivers from passengers. Give each mutation's "
                "effect and position, or all of the cohort's mutations.",
                genes,
            )
            return False
        return True
