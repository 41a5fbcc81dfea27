"""MutComFocal as published: its table of scores, its regions, and the ranking by `all`."""

from functools import partial

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.drivers.mutcomfocal import inputs
from focalshift.drivers.mutcomfocal import lesions as paper_lesions
from focalshift.drivers.mutcomfocal.regions import regions
from focalshift.drivers.mutcomfocal.scores import Lesions, focality, iterate, normalised, recurrence
from focalshift.drivers.mutcomfocal.tiers import tiers
from focalshift.drivers.settings import DriverSettings

# By the sign of amp_mut - del_mut.
ROLES = pd.Index(["unclear", "oncogene", "suppressor"])


def scored_segments(cohort: Cohort, copy_number: CopyNumber | None) -> pd.DataFrame | None:
    """A tumour's segments as called or, where it has only values by gene, its runs of equal genes."""
    if copy_number is None or cohort.samples.has_segments[copy_number.tumours].all():
        return cohort.segments
    runs = copy_number.as_segments()
    if cohort.segments is None:
        return runs
    runs = runs[~cohort.samples.has_segments[copy_number.tumours].to_numpy(bool)[runs.s]]
    both = pd.concat(
        [
            rows[["sample", "chrom", "start", "end", "log2"]].astype({"sample": str, "chrom": str})
            for rows in (cohort.segments, runs)
        ]
    )
    return both.sort_values("sample", kind="stable", ignore_index=True)


def published_tables(
    cohort: Cohort, segments: pd.DataFrame | None, settings: DriverSettings
) -> dict[str, pd.DataFrame]:
    """The `mutcomfocal` and `regions` tables. Genes on X and Y score 0."""
    autosomal = cohort.genes.chrom.isin(reference.AUTOSOMES).to_numpy()
    genes = cohort.genes[autosomal]
    prior = np.ones(len(cohort.genes))
    if settings.prior is not None:
        prior = inputs.read_prior(settings.prior, cohort.genes.index)
    lesions: dict[str, Lesions] = {}
    if segments is not None:
        lesions |= paper_lesions.copy_number_lesions(segments, genes, settings.lesion_threshold)
    if cohort.mutations is not None:
        lesions["mut"] = paper_lesions.mutation_lesions(cohort.mutations, genes, recurrent_only=settings.recurrent_only)
    if settings.lesions is not None:
        lesions |= paper_lesions.listed_lesions(inputs.read_lesions(settings.lesions, cohort), genes)

    scores = pd.DataFrame(_scores(lesions, normalised(prior[autosomal]), settings), genes.index)
    of_all = np.zeros((len(scores.columns), len(autosomal)))
    of_all[:, autosomal] = scores.to_numpy().T
    columns = dict(zip(scores, of_all, strict=True))
    columns |= {f"{name}_tier": tiers(score) for name, score in columns.items()}
    return {
        "mutcomfocal": pd.DataFrame({"gene": cohort.genes.index, **columns}),
        "regions": regions(scores, genes, settings.regions),
    }


def _scores(lesions: dict[str, Lesions], prior: np.ndarray, settings: DriverSettings) -> dict[str, np.ndarray]:
    """For each kind, comb = recurr * focal and `<kind>_mut` = mut * (recurr + focal), each normalised.

    `all` is the mean of those that score any gene, or the mutation score where none does.
    """
    passes = settings.iterations if isinstance(settings.iterations, int) else None
    posterior = partial(iterate, prior=prior, passes=passes, tolerance=settings.kl_tolerance)
    nothing = np.zeros(len(prior))
    mutation = posterior(recurrence, lesions["mut"]) if "mut" in lesions else nothing
    scores: dict[str, np.ndarray] = {}
    integrated = []
    for kind in ("amp", "del", *sorted(set(lesions) - set(inputs.OUR_KINDS))):
        recurr, focal = (
            posterior(score, lesions[kind]) if kind in lesions else nothing for score in (recurrence, focality)
        )
        comb, with_mutation = normalised(recurr * focal), normalised(mutation * (recurr + focal))
        scores |= {f"{kind}_recurr": recurr, f"{kind}_focal": focal, f"{kind}_comb": comb, f"{kind}_mut": with_mutation}
        integrated += [score for score in (comb, with_mutation) if score.any()]
    return scores | {"mut": mutation, "all": np.mean(integrated or [mutation], axis=0)}


def published_ranking(mutcomfocal: pd.DataFrame) -> pd.DataFrame:
    """The genes that score, by `all`. The role follows the larger of `amp_mut` and `del_mut`; there is no q-value."""
    ranked = mutcomfocal.loc[mutcomfocal["all"] > 0, ["gene", "all", "amp_mut", "del_mut"]]
    ranked = ranked.sort_values("gene").sort_values("all", ascending=False, kind="stable", ignore_index=True)
    lead = ranked.amp_mut - ranked.del_mut
    return pd.DataFrame(
        {
            "gene": ranked.gene,
            "rank": np.arange(1, len(ranked) + 1),
            "q_value": np.nan,
            "role": ROLES.take(np.sign(lead).astype(int)),
            "score": ranked["all"],
        }
    )
