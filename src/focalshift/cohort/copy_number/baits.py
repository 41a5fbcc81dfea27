"""The genes whose copy number each tumour's assay measured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.baseline import LEAST_BASES
from focalshift.columns import places_in
from focalshift.genome.intervals import GeneLayout

# A list of more genes tiles the genome, as an exome does.
LARGEST_PANEL = 3_000
# On a panel, at least this share of breaks fall within a gene, and as many skip several genes.
TELLING_SHARE, SKIPPED_GENES = 0.15, 3
FEWEST_BREAKS = 100
IN_GENES = 0.7


@dataclass(frozen=True)
class Baits:
    """`covered` is genes by panels. For each tumour: its `panel`, and whether that is `sparse`: scattered genes."""

    covered: np.ndarray
    panel: np.ndarray
    sparse: np.ndarray

    @property
    def n_assayed(self) -> np.ndarray:
        return self.covered @ np.bincount(self.panel, minlength=self.covered.shape[1])


def baits_of(cohort: Cohort, tumours: pd.Index, genes: pd.DataFrame) -> Baits:
    """The cohort's own panels. Segments whose panel nobody named may still show that they come from one."""
    panel, covered = cohort.coverage.by_panel("copy_number", genes.index)
    if cohort.segments is not None and "" in covered:
        unnamed = places_in(panel.index[panel == ""], cohort.segments["sample"]) >= 0
        covered[""] = _broken_genes(cohort.segments if unnamed.all() else cohort.segments[unnamed], genes)
    column, sparse = (
        covered.columns.get_indexer(panel[tumours]),
        (covered.sum() <= LARGEST_PANEL) & (~covered.all() | (cohort.segments is None)),
    )
    return Baits(covered.to_numpy(bool), column, sparse.to_numpy(bool)[column])


def within_reach(seen: pd.DataFrame, genes: pd.DataFrame) -> np.ndarray:
    """Whether each gene lies between the first and last marker of its chromosome, the bounds that were `seen`."""
    start, end = np.append(seen.to_numpy(float), [[np.nan, np.nan]], axis=0)[places_in(seen.index, genes.chrom)].T
    return (genes.end.to_numpy() >= start) & (genes.start.to_numpy() <= end)


def lists_whole_genomes(segments: pd.DataFrame) -> bool:
    """A file that lists only altered segments does not show where its markers are."""
    bases = np.bincount(pd.factorize(segments["sample"])[0], segments.end - segments.start)
    return len(bases) > 0 and bool(np.median(bases) >= LEAST_BASES)


def ends_at_genes(segments: pd.DataFrame, genes: pd.DataFrame) -> bool:
    """Whether segments end within genes far more often than the half of the time that an array's or a genome's do."""
    layout = GeneLayout(genes)
    ends = np.sort(layout.on_one_axis(segments)[1])
    return bool(np.count_nonzero(layout.n_between(ends, ends)) > IN_GENES * len(ends))


def _broken_genes(segments: pd.DataFrame, genes: pd.DataFrame) -> np.ndarray:
    """A panel's segments end at its baits, and so show its genes. Any other assay is taken to cover them all.

    A gene needs two different ends, since panels also scatter single probes over the genome.
    """
    everything, layout = np.ones(len(genes), bool), GeneLayout(genes)
    sample, (start, end) = pd.factorize(segments["sample"])[0], layout.on_one_axis(segments)
    follows = np.flatnonzero((np.diff(sample) == 0) & (np.diff(pd.factorize(segments.chrom)[0]) == 0))
    if len(follows) < FEWEST_BREAKS or not lists_whole_genomes(segments):
        return everything
    touched = layout.n_between(end[follows], start[follows + 1])
    if min(np.mean(touched == 1), np.mean(touched >= 2 + SKIPPED_GENES)) < TELLING_SHARE:
        return everything
    ends = pd.unique(np.append(start, end))
    broken = layout.n_covering(ends, ends) >= 2
    return broken if broken.sum() <= LARGEST_PANEL else everything
