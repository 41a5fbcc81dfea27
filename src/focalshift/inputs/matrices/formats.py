"""Values by gene and sample: a matrix either way round, a long table, or one sample's quantification."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from focalshift.errors import FocalshiftError, import_extra
from focalshift.execution.memory import release_unused
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.reading import OtherTable, Reading, some
from focalshift.inputs.tables.cells import is_number, key
from focalshift.inputs.tables.files import File
from focalshift.inputs.tables.folders import sample_names
from focalshift.inputs.tables.limits import enforce
from focalshift.inputs.tables.table import CHROM, END, GENE, PATIENT, SAMPLE, START, Table, ValueBlock, open_table
from focalshift.inputs.tables.text import opening

IDS = ("gene_id", "ensembl_gene_id", "ensembl_id", "ensembl", "entrez_gene_id", "entrez_id", "entrez", "locus_id")
LABELS = (
    *GENE,
    *IDS,
    "name",
    "description",
    "id",
    "target_id",
    "feature",
    "Composite.Element.REF",
    "Hybridization REF",
)
NOT_SAMPLES = {
    key(name)
    for name in (
        *(*LABELS, *CHROM, *START, *END, "", "cytoband", "strand", "length", "gene_length", "width", "gene_type"),
        *("gene_biotype", "biotype", "transcript_id", "transcript_id(s)", "index", "Unnamed: 0", "total"),
        *("sum", "mean", "average", "median", "variance", "baseMean", "log2FoldChange", "logFC", "pvalue", "padj"),
        *("lfcSE", "stat", "AveExpr", "logCPM", "FDR", "adj.P.Val", "qvalue", "gc", "gc_content", "effective_length"),
        *("band", "gene_start", "gene_end", "tx", "tx_id", "transcript"),
    )
}
# A format's name, the columns that tell it, and its one column of values.
ONE_SAMPLE = (
    ("STAR", (), "unstranded"),
    ("salmon", ("EffectiveLength",), "NumReads"),
    ("RSEM", (), "expected_count"),
    ("RSEM", ("scaled_estimate",), "raw_count"),
    ("kallisto", (), "est_counts"),
    ("GDC gene copy number", ("min_copy_number",), "copy_number"),
    ("PURPLE", (), "minCopyNumber"),
    ("Isofox", ("SplicedFragments",), "AdjTPM"),
    ("Cufflinks", ("tracking_id",), "FPKM"),
    ("StringTie", ("Coverage",), "TPM"),
)
VALUES = (
    *("count", "counts", "raw_count", "read_count", "normalized_count", "tpm", "fpkm", "rpkm", "expression"),
    *("value", "log2", "copy_number", "cn"),
)
# No sample is called this, so the columns beside one are statistics too.
ABUNDANCES = ("tpm", "fpkm", "rpkm")
# What the end of a column's name may say that it holds, best first.
MEASURES = ("expected_count", "raw_counts?", "read_counts?", "counts?", "tpm", "fpkm_uq", "fpkm", "rpkm", "cpm")
MEASURED = re.compile(rf"(.+?)[._ -]({'|'.join(MEASURES)})", re.I)
LARGEST = 1e15
# Numbers under an unknown heading are Entrez ids if this share of them are distinct and known.
LEAST_KNOWN = 0.7
GENE_HEADINGS = ("gene", "gene_id")
KNOWN = [*LABELS, *SAMPLE, *(name for _, _, name in ONE_SAMPLE)]


@dataclass(frozen=True)
class Matrix:
    """`values` has a row for each of `names` that has a gene in `genes`, in their order."""

    format: str
    rows: int
    samples: list[str]
    names: list[str | None]
    genes: list[str | None]
    values: np.ndarray
    skipped: tuple[str, ...] = ()
    transcripts: bool = False


def read_matrix_file(file: File, genes: GeneNames, reading: Reading, threads: int) -> Matrix:
    annotated = hasattr(file.source, "var_names") or file.name.lower().endswith(".h5ad")
    table = (open_table(_anndata_frame(file), name=file.name) if annotated else file.open(KNOWN)).tolerant()
    matrix = _read_table(replace(table, threads=threads), file.sample, genes)
    if any(matrix.genes):
        table.report_faults(matrix.rows, reading)
    return replace(matrix, format="AnnData") if annotated else matrix


def _read_table(table: Table, sample: str, genes: GeneNames) -> Matrix:
    """`sample` is the name to use if the table is of one unnamed sample."""
    table, form = _with_header(table)
    for name, signature, column in ONE_SAMPLE:
        if table.has(*signature, column) and table.find(SAMPLE) is None:
            if table.keys.count(key(column)) > 1:
                raise FocalshiftError(f"{table.name} has several columns {column}. Keep one a sample, under its name.")
            return _genes_in_rows(table, name, {table.keys.index(key(column)): sample}, genes)
    if all(table.find(names) is not None for names in (VALUES, SAMPLE, (*GENE, *IDS))):
        return _long(table, genes)
    if form == "GCT":
        return _gct(table, genes)
    if _genes_in_header(table, genes):
        return _genes_in_columns(table, genes)
    if (named := table.find(SAMPLE)) is not None and named and _is_text(table, named):
        raise OtherTable(
            f"{table.name} has a sample in each row, but no column of values. Name one value, count or tpm."
        )
    columns = {at: table.columns[at] for at, name in enumerate(table.keys) if name not in NOT_SAMPLES}
    text = [at for at in columns if _is_text(table, at)]
    columns = {at: name for at, name in columns.items() if at not in text}
    numbered = table.find(LABELS) is None and not text and 0 in columns and "0" not in table.preview(0)
    if numbered:  # Entrez ids under any heading
        del columns[0]
    value = table.find(VALUES)
    if value is not None and (set(map(key, columns.values())) <= set(map(key, VALUES)) or table.find(ABUNDANCES)):
        columns = {value: sample}
    elif form == "featureCounts":
        columns = dict(zip(columns, sample_names([Path(name) for name in columns.values()]), strict=True))
    else:
        columns = _one_measure(columns)
    _refuse_unnamed(table)
    matrix = _genes_in_rows(table, form, columns, genes)
    if numbered and any(matrix.genes) and not _mostly_genes(matrix, genes):
        raise OtherTable(str(table.lacks("gene", GENE_HEADINGS)))
    return replace(matrix, skipped=tuple(table.columns[at] for at in text if at))


def _mostly_genes(matrix: Matrix, genes: GeneNames) -> bool:
    """In a matrix saved without its genes, many of the first sample's counts are Entrez ids by chance."""
    known = {name for name, gene in zip(matrix.names, matrix.genes, strict=True) if gene or name in genes.elsewhere}
    return len(known) > LEAST_KNOWN * matrix.rows


def _one_measure(columns: dict[int, str]) -> dict[int, str]:
    """Where each sample has columns such as P1_count and P1_TPM, the best measure's, under the samples' names."""
    parts = {at: found for at, name in columns.items() if (found := MEASURED.fullmatch(name))}
    if len(parts) < len(columns) or len({found[1] for found in parts.values()}) == len(parts):
        return columns
    best = next(each for each in MEASURES if any(re.fullmatch(each, found[2], re.I) for found in parts.values()))
    return {at: found[1] for at, found in parts.items() if re.fullmatch(best, found[2], re.I)}


def _is_text(table: Table, at: int) -> bool:
    first = table.preview(at)
    return bool(first) and not any(map(is_number, first))


def _refuse_unnamed(table: Table) -> None:
    named = [at for at, name in enumerate(table.columns) if name]
    for at in range(min(named, default=0) + 1, len(table.columns)):
        if not table.columns[at] and table.headed and table.preview(at):
            raise FocalshiftError(f"{table.name}: column {at + 1} has values but no name. Give it its sample's.")


def _gct(table: Table, genes: GeneNames) -> Matrix:
    """The second line counts genes and samples, and in version 1.3 the columns and rows that describe them."""
    sizes = [int(size) for size in re.findall(r"\d{1,9}", table.layout.preamble[-1])]
    rows, samples, described = sizes[0], sizes[1], sum(sizes[3:4])
    named = [at for at, name in enumerate(table.columns) if name]
    labels = 1 + (sizes[2] if len(sizes) > 2 else 1)
    matrix = _genes_in_rows(table, "GCT", {at: table.columns[at] for at in named[labels:]}, genes, described)
    if (matrix.rows - described, len(matrix.samples)) != (rows, samples):
        raise FocalshiftError(
            f"{table.name} should have {rows:,} genes and {samples:,} samples, but has {matrix.rows - described:,} and "
            f"{len(matrix.samples):,}. It may be cut off; if you changed it, correct its second line."
        )
    return matrix


def _with_header(table: Table) -> tuple[Table, str]:
    first = [cell for cell in table.columns if cell]
    if first and first[0] == "N_unmapped":
        return table.without_header(["gene", "unstranded"]), "STAR"
    if len(first) == 2 and is_number(first[1]) and table.find(LABELS) is None and table.columns[0]:
        return table.without_header(["gene", "count"]), "HTSeq"
    if len(first) == 3 and first[0].startswith("ENSG") and is_number(first[2]) and not is_number(first[1]):
        return table.without_header(["gene_id", "gene", "count"]), "HTSeq"
    if table.has("Geneid", "Chr", "Length"):
        return table, "featureCounts"
    if table.has("Gene Symbol", "Cytoband"):
        return table, "GISTIC by gene"
    gct = re.fullmatch(r"#1\.[23]\W*\n\d+\W\d+[\W\d]*", "\n".join(table.layout.preamble[:3]))
    return table, "GCT" if gct and len(table.layout.preamble) == 2 else "matrix"


def _labels(table: Table, samples: dict[int, str]) -> list[int]:
    """The columns that may name the gene, best first."""
    named = [table.keys.index(name) for name in map(key, LABELS) if name in table.keys]
    unnamed = [at for at, name in enumerate(table.keys) if at not in samples and (name == "" or at == 0)]
    # An unnamed column of numbers beside a named one holds row numbers, not Entrez ids.
    unnamed = [at for at in unnamed if (first := table.preview(at)) and not (named and all(map(is_number, first)))]
    text = [at for at in range(len(table.keys)) if at not in samples and table.keys[at] not in NOT_SAMPLES]
    text = [at for at in text if _is_text(table, at) or not named]  # a statistic that is whole is no Entrez id
    return list(dict.fromkeys([*named, *text[:1], *unnamed]))


def _genes_in_header(table: Table, genes: GeneNames) -> bool:
    def share(names: list[str]) -> float:
        found = zip(names, genes(names), strict=True)
        # Small numbers are Entrez ids, but they are as likely to number the samples.
        hits = [0.3 if name.isdigit() else 1 for name, gene in found if gene or name in genes.elsewhere]
        return sum(hits) / max(len(names), 1)

    if table.find((*GENE, *IDS)) is not None:
        return False
    header = table.columns[1 :: len(table.columns) // 200 + 1]
    return share(header) > max(0.1, *(share(table.preview(at)) for at in (0, 1, len(table.columns) - 1)))


def _block_values(table: Table, block: ValueBlock, positions: list[int], kept: np.ndarray) -> np.ndarray:
    """The rows that are `kept`, by columns, in Arrow's memory, which can be given back to the system."""
    lines = block.lines[kept]
    if block.values is None:
        values = table.numbers(block.cells.filter(pa.array(np.tile(kept, len(positions)))), lines, positions)
    else:
        values = block.values if kept.all() else block.values.reshape(len(positions), -1).compress(kept, 1).ravel()
    if (huge := (values > LARGEST) | (values < -LARGEST)).any():
        place = table.places(lines, positions)
        for at in np.flatnonzero(values > LARGEST).tolist():  # the others are the log of 0
            table.fault(lines[at % len(lines)], f"{place(at)}: the value is too large. Correct it, or write NA.")
        values = np.where(huge, np.nan, values)
    return pa.array(values).cast(pa.float32(), safe=False).to_numpy().reshape(len(positions), len(lines)).T


def _genes_in_rows(table: Table, form: str, samples: dict[int, str], genes: GeneNames, skip: int = 0) -> Matrix:
    """The first `skip` rows are not genes, whatever they are called."""
    labels, positions = _labels(table, samples), list(samples)
    if not labels:
        raise OtherTable(str(table.lacks("gene", GENE_HEADINGS)))
    if not samples:
        raise OtherTable(f"{table.name} has no column of numbers; its columns are {some(table.columns, 8)}.")
    enforce("samples", len(samples), table.name)
    ids = next((n for n, at in enumerate(labels) if table.keys[at] in map(key, IDS)), 0)
    names: list[str | None] = []
    found: list[str | None] = []
    blocks = []
    for block in table.value_blocks(labels, positions):
        own = [None if len(found) + n < skip else gene for n, gene in enumerate(_genes_of(block.labels, genes, ids))]
        kept = np.array([gene is not None for gene in own], bool)
        blocks.append(_block_values(table, block, positions, kept))
        names += [next(filter(None, row), None) for row in zip(*block.labels, strict=True)]
        found += own
        enforce("values", len(found) * len(positions), table.name)
    transcripts = table.find(("transcript_id", "tx", "tx_id", "transcript")) is not None or any(
        name.startswith("ENST") for at in {0, *labels} for name in table.preview(at)
    )
    return Matrix(
        form, len(names), list(samples.values()), names, found, _stacked(blocks, "F"), transcripts=transcripts
    )


def _genes_of(labels: list[list[str | None]], genes: GeneNames, ids: int = 0) -> list[str | None]:
    """The gene by the first label that has one. A row on Y's copy of a gene has none.

    The label numbered `ids` overrules a first that is not a current symbol.
    """
    mapped = [genes(name or "" for name in names) for names in labels]
    found = [gene if gene == name else None for name, gene in zip(labels[0], mapped[0], strict=True)]
    for own in mapped[ids], *mapped:
        found = [earlier or gene for earlier, gene in zip(found, own, strict=True)]
    for names in labels:
        found = [None if name and name.endswith("_PAR_Y") else gene for name, gene in zip(names, found, strict=True)]
    return found


def _stacked(blocks: list[np.ndarray], order: Literal["C", "F"]) -> np.ndarray:
    """Join blocks of rows, releasing each as it is copied. In `order`, each sample's values lie together."""
    joined = np.empty((sum(map(len, blocks)), blocks[0].shape[1]), np.float32, order)
    end = len(joined)
    while blocks:
        block = blocks.pop()
        joined[end - len(block) : end] = block
        end -= len(block)
    release_unused()
    return joined


def _genes_in_columns(table: Table, genes: GeneNames) -> Matrix:
    label = table.find((*SAMPLE, *PATIENT)) or 0
    if label == 0 and not _is_text(table, 0) and genes(table.columns[:1]) == table.columns[:1]:
        raise OtherTable(str(table.lacks("sample", ["sample"])))
    names: list[str | None] = [
        None if _is_text(table, at) else name for at, name in enumerate(table.columns) if at != label
    ]
    found = _genes_of([names], genes)
    positions = [at + (at >= label) for at, gene in enumerate(found) if gene]
    if not positions:
        raise OtherTable(f"{table.name} names no annotated gene; it has {some(table.columns)}.")
    samples, blocks = [], []
    for block in table.value_blocks([label], positions):
        named = pd.Series(block.labels[0], block.lines, name="sample")
        replace(table, faults=None).require(named)
        samples += named.tolist()
        blocks.append(_block_values(table, block, positions, np.ones(len(named), bool)))
        enforce("samples", len(samples), table.name)
        enforce("values", len(samples) * len(positions), table.name)
    return Matrix("matrix, samples in rows", len(samples), samples, names, found, _stacked(blocks, "C").T)


def _long(table: Table, genes: GeneNames) -> Matrix:
    rows = table.read({"sample": SAMPLE, "gene": (*GENE, *IDS), "value": VALUES}, numbers=["value"]).dropna(how="all")
    table.require(rows["sample"])
    named = rows.dropna(subset=["sample", "gene"]).drop_duplicates()
    twice = named.duplicated(["sample", "gene"], keep=False)
    table.refuse(twice, "{} is given twice for this sample. Keep one.", named["gene"])
    named = named[~twice]
    if named.empty:
        lack = "no gene in any row. Fill the column in." if len(rows) else "a header but no rows."
        raise FocalshiftError(next(iter((table.faults or {}).values()), f"{table.name} has {lack}"))
    enforce("values", named["sample"].nunique() * named["gene"].nunique(), table.name)
    wide = named.pivot(index="gene", columns="sample", values="value").reset_index()
    matrix = _read_table(open_table(wide, name=table.name), "", genes)
    return replace(matrix, format="long table", rows=len(rows))


def _anndata_frame(file: File) -> pd.DataFrame:
    data: Any = file.source
    if isinstance(data, Path):
        anndata = import_extra("anndata", "anndata")
        with opening(data, file.name, (Exception,)):  # h5py and anndata raise many kinds
            data = anndata.read_h5ad(data)
    if data.X is None:
        raise FocalshiftError(f"{file.name} has no X. Put the values there, with samples as observations.")
    enforce("values", data.n_obs * data.n_vars, file.name)
    return data.to_df().T.rename_axis(index="gene", columns=None)
