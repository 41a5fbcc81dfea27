"""What is altered: the one table that the analyses, the figures and the exports read."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from focalshift import reference
from focalshift.cohort.cohort import PROTEIN_CHANGING
from focalshift.cohort.coverage import ASSAY_OF_KIND, Coverage
from focalshift.columns import empty, places_in, typed
from focalshift.genome.intervals import overlapping_pairs

KINDS = MUTATION, AMPLIFICATION, DELETION, FUSION = tuple(ASSAY_OF_KIND)
KIND_OF_LESION = {"gain": AMPLIFICATION, "loss": DELETION}
ALTERATION_COLUMNS = {
    **typed(str, "sample gene kind change effect site"),
    "log2": float,
    **typed(str, "depth extent"),
    "row": int,
}
TEXT = pd.StringDtype("pyarrow")
# Log2 ratios of twice the tumour's usual copies, and of fewer than the loss of one copy in two leaves.
DEEP = {"gain": 1.0, "loss": 1.1}
# A shallower lesion alters a gene only if it is focal, and stands this far from its surroundings.
LEAST_HEIGHT = {"gain": 0.5, "loss": 0.4}


def alteration_table(
    *,
    mutations: pd.DataFrame | None,
    lesions: pd.DataFrame | None,
    fusions: pd.DataFrame | None,
    genes: pd.DataFrame,
    coverage: Coverage,
    measured: pd.Index | None = None,
) -> pd.DataFrame:
    """One row for each alteration of a gene in a tumour, in order of tumour, kind and gene.

    `row` is its place among the mutations, lesions or fusions that it came from, counted from 0.
    `measured` are the genes whose copy number was, if not all. A lesion has a row for each of its genes, which makes
    millions in a large cohort, so the text is categorical.
    """
    profiled = genes if measured is None else genes[measured.get_indexer(genes.index) >= 0]
    parts = [] if mutations is None else [_one_each(_mutations(mutations))]
    parts += [] if lesions is None else [_copy_number(lesions, kind, profiled, coverage) for kind in KIND_OF_LESION]
    parts += [] if fusions is None else [_one_each(_fusions(fusions, genes))]
    parts = [part for part in parts if len(part.event)] or [_one_each(empty(ALTERATION_COLUMNS))]
    starts = np.cumsum([0, *(len(part.events) for part in parts)])
    event = np.concatenate([part.event + start for part, start in zip(parts, starts, strict=False)])
    events = pd.concat([_described(part.events) for part in parts], ignore_index=True)
    order = np.argsort(coverage.samples.index.get_indexer(events["sample"])[event], kind="stable")
    events = events.astype(dict.fromkeys(events.columns.drop(["log2", "row"]), "category"))
    table = events.take(event[order]).reset_index(drop=True)
    table.insert(1, "gene", union_categoricals([part.gene for part in parts], sort_categories=True).take(order))
    return table


def count_tumours(alterations: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """Genes by KINDS, the tumours that have such an alteration."""
    g, k = places_in(genes, alterations.gene), places_in(pd.Index(KINDS), alterations.kind)
    cells, s = len(genes) * len(KINDS), pd.factorize(alterations["sample"])[0]
    distinct = pd.unique((s * cells + g * len(KINDS) + k)[g >= 0])
    return pd.DataFrame(np.bincount(distinct % cells, minlength=cells).reshape(-1, len(KINDS)), genes, list(KINDS))


class _Part(NamedTuple):
    """Mutations, lesions or fusions, and for each row of the table its `event` among them and its `gene`."""

    events: pd.DataFrame
    event: np.ndarray
    gene: pd.Categorical


def _one_each(events: pd.DataFrame) -> _Part:
    return _Part(events, np.arange(len(events)), pd.Categorical(events.gene.astype(str)))


def _described(events: pd.DataFrame) -> pd.DataFrame:
    columns = {name: kind for name, kind in ALTERATION_COLUMNS.items() if name != "gene"}
    given = {name: events.get(name, "" if kind is str else np.nan) for name, kind in columns.items()}
    return pd.DataFrame(given, events.index).astype(columns)


def _mutations(mutations: pd.DataFrame) -> pd.DataFrame:
    """Those that change the protein, and those at an established site, such as a promoter."""
    text = mutations[["sample", "gene", "effect", "site", "protein_change"]].astype(TEXT).fillna("")
    kept = np.flatnonzero(text.effect.isin(PROTEIN_CHANGING) | (text.site != ""))
    rows = text.iloc[kept].assign(kind=MUTATION, row=kept)
    unnamed = rows.site.where(rows.site != "", rows.effect)
    return rows.assign(change=rows.protein_change.where(rows.protein_change != "", unnamed)).drop(
        columns="protein_change"
    )


def _copy_number(lesions: pd.DataFrame, kind: str, genes: pd.DataFrame, coverage: Coverage) -> _Part:
    """A deletion alters every gene that it touches, and an amplification those whose middle it holds."""
    deep = lesions.amplitude.abs() >= DEEP[kind]
    chosen = np.flatnonzero((lesions.kind == kind) & (deep | (lesions.height >= LEAST_HEIGHT[kind])))
    chosen = chosen[np.argsort(-lesions.amplitude.abs().to_numpy()[chosen], kind="stable")]
    middle = (genes.start.astype(np.int64) + genes.end) // 2
    i, g = overlapping_pairs(lesions.iloc[chosen], genes.assign(start=middle, end=middle) if kind == "gain" else genes)
    panel, covered = coverage.by_panel("copy_number", genes.index)
    s = panel.index.get_indexer(lesions["sample"].iloc[chosen])[i]
    on_panel = covered.to_numpy(bool)[g, covered.columns.get_indexer(panel)[s]]
    # Lesions that recur with the same ends are inherited variants, except at a known target with fixed breakpoints.
    inherited = lesions.reindex(columns=["germline_like"]).germline_like.eq(True).to_numpy()[chosen]
    mechanisms = reference.established().mechanisms
    kept = on_panel & (
        ~inherited[i] | genes.index.isin(mechanisms.index[mechanisms.str.contains(KIND_OF_LESION[kind])])[g]
    )
    # Of a tumour's lesions in one gene, the strongest is kept.
    order = np.flatnonzero(kept)[np.argsort(i[kept], kind="stable")]
    first = order[np.unique(s[order] * len(genes) + g[order], return_index=True)[1]]
    own = lesions.iloc[chosen]
    described = pd.DataFrame(
        {
            "sample": own["sample"],
            "kind": KIND_OF_LESION[kind],
            "change": own.amplitude.map("log2 {:+.2f}".format).astype(str),
            "log2": own.amplitude,
            "depth": np.where(deep.iloc[chosen], "deep", "shallow"),
            "extent": np.where(own.focal, "focal", "broad"),
            "row": chosen,
        }
    )
    return _Part(described, i[first], pd.Categorical.from_codes(g[first], genes.index.astype(str)))


def _fusions(fusions: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """A fusion alters both partners. `effect` says which side the gene is on, where that is known."""
    names = fusions[["sample", "gene_5", "gene_3"]].astype(TEXT).fillna("").assign(row=np.arange(len(fusions)))
    within, alone = names.gene_5 == names.gene_3, (names.gene_5 == "") | (names.gene_3 == "")
    change = (names.gene_5.replace("", "?") + "::" + names.gene_3.replace("", "?")).mask(within, "intragenic")
    sided = fusions.oriented.astype(bool) & ~within & ~alone
    sides = [
        names.assign(
            gene=names[f"gene_{side}"], change=change, effect=np.where(sided, f"{side}' partner", "rearranged")
        )
        for side in "53"
    ]
    rows = pd.concat(sides).drop_duplicates(["row", "gene"]).drop(columns=["gene_5", "gene_3"])
    return (
        rows[places_in(genes.index, rows.gene) >= 0].assign(kind=FUSION).sort_values(["gene", "row"], ignore_index=True)
    )
