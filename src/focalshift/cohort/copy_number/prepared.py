"""A cohort's copy number, made ready for the default model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.artefacts import germline_like, without_noise
from focalshift.cohort.copy_number.baits import Baits, baits_of, ends_at_genes
from focalshift.cohort.copy_number.baseline import LOWEST_LOG2, centred_segments
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.cohort.copy_number.parameters import ARTEFACTS, PROFILES
from focalshift.cohort.copy_number.profiles import extents, gene_profiles, profiles
from focalshift.cohort.copy_number.slices import DIRECTION, focal_slices
from focalshift.genome.centromeres import unmeasured_centromeres

# A table by gene shows its unmeasured genes only where the usual gene is altered in this many tumours.
FEWEST_TO_TELL = 5


@dataclass(frozen=True)
class CopyNumber:
    """`steps` as `profiles` gives them, and for gain and loss the focal `slices` beyond `threshold`.

    `genes` are those that were measured, with their number `g` in the annotation and that of their chromosome, `k`.
    `baits` says in which tumours.
    `centromeres` has the unmeasured stretch of each chromosome in `extent`. A slice may be `germline`.
    `at_genes` is true where only genes were measured, as in an exome.
    """

    steps: pd.DataFrame
    slices: dict[str, pd.DataFrame]
    tumours: pd.Index
    genes: pd.DataFrame
    extent: pd.DataFrame
    threshold: float
    by_gene: bool
    baits: Baits
    centromeres: np.ndarray
    at_genes: bool

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Steps or slices with their chromosome's name."""
        return rows.assign(chrom=pd.Categorical.from_codes(rows.k, self.extent.index))

    def as_segments(self) -> pd.DataFrame:
        """The steps under the names that a cohort's segments have."""
        return self.named(self.steps).assign(sample=pd.Categorical.from_codes(self.steps.s, self.tumours))

    def altered(self, kind: str) -> pd.DataFrame:
        """The steps that are gained, or lost."""
        return self.named(self.steps.take(np.flatnonzero(DIRECTION[kind] * self.steps.log2 > self.threshold)))


def prepare_copy_number(cohort: Cohort, threshold: float) -> CopyNumber | None:
    """Profiles relative to each tumour's baseline and sex, corrected for purity where it is given.

    Segments are preferred to values by gene, since they show where lesions end.
    """
    genes = cohort.genes.assign(g=np.arange(len(cohort.genes)))
    genes, by_gene = genes[genes.chrom != "Y"], cohort.segments is None
    if not by_gene:
        tumours = cohort.samples.index[cohort.samples.has_segments]
    elif cohort.copy_number is not None:
        genes, tumours = _measured(genes, cohort.copy_number), cohort.coverage.tumours("copy_number")
    else:
        return None
    baits = baits_of(cohort, tumours, genes)
    measured = baits.n_assayed > 0
    genes, baits = genes[measured], Baits(baits.covered[measured], baits.panel, baits.sparse)
    extent = extents(genes, cohort.segments)
    genes = genes.assign(k=extent.index.get_indexer(genes.chrom))
    if by_gene:
        steps = gene_profiles(gene_copy_number(cohort, genes.index), genes)
    else:
        steps = profiles(centred_segments(cohort), tumours, genes, extent, baits)
    steps = without_noise(steps, threshold, baits.sparse & (not by_gene))
    steps["log2"] = _in_tumour_cells(steps.log2.to_numpy(), cohort.samples.loc[tumours], steps.s.to_numpy())
    zones = np.zeros((len(extent), 2))
    if cohort.build is not None:
        zones = unmeasured_centromeres(steps, extent.index, cohort.genes, cohort.build)
    slices = {kind: focal_slices(steps, kind, threshold, zones) for kind in DIRECTION}
    at_genes = cohort.segments is None or ends_at_genes(cohort.segments, genes)
    for kind, rows in slices.items():
        # On a panel every lesion of one gene has the same ends, whatever made it.
        telling = ~baits.sparse[rows.s] & ((kind == "loss") | (rows.high < ARTEFACTS.highest_germline))
        rows["germline"] = germline_like(rows, ends_at_genes=at_genes, by_gene=by_gene) & telling
    return CopyNumber(steps, slices, tumours, genes, extent, threshold, by_gene, baits, zones, at_genes)


def _measured(genes: pd.DataFrame, ratios: pd.DataFrame) -> pd.DataFrame:
    """Tables often hold 0 for genes without markers, which would cut every arm's lesion into short ones."""
    genes = genes[ratios.index.get_indexer(genes.index) >= 0]
    altered = pd.Series((np.abs(ratios.to_numpy()) > 0).sum(axis=1), ratios.index).reindex(genes.index)
    usual = altered.groupby(genes.chrom).transform("median")
    return genes[(usual < FEWEST_TO_TELL) | (altered > usual / 10)]


def _in_tumour_cells(log2: np.ndarray, samples: pd.DataFrame, s: np.ndarray) -> np.ndarray:
    """ratio' = 1 + (ratio - 1) (a P + 2 (1 - a)) / (a P), for purity a and ploidy P."""
    purity = samples.purity.where(~samples.purity_corrected).fillna(1).clip(lower=PROFILES.least_purity).to_numpy(float)
    tumour_dna = purity * samples.ploidy.fillna(2).to_numpy(float)
    stretch = ((tumour_dna + 2 * (1 - purity)) / tumour_dna)[s]
    corrected, impure = log2.copy(), stretch != 1
    corrected[impure] = np.log2(np.maximum(1 + (np.exp2(log2[impure]) - 1) * stretch[impure], 2**LOWEST_LOG2))
    return corrected
