"""A user's own table of genes."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.chromosomes import chromosomes, genome_order
from focalshift.inputs.genes.symbols import current_symbols
from focalshift.inputs.reading import Reading, no_rows
from focalshift.inputs.tables.cells import is_number
from focalshift.inputs.tables.files import File
from focalshift.inputs.tables.table import CHROM, END, GENE, START, all_names

COLUMNS = {
    "gene": (*GENE, "name", "gene_id", ""),
    "chrom": CHROM,
    "start": (*START, "gene_start", "txStart"),
    "end": (*END, "gene_end", "txEnd"),
    "strand": ("strand",),
    "cytoband": ("cytoband",),
    "coding_length": ("coding_length", "cds_length"),
}
REQUIRED = ("gene", "chrom", "start", "end")


def read_annotation(file: File, reading: Reading) -> pd.DataFrame:
    """As `reference.genes`. Names stay as they are; the reference fills in what the table leaves out."""
    table = file.open(all_names(COLUMNS))
    bed = len(table.columns) >= 4 and is_number(table.columns[1]) and is_number(table.columns[2])
    if bed:
        table = table.without_header(["chrom", "start", "end", "gene"])
    rows = table.read(COLUMNS, required=REQUIRED, whole=("start", "end", "coding_length")).dropna(how="all")
    if rows.empty:
        raise no_rows(table.name)
    reading.rows += len(rows)
    reading.formats.add("BED" if bed else "gene table")
    for name in REQUIRED:
        table.require(rows[name])
    rows = rows.astype({"start": np.int64, "end": np.int64})
    rows["start"] += bed
    table.refuse(rows["end"] < rows["start"], "the end, {}, is before the start. Correct it.", rows["end"])
    rows["chrom"] = chromosomes(rows["chrom"])
    reading.repair("genes on other contigs skipped", rows["chrom"].isna().sum())
    rows = rows.dropna(subset="chrom")
    if rows.empty:
        raise FocalshiftError(f"{table.name} has no gene on a human chromosome. Name them 1 to 22, X and Y.")
    genes = _one_locus_a_gene(rows, reading)
    known = reference.genes("hg38").reindex(genes.index.map(current_symbols(genes.index).get))
    for name in ("strand", "cytoband", "coding_length"):
        filled = pd.Series(known[name].to_numpy(), index=genes.index)
        genes[name] = genes[name].where(genes[name].notna(), filled) if name in genes else filled
    guess = np.minimum(genes["end"] - genes["start"] + 1, reference.genes("hg38")["coding_length"].median())
    reading.repair("unknown coding lengths set to the median", genes["coding_length"].isna().sum())
    genes["coding_length"] = genes["coding_length"].fillna(guess).astype(np.int64)
    reading.facts["genes"] = len(genes)
    return genes.fillna({"cytoband": "", "strand": ""})[list(COLUMNS)[1:]]


def _one_locus_a_gene(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """In genome order; of a gene's several rows, the longest, and the one on X before that on Y."""
    rows = rows.assign(order=genome_order(rows["chrom"]), short=rows["start"] - rows["end"])
    kept = rows.sort_values(["short", "order", "start"]).drop_duplicates("gene")
    reading.repair("further rows of a gene dropped", len(rows) - len(kept))
    return kept.sort_values(["order", "start", "end", "gene"]).set_index("gene")
