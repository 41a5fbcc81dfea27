"""The clinical columns: those of the run's sample sheet, and those of sheets given later."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from focalshift.associations.settings import AssociationSettings
from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.inputs.reading import some
from focalshift.inputs.samples.names import normals_among, patient_key, spelling
from focalshift.inputs.tables import cells
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.files import File, list_files
from focalshift.inputs.tables.table import PATIENT, SAMPLE
from focalshift.options import Sources
from focalshift.progress import log

NAMES = (*SAMPLE, "barcode", "bcr_patient_barcode", *PATIENT, "id", "")
UNKNOWN = {"na", "nan", "unknown", "notapplicable", "notavailable", "notreported", "notevaluated", "discrepancy"}
EVENT = "1 true yes y dead deceased died death dod event recurred progressed progression recurredprogressed relapsed"
NO_EVENT = "0 false no n alive living censored ned awd diseasefree progressionfree notrecurred aliveordeadtumorfree"
STATUS = dict.fromkeys([*EVENT.split(), "deadwithtumor"], 1.0) | dict.fromkeys(NO_EVENT.split(), 0.0)
CODED_STATUS = re.compile(r"([01]) *:.*")
FEWEST_EVENTS, EVENTS_A_TERM = 10, 5
FEWEST_IN_GROUP, MOST_NUMBERED_GROUPS = 3, 12
BURDEN = "burden"


@dataclass(frozen=True)
class Clinical:
    """What the settings ask for, each by the cohort's tumours.

    groups: a column of labels for each of `by`. outcome: `time` and `event`, or None.
    covariates: for each of `adjust_for`, standardised numbers or an indicator for each label but the commonest.
    strata, pair_strata: a code for each tumour in each column, where -1 is a stratum of those without a label.
    by_burden: whether survival is adjusted for the number of mutated genes.
    """

    groups: pd.DataFrame
    outcome: pd.DataFrame | None
    covariates: dict[str, pd.DataFrame]
    strata: pd.DataFrame
    pair_strata: pd.DataFrame
    by_burden: bool


def read_clinical(samples: pd.DataFrame, settings: AssociationSettings, sheets: Sources | None = None) -> Clinical:
    """`samples` is indexed by tumour. It is cheap, so a run can call it first and refuse a mistake early."""
    sheet = samples
    for file in [] if sheets is None else list_files(sheets, "samples"):
        added = _read_sheet(file, samples)
        sheet = sheet.drop(columns=[name for name in sheet if key(name) in map(key, added)]).join(added)
    has = set(map(key, sheet.columns))
    by_burden = BURDEN in map(key, settings.adjust_for) and BURDEN not in has
    adjusting = [_column(sheet, name) for name in settings.adjust_for if not (by_burden and key(name) == BURDEN)]
    covariates = {str(column.name): _covariate(column) for column in adjusting}
    groups = pd.DataFrame({c.name: _groups(c) for c in (_column(sheet, name) for name in settings.by)}, sheet.index)
    outcome = _outcome(sheet, settings, covariates) if settings.survival else None

    def strata(*usual: str) -> pd.DataFrame:
        named = settings.strata or [name for name in usual if key(name) in has]
        columns = [_labels(_column(sheet, name)) for name in named if key(name) != "none"]
        codes = {column.name: pd.factorize(column, sort=True)[0] for column in columns if column.nunique() > 1}
        return pd.DataFrame(codes, sheet.index)

    return Clinical(groups, outcome, covariates, strata("cancer_type"), strata("cancer_type", "subtype"), by_burden)


def _read_sheet(file: File, samples: pd.DataFrame) -> pd.DataFrame:
    """Its columns as text, by the cohort's tumours."""
    table = file.open(NAMES)
    if table.find(NAMES) is None:
        raise table.lacks("sample", NAMES[:-1])
    named = [at for name in NAMES if (at := table.find([name])) is not None]
    keyed = list(dict.fromkeys(name for at, name in enumerate(table.columns) if key(name) and at not in named))
    identifiers = {f" {at}": (table.columns[at],) for at in named}
    rows = table.read(identifiers | {name: (name,) for name in keyed}, ragged=True, labels=keyed)
    rows = rows.dropna(how="all").astype(object)
    matches = max((_match(rows[name].dropna(), samples) for name in identifiers), key=lambda m: m.index.nunique())
    if matches.empty:
        raise FocalshiftError(
            f"{table.name} names none of the result's tumours ({some(samples.index)}). Use the same names in both."
        )
    found = rows.loc[matches.to_numpy(), keyed].set_axis(matches.index).groupby(level=0)
    if missing := len(samples) - found.ngroups:
        log.warning("%s has no row for %s of the %s tumours.", table.name, f"{missing:,}", f"{len(samples):,}")
    # Rows that disagree matter only in a column that is used.
    return found.first().mask(found.nunique() > 1, _Disputed(table.name)).reindex(samples.index)


@dataclass(frozen=True)
class _Disputed:
    sheet: str


def _match(names: pd.Series, samples: pd.DataFrame) -> pd.Series:
    """The lines for each tumour: by its name, else by its patient, else by a patient's name that begins its own."""
    normals, lines = normals_among(names), dict[tuple[int, str], list[int]]()
    for line, name in names.items():
        for form in [(0, name), (1, spelling(name)), (2, patient_key(name))][: 2 if name in normals else 3]:
            lines.setdefault(form, []).append(line)
    ids, matched = samples.reindex(columns=["sample_id", "patient_id"]).astype(object).fillna("").astype(str), []
    for tumour, sample, patient in ids.itertuples():
        spelled = spelling(tumour)
        forms = [(0, sample), (0, tumour), (1, spelled), (2, patient_key(tumour)), (1, spelling(patient))]
        forms += [(1, ending[1])] if (ending := re.fullmatch(r"(.+)-T\d+(-\w+)?", spelled)) else []
        matched += [(tumour, line) for line in next((lines[form] for form in forms if form in lines), [])]
    return pd.Series([line for _, line in matched], [tumour for tumour, _ in matched], dtype=int)


def _column(sheet: pd.DataFrame, name: str) -> pd.Series:
    """As text, or missing."""
    found = [name] if name in sheet else [other for other in sheet if key(other) == key(name)]
    if not found:
        own = [other for other in sheet if not re.fullmatch(r"has_.*|.*_panel|flag|purity_corrected", other)]
        raise FocalshiftError(
            f"The sample sheet has no column {name!r}; it has {some(own, 12)}.{did_you_mean(name, own)} "
            "Give a sheet that has it with --samples."
        )
    column = sheet[found[0]].astype(object)
    for tumour, value in column.items():
        if isinstance(value, _Disputed):
            raise FocalshiftError(f"{value.sheet} lists {tumour} twice, with another {found[0]}. Keep one row.")
    return pd.Series([_text(value) for value in column], column.index, object, found[0])


def _text(value: object) -> str | None:
    text = "" if pd.isna(value) else re.sub(r"^(-?\d+)\.0$", r"\1", str(value).strip())
    return None if text in ("", "?", "--") or key(text) in UNKNOWN else text


def _labels(column: pd.Series) -> pd.Series:
    """Under one spelling, whatever their letter case."""
    spelled: dict[str, str] = {}
    for label in column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        spelled.setdefault(label.casefold(), label)
    return column.map(lambda label: spelled[label.casefold()], na_action="ignore")


def _numbers(column: pd.Series) -> pd.Series:
    array = pa.array(column, pa.string(), from_pandas=True)
    values = cells.numbers(array, lambda n: f"The sample sheet, {column.index[n]}, column {column.name}")
    return pd.Series(values, column.index, float, column.name).replace([np.inf, -np.inf], np.nan)


def _is_numeric(values: Iterable[str]) -> bool:
    """Mostly numbers is numbers: a stray word is then refused, rather than making every number a label."""
    numeric = [cells.is_number(value) for value in values]
    return all(numeric) or sum(numeric) > MOST_NUMBERED_GROUPS


def _groups(column: pd.Series) -> pd.Series:
    labels = _labels(column)
    sizes = labels.value_counts()
    if len(sizes) > MOST_NUMBERED_GROUPS and _is_numeric(sizes.index):
        raise FocalshiftError(
            f"{column.name} holds {len(sizes):,} different numbers, not groups. Add a column that classes them."
        )
    if (sizes >= FEWEST_IN_GROUP).sum() < 2:
        raise FocalshiftError(
            f"{column.name} does not have two groups of {FEWEST_IN_GROUP} tumours or more "
            f"(it holds {some(sizes.index) or 'nothing'}). Choose another column."
        )
    if missing := labels.isna().sum():
        log.warning("%s tumours have no %s, and are left out of its groups.", f"{missing:,}", column.name)
    return labels


def _covariate(column: pd.Series) -> pd.DataFrame:
    if column.nunique() < 2:
        raise FocalshiftError(f"{column.name} does not vary among the tumours, so leave it out of --adjust-for.")
    if missing := column.isna().sum():
        log.warning("%s tumours have no %s, and are left out of groups and survival.", f"{missing:,}", column.name)
    if _is_numeric(column.dropna().unique()):
        values = _numbers(column)
        return ((values - values.mean()) / values.std()).to_frame()
    labels = _labels(column)
    levels = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index[1:]
    return pd.DataFrame({level: (labels == level).astype(float).where(labels.notna()) for level in levels})


def _outcome(sheet: pd.DataFrame, settings: AssociationSettings, covariates: dict[str, pd.DataFrame]) -> pd.DataFrame:
    times, status = (_column(sheet, name) for name in settings.survival)
    event = _events(status)
    time = _numbers(times)
    if negative := (time < 0).sum():
        log.warning("%s tumours have a negative %s, and are left out of survival.", f"{negative:,}", time.name)
    known = (time >= 0) & event.notna()
    for columns in covariates.values():
        known &= columns.notna().all(axis=1)
    terms = 1 + sum(columns.shape[1] for columns in covariates.values())
    if (events := int(event[known].sum())) < (needed := max(FEWEST_EVENTS, EVENTS_A_TERM * terms)):
        remedy = "Adjust for less" if events >= FEWEST_EVENTS else "Choose an outcome with more events"
        raise FocalshiftError(
            f"{status.name} has {events} events among the {known.sum():,} tumours with complete data, and a Cox model "
            f"of {terms} term{'s' * (terms > 1)} needs {needed}. {remedy}, or leave out --survival."
        )
    return pd.DataFrame({"time": time.where(known), "event": event.where(known)})


def _events(status: pd.Series) -> pd.Series:
    words = status.dropna().unique()
    meaning = {w: float(coded[1]) if (coded := CODED_STATUS.fullmatch(w)) else STATUS.get(key(w)) for w in words}
    if strange := [word for word in words if meaning[word] is None or word.startswith("-")]:
        raise FocalshiftError(
            f"{status.name} holds {some(strange)}, which does not say whether the event happened. Give the time "
            "first and then the status, with 1 for an event and 0 for none, or cBioPortal's 1:DECEASED and 0:LIVING."
        )
    if re.search("censor|alive|living", key(status.name)) and all(
        key(word) in ("0", "1", "true", "false", "yes", "no", "y", "n") for word in words
    ):
        raise FocalshiftError(
            f"By its name, {status.name} may mark the patients without an event. Give a column named otherwise, "
            "such as status, with 1 for an event and 0 for none."
        )
    return status.map(meaning).astype(float)
