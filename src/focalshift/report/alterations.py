"""alterations.tsv for the page. It may have millions of rows, so only the chosen ones are copied."""

import numpy as np
import pandas as pd

from focalshift.cohort.alterations import AMPLIFICATION, DELETION, MUTATION, count_tumours
from focalshift.plot import findings
from focalshift.results.results import Results

MOST_MUTATIONS = 120_000
MOST_STRETCHES = 120_000
SHARED = ["sample", "kind", "assay", "state", "change", "call", "driver_probability", "basis"]
LONGEST_ALLELE = 12


def alteration_tables(results: Results, order: pd.Index) -> dict[str, pd.DataFrame]:
    """`variants` has mutations and fusions. In `stretches`, the genes from `first` to `last` share a lesion.

    Where not all fit, they hold whole genes, the first of `order`.
    """
    rows, genes = results.alterations, pd.Index(results.cohort_genes.gene)
    codes, names = pd.factorize(rows.gene)
    place, rank = genes.get_indexer(names)[codes], order.get_indexer(names)[codes]
    copied = rows.kind.isin([AMPLIFICATION, DELETION]).to_numpy()
    variants = _variants(results, _taken(rows, _whole_genes(np.flatnonzero(~copied), rank, MOST_MUTATIONS)))
    firsts, lasts = _stretches(rows, np.flatnonzero(copied), place)
    if len(firsts) > MOST_STRETCHES:
        firsts, lasts = _stretches(rows, _whole_genes(np.flatnonzero(copied), rank, MOST_STRETCHES), place)
    stretches = _taken(rows, firsts).filter([*SHARED, "log2", "depth", "extent", "peak"])
    broad = {
        f"broad_{kind}": np.bincount(place[(rows.kind == kind) & (rows.extent == "broad")], minlength=len(genes))
        for kind in (AMPLIFICATION, DELETION)
    }
    return {
        "variants": variants,
        "stretches": stretches.assign(first=place[firsts], last=place[lasts]),
        "genes": results.cohort_genes.join(count_tumours(rows, genes), on="gene").assign(**broad),
        "panels": results.coverage.panels[["panel", "gene"]],
        "domains": findings.domains_of(variants.gene),
    }


def _whole_genes(chosen: np.ndarray, rank: np.ndarray, most: int) -> np.ndarray:
    return chosen[np.bincount(rank[chosen]).cumsum()[rank[chosen]] <= most]


def _taken(rows: pd.DataFrame, chosen: np.ndarray) -> pd.DataFrame:
    """`chosen` ascends. A mask picks from Arrow's chunks where they lie, while `take` first copies them into one."""
    return findings.with_states(rows[np.bincount(chosen, minlength=len(rows)) > 0])


def _variants(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """A mutation without a protein change is named by its `bases`."""
    if "cohort_mutations" in results.tables:
        rows = rows.assign(row=rows.row.where(rows.kind == MUTATION, -1))
        rows = findings.with_variants(results, rows, ["residue", "vaf", "chrom", "position", "ref", "alt"])
        bare = rows[rows.residue.isna() & rows.position.notna()].astype({"position": int})
        chrom, position, ref, alt = (bare[name].fillna("").astype(str) for name in ("chrom", "position", "ref", "alt"))
        rows["bases"] = "chr" + chrom + ":" + position + " " + ref.str[:LONGEST_ALLELE] + ">" + alt.str[:LONGEST_ALLELE]
    return rows.filter([*SHARED, "gene", "effect", "site", "residue", "vaf", "bases"])


def _stretches(rows: pd.DataFrame, chosen: np.ndarray, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last row of each stretch of neighbours that share a lesion and all else that is shown."""
    chosen = chosen[np.lexsort([place[chosen], rows.row.to_numpy()[chosen]])]
    opens = np.diff(place[chosen], prepend=-2) != 1
    for name in rows.columns.intersection(["row", "kind", "extent", "call", "driver_probability", "basis", "peak"]):
        values = rows[name].to_numpy() if name == "row" else pd.factorize(rows[name])[0]
        opens |= np.diff(values[chosen], prepend=-2) != 0
    order = np.argsort(chosen[opens])
    return chosen[opens][order], chosen[np.roll(opens, -1)][order]
