"""The answer with which the page opens."""

from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.alterations import AMPLIFICATION, DELETION, KINDS, count_tumours
from focalshift.cohort.coverage import ASSAY_OF_KIND
from focalshift.drivers.called import WITHOUT_Q
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.plot import findings
from focalshift.plot.wording import count, listing, percent
from focalshift.report.evidence import cautions, evidence
from focalshift.results.results import Results

# The page lists 25 genes at a time, so the rest begin a page of their own.
MOST_GENES, FEWEST_GENES = 50, 5
MOST_PEAKS, MOST_CANDIDATES = 10, 5
MOST_ROWS = 15
MOST_ASSOCIATIONS = 8
AGAINST = {"oncogene": DELETION, "suppressor": AMPLIFICATION}


def summarise(results: Results) -> dict[str, Any]:
    """A part for each analysis that was run. Those with a `headline` open the page."""
    had = {assay: len(tumours) for assay, tumours in findings.assays(results).items()}
    assayed = {
        "sequenced": had.get("mutations"),
        "with copy number": had.get("copy_number"),
        "searched for fusions": had.get("fusions"),
        "with expression": results.cohort_samples.has_expression.sum(),
    }
    parts = {
        "drivers": "drivers" in results.tables and _drivers(results),
        "patients": findings.has_calls(results) and _patients(results),
        "shift": "shift" in results.tables and _shift(results),
        "activity": "activity" in results.tables and _activity(results),
        "associations": "associations" in results.record["analyses"] and _associations(results),
    }
    return {
        "tumours": len(results.cohort_samples),
        "assayed": {name: total for name, total in assayed.items() if total},
        "parts": {name: part for name, part in parts.items() if part},
        "without_shift": without_shift(results),
        "threshold": SIGNIFICANT,
    }


def without_shift(results: Results) -> str:
    """Why a ranking has no test of function, and how to get one."""
    if "shift" in results.tables or "drivers" not in results.tables:
        return ""
    expressed = results.cohort_samples["sample"][results.cohort_samples.has_expression]
    if expressed.empty:
        why = "no expression was given. Give it to focalshift run with --expression"
    elif not any(findings.among(expressed, tumours).any() for tumours in findings.assays(results).values()):
        why = "no tumour has both expression and alterations. Inputs shows how the names were matched"
    else:
        why = "no event was put to it. focalshift shift --genes tests the genes that you name"
    return f"Gain and loss of function were not tested, because {why}. Roles here say nothing of measured function."


def _headline(results: Results) -> str:
    drivers, passing, peaks = results.drivers, findings.significant(results), len(findings.uncertain_peaks(results))
    if drivers.empty:
        return "No gene could be ranked"
    if drivers.q_value.isna().all():
        return f"{drivers.gene.iloc[0]} leads {count(len(drivers), 'ranked gene')}, without a test of significance"
    if passing.empty:
        return (
            f"No gene is a significant driver at q < {SIGNIFICANT}"
            + f", but there {'is' if peaks == 1 else 'are'} {count(peaks, 'significant peak')}" * bool(peaks)
        )
    if len(passing) == 1:
        return f"{passing.gene.iloc[0]} is a likely driver"
    return f"{count(len(passing), 'gene')} are likely drivers, led by {listing(passing.gene[:3])}"


def _drivers(results: Results) -> dict[str, Any]:
    drivers, paper = results.drivers, results.model("drivers") == "paper"
    tested, passing, peaks = (
        drivers.q_value.notna().any(),
        findings.significant(results),
        findings.uncertain_peaks(results),
    )
    genes = findings.leading(results, FEWEST_GENES, MOST_GENES if tested else WITHOUT_Q) if len(drivers) else drivers
    shares, standing = _shares(results, [*genes.gene, *peaks["name"][:MOST_PEAKS]]), findings.standing(results, genes)
    events = list(findings.events(results).itertuples()) if "shift" in results.tables else []
    return {
        "headline": _headline(results),
        "paper": paper,
        "tested": tested,
        "blind": findings.is_blind(results),
        "ranked": len(drivers),
        "passing": len(passing),
        "standing": findings.standing(results, passing).value_counts().to_dict(),
        "kinds": [kind for kind in KINDS if ASSAY_OF_KIND[kind] in findings.assays(results)],
        "genes": [
            {
                "row": row,
                "standing": standing[row.Index],
                "shares": shares[row.gene],
                "against": AGAINST.get(row.role),
                "events": _events_of(events, row.gene),
                "evidence": "" if paper else evidence(row),
                "cautions": [] if paper else list(cautions(row)),
            }
            for row in genes.itertuples()
        ],
        "uncertain": len(peaks),
        "peaks": [
            {
                "row": row,
                "shares": {kind: share for kind, share in shares[row.name].items() if share["altered"]},
                "events": _events_of([event for event in events if event.event != event.gene], row.leader),
                "candidates": (candidates := row.genes.split(","))[:MOST_CANDIDATES],
                "more": max(len(candidates) - MOST_CANDIDATES, 0),
            }
            for row in peaks.head(MOST_PEAKS).itertuples()
        ],
    }


def _shares(results: Results, names: list[str]) -> dict[str, dict[str, dict[str, int]]]:
    """For each name and kind, the tumours that are altered, broadly altered and assayed."""
    index, rows = pd.Index(names).unique(), findings.alterations_of(results, names)
    altered, broad = count_tumours(rows, index), count_tumours(rows[rows.extent == "broad"], index)
    assayed = {assay: findings.n_assayed(results, assay, index) for assay in set(ASSAY_OF_KIND.values())}
    return {
        name: {
            kind: {"altered": altered[kind][name], "broad": broad[kind][name], "assayed": assayed[assay][name]}
            for kind, assay in ASSAY_OF_KIND.items()
        }
        for name in index
    }


def _events_of(events: list[Any], gene: str) -> list[Any]:
    """One event for each of the gene's calls, or else its strongest."""
    own = sorted((row for row in events if row.gene == gene), key=lambda row: row.event != gene)
    called = {row.verdict: row for row in reversed(own) if row.verdict in ("gain", "loss")}
    return list(called.values()) or sorted(own, key=lambda row: list(findings.VERDICTS).index(row.verdict))[:1]


def _patients(results: Results) -> dict[str, Any]:
    """Few new tumours have each of their drivers listed, and many their commonest genes."""
    drivers = results.alterations[results.alterations.call == "driver"]
    everyone = set().union(*findings.assays(results).values())
    searched, sequenced = len(everyone), set(results.coverage.tumours("mutations"))
    driven, names = drivers["sample"].nunique(), findings.commonest_drivers(results)
    if searched == 1:
        headline = f"This tumour has drivers in {listing(names)}" if names else "No driver was found in this tumour"
    else:
        headline = (
            f"A driver was found in {driven:,} of {count(searched, 'tumour')} ({percent(driven / max(searched, 1))})"
        )
    part = {"headline": headline, "without": searched - driven, "typical": len(drivers) / max(searched, 1)}
    part["unsequenced"] = len(everyone - sequenced - set(drivers["sample"]))
    if "drivers" in results.tables:
        return part | {"listed": [], "genes": [], "more": []}
    if len(drivers) <= MOST_GENES:
        return part | {"listed": list(findings.with_states(drivers).itertuples()), "genes": [], "more": []}
    tumours = drivers.groupby("gene")["sample"].nunique()
    shown, samples = names[:MOST_ROWS], results.coverage.samples.index
    assayed = np.any([findings.assayed(results, assay, shown, samples) for assay in findings.assays(results)], axis=0)
    genes = [
        {"gene": gene, "altered": tumours[gene], "assayed": row.sum()} for gene, row in zip(shown, assayed, strict=True)
    ]
    return part | {"listed": [], "genes": genes, "more": names[MOST_ROWS:]}


def _shift(results: Results) -> dict[str, Any]:
    events = findings.events(results)
    verdicts = events.verdict.value_counts().reindex(list(findings.VERDICTS), fill_value=0)
    called, tested = events[events.verdict.isin(["gain", "loss"])], (events.call != "untestable").sum()
    if not tested:
        headline = "No alteration could be tested for gain or loss of function"
    elif called.empty:
        headline = f"No gain or loss of function was detected in {count(tested, 'testable alteration')}"
    else:
        verb = "shows" if len(called) == 1 else "show"
        headline = f"{len(called)} of {count(tested, 'testable alteration')} {verb} gain or loss of function"
    return {
        "headline": headline,
        "called": len(called),
        "verdicts": verdicts.to_dict(),
        "joined": "basis" in events and (events.basis != "").any(),
        "settings": findings.settings_of(results, "shift"),
        "events": called.head(MOST_ROWS).to_dict("records"),
    }


def _activity(results: Results) -> dict[str, Any]:
    statuses = results.activity_samples.status.value_counts().sort_index()
    entities, tumours = (results.activity_entities.tumours > 0).sum(), statuses.get("converged", 0)
    return {
        "headline": f"Activity was inferred for {entities:,} pathway entities in {count(tumours, 'tumour')}",
        "missing": statuses.drop("converged", errors="ignore").to_dict(),
    }


def _associations(results: Results) -> dict[str, Any]:
    found = {}
    for name in "pairs", "groups", "survival":
        if name in results.tables:
            passing = results.tables[name][results.tables[name].q_value < SIGNIFICANT]
            rows = passing.sort_values("p_value", kind="stable").head(MOST_ASSOCIATIONS).to_dict("records")
            found[name] = {"tested": len(results.tables[name]), "passing": len(passing), "rows": rows}
    return {"headline": "", "found": found}
