"""The default model: the lines of evidence on each event."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.execution.executor import Executor
from focalshift.pathway.neighbourhood import Neighbourhood
from focalshift.pathway.neighbourhood_trees import Trees
from focalshift.shift.default.acting.characterised import characterised
from focalshift.shift.default.confounders import CoDrivers, burden
from focalshift.shift.default.dosage import Dosage
from focalshift.shift.default.fit import ExpressionFit
from focalshift.shift.default.joined import with_calls
from focalshift.shift.default.scores import StandardScores, TreeRun
from focalshift.shift.default.targets import obstacle, shift_test
from focalshift.shift.default.transcript import transcript_z
from focalshift.shift.events.alterations import AMPLIFIED, DELETED, MUTATED
from focalshift.shift.events.event import Event, stacked_groups
from focalshift.shift.model import Scored, ShiftModel
from focalshift.shift.placement import STORED
from focalshift.shift.scoring import own_expression, score, untestable
from focalshift.shift.separation import Comparison, ratio
from focalshift.shift.tables import as_rows

MOST_ADJACENT = 10


class DefaultModel(ShiftModel):
    """`fit` is what it learns from expression. The scored genes are `fit.genes`."""

    data: StandardScores
    fit: ExpressionFit
    run = TreeRun
    acting_tables = "shift_footprints", "shift_variants", "shift_lookalikes", f"{STORED}_events", f"{STORED}_weights"

    def observe(self, cohort: Cohort, executor: Executor) -> StandardScores:
        self.fit = fit = ExpressionFit(cohort, self.settings, executor.threads)
        self.events_in_task, self.co_drivers = fit.footprints.events_at_once, CoDrivers(self.alterations)
        self.trees = Trees(self.wiring, fit.data.measured(self.wiring.names))
        chromosomes = pd.Series(pd.factorize(cohort.genes["chrom"])[0], cohort.genes.index)
        self._chromosome_of = dict(zip(chromosomes.index.tolist(), chromosomes.tolist(), strict=True))
        self._chromosomes = chromosomes.reindex(fit.genes, fill_value=-1).to_numpy(np.int16)
        self._entity_of = self.wiring.names.get_indexer(fit.genes)
        self._dosage = Dosage(cohort, self.expression.columns, fit, self.events)
        return fit.data

    def learned(self) -> dict[str, pd.DataFrame]:
        return self.fit.tables

    def neighbourhood(self, event: Event, k: float) -> Neighbourhood:
        return self.trees.neighbourhood(self.entity[event.gene], k, self._withheld(event))

    def own_genes(self, event: Event) -> np.ndarray:
        """Mask of the scored genes that are the event's own."""
        own = np.zeros(len(self._chromosomes), bool)
        own[[self.fit.gene_row[gene] for gene in event.genes if gene in self.fit.gene_row]] = True
        return own

    def on_chromosomes(self, event: Event) -> np.ndarray:
        """Mask of the scored genes that are the event's own, or share a chromosome with one."""
        near = self.own_genes(event)
        for chromosome in {self._chromosome_of.get(gene, -1) for gene in event.genes} - {-1}:
            near |= self._chromosomes == chromosome
        return near

    def _withheld(self, event: Event) -> np.ndarray:
        """Mask of the entities whose expression the event moves directly, by decay of the transcript or by dosage."""
        withheld = np.zeros(self.wiring.size, bool)
        withheld[[self.entity[gene] for gene in event.genes if gene in self.entity]] = True
        if event.copy_number:
            withheld[self._entity_of[self.on_chromosomes(event) & (self._entity_of >= 0)]] = True
        return withheld

    def partners(self, event: Event, neighbourhood: Neighbourhood) -> list[str]:
        """The entities that act on the gene or pass its signal on, but for those that the event itself reaches."""
        partners = np.union1d(neighbourhood.regulators.partners, neighbourhood.targets.partners)
        return self.names[partners[~self._withheld(event)[partners]]].tolist()

    def adjacent(self, event: Event) -> list[str]:
        """The proteins that signal to the gene, or it to them, by the most reliable edges."""
        wiring, gene = self.wiring, self.entity.get(event.gene, -1)
        edges = np.flatnonzero(((wiring.source == gene) | (wiring.target == gene)) & ~wiring.transcribes)
        edges = edges[np.argsort(-self.trees.reliability[edges], kind="stable")]
        others = pd.unique(wiring.source[edges] + wiring.target[edges] - gene)
        return [name for name in self.names[others[wiring.protein[others]]] if name not in event.genes][:MOST_ADJACENT]

    def comparison(self, event: Event) -> Comparison:
        """Of the event's groups, adjusted for the sheet and the burden."""
        return Comparison(*event.groups(), self.fit.sheet, burden([event], self.alterations))

    def without_second_hits(self, event: Event) -> Event:
        """Without the mutants that have the gene amplified or deleted too, if enough are left.

        No control has such a lesion, so in them the lesion's effect would pass for the mutation's.
        """
        both = self.alterations.in_any_way(event.genes, [AMPLIFIED, DELETED])
        both &= self.alterations.in_any_way(event.genes, [MUTATED])
        if event.copy_number or not both.any():
            return event
        rest = event.within(~both)
        return event if len(rest.altered) < self.settings.fewest_altered else rest

    def shift(self, event: Event, row: dict[str, Any]) -> Scored:
        return shift_test(self, event, row)

    def test(self, events: Sequence[Event]) -> list[Scored]:
        found = [score(self, event) for event in events]
        if large_enough := [at for at, scored in enumerate(found) if "reason" not in scored.row]:
            self._add_lines([events[at] for at in large_enough], [found[at] for at in large_enough])
        return found

    def _add_lines(self, events: Sequence[Event], found: Sequence[Scored]) -> None:
        """The rows gain the lines of evidence that need no network, and the transcript's correlation with the shift."""
        fit, groups = self.fit, stacked_groups([self.without_second_hits(event) for event in events])
        known = Comparison(groups[0], groups[1], fit.sheet, burden(events, self.alterations)[:, None])
        withheld = np.array([self.on_chromosomes(event) for event in events])
        copies, flanking = self._dosage.of(events)
        z, residuals = transcript_z(self, events, known, np.stack([copies, flanking], axis=1), withheld)
        # A gene without a score has no transcript either, and its resemblance is dropped below.
        own = fit.scores[[fit.gene_row.get(event.gene, 0) for event in events]]
        own = own - flanking * np.mean(own * flanking, axis=1, keepdims=True)
        p_value, resemblance = fit.footprints.test(known, withheld, own)
        shifts = known.residuals(
            np.array([scored.tumours.get("shift", np.zeros(len(self.samples))) for scored in found])
        )
        lengths = np.linalg.norm(residuals, axis=1) * np.linalg.norm(shifts, axis=1)
        lines = own_expression(self, events) | {
            "z_transcript": z,
            "footprint_p_value": p_value,
            "z_resemblance": np.where(np.isnan(z), np.nan, resemblance),
            "correlation": ratio(np.sum(residuals * shifts, axis=1), lengths),
        }
        for at, (event, scored, row) in enumerate(zip(events, found, as_rows(lines), strict=True)):
            if not known.testable[at]:
                row = untestable(obstacle(known.confounded[at]))
            else:
                row["covariates"] = fit.covariates
                if not scored.tumours and np.isnan(z[at]):
                    unread = "only follows its copies" if event.copy_number else "cannot be read"
                    row["reason"] = f"{scored.row['reason_pathway']}, and its transcript {unread}"
            scored.row.update(row)

    def calls(self, rows: list[dict[str, Any]], executor: Executor) -> tuple[pd.DataFrame, dict[int, np.ndarray]]:
        return with_calls(rows, self.settings.call_fdr), {}

    def characterised(self, event: Event, scored: Scored, call: str) -> Scored:
        return characterised(self, event, scored, call)
