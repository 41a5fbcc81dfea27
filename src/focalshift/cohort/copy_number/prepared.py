"""A cohort's copy number, made ready for the default model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.artefacts import germline_like, without_noise
from focalshift.cohort.copy_number.baits import Baits, baits_of, ends_at_genes, lists_whole_genomes, within_reach
from focalshift.cohort.copy_number.baseline import LOWEST_LOG2, centred_segments
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.cohort.copy_number.parameters import ARTEFACTS, PROFILES
from focalshift.cohort.copy_number.profiles import extents, gene_profiles, profiles
from focalshift.cohort.copy_number.slices import DIRECTION, focal_slices
from focalshift.genome.centromeres import unmeasured_centromeres
from focalshift.genome.intervals import bounds

# A table by gene shows its unmeasured genes only where the usual gene is altered in this many tumours.
FEWEST_TO_TELL = 5


@dataclass(frozen=True)
class CopyNumber:
    """`steps` as `profiles` gives them, and for gain and loss the focal `slices` beyond `threshold`.

    `genes` are those that were measured, with their number `g` in the annotation and that of their chromosome, `k`.
    `baits` says in which tumours.
    `centromeres` has the unmeasured stretch of each chromosome in `extent`. A slice may be `germline`.
    `at_genes` says of each tumour whether only genes were measured, as in an exome or a table by gene.
    """

    steps: pd.DataFrame
    slices: dict[str, pd.DataFrame]
    tumours: pd.Index
    genes: pd.DataFrame
    extent: pd.DataFrame
    threshold: float
    baits: Baits
    centromeres: np.ndarray
    at_genes: np.ndarray

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Steps or slices with their chromosome's name."""
        return rows.assign(chrom=pd.Categorical.from_codes(rows.k, self.extent.index))

    def as_segments(self) -> pd.DataFrame:
        """The steps under the names that a cohort's segments have."""
        return self.named(self.steps).assign(sample=pd.Categorical.from_codes(self.steps.s, self.tumours))

    def altered(self, kind: str) -> pd.DataFrame:
        """The steps that are gained, or lost."""
        return self.named(self.steps.take(np.flatnonzero(DIRECTION[kind] * self.steps.log2 > self.threshold)))


def prepare_copy_number(cohort: Cohort) -> CopyNumber:
    """Profiles relative to each tumour's baseline and sex, corrected for purity where it is given.

    A tumour's segments are preferred to its values by gene, since they show where lesions end.
    """
    if cohort.segments is not None:  # each step below would look the names up again
        cohort = replace(cohort, segments=cohort.segments.astype({"sample": "category", "chrom": "category"}))
    tumours, threshold = cohort.coverage.tumours("copy_number"), cohort.threshold
    by_gene = ~cohort.samples.has_segments[tumours].to_numpy(bool) | (cohort.segments is None)
    genes, extent, baits = _assayed(cohort, tumours, cohort.copy_number if by_gene.any() else None)
    parts = [] if cohort.segments is None else [profiles(centred_segments(cohort), tumours, genes, extent, baits)]
    if by_gene.any():
        listed = genes[genes.in_table]
        parts.append(gene_profiles(gene_copy_number(cohort, listed.index), listed, np.flatnonzero(by_gene)))
    steps = parts[0] if len(parts) == 1 else pd.concat(parts).sort_values("s", kind="stable", ignore_index=True)
    steps = without_noise(steps, threshold, baits.sparse & ~by_gene)
    steps["log2"] = _in_tumour_cells(steps.log2.to_numpy(), cohort.samples.loc[tumours], steps.s.to_numpy())
    zones = _centromeres(steps, by_gene, extent, cohort)
    slices = {kind: focal_slices(steps, kind, threshold, zones) for kind in DIRECTION}
    exome = cohort.segments is not None and ends_at_genes(cohort.segments, genes)
    for kind, rows in slices.items():
        # On a panel every lesion of one gene has the same ends, whatever made it.
        telling = ~baits.sparse[rows.s] & ((kind == "loss") | (rows.high < ARTEFACTS.highest_germline))
        rows["germline"] = _germline(rows, by_gene[rows.s], exome=exome) & telling
    return CopyNumber(steps, slices, tumours, genes, extent, threshold, baits, zones, by_gene | exome)


def _assayed(cohort: Cohort, tumours: pd.Index, table: pd.DataFrame | None) -> tuple[pd.DataFrame, pd.DataFrame, Baits]:
    """The genes that the segments or the table measure, the extent of their chromosomes, and each tumour's genes."""
    genes = cohort.genes.assign(g=np.arange(len(cohort.genes)))[cohort.genes.chrom != "Y"]
    genes = genes.assign(in_table=table is not None and _in_table(genes, table))
    genes = genes[genes.in_table] if cohort.segments is None else genes
    baits = baits_of(cohort, tumours, genes)
    measured = baits.n_assayed > 0
    seen = None if cohort.segments is None else bounds(cohort.segments)
    extent = extents(genes[measured], seen)
    if seen is not None and lists_whole_genomes(cohort.segments):
        measured &= genes.in_table.to_numpy() | within_reach(seen, genes)
    k, chromosomes = pd.factorize(genes.chrom[measured])
    return genes[measured].assign(k=k), extent.loc[chromosomes], replace(baits, covered=baits.covered[measured])


def _in_table(genes: pd.DataFrame, ratios: pd.DataFrame) -> pd.Series:
    """Tables often hold 0 for genes without markers, which would cut every arm's lesion into short ones."""
    altered = pd.Series((np.abs(ratios.to_numpy()) > 0).sum(axis=1), ratios.index).reindex(genes.index)
    usual = altered.groupby(genes.chrom, observed=True).transform("median")
    return altered.notna() & ((usual < FEWEST_TO_TELL) | (altered > usual / 10))


def _germline(slices: pd.DataFrame, by_gene: np.ndarray, *, exome: bool) -> np.ndarray:
    """Ends from segments and ends from a table cannot be compared."""
    found = np.zeros(len(slices), bool)
    for from_table in set(by_gene.tolist()):
        own = by_gene == from_table
        found[own] = germline_like(slices[own], ends_at_genes=exome or from_table, by_gene=from_table)
    return found


def _centromeres(steps: pd.DataFrame, by_gene: np.ndarray, extent: pd.DataFrame, cohort: Cohort) -> np.ndarray:
    """The stretch of each chromosome that segments, or values by gene, leave unmeasured. It needs the build."""
    if cohort.build is None:
        return np.zeros((len(extent), 2))
    parts = [steps] if len(set(by_gene)) < 2 else [steps[by_gene[steps.s]], steps[~by_gene[steps.s]]]
    zones = np.array([unmeasured_centromeres(part, extent.index, cohort.genes, cohort.build) for part in parts])
    after = zones[..., 1].max(axis=0)
    return np.column_stack([np.where(zones[..., 1] > 0, zones[..., 0], after).min(axis=0), after])


def _in_tumour_cells(log2: np.ndarray, samples: pd.DataFrame, s: np.ndarray) -> np.ndarray:
    """ratio' = 1 + (ratio - 1) (a P + 2 (1 - a)) / (a P), for purity a and ploidy P."""
    purity = samples.purity.where(~samples.purity_corrected).fillna(1).clip(lower=PROFILES.least_purity).to_numpy(float)
    tumour_dna = purity * samples.ploidy.fillna(2).to_numpy(float)
    stretch = ((tumour_dna + 2 * (1 - purity)) / tumour_dna)[s]
    corrected, impure = log2.copy(), stretch != 1
    corrected[impure] = np.log2(np.maximum(1 + (np.exp2(log2[impure]) - 1) * stretch[impure], 2**LOWEST_LOG2))
    return corrected
