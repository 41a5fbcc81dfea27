"""Copy number as one kind of evidence in the ranking."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.counts import copy_number_counts
from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.drivers.copy_number.arms import expected_alterations
from focalshift.drivers.copy_number.columns import gene_columns, peak_table
from focalshift.drivers.copy_number.dosage import dosage_ratios
from focalshift.drivers.copy_number.parameters import KNOWLEDGE, TARGETS
from focalshift.drivers.copy_number.peaks import Peaks, find_peaks
from focalshift.drivers.copy_number.priors import (
    ESTABLISHED,
    artefact_flags,
    known_odds,
    table_applies,
    trait_multiples,
)
from focalshift.drivers.copy_number.targets import Candidates
from focalshift.drivers.evidence import Subset, Verdict
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.trait_prior import TraitPrior

ROUNDS = 10


@dataclass(frozen=True)
class CopyNumberModel:
    """tumours: the places of the profiled among the cohort's. counts: the columns that no prior changes.
    members: for each member of a peak, its FLAGS, whether any is `flagged`, and its `artefact_odds`. The factors of
        its weight are the `traits` multiple, the `dosage` ratio, and the odds that are `known` from its `standing` in
        the table. `second` is its chance of being a second target, were it at the summit.
    multiples: each gene's prior, by kind. odds: an average gene's odds of being the target of a kind of lesion.
    applies: the chance that the table of established genes describes the cohort; None while blind.
    """

    genes: pd.DataFrame
    tumours: np.ndarray
    counts: pd.DataFrame
    peaks: Peaks
    candidates: Candidates
    members: pd.DataFrame
    multiples: np.ndarray
    odds: float
    applies: float | None = None

    @classmethod
    def fit(cls, cohort: Cohort, copy_number: CopyNumber, prior: TraitPrior) -> Self:
        genes, (peaks, p_values) = cohort.genes, find_peaks(copy_number)
        candidates, multiples = Candidates.of(peaks, len(copy_number.tumours)), trait_multiples(prior, genes)
        flags = artefact_flags(peaks, genes, cohort.build)
        members = flags.assign(
            flagged=flags.any(axis=1),
            artefact_odds=(flags * np.array(TARGETS.artefact)).max(axis=1),
            traits=multiples[candidates.g, candidates.kind],
            dosage=dosage_ratios(peaks, cohort, copy_number.tumours),
            standing=0,
            known=0.0,
            second=0.0,
        )
        parts = copy_number_counts(copy_number), p_values, expected_alterations(cohort, copy_number)
        counts = pd.concat([copy_number.genes[["g", "k", "chrom", "cytoband", "start", "end"]], *parts], axis=1)
        counts["n_profiled"] = copy_number.baits.n_assayed
        tumours = cohort.samples.index.get_indexer(copy_number.tumours)
        model = cls(genes, tumours, counts, peaks, candidates, members, multiples, 1 / len(genes))
        for _ in range(ROUNDS):
            # About half of the peaks have a gene as target. One is added, so that a quiet cohort can still show one.
            model = replace(model, odds=(model._selected().sum() + 1) / (multiples.size * 2))
        return model

    def informed(self, knowledge: Knowledge) -> Self:
        candidates, members = self.candidates, self.members
        standing, odds = known_odds(knowledge, self.genes.index)
        standing, known = (by_gene[candidates.g, candidates.kind] for by_gene in (standing, odds))
        known = known * (~members.flagged.to_numpy() | (standing == ESTABLISHED))
        known *= candidates.unexplained(standing == ESTABLISHED)
        mass = odds[self.counts.g].sum(axis=0)[candidates.peak_kind] / len(self.genes)
        blind = candidates.total(candidates.fit * members.traits.to_numpy())
        enrichment = candidates.total(candidates.fit * known) / np.maximum(mass * blind, 1e-300)
        order = np.argsort(candidates.peak_log_p, kind="stable")
        by_peak, applies = table_applies(enrichment[order], mass[order], self._selected()[order])
        trust = by_peak[np.argsort(order)][candidates.peak]
        second = KNOWLEDGE.second_target * applies * (standing == ESTABLISHED)
        members = members.assign(standing=standing, known=known * trust, second=second)
        usual = np.clip(self.odds * KNOWLEDGE.established, *KNOWLEDGE.established_odds) / KNOWLEDGE.established
        return replace(
            self,
            members=members,
            multiples=self.multiples + applies * odds,
            odds=applies * usual + (1 - applies) * self.odds,
            applies=applies,
        )

    def verdict(self, mutations: Verdict | None, subset: Subset | None = None) -> Verdict:
        n, candidates = len(self.genes), self.candidates
        if subset is not None:
            keep = subset.keeps(*self._hit_places)
            # Rounded, so that all halves of a cohort share one null.
            share = round(float(subset.tumours.mean()), 1)
            candidates = Candidates.of(self.peaks, len(self.tumours), keep, share)
        as_target = self._log_odds(candidates, mutations)
        surprise, chance = np.bincount(candidates.g, np.logaddexp(0, as_target), n), expit(as_target) + 1e-300
        with np.errstate(divide="ignore", invalid="ignore"):
            gained = np.bincount(candidates.g, chance * (1 - 2 * candidates.kind), n) / np.bincount(
                candidates.g, chance, n
            )
            log_odds = surprise + np.log(-np.expm1(-surprise))
        prior = np.where(gained < 0, self.multiples[:, 1], self.multiples[:, 0])
        return Verdict(log_odds, TARGETS.role_log_odds * gained, prior)

    def contributions(self) -> pd.DataFrame:
        g, s = self._hit_places
        return pd.DataFrame({"g": g, "s": s, "weight": self.peaks.hits.x})

    def columns(self, mutations: Verdict | None) -> pd.DataFrame:
        return gene_columns(self._described(mutations), self.counts).reindex(self.genes.index)

    def tables(self, mutations: Verdict | None) -> dict[str, pd.DataFrame]:
        return {"peaks": peak_table(self._described(mutations))}

    def quantities(self) -> dict[str, float]:
        learned = {"prior_odds_targeted": self.odds}
        return learned if self.applies is None else learned | {"known_targets_apply": self.applies}

    @cached_property
    def _hit_places(self) -> tuple[np.ndarray, np.ndarray]:
        """The gene and the tumour of each hit, among the cohort's."""
        return self.candidates.g[self.peaks.hits.member.to_numpy()], self.tumours[self.peaks.hits.s.to_numpy()]

    def _weights(self, candidates: Candidates, mutations: Verdict | None) -> np.ndarray:
        members = self.members
        prior = members.traits.to_numpy() * np.where(members.flagged, TARGETS.flagged, 1) + members.known.to_numpy()
        return candidates.fit * (prior * members.dosage.to_numpy()) * mutation_support(candidates, mutations)

    def _log_odds(self, candidates: Candidates, mutations: Verdict | None) -> np.ndarray:
        artefact, untargeted = (
            part[candidates.peak] for part in candidates.no_gene(self.members.artefact_odds.to_numpy(float))
        )
        fit = candidates.fit * np.minimum(self.members.dosage.to_numpy(), 1)
        also = self.members.second.to_numpy() * fit * (1 + KNOWLEDGE.second_fit) / (fit + KNOWLEDGE.second_fit)
        weights = self._weights(candidates, mutations)
        return candidates.log_odds(weights, untargeted, artefact + candidates.chance(self.odds, weights), also)

    def _selected(self) -> np.ndarray:
        """The chance that each peak comes from selection, and neither from chance nor from an artefact."""
        candidates = self.candidates
        artefact, untargeted = candidates.no_gene(self.members.artefact_odds.to_numpy(float))
        selected = candidates.total(self._weights(candidates, None)) + untargeted
        return selected / (selected + artefact + candidates.peak_chance(self.odds))

    def _described(self, mutations: Verdict | None) -> pd.DataFrame:
        """Each member with its gene's place, its peak's figures, and its `probability` of being a target."""
        candidates, weights = self.candidates, self._weights(self.candidates, mutations)
        artefact, untargeted = candidates.no_gene(self.members.artefact_odds.to_numpy(float))
        of_peak = self.peaks.table[["kind", "n_tumours", "n_expected"]].assign(
            log_p=candidates.peak_log_p,
            n_tests=2 * len(self.counts),
            enough=candidates.enough,
            artefact=artefact > candidates.total(weights) + untargeted,
        )
        loci = self.counts[["g", "k", "chrom", "cytoband", "start", "end"]].rename_axis("gene").reset_index()
        members = self.members.assign(
            peak=candidates.peak,
            fit=candidates.fit,
            support=mutation_support(candidates, mutations),
            probability=expit(self._log_odds(candidates, mutations)),
        )
        parts = loci.take(np.searchsorted(loci.g, candidates.g)), of_peak.take(candidates.peak)
        return pd.concat([members, *(part.set_axis(members.index) for part in parts)], axis=1)


def mutation_support(candidates: Candidates, mutations: Verdict | None) -> np.ndarray:
    """Mutations of the role that a peak implies draw the peak to their gene, so the two kinds reinforce each other.

    Those of the other role do not drive it away, since they may have been read wrongly.
    """
    if mutations is None or mutations.log_bayes_factors is None:
        return np.ones(len(candidates.g))
    fitting, unmutated = mutations.log_bayes_factors[candidates.g, candidates.kind], np.log1p(-TARGETS.also_mutated)
    support = np.logaddexp(unmutated, np.log(TARGETS.also_mutated) + fitting)
    return np.exp(np.clip(support - np.logaddexp(0, mutations.log_odds[candidates.g]), unmutated, 100))
