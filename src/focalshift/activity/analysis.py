"""From a cohort and a pathway to the level of every entity in every tumour."""

import numpy as np
import pandas as pd

from focalshift.activity import tables
from focalshift.activity.graded import fit_default
from focalshift.activity.measurements import collect
from focalshift.activity.model import levels
from focalshift.activity.paper import fit_paper
from focalshift.activity.settings import ActivitySettings
from focalshift.activity.significance import null_levels, p_values
from focalshift.cohort.cohort import Cohort
from focalshift.execution.executor import Executor
from focalshift.pathway.model import Pathway
from focalshift.progress import log

# Log odds under this change the odds by less than 1%.
NEGLIGIBLE = 0.01


def analyse(
    cohort: Cohort, pathway: Pathway, settings: ActivitySettings, executor: Executor
) -> dict[str, pd.DataFrame]:
    """A level is NaN in a tumour that did not converge, and wherever no measurement bears on it."""
    data = collect(cohort, pathway, settings, executor.threads)
    paper = settings.model == "paper"
    if paper:
        fit = fit_paper(data, pathway, settings.evidence_tables, executor)
    else:
        fit = fit_default(data, pathway, testing=settings.permutations > 0, threads=executor.threads)
    inferred, informed = levels(fit.model, executor, "Inferring activity")
    if not paper:
        unseen = _unmoved(inferred.values, data.measured(pathway).any(axis=1).to_numpy())
        inferred.values[unseen], informed[unseen] = np.nan, False
    columns = tables.column_names(data.tumours)
    made = {
        "activity": tables.matrix(inferred.values, pathway, columns),
        "activity_samples": tables.samples(cohort.samples.index, columns, data, pathway, inferred),
        "activity_entities": tables.entities(pathway, data, inferred.values, informed),
        "activity_coverage": tables.coverage(pathway, data),
        **fit.tables,
    }
    _announce(made)
    if settings.permutations and (model := fit.tested):
        tested = (inferred if model is fit.model else levels(model, executor, "Testing activity")[0]).values
        p = p_values(tested, null_levels(model, settings.permutations, settings.seed, executor))
        p[np.isnan(inferred.values)] = np.nan
        made["activity_p_values"] = tables.matrix(p, pathway, columns)
        made["activity_significance"] = tables.significance(pathway, tested, p)
    return made


def _unmoved(log_odds: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """The entities that are not measured, and so far from any that is that they hardly move in any tumour."""
    return (
        ~measured & (np.fmax.reduce(log_odds, axis=1) < NEGLIGIBLE) & (np.fmin.reduce(log_odds, axis=1) > -NEGLIGIBLE)
    )


def _announce(made: dict[str, pd.DataFrame]) -> None:
    for row in made["activity_coverage"].to_dict("records"):
        log.info("Activity: %s covers %d of %d proteins", row["data"].replace("_", " "), row["shared"], row["proteins"])
    if unreached := (made["activity_entities"]["evidence"] == "none").sum():
        log.info("Activity: no measurement bears on %d entities, which are left empty", unreached)
    statuses = made["activity_samples"]["status"]
    for status, count in statuses[statuses != "converged"].value_counts().sort_index().items():
        log.warning("%d of %d tumours have no levels: %s. See activity_samples.tsv.", count, len(statuses), status)
