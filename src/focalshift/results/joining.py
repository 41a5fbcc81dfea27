"""How a new analysis joins those already in its folder."""

from pathlib import Path
from typing import Any

from focalshift.errors import FocalshiftError
from focalshift.inputs.reading import assay_column
from focalshift.inputs.summary import INPUTS
from focalshift.progress import log
from focalshift.results.results import Results

Record = dict[str, Any]
ALTERATION_INPUTS = ("mutations", "segments", "copy-number", "fusions")


def kept_analyses(earlier: Record | None, record: Record, folder: Path) -> list[str]:
    """Those of the folder that stay. One's inputs must include the other's, so that the folder has one cohort."""
    if earlier is None:
        return []
    kept = [name for name in earlier["analyses"] if name not in record["analyses"]]
    ranked = "drivers" in record["analyses"]
    if "associations" in kept and (ranked or "group_scores" in earlier["analyses"]["associations"]["tables"]):
        log.warning("The folder's associations rest on tables that are replaced. Run associate again.")
        kept.remove("associations")
    before, now = _checksums(earlier), _checksums(record)
    same_program = all(earlier[key] == record[key] for key in ("program", "reference"))
    # A ranking on fewer inputs would replace the one that the kept analyses were made with.
    narrowed = ranked and "drivers" in earlier["analyses"] and _unranked(earlier["analyses"]["drivers"], record)
    if kept and (narrowed or not (same_program and (before <= now or now <= before))):
        raise FocalshiftError(
            f"{folder} holds a result of {' and '.join(kept)} from "
            f"{'other inputs' if same_program else 'another version'}. Give the same inputs, or choose another folder."
        )
    return kept


def joined(earlier: Results, new: Results, kept: list[str]) -> Results:
    """The new result with the earlier one's `kept` analyses, on the fuller of their two cohorts."""
    fuller = earlier if _checksums(earlier.record) > _checksums(new.record) else new
    analyses = {name: earlier.record["analyses"][name] for name in kept}
    tables = {name: earlier.tables[name] for analysis in analyses.values() for name in analysis["tables"]} | new.tables
    tables |= {name: table for name, table in fuller.tables.items() if name.startswith("cohort_")}
    analyses |= new.record["analyses"]
    # The alterations, and so what counts as assayed, are the ranking's.
    sources = [earlier] if "drivers" in kept else [new] if "drivers" in analyses else [fuller, earlier, new]
    if source := next((each for each in sources if "alterations" in each.tables), None):
        tables["alterations"] = source.alterations
    if "drivers" in analyses:
        unread = [kind for kind in ALTERATION_INPUTS if kind not in analyses["drivers"]["inputs"]]
        had = {assay_column(kind): False for kind in unread if kind in fuller.record["inputs"]}
        tables["cohort_samples"] = fuller.cohort_samples.assign(**had)
    return Results(tables, fuller.record | {"analyses": analyses})


def _unranked(analysis: Record, record: Record) -> list[str]:
    """The inputs of alterations that an analysis had, and a record lacks."""
    return [kind for kind in ALTERATION_INPUTS if kind in analysis.get("inputs", ()) and kind not in record["inputs"]]


def _checksums(record: Record) -> set[tuple[str, ...]]:
    inputs = record["inputs"]
    return {(kind, *sorted(file["sha256"] for file in inputs[kind]["files"])) for kind in INPUTS if kind in inputs}
