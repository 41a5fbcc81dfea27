"""One tumour a patient, under one name in every input."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.reading import Reading, some
from focalshift.inputs.samples.names import PRIMARY_TYPES, barcode, normals_among, patient_key, spelling
from focalshift.inputs.samples.sheet import Sheet
from focalshift.inputs.tables.limits import enforce

SHEET = "sheet"
NORMAL, REPEAT, RELATED = "a normal", "a further sample of its patient", "related to"


@dataclass(frozen=True)
class Match:
    """`tumours` gives, for each input, the tumour that each name stands for. Names left out are absent."""

    tumours: dict[str, dict[str, str]]
    normals: set[str]

    def aliases(self, index: pd.Index) -> dict[str, str]:
        pairs = (pair for named in self.tumours.values() for pair in named.items())
        return {patient_key(name): tumour for name, tumour in pairs if tumour in index}

    def leave_out(self, reasons: Mapping[str, str], readings: Mapping[str, Reading]) -> None:
        """Take these tumours out of every assay."""
        for kind in self.tumours.keys() - {SHEET}:
            named = self.tumours[kind]
            gone = {name: reasons[named.pop(name)] for name in list(named) if named[name] in reasons}
            readings[kind].left_out |= gone
            readings[kind].repair("further samples of a patient left out", len(gone))

    def own_names(self, index: pd.Index, kinds: Iterable[str]) -> pd.Series:
        """Each tumour's name in the first of these inputs that has it."""
        names: dict[str, str] = {}
        for kind in kinds:
            for name, tumour in self.tumours.get(kind, {}).items():
                names.setdefault(tumour, name)
        return pd.Series([names.get(tumour, tumour) for tumour in index], index, dtype=str)

    def of_sheet(self, frame: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
        """Columns of the sheet, by tumour."""
        rows = frame.reindex(list(self.tumours[SHEET]))
        return rows.groupby(pd.Index(list(self.tumours[SHEET].values()), dtype=object)).first().reindex(index)


def match_samples(
    names: Mapping[str, list[str]], sheet: Sheet, readings: Mapping[str, Reading], *, every_sample: bool = False
) -> Match:
    """Group the names of all inputs by patient, and choose each patient's tumour.

    With `every_sample`, the sheet joins a patient's names only where they can be one tumour's in different assays.
    """
    names = {**names, SHEET: sheet.facts.index.tolist()}
    everyone = {name for listed in names.values() for name in listed}
    normals = _normals(everyone, sheet)
    stated = sheet.facts["patient"].dropna()
    patients = {patient_key(sample): patient for sample, patient in stated.items() if not barcode(sample)}
    later = set(map(patient_key, sheet.facts.index[sheet.facts["later"] == 1]))
    if every_sample:
        several = _with_several(names, patients, normals) | {patients[key] for key in later & patients.keys()}
        patients = {key: patient for key, patient in patients.items() if patient not in several}
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for kind, listed in names.items():
        enforce("samples", len(listed), f"The {kind} input")
        kept = sorted(set(listed) - normals)
        _refuse_merging(kept, readings[kind].name if kind in readings else "The sheet")
        for name in kept:
            groups[patient_key(patients.get(patient_key(name), name))][kind].append(name)
    tumours: dict[str, dict[str, str]] = {kind: {} for kind in names}
    for group in groups.values():
        chosen = _one_tumour(group, later)
        label = _label(chosen, patients)
        for kind, listed in chosen.items():
            tumours[kind].update(dict.fromkeys(listed if kind == SHEET else listed[:1], label))
    for kind, listed in names.items():
        if kind != SHEET:
            _record(readings[kind], listed, tumours[kind], normals)
    return Match(tumours, normals)


def _with_several(names: Mapping[str, list[str]], patients: Mapping[str, str], normals: set[str]) -> set[str]:
    """The patients of whom one assay has more than one tumour."""
    keys = ({patient_key(name) for name in set(listed) - normals} for kind, listed in names.items() if kind != SHEET)
    counts = (Counter(patients[key] for key in own if key in patients) for own in keys)
    return {patient for own in counts for patient, count in own.items() if count > 1}


def _normals(names: set[str], sheet: Sheet) -> set[str]:
    """The sheet overrules what a name suggests."""
    stated = {spelling(sample): bool(normal) for sample, normal in sheet.facts["normal"].dropna().items()}
    suggested = normals_among(names)
    return {name for name in names if stated.get(spelling(name), name in suggested)}


def _refuse_merging(names: list[str], where: str) -> None:
    first: dict[str, str] = {}
    for name in names:
        if not barcode(name) and (other := first.setdefault(patient_key(name), name)) != name:
            raise FocalshiftError(
                f"{where} has the samples {other!r} and {name!r}, which would be taken for one. "
                "If they are one, spell them alike; if not, rename one, or mark it as a normal in --samples."
            )


def _one_tumour(group: dict[str, list[str]], later: set[str]) -> dict[str, list[str]]:
    """Each input's names for the patient's first tumour, best first: the primary, then the first vial.

    Barcodes say which tumour they are. Other names are different tumours if one input holds both, or if the
    sheet marks one as later; otherwise they are one tumour's names in different assays.
    """
    assays = {kind: listed for kind, listed in group.items() if kind != SHEET} or group
    if len(keys := {patient_key(name) for listed in group.values() for name in listed}) > 1:
        rivals = {patient_key(name) for listed in assays.values() if len(listed) > 1 for name in listed}
        keys = rivals | (keys & later)
    else:
        keys = set()

    def tumour(name: str) -> str | None:
        parsed = barcode(name)
        return parsed.type if parsed else patient_key(name) if patient_key(name) in keys else None

    found = [tumour(name) for listed in assays.values() for name in listed]
    if None in found:  # a name that does not say is a rival only of what is known to be later
        found = [each for each in found if each not in later]
    best = min(
        filter(None, found),
        key=lambda each: (each in later, each not in PRIMARY_TYPES, -found.count(each) * bool(keys), each),
        default=None,
    )
    chosen = {
        kind: sorted(
            (name for name in listed if tumour(name) in (None, best) or not (best or keys)),
            key=lambda name: (tumour(name) != best, tumour(name) or "", spelling(name)),
        )
        for kind, listed in group.items()
    }
    return {kind: listed for kind, listed in chosen.items() if listed}


def _label(chosen: dict[str, list[str]], patients: dict[str, str]) -> str:
    """The 12-character barcode; the name that all assays use; else the patient's, or the plainest."""
    names = {listed[0] for kind, listed in chosen.items() if kind != SHEET} or {chosen[SHEET][0]}
    plainest = min(names, key=lambda name: (len(name), name.count("."), name))
    if parsed := barcode(plainest):
        return parsed.patient
    if len(set(map(patient_key, names))) > 1:
        return next(patients[key] for key in sorted(map(patient_key, names)) if key in patients)
    return plainest


def _record(reading: Reading, names: list[str], tumours: dict[str, str], normals: set[str]) -> None:
    set_aside = normals.intersection(names)
    reading.facts.update(samples=len(tumours), samples_read=len(names), normals=len(set_aside))
    reading.repair("normals set aside", len(set_aside))
    reading.left_out |= {name: NORMAL if name in normals else REPEAT for name in names if name not in tumours}
    reading.repair("further samples of a patient left out", len(names) - len(set_aside) - len(tumours))
    reading.repair("samples renamed to match", sum(name != tumour for name, tumour in tumours.items()))
    if not names:
        reading.problems.append(f"{reading.name} has a header but no rows.")
    elif not tumours:
        reading.problems.append(
            f"{reading.name} has no tumour to analyse: its samples ({some(names)}) are normals or repeats. "
            "If that is wrong, say so in a normal column of --samples."
        )
