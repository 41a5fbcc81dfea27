"""Fusions of any format, as one row for each pair of genes in a tumour."""

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.cohort.cohort import FUSION_COLUMNS
from focalshift.inputs.fusions.formats import interpreted, read_fusion_file
from focalshift.inputs.fusions.names import IMMUNE_LOCUS, swapped
from focalshift.inputs.genes.rows import record_match
from focalshift.inputs.genes.symbols import GeneNames, current_symbols
from focalshift.inputs.reading import Reading
from focalshift.inputs.tables.distinct import each_distinct
from focalshift.inputs.tables.files import File, read_each, with_samples_renamed

FRAMES = {"in-frame": 0, "frameshift": 2}


def read_fusions(files: list[File], reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """Every file's rows under the files' own sample names, and the names of all that were searched."""
    parts = with_samples_renamed(read_each(files, lambda file: read_fusion_file(file, reading), reading), reading)
    frames, samples = [rows for _, (rows, _) in parts], {name for _, (_, names) in parts for name in names}
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True), sorted(samples)


def fusions_among(mutations: pd.DataFrame) -> pd.DataFrame:
    """As `read_fusions` gives them, the Fusion rows among those of `read_mutations`. There may be none."""
    rows = mutations.loc[mutations["effect"] == "fusion", ["sample", "gene", "fusion", "status"]]
    return interpreted(rows.rename(columns={"fusion": "name"}), "MAF") if len(rows) else rows


def as_fusions(rows: pd.DataFrame, genes: GeneNames, reading: Reading) -> pd.DataFrame:
    """The Cohort's fusions."""
    for reason, count in rows["rejected"][rows["rejected"] != ""].value_counts().items():
        reading.repair(f"{reason} dropped", count)
    rows = rows[rows["rejected"] == ""].reset_index(drop=True)
    names = pd.concat([rows["gene_5"], rows["gene_3"]], ignore_index=True).astype(object)
    annotated = genes.column(names).astype(object)
    record_match(names, annotated, genes, reading)
    others = names[annotated.isna()].dropna().unique()
    symbols = current_symbols(others) | {name: name for name in others if IMMUNE_LOCUS.fullmatch(name)}
    partners = annotated.where(annotated.notna(), each_distinct(names, symbols.get)).to_numpy().reshape(2, -1)
    in_gene = annotated.notna().to_numpy().reshape(2, -1).any(axis=0)
    reading.repair("rows outside the annotated genes dropped", (~in_gene).sum())
    rows = rows.assign(gene_5=partners[0], gene_3=partners[1])[in_gene]
    fusions = _one_row_a_pair(_with_breaks(rows))
    reading.repair("repeated and reciprocal rows merged", len(rows) - len(fusions))
    reading.facts["fusions"] = len(fusions)
    return fusions[FUSION_COLUMNS].infer_objects().reset_index(drop=True)


def _with_breaks(rows: pd.DataFrame) -> pd.DataFrame:
    """Breakpoints as bases from the 5' end of their genes, in the build that puts more of them inside those."""
    placed = []
    for build in reference.BUILDS:
        breaks = {}
        for side in "53":
            gene, place = reference.genes(build).reindex(rows[f"gene_{side}"]), rows[f"place_{side}"].to_numpy(float)
            start, end = gene.start.to_numpy(float), gene.end.to_numpy(float)
            depth = np.where(gene.strand == "-", end - place, place - start)
            breaks[f"break_{side}"] = np.where((start <= place) & (place <= end), depth, np.nan)
        placed.append(pd.DataFrame(breaks, rows.index))
    inside = [breaks.notna().sum(axis=1) for breaks in placed]
    # A tumour's own calls decide, as files of two builds may be given together; where they cannot, the cohort's do.
    lead = (inside[1] - inside[0]).groupby(rows["sample"].to_numpy()).transform("sum")
    lead = lead.mask(lead == 0, inside[1].sum() - inside[0].sum())
    return rows.join(placed[1].mask(lead < 0, placed[0], axis=0).mask(lead == 0, axis=0))


def _one_row_a_pair(rows: pd.DataFrame) -> pd.DataFrame:
    """The row that speaks knows its order, is in frame, and has the most reads, in that precedence."""
    rows = swapped(rows, rows["gene_5"].isna() & ~rows["oriented"])
    five, three = (rows[side].fillna("").to_numpy(str) for side in ("gene_5", "gene_3"))
    rows = rows.assign(
        low=np.where(five < three, five, three),
        high=np.where(five < three, three, five),
        forward=rows["oriented"] & (five < three),
        backward=rows["oriented"] & (five > three),
        unfit=rows["frame"].map(FRAMES).astype(float).fillna(1),
    )
    pair = ["sample", "low", "high"]
    orders = rows.groupby(pair)[["forward", "backward"]].transform("any")
    rows = rows.assign(reciprocal=orders.all(axis=1).astype(bool), oriented=rows["oriented"] & (five != three))
    best = {"oriented": False, "unfit": True, "reads": False, "gene_5": True, "break_5": True, "break_3": True}
    rows = rows.sort_values([*pair, *best], ascending=[True] * len(pair) + list(best.values())).drop_duplicates(pair)
    # A gene listed without its partner, beside a row that names one, is the same event.
    paired = rows[rows["low"] != ""].melt("sample", ["low", "high"])[["sample", "value"]]
    repeated = pd.MultiIndex.from_frame(rows[["sample", "high"]]).isin(pd.MultiIndex.from_frame(paired))
    return rows[(rows["low"] != "") | ~repeated]
