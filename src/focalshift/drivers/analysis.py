"""The driver analysis, from a cohort to its tables."""

from functools import cache

from focalshift.cohort.cohort import Cohort
from focalshift.drivers.agreement import agreement
from focalshift.drivers.copy_number.arms import arm_events
from focalshift.drivers.models import Calls, Tables, model_named
from focalshift.drivers.mutcomfocal.tables import published_tables, scored_segments
from focalshift.drivers.settings import DriverSettings
from focalshift.errors import FocalshiftError
from focalshift.execution.executor import Executor
from focalshift.inputs.peers import read_peer
from focalshift.options import listed


def analyse(cohort: Cohort, settings: DriverSettings, executor: Executor, calls: Calls = lambda *_: {}) -> Tables:
    """The tables of `docs/columns-drivers.md`. The paper's scores are computed under either model."""
    given = cohort.segments, cohort.copy_number, cohort.mutations, cohort.fusions, settings.lesions
    if all(table is None for table in given):
        raise FocalshiftError(
            "Drivers are ranked from alterations. Give --segments, --copy-number, --mutations or --fusions."
        )
    peers = [read_peer(source) for source in listed(settings.compare)]

    @cache
    def shared() -> Tables:
        published = published_tables(cohort, scored_segments(cohort, cohort.profiles), settings)
        return published | {"arms": arm_events(cohort.profiles, cohort.build)}

    if settings.prior is not None or settings.lesions is not None:
        shared()  # so that a fault in those files shows before the long steps
    model = model_named(settings.model)
    tables = model.rank(cohort, shared, settings, executor, calls) | shared()
    if peers:
        tables["agreement"] = agreement(peers, tables["drivers"], model.peaks(tables))
    return tables
