"""The default model: what it learns from a cohort, and the lines of evidence that it joins for each event."""

from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.errors import FocalshiftError
from focalshift.execution.executor import Executor
from focalshift.pathway.evidence.expression import learn_adjustment, standardised
from focalshift.pathway.evidence.platform import stored
from focalshift.pathway.evidence.ranks import z_scores
from focalshift.pathway.load import load_pathway
from focalshift.pathway.neighbourhood import ACTIVE, MRNA, PROTEIN, Neighbourhood, Wiring
from focalshift.pathway.neighbourhood_trees import Trees
from focalshift.pathway.reliability import citations
from focalshift.shift.default.acting.characterised import characterised
from focalshift.shift.default.confounders import CoDrivers, burden, sheet_covariates
from focalshift.shift.default.decoys import make_decoys
from focalshift.shift.default.footprint import Footprints
from focalshift.shift.default.joined import joined, with_calls
from focalshift.shift.default.scores import StandardScores
from focalshift.shift.default.targets import checked, shift_test
from focalshift.shift.default.transcript import transcript_z
from focalshift.shift.events.alterations import AMPLIFIED, DELETED, MUTATED
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored, ShiftModel
from focalshift.shift.placement import STORED, feature_names
from focalshift.shift.runs.observations import stacked
from focalshift.shift.scoring import UntestableError, own_expression
from focalshift.shift.separation import Comparison
from focalshift.shift.tables import from_rows

MOST_ADJACENT = 10


class DefaultModel(ShiftModel):
    """`scores` is `genes`, those that are expressed and vary, by tumours, with 0 for what is missing."""

    data: StandardScores
    acting_tables = "shift_footprints", "shift_variants", "shift_lookalikes", f"{STORED}_events", f"{STORED}_weights"

    def fit(self, cohort: Cohort, copy_number: pd.DataFrame, executor: Executor) -> StandardScores:
        """The embedded network supplies the decoys whatever the pathway, since a user's may hold one regulator."""
        self.sheet, self.covariates = sheet_covariates(cohort, self.expression.columns, self.settings.covariates)
        embedded = Wiring(load_pathway(None))
        self.adjustment, scores, components = learn_adjustment(self.expression, copy_number, citations(embedded))
        if scores.empty:
            raise FocalshiftError(
                f"No gene's expression varies among the {len(self.samples)} tumours. Give log2 values, or counts."
            )
        direct = {PROTEIN: cohort.protein, ACTIVE: cohort.activity}
        parts = {MRNA: scores} | {level: z_scores(values) for level, values in direct.items() if values is not None}
        data = StandardScores(*stacked(parts, pd.Index([])), components)
        self.genes, self.scores, self.copy_number = scores.index, data.values[: len(scores)], copy_number
        del scores, parts  # `data` has a copy
        if np.isnan(self.scores.sum()):
            self.scores = np.nan_to_num(self.scores)
        self.deviations = np.sqrt(np.einsum("ij,ij->i", self.scores, self.scores) / len(self.samples)).clip(min=1e-3)
        self.features = feature_names(self.genes, components)
        self.co_drivers, self.decoys = CoDrivers(self.alterations), make_decoys(embedded, data, self.settings.seed)
        self.footprints = Footprints(self.scores, self.sheet, self.settings.seed)
        self.trees = Trees(self.wiring, data.measured(self.wiring.names))
        self._chromosome_of = pd.Series(pd.factorize(cohort.genes["chrom"])[0], cohort.genes.index)
        self._chromosomes = self._chromosome_of.reindex(self.genes, fill_value=-1).to_numpy()
        return data

    def learned(self) -> dict[str, pd.DataFrame]:
        return stored(STORED, self.adjustment, self.expression)

    def neighbourhood(self, event: Event, k: float) -> Neighbourhood:
        return self.trees.neighbourhood(self.entity[event.gene], k, self._withheld(event))

    def on_chromosomes(self, event: Event) -> np.ndarray:
        """Mask of the `genes` that are the event's own, or share a chromosome with one."""
        own = self._chromosome_of.reindex(event.genes, fill_value=-1).to_numpy()
        return np.isin(self._chromosomes, own[own >= 0]) | self.genes.isin(event.genes)

    def _withheld(self, event: Event) -> np.ndarray:
        """The entities whose expression the event moves directly, by decay of the transcript or by dosage."""
        names = [*event.genes, *(self.genes[self.on_chromosomes(event)] if event.copy_number else ())]
        return np.unique([self.entity[name] for name in names if name in self.entity])

    def partners(self, event: Event, neighbourhood: Neighbourhood) -> list[str]:
        """The entities that act on the gene or pass its signal on, but for those that the event itself reaches."""
        partners = np.union1d(neighbourhood.regulators.partners, neighbourhood.targets.partners)
        return self.names[np.setdiff1d(partners, self._withheld(event), True)].tolist()

    def adjacent(self, event: Event) -> list[str]:
        """The proteins that signal to the gene, or it to them, by the most reliable edges."""
        wiring, gene = self.wiring, self.entity.get(event.gene, -1)
        edges = np.flatnonzero(((wiring.source == gene) | (wiring.target == gene)) & ~wiring.transcribes)
        edges = edges[np.argsort(-self.trees.reliability[edges], kind="stable")]
        others = pd.unique(wiring.source[edges] + wiring.target[edges] - gene)
        return [name for name in self.names[others[wiring.protein[others]]] if name not in event.genes][:MOST_ADJACENT]

    def comparison(self, event: Event) -> Comparison:
        """Of the event's groups, adjusted for the sheet and the burden."""
        return Comparison(*event.groups(), np.column_stack([self.sheet, burden(event.genes, self.alterations)]))

    def _without_second_hits(self, event: Event, comparison: Comparison) -> Comparison:
        """Without the mutants that have the gene amplified or deleted too, if enough are left.

        No control has such a lesion, so in them the lesion's effect would pass for the mutation's.
        """
        own = (
            self.alterations.mask(self.alterations.in_any_way(event.genes, kinds))
            for kinds in ([MUTATED], [AMPLIFIED, DELETED])
        )
        rest = comparison.among(~np.logical_and(*own))
        return comparison if event.copy_number or rest.altered.sum() < self.settings.fewest_altered else rest

    def test(self, event: Event, row: dict[str, Any]) -> Scored:
        known = checked(self._without_second_hits(event, self.comparison(event)))
        try:
            scored = shift_test(self, event, known, row)
        except UntestableError as reason:
            scored = Scored(row)
            row |= {"reason_pathway": str(reason)} | own_expression(self, event)
        correlation = 0.0
        if transcript := transcript_z(self, event, known):
            row["z_transcript"] = transcript[0]
            if "shift" in scored.tumours:
                pair = np.stack([transcript[1], known.residuals(scored.tumours["shift"])])[:, known.included]
                correlation = standardised(pair).prod(axis=0).mean()
        if footprint := self.footprints.test(known, self.on_chromosomes(event)):
            row["footprint_p_value"] = footprint.p_value
            if transcript:
                own = self.scores[self.genes.get_loc(event.gene)]
                row["z_resemblance"] = self.footprints.resemblance(footprint, own)
        row |= joined(row, correlation) | {"covariates": self.covariates}
        if "p_value" not in row:
            unread = "its transcript only follows its copies" if event.copy_number else "its transcript cannot be read"
            row["reason"] = f"{row['reason_pathway']}, and {unread}"
        return scored

    def calls(self, rows: list[dict[str, Any]], executor: Executor) -> tuple[pd.DataFrame, dict[int, np.ndarray]]:
        return with_calls(from_rows("shift", rows), self.settings.call_fdr), {}

    def characterised(self, event: Event, scored: Scored, call: str) -> Scored:
        return characterised(self, event, scored, call)
