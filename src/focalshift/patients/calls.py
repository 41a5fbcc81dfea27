"""`alterations.tsv` with its calls, and `patients.tsv`."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.alterations import AMPLIFICATION, DELETION, FUSION, KINDS, MUTATION
from focalshift.cohort.cohort import Cohort
from focalshift.columns import conform, empty, places_in, typed
from focalshift.drivers.knowledge import Knowledge
from focalshift.patients.copy_number import score_copy_number
from focalshift.patients.genes import Ranked
from focalshift.patients.mutations.score import score_mutations
from focalshift.patients.parameters import PARAMETERS, CallParameters
from focalshift.patients.scores import Scores, joined

CALLS = DRIVER, PASSENGER, UNKNOWN = ("driver", "passenger", "unknown")
WEIGHED: dict[str, Any] = {**typed(float, "probability unproven"), **typed(pd.StringDtype(), "basis peak change")}
PATIENT_COLUMNS = {
    "sample": str,
    "n_drivers": int,
    **typed(str, "drivers peaks"),
    **typed(int, "n_unknown n_passengers"),
    "expected_drivers": float,
    **typed(str, "assays flag"),
}


def call_alterations(
    cohort: Cohort, knowledge: Knowledge | None, ranked: Ranked | None, p: CallParameters = PARAMETERS
) -> dict[str, pd.DataFrame]:
    """The tables `alterations` and `patients`. Without `knowledge` the calls are blind, and rest on `ranked` alone."""
    table, parts = cohort.alterations, []
    phrases: list[pd.Index] = []
    basis = np.zeros(len(table), int)
    for kind in KINDS:
        if (own := (table.kind == kind).to_numpy(bool)).any():
            scores = _scores(table[own], kind, cohort, knowledge, ranked, p)
            basis[own] = scores.phrase + sum(map(len, phrases))
            parts.append(scores.weighed.reindex(columns=list(WEIGHED)).astype(WEIGHED))
            phrases.append(scores.phrases)
    weighed = pd.concat([part for part in parts if len(part)] or [empty(WEIGHED)])
    at = weighed.index.to_numpy(int)
    chance, call = np.full(len(table), p.doubt), np.full(len(table), CALLS.index(PASSENGER))
    chance[at] = weighed.probability.clip(p.doubt, 1 - p.doubt).round(3)
    # A peak is a finding, whichever of its genes is the target.
    peak = weighed.peak.fillna("")
    call[at] = np.select(
        [(chance[at] >= p.driver) & (weighed.unproven != 1), (chance[at] < p.passenger) & (peak == "").to_numpy(bool)],
        [0, 1],
        2,
    )
    table = table.assign(
        change=_texts([table.change.cat.categories], table.change.cat.codes.to_numpy(), weighed.change.dropna()),
        driver_probability=chance,
        call=pd.Categorical.from_codes(call, CALLS),
        basis=_texts(phrases, basis, weighed.basis),
        peak=_texts([pd.Index([""])], np.zeros(len(table), int), peak),
    )
    return {"alterations": table, "patients": _patients(table, cohort, p)}


def _texts(phrases: list[pd.Index], phrase: np.ndarray, instead: pd.Series) -> pd.Categorical:
    """A column of millions of rows, from a few phrases and the rows that have words of their own."""
    phrase = phrase.astype(int)
    phrase[instead.index.to_numpy(int)] = sum(map(len, phrases)) + np.arange(len(instead))
    code, distinct = pd.factorize(pd.concat([pd.Series(part, dtype=str) for part in (*phrases, instead)]))
    return pd.Categorical.from_codes(code[phrase], distinct)


def _scores(
    rows: pd.DataFrame, kind: str, cohort: Cohort, knowledge: Knowledge | None, ranked: Ranked | None, p: CallParameters
) -> Scores:
    if kind in (AMPLIFICATION, DELETION):
        return score_copy_number(rows, kind, cohort.genes, knowledge, ranked, p)
    if kind == MUTATION:
        weighed = rows[["row"]].join(score_mutations(cohort, knowledge, ranked, p), on="row", how="inner")
    else:
        from focalshift.drivers.fusions.single import score_fusions

        found = score_fusions(cohort, knowledge, None if ranked is None else ranked.drivers.reset_index())
        found = found.sort_values("probability", ascending=False, kind="stable").drop_duplicates(["row", "gene"])
        keys = rows[["row", "gene"]].astype({"gene": str})
        weighed = keys.join(found.set_index(["row", "gene"]), on=["row", "gene"], how="inner")
    phrase = "no sign that the gene drives" if ranked else "not a known cancer gene"
    return Scores(weighed, pd.Index([phrase]), np.zeros(len(rows), int))


def labels(rows: pd.DataFrame) -> pd.Series:
    """Each alteration as a person would name it: EGFR L858R, CDK4 amplification, EML4::ALK."""
    gene, kind, change = (rows[name].astype(object) for name in ("gene", "kind", "change"))
    what = change.str.removeprefix("p.").mask(rows.site != "", rows.site.astype(object))
    what = what.mask(kind.isin([AMPLIFICATION, DELETION]), kind)
    paired = (kind == FUSION) & change.str.contains("::")
    return (gene + " " + what.mask(kind == FUSION, "rearrangement")).mask(paired, change)


def _patients(alterations: pd.DataFrame, cohort: Cohort, p: CallParameters) -> pd.DataFrame:
    """A row for each tumour that was assayed for alterations. Those without a driver come first."""
    tumours = cohort.samples.index
    assayed = {assay: cohort.coverage.tumours(assay) for assay in ("mutations", "copy_number", "fusions")}
    had = pd.DataFrame({name.replace("_", " "): tumours.isin(own) for name, own in assayed.items()}, tumours)
    s, chance = places_in(tumours, alterations["sample"]), alterations.driver_probability.to_numpy()
    called = {call: (alterations.call == call).to_numpy() for call in CALLS}
    notable = ~called[PASSENGER] | (chance > p.doubt)
    drivers = alterations[called[DRIVER]].sort_values("driver_probability", ascending=False, kind="stable")
    drivers = drivers.assign(label=labels).drop_duplicates(["sample", "label"])
    peaks = alterations[notable & (alterations.peak != "") & ~called[DRIVER]]
    table = pd.DataFrame(
        {
            "n_drivers": np.bincount(places_in(tumours, drivers["sample"]), minlength=len(tumours)),
            "n_unknown": np.bincount(s[called[UNKNOWN]], minlength=len(tumours)),
            "n_passengers": np.bincount(s[called[PASSENGER]], minlength=len(tumours)),
            "expected_drivers": pd.Series(chance[notable]).groupby(tumours[s[notable]]).sum().round(2),
            "drivers": _listed(drivers["sample"], drivers.label),
            "peaks": _listed(peaks["sample"], peaks.peak),
            "assays": joined(*(np.where(had[name], name, "") for name in had)),
            "flag": cohort.samples.flag,
        },
        tumours,
    )
    table = table.assign(expected_drivers=table.expected_drivers.fillna(0), drivers=table.drivers.fillna("none found"))
    table = table[had.any(axis=1)].sort_values("n_drivers", key=np.sign, kind="stable")
    return conform(table.rename_axis("sample").reset_index(), PATIENT_COLUMNS)


def _listed(samples: pd.Series, names: pd.Series) -> pd.Series:
    lists = defaultdict(list)
    for sample, name in zip(samples.tolist(), names.tolist(), strict=True):
        lists[sample].append(name)
    return pd.Series({sample: "; ".join(own) for sample, own in lists.items()}, dtype=str)
