"""A cohort's lesions as the paper takes them: autosomes only, segments as called."""

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import PROTEIN_CHANGING
from focalshift.columns import places_in
from focalshift.drivers.mutcomfocal.scores import Lesions
from focalshift.genome.intervals import GeneLayout, GeneSets


def copy_number_lesions(segments: pd.DataFrame, genes: pd.DataFrame, threshold: float) -> dict[str, Lesions]:
    """Each segment with |log2| >= threshold is a lesion, of amplitude C = |2 * 2^log2 - 2| copies.

    A deletion alters every gene that it overlaps; a gain, those that it wholly contains.
    """
    layout, log2, sample = GeneLayout(genes), segments.log2.to_numpy(float), pd.factorize(segments["sample"])[0]
    lesions, places = {}, segments[["chrom", "start", "end"]]
    for kind, sign, select in (("amp", 1, layout.contained), ("del", -1, layout.overlapping)):
        rows = np.flatnonzero((sign * log2 > 0) & (sign * log2 >= threshold))
        lesions[kind] = Lesions(select(places.take(rows)), np.abs(2 * np.exp2(log2[rows]) - 2), sample[rows])
    return lesions


def mutation_lesions(mutations: pd.DataFrame, genes: pd.DataFrame, *, recurrent_only: bool) -> Lesions:
    """Each protein-changing mutation is a lesion of one gene, with C = 1."""
    g, sample = places_in(genes.index, mutations.gene), pd.factorize(mutations["sample"])[0]
    kept = (g >= 0) & mutations.effect.isin(PROTEIN_CHANGING).to_numpy()
    if recurrent_only:
        kept[kept] = pd.Series(sample[kept]).groupby(g[kept]).transform("nunique") > 1
    n = int(kept.sum())
    return Lesions(GeneSets.listed(n, np.arange(n), g[kept], len(genes)), np.ones(n), sample[kept])


def listed_lesions(table: pd.DataFrame, genes: pd.DataFrame) -> dict[str, Lesions]:
    """A user's lesions by kind, from rows of sample, kind, amplitude and a tuple of genes."""
    lesions = {}
    for kind, rows in table.groupby("kind"):
        members = rows.genes.reset_index(drop=True).explode()
        members = members[genes.index.get_indexer(members) >= 0]
        sets = GeneSets.listed(len(rows), members.index.to_numpy(), genes.index.get_indexer(members), len(genes))
        lesions[str(kind)] = Lesions(sets, rows.amplitude.to_numpy(), pd.factorize(rows["sample"])[0])
    return lesions
