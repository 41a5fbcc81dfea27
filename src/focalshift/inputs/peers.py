"""Results of GISTIC2, MutSig and dNdScv, for comparison."""

import re

import numpy as np
import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.symbols import current_symbols
from focalshift.inputs.tables.cells import first_number, key
from focalshift.inputs.tables.table import GENE, Table, all_names, open_table
from focalshift.options import Source
from focalshift.progress import log

PEER_COLUMNS = ["tool", "gene", "q_value", "peak", "direction"]
DNDSCV_Q = ("qglobal_cv", "qallsubs_cv", "qall_loc")
COLUMNS = {
    "gene": (*GENE, "genes_in_wide_peak", "genes_in_peak"),
    "q_value": (*DNDSCV_Q, "q", "q_value", "q_values"),
    "peak": ("cytoband", "descriptor"),
    "limits": ("wide_peak_limits", "wide_peak_boundaries"),
    "direction": ("variant_classification", "direction", "type", "unique_name"),
}
DIRECTIONS = {"amp": "gain", "gai": "gain", "del": "loss", "los": "loss"}


def read_peer(source: Source) -> pd.DataFrame:
    """PEER_COLUMNS, by q-value: one row a gene, or for GISTIC2 a gene of a peak.

    `direction` is gain or loss; it and `peak` are empty for the other tools. Genes have current symbols.
    """
    table = open_table(source, all_names(COLUMNS))
    if table.keys[0] == "cytoband" and any(key(row[0]) == "qvalue" for row in table.layout.rows):
        rows = _peaks_in_columns(table)
    elif table.find(COLUMNS["q_value"]) is None or table.find(COLUMNS["gene"]) is None:
        raise FocalshiftError(
            f"{table.name} is not a known result. Give GISTIC2's amp_genes or del_genes file, MutSig's "
            "sig_genes.txt, dNdScv's sel_cv table, or any table with the columns gene and q_value."
        )
    else:
        rows = _one_result_a_row(table)
    rows["q_value"] = first_number(given := rows["q_value"])
    table.refuse(given.notna() & ~rows["q_value"].between(0, 1.001), "{} is not a q-value.", given)
    rows = rows.dropna(subset=["gene", "q_value"])
    if rows.empty:
        log.warning("%s has no gene with a q-value, so there is nothing to compare.", table.name)
    # GISTIC2 brackets the nearest gene of a peak that holds none.
    names = rows["gene"].map(lambda name: name.strip("[] "))
    symbols = current_symbols(names.unique())
    rows = rows.assign(gene=names.map(lambda name: symbols.get(name, name))).reindex(
        columns=PEER_COLUMNS, fill_value=""
    )
    rows = rows.sort_values(["q_value", "peak", "direction", "gene"]).drop_duplicates(["gene", "peak", "direction"])
    return rows.reset_index(drop=True).infer_objects()


def _one_result_a_row(table: Table) -> pd.DataFrame:
    rows = table.read(COLUMNS, ragged=True)
    if "limits" not in rows:
        mutsig = table.has("q", "npat") or table.has("q", "n_nonsilent")
        tool = "dNdScv" if table.find(DNDSCV_Q) is not None else "MutSig" if mutsig else "other"
        return rows[["gene", "q_value"]].assign(tool=tool)
    rows = rows.reindex(columns=list(COLUMNS)).astype(object)
    return rows.assign(
        tool="GISTIC2",
        gene=[re.findall(r"[^,;\s]+", genes) if isinstance(genes, str) else [] for genes in rows["gene"]],
        peak=rows["peak"].where(rows["peak"].notna(), rows["limits"]),
        direction=[DIRECTIONS.get(key(word)[:3], "") for word in rows["direction"]],
    ).explode("gene")


def _peaks_in_columns(table: Table) -> pd.DataFrame:
    """amp_genes and del_genes: a column a peak, with its genes below its q-values and boundaries."""
    blocks = list(table.blocks(range(len(table.columns)), ragged=True))
    lines = np.concatenate([numbers for numbers, _ in blocks])
    labels, *peaks = (
        [cell for _, arrays in blocks for cell in arrays[at].to_pylist()] for at in range(len(table.columns))
    )
    labels = [key(label or "") for label in labels]
    if "genesinwidepeak" not in labels:
        raise FocalshiftError(f"{table.name} has no row `genes in wide peak`. Give the file as GISTIC2 wrote it.")
    q, first = labels.index("qvalue"), labels.index("genesinwidepeak")
    named = re.search(r"(amp|del)_genes", table.name.rpartition("/")[2].lower())
    rows = [
        (gene, cells[q], name) for name, cells in zip(table.columns[1:], peaks, strict=True) for gene in cells[first:]
    ]
    frame = pd.DataFrame(rows, index=[lines[q]] * len(rows), columns=["gene", "q_value", "peak"])
    return frame.assign(tool="GISTIC2", direction=DIRECTIONS[named[1]] if named else "")
