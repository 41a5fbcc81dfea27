"""What is altered: the one table that the analyses, the figures and the exports read."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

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
    columns: dict[str, Any] = {}
    for name, kind in ALTERATION_COLUMNS.items():
        if name == "gene":
            columns[name] = _united([part.gene for part in parts])
        elif kind is str:
            columns[name] = _united([_coded(part.events, name) for part in parts])
        else:
            own = [np.broadcast_to(part.events.get(name, np.nan), len(part.events)) for part in parts]
            columns[name] = np.concatenate(own).astype(kind)
    order = np.argsort(places_in(coverage.samples.index, pd.Series(columns["sample"]))[event], kind="stable")
    event = event[order]
    return pd.DataFrame({name: own[order if name == "gene" else event] for name, own in columns.items()}, copy=False)


def count_tumours(alterations: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """Genes by KINDS, the tumours that have such an alteration."""
    g, k = places_in(genes, alterations.gene), places_in(pd.Index(KINDS), alterations.kind)
    cells, s = len(genes) * len(KINDS), pd.factorize(alterations["sample"])[0]
    keys = np.sort((s * cells + g * len(KINDS) + k)[g >= 0])
    distinct = keys[np.diff(keys, prepend=-1) > 0]
    return pd.DataFrame(np.bincount(distinct % cells, minlength=cells).reshape(-1, len(KINDS)), genes, list(KINDS))


class _Coded(NamedTuple):
    """A column of text, as places among its `labels`."""

    codes: np.ndarray
    labels: pd.Index


class _Part(NamedTuple):
    """Mutations, lesions or fusions, and for each row of the table its `event` among them and its `gene`."""

    events: pd.DataFrame
    event: np.ndarray
    gene: _Coded


def _one_each(events: pd.DataFrame) -> _Part:
    return _Part(events, np.arange(len(events)), _coded(events, "gene"))


def _coded(events: pd.DataFrame, name: str) -> _Coded:
    """A column that these events lack is empty."""
    if name not in events:
        return _Coded(np.zeros(len(events), int), pd.Index([""]))
    return _Coded(*pd.factorize(events[name]))


def _united(columns: list[_Coded]) -> pd.Categorical:
    """One column after another, with sorted categories."""
    labels = [pd.Series(column.labels).astype(str) for column in columns]
    place, categories = pd.factorize(pd.concat(labels), sort=True)
    places = np.split(place.astype(np.int32), np.cumsum([len(own) for own in labels[:-1]], dtype=int))
    codes = np.concatenate([own[column.codes] for own, column in zip(places, columns, strict=True)])
    return pd.Categorical.from_codes(codes, categories)


def _mutations(mutations: pd.DataFrame) -> pd.DataFrame:
    """Those that change the protein, and those at an established site, such as a promoter."""
    site = mutations.site.astype(TEXT).fillna("")
    kept = np.flatnonzero((places_in(pd.Index(PROTEIN_CHANGING), mutations.effect) >= 0) | (site != ""))
    rows = mutations[["sample", "gene", "effect", "protein_change"]].assign(site=site).take(kept)
    rows = rows.astype(TEXT).fillna("")
    change = rows.pop("protein_change")
    change = change.where(change != "", rows.site.where(rows.site != "", rows.effect))
    return rows.assign(change=change, kind=_either(np.zeros(len(rows), bool), MUTATION), row=kept)


def _either(second: np.ndarray, *labels: str) -> pd.Categorical:
    return pd.Categorical.from_codes(second.astype(np.int8), pd.Index(labels))


def _copy_number(lesions: pd.DataFrame, kind: str, genes: pd.DataFrame, coverage: Coverage) -> _Part:
    """A deletion alters every gene that it touches, and an amplification those whose middle it holds."""
    size = np.abs(lesions.amplitude.to_numpy())
    deep = size >= DEEP[kind]
    chosen = np.flatnonzero((lesions.kind == kind) & (deep | (lesions.height >= LEAST_HEIGHT[kind])))
    chosen = chosen[np.argsort(-size[chosen], kind="stable")]
    own, middle = lesions.take(chosen), (genes.start.astype(np.int64) + genes.end) // 2
    i, g = overlapping_pairs(own, genes.assign(start=middle, end=middle) if kind == "gain" else genes)
    panel, covered = coverage.by_panel("copy_number", genes.index)
    s = places_in(panel.index, own["sample"])[i]
    on_panel = covered.to_numpy(bool)[g, covered.columns.get_indexer(panel)[s]]
    # Lesions that recur with the same ends are inherited variants, except at a known target with fixed breakpoints.
    inherited = own.reindex(columns=["germline_like"]).germline_like.eq(True).to_numpy()
    mechanisms = reference.established().mechanisms
    targets = mechanisms.index[mechanisms.str.contains(KIND_OF_LESION[kind])]
    kept = on_panel & (~inherited[i] | (targets.get_indexer(genes.index) >= 0)[g])
    # Of a tumour's lesions in one gene, the strongest is kept.
    pair, i = np.divmod(np.sort(((s * len(genes) + g) * len(own) + i)[kept]), len(own))
    first = np.diff(pair, prepend=-1) > 0
    levels, level = np.unique(own.amplitude, return_inverse=True)
    described = own[["sample"]].assign(
        kind=_either(np.zeros(len(own), bool), KIND_OF_LESION[kind]),
        change=pd.Categorical([f"log2 {value:+.2f}" for value in levels.tolist()])[level],
        log2=own.amplitude,
        depth=_either(deep[chosen], "shallow", "deep"),
        extent=_either(own.focal.to_numpy(bool), "broad", "focal"),
        row=chosen,
    )
    return _Part(described, i[first], _Coded(pair[first] % len(genes), genes.index))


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
