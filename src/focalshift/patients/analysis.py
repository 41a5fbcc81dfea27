"""The calls for a ranked cohort's own tumours, and for new ones."""

from collections.abc import Mapping

import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.drivers.knowledge import Knowledge, gather_knowledge
from focalshift.drivers.settings import DriverSettings
from focalshift.errors import FocalshiftError
from focalshift.patients.calls import call_alterations
from focalshift.patients.genes import Ranked
from focalshift.patients.settings import AnnotationSettings

Tables = Mapping[str, pd.DataFrame]


def call_cohort(cohort: Cohort, ranking: Tables, knowledge: Knowledge | None) -> dict[str, pd.DataFrame]:
    """`ranking` is the default model's tables for this cohort."""
    ranked = Ranked(
        ranking["drivers"].set_index("gene"), ranking["peaks"], cohort.alterations, cohort.mutations, own=True
    )
    return call_alterations(cohort, knowledge, ranked)


def annotate(cohort: Cohort, earlier: Tables, settings: AnnotationSettings) -> dict[str, pd.DataFrame]:
    """`earlier` is the tables of the result to compare with; there may be none."""
    tables = _placed(cohort, earlier)
    if all(given is None for given in (cohort.mutations, cohort.segments, cohort.copy_number, cohort.fusions)):
        if not tables:
            raise FocalshiftError(
                "There is nothing to annotate. Give --mutations, --segments, --copy-number or --fusions; "
                "or --expression, with --against a result of shift or activity."
            )
        return tables
    ranked = None
    if "drivers" in earlier:
        mutations = earlier.get("cohort_mutations")
        if mutations is not None:
            mutations = mutations.astype({"position": float, "residue": float})
        ranked = Ranked(
            earlier["drivers"].set_index("gene"), earlier["peaks"], earlier["alterations"], mutations, own=False
        )
    knowledge = gather_knowledge(cohort, DriverSettings(known_genes=settings.known_genes, leave_out=settings.leave_out))
    if cohort.segments is not None or cohort.copy_number is not None:
        tables["lesions"] = cohort.lesions
    return call_alterations(cohort, knowledge, ranked) | tables


def _placed(cohort: Cohort, earlier: Tables) -> dict[str, pd.DataFrame]:
    """The tumours' expression on what the earlier cohort learned. Either step refuses another platform."""
    tables = {}
    if cohort.expression is not None and "shift_model_platform" in earlier:
        from focalshift.shift.placement import place_shift

        tables["placed_shift"] = place_shift(earlier, cohort)
    if cohort.expression is not None and "activity_model_platform" in earlier:
        from focalshift.activity.placement import place_activity

        tables["placed_activity"] = place_activity(earlier, cohort)
    return tables
