"""The genes of a panel, from a list, a table, a BED file or cBioPortal's panel file."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.errors import FocalshiftError
from focalshift.genome.intervals import overlapping_pairs
from focalshift.inputs.genes.chromosomes import chromosomes
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.reading import Reading, some
from focalshift.inputs.tables.cells import is_number, key
from focalshift.inputs.tables.files import File, list_files, read_each
from focalshift.inputs.tables.table import CHROM, END, GENE, START, Table, all_names
from focalshift.inputs.tables.text import PARQUET, WORKBOOKS, text_blocks
from focalshift.options import Sources, listed

COLUMNS = {
    "gene": (*GENE, "gene_list", "name", "gene_id", "entrez_gene_id"),
    "panel": ("panel", "gene_panel", "panel_id", "seq_assay_id"),
    "included": ("includeInPanel",),
    "chrom": CHROM,
    "start": START,
    "end": END,
}
Panels = dict[str, set[str]]


def read_panels(
    given: Sources | None, of_study: list[File], genes: pd.DataFrame, names: GeneNames, reading: Reading
) -> tuple[Panels, str | None]:
    """The genes of each panel that is defined, and the panel of a tumour for which nothing else names one."""
    words = [word.strip() for each in listed(given) if _is_words(each) for word in str(each).split(",") if word.strip()]
    sources = [each for each in listed(given) if not _is_words(each)]
    own = _defined(list_files(sources, reading.kind), genes, names, reading) if sources else {}
    panels = (_defined(of_study, genes, names, reading) if of_study else {}) | own
    spelled = {key(name): name for name in panels}
    if len(words) == 1 and key(words[0]) in spelled:
        return panels, spelled[key(words[0])]
    if len(words) > 1 and not own and any(names(words)):
        own = _defined([File(pd.DataFrame({"gene": words}), "The panel's genes", "")], genes, names, reading)
    elif words:
        choices = f"a panel that is defined ({some(panels, 10)})" if panels else "a panel that --study defines"
        raise FocalshiftError(f"--panel {some(words)} is neither a file nor {choices}. Give a file of its genes.")
    return panels | own, next(iter(own)) if len(own) == 1 else None


def _is_words(source: object) -> bool:
    """A panel's name, or genes with commas between, and not a path."""
    return isinstance(source, str | os.PathLike) and os.sep not in str(source) and not os.access(source, os.F_OK)


def _defined(files: list[File], genes: pd.DataFrame, names: GeneNames, reading: Reading) -> Panels:
    panels: Panels = {}
    spelled: dict[str, str] = {}
    for file, rows in read_each(files, lambda file: _rows(file, genes, names, reading), reading):
        reading.rows += len(rows)
        rows = rows.dropna(subset="gene")
        found = names.column(rows.gene)
        if found.isna().all():
            raise FocalshiftError(
                f"{file.name} names no annotated gene; it has {some(rows.gene) or 'no rows'}. "
                "List the panel's gene symbols, one to a line, or give its BED file."
            )
        if unknown := set(rows.gene[found.isna()]) - names.elsewhere:
            reading.warnings.append(f"{file.name}: not known as genes, and left off the panel: {some(unknown, 20)}.")
        stem = re.sub(r"(\.(txt|tsv|csv|bed|list|xlsx|gz))+$", "", Path(file.name).name, flags=re.I)
        default = stem if isinstance(file.source, Path) else "panel"
        labels = rows.panel.fillna(default) if "panel" in rows else pd.Series(default, rows.index)
        labels = labels.map({name: spelled.setdefault(key(name), name) for name in labels.value_counts().index})
        panels |= {str(name): set(own.dropna()) for name, own in found.groupby(labels.to_numpy())}
    reading.facts["genes"] = max(reading.facts.get("genes", 0), len(set().union(*panels.values())))
    return panels


def _rows(file: File, genes: pd.DataFrame, names: GeneNames, reading: Reading) -> pd.DataFrame:
    """A row for each `gene`, as the file spells it, with its `panel` if the file names one."""
    if isinstance(file.source, Path) and file.source.suffix.lower() not in (*WORKBOOKS, *PARQUET):
        text = "".join(text_blocks(file.source, file.name, 1 << 20))
        if listing := re.search(r"^gene_list:(.*)", text, re.M):
            reading.formats.add("cBioPortal panel")
            name = re.search(r"^stable_id:\s*(\S+)", text, re.M)
            return pd.DataFrame({"gene": listing[1].split(), "panel": name[1] if name else None})
    table = file.open(all_names(COLUMNS))
    if bed := len(table.columns) >= 3 and is_number(table.columns[1]) and is_number(table.columns[2]):
        table = table.without_header(["chrom", "start", "end", "gene"][: len(table.columns)])
    if bed or all(table.find(COLUMNS[name]) is not None for name in ("chrom", "start", "end")):
        reading.formats.add("BED")
        return _targeted(table, genes, names)
    reading.formats.add("gene list")
    if table.find(COLUMNS["gene"]) is None:
        return _cells(table, names)
    return _included(table.read(COLUMNS, ragged=True))


def _included(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.included.astype(str).str.lower() != "false"] if "included" in rows else rows


def _cells(table: Table, names: GeneNames) -> pd.DataFrame:
    """Without a header that names it: every column that is mostly genes."""
    columns = [str(at) for at in range(len(table.columns))]
    cells = table.without_header(columns).read({name: (name,) for name in columns}, ragged=True)
    if isinstance(table.source, pd.DataFrame):
        cells = pd.concat([pd.DataFrame([table.columns], columns=columns), cells])
    listing = [cells[name].dropna() for name in columns]
    if not all(column.astype(str).str.isdigit().all() for column in listing):
        # Beside any word, numbers may be counts of exons, and are not taken for Entrez ids.
        listing = [column[~column.astype(str).str.isdigit()] for column in listing]
    mostly = [column for column in listing if 2 * names.column(column).count() > len(column)]
    return pd.DataFrame({"gene": pd.concat(mostly or listing, ignore_index=True)})


def _targeted(table: Table, genes: pd.DataFrame, names: GeneNames) -> pd.DataFrame:
    """The genes that the targets are named after, as in `TP53_exon5`; or else the genes that they lie in."""
    rows = _included(table.read(COLUMNS, whole=("start", "end"), ragged=True)).reset_index(drop=True)
    if "gene" in rows:
        words = rows.gene.dropna().astype(str).str.split(r"[_:;,|=.() ]+").explode()
        words = words[words.str.contains("[A-Za-z]")]
        # A word such as T1 or EX1 can be an alias, so only a long first one may be an old name.
        found = names.column(words).where((~words.index.duplicated() & (words.str.len() > 3)) | words.isin(genes.index))
        named = found.groupby(level=0).first().dropna()
        if 2 * len(named) > len(rows):
            return rows.assign(gene=named)
    rows = rows.assign(chrom=chromosomes(rows.chrom)).dropna(subset=["chrom", "start", "end"])
    rows = rows.astype({"start": np.int64, "end": np.int64}).assign(start=lambda rows: rows.start + 1)
    # A BED file does not say its build. In the right one, the most targets lie in genes, and in cancer genes.
    placed = [(each, *overlapping_pairs(rows, each)) for each in (genes, *map(reference.genes, reference.BUILDS))]
    cancer = reference.established().index
    annotation, target, gene = max(
        placed, key=lambda each: len(np.unique(each[1])) + each[0].index[each[2]].isin(cancer).sum()
    )
    return rows.iloc[target].assign(gene=annotation.index[gene].to_numpy()).reset_index(drop=True)
