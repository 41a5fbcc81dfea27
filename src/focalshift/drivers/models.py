"""The paper's model and the default one, behind one interface."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol

import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.drivers.settings import DriverSettings
from focalshift.execution.executor import Executor

if TYPE_CHECKING:
    from focalshift.drivers.knowledge import Knowledge

Tables = dict[str, pd.DataFrame]
# Gives the tables that both models have, such as the paper's scores. They are made once.
Shared = Callable[[], Tables]
# From a ranking with probabilities, and its knowledge unless it is blind, to the tables of single tumours.
Calls = Callable[[Tables, "Knowledge | None"], Tables]


class Model(Protocol):
    def rank(
        self, cohort: Cohort, shared: Shared, settings: DriverSettings, executor: Executor, calls: Calls
    ) -> Tables:
        """`drivers`, `lesions` the model's own tables, and those of `calls`."""

    def parameters(self) -> dict[str, dict[str, object]]:
        """The model's fixed numbers, for `run.json`."""

    def peaks(self, tables: Tables) -> pd.DataFrame:
        """The regions that it finds: `kind`, `cytoband`, `leader` and `genes`."""

    def candidate_events(self, tables: Tables, *, sequenced: bool) -> tuple[str, ...]:
        """What a whole run tests for gain or loss of function."""

    def with_shift(self, drivers: pd.DataFrame, shift: pd.DataFrame) -> pd.DataFrame:
        """The ranking with `role_pathway` filled."""

    def explain(self, gene: str, tables: Tables) -> Iterator[str]:
        """An annotated gene's rank and evidence in words, or why it is not ranked."""


def model_named(name: str) -> Model:
    """Each is imported only when it is asked for."""
    if name == "paper":
        from focalshift.drivers.mutcomfocal.model import PaperModel

        return PaperModel()
    from focalshift.drivers.ranking.model import DefaultModel

    return DefaultModel()
