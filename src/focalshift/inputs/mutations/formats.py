"""Mutations in tables: MAF, ANNOVAR, VEP, ICGC, or just genes and samples."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from focalshift.errors import FocalshiftError
from focalshift.inputs.mutations import vcf
from focalshift.inputs.mutations.columns import COLUMNS, FREQUENCIES, SCORES
from focalshift.inputs.mutations.effects import transcript_order
from focalshift.inputs.mutations.values import interpreted
from focalshift.inputs.reading import OtherTable, Reading
from focalshift.inputs.tables.cells import key, shares, strings
from focalshift.inputs.tables.distinct import distinct, each_distinct
from focalshift.inputs.tables.files import File
from focalshift.inputs.tables.folders import ANONYMOUS
from focalshift.inputs.tables.table import GENE, Table, all_names

KNOWN = [*all_names(COLUMNS), "INFO"]
IN_EXTRA = ("gene", "canonical", "protein_change", "coding_change", *FREQUENCIES, *SCORES)
# So many files under one name, with hardly a variant in common, are not one tumour's substitutions and indels.
SEVERAL = 4
# Most calls have a greater share of the tumour's reads, and most somatic variants a lesser one of a population.
LEAST_CALLED = 0.02


def read_mutation_file(file: File, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """Rows with sample, gene and effect, and whichever other COLUMNS there are; and all sequenced samples."""
    table = file.open(KNOWN)
    if table.has("CHROM", "POS", "REF", "ALT", "INFO") and table.find(GENE) is None:
        table = table.tolerant()
        rows, samples = vcf.read_vcf(table, file.sample, reading)
    else:
        table = _with_vcf_columns(table).tolerant()
        rows, samples = _read_table(table, file, reading)
    rows = interpreted(rows, table, reading)
    table.report_faults(rows.index.nunique() + len(table.faults or ()), reading)
    return rows, samples


def _read_table(table: Table, file: File, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    if table.find(COLUMNS["gene"]) is None:
        raise OtherTable(str(table.lacks("gene", ("Hugo_Symbol", "gene"))))
    annovar, vep = table.find(COLUMNS["region"]) is not None, table.has("Uploaded_variation", "Location", "Allele")
    describes_variants = any(table.find(COLUMNS[name]) is not None for name in ("terms", "protein_change"))
    if table.find(COLUMNS["sample"]) is None and not (annovar or vep) and (file.alone or not describes_variants):
        raise OtherTable(str(table.lacks("sample", ("Tumor_Sample_Barcode", "sample"))))
    rows = _without_headers(table.read(_columns(table), whole=["position"], ragged=True).dropna(how="all"), table)
    reading.rows += len(rows)
    rows = _with_samples(rows, table, file, reading)
    rows = _of_annovar(rows) if annovar else _of_vep(rows) if vep else rows
    if "normal_sample" in rows:
        rows = _without_normals(rows, reading)
    if "specimen" in rows:
        first = rows["specimen"].fillna("") == rows["specimen"].fillna("").groupby(rows["sample"]).transform("min")
        reading.repair("rows of a donor's further samples dropped", (~first).sum())
        rows = rows[first]
    signs = {"ANNOVAR": annovar, "VEP table": vep, "ICGC": "specimen" in rows}
    signs |= {"MAF": table.has("Hugo_Symbol", "Variant_Classification"), "gene table": True}
    reading.formats.add(next(name for name, fits in signs.items() if fits))
    listed = re.findall(r"^#sequenced_samples:(.*)", "\n".join(table.layout.preamble), re.M)
    samples = {*distinct(rows["sample"]), *" ".join(listed).split()}
    return rows, sorted(samples) or [file.sample] * (not file.alone)


def _columns(table: Table) -> dict[str, tuple[str, ...]]:
    """A bare `AF` is a population's beside those of its parts, and the tumour's where every row has a sizeable one."""
    if table.find(("AF_popmax", "AF_afr", "AFR_AF")) is not None:
        return COLUMNS | {"in_1000_genomes": ("AF", *COLUMNS["in_1000_genomes"])}
    if (at := table.find(["AF"])) is not None and len(cells := table.preview(at)) == len(table.layout.rows) > 0:
        stated = shares(pd.Series(cells))
        if np.median(stated) > LEAST_CALLED and not ((stated > 0) & (stated < LEAST_CALLED / 10)).any():
            return COLUMNS | {"vaf": (*COLUMNS["vaf"], "AF")}
    return COLUMNS


def _without_normals(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Joint calling gives rows to the normal too. It is another sample's normal, and has none but itself."""
    paired = rows[["sample", "normal_sample"]].dropna().drop_duplicates().query("sample != normal_sample")
    normals = set(paired["normal_sample"]) - set(paired["sample"])
    if not (own := rows["sample"].isin(normals)).any():
        return rows
    reading.left_out |= dict.fromkeys(rows["sample"][own].unique(), "the matched normal of another sample")
    return rows[~own]


def _without_headers(rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Of files that were joined, one whose header differs at all from the first shows it as a row."""
    # Short names, such as Ref or AF, may be a gene's alias too.
    words = [name.lower() for name in (*table.columns, *GENE) if len(name) > 5 or name.lower() in GENE]
    is_header = pc.is_in(pc.utf8_lower(strings(rows["gene"])), pa.array(words)).to_numpy(zero_copy_only=False)
    if not is_header.any():
        return rows
    names = {name: table.keys[at] for name in rows if (at := table.find(COLUMNS[name])) is not None}
    for line, row in rows[is_header].drop(columns="position", errors="ignore").iterrows():
        if any(key(cell) != names.get(name, key(cell)) for name, cell in row.dropna().items()):
            raise FocalshiftError(
                f"{table.place(line)} is the header of a joined file with other columns. Give the files apart."
            )
        table.headers.add(line)
        (table.faults or {}).pop(line, None)
    return rows[~is_header]


def _with_samples(rows: pd.DataFrame, table: Table, file: File, reading: Reading) -> pd.DataFrame:
    unnamed = "sample" not in rows or rows["sample"].isna().all()  # as Funcotator leaves it
    if unnamed:
        rows["sample"] = file.sample
    if rows["sample"].hasnans:
        table.require(rows["sample"])
        rows = rows.dropna(subset="sample")
    if len(table.headers) < 2:
        return rows
    part = pd.Series(np.searchsorted(sorted(table.headers), rows.index), rows.index)
    for name, own in rows.groupby("sample"):
        tumour = _tumours_of_parts(own, part[own.index])
        if tumour.nunique() > 1 and (unnamed or key(name) in ANONYMOUS):
            rows.loc[own.index, "sample"] = [f"{file.sample}_part{number:03d}" for number in tumour]
            reading.repair("joined files without a name read as tumours of their own", tumour.nunique())
        elif tumour.nunique() >= SEVERAL and own.filter(["gene", "position"]).duplicated().mean() < 0.1:
            raise FocalshiftError(
                f"{table.name} has {tumour.nunique()} joined files under the name {name!r}, with hardly a variant in "
                "common. Give each tumour its own name; or if they are one tumour's, remove the repeated headers."
            )
    return rows


def _tumours_of_parts(rows: pd.DataFrame, part: pd.Series) -> pd.Series:
    """A part goes on from those before it if it has only new kinds of variant: indels, or other chromosomes."""
    cells = rows.reindex(columns=["chrom", "ref", "alt"]).astype(object).fillna("").astype(str)
    is_indel = (cells["ref"].str.strip("-").str.len() != cells["alt"].str.strip("-").str.len()).astype(int)
    numbers: dict[int, int] = {}
    chroms: set[str] = set()
    kinds: set[int] = set()
    number = 0
    for at, own in cells.assign(kind=is_indel).groupby(part):
        indels_apart = kinds.isdisjoint(own["kind"])
        chromosomes_apart = own["chrom"].nunique() == 1 < len(own) and chroms.isdisjoint(own["chrom"])
        if not numbers or not (indels_apart or chromosomes_apart):
            chroms, kinds, number = set(), set(), number + 1
        numbers[at] = number
        chroms.update(own["chrom"])
        kinds.update(own["kind"])
    return part.map(numbers)


def _with_vcf_columns(table: Table) -> Table:
    """ANNOVAR passes a VCF's own columns on after its own, numbered or with no names at all."""
    start = table.find(("Otherinfo", "Otherinfo1"))
    if start is None or not table.layout.rows:
        return table
    first = table.layout.rows[0]
    columns = [*table.layout.header, *[""] * (len(first) - len(table.layout.header))]
    if len(first) > start + 10 and first[start + 4].isdigit() and not table.has("filter"):
        columns[start + 9] = "filter"
    return table.renamed(columns)


def _of_annovar(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each gene whose protein changes, with the change on its main transcript."""
    region = rows.pop("region")
    rows["terms"] = region + ";" + rows["terms"].fillna("") if "terms" in rows else region
    rows["gene"] = each_distinct(rows["gene"], lambda names: re.sub(r"\(.*?\)", "", names))
    if "protein_change" not in rows:
        return rows
    rows = rows.assign(protein_change=each_distinct(rows["protein_change"], _main_changes).map(_listed))
    rows = rows.explode("protein_change")
    changed = each_distinct(rows["protein_change"], lambda change: change.partition(":")[0] if ":" in change else None)
    return rows.assign(gene=np.where(changed.notna(), changed, rows["gene"]))


def _listed(changes: object) -> list[str]:
    return changes.split(",") if isinstance(changes, str) else []


def _main_changes(cell: str) -> str:
    """Of `GENE:transcript:exon:c.:p.` for every transcript, one for each gene."""
    entries = [entry.split(":") for entry in re.split(r"[,;]", cell)]
    entries.sort(key=lambda entry: transcript_order(entry[1] if len(entry) > 2 else ""), reverse=True)
    return ",".join({entry[0]: ":".join(entry) for entry in entries}.values())


def _of_vep(rows: pd.DataFrame) -> pd.DataFrame:
    """Unless it ran with --tab, all but its first columns are packed into `Extra`."""
    place = rows["location"].astype("string").str.extract(r"(.+):(\d+)")
    rows = rows.assign(chrom=place[0], position=place[1].astype(float), alt=rows["allele"])
    if "extra" not in rows:
        return rows
    extra = rows.pop("extra").astype("string")
    given = {key(name): name for name in set(re.findall(r"(?:^|;)(\w+)=", ";".join(extra.dropna())))}
    for column in IN_EXTRA:
        if name := next((given[alias] for alias in map(key, COLUMNS[column]) if alias in given), None):
            values = extra.str.extract(rf"(?:^|;){name}=([^;]+)")[0].astype(object)
            rows[column] = values.where(values.notna(), rows.get(column))
    return rows
