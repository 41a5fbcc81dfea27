"""The patients that a sheet or a table of mutations gives, and which of them are to be believed."""

import re

import pandas as pd

from focalshift.inputs.reading import Reading, some
from focalshift.inputs.tables.cells import key

PLACEHOLDER = re.compile(
    r"|0+|9{3,}|x+|unk|unknown|none|null|nil|na|nd|tbd|tba|todo|missing|pending|other|blank|empty|anon(ymous|ymi[sz]ed)?"
    r"|redacted|deidentified|not(known|available|applicable|reported|provided|specified)|unspecified|unassigned|patient"
)
CATEGORY = re.compile(r"yes|no|true|false|cases?|controls?|tumou?r|normal|cancer|male|female|human|adult|pa?ediatric")
# A value of this many tumours must look like an id, and hold no large part of the cohort.
MANY_TUMOURS = 5
LARGEST_SHARE = 0.15
# MSK-IMPACT numbers a patient's tumours, as P-0000004-T01-IM3.
MSK_IMPACT = r"^((?:GENIE-MSK-)?P-\d{7})-T\d\d-"


def patients_among(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """As facts for the sheet, the `patient` of each sample that shares one: by a column of the rows, or by its name."""
    stated = rows.reindex(columns=["sample", "patient"]).drop_duplicates().astype(object)
    patient = stated.groupby("sample")["patient"].first()
    named = patient.index.to_series().astype(str).str.extract(MSK_IMPACT)[0]
    facts = pd.DataFrame({"patient": patient.where(patient.notna(), named), "normal": 0})
    patient = credible_patients(facts, reading).dropna()
    return patient[patient.duplicated(keep=False)].to_frame()


def credible_patients(facts: pd.DataFrame, reading: Reading) -> pd.Series:
    """The patient of each sample, without placeholders and categories, which would leave one tumour of many.

    Tumours that lose a true patient here are joined again by the variants that they share.
    """
    patients = facts["patient"].dropna()
    tumours = patients[facts["normal"].reindex(patients.index) != 1]
    sizes = tumours.value_counts()
    doubted = [
        patient
        for patient, own in tumours[tumours.isin(sizes.index[sizes > 1])].groupby(tumours)
        if _is_no_patient(str(patient), own.index.tolist(), len(tumours), sizes.median())
    ]
    if doubted:
        reading.repair("samples whose patient is a placeholder or a category", patients.isin(doubted).sum())
        reading.warnings.append(
            f"{reading.name}: not taken for patients, since each stands for several unlike samples: "
            f"{some(map(repr, doubted), 5)}. If one is a patient, begin its samples' names with it."
        )
    return facts["patient"].mask(facts["patient"].isin(doubted))


def _is_no_patient(patient: str, samples: list[str], tumours: int, usual: float) -> bool:
    if CATEGORY.fullmatch(key(patient)):
        return True
    named_for_it = all(re.search(rf"(?<!\d){re.escape(patient)}(?!\d)", sample, re.I) for sample in samples)
    if named_for_it and re.search(r"\d", patient) and len(patient) > 1:
        return False
    if PLACEHOLDER.fullmatch(key(patient)) or re.fullmatch(r"-\d+", patient):
        return True
    prefixed = all(re.match(rf"{re.escape(patient)}(?![A-Za-z])", sample) for sample in samples)
    unlike = not re.search(r"\d", patient) or len(samples) > LARGEST_SHARE * tumours or len(samples) > 10 * usual
    return len(samples) >= MANY_TUMOURS and unlike and not (prefixed and len(samples) < tumours)
