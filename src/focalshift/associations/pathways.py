"""Gene sets, and the share of tumours that are altered in each."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.associations.columns import PATHWAYS
from focalshift.associations.matrix import ASSAYS, Matrix, designs
from focalshift.associations.stats.intervals import frequency
from focalshift.cohort.coverage import Coverage
from focalshift.columns import conform
from focalshift.errors import FocalshiftError
from focalshift.inputs.genes.symbols import GeneNames
from focalshift.inputs.reading import some
from focalshift.inputs.tables.table import GENE, read_table
from focalshift.inputs.tables.text import text_blocks
from focalshift.options import Source
from focalshift.progress import log

SET_NAMES = ("pathway", "gene_set", "gs_name", "set", "term", "name", "source", "pathway_name")


def read_gene_sets(source: Source | None, genes: pd.Index) -> pd.DataFrame:
    """A row for each `pathway` and `gene` of the annotation. Without a source, the ten oncogenic pathways."""
    if source is None:
        listed = pd.read_csv(reference.DATA / "oncogenic_pathways.tsv", sep="\t", dtype=str)
    elif isinstance(source, str | os.PathLike) and ".gmt" in map(str.lower, Path(source).suffixes):
        lines = "".join(text_blocks(Path(source).expanduser(), str(source), 1 << 20)).splitlines()
        split = [[cell.strip(' "') for cell in line.split("\t")] for line in lines if not line.startswith("#")]
        members = [(cells[0], gene) for cells in split for gene in cells[2:] if cells[0] and gene]
        listed = pd.DataFrame(members, columns=["pathway", "gene"])
    else:
        listed = read_table(source, {"pathway": SET_NAMES, "gene": (*GENE, "target", "members")})
        listed = listed.assign(gene=listed.gene.str.findall(r"[^,;\s]+")).explode("gene").dropna()
    names = listed.gene.unique().tolist()
    current = names if (genes.get_indexer(names) >= 0).all() else GeneNames(genes)(names)
    symbols = listed.gene.map(dict(zip(names, current, strict=True)))
    if source is not None and symbols.isna().all():
        raise FocalshiftError(
            "The gene sets name no known gene. Give a table of pathway and gene, or a .gmt file whose lines hold "
            "a name, a description and the genes, with tabs between."
        )
    if source is not None and symbols.isna().any():
        log.warning("The gene sets name unknown genes, which are left out: %s.", some(listed.gene[symbols.isna()]))
    return listed.assign(gene=symbols)[["pathway", "gene"]].dropna().drop_duplicates().astype(str)


def pathway_table(sets: pd.DataFrame, matrix: Matrix, coverage: Coverage) -> pd.DataFrame:
    """A pathway of which no gene was assayed has no frequency."""
    genes = pd.Index(sets.gene.unique())
    design = designs(coverage, ASSAYS)
    examples = Coverage(coverage.samples.iloc[np.unique(design, return_index=True)[1]], coverage.panels)
    looked = np.any([examples.assayed(assay, genes).to_numpy(bool) for assay in ASSAYS], axis=0)
    carriers = matrix.rows.groupby(["name", "gene"]).t.nunique()
    rows = []
    for pathway, members in sets.groupby("pathway").gene:
        f, own = matrix.names.get_indexer([pathway])[0], looked[genes.get_indexer(members)]
        tumours = matrix.assayed[f] if f >= 0 else own.any(axis=0)[design]
        seen = own[:, np.unique(design[tumours])].all(axis=1) & tumours.any()
        row = {"pathway": pathway, "n_genes": len(members), "n_genes_assayed": seen.sum()}
        row |= {"n_assayed": int(tumours.sum()), "n_altered": matrix.altered[f].sum() if f >= 0 else 0}
        if row["n_assayed"]:
            row |= frequency(row["n_altered"], row["n_assayed"])
        if row["n_altered"]:
            counts = carriers[pathway].sort_values(ascending=False, kind="stable")
            row |= {"kinds": ",".join(matrix.kinds[f]), "genes": ", ".join(f"{g} ({n})" for g, n in counts.items())}
        rows.append(row)
    table = conform(pd.DataFrame(rows), PATHWAYS)
    return table.sort_values(["frequency", "pathway"], ascending=[False, True], ignore_index=True)
