"""What the paper's model and the default have in common, and what is asked of each."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.errors import FocalshiftError
from focalshift.execution.executor import Executor
from focalshift.pathway.model import Pathway
from focalshift.pathway.neighbourhood import ACTIVE, MRNA, Neighbourhood, Wiring
from focalshift.shift.events.alterations import KINDS, Alterations
from focalshift.shift.events.choice import choose_events
from focalshift.shift.events.event import Event
from focalshift.shift.runs.observations import Observations
from focalshift.shift.runs.runs import Runs
from focalshift.shift.settings import ShiftSettings

FEWEST_TARGETS = 3
FEWEST_CONTROLS = 10


@dataclass(frozen=True)
class Scored:
    """`row` is the event's part of the shift table, and `tumours` holds the columns of shift_samples.

    `null` is the decoys' m_sep, and empty in the paper's model, whose nulls are drawn later.
    Once an event is known to act, it may get `revised` columns of its row, and rows of further `tables`.
    """

    row: dict[str, Any]
    neighbourhood: Neighbourhood | None = None
    tumours: dict[str, np.ndarray] = field(default_factory=dict)
    null: np.ndarray = field(default_factory=lambda: np.empty(0))
    co_drivers: list[tuple[str, str]] = field(default_factory=list)
    revised: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


class ShiftModel(ABC):
    """A model fitted to the tumours with expression. `gene_of` is each entity's place among the measured genes."""

    tumour_events_in_task = 30_000
    set_aside_by: tuple[str, ...] = KINDS  # the alterations of an event's genes that no control may have
    acting_tables: tuple[str, ...] = ()  # those to which `characterised` gives rows

    def __init__(self, cohort: Cohort, pathway: Pathway, settings: ShiftSettings, executor: Executor) -> None:
        if cohort.expression is None:
            raise FocalshiftError("Gain and loss are read from expression, and none was given. Give expression.")
        self.settings, self.wiring, tumours = settings, Wiring(pathway), cohort.expression.columns
        self.expression = cohort.expression
        self.samples, self.names = tumours.to_numpy(object), self.wiring.names.to_numpy(object)
        self.entity = {name: number for number, name in enumerate(self.names)}
        copy_number = gene_copy_number(cohort)
        if not (expressed := tumours.get_indexer(copy_number.columns) >= 0).all():
            copy_number = copy_number.loc[:, expressed]
        self.alterations = Alterations(cohort, tumours, copy_number, settings)
        self.events = choose_events(cohort, self.alterations, settings, self.set_aside_by)
        # With fewer tumours no event can be tested, and there is nothing to learn.
        self.fitted = len(tumours) >= settings.fewest_altered + FEWEST_CONTROLS
        if not self.fitted:
            return
        self.data = self.fit(cohort, copy_number, executor)
        self.gene_of = self.data.genes.get_indexer(self.wiring.names)
        self.measured = self.data.measured(self.wiring.names)
        self._complete = not np.isnan(self.data.values[:-1].sum())

    @abstractmethod
    def fit(self, cohort: Cohort, copy_number: pd.DataFrame, executor: Executor) -> Observations:
        """Learn what all events share."""

    @abstractmethod
    def neighbourhood(self, event: Event, k: float) -> Neighbourhood: ...

    @abstractmethod
    def test(self, event: Event, row: dict[str, Any]) -> Scored:
        """Add to the event's row, or raise UntestableError."""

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
        if not self.fitted or self._complete or event.gene not in self.entity:
            return event
        neighbourhood, gene = self.neighbourhood(event, self.settings.most_proteins), self.entity[event.gene]
        read = np.zeros(len(self.samples), bool)
        if neighbourhood.transcribed >= FEWEST_TARGETS:
            targets = neighbourhood.targets
            weights = np.ones(len(targets.neighbours)) if targets.weights is None else targets.weights**2
            seen = weights @ self.data.known(MRNA, self.gene_of[targets.neighbours])
            read |= 2 * seen >= seen.max()
        if self.measured[ACTIVE, gene]:
            read |= self.data.known(ACTIVE, self.gene_of[gene])
        return event.within(read) if read.any() else event

    def runs(self, event: Event, k: float | None = None) -> Runs:
        neighbourhood = self.neighbourhood(event, self.settings.most_proteins if k is None else k)
        return Runs(self.entity[event.gene], neighbourhood, self.data, self.gene_of)
