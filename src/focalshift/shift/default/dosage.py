"""The copy number of each event's own gene, which moves its transcript whatever the protein does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.pathway.evidence.expression import DOSAGE_RANGE, standardised
from focalshift.shift.default.fit import ExpressionFit
from focalshift.shift.events.event import Event

FEWEST_FLANKING, MOST_FLANKING = 10, 40
FARTHEST_FLANKING = 20_000_000  # bases


class Dosage:
    """Where a tumour lacks the gene's copy number, the mean score of the flanking genes stands in for it.

    They are gained and lost with the gene, and in such a tumour their scores still follow their copies.
    """

    def __init__(self, cohort: Cohort, tumours: pd.Index, fit: ExpressionFit, events: Sequence[Event]) -> None:
        self._fit = fit
        self._row = {gene: row for row, gene in enumerate(dict.fromkeys(event.gene for event in events))}
        self._ratios = gene_copy_number(cohort, self._row).reindex(columns=tumours).to_numpy()
        # On one line, with the chromosomes too far apart to flank each other.
        loci = cohort.genes[cohort.genes["chrom"].notna()]
        middles = (loci["start"].astype(float) + loci["end"]) / 2
        middles += pd.factorize(loci["chrom"], sort=True)[0] * (middles.max() + 2 * FARTHEST_FLANKING)
        self._middles, scored = (middles.reindex(genes).to_numpy(float) for genes in (list(self._row), fit.genes))
        self._order = np.argsort(scored, kind="stable")
        self._ordered = scored[self._order]

    def of(self, events: Sequence[Event]) -> tuple[np.ndarray, np.ndarray]:
        """Events by tumours, as standard scores: the log2 ratio, and its stand-in. Each is 0 where the other speaks."""
        ratios = self._ratios[[self._row[event.gene] for event in events]].astype(float, order="C")
        missing, flanking = np.isnan(ratios), np.full(ratios.shape, np.nan)
        for at in np.flatnonzero(missing.any(axis=1)).tolist():
            if len(genes := self._flanking(events[at])) >= FEWEST_FLANKING:
                np.copyto(flanking[at], self._fit.scores[genes].mean(axis=0), where=missing[at])
        return standardised(ratios.clip(*DOSAGE_RANGE)), standardised(flanking)

    def _flanking(self, event: Event) -> np.ndarray:
        """The rows of the nearest scored genes, but for the event's own."""
        middle, own = self._middles[self._row[event.gene]], [self._fit.gene_row.get(gene) for gene in event.genes]
        near = slice(*np.searchsorted(self._ordered, [middle - FARTHEST_FLANKING, middle + FARTHEST_FLANKING]))
        nearest = self._order[near][np.argsort(np.abs(self._ordered[near] - middle), kind="stable")]
        others = [row for row in nearest[: MOST_FLANKING + len(own)].tolist() if row not in own]
        return np.array(others[:MOST_FLANKING], int)
