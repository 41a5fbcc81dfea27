"""A result of an earlier format, as this release would have laid it out. The folder itself is never changed."""

import pandas as pd

from focalshift.cohort.alterations import alteration_table
from focalshift.cohort.coverage import PANEL_COLUMNS, Coverage, no_panels
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.results.results import Results
from focalshift.results.tsv import plain


def migrated(results: Results) -> Results:
    return _from_format_1(results) if results.record["format_version"] == 1 else results


def _from_format_1(results: Results) -> Results:
    """It has no panels, fusions or table of alterations, and its default ranking is blind."""
    tables = dict(results.tables)
    unnamed = dict.fromkeys(PANEL_COLUMNS.values(), "")
    tables["cohort_samples"] = results.cohort_samples.assign(has_fusions=False, **unnamed)
    if "cohort_mutations" in tables:
        tables["cohort_mutations"] = results.cohort_mutations.assign(site="")
    if "lesions" in tables:
        tables["lesions"] = results.lesions.assign(height=results.lesions.amplitude.abs() * results.lesions.focal)
    if "peaks" in tables:
        tables["peaks"] = _named_peaks(results.peaks, results.drivers)
    alterations = alteration_table(
        mutations=tables.get("cohort_mutations"),
        lesions=tables.get("lesions"),
        fusions=None,
        genes=results.cohort_genes.set_index("gene"),
        coverage=Coverage(tables["cohort_samples"].set_index("sample"), no_panels()),
    )
    return Results(tables | {"alterations": plain(alterations)}, results.record)


def _named_peaks(peaks: pd.DataFrame, drivers: pd.DataFrame) -> pd.DataFrame:
    called = peaks.leader.isin(drivers.gene[drivers.q_value < SIGNIFICANT]) & (peaks.leader_probability > 0.5)
    return peaks.assign(
        name=peaks.cytoband + " " + peaks.kind,
        significant=peaks.adjusted_p < SIGNIFICANT,
        targets=peaks.leader.where(called, ""),
        grounds="",
    )
