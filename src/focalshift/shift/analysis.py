"""Whether each event gains or loses function, and in which tumours."""

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.errors import import_extra
from focalshift.execution.executor import Executor
from focalshift.pathway.model import Pathway
from focalshift.progress import log
from focalshift.shift.default.model import DefaultModel
from focalshift.shift.diagnostics.impact import impact_rows
from focalshift.shift.diagnostics.sweep import K_VALUES, sweep_row
from focalshift.shift.diagnostics.validation import cross_validate
from focalshift.shift.model import ShiftModel
from focalshift.shift.paper.model import PaperModel
from focalshift.shift.paper.nulls import histogram
from focalshift.shift.settings import ShiftSettings
from focalshift.shift.tables import Columns, from_columns, from_rows
from focalshift.shift.tasks import detail, summarise

# How many of the strongest events get what: these bound the tables.
DRAWN = 20
DETAILED = 100
MOST_SAMPLE_ROWS = 1_000_000


def analyse(cohort: Cohort, pathway: Pathway, settings: ShiftSettings, executor: Executor) -> dict[str, pd.DataFrame]:
    """The tables of `tables.COLUMNS` that were asked for or can be made, and those of what the model learned."""
    if settings.cross_validate:
        import_extra("sklearn.svm", "svm")
    model = (PaperModel if settings.paper else DefaultModel)(cohort, pathway, settings, executor)
    count, size = len(model.events), model.events_in_task
    parts = [range(start, min(start + size, count)) for start in range(0, count, size)]
    summaries = [summary for part in executor.map("Shift of each event", summarise, model, parts) for summary in part]
    shift, nulls = model.calls([row for row, _ in summaries], executor)
    _report(shift, settings)
    named = bool(settings.genes) or settings.events is not None
    tables = _details(model, [samples for _, samples in summaries], shift, named, nulls, executor)
    chosen = shift.index[shift["m_sep"].notna()].tolist()[: None if named else DRAWN]
    if settings.cross_validate:
        tables["shift_validation"] = from_rows("shift_validation", cross_validate(model, chosen, executor))
    if settings.sweep:
        keys = [(position, k) for position in chosen for k in K_VALUES]
        tables["shift_sweep"] = from_rows("shift_sweep", executor.map("Sweep over k", sweep_row, model, keys))
    if cohort.mutations is not None and (impact := impact_rows(cohort.mutations, tables["shift_samples"])):
        tables["shift_impact"] = from_rows("shift_impact", impact)
    return tables | (model.learned() if model.fitted else {})


def _details(
    model: ShiftModel,
    altered: list[Columns],
    shift: pd.DataFrame,
    named: bool,
    nulls: dict[int, np.ndarray],
    executor: Executor,
) -> dict[str, pd.DataFrame]:
    """Events that act come first for details, then the strongest. Any other has rows only for its altered tumours."""
    tested = shift[shift["p_value"].notna() | shift["acts"]]
    most = max(MOST_SAMPLE_ROWS // len(model.samples), DRAWN)
    first = tested.sort_values("acts", ascending=False, kind="stable")
    first = first.head(most if named else min(most, max(DETAILED, int(tested["acts"].sum()))))
    drawn = first.index[first["m_sep"].notna()][:DRAWN]
    keys = [(at, at in drawn, first["call"][at] if first["acts"][at] else None) for at in first.index.tolist()]
    details = dict(zip(first.index, executor.map("Details of the strongest events", detail, model, keys), strict=True))
    nulls = {at: nulls.get(at, found.null) for at, found in details.items()}
    parts = {
        "shift_samples": [details[at].samples if at in details else altered[at] for at in tested.index],
        "shift_neighbours": [side for found in details.values() for side in found.neighbours],
        "shift_neighbour_levels": [side for found in details.values() for side in found.levels],
        "shift_null": [histogram(model.events[at].name, null) for at, null in nulls.items() if len(null)],
    }
    for name in model.acting_tables:
        parts[name] = [found.tables[name] for found in details.values() if name in found.tables]
    revised = {at: found.revised for at, found in details.items() if found.revised}
    shift = shift.copy()
    for column in next(iter(revised.values()), ()):
        shift.loc[list(revised), column] = pd.array([row[column] for row in revised.values()], shift[column].dtype)
    return {"shift": shift.reset_index(drop=True)} | {name: from_columns(name, part) for name, part in parts.items()}


def _report(shift: pd.DataFrame, settings: ShiftSettings) -> None:
    if shift.empty:
        log.warning("No gene is altered in %d tumours with expression, so nothing was tested.", settings.fewest_altered)
    if unsettled := int((shift["n_unconverged"] > 0).sum()):
        log.warning(
            "Feedback loops kept inference from settling in some tumours of %d events: see n_unconverged.", unsettled
        )
