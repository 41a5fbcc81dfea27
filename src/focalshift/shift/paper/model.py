"""PARADIGM-SHIFT's model: IPLs on the published neighbourhood, tested against random neighbourhoods."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.execution.executor import Executor
from focalshift.execution.seeds import stream
from focalshift.pathway.evidence.learned import evidence_frame
from focalshift.pathway.model import Pathway
from focalshift.pathway.neighbourhood import ACTIVE, GENOME, MRNA, PROTEIN, Neighbourhood
from focalshift.pathway.neighbourhood_paper import published_neighbourhood
from focalshift.shift.calls import SIGNS, empirical_tail, event_calls, strongest_first
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored, ShiftModel
from focalshift.shift.paper.nulls import draw_nulls, own_m_sep, permutation_p_value, random_m_seps
from focalshift.shift.paper.ranks import PropagatedRun, RankRatios, evidence_tables, ranked
from focalshift.shift.scoring import effect_row, own_expression, readable_runs, score, scored_tumours, untestable
from focalshift.shift.separation import Comparison
from focalshift.shift.settings import ShiftSettings
from focalshift.shift.tables import as_rows, from_rows

RANDOM_SAMPLES = 100
FEWEST_PAPERS = 2
MOST_PARENTS = 3


def well_supported(pathway: Pathway) -> Pathway:
    """Each entity's best-supported parents of each kind, and all complexes and families.

    The paper takes every edge as certain, on a curated pathway. Most of the embedded network's edges rest on one
    paper, and with them a hub has hundreds of parents and loops that never settle.
    """
    edges = pathway.edges
    rank = edges.groupby(["target", "kind"])["references"].rank(ascending=False, method="max")
    best = (edges["references"] >= FEWEST_PAPERS) & (rank <= MOST_PARENTS)
    edges = edges[best | edges["kind"].isin(["component", "member"])]
    return Pathway(pathway.entities[pathway.entities.index.isin([*edges["source"], *edges["target"]])], edges)


class PaperModel(ShiftModel):
    data: RankRatios
    run = PropagatedRun
    set_aside_by = ("mut",)

    def __init__(self, cohort: Cohort, pathway: Pathway, settings: ShiftSettings, executor: Executor) -> None:
        super().__init__(cohort, well_supported(pathway) if pathway.embedded else pathway, settings, executor)

    def observe(self, cohort: Cohort, executor: Executor) -> RankRatios:
        copy_number = gene_copy_number(cohort)
        copy_number = copy_number.loc[:, self.expression.columns.get_indexer(copy_number.columns) >= 0]
        data = ranked({MRNA: cohort.expression, GENOME: copy_number, PROTEIN: cohort.protein, ACTIVE: cohort.activity})
        return replace(data, tables=evidence_tables(self.wiring, data, self.settings.evidence_tables, executor))

    def neighbourhood(self, event: Event, k: float) -> Neighbourhood:
        flat, literal = self.data.flat[self.gene_of] & (self.gene_of >= 0), self.settings.literal_neighbourhood
        return published_neighbourhood(self.wiring, self.entity[event.gene], k, self.measured, flat, literal=literal)

    def test(self, events: Sequence[Event]) -> list[Scored]:
        found = [score(self, event) for event in events]
        for scored, own in zip(found, as_rows(own_expression(self, events)), strict=True):
            scored.row.update(own if scored.tumours else untestable(scored.row["reason_pathway"]))
        return found

    def shift(self, event: Event, row: dict[str, Any]) -> Scored:
        """The shift is a standard score among random samples: tumours whose genes' data are shuffled."""
        neighbourhood, runs, levels = readable_runs(self, event, row)
        random, plain = stream(self.settings.seed, "random samples", event.gene), Comparison(*event.groups())
        tumours = random.integers(len(self.samples), size=RANDOM_SAMPLES)
        samples = [[side[:, tumour] for side in runs.random_values(random, own_too=True)] for tumour in tumours]
        null = runs.levels([np.column_stack(side) for side in zip(*samples, strict=True)]).shift
        levels = replace(levels, shift=(levels.shift - null.mean()) / (null.std(ddof=1) or 1))
        row |= effect_row(plain, levels.shift)
        return Scored(row, neighbourhood, scored_tumours(self, event, row, levels, levels.shift, empirical_tail))

    def calls(self, rows: list[dict[str, Any]], executor: Executor) -> tuple[pd.DataFrame, dict[int, np.ndarray]]:
        tested = [position for position, row in enumerate(rows) if "m_sep" in row]
        observed = dict(zip(tested, executor.map("The paper's statistics", own_m_sep, self, tested), strict=True))
        nulls = draw_nulls(self, observed, random_m_seps, "Random neighbourhoods", executor)
        for at, null in nulls.items():
            # The p-value speaks for the direction of the statistic that was compared, and the call takes that of m_sep.
            agrees = observed[at] * rows[at]["m_sep"] > 0
            rows[at].update(p_value=permutation_p_value(observed[at], null) if agrees else 1.0, n_nulls=len(null))
        shift = from_rows("shift", rows)
        calls = event_calls(shift["p_value"], shift["m_sep"], shift["reason"], self.settings.call_fdr, {})
        calls["p_value"], acts = shift["p_value"], calls["call"].isin(list(SIGNS))
        calls |= {f"{name}_pathway": values for name, values in calls.items()}
        return strongest_first(shift.assign(**calls, acts=acts, basis=np.where(acts, "targets", ""))), nulls

    def learned(self) -> dict[str, pd.DataFrame]:
        return {"shift_evidence_tables": evidence_frame(self.data.tables)}
