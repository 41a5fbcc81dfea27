"""Segments as each caller writes them."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.chromosomes import build_named, chromosomes
from focalshift.inputs.reading import OtherTable, Reading, some
from focalshift.inputs.segments.vcf import as_segment_table
from focalshift.inputs.tables.cells import counts, is_number, key
from focalshift.inputs.tables.distinct import distinct, each_text
from focalshift.inputs.tables.files import File
from focalshift.inputs.tables.folders import ANONYMOUS
from focalshift.inputs.tables.table import CHROM, END, PATIENT, SAMPLE, START, Table, all_names


class Format(NamedTuple):
    """Recognised by its `signature` and value columns. The value is `first`, plus `second` if there is one."""

    name: str
    signature: tuple[str, ...]
    scale: str
    first: tuple[str, ...]
    second: tuple[str, ...] = ()


class Segments(NamedTuple):
    """One file's rows. Files of one `layout` were written by the same step; a lower `rank` is the better source.

    `scale_from` says how far the `scale` is known: by the program, by the column's name, or not at all.
    """

    rows: pd.DataFrame
    format: str
    layout: tuple[str, ...]
    rank: int
    scale: str
    scale_from: str


LOG_RATIO = (
    *("segment_mean", "seg.mean", "log2", "log2_ratio", "log2_copy_ratio", "log2r", "log_ratio", "logr", "seg.cn"),
    *("seg.median.logR", "median_logR", "mean_log2", "segment_median", "lrr", "mean", "value"),
)
TOTAL = ("copy_number", "total_cn", "total_copy_number", "tcn", "cn", "copies", "segVal")
MINOR = ("nMinor", "minor_cn", "minor_copy_number", "nB")
IN_TUMOUR = tuple(
    name.format(tumour)
    for name in ("total.copy.number.in{}", "total_copy_number_{}", "total_cn_{}", "{}_TCN", "{}_total", "{}_total_cn")
    for tumour in ("tumour", "tumor")
)
# Battenberg's two populations of cells: the share of each, and its copies of either allele.
CLONES = ("frac1_A", "frac2_A", "nMaj2_A", "nMin2_A")
FORMATS = (
    Format("FACETS", (), "copies", ("tcn.em",)),
    Format("FACETS", ("cnlr.median",), "copies", ("tcn",)),
    Format("FACETS", (), "log2", ("cnlr.median",)),
    Format("PURPLE", ("bafCount",), "copies", ("copyNumber",)),
    Format("ABSOLUTE", (), "copies", ("modal_cn", "modal_total_cn", "expected_cn", "rescaled_total_cn")),
    Format("Sequenza", (), "copies", ("CNt",)),
    Format("ASCAT", (), "copies", ("nMajor",), ("nMinor",)),
    Format("ascatNgs", (), "copies", IN_TUMOUR),
    Format("Battenberg", (), "copies", ("nMaj1_A",), ("nMin1_A",)),
    Format("GATK", (), "log2", ("mean_log2_copy_ratio", "log2_copy_ratio_posterior_50")),
    Format("CNVkit", ("gene",), "log2", ("log2",)),
    Format("ichorCNA", ("copy.number",), "log2", ("seg.median.logR",)),
    Format("ichorCNA", ("copy.number", "event", "bins"), "log2", ("median",)),
    Format("PureCN", ("C", "num.mark"), "log2", ("seg.mean",)),
    Format("Control-FREEC", ("status", "WilcoxonRankSumTestPvalue"), "copies", ("copy_number",)),
    Format("Control-FREEC", ("FREEC status",), "copies", ("copy_number",)),
    Format("SEG", (), "log2", LOG_RATIO),
    Format("SEG", (), "copies", TOTAL),
    Format("SEG", (), "copies", ("major_cn", "major_copy_number", "nA"), MINOR),
    Format("SEG", (), "ratio", ("copy_ratio", "depth.ratio", "ratio")),
)
COLUMNS = {
    "sample": (*SAMPLE, "id", "sid", "icgc_donor_id", "gdc_aliquot", "gdc_aliquot_id", "aliquot", *PATIENT),
    "chrom": CHROM,
    "start": (*START, "chromosome_start", "start_position_bp"),
    "end": (*END, "chromosome_end", "end_position_bp"),
    "markers": (
        *("num_probes", "num.mark", "probes", "n_probes", "num_markers", "markers", "num_points_copy_ratio"),
        *("num_targets", "depthWindowCount", "N.ratio", "bins"),
    ),
    "purity": ("purity",),
    "ploidy": ("ploidy",),
    "diploid": ("dipLogR",),
    "build": ("build", "genome", "assembly", "assembly_version", "ncbi_build"),
}
OWN_COLUMNS: dict[str, dict[str, tuple[str, ...]]] = {
    "Battenberg": {name: (name,) for name in CLONES},
    "CNVkit": {"gene": ("gene",)},
    "Control-FREEC": {"status": ("FREEC status", "status"), "origin": ("somatic/germline",)},
}
NUMBERS = ("first", "second", "purity", "ploidy", "diploid", *CLONES)
KNOWN = [*all_names(COLUMNS), *(name for each in FORMATS for name in each.first)]
ZERO_BASED = ("CNVkit", "Control-FREEC")
# nf-core/sarek names ASCAT's sample after the pair.
PAIR = re.compile(r"(?<=.)_vs_.+\.tumou?r$")


def read_segment_table(table: Table, file: File, reading: Reading) -> Segments:
    """Rows with sample, chrom, start, end and value, and whichever other COLUMNS the file has.

    The index is the line. `part` numbers the files that were joined into this one.
    """
    table, name, preamble = _with_header(table), None, table.layout.preamble
    if table.has("CHROM", "POS", "INFO"):
        table, name = as_segment_table(table, reading)
    table = table.tolerant()
    form = _recognise(table)
    name = name or (form.name if table.headed or form.name != "SEG" else "SEG without a header")
    aliases = {**COLUMNS, "first": form.first, "second": form.second}
    aliases |= OWN_COLUMNS.get(name, {})
    rows = table.read(aliases, numbers=NUMBERS, whole=("start", "end"))
    if rows["chrom"].hasnans:
        rows = rows[rows.notna().any(axis=1) | rows.index.isin(table.faults or ())].copy()
    reading.rows += len(rows)
    _name_samples(rows, table, file)
    if "markers" in rows:
        rows["markers"] = counts(rows["markers"])
    rows["value"] = _value(rows)
    rows = _valid_rows(rows, table, reading)
    if name == "Control-FREEC":
        rows = _freec(rows, reading)
    rows["start"] = start = np.maximum(rows["start"].to_numpy() + (name in ZERO_BASED), 1)
    rows["end"] = np.maximum(rows["end"].to_numpy(), start)
    if "build" not in rows:
        header = [line for line in preamble if line.startswith(("@SQ", "##reference"))][:1]
        if build := build_named(header) or build_named(file.name.rpartition("/")[2]):
            rows["build"] = build
    column = table.keys[table.find(form.first) or 0]
    named = form.scale != "log2" or ("log" in column and table.headed)
    scale_from = "name" * named if name.startswith("SEG") else "program"
    rank = FORMATS.index(form) + len(FORMATS) * name.endswith("VCF")
    return Segments(rows, name, (name, *sorted(table.keys)), rank, form.scale, scale_from)


def _with_header(table: Table) -> Table:
    """SEG may have no header, or any name for its first column. ascatNgs and Control-FREEC write none."""
    first = table.columns
    width = len(first) - (not first[-1] and not table.preview(len(first) - 1))
    numeric = [is_number(cell) for cell in first[:width]]
    if table.find(CHROM) is None and width >= 5 and all(numeric[2:4]):
        if first[4] in ("gain", "loss", "neutral"):
            more = ["genotype", "uncertainty", "somatic/germline"] * (width >= 8)
            return table.without_header(["chrom", "start", "end", "copy_number", "FREEC status", *more])
        if width <= 6:
            return table.without_header(["sample", "chrom", "start", "end", *["markers"] * (width - 5), "log2"])
        if width == 8 and all(cell.isdigit() for cell in (first[0], *first[4:8])):
            return table.without_header(["segment", "chrom", "start", "end", "", "", "tumour_total"])
    at = table.find(COLUMNS["sample"])
    if at is None and table.find(CHROM) == 1 and not table.keys[0].startswith(("seg", "gene")):
        names = table.preview(0)
        if len(set(names)) < len(names):
            return table.renamed(["sample", *first[1:]])
    if at is not None and table.keys[at] == "id" and _numbers_the_rows(table, at):
        return table.renamed([*first[:at], "segment", *first[at + 1 :]])
    return table


def _numbers_the_rows(table: Table, at: int) -> bool:
    """A column called ID is DNAcopy's sample, unless it counts segments that follow each other along a genome."""
    ids, chrom, start = table.preview(at), table.find(CHROM), table.find(COLUMNS["start"])
    if chrom is None or start is None or len(ids) < 10 or ids != [str(n + 1) for n in range(len(ids))]:
        return False
    return len(set(zip(table.preview(chrom), table.preview(start), strict=False))) == len(ids)


def _name_samples(rows: pd.DataFrame, table: Table, file: File) -> None:
    rows["part"] = np.searchsorted(sorted(table.headers), rows.index)
    unnamed = "sample" not in rows
    if unnamed:
        groups = re.findall(r'^"?@RG.*?SM:([^\t\n,;"]+)', "\n".join(table.layout.preamble), re.M)
        rows["sample"] = groups[0].strip() if groups else file.sample
    elif any("_vs_" in str(name) for name in distinct(rows["sample"])):
        rows["sample"] = each_text(rows["sample"], lambda name: PAIR.sub("", name))
    if len(table.headers) > 1:
        anyones = rows[unnamed | rows["sample"].map(key).isin(ANONYMOUS)].drop_duplicates(
            ["chrom", "start", "end", "first"]
        )
        if (anyones.groupby("chrom")["part"].nunique() > 1).any():
            raise FocalshiftError(
                f"{table.name} is {len(table.headers)} files joined, so it holds several tumours under one name, "
                f"{anyones['sample'].iloc[0]!r}. Give the files themselves, or name each tumour in a sample column."
            )


def _value(rows: pd.DataFrame) -> pd.Series:
    """Takes its columns out of the rows. A subclonal segment has the mean copies of its cells."""
    value = rows.pop("first") + (rows.pop("second") if "second" in rows else 0)
    if not set(CLONES) <= set(rows):
        return value
    first, second, major, minor = map(rows.pop, CLONES)
    return (first * value + second * (major + minor)).where(second > 0).fillna(value)


def _valid_rows(rows: pd.DataFrame, table: Table, reading: Reading) -> pd.DataFrame:
    """Without the rows that have no place. A tumour that has lost most of its rows is left unmeasured."""
    place = ["sample", "chrom", "start", "end"]
    start, end, value = (rows[name].to_numpy() for name in ("start", "end", "value"))
    sound = (start >= 0) & (end >= start) & (value != np.inf)
    if sound.all() and not (table.faults or rows["sample"].hasnans or rows["chrom"].hasnans):
        return rows
    if "markers" in rows:
        empty = (rows["markers"] == 0) & (rows["end"] < rows["start"])  # as CNVkit writes between two targets
        reading.repair("segments without markers or length dropped", empty.sum())
        rows = rows[~empty]
    missing = rows[place].isna()
    for name in place:
        table.require(rows[name])
    negative, backwards, infinite = rows["start"] < 0, rows["end"] < rows["start"], rows["value"] == np.inf
    table.refuse(negative, "the start, {}, is negative. Correct it.", rows["start"].fillna(0).astype(int))
    table.refuse(backwards, "the end, {}, is before the start. Correct it.", rows["end"].fillna(0).astype(int))
    table.refuse(infinite, "the value is infinite. Correct it, or write NA.")
    table.report_faults(len(rows), reading)
    if not table.faults:
        return rows.copy()
    faulty = pd.Series(rows.index.isin(table.faults), rows.index).groupby(rows["sample"]).mean()
    if len(lost := faulty.index[faulty > 0.5]):
        reading.warnings.append(f"Set aside, since most of their segments are faulty: {some(lost, 10)}.")
    rows = rows.assign(value=rows["value"].mask(infinite | rows["sample"].isin(lost)))
    return rows[~(missing.any(axis=1) | negative | backwards)].copy()


def _freec(rows: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Control-FREEC lists what differs from its ploidy, which therefore lies above the losses and below the gains."""
    if "origin" in rows:
        germline = rows.pop("origin").isin(["germline"])
        reading.repair("germline segments dropped", germline.sum())
        rows = rows[~germline]
    autosomal = rows[~chromosomes(rows["chrom"]).isin(["X", "Y"])]
    step = autosomal["status"].astype(object).map({"loss": 1, "neutral": 0, "gain": -1}).astype(float)
    bound = autosomal["value"] + step
    least, most = bound[step >= 0].max(), bound[step <= 0].min()
    return rows.drop(columns="status").assign(called_ploidy=np.fmin(np.fmax(2, least), most))


def _recognise(table: Table) -> Format:
    for name in ("chrom", "start", "end"):
        if table.find(COLUMNS[name]) is None:
            raise OtherTable(str(table.lacks(name, COLUMNS[name])))
    for form in FORMATS:
        parts = (names for names in (form.first, form.second) if names)
        if table.has(*form.signature) and all(table.find(names) is not None for names in parts):
            return form
    raise OtherTable(str(table.lacks("copy-number", ("Segment_Mean", "log2", "copy_number"))))
