"""The steps of `annotate`: read new tumours, call their alterations, and write. Nothing is fitted to them."""

import tempfile
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from focalshift.errors import FocalshiftError
from focalshift.execution.settings import allocated_cpus
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs
from focalshift.inputs.study import study_files
from focalshift.inputs.summary import describe
from focalshift.options import PathLike, Sources
from focalshift.patients import analysis, maf
from focalshift.patients.parameters import PARAMETERS
from focalshift.patients.settings import AnnotationSettings
from focalshift.progress import log
from focalshift.results.folder import REPORT, Decorate, claimed, open_results, writing
from focalshift.results.record import cohort_tables, new_record, stated
from focalshift.results.results import FORMAT_VERSION, Results
from focalshift.results.tsv import plain


def annotate(inputs: Inputs, settings: AnnotationSettings, write_report: Decorate) -> Results:
    """Its folder gets a report only if it had one, which would now be out of date."""
    earlier = _earlier(settings.against)
    with ExitStack() as stack:
        folder = None if settings.out is None else stack.enter_context(claimed(settings.out))
        if folder and folder.earlier and (others := folder.earlier["analyses"].keys() - {"annotate"}):
            raise FocalshiftError(
                f"{folder.path} holds a result of {' and '.join(sorted(others))}. Choose another folder."
            )
        if settings.write_maf is not None:
            sources = _mutation_files(inputs, stack)
            places = maf.destinations(sources, Path(settings.write_maf).expanduser())
        cohort = read_cohort(inputs, every_sample=True, threads=allocated_cpus())
        # The earlier cohort's frequencies are of lesions at its own threshold.
        ranking = earlier.record["analyses"].get("drivers") if earlier else None
        if ranking and ranking["settings"]["threshold"] is not None:
            cohort = replace(cohort, threshold=ranking["settings"]["threshold"])
        log.info("%s", describe(cohort.summary | {"warnings": []}))
        for warning in cohort.summary["warnings"]:
            log.warning("%s", warning)
        with threadpool_limits(1):
            made = analysis.annotate(cohort, earlier.tables if earlier else {}, settings)
        if cohort.expression is not None and not any(name.startswith("placed_") for name in made):
            log.warning("The expression is not used: that needs --against a result of the default shift or activity.")
        said = {"settings": _stated(settings, earlier), "parameters": asdict(PARAMETERS), "tables": list(made)}
        tables = {name: plain(table) for name, table in (made | cohort_tables(cohort)).items()}
        results = Results(tables, new_record(cohort, {"annotate": said}, simulated=False))
        if folder:
            reported = folder.earlier and REPORT in folder.earlier["files"]
            folder.publish(results, set(), write_report if reported else None, allocated_cpus())
        if settings.write_maf is not None:
            with writing(settings.write_maf):
                maf.write_mafs(sources, places, cohort, made["alterations"])
    return results


def _earlier(against: Results | PathLike | None) -> Results | None:
    if against is None:
        return None
    earlier, name = (against, "The result") if isinstance(against, Results) else (open_results(against), against)
    analyses = earlier.record["analyses"].keys() & {"drivers", "shift", "activity"}
    if earlier.record["format_version"] < FORMAT_VERSION:
        why = "was written by release 0.1, which did not keep what new tumours are compared with"
    elif not analyses:
        why = "has learned nothing from its tumours"
    elif any(earlier.model(analysis) == "paper" for analysis in analyses & {"drivers"} or analyses):
        why = "is of the paper's model, which has no background to compare with"
    else:
        return earlier
    raise FocalshiftError(f"{name} {why}. Give --against a result of run or drivers with today's default model.")


def _mutation_files(inputs: Inputs, stack: ExitStack) -> Sources:
    sources = inputs.mutations
    if sources is None and inputs.study is not None:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="focalshift-")))
        sources = study_files(inputs.study, scratch, set()).inputs.get("mutations")
    if sources is None:
        raise FocalshiftError("--write-maf writes your mutations back, and there are none. Give --mutations.")
    return sources


def _stated(settings: AnnotationSettings, earlier: Results | None) -> dict[str, Any]:
    """The earlier result stands as its inputs' files. Where things were written is no part of a result."""
    said = stated(replace(settings, against=None, out=None, write_maf=None))
    del said["out"], said["write_maf"]
    if earlier is not None:
        inputs = earlier.record["inputs"]
        files = {kind: own["files"] for kind, own in inputs.items() if isinstance(own, dict) and "files" in own}
        said["against"] = {"tumours": inputs["tumours"], "analyses": list(earlier.record["analyses"]), "files": files}
    return said | {"model": "default"}
