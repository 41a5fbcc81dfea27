"""The verbs. Each mirrors a command, and imports what it needs only when it is called."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from focalshift.activity.settings import ActivitySettings
from focalshift.associations.settings import AssociationSettings, ClinicalSheets
from focalshift.drivers.settings import DriverSettings
from focalshift.execution.settings import Execution, allocated_cpus
from focalshift.inputs.settings import Inputs
from focalshift.options import PathLike
from focalshift.pathway.settings import Network
from focalshift.patients.settings import AnnotationSettings
from focalshift.shift.settings import ShiftSettings
from focalshift.signatures import sort_options, takes

if TYPE_CHECKING:
    from focalshift.pipeline import Job
    from focalshift.results.results import Results


@takes(Inputs, Network, DriverSettings, ShiftSettings, AssociationSettings, Execution)
def run(**options: Any) -> "Results":
    """Rank the drivers, test their function and their associations where the inputs allow, and write the report."""
    return _run(options, simulated=False)


def demo(*, out: PathLike | None = None, tumours: int = 200, seed: int = 0, threads: int | None = None) -> "Results":
    """`run` on a simulated cohort with planted drivers."""
    from focalshift.simulation.cohort import simulate

    simulation = simulate(tumours=tumours, seed=seed)
    return _run({**simulation.inputs, "out": out, "seed": seed, "threads": threads}, simulated=True)


def _run(options: dict[str, Any], simulated: bool) -> "Results":
    inputs, network, drivers, shift, associations, execution = sort_options(run, options)
    from focalshift.pipeline import Job

    job = Job(inputs, execution, network, drivers=drivers, shift=shift, associations=associations, simulated=simulated)
    return _execute(job)


@takes(Inputs, DriverSettings, Execution)
def find_drivers(**options: Any) -> "Results":
    """Rank genes from mutations, copy number and fusions."""
    inputs, settings, execution = sort_options(find_drivers, options)
    from focalshift.pipeline import Job

    return _execute(Job(inputs, execution, drivers=settings))


@takes(Inputs, Network, ShiftSettings, Execution)
def score_shift(**options: Any) -> "Results":
    """Call gain or loss of function from expression, for each gene and in each tumour."""
    inputs, network, settings, execution = sort_options(score_shift, options)
    from focalshift.pipeline import Job

    return _execute(Job(inputs, execution, network, shift=settings))


@takes(Inputs, Network, ActivitySettings, Execution)
def infer_activity(**options: Any) -> "Results":
    """Infer the activity of every pathway entity in every tumour."""
    inputs, network, settings, execution = sort_options(infer_activity, options)
    from focalshift.pipeline import Job

    return _execute(Job(inputs, execution, network, activity=settings))


@takes(Inputs, AnnotationSettings)
def annotate(**options: Any) -> "Results":
    """Call the drivers and passengers of new tumours, one or many, from the atlas or against an earlier result."""
    inputs, settings = sort_options(annotate, options)
    from focalshift.annotation import annotate as annotate_tumours

    return annotate_tumours(inputs, settings, _write_report)


@takes(AssociationSettings, ClinicalSheets)
def associate(results: "Results | PathLike", **options: Any) -> "Results":
    """Test a result's drivers for exclusivity, for differences between groups, and against survival."""
    settings, sheets = sort_options(associate, options)
    from focalshift.pipeline import associate_in, with_associations
    from focalshift.results.results import Results

    if isinstance(results, Results):
        return with_associations(results, settings, sheets.samples)
    return associate_in(results, settings, sheets.samples, _write_report)


@takes(Inputs)
def check(**options: Any) -> dict[str, Any]:
    """Read the inputs, and say what was understood, matched and repaired."""
    (inputs,) = sort_options(check, options)
    from focalshift.inputs.check import check as check_inputs

    return check_inputs(inputs, allocated_cpus())


def explain(gene: str, results: "Results | PathLike") -> str:
    """The evidence for a gene, or why it is absent. In its place may stand a patient, or a variant: EGFR:L858R."""
    from focalshift.explanation import explain as explain_in
    from focalshift.results.folder import open_results
    from focalshift.results.results import Results

    return explain_in(gene, results if isinstance(results, Results) else open_results(results))


def write_report(folder: PathLike, *, png: bool = False) -> Path:
    """Build the report, figures and exports of a result folder. Returns the report's path."""
    from focalshift.results.folder import REPORT, redecorate

    return redecorate(folder, partial(_write_report, png=png)) / REPORT


def _execute(job: "Job") -> "Results":
    from focalshift.pipeline import execute

    return execute(
        job, partial(_write_report, threads=job.execution.threads), partial(import_module, "focalshift.report.write")
    )


def _write_report(results: "Results", folder: Path, *, png: bool = False, threads: int | None = None) -> None:
    from focalshift.report.write import write_report as write

    write(results, folder, png=png, threads=threads)
