"""From files, folders and frames to a list of tables, each with a name for its sample."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.reading import OtherTable, Reading, few, some
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.folders import ANONYMOUS, sample_names, tables_in, without_endings
from focalshift.inputs.tables.table import Table, open_table
from focalshift.inputs.tables.text import OPENERS, unreadable
from focalshift.options import Sources
from focalshift.progress import track

T = TypeVar("T")
# Rows with a `sample`, and every sample that was assayed.
Named = tuple[pd.DataFrame, list[str]]


@dataclass(frozen=True)
class File:
    """One table of an input. `sample` names its sample if the table does not; `on_sheet` overrules it.

    Reading it fills `cuts`, as `Table.cuts`.
    """

    source: Any
    name: str
    sample: str
    on_sheet: bool = False
    in_folder: bool = False
    alone: bool = True
    cuts: set[int] = field(default_factory=set, compare=False)

    def open(self, known: Iterable[str]) -> Table:
        return replace(open_table(self.source, known, name=self.name), cuts=self.cuts)


def list_files(sources: Sources | File, kind: str, sheet: Mapping[str, str] | None = None) -> list[File]:
    """`sheet` gives the sample of each file name."""
    if isinstance(sources, File):
        return [sources]
    given = list(sources) if isinstance(sources, list | tuple) else [sources]
    if not given:
        raise FocalshiftError(f"The list of {kind} files is empty.")
    paths: dict[Path, tuple[Path, bool]] = {}
    frames = []
    for source in given:
        if not isinstance(source, str | os.PathLike):
            frames.append(source)
        elif (path := Path(source).expanduser()).is_dir():
            paths.update({found.resolve(): (found, True) for found in tables_in(path)})
        else:
            paths[path.resolve()] = (path, False)
    listed, alone = sorted(paths.values()), len(paths) + len(frames) == 1
    files = []
    for (path, in_folder), sample in zip(listed, sample_names([path for path, _ in listed]), strict=True):
        tails = ("/".join(path.absolute().parts[start:]) for start in range(len(path.absolute().parts)))
        named = next((sheet[tail] for tail in tails if tail in sheet), None) if sheet else None
        files.append(File(path, str(path), named or sample, named is not None, in_folder, alone))
    for number, frame in enumerate(frames, 1):
        name = f"The {kind} table" + f" {number}" * (not alone)
        files.append(File(frame, name, f"sample{number}", alone=alone))
    return files


def read_each(
    files: list[File], read: Callable[[File], T], reading: Reading, samples: Callable[[T], int] | None = None
) -> list[tuple[File, T]]:
    """Read every file and record its checksum.

    `samples` counts the samples in what was read. Where a file is a sample, a few broken ones are set aside.
    """
    results, others, broken = [], [], []
    for file in track(files, f"Reading {reading.kind}", len(files)):
        try:
            results.append((file, read(file)))
        except OtherTable as error:
            if not file.in_folder:
                raise
            others.append((file.name, error))
        except FocalshiftError as error:
            if samples is None or not file.in_folder:
                raise
            broken.append(error)
        else:
            reading.files.append({"name": file.name, "sha256": checksum(file.source)})
    if broken and samples:
        sizes = [size for _, result in results if (size := samples(result))]
        if not few(len(broken), len(broken) + len(sizes)) or 2 * sizes.count(1) <= len(sizes):
            raise broken[0]
        reading.repair("files that could not be read set aside", len(broken))
        reading.warnings += [f"Set aside: {error}" for error in broken]
    # A compressed file is known to be whole.
    if cut := [file.name for file, _ in results if file.cuts and Path(file.name).suffix.lower() not in OPENERS]:
        reading.warnings.append(f"The last line has no line end, and its last cell may be cut off: {some(cut)}.")
    if not results:
        raise others[0][1]
    if others:
        reading.repair("files of another kind passed over", len(others))
        reading.warnings.append(f"Not read as {reading.kind}: {some(name for name, _ in others)}.")
    return results


def new_sample_names(parts: list[tuple[File, list[str]]], reading: Reading) -> list[dict[str, str]]:
    """For each file, the samples to rename: a lone one that the sheet names, or that could be anyone's."""
    lone = {file.name: key(names[0]) for file, names in parts if len(names) == 1}
    all_alike = len(lone) > 1 and len(set(lone.values())) == 1
    renamed = []
    for file, names in parts:
        replace = file.name in lone and (file.on_sheet or all_alike or lone[file.name] in ANONYMOUS)
        renamed.append({names[0]: file.sample} if replace and names[0] != file.sample else {})
    reading.repair("samples named from the sheet or their file", sum(map(len, renamed)))
    _refuse_pooling(file for (file, names), new in zip(parts, renamed, strict=True) if (new or names == [file.sample]))
    return renamed


def _refuse_pooling(files: Iterable[File]) -> None:
    """With a/P1, a/P2, b/P1 and b/P2, either the files or the folders may be the samples."""
    first: dict[str, File] = {}
    for file in (file for file in files if not file.on_sheet):
        other = first.setdefault(file.sample, file)
        stems = {without_endings(Path(each.name).name) for each in (file, other)}
        if len(stems) > 1 and not any(stem.startswith(file.sample) for stem in stems):
            raise FocalshiftError(
                f"{other.name} and {file.name} would both be the sample {file.sample!r}, after their folder. "
                "Give each file's sample in --samples, with the columns sample and file."
            )


def with_samples_renamed(parts: list[tuple[File, Named]], reading: Reading) -> list[tuple[File, Named]]:
    """Each file's rows and samples, renamed as `new_sample_names` says."""
    renamed = new_sample_names([(file, names) for file, (_, names) in parts], reading)
    return [
        (file, (rows.assign(sample=rows["sample"].map(new)), list(new.values())) if new else (rows, names))
        for (file, (rows, names)), new in zip(parts, renamed, strict=True)
    ]


def checksum(source: Any) -> str:
    """SHA-256 of a file's bytes, or of the labels and values of a DataFrame or an AnnData."""
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise unreadable(str(source), error) from error
    frame = source if isinstance(source, pd.DataFrame) else source.to_df()
    digest = hashlib.sha256(repr(frame.columns.tolist()).encode())
    for column in (frame.index, *(column for _, column in frame.items())):
        hashable = column.astype(str) if column.dtype == object else column
        digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
    return digest.hexdigest()
