"""The default ranking as the model of a result."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.parameters import ARTEFACTS, PROFILES
from focalshift.drivers.copy_number.parameters import KNOWLEDGE, PEAKS, TARGETS
from focalshift.drivers.fusions.parameters import PARAMETERS as FUSIONS
from focalshift.drivers.models import Calls, Shared, Tables
from focalshift.drivers.mutations.parameters import PARAMETERS as MUTATIONS
from focalshift.drivers.ranking import explain, roles
from focalshift.drivers.ranking.fit import fit_ranking
from focalshift.drivers.ranking.parameters import RANKING, ROLES
from focalshift.drivers.ranking.stability import with_stability
from focalshift.drivers.ranking.tables import default_tables
from focalshift.drivers.settings import DriverSettings
from focalshift.execution.executor import Executor

PARAMETERS: dict[str, Any] = {
    "ranking": RANKING,
    "roles": ROLES,
    **MUTATIONS,
    "profiles": PROFILES,
    "copy_number_artefacts": ARTEFACTS,
    "peaks": PEAKS,
    "targets": TARGETS,
    "known_targets": KNOWLEDGE,
    "fusions": FUSIONS,
}
COPY_EVENTS = {"gain": "amp", "loss": "del"}


class DefaultModel:
    def rank(
        self, cohort: Cohort, shared: Shared, settings: DriverSettings, executor: Executor, calls: Calls
    ) -> Tables:
        executor.meanwhile.append(shared)
        fit = fit_ranking(cohort, settings, executor)
        tables = default_tables(fit, cohort, settings) | {"lesions": cohort.lesions}
        ranking, knowledge = (fit.blind, None) if settings.blind else (fit.informed, fit.knowledge)
        with executor.beside(partial(calls, tables, knowledge)) as called:
            drivers = with_stability(tables["drivers"], ranking, cohort, settings, executor)
            return tables | called() | {"drivers": drivers}

    def parameters(self) -> dict[str, dict[str, object]]:
        return {name: asdict(parameters) for name, parameters in PARAMETERS.items()}

    def peaks(self, tables: Tables) -> pd.DataFrame:
        return tables["peaks"][tables["peaks"].significant]

    def candidate_events(self, tables: Tables, *, sequenced: bool) -> tuple[str, ...]:
        """The leading genes' mutations, the probable targets of peaks, and the leader of a peak without a target."""
        drivers, peaks = tables["drivers"], self.peaks(tables)
        top = drivers[(drivers["rank"] <= RANKING.leading_genes) | (drivers.q_value < RANKING.plausible_q)]
        targets, open_peaks = top[top.peak_probability >= 0.5], peaks[peaks.targets == ""]
        aimed = zip([*targets.gene, *open_peaks.leader], [*targets.peak_kind, *open_peaks.kind], strict=True)
        fused = top.gene[top.fusion_probability >= 0.5] + ":fusion"
        return (*top.gene[top.n_mutated > 0], *fused, *(f"{gene}:{COPY_EVENTS[kind]}" for gene, kind in aimed))

    def with_shift(self, drivers: pd.DataFrame, shift: pd.DataFrame) -> pd.DataFrame:
        return roles.with_shift(drivers, shift)

    def explain(self, gene: str, tables: Tables) -> Iterator[str]:
        return explain.explain(gene, tables)
