"""What a user's files hold, before their samples are matched."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from focalshift import reference
from focalshift.errors import FocalshiftError
from focalshift.execution.threads import side_by_side
from focalshift.inputs.fusions.read import fusions_among, read_fusions
from focalshift.inputs.genes.annotation import read_annotation
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.genome import embedded_build, own_build, refuse_other_species, without_human_bands
from focalshift.inputs.matrices.read import read_matrices
from focalshift.inputs.mutations.read import read_mutations
from focalshift.inputs.reading import Reading
from focalshift.inputs.samples.matching import SHEET
from focalshift.inputs.samples.patients import patients_among
from focalshift.inputs.samples.sheet import Sheet, read_sheet
from focalshift.inputs.segments.read import read_segments
from focalshift.inputs.study import StudyFiles
from focalshift.inputs.tables.files import File, list_files, read_each

T = TypeVar("T")

ROW_READERS = {"segments": read_segments, "mutations": read_mutations, "fusions": read_fusions}
MATRICES = ("expression", "copy-number", "protein", "activity")


@dataclass
class Given:
    """Everything is under the files' own sample `names`. `how` says how the `build` was told."""

    readings: dict[str, Reading]
    sheet: Sheet = field(default_factory=Sheet)
    names: dict[str, list[str]] = field(default_factory=dict)
    rows: dict[str, pd.DataFrame] = field(default_factory=dict)
    matrices: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    build: str | None = None
    how: str = ""


def read_given(sources: Mapping[str, Any], study: StudyFiles, build: str | None, threads: int) -> Given:
    given, own_genes = Given({kind: Reading(kind) for kind in sources}), None
    readings = given.readings
    if SHEET in sources:
        given.sheet = _only(sources, readings[SHEET], partial(read_sheet, of_study=SHEET in study.inputs))
    if len(study.assays):
        given.sheet = given.sheet.with_facts(study.assays)
    if "annotation" in sources:
        own_genes = without_human_bands(_only(sources, readings["annotation"], read_annotation))
    kinds = [kind for kind in (*ROW_READERS, *MATRICES) if kind in sources]
    files = {kind: list_files(sources[kind], kind, given.sheet.files) for kind in kinds}
    tasks: dict[str, Callable[[], Any]] = {"symbols": reference.symbols}
    tasks |= {kind: partial(read, files[kind], readings[kind]) for kind, read in ROW_READERS.items() if kind in files}
    # Small files hold the GIL, and a thread that reads a whole folder of them could not be interrupted.
    found = side_by_side(tasks, 1 if any(len(files.get(kind, ())) > 1 for kind in ROW_READERS) else threads)
    for kind in (kind for kind in ROW_READERS if kind in files):
        given.rows[kind], given.names[kind] = found.pop(kind)
    _add_from_mutations(given)
    _add_genome(given, own_genes, build)
    for kind in (kind for kind in MATRICES if kind in files):
        by_place = kind == "copy-number"
        genes = GeneNames(given.genes.index, own=own_genes is not None) if by_place else _measurable(own_genes)
        given.matrices[kind] = read_matrices(files[kind], genes, readings[kind], threads)
        given.names[kind] = [name for frame in given.matrices[kind] for name in frame.columns]
    return given


def _only(sources: Mapping[str, Any], reading: Reading, read: Callable[[File, Reading], T]) -> T:
    files = list_files(sources[reading.kind], reading.kind)
    if len(files) > 1:
        raise FocalshiftError(f"The {reading.kind} must be one table, not {len(files)}.")
    return read_each(files, lambda file: read(file, reading), reading)[0][1]


def _measurable(own_genes: pd.DataFrame | None) -> GeneNames:
    """A pathway may use any protein-coding gene, even one that the annotation lacks."""
    coding = dict.fromkeys(gene for build in reference.BUILDS for gene in reference.genes(build).index.to_numpy())
    return GeneNames(coding, own=False) if own_genes is None else GeneNames(own_genes.index, also=coding)


def _add_from_mutations(given: Given) -> None:
    """A table of mutations may also hold fusions, and say whose its tumours are."""
    if "mutations" not in given.rows:
        return
    rows, reading = given.rows["mutations"], given.readings["mutations"]
    if len(among := fusions_among(rows)):
        of_fusions = given.readings.setdefault("fusions", Reading("fusions", files=reading.files))
        of_fusions.formats.add("MAF")
        of_fusions.rows += len(among)
        given.rows["fusions"] = pd.concat([given.rows.get("fusions"), among], ignore_index=True)
        given.names["fusions"] = sorted({*given.names.get("fusions", ()), *among["sample"]})
    if len(patients := patients_among(rows, reading)):
        given.sheet = given.sheet.with_facts(patients)


def _add_genome(given: Given, own_genes: pd.DataFrame | None, build: str | None) -> None:
    segments = given.rows.get("segments")
    if own_genes is None:
        refuse_other_species(given.rows, given.readings)
        given.build, given.how = embedded_build(segments, build, given.readings)
        given.genes = reference.genes(given.build or "hg38")
    else:
        given.build, given.how = own_build(own_genes, segments, build, given.readings["annotation"])
        given.genes = own_genes
