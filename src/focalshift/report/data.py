"""The data from which the page draws its lists and each gene's and patient's view. Their size is bounded."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.cohort.alterations import MUTATION
from focalshift.cohort.coverage import PANEL_COLUMNS
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.plot import colours, findings
from focalshift.report import encoding
from focalshift.report.alterations import alteration_tables
from focalshift.report.evidence import evidence
from focalshift.report.summary import without_shift
from focalshift.report.terms import STANDINGS, TERMS
from focalshift.results.results import Results

Tables = dict[str, pd.DataFrame]

MOST_LESIONS = 120_000
MOST_SHIFTS = 100_000
MOST_LEVELS = 250_000
MOST_ENTITIES = 300
MOST_ASSOCIATIONS = 5_000
# The genes whose evidence is put in words. Beyond them there is none to speak of.
WORDED = 500
LONG, FEW_DIGITS = ("lesions", "variants", "stretches", "shifts"), 3
PAPER_SCORES = ("all", "amp_comb", "del_comb", "mut", "amp_mut", "del_mut")
OF_DRIVERS = (
    r"gene|rank(_.+)?|q_value.*|role(_(?!score).+)?|known|probability|cytoband|flags|one_patient|top_patient|hotspot"
    r"|p_.+|expected_.+|n_(?!gain|loss).+|peak(_probability|_reason)?"
)
ASSOCIATIONS: tuple[str, ...] = ("pairs", "groups", "group_scores", "survival", "atlas_frequencies")
ASSOCIATIONS += ("pathways", "pathway_pairs", "pathway_groups", "pathway_survival")


def page_data(results: Results) -> bytes:
    """A table that the result lacks is left out. `cut` has the whole length of some that are shortened."""
    genes = results.cohort_genes
    tables = {"genes": genes, **_driver_tables(results), **_shift_tables(results)}
    tables |= {name: _strongest(results.tables[name]) for name in ASSOCIATIONS if name in results.tables}
    if len(drawn := _drawn(results)):
        tables["lesions"] = results.lesions[findings.among(results.lesions["sample"], drawn)]
    cut = {name: len(whole) for name, whole in results.tables.items() if len(whole) > len(tables.get(name, whole))}
    if "alterations" in results.tables:
        ranked = [tables[name].gene for name in ("drivers", "events", "genes") if name in tables]
        order = pd.concat([pd.Series(findings.commonest_drivers(results), dtype=str), *ranked])
        tables |= alteration_tables(results, pd.Index(order.unique()))
    own = findings.settings_of(results, "drivers").get("known_genes")
    known = results.drivers.gene[results.drivers.known] if own else reference.established().index
    tables["genes"] = tables["genes"].assign(known=findings.among(genes.gene, known))
    tables["patients"] = _patients(results, drawn)
    data: dict[str, Any] = {
        "paper": {name: results.model(name) == "paper" for name in ("drivers", "shift") if name in results.tables},
        "blind": findings.is_blind(results),
        "calls": findings.has_calls(results),
        "shiftSettings": findings.settings_of(results, "shift"),
        "withoutShift": without_shift(results),
        "significant": SIGNIFICANT,
        "build": findings.build_of(results),
        "chromosomes": list(findings.chromosome_sizes(results).items()) if "lesions" in tables else [],
        "cut": cut,
        "colours": {"states": colours.STATES, "calls": colours.CALLS, "ramp": colours.RAMP, "domains": colours.DOMAINS},
        "verdicts": findings.VERDICTS,
        "standings": STANDINGS,
        "terms": TERMS,
        "aliases": _aliases(genes.gene),
        "sheet": list(encoding.table(findings.sample_sheet(results).filter(regex="^(?!.*_panel$)")).items()),
    }
    if "activity" in results.tables:
        tables["entities"] = results.activity_entities
        data["levels"] = _encoded(_levels(results))
    elif "placed_activity" in results.tables:
        data["levels"] = _encoded(_placed_levels(results))
    data["tables"] = {
        name: encoding.table(rows, FEW_DIGITS if name in LONG else encoding.DIGITS) for name, rows in tables.items()
    }
    return encoding.packed(data)


def _strongest(tests: pd.DataFrame) -> pd.DataFrame:
    """Those of groups are in order of column, so their head would lack the last columns altogether."""
    if len(tests) > MOST_ASSOCIATIONS and "p_value" in tests:
        tests = tests.sort_values("p_value", kind="stable")
    return tests.head(MOST_ASSOCIATIONS)


def _aliases(genes: pd.Series) -> list[str]:
    """Each old symbol or alias, and after it the genes that it may mean."""
    names = reference.symbols()
    several = names.kind == "ambiguous"
    names = names[several | (names.kind.isin(["previous", "alias"]) & findings.among(names.gene, genes))]
    names = names[~names["name"].str.contains(" ", regex=False)]
    return (names["name"] + " " + names.gene.str.replace(",", "")).tolist()


def _driver_tables(results: Results) -> Tables:
    if "drivers" not in results.tables:
        return {}
    every = results.drivers
    drivers = every.loc[:, every.columns.str.fullmatch(OF_DRIVERS)].assign(
        significant=every.q_value < SIGNIFICANT,
        called=every.gene.isin(findings.called_genes(results).gene),
        standing=findings.standing(results, every).where(every.q_value < SIGNIFICANT),
    )
    if results.model("drivers") == "paper":
        scores = results.mutcomfocal.set_index("gene")[[*PAPER_SCORES, *(f"{name}_tier" for name in PAPER_SCORES)]]
        return {"drivers": drivers.join(scores, on="gene"), "regions": results.regions}
    worded = every.head(max(WORDED, drivers.significant.sum()))
    drivers["evidence"] = pd.Series([evidence(row) for row in worded.itertuples()], worded.index, object)
    peaks = results.peaks.assign(shown=results.peaks.peak.isin(findings.shown_peaks(results).peak))
    return {"drivers": drivers, "peaks": peaks}


def _shift_tables(results: Results) -> Tables:
    """Whole events, those that show an effect first."""
    tables = {"placed_shift": results.placed_shift.head(MOST_SHIFTS)} if "placed_shift" in results.tables else {}
    if "shift" not in results.tables:
        return tables
    events, rows = findings.events(results), results.shift_samples
    order = events.event[np.argsort(events.verdict.isin(["none", "untestable"]).to_numpy(), kind="stable")]
    shifts = _whole_groups(
        rows.drop(columns=["gene", "altered", "regulators_run", "targets_run"]), "event", order, MOST_SHIFTS
    )
    tables |= {"events": events, "shifts": shifts, "neighbours": results.shift_neighbours}
    optional = {"footprints": "shift_footprints", "classes": "shift_variants"}
    tables |= {name: results.tables[table] for name, table in optional.items() if table in results.tables}
    return tables | {"lookalikes": _whole_groups(findings.lookalikes(results), "event", order, MOST_SHIFTS)}


def _whole_groups(rows: pd.DataFrame, column: str, order: Any, most: int) -> pd.DataFrame:
    if len(rows) <= most:
        return rows
    sizes = rows[column].value_counts().reindex(order, fill_value=0)
    return rows[findings.among(rows[column], sizes.index[sizes.cumsum() <= most])]


def _drawn(results: Results) -> pd.Index:
    """The tumours whose lesions the page holds: all, or evenly spaced ones."""
    if not findings.has(results, "lesions"):
        return pd.Index([])
    names = results.coverage.tumours("copy_number")
    return names[findings.evenly(len(names), max(len(names) * MOST_LESIONS // len(results.lesions), 1))]


def _patients(results: Results, drawn: pd.Index) -> pd.DataFrame:
    samples = results.cohort_samples.set_index("sample")
    patients = samples.filter(["flag", "sample_id", "patient_id", *PANEL_COLUMNS.values()]).assign(
        expression=samples.has_expression,
        drawn=findings.among(samples.index, drawn),
        **{assay: findings.among(samples.index, results.coverage.tumours(assay)) for assay in PANEL_COLUMNS},
    )
    if "alterations" in results.tables:
        tumours, mutated = results.alterations["sample"], results.alterations.kind == MUTATION
        patients["alterations"] = tumours.value_counts().reindex(samples.index, fill_value=0)
        patients["burden"] = (
            tumours[mutated].value_counts().reindex(samples.index, fill_value=0).where(patients.mutations)
        )
    if findings.has_calls(results) or "drivers" in results.tables:
        patients["genes"] = _leading_genes(results).reindex(samples.index, fill_value="")
    if "patients" in results.tables:
        patients["peaks"] = results.patients.set_index("sample").peaks
    if "activity_samples" in results.tables:
        patients["activity"] = results.activity_samples.set_index("sample").status
    return patients.reset_index()


def _leading_genes(results: Results) -> pd.Series:
    """By tumour, the genes of its drivers. Without calls, its altered called genes and uncertain peaks."""
    if findings.has_calls(results):
        names, altered = findings.commonest_drivers(results), findings.driven_genes(results)
    else:
        names = [*findings.called_genes(results).gene, *findings.uncertain_peaks(results)["name"]]
        altered = findings.altered_genes(findings.alterations_of(results, names))
    place, genes = {name: at for at, name in enumerate(names)}, defaultdict(list)
    for sample, gene in sorted(altered, key=lambda pair: place[pair[1]]):
        genes[sample].append(gene)
    return pd.Series({sample: ",".join(own) for sample, own in genes.items()}, dtype=str)


def _levels(results: Results) -> pd.DataFrame:
    """The rows of the called genes and of the entities that vary most."""
    known = results.activity_entities.entity[results.activity_entities.tumours > 0]
    called = findings.called_genes(results).gene if "drivers" in results.tables else pd.Series(dtype=str)
    most = min(MOST_ENTITIES, max(MOST_LEVELS // results.activity.shape[1], 1))
    names = dict.fromkeys([*called[called.isin(known)][: most // 2], *findings.varying_entities(results, most).index])
    return findings.levels_of(results, list(names)[:most])


def _placed_levels(results: Results) -> pd.DataFrame:
    """The rows that are furthest from the earlier cohort's middle."""
    levels = results.placed_activity.set_index(results.placed_activity.columns[0]).astype(float)
    most = min(MOST_ENTITIES, max(MOST_LEVELS // levels.shape[1], 1))
    return levels.loc[levels.abs().mean(axis=1).dropna().nlargest(most).index]


def _encoded(levels: pd.DataFrame) -> dict[str, Any]:
    return {"samples": levels.columns.tolist(), "rows": list(encoding.table(levels.T.round(2)).items())}
