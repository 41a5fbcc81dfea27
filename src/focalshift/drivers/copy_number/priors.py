"""A gene's odds of being a target before its lesions are seen: from its traits, and from what is established."""

import numpy as np
import pandas as pd
from scipy.special import expit

from focalshift.cohort.alterations import KIND_OF_LESION
from focalshift.drivers.copy_number.parameters import KNOWLEDGE, PEAKS, TARGETS
from focalshift.drivers.copy_number.peaks import Peaks
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.trait_prior import COVARIATES, TraitPrior
from focalshift.drivers.traits import standardised
from focalshift.genome.loci import in_fragile_site, in_receptor_locus

# In the order of `Verdict.log_bayes_factors`.
KINDS, MECHANISMS, ROLES = tuple(KIND_OF_LESION), tuple(KIND_OF_LESION.values()), ("oncogene", "suppressor")
FLAGS = ("fragile site", "immune receptor locus", "germline-like segment", "short segments only")
REPORTED, ESTABLISHED = 1, 2
# Flanks count between these lengths.
NARROWEST_FLANKS, WIDEST_FLANK = 10_000, 1_000_000


def trait_multiples(prior: TraitPrior, genes: pd.DataFrame) -> np.ndarray:
    """Genes by KINDS, the odds over the average gene's. A cohort has too few peaks to learn the weights from."""
    traits = dict(zip(COVARIATES, prior.covariates.T, strict=True))
    reach = genes.end.groupby(genes.chrom, observed=True).cummax().groupby(genes.chrom, observed=True).shift()
    gaps = genes.start - reach, genes.start.groupby(genes.chrom, observed=True).shift(-1) - genes.end
    flanks = sum((gap.astype(float).clip(0, WIDEST_FLANK) for gap in gaps), NARROWEST_FLANKS)
    # A flat prior has no covariates.
    traits["flanks"] = standardised({"flanks": np.log(flanks)})[:, 0] * prior.covariates.any()
    weights = {name: getattr(TARGETS, name) for name in traits if hasattr(TARGETS, name)}
    odds = np.exp(sum(np.outer(traits[name], [weight[kind] for kind in KINDS]) for name, weight in weights.items()))
    largest = TARGETS.largest_multiple
    return prior.trust[:, None] * np.clip(odds / odds.mean(axis=0), 1 / largest, largest)


def artefact_flags(peaks: Peaks, genes: pd.DataFrame, build: str | None) -> pd.DataFrame:
    """For each member, the other explanations that its peak has."""
    peak, g = peaks.table.iloc[peaks.members.peak], peaks.members.g
    loss = (peak.kind == "loss").to_numpy()
    fragile, receptor = in_fragile_site(genes, PEAKS.fragile_span)[g], in_receptor_locus(genes, build)[g]
    flags = loss & fragile, loss & receptor, peak.germline.to_numpy(bool), peak.few_baits.to_numpy(bool)
    return pd.DataFrame(dict(zip(FLAGS, flags, strict=True)))


def known_odds(knowledge: Knowledge, genes: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Genes by KINDS: each one's standing in the table, and the odds that this adds to its own."""
    standing = np.column_stack([knowledge.standing(mechanism, genes) for mechanism in MECHANISMS])
    role = knowledge.genes.role
    fitting = ((role.str.contains(name) | (role == "")).reindex(genes, fill_value=False) for name in ROLES)
    fits = np.column_stack([*fitting]).astype(bool)
    by_role = KNOWLEDGE.same_role if standing.any() else KNOWLEDGE.role_alone
    odds = np.select(
        [standing == ESTABLISHED, standing == REPORTED, fits], [KNOWLEDGE.established, KNOWLEDGE.reported, by_role]
    )
    return standing, odds / np.maximum(1, odds.mean(axis=0) / KNOWLEDGE.most_mass)


def table_applies(enrichment: np.ndarray, mass: np.ndarray, real: np.ndarray) -> tuple[np.ndarray, float]:
    """The chance that the table describes this cohort: as each peak's others tell it, and as all do.

    Peaks come strongest first, each with its chance of being `real`. If the table applies, it explains a peak with
    odds that start at its `mass`, at most 1, and fall with rank. `enrichment` is the peak's likelihood then, over that
    otherwise. A table of the wrong genes explains no more peaks than chance does, and so loses its say.
    """
    odds = np.minimum(mass, 1) * KNOWLEDGE.halving_rank / (KNOWLEDGE.halving_rank + np.cumsum(real) - real)
    log_ratio = np.log1p(real * odds / (1 + odds) * (enrichment - 1))
    total = np.log(KNOWLEDGE.applies) + log_ratio.sum()
    return expit(total - log_ratio), float(expit(total))
