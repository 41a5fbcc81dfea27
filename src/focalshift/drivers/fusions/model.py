"""Fusions as one kind of evidence in the ranking."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

from focalshift.cohort.cohort import Cohort
from focalshift.drivers.evidence import Subset, Verdict
from focalshift.drivers.fusions.background import BreakBackground, side_counts
from focalshift.drivers.fusions.breaks import KINASE, activated, gene_breaks, of_partner
from focalshift.drivers.fusions.columns import fusion_columns, pair_table
from focalshift.drivers.fusions.likelihood import (
    AS_FIVE,
    AS_THREE,
    BROKEN,
    WAYS,
    PairRecurrence,
    break_ratios,
    log_bayes_factors,
)
from focalshift.drivers.fusions.parameters import PARAMETERS, FusionParameters
from focalshift.drivers.fusions.prior import FusionPrior
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.trait_prior import HARD_TO_MAP_ODDS
from focalshift.drivers.traits import hard_to_map

# The log Bayes factor of a gene that was assayed and has no fusion that counts.
NO_EVIDENCE = -20.0


@dataclass(frozen=True)
class FusionModel:
    """`breaks` is as `gene_breaks` gives it. `assayed` counts each gene's tumours, of those that `searched` marks."""

    genes: pd.Index
    breaks: pd.DataFrame
    searched: np.ndarray
    assayed: np.ndarray
    background: BreakBackground
    recurrence: PairRecurrence
    prior: FusionPrior
    parameters: FusionParameters

    @classmethod
    def fit(cls, cohort: Cohort, traits: pd.DataFrame, p: FusionParameters = PARAMETERS) -> Self | None:
        """None if no tumour was searched for fusions."""
        genes, searched = cohort.genes.index, cohort.samples.has_fusions.to_numpy(bool)
        if cohort.fusions is None or not searched.any():
            return None
        breaks = gene_breaks(cohort.fusions, cohort.genes, cohort.samples.index, p)
        panel, covered = cohort.coverage.by_panel("fusions", genes)
        of_tumour = covered.columns.get_indexer(panel.reindex(cohort.samples.index[breaks.s]))
        breaks["tested"] = covered.to_numpy(bool)[breaks.g, of_tumour]
        assayed = cohort.coverage.n_assayed("fusions", genes).to_numpy()
        background = BreakBackground.fit(cohort, breaks, traits, p)
        prior = FusionPrior.blind(genes, np.where(hard_to_map(traits), HARD_TO_MAP_ODDS, 1.0), p)
        return cls(genes, breaks, searched, assayed, background, PairRecurrence.fit(breaks, p), prior, p)

    def informed(self, knowledge: Knowledge) -> Self:
        return replace(self, prior=self.prior.informed(self.genes, knowledge, self.parameters))

    def verdict(self, mutations: Verdict | None, subset: Subset | None = None) -> Verdict:
        evidence = self._whole[0] if subset is None else self._weighed(self._ratios, subset)[0]
        genes = np.flatnonzero(self.assayed)
        ways, odds = self._log_odds(evidence, mutations, genes), self.prior.odds.sum(axis=1)
        gained, lost = np.logaddexp(ways[:, AS_FIVE], ways[:, AS_THREE]), ways[:, BROKEN]
        verdict = Verdict(np.full(len(odds), -np.inf), np.full(len(odds), np.nan), odds / odds.mean())
        verdict.log_odds[genes] = np.logaddexp(gained, lost)
        verdict.role[genes] = np.where((evidence[genes] > NO_EVIDENCE).any(axis=1), gained - lost, np.nan)
        return verdict

    def contributions(self) -> pd.DataFrame:
        weight = np.log1p(self._ratios.max(axis=1) / self.searched.sum())
        return self.breaks[["g", "s"]].assign(weight=weight)[weight > 0]

    def columns(self, mutations: Verdict | None) -> pd.DataFrame:
        chance = expit(self.verdict(mutations).log_odds)
        expected = np.where(self.assayed > 0, self.background.expected.sum(axis=1), np.nan)
        return fusion_columns(self.judged(mutations), self.genes, expected, chance * self.searched.sum())

    def tables(self, mutations: Verdict | None) -> dict[str, pd.DataFrame]:
        return {"fusions": pair_table(self.judged(mutations), self.assayed)}

    def quantities(self) -> dict[str, float]:
        return {"fusion_pairs_repeating": float(self.recurrence.share[-1]), "fusion_tail": self.recurrence.tail}

    def judged(self, mutations: Verdict | None) -> pd.DataFrame:
        """The breaks, with the chance that each drives by `activating` its gene, and by `breaking` it."""
        evidence, shares = self._whole
        ways = self._log_odds(evidence, mutations, self.breaks.g.to_numpy())
        chance = shares * np.exp(ways - np.logaddexp(0, logsumexp(ways, axis=1, keepdims=True)))
        return self.breaks.assign(
            activating=chance[:, :BROKEN].sum(axis=1),
            breaking=chance[:, BROKEN],
            active=self._active,
            only_partner=self._only_partner,
            crowded=self.background.crowded,
            in_atlas=self.prior.in_atlas(self.breaks),
        )

    @cached_property
    def _active(self) -> np.ndarray:
        return activated(self.breaks, self.prior.known[self.breaks.g])

    @cached_property
    def _candidates(self) -> np.ndarray:
        ratios = break_ratios(self.breaks, self.background, self._active, self.parameters)
        return ratios * self.prior.pair_factors(self.breaks, self.parameters) * self.breaks[["tested"]].to_numpy()

    @cached_property
    def _only_partner(self) -> np.ndarray:
        """The breaks of genes that only lend a promoter or a coil to a probable driver.

        Such a gene is open and much transcribed in this tissue, so if that explains it in two tumours and in most of
        its own, its other breaks say nothing either.
        """
        breaks = self.breaks
        evidence, _ = self._weighed(self._candidates)
        gained = logsumexp(self._log_odds(evidence, None, breaks.g.to_numpy())[:, :BROKEN], axis=1)
        # Where a caller saw only the other product of a driver's translocation, that is no driver of its own.
        owns = pd.Series(self._active).groupby(breaks.pair).transform("mean").to_numpy()
        its_own = self._active & (self.prior.known[breaks.g] | (breaks.domain == KINASE).to_numpy())
        only_partner = (of_partner(breaks, (gained > 0) & (owns > 0), 0) == 1) & ~its_own
        # Of two that seem to drive through one pair, the one with more evidence keeps it.
        only_partner &= ~(self._active & (gained > of_partner(breaks, gained, -np.inf)))
        as_partner, broken = (
            rows.groupby("g").s.nunique().reindex(breaks.g).to_numpy() for rows in (breaks[only_partner], breaks)
        )
        return only_partner | ((as_partner >= 2) & (2 * as_partner >= broken) & ~its_own)

    @cached_property
    def _ratios(self) -> np.ndarray:
        return self._candidates * ~self._only_partner[:, None]

    @cached_property
    def _whole(self) -> tuple[np.ndarray, np.ndarray]:
        return self._weighed(self._ratios)

    def _weighed(self, ratios: np.ndarray, subset: Subset | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Log Bayes factors, genes by WAYS; and breaks by WAYS, the chance that each drives if its gene does."""
        breaks, p = self.breaks, self.parameters
        g, s, pair = (breaks[name].to_numpy() for name in ("g", "s", "pair"))
        kept, part = np.ones(len(g), bool), 1.0
        if subset is not None:
            kept = subset.keeps(g, s) & np.isin(g, subset.genes)
            part = subset.tumours[self.searched].mean()
        distinct = np.flatnonzero(kept)[np.unique(pair[kept], return_index=True)[1]]
        seen = side_counts(g[distinct], breaks.side.to_numpy()[distinct], len(self.genes))
        evidence, shares = np.full((len(self.genes), len(WAYS)), NO_EVIDENCE), np.zeros(ratios.shape)
        for way in WAYS:
            at = np.flatnonzero(kept & (ratios[:, way] > 0))
            if not len(at):
                continue
            # A tumour speaks once for a gene, with its best break.
            at = at[np.argsort(-ratios[at, way], kind="stable")]
            at = at[np.unique(g[at] * len(self.searched) + s[at], return_index=True)[1]]
            _, first, of_pair, m = np.unique(pair[at], return_index=True, return_inverse=True, return_counts=True)
            first = at[first]
            log_ratio = np.bincount(of_pair, np.log(ratios[at, way] / (part * self.assayed[g[at]]))) / m
            if way != BROKEN:
                distance = breaks.distance.to_numpy()[first]
                m = np.where(np.bincount(of_pair, breaks.few_reads.to_numpy()[at]) == m, 1, m)
                log_ratio += self.recurrence.log_ratio(m, part * self.background.repeats[first], distance, p)
            genes, of_gene = np.unique(g[first], return_inverse=True)
            tumours = part * self.assayed[genes]
            scale = tumours / (tumours + p.half_cohort) * (p.broken_pairs if way == BROKEN else 1)
            partners, expected = _seen_and_expected(seen[genes], self.background.expected[genes], way)
            factor, share = log_bayes_factors(of_gene, log_ratio, partners, part * expected, scale, p)
            evidence[genes, way], shares[at, way] = factor, share[of_pair]
        return evidence, shares

    def _log_odds(self, evidence: np.ndarray, mutations: Verdict | None, genes: np.ndarray) -> np.ndarray:
        """These genes by WAYS. Truncating mutations make it likelier that a gene's breaks count too."""
        odds = self.prior.odds[genes]
        log_odds = evidence[genes] + np.log(odds)
        if mutations is not None and mutations.log_bayes_factors is not None:
            also, rows = self.parameters.also_mutated, np.flatnonzero(mutations.role[genes] < 0)
            support = np.logaddexp(np.log1p(-also), np.log(also) + mutations.log_bayes_factors[genes[rows], 1])
            support -= np.logaddexp(0, mutations.log_odds[genes[rows]])
            # However sure the mutations are, breaks must still be commoner than chance to be called.
            bound = np.log(self.parameters.established_odds[-1] / odds[rows, BROKEN])
            log_odds[rows, BROKEN] += np.clip(support, 0, bound)
        return np.asarray(log_odds)


def _seen_and_expected(seen: np.ndarray, expected: np.ndarray, way: int) -> tuple[np.ndarray, np.ndarray]:
    """From genes by sides, the pairs seen and expected that show how easily each is broken, or miscalled.

    They include those that suit no driver. They are the way's side alone, where that has the greater excess.
    """
    all_seen, all_expected = seen.sum(axis=1), expected.sum(axis=1)
    if way == BROKEN:
        return all_seen, all_expected
    own = seen[:, way] * all_expected > all_seen * expected[:, way]
    return np.where(own, seen[:, way], all_seen), np.where(own, expected[:, way], all_expected)
