"""How a mutation's tumour, and the user's scores of it, move its odds."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.cohort.cohort import TRUNCATING, Cohort
from focalshift.genome.axis import on_axis
from focalshift.patients.parameters import CallParameters

INDELS = ("inframe", "frameshift")
SUBSTITUTIONS = ("missense", "nonsense", "splice", "other")
# Each score's values for a harmless and for a damaging change.
SCALES = {
    "sift": (0.3, 0.0),
    "polyphen": (0.0, 1.0),
    "mutation_assessor": (0.0, 3.5),
    "condel": (0.0, 1.0),
    "alphamissense": (0.0, 1.0),
    "revel": (0.0, 0.8),
    "cadd": (10.0, 30.0),
}


def burdens(mutations: pd.DataFrame, p: CallParameters) -> np.ndarray:
    """For each mutation, its tumour's passengers of its sort (substitutions or indels) over a usual tumour's.

    A tumour with most of its mutations in established genes is taken for a panel's, and judged by those beyond the
    usual drivers: a panel can show a high burden, but not a low one. No other tumour is looked at.
    """
    length = reference.genes("hg38").coding_length
    listed = reference.established().index
    share = length[length.index.isin(listed)].sum() / length.sum()
    s, indel = pd.factorize(mutations["sample"])[0], mutations.effect.isin(INDELS).to_numpy()
    in_listed, substitution = mutations.gene.isin(listed).to_numpy(), mutations.effect.isin(SUBSTITUTIONS).to_numpy()
    exome = np.bincount(s, substitution & ~in_listed) >= np.maximum(
        np.bincount(s, substitution & in_listed), p.fewest_for_exome
    )
    least, found = np.where(exome, p.least_burden, 1.0), []
    for own, usual, drivers in zip((substitution, indel), p.usual_burden, p.usual_drivers, strict=True):
        on_panel = (np.bincount(s, own & in_listed) - drivers) / share
        found.append(np.maximum(np.fmax(np.bincount(s, own), on_panel * ~exome) / usual, least))
        # A few indels say little, so they are not taken to be rarer than the substitutions.
        least = np.minimum(found[0], 1)
    return np.where(indel, found[1][s], found[0][s])


def burden_ratios(mutations: pd.DataFrame, burden: np.ndarray, p: CallParameters) -> np.ndarray:
    """Passengers grow with the burden B and drivers with B^power, so odds go with B^(power - 1)."""
    pooled = np.array(p.atlas_burden)[mutations.effect.isin(INDELS).to_numpy(int)]
    return np.asarray((burden / pooled) ** (p.burden_power - 1))


def mean_burden_ratio(mutations: pd.DataFrame, p: CallParameters) -> float:
    """Over a cohort's passengers, for which all of its substitutions stand."""
    ratios = burden_ratios(mutations, burdens(mutations, p), p)[mutations.effect.isin(SUBSTITUTIONS)]
    return float(ratios.mean()) if len(ratios) else 1.0


def second_hits(variants: pd.DataFrame, cohort: Cohort, p: CallParameters) -> pd.DataFrame:
    """The `ratio` and the `words` for mutations of suppressors: a copy is lost, or the gene is truncated again."""
    lost = _on_lost_copy(variants, cohort)
    truncating = variants.effect.isin(TRUNCATING)
    # Calls a few bases apart are one event, and a hypermutated tumour has two passengers by chance.
    base = variants.position.fillna(3 * variants.residue)
    ends = base.where(truncating).groupby([variants["sample"], variants.g])
    apart = np.fmax((ends.transform("max") - base).abs(), (ends.transform("min") - base).abs())
    again = (apart > p.same_event) & (variants.burden < p.hypermutated)
    measured = variants["sample"].isin(cohort.coverage.tumours("copy_number"))
    ratio = np.select([~variants.suppressor, lost | again, measured], [1.0, *p.second_hit], 1.0)
    words = np.select([~variants.suppressor, lost, again], ["", "a copy is lost", "a second hit"], "")
    return pd.DataFrame({"ratio": ratio, "words": words}, variants.index)


def _on_lost_copy(variants: pd.DataFrame, cohort: Cohort) -> np.ndarray:
    if cohort.segments is None and cohort.copy_number is None:
        return np.zeros(len(variants), bool)
    losses, genes = cohort.lesions[cohort.lesions.kind == "loss"], cohort.genes.loc[variants.gene]
    chromosomes = pd.Index(cohort.genes.chrom.unique())

    def axis(samples: pd.Series, chrom: pd.Series, base: pd.Series) -> np.ndarray:
        return on_axis(
            cohort.samples.index.get_indexer(samples) * len(chromosomes) + chromosomes.get_indexer(chrom), base
        )

    losses = losses[losses.chrom.isin(chromosomes)]
    starts, ends = (np.sort(axis(losses["sample"], losses.chrom, base)) for base in (losses.start, losses.end))
    middle = axis(variants["sample"], genes.chrom, (genes.start.astype(np.int64) + genes.end) // 2)
    return np.asarray(np.searchsorted(starts, middle, side="right") > np.searchsorted(ends, middle))


def impacts(variants: pd.DataFrame, p: CallParameters) -> pd.DataFrame:
    """The `ratio` and the `words` for missense mutations, from the mean of their scores on a scale of 0 to 1.

    The ratio is 1 on average where passengers' scores are spread evenly.
    """
    scaled = {name: ((variants[name] - low) / (high - low)).clip(0, 1) for name, (low, high) in SCALES.items()}
    damage = pd.DataFrame(scaled).astype(float).mean(axis=1).where(variants.effect == "missense")
    ratio = np.exp(p.impact * damage) * p.impact / np.expm1(p.impact)
    words = np.select([damage > 0.75, damage < 0.25], ["scored as damaging", "scored as harmless"], "")
    return pd.DataFrame({"ratio": ratio.fillna(1.0), "words": words})
