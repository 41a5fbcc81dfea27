"""PARADIGM-SHIFT's list of events: a name, a gene, and the altered samples."""

import re
from collections.abc import Iterable

import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.symbols import GeneNames, why_unknown
from focalshift.inputs.reading import some
from focalshift.inputs.samples.names import normals_among, patient_key
from focalshift.inputs.tables.table import GENE, SAMPLE, all_names, open_table
from focalshift.options import Source
from focalshift.progress import log

COLUMNS = {
    "name": ("name", "event", "event_name", "analysis"),
    "gene": (*GENE, "focus_gene"),
    "samples": (*SAMPLE, "altered", "altered_samples"),
}


def read_events(source: Source, cohort: Cohort) -> pd.DataFrame:
    """Columns name, gene and sample: one row for each altered tumour that is in the cohort.

    The file needs no header. Samples are listed in one cell, with commas between, or in a row each.
    """
    table = open_table(source, all_names(COLUMNS))
    if table.find(COLUMNS["gene"]) is None and len(table.columns) >= 3:
        # With commas as the separator too, the samples fill the rest of the row.
        width = max(map(len, [table.columns, *table.layout.rows]))
        more = [f"more {n}" for n in range(width - 3)] if table.layout.separator == "," else []
        table = table.without_header([*COLUMNS, *more])
    aliases = {**COLUMNS, **{name: (name,) for name in table.columns if name.startswith("more ")}}
    rows = table.read(aliases, required=["gene", "samples"], ragged=True).dropna(how="all")
    for name in ("gene", "samples"):
        table.refuse(rows[name].isna(), f"the {name} cell is empty. Give a name, a gene and the altered samples.")
    genes = GeneNames(cohort.genes.index).column(rows["gene"])
    if genes.hasnans:
        line = genes.isna().idxmax()
        raise FocalshiftError(f"{table.place(line)}: {why_unknown(rows['gene'][line], cohort.genes.index.tolist())}")
    rows["gene"] = genes
    rows["name"] = rows["name"].fillna(rows["gene"]) if "name" in rows else rows["gene"]
    other = rows["gene"] != rows.groupby("name")["gene"].transform("first")
    table.refuse(other, "the event {} is already that of another gene. Rename it.", rows["name"])
    lists = rows.drop(columns=["name", "gene"]).to_numpy(dtype=object)
    rows["sample"] = [[name for cell in row if isinstance(cell, str) for name in _names(cell)] for row in lists]
    events = rows[["name", "gene", "sample"]].explode("sample").dropna()
    tumours = cohort_names(events["sample"], cohort)
    if not tumours:
        raise FocalshiftError(
            f"{table.name} names no tumour of the cohort: it has {some(events['sample']) or 'none'}, and they are "
            f"{some(cohort.samples.index)}. Use the same names."
        )
    if absent := set(events["sample"]) - tumours.keys():
        log.warning("%s: %s are not among the cohort's tumours and are left out.", table.name, some(absent))
    found = events.assign(sample=events["sample"].map(tumours)).dropna().drop_duplicates()
    if lost := set(events["name"]) - set(found["name"]):
        log.warning("%s: no tumour of the cohort has the event %s.", table.name, some(lost))
    return found.sort_values(["name", "sample"], ignore_index=True).infer_objects()


def _names(cell: str) -> list[str]:
    return [name.strip() for name in re.split(r"[,;]", cell) if name.strip()]


def cohort_names(names: Iterable[str], cohort: Cohort) -> dict[str, str]:
    """The cohort's name for each of these that is one of its tumours."""
    names = set(names)
    known = {patient_key(name): name for name in cohort.samples.index} | cohort.aliases
    tumours = names - (normals_among(names) - set(cohort.samples.index))
    return {name: known[patient_key(name)] for name in tumours if patient_key(name) in known}
