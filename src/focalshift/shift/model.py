"""What the paper's model and the default have in common, and what is asked of each."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.errors import FocalshiftError
from focalshift.execution.executor import Executor
from focalshift.pathway.model import Pathway
from focalshift.pathway.neighbourhood import ACTIVE, MRNA, Neighbourhood, Wiring
from focalshift.shift.events.alterations import KINDS, Alterations
from focalshift.shift.events.choice import choose_events
from focalshift.shift.events.event import Event
from focalshift.shift.runs.observations import Observations
from focalshift.shift.runs.runs import Run, Runs
from focalshift.shift.settings import ShiftSettings

FEWEST_TARGETS = 3
FEWEST_CONTROLS = 10


@dataclass(frozen=True)
class Scored:
    """`row` is the event's part of the shift table, and `tumours` holds the columns of shift_samples.

    `null` is the decoys' m_sep, and empty in the paper's model, whose nulls are drawn later.
    Once an event is known to act, it may get `revised` columns of its row, and its part of further `tables`.
    """

    row: dict[str, Any]
    neighbourhood: Neighbourhood | None = None
    tumours: dict[str, np.ndarray] = field(default_factory=dict)
    null: np.ndarray = field(default_factory=lambda: np.empty(0))
    co_drivers: list[tuple[str, str]] = field(default_factory=list)
    revised: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)


class ShiftModel(ABC):
    """A model fitted to the tumours with expression. `gene_of` is each entity's place among the measured genes."""

    run: type[Run]
    events_in_task = 1
    set_aside_by: tuple[str, ...] = KINDS  # the alterations of an event's genes that no control may have
    acting_tables: tuple[str, ...] = ()  # those to which `characterised` gives rows

    def __init__(self, cohort: Cohort, pathway: Pathway, settings: ShiftSettings, executor: Executor) -> None:
        if cohort.expression is None:
            raise FocalshiftError("Gain and loss are read from expression, and none was given. Give expression.")
        self.settings, self.wiring, tumours = settings, Wiring(pathway), cohort.expression.columns
        self.expression = cohort.expression
        self._expression_row = {gene: row for row, gene in enumerate(cohort.expression.index.tolist())}
        self.samples, self.names = tumours.to_numpy(object), self.wiring.names.to_numpy(object)
        self.entity = {name: number for number, name in enumerate(self.names)}
        self.alterations = Alterations(cohort, tumours, settings)
        self.events = choose_events(cohort, self.alterations, settings, self.set_aside_by)
        self.remembered: dict[int, Scored] = {}  # by position; a task that finds none here scores the event again
        # With fewer tumours no event can be tested, and there is nothing to learn.
        self.fitted = len(tumours) >= settings.fewest_altered + FEWEST_CONTROLS
        if not self.fitted:
            return
        self.data = self.observe(cohort, executor)
        self.gene_of = self.data.genes.get_indexer(self.wiring.names)
        self.measured = self.data.measured(self.wiring.names)

    @abstractmethod
    def observe(self, cohort: Cohort, executor: Executor) -> Observations:
        """The evidence for the two runs, after learning what all events share."""

    @abstractmethod
    def neighbourhood(self, event: Event, k: float) -> Neighbourhood: ...

    @abstractmethod
    def shift(self, event: Event, row: dict[str, Any]) -> Scored:
        """Add the shift to the event's row, or raise UntestableError."""

    @abstractmethod
    def test(self, events: Sequence[Event]) -> list[Scored]:
        """All the evidence on each of up to `events_in_task` events. That of one does not depend on the others."""

    @abstractmethod
    def calls(self, rows: list[dict[str, Any]], executor: Executor) -> tuple[pd.DataFrame, dict[int, np.ndarray]]:
        """The shift table, strongest first and indexed by the events' positions, and any nulls drawn for them."""

    def characterised(self, event: Event, scored: Scored, call: str) -> Scored:
        """What more can be said of an event that acts."""
        return scored

    def learned(self) -> dict[str, pd.DataFrame]:
        """What was learned, as tables of the result."""
        return {}

    def event(self, position: int) -> Event:
        """One of `events`, less the tumours with too little evidence, whose shift of 0 would pass for a normal one.

        A tumour needs the gene's measured activity, or half as much of its targets' squared weight as any has.
        """
        event = self.events[position]
        if not self.fitted or not self.data.missing or event.gene not in self.entity:
            return event
        neighbourhood, gene = self.neighbourhood(event, self.settings.most_proteins), self.entity[event.gene]
        read = np.zeros(len(self.samples), bool)
        if neighbourhood.transcribed >= FEWEST_TARGETS:
            targets = neighbourhood.targets
            weights = np.ones(len(targets.neighbours)) if targets.weights is None else targets.weights**2
            seen = weights @ ~np.isnan(self.data.at(MRNA, self.gene_of[targets.neighbours]))
            read |= 2 * seen >= seen.max()
        if self.measured[ACTIVE, gene]:
            read |= ~np.isnan(self.data.at(ACTIVE, self.gene_of[[gene]])[0])
        return event.within(read) if read.any() else event

    def own_expression(self, events: Sequence[Event]) -> np.ndarray:
        """Events by tumours: the expression of each one's gene, as it was given, or NaN."""
        rows = np.array([self._expression_row.get(event.gene, -1) for event in events])
        return np.where(rows[:, None] >= 0, self.expression.to_numpy()[rows].astype(float, order="C"), np.nan)

    def runs(self, event: Event, neighbourhood: Neighbourhood | None = None) -> Runs:
        """By default in the neighbourhood of the settings' k."""
        neighbourhood = neighbourhood or self.neighbourhood(event, self.settings.most_proteins)
        sides = neighbourhood.regulators, neighbourhood.targets
        return Runs(self.entity[event.gene], *(self.run(side, self.data, self.gene_of) for side in sides))
