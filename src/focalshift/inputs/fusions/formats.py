"""Fusions in tables: Arriba, STAR-Fusion, LINX, cBioPortal's two, a MAF's Fusion rows, or just partners and samples."""

from collections.abc import Callable

import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.fusions.names import named_partners, order_from_exons, partner_name, swapped
from focalshift.inputs.reading import OtherTable, Reading
from focalshift.inputs.tables.cells import counts, first_number, key
from focalshift.inputs.tables.distinct import each_distinct
from focalshift.inputs.tables.files import File
from focalshift.inputs.tables.table import GENE, PATIENT, SAMPLE, Table, all_names

FIVE = (
    *("gene_5", "5_gene", "gene_5p", "5p_gene", "gene_5_prime", "5_prime_gene", "five_prime_gene", "five_prime"),
    *("5_partner", "5_prime_partner", "LeftGene", "geneStart", "head_gene", "upstream_gene", "gene_up", "H_gene"),
    "Gene_1_symbol(5end_fusion_partner)",
)
THREE = (
    *("gene_3", "3_gene", "gene_3p", "3p_gene", "gene_3_prime", "3_prime_gene", "three_prime_gene", "three_prime"),
    *("3_partner", "3_prime_partner", "RightGene", "geneEnd", "tail_gene", "downstream_gene", "gene_down", "T_gene"),
    "Gene_2_symbol(3end_fusion_partner)",
)
COLUMNS = {
    "sample": (*SAMPLE, "tumor_id", "tumour_id", "tumor", "tumour", "model_id", *PATIENT),
    "gene_5": (*FIVE, "Site1_Hugo_Symbol", "gene1", "gene_a", "partner1", "Site1_Entrez_Gene_Id"),
    "gene_3": (*THREE, "Site2_Hugo_Symbol", "gene2", "gene_b", "partner2", "Site2_Entrez_Gene_Id"),
    "name": ("fusion", "fusion_name", "Event_Info", "fusion_genes", "fusion_gene", "gene_fusion", "gene_pair"),
    "gene": GENE,
    "place_5": ("breakpoint1", "LeftBreakpoint", "Site1_Position", "breakpoint_5"),
    "place_3": ("breakpoint2", "RightBreakpoint", "Site2_Position", "breakpoint_3"),
    "frame": ("reading_frame", "PROT_FUSION_TYPE", "phased", "frame", "Site2_Effect_On_Frame", "Predicted_effect"),
    "comment": ("comments", "annotation"),
    "status": ("SV_Status", "Fusion_Status", "Mutation_Status"),
    "class": ("Variant_Classification",),
    "change": ("HGVSp_Short", "Protein_Change", "Amino_Acid_Change"),
    **{name: (name,) for name in ("confidence", "type", "closest_genomic_breakpoint1", "annots", "FFPM")},
    **{name: (name,) for name in ("reported", "chainTerminated")},
}
READS = (
    *("split_reads1", "split_reads2", "discordant_mates", "JunctionReadCount", "SpanningFragCount", "junction"),
    *("spanning", "Tumor_Variant_Count", "reads"),
)
KNOWN = [*all_names(COLUMNS), *READS]
ROW_COLUMNS = ["sample", "gene_5", "gene_3", "oriented", "frame", "place_5", "place_3", "reads", "rejected"]
# FusionAnnotator's labels of what healthy tissue makes or paralogues fake, and of known cancer fusions.
HEALTHY = r"GTEx|BodyMap|_Normal|ConjoinG|DGD_PARALOGS|HGNC_GENEFAM|NEIGHBORS"
IN_CANCER = r"Mitelman|Cosmic|chimerdb_|ChimerKB|ChimerPub"
# STAR-Fusion's own default: one supporting fragment in ten million.
LEAST_FFPM = 0.1
THOUSANDS_MARK = r"[,. ](\d{3})\b"


def read_fusion_file(file: File, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """ROW_COLUMNS, with `rejected` saying why a call is not to be trusted; and all samples that were searched."""
    table = file.open(KNOWN).tolerant()
    label = _format(table)
    rows = table.read(COLUMNS | {name: (name,) for name in READS}, ragged=True).dropna(how="all")
    reading.rows += len(rows)
    reading.formats.add(label)
    if "sample" not in rows:
        if label not in REJECTIONS and file.alone:
            raise OtherTable(str(table.lacks("sample", ("sample", "Tumor_Sample_Barcode"))))
        rows["sample"] = file.sample
    table.require(rows["sample"])
    table.report_faults(len(rows), reading)
    rows = rows.dropna(subset="sample")
    if len(table.headers) > 1 and table.find(COLUMNS["sample"]) is None:
        raise FocalshiftError(f"{table.name} is several files joined, with no sample column. Give them apart.")
    samples = sorted(rows["sample"].unique()) or [file.sample] * (label in REJECTIONS or not file.alone)
    if label == "MAF":
        rows = rows[each_distinct(rows["class"], lambda name: key(name) == "fusion", bool)]
        if rows.empty:
            raise OtherTable(f"{table.name} is a MAF without Fusion rows. Give it as --mutations.")
        rows = rows.assign(name=rows.get("name", rows.get("change")))
    ordered = label in REJECTIONS or table.find(FIVE) is not None
    return interpreted(rows, label, ordered=ordered), samples


def _format(table: Table) -> str:
    paired = all(table.find(COLUMNS[side]) is not None for side in ("gene_5", "gene_3"))
    signs = {
        "Arriba": table.has("gene1", "gene2", "confidence", "split_reads1"),
        "STAR-Fusion": table.has("FusionName", "LeftGene", "RightGene"),
        "LINX": table.has("geneStart", "geneEnd", "phased"),
        "cBioPortal structural variants": table.has("Site1_Hugo_Symbol") or table.has("Site1_Entrez_Gene_Id"),
        "MAF": table.has("Hugo_Symbol", "Variant_Classification"),
        "cBioPortal fusions": table.has("Hugo_Symbol", "Fusion"),
        "fusion table": (paired and not table.has("geneStart")) or table.find(COLUMNS["name"]) is not None,
    }
    for label, fits in signs.items():
        if fits:
            return label
    raise OtherTable(str(table.lacks("fusion", ("fusion (as EML4::ALK)", "two, gene_5 and gene_3"))))


def interpreted(rows: pd.DataFrame, label: str, *, ordered: bool = False) -> pd.DataFrame:
    """ROW_COLUMNS from whichever COLUMNS there are. `ordered` columns of partners have the 5' one first."""
    rows = rows.reindex(columns=[*COLUMNS, *READS]).astype(object)
    for side in "53":
        ungrouped = rows[f"place_{side}"].astype("string").str.replace(THOUSANDS_MARK, r"\1", regex=True)
        rows[f"place_{side}"] = first_number(ungrouped, r"\d{4,}")
    rows = order_from_exons(_with_partners(rows, ordered))
    # Arriba's joins of two 5' ends, or two 3' ends, make no transcript of one gene after the other.
    rows["oriented"] &= ~_has(rows["type"], "5'-5'|3'-3'")
    frame = each_distinct(rows["frame"], _frame)
    rejected = REJECTIONS[label](rows) if label in REJECTIONS else pd.Series("", rows.index, dtype=object)
    return rows.assign(
        frame=frame.where(frame.notna(), each_distinct(rows["name"], _frame)),
        reads=pd.DataFrame({name: counts(rows[name]) for name in READS}, rows.index).clip(lower=0).sum(axis=1),
        rejected=rejected.mask(_has(rows["status"], "germline"), "germline rearrangements"),
    )[ROW_COLUMNS]


def _with_partners(rows: pd.DataFrame, ordered: bool) -> pd.DataFrame:
    """From their own columns, or else from the name, which may also put the columns in order."""
    named = named_partners(rows)
    in_columns = rows["gene_5"].notna() | rows["gene_3"].notna()
    same = (named["gene_5"] == rows["gene_5"]) & (named["gene_3"] == rows["gene_3"])
    crossed = (named["gene_5"] == rows["gene_3"]) & (named["gene_3"] == rows["gene_5"]) & named["oriented"]
    rows = swapped(rows, crossed & (not ordered))
    within = (named["gene_5"] == named["gene_3"]) & rows["gene_3"].isna()
    rows["gene_3"] = rows["gene_3"].mask(within, rows["gene_5"])
    for side in ("gene_5", "gene_3"):
        rows[side] = each_distinct(rows[side].where(in_columns, named[side]), partner_name)
    return rows.assign(oriented=(in_columns & ordered) | (named["oriented"] & (~in_columns | same | crossed)))


def _frame(text: str) -> str | None:
    word = key(text)
    if any(sign in word for sign in ("outofframe", "outframe", "frameshift", "stopcodon", "antisense")):
        return "frameshift"
    return "in-frame" if "inframe" in word or word == "skippedexons" else None


def _has(cells: pd.Series, pattern: str) -> pd.Series:
    return cells.astype("string").str.contains(pattern, case=False).fillna(False).astype(bool)


def _reasons(rules: dict[str, pd.Series]) -> pd.Series:
    """For each row the first reason that holds, or an empty one."""
    holds = pd.DataFrame(rules).assign(**{"": True})
    return pd.Series(holds.columns[holds.to_numpy(bool).argmax(axis=1)], holds.index, dtype=object)


def _arriba(rows: pd.DataFrame) -> pd.Series:
    """Its manual advises to ignore calls of low confidence, and to doubt read-throughs, unless DNA bears them out."""
    unconfirmed = rows["closest_genomic_breakpoint1"].isna()
    natural = _has(rows["type"], "read-through|non-canonical") & ~_has(rows["confidence"], "high")
    return _reasons(
        {
            "read-throughs and transcripts of healthy tissue": natural & unconfirmed,
            "calls of low confidence": _has(rows["confidence"], "low") & unconfirmed,
        }
    )


def _star_fusion(rows: pd.DataFrame) -> pd.Series:
    natural = _has(rows["annots"], HEALTHY) & ~_has(rows["annots"], IN_CANCER)
    return _reasons(
        {
            "read-throughs and transcripts of healthy tissue": natural,
            "calls of low confidence": pd.Series(first_number(rows["FFPM"]) < LEAST_FFPM, rows.index),
        }
    )


def _linx(rows: pd.DataFrame) -> pd.Series:
    """What it does not report is still a real rearrangement, and shows the background."""
    ended = _has(rows["chainTerminated"], "true") & ~_has(rows["reported"], "true")
    return _reasons({"calls of low confidence": ended})


REJECTIONS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "Arriba": _arriba,
    "STAR-Fusion": _star_fusion,
    "LINX": _linx,
}
