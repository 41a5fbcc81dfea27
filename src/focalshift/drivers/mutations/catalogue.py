"""The cohort's coding mutations as the tests of selection count them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from focalshift.cohort.coverage import Coverage
from focalshift.drivers.mutations.events import (
    ADJACENT_BASES,
    FRAMESHIFT,
    MISSENSE,
    SILENT,
    as_events,
    coding_rows,
    gaps,
    repeats,
)
from focalshift.drivers.mutations.parameters import COUNTING
from focalshift.genome.axis import SPACING, on_axis
from focalshift.reference.atlas import CLASSES


@dataclass(frozen=True)
class Catalogue:
    """`events` are in order of `g`, `c` and `s`: numbers of gene, class and tumour. Their other columns are

    row: the position in the cohort's mutations, from which `position`, `residue` and `vaf` are taken.
    missense: whether the file says so. The class also holds the changes whose effect is not given.
    counted: a tumour counts once in a gene and class.
    locus: numbers the sites, and is -1 where the file gives none.
    misaligned: the log ratio for misaligned reads where they are likely, and else 0.
    place: in the protein, for a missense mutation. `transition` is whether the change is C>T.

    `assay` numbers each tumour's, `covered` is assays by genes, and `panels` says which assays are panels.
    `burden` is events by tumour and class. `slipped` is each gene's frameshifts that were left out as repeats, and
    `extra` its missense or nearby mutations beyond a tumour's first, among tumours that are not `hypermutated`.
    `effects_given` is whether the file says what mutations do.
    """

    events: pd.DataFrame
    genes: pd.DataFrame
    tumours: pd.Index
    panels: np.ndarray
    assay: np.ndarray
    covered: np.ndarray
    burden: np.ndarray
    hypermutated: np.ndarray
    slipped: np.ndarray
    extra: np.ndarray
    effects_given: bool

    @property
    def panel(self) -> bool:
        """Whether no tumour has an exome."""
        return bool(self.panels.all())

    @cached_property
    def on_panel(self) -> np.ndarray:
        """The genes that some panel covers."""
        return np.asarray(self.covered[self.panels].any(axis=0))

    @property
    def lacks_silent(self) -> bool:
        """Whether the silent mutations were filtered out."""
        total = self.burden.sum(axis=0)
        return bool(total[SILENT] < COUNTING.least_silent * total[MISSENSE])

    def sum_assayed(self, values: np.ndarray) -> np.ndarray:
        """For each gene, the sum of the tumours' values over those that were sequenced for it."""
        by_assay = (self.assay == np.arange(len(self.panels))[:, None]).astype(float) @ values
        return np.asarray(self.covered.T @ by_assay)

    def counts(self, keep: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Events by gene and class."""
        return by_class(self.events.g.to_numpy()[keep], self.events.c.to_numpy()[keep], len(self.genes))


def by_class(rows: np.ndarray, c: np.ndarray, n_rows: int) -> np.ndarray:
    """A table of counts, with a column for each class."""
    return np.bincount(rows * len(CLASSES) + c, minlength=n_rows * len(CLASSES)).reshape(-1, len(CLASSES))


def catalogue(mutations: pd.DataFrame, genes: pd.DataFrame, coverage: Coverage) -> Catalogue:
    """Coding mutations of annotated genes. Without an exome, `genes` is cut to those on the panels."""
    names, by_panel = coverage.by_panel("mutations", genes.index)
    assay, panels, covered = by_panel.columns.get_indexer(names), by_panel.columns != "", by_panel.to_numpy().T
    genes, covered = genes[covered.any(axis=0)], covered[:, covered.any(axis=0)]
    rows = coding_rows(mutations, genes.index, names.index)
    rows = rows[covered[assay[rows.s], rows.g]]
    events = as_events(rows, mutations)
    burden = by_class(events.s.to_numpy(), events.c.to_numpy(), len(names))
    least = np.where(panels[assay], COUNTING.unstable_frameshifts_on_panel, COUNTING.unstable_frameshifts)
    unstable = burden[:, FRAMESHIFT] >= least
    hypermutated = unstable | _high_burden(burden.sum(axis=1), assay, panels)
    # Without mismatch repair a long repeat slips in many tumours, selected or not, so the site counts once.
    at_repeat = ((events.c == FRAMESHIFT) & unstable[events.s] & (events.locus >= 0)).to_numpy(copy=True)
    at_repeat[at_repeat] = events.locus[at_repeat].duplicated()
    slipped, kept = np.bincount(events.g[at_repeat], minlength=len(genes)), np.flatnonzero(~at_repeat)
    events = events.take(kept[np.argsort((events.g * len(CLASSES) + events.c).to_numpy()[kept], kind="stable")])
    events["counted"], effects_given = ~repeats(events.g, events.c, events.s), bool(events.pop("effect_given").any())
    return Catalogue(
        events=events.reset_index(drop=True),
        genes=genes,
        tumours=names.index,
        panels=panels,
        assay=assay,
        covered=covered,
        burden=by_class(events.s.to_numpy(), events.c.to_numpy(), len(names)),
        hypermutated=hypermutated,
        slipped=slipped,
        extra=_extra_mutations(rows[(rows.c != SILENT) & ~hypermutated[rows.s]], len(genes)),
        effects_given=effects_given,
    )


def tumours_by_gene(g: ArrayLike, s: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of gene and tumour."""
    pairs = np.sort(on_axis(g, s))
    return np.divmod(pairs[~repeats(pairs)], SPACING)


def _high_burden(total: np.ndarray, assay: np.ndarray, panels: np.ndarray) -> np.ndarray:
    usual = np.where(panels[assay], COUNTING.usual_burden_on_panel, COUNTING.usual_burden)
    median = pd.Series(total).groupby(assay).transform("median").to_numpy()
    return np.asarray(total > COUNTING.hypermutated_multiple * np.maximum(median, usual))


def _extra_mutations(rows: pd.DataFrame, n_genes: int) -> np.ndarray:
    """A suppressor's two hits lie far apart, and changes to adjacent bases are one mutation written in two rows."""
    gap = gaps(rows.position)
    near = (repeats(rows.c) & (rows.c == MISSENSE)) | (gap <= COUNTING.read_bases)
    return np.bincount(rows.g[repeats(rows.g, rows.s) & near & ~(gap <= ADJACENT_BASES)], minlength=n_genes)
