"""The tables of a cBioPortal study, in a folder or an archive."""

import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pandas as pd

from focalshift.cohort.coverage import PANEL_COLUMNS, Assay
from focalshift.errors import FocalshiftError
from focalshift.inputs.reading import some
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.files import File
from focalshift.inputs.tables.limits import enforce
from focalshift.inputs.tables.table import GENE, open_table
from focalshift.inputs.tables.text import DAMAGE, opening, text_blocks
from focalshift.progress import log

# For each part of a study, its file names, best first.
PARTS = {
    "segments": (r"data_cna_hg\d\d\.seg", r".*\.seg"),
    "mutations": (r"data_mutations\.txt", r"data_mutations_extended\.txt", r"data_mutations.*\.maf"),
    "fusions": (r"data_sv\.txt", r"data_structural_variants\.txt", r"data_fusions?\.txt"),
    "expression": (
        r"data_(mrna_seq|rna_seq)_v2_(rsem|expression_median)\.txt",
        r"data_mrna_seq_(read_counts|tpm)\.txt",
        r"data_(mrna|rna_seq|expression)(?!.*(zscore|normal_samples|mirna|outlier)).*\.txt",
        r"data_(mrna|rna_seq|expression)(?!.*(normal_samples\.|mirna|outlier)).*all_sample.*\.txt",
        r"data_(mrna|rna_seq|expression)(?!.*(normal_samples|mirna|outlier)).*\.txt",
    ),
    "copy-number": (r"data_log2_?cna\.txt", r"data_linear_cna\.txt", r"data_cna\.txt"),
    "samples": (r"data_clinical_sample\.txt", r"data_clinical\.txt"),
    "patients": (r"data_clinical_patient\.txt",),
    "sequenced": (r"cases_sequenced\.txt",),
    "searched": (r"cases_(sv|fusions?)\.txt",),
    "panels": (r"data_gene_(panel_)?matrix\.txt",),
}
PANEL_FILE = r"(data_)?gene_panel(?!_matrix).*\.txt"
# The case list of each assay, and what the assay's column is called in the matrix of panels.
CASE_LISTS: dict[Assay, str] = {"mutations": "sequenced", "fusions": "searched"}
PROFILES: dict[Assay, str] = {
    "mutations": "mutations?$",
    "copy_number": "(cna|gistic|rae)$",
    "fusions": "(structural_variants|sv|fusions?)$",
}
# A part under any other name is found by the kind that its meta file states, best first.
KINDS = {
    "segments": ("COPY_NUMBER_ALTERATION SEG",),
    "mutations": ("MUTATION_EXTENDED MAF",),
    "fusions": ("STRUCTURAL_VARIANT SV", "FUSION FUSION"),
    "expression": ("MRNA_EXPRESSION CONTINUOUS", "MRNA_EXPRESSION Z-SCORE"),
    "copy-number": tuple(
        f"COPY_NUMBER_ALTERATION {kind}" for kind in ("LOG2-VALUE", "CONTINUOUS", "DISCRETE", "DISCRETE_LONG")
    ),
    "samples": ("CLINICAL SAMPLE_ATTRIBUTES",),
    "patients": ("CLINICAL PATIENT_ATTRIBUTES",),
    "sequenced": ("sequenced",),
    "searched": ("sv",),
    "panels": ("GENE_PANEL_MATRIX GENE_PANEL_MATRIX",),
}
META = re.compile(r"(^|/)case_lists/[^/.][^/]*$|(^|/|\w[._])meta([._][^/]*)?\.txt$", re.I)
NOT_TUMOUR_MRNA = re.compile(r"normal_samples\.|mirna|outlier", re.I)
Opener = Callable[[], IO[bytes] | None]


@dataclass(frozen=True)
class StudyFiles:
    """`inputs` has the file of each input, and `assays` the sheet's facts on who had which assay, on which panel.

    `by_gene` is its copy-number table, whether or not that is an input.
    """

    inputs: dict[str, File] = field(default_factory=dict)
    panels: list[File] = field(default_factory=list)
    assays: pd.DataFrame = field(default_factory=pd.DataFrame)
    by_gene: File | None = None


def study_files(study: Any, scratch: Path, replaced: Collection[str] = ()) -> StudyFiles:
    """An archive's files are copied into `scratch`. The inputs that are `replaced` lose their case lists too."""
    if not isinstance(study, str | os.PathLike):
        raise FocalshiftError("study must be the path of a cBioPortal folder or archive.")
    path = Path(study).expanduser()
    found = _gathered(path, _wanted, scratch / "usual")
    folders = {PurePosixPath(name).parent for name in found if PurePosixPath(name).name.lower().startswith("data_")}
    top = [folder for folder in folders if not folders.intersection(folder.parents)]
    if len(top) > 1:
        raise FocalshiftError(f"{path} holds several studies ({some(top)}). Give one of them.")
    chosen = _chosen(found)
    if further := set(chosen.values()) - found.keys():
        found |= _gathered(path, further.__contains__, scratch / "further")
    if absent := further - found.keys():
        log.warning("%s lacks %s, which a meta file names.", path, some(absent))
    files = {part: File(found[name], f"{path}/{name}", "") for part, name in chosen.items() if name in found}
    by_gene = files.pop("copy-number", None) if "segments" in files else files.get("copy-number")
    if not files.keys() & {"segments", "mutations", "expression", "copy-number"}:
        raise FocalshiftError(
            f"{path} is not a cBioPortal study: it has no data_mutations.txt, data_cna_hg19.seg or data_mrna file."
        )
    lists = {assay: files.pop(part, None) for assay, part in CASE_LISTS.items()}
    assays = _assays(files.pop("panels", None), lists, files.keys() - set(replaced))
    if (clinical := _clinical(files.pop("samples", None), files.pop("patients", None))) is not None:
        files["sheet"] = File(clinical, f"{path} (clinical data)", "")
    defined = [name for name in sorted(found) if _is(PANEL_FILE, name) and "gene_list" in _fields(found[name], name)]
    inputs = {kind: file for kind, file in files.items() if kind not in replaced}
    return StudyFiles(inputs, [File(found[name], f"{path}/{name}", "") for name in defined], assays, by_gene)


def _chosen(found: dict[str, Path]) -> dict[str, str]:
    """The name of each part's file: a usual one, or else the one that a meta file states."""
    names = sorted(found, key=lambda name: (name.count("/"), name))
    stated = _stated({name: found[name] for name in names if META.search(name)})
    chosen = {}
    for part, patterns in PARTS.items():
        usual = [name for pattern in patterns for name in names if _is(pattern, name)]
        if candidates := usual + [stated[kind] for kind in KINDS[part] if kind in stated]:
            chosen[part] = candidates[0]
    return chosen


def _is(pattern: str, name: str) -> bool:
    return re.fullmatch(rf"(?!\.){pattern}(\.gz)?", PurePosixPath(name).name, re.I) is not None


def _wanted(name: str) -> bool:
    return bool(META.search(name)) or any(_is(pattern, name) for pattern in chain([PANEL_FILE], *PARTS.values()))


def _fields(path: Path, name: str) -> dict[str, str]:
    """Of a meta file or a case list."""
    return dict(re.findall(r"^(\w+):[ \t]*(.*?)\s*$", "".join(text_blocks(path, name, 1 << 20)), re.M))


def _stated(descriptions: dict[str, Path]) -> dict[str, str]:
    """The first file of each of the KINDS."""
    stated: dict[str, str] = {}
    for name, path in descriptions.items():
        fields = _fields(path, name)
        if "case_list_ids" in fields:
            stated.setdefault(fields.get("stable_id", "").rpartition("_")[2], name)
        elif "data_filename" in fields and not NOT_TUMOUR_MRNA.search(fields["data_filename"]):
            kind = f"{fields.get('genetic_alteration_type')} {fields.get('datatype')}".upper()
            stated.setdefault(kind, str(PurePosixPath(name).parent / fields["data_filename"]))
    return stated


def _gathered(study: Path, wanted: Callable[[str], bool], scratch: Path) -> dict[str, Path]:
    """Only what lies inside the study, whatever a meta file names."""
    if not study.is_dir():
        return _unpacked(study, wanted, scratch)
    files = {file.relative_to(study).as_posix(): file for file in study.rglob("*") if file.is_file()}
    return {name: file for name, file in files.items() if wanted(name)}


def _unpacked(archive: Path, wanted: Callable[[str], bool], scratch: Path) -> dict[str, Path]:
    """Members are written under numbers, so no name in an archive can decide where a file goes."""
    scratch.mkdir()
    found, total = {}, 0
    with opening(archive, str(archive), (*DAMAGE, tarfile.TarError, RuntimeError)):
        for number, (member, size, opener) in enumerate(_members(archive), 1):
            total += size
            enforce("files", number, str(archive))
            enforce("bytes after decompression", total, str(archive))
            name = str(PurePosixPath(member))
            if wanted(name) and (stream := opener()):
                found[name] = scratch / f"{number}{'.gz' if name.lower().endswith('.gz') else ''}"
                with stream, found[name].open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
    return found


def _members(archive: Path) -> Iterator[tuple[str, int, Opener]]:
    """The name and size of each regular file; links are never followed."""
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                yield info.filename, info.file_size, partial(zipped.open, info)
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile():
                yield member.name, member.size, partial(tar.extractfile, member)
        while tar.fileobj and tar.fileobj.read(1 << 20):  # only at its end does gzip notice a cut
            enforce("bytes after decompression", tar.fileobj.tell(), str(archive))


def _whole(file: File, index: str, *, labels: bool = False) -> pd.DataFrame:
    """Every column as text, under its name in capitals."""
    table = open_table(file.source, ("sample_id", "patient_id"), name=file.name)
    columns = {name.upper(): (name,) for name in table.columns if key(name)} | {index: (index,)}
    rows = table.read(columns, required=[index], labels=columns if labels else (), ragged=True)
    return rows.dropna(subset=index).drop_duplicates(index).set_index(index)


def _clinical(samples: File | None, patients: File | None) -> pd.DataFrame | None:
    """The columns of the samples and of their patients, as one sheet."""
    if samples is None:
        return None
    sheet = _whole(samples, "SAMPLE_ID", labels=True)
    if patients and "PATIENT_ID" in sheet:
        clinical = _whole(patients, "PATIENT_ID", labels=True)
        sheet = sheet.join(clinical[clinical.columns.difference(sheet.columns)], on="PATIENT_ID")
    for name in sheet.columns.intersection(["SEX", "GENDER"]):
        sheet[name] = sheet[name].where(sheet[name].astype(str).str.lower().isin(["male", "female", "m", "f"]))
    sheet = sheet.rename(columns={"CANCER_TYPE": "cancer_type"})
    return sheet.rename_axis("tumor_sample_barcode").reset_index() if len(sheet) else None


def _assays(matrix: File | None, lists: dict[Assay, File | None], present: set[str]) -> pd.DataFrame:
    """Without a case list, a tumour had an assay if the matrix gives it a panel for that."""
    facts: dict[str, pd.Series] = {}
    profiles = _whole(matrix, "SAMPLE_ID") if matrix else pd.DataFrame()
    for assay, ending in PROFILES.items():
        if named := [name for name in profiles if re.search(ending, name, re.I)]:
            facts[PANEL_COLUMNS[assay]] = profiles[named[0]].dropna().astype(object)
    for assay, cases in lists.items():
        had = facts.get(PANEL_COLUMNS[assay], pd.Series()).index.tolist()
        had = _fields(cases.source, cases.name).get("case_list_ids", "").split() if cases else had
        if assay in present and had:
            facts[f"has_{assay}"] = pd.Series(1.0, sorted(set(had)))
    return pd.DataFrame(facts)


def listed_genes(by_gene: File) -> list[str]:
    table = open_table(by_gene.source, GENE, name=by_gene.name)
    return table.read({"gene": (*GENE, "entrez_gene_id")}, required=["gene"], ragged=True).gene.dropna().tolist()
