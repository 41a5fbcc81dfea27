"""The prior of each gene: its odds of being a driver, its role, its pattern of mutations and their frequency.

    odds_g = scale * (general_g + own_type_odds * sum_t w_t a_gt)

a_gt is the chance that gene g drives cancer type t, and w_t the chance that the cohort is of that type.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from focalshift.columns import places_in
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.mutations.likelihood import FREQUENCIES, PATTERN_PRIOR, PATTERN_ROLE, PATTERN_SHARES
from focalshift.drivers.mutations.parameters import KNOWLEDGE, SELECTION
from focalshift.drivers.mutations.selection import Selection, by_role, either_role, length_multiple
from focalshift.drivers.trait_prior import ROUNDS
from focalshift.reference import atlas

MECHANISMS = "mutation|promoter|exon skipping|truncation"


@dataclass(frozen=True)
class GenePrior:
    """By sequenced gene: its `odds`, the chance that it is an `oncogene`, and that of the `patterns` within each role.

    `known_frequencies` is the part of its prior over FREQUENCIES that the atlas gives. `types` is w.
    """

    odds: np.ndarray
    oncogene: np.ndarray
    patterns: np.ndarray
    known_frequencies: np.ndarray
    types: pd.Series

    @classmethod
    def blind(cls, odds: np.ndarray) -> Self:
        n = len(odds)
        nothing = np.zeros((n, len(FREQUENCIES)))
        return cls(odds, np.full(n, 0.5), np.tile(PATTERN_PRIOR, (n, 1)), nothing, pd.Series(dtype=float))

    def by_role(self, log_factors: np.ndarray, genes: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """These genes' log Bayes factors under this prior. `usual` is their blind prior of frequencies."""
        known = self.known_frequencies[genes]
        return by_role(log_factors, known + (1 - known.sum(axis=1, keepdims=True)) * usual, self.patterns[genes])


def known_genes(genes: pd.Index, knowledge: Knowledge) -> np.ndarray:
    """The positions of those that are established to act by mutation, or have evidence in the atlas."""
    evidenced = places_in(genes, _evidence(knowledge).gene)
    return np.union1d(np.flatnonzero(knowledge.standing(MECHANISMS, genes) > 0), evidenced[evidenced >= 0])


def _evidence(knowledge: Knowledge) -> pd.DataFrame:
    evidence = atlas.genes(knowledge.left_out)
    return evidence[evidence.probability >= atlas.LEAST_EVIDENCE]


def informed_prior(
    selection: Selection,
    known: np.ndarray,
    log_factors: np.ndarray,
    blind: np.ndarray,
    blind_odds: np.ndarray,
    knowledge: Knowledge,
) -> GenePrior:
    """`log_factors` are of the `known` genes. The `blind` log Bayes factors and odds are of every sequenced gene."""
    names, everyone = selection.catalogue.genes.index[known], np.ones(len(selection.catalogue.tumours), bool)
    prior, usual = GenePrior.blind(blind_odds.copy()), selection.frequency_prior(known, everyone)
    evidence = _evidence(knowledge)
    evidence = evidence[places_in(names, evidence.gene) >= 0]
    standing = knowledge.standing(MECHANISMS, names).to_numpy()
    drives = _drives(evidence, names, standing, knowledge)
    prior.oncogene[known], prior.patterns[known] = _roles(evidence, names, knowledge)
    listed = np.array([0, KNOWLEDGE.reported_odds, KNOWLEDGE.established_odds])[standing]
    general = np.minimum(listed + KNOWLEDGE.odds_a_type * drives.sum(axis=1).to_numpy(), SELECTION.largest_prior_odds)
    frequencies = _frequencies(evidence, drives, length_multiple(selection.coding_length[known]), usual)

    # By gene and frequency, then by gene and type: the Bayes factor at the frequency that the type shows.
    roles = np.column_stack([prior.oncogene, 1 - prior.oncogene])[known][:, PATTERN_ROLE] * prior.patterns[known]
    top = log_factors.max(axis=(1, 2))
    by_frequency = np.einsum("gpf,gp->gf", np.exp(log_factors - top[:, None, None]), roles)
    in_type = top[:, None] + np.log(np.einsum("gf,gtf->gt", by_frequency, frequencies))
    elsewhere = np.logaddexp(0, top + np.log(general * (by_frequency * usual).sum(axis=1))) - np.log1p(general)
    types, without_own = _type_weights(drives, in_type - elsewhere[:, None], knowledge.cancer_type)
    own = KNOWLEDGE.own_type_odds * without_own * drives.to_numpy()
    odds = general + own.sum(axis=1)
    prior.known_frequencies[known] = np.einsum("gt,gtf->gf", own, frequencies) / odds[:, None]

    others = np.delete(np.arange(len(blind_odds)), known)
    rest = _scale(blind[others], blind_odds[others], KNOWLEDGE.least_share_of_blind, 1.0)
    either = either_role(prior.by_role(log_factors, known, usual), prior.oncogene[known])
    odds *= _scale(either, odds, KNOWLEDGE.least_scale, KNOWLEDGE.largest_scale)
    prior.odds[:] *= rest
    prior.odds[known] = np.minimum(prior.odds[known] + odds, SELECTION.largest_prior_odds)
    return GenePrior(prior.odds, prior.oncogene, prior.patterns, prior.known_frequencies, types)


def _by_type(evidence: pd.DataFrame, column: str, names: pd.Index, types: pd.Index) -> pd.DataFrame:
    table = np.full((len(names), len(types)), np.nan)
    table[places_in(names, evidence.gene), places_in(types, evidence.type)] = evidence[column]
    return pd.DataFrame(table, names, types)


def _drives(evidence: pd.DataFrame, names: pd.Index, standing: np.ndarray, knowledge: Knowledge) -> pd.DataFrame:
    """Genes by types, a: the atlas's probability, or the table's word where that says more.

    The table's types were mostly found in the atlas's tumours, so one that is left out is dropped unless it was named.
    """
    types = atlas.types().index
    found = _by_type(evidence, "probability", names, types).fillna(0)
    labels = knowledge.genes.cancer_types.reindex(names, fill_value="").where(standing > 0, "").tolist()
    usable = ~types.isin(set(knowledge.left_out) - {knowledge.cancer_type})
    labelled = np.array([[name in label for label in labels] for name in types], bool).T & usable
    trust = np.array([KNOWLEDGE.unlisted_trust, KNOWLEDGE.unlisted_trust, 1.0])[standing]
    return pd.DataFrame(
        np.maximum(found.to_numpy(), KNOWLEDGE.label_probability * labelled) * trust[:, None], names, types
    )


def _frequencies(evidence: pd.DataFrame, drives: pd.DataFrame, multiple: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Genes by types by FREQUENCIES: mostly log-normal about the type's excess, where the atlas has one."""
    excess = _by_type(evidence, "driven", drives.index, drives.columns).to_numpy() / multiple[:, None]
    found, measured = np.repeat(usual[:, None], excess.shape[1], axis=1), np.isfinite(excess)
    distance = np.log(FREQUENCIES / excess[measured, None].clip(FREQUENCIES[0], FREQUENCIES[-1]))
    found[measured] = 0.2 * found[measured] + 0.8 * softmax(-0.5 * (distance / KNOWLEDGE.frequency_sd) ** 2, axis=1)
    return found


def _type_weights(drives: pd.DataFrame, log_ratio: np.ndarray, named: str | None) -> tuple[pd.Series, np.ndarray]:
    """w, and for each gene w as the other genes give it, so that no gene vouches for itself. The rest is of no type."""
    if named is not None:
        weights = pd.Series(drives.columns == named, drives.columns, dtype=float)
        return weights, np.tile(weights, (len(drives), 1))
    shared = KNOWLEDGE.shared_driver * drives.to_numpy()
    terms = np.column_stack(
        [np.logaddexp(np.log1p(-shared), np.log(shared + 1e-300) + log_ratio), np.zeros(len(drives))]
    )
    prior = np.append(np.full(drives.shape[1], (1 - KNOWLEDGE.other_type) / drives.shape[1]), KNOWLEDGE.other_type)
    total = np.log(prior) + terms.sum(axis=0)
    weights = pd.Series(softmax(total)[:-1], drives.columns)
    return weights[drives.any()], softmax(total - terms, axis=1)[:, :-1]


def _roles(evidence: pd.DataFrame, names: pd.Index, knowledge: Knowledge) -> tuple[np.ndarray, np.ndarray]:
    """The chance of an oncogene, and the patterns within each role, from the table's role and the atlas's classes."""
    role = knowledge.genes.role.reindex(names, fill_value="")
    sure = np.where(role.str.contains(","), KNOWLEDGE.usual_role, KNOWLEDGE.sole_role)
    oncogene = np.select([role.str.startswith("oncogene"), role.str.startswith("suppressor")], [sure, 1 - sure], 0.5)
    stated = np.column_stack([oncogene, 1 - oncogene])[:, PATTERN_ROLE] * PATTERN_PRIOR
    excess = pd.DataFrame({name: evidence[name] - evidence[f"expected_{name}"] for name in atlas.CLASSES[1:]})
    excess = (
        excess.mul(evidence.probability, axis=0).groupby(evidence.gene).sum().reindex(names).fillna(0).clip(lower=0)
    )
    events = np.column_stack([excess.missense, excess.inframe, excess.stop + excess.frameshift]).astype(float)
    events *= KNOWLEDGE.pattern_events / (events.sum(axis=1, keepdims=True) + KNOWLEDGE.pattern_events)
    # A gene may act otherwise in another tissue, so the stated prior keeps a part.
    joint = 0.2 * stated + 0.8 * softmax(np.log(stated) + events @ np.log(PATTERN_SHARES).T, axis=1)
    oncogene = joint[:, PATTERN_ROLE == 0].sum(axis=1)
    return oncogene, joint / np.column_stack([oncogene, 1 - oncogene])[:, PATTERN_ROLE]


def _scale(log_bayes_factor: np.ndarray, odds: np.ndarray, least: float, largest: float) -> float:
    """The factor on these genes' odds at which they expect as many drivers as the cohort shows."""
    scale = 1.0
    for _ in range(ROUNDS):
        scaled = np.log(np.minimum(scale * odds, SELECTION.largest_prior_odds))
        found, foreseen = expit(scaled + log_bayes_factor).sum(), expit(scaled).sum()
        scale = float(np.clip((found + 1) / (foreseen / scale + 1), least, largest))
    return scale
