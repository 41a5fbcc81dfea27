"""Matrices of any format, as one row a gene and one column a sample."""

import re
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from focalshift.inputs.genes.rows import record_match
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.matrices.formats import Matrix, read_matrix_file
from focalshift.inputs.matrices.repeats import each_sample_once, one_view_a_sample
from focalshift.inputs.reading import OtherTable, Reading, no_rows, some
from focalshift.inputs.tables.files import File, new_sample_names, read_each
from focalshift.inputs.tables.limits import enforce

# So many files hold one block each, which a thread would only delay.
FEWEST_SMALL = 10


def read_matrices(files: list[File], genes: GeneNames, reading: Reading, threads: int = 1) -> list[pd.DataFrame]:
    """Each file's values, genes by samples, under the files' own sample names."""
    matched: dict[str, str | None] = {}
    maps = [file for file in files if re.search("tx2gene|^t2g", Path(file.name).name, re.I) and not file.alone]
    if maps and len(maps) < len(files):
        files = [file for file in files if all(file is not each for each in maps)]
        for _, transcripts in read_each(maps, _transcript_genes, reading):
            genes.learn(transcripts)

    formats = {}

    def read(file: File) -> pd.DataFrame:
        matrix = read_matrix_file(file, genes, reading, threads if len(files) < FEWEST_SMALL else 1)
        _refuse_empty(matrix, file)
        reading.rows += matrix.rows
        formats[file.name] = matrix.format
        reading.repair("rows or columns outside the annotated genes dropped", matrix.genes.count(None))
        reading.repair("columns of text passed over", len(matrix.skipped))
        matched.update((name, gene) for name, gene in zip(matrix.names, matrix.genes, strict=True) if name)
        return _one_row_a_gene(matrix, reading)

    parts = read_each(files, read, reading, lambda frame: frame.shape[1])
    record_match(pd.Series(list(matched)), pd.Series(list(matched.values())), genes, reading)
    renamed = new_sample_names([(file, frame.columns.tolist()) for file, frame in parts], reading)
    parts = [
        (file, frame.rename(columns=new) if new else frame) for (file, frame), new in zip(parts, renamed, strict=True)
    ]
    parts = one_view_a_sample(parts, formats, reading)
    reading.formats.update(formats[file.name] for file, _ in parts)
    _warn_of_short_files(parts, reading)
    frames = each_sample_once([frame for _, frame in parts], reading)
    enforce("values", sum(frame.shape[1] for frame in frames) * max(map(len, frames)), reading.name)
    return frames


def _transcript_genes(file: File) -> dict[str, str]:
    """tximport's table: a transcript and its gene in each row, with or without a header."""
    table = file.open(()).without_header(["transcript", "gene"])
    rows = table.read({"transcript": ("transcript",), "gene": ("gene",)}).dropna()
    return dict(zip(rows["transcript"].tolist(), rows["gene"].tolist(), strict=True))


def _warn_of_short_files(parts: list[tuple[File, pd.DataFrame]], reading: Reading) -> None:
    usual = np.median([len(frame) for _, frame in parts])
    if short := [file.name for file, frame in parts if len(frame) < 0.9 * usual]:
        reading.warnings.append(f"Fewer genes than in the other files, so perhaps cut off: {some(short)}.")


def _refuse_empty(matrix: Matrix, file: File) -> None:
    if not matrix.rows:
        raise no_rows(file.name)
    if any(matrix.genes):
        return
    if matrix.transcripts:
        raise OtherTable(
            f"{file.name} has transcripts ({some(matrix.names, 1)}), not genes. Give the index's table of transcripts "
            "and genes as tx2gene.tsv beside the files, or sum by gene with salmon's --geneMap or tximport."
        )
    raise OtherTable(
        f"{file.name} names no annotated gene in its rows ({some(filter(None, matrix.names)) or 'all empty'}) "
        "or its columns. Use human gene symbols, or Ensembl or Entrez gene ids."
    )


def _one_row_a_gene(matrix: Matrix, reading: Reading) -> pd.DataFrame:
    """Transcripts are summed. Of other repeats, the row under the gene's own symbol wins, then the highest."""
    names, genes = np.array(matrix.names, object), np.array(matrix.genes, object)
    names, genes = names[pd.notna(genes)], genes[pd.notna(genes)]
    index, values = pd.Index(genes, name="gene"), matrix.values
    if index.is_unique:
        return pd.DataFrame(values, index=index, columns=matrix.samples, copy=False)
    if matrix.transcripts and not (values < 0).any():
        reading.repair("transcripts summed into their genes", len(index))
        return (
            pd.DataFrame(values.astype(float), index, matrix.samples)
            .groupby("gene")
            .sum(min_count=1)
            .astype(np.float32)
        )
    repeated = np.flatnonzero(index.duplicated(keep=False))
    rivals = pd.DataFrame(
        {
            "alias": names[repeated] != genes[repeated],
            "low": -np.nansum(values[repeated], axis=1, dtype=float),
            "name": names[repeated],
            "content": [values[at].tobytes() for at in repeated],
        },
        index=repeated,
    )
    ranked = rivals.sort_values(list(rivals)).index
    losers = ranked[index[ranked].duplicated()]
    reading.repair("further rows of a gene dropped", len(losers))
    kept = values.T.take(np.delete(np.arange(len(index)), losers), axis=1).T
    return pd.DataFrame(kept, index.delete(losers), matrix.samples, copy=False)


def joined(frames: list[pd.DataFrame], samples: list[str]) -> tuple[pd.Index, np.ndarray]:
    """The genes in order, and these samples by those genes. The frames are used up, to save memory."""
    genes = pd.Index(
        sorted(dict.fromkeys(chain.from_iterable(frame.index.to_numpy() for frame in frames))), name="gene"
    )
    place = {name: at for at, name in enumerate(samples)}
    values = np.full((len(samples), len(genes)), np.nan, dtype=np.float32)
    while frames:
        frame = frames.pop()
        rows, given = genes.get_indexer(frame.index), frame.to_numpy()
        for at, name in enumerate(frame.columns):
            if name in place:
                values[place[name], rows] = given[:, at]
    return genes, values
