"""The order of the steps: read, analyse, record, write. An analysis is imported only if it runs."""

import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pandas as pd
from threadpoolctl import threadpool_limits

from focalshift.activity.settings import ActivitySettings
from focalshift.associations.settings import AssociationSettings, ClinicalSheets
from focalshift.cohort.cohort import Cohort
from focalshift.drivers.models import model_named
from focalshift.drivers.settings import DriverSettings
from focalshift.errors import FocalshiftError
from focalshift.execution.checkpoints import Checkpoints
from focalshift.execution.cluster import ClusterExecutor
from focalshift.execution.executor import Executor
from focalshift.execution.settings import Execution, allocated_cpus
from focalshift.inputs.settings import Inputs
from focalshift.inputs.summary import describe
from focalshift.options import PathLike, Sources
from focalshift.pathway.load import load_pathway
from focalshift.pathway.settings import Network
from focalshift.patients.parameters import PARAMETERS as CALL_PARAMETERS
from focalshift.progress import log
from focalshift.results.folder import REPORT, Decorate, claimed, open_results
from focalshift.results.joining import joined, kept_analyses
from focalshift.results.record import cohort_tables, new_record, stated
from focalshift.results.results import Results
from focalshift.results.tsv import plain
from focalshift.shift.settings import ShiftSettings

if TYPE_CHECKING:
    from focalshift.drivers.knowledge import Knowledge

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Job:
    """The analyses that have settings are run. With both drivers and shift, each informs the other."""

    inputs: Inputs
    execution: Execution
    network: Network = field(default_factory=Network)
    drivers: DriverSettings | None = None
    shift: ShiftSettings | None = None
    activity: ActivitySettings | None = None
    associations: AssociationSettings | None = None
    simulated: bool = False


def execute(job: Job, write_report: Decorate, load_report: Callable[[], object]) -> Results:
    """Run a job. Its folder gets a report if it is a whole run, or had one that would now be out of date.

    `load_report` imports what the report needs, and may be called early.
    """
    from focalshift.inputs.assemble import read_cohort

    cohort = read_cohort(job.inputs, threads=job.execution.cores)
    if job.drivers:
        cohort = replace(cohort, threshold=job.drivers.lesion_threshold)
    log.info("%s", describe(cohort.summary | {"warnings": []}))
    for warning in cohort.summary["warnings"]:
        log.warning("%s", warning)
    if job.drivers and job.drivers.model == "default" and len(cohort.samples) == 1:
        log.warning("One tumour shows no recurrence, so its genes cannot be ranked. For its drivers, use annotate.")
    if job.associations:
        from focalshift.associations.analysis import check

        check(cohort_tables(cohort)["cohort_samples"].set_index("sample"), cohort.genes.index, job.associations)
    settings = {name: getattr(job, name) for name in ("drivers", "shift", "activity")}
    analyses = {name: {"settings": stated(given)} for name, given in settings.items() if given}
    record = new_record(cohort, analyses, simulated=job.simulated)
    if job.execution.out is None:
        return _analyse(job, cohort, record, None, [])
    with claimed(job.execution.out) as folder:
        if folder.earlier and "annotate" in folder.earlier["analyses"]:
            raise FocalshiftError(f"{folder.path} holds a result of annotate. Choose another folder.")
        kept = kept_analyses(folder.earlier, record, folder.path)
        reported = (job.drivers and job.shift) or (folder.earlier and REPORT in folder.earlier["files"])
        checkpoints = Checkpoints(folder.tasks, [record, stated(job.network)])
        results = _analyse(job, cohort, record, checkpoints, [load_report] if reported else [])
        del cohort  # the report needs the memory
        unchanged = set()
        if kept:
            earlier = open_results(folder.path)
            results = joined(earlier, results, kept)
            unchanged = {name for name, table in earlier.tables.items() if results.tables.get(name) is table}
        folder.publish(results, unchanged, write_report if reported else None, job.execution.cores)
        shutil.rmtree(folder.tasks)
    return results


def _analyse(
    job: Job,
    cohort: Cohort,
    record: dict[str, Any],
    checkpoints: Checkpoints | None,
    meanwhile: list[Callable[[], object]],
) -> Results:
    execution = job.execution
    executor = (
        ClusterExecutor(execution.scheduler, checkpoints)
        if execution.scheduler
        else Executor(execution.cores, checkpoints)
    )
    executor.meanwhile += meanwhile
    # BLAS rounds differently on different numbers of threads. SciPy has its own, loaded here to be limited too.
    if cohort.expression is not None or job.activity:
        import_module("scipy.linalg")
    with closing(executor), threadpool_limits(1):
        made, facts = _steps(job, cohort, executor)
    analyses = {name: record["analyses"][name] | facts.get(name, {}) | {"tables": list(made[name])} for name in made}
    tables = {name: table for group in (*made.values(), cohort_tables(cohort)) for name, table in group.items()}
    if job.drivers or job.shift:
        tables.setdefault("alterations", cohort.alterations)
    results = Results({name: plain(table) for name, table in tables.items()}, record | {"analyses": analyses})
    return with_associations(results, job.associations) if job.associations else results


def with_associations(results: Results, settings: AssociationSettings, sheets: Sources | None = None) -> Results:
    """The result with these associations in place of any that it had."""
    from focalshift.associations.analysis import analyse

    outdated = results.record["analyses"].get("associations", {"tables": []})["tables"]
    tables = {name: table for name, table in results.tables.items() if name not in outdated}
    with threadpool_limits(1):
        made = {name: plain(table) for name, table in analyse(tables, results.coverage, settings, sheets).items()}
    said = {"settings": stated(settings) | stated(ClinicalSheets(samples=sheets)), "tables": list(made)}
    return Results(tables | made, results.record | {"analyses": results.record["analyses"] | {"associations": said}})


def associate_in(
    path: PathLike, settings: AssociationSettings, sheets: Sources | None, write_report: Decorate
) -> Results:
    """Add associations to a result folder, and bring its report up to date."""
    with claimed(path) as folder:
        earlier = open_results(folder.path)
        results, written = with_associations(earlier, settings, sheets), folder.earlier or {}
        unchanged = {name for name in written["layouts"] if results.tables.get(name) is earlier.tables[name]}
        folder.publish(results, unchanged, write_report if REPORT in written["files"] else None, allocated_cpus())
    return results


def _steps(job: Job, cohort: Cohort, executor: Executor) -> tuple[dict[str, Tables], dict[str, dict[str, Any]]]:
    """Each analysis's tables, and what the record should say of it beyond its settings."""
    made: dict[str, Tables] = {}
    shift = job.shift if job.shift and (not job.drivers or _can_shift(cohort, job.shift)) else None
    pathway = load_pathway(job.network.pathway, cohort.genes.index) if shift or job.activity else None
    if job.drivers:
        from focalshift.drivers.analysis import analyse as rank_drivers

        model = model_named(job.drivers.model)
        if shift:
            executor.meanwhile.append(partial(import_module, "focalshift.shift.analysis"))
        made["drivers"] = rank_drivers(cohort, job.drivers, executor, partial(_call_tumours, cohort))
        if shift and not shift.genes:
            events = model.candidate_events(made["drivers"], sequenced=cohort.mutations is not None)
            shift = replace(shift, genes=events) if events or shift.events is not None else None
    if shift and pathway:
        from focalshift.shift.analysis import analyse as score_shift

        made["shift"] = score_shift(cohort, pathway, shift, executor)
        if job.drivers:
            made["drivers"]["drivers"] = model.with_shift(made["drivers"]["drivers"], made["shift"]["shift"])
    if job.activity and pathway:
        from focalshift.activity.analysis import analyse as infer_activity

        made["activity"] = infer_activity(cohort, pathway, job.activity, executor)
    network = {"pathway": stated(job.network)["pathway"], "network": pathway.summary} if pathway else {}
    calls = {"calls": asdict(CALL_PARAMETERS)} if "patients" in made.get("drivers", {}) else {}
    fixed = {"parameters": model.parameters() | calls} if job.drivers else {}
    return made, {"drivers": fixed, "shift": network, "activity": network}


def _call_tumours(cohort: Cohort, ranking: Tables, knowledge: "Knowledge | None") -> Tables:
    from focalshift.patients.analysis import call_cohort

    return call_cohort(cohort, ranking, knowledge)


def _can_shift(cohort: Cohort, settings: ShiftSettings) -> bool:
    samples = cohort.samples
    typed = samples.has_mutations | samples.has_segments | samples.has_copy_number | samples.has_fusions
    both = int((samples.has_expression & typed).sum())
    if samples.has_expression.any() and both < 2 * settings.fewest_altered:
        log.warning(
            "%s both expression and alterations, so gain and loss of function are not tested.",
            {0: "No tumour has", 1: "Only one tumour has"}.get(both, f"Only {both} tumours have"),
        )
    return both >= 2 * settings.fewest_altered
