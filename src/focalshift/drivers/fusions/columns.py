"""The fusions' part of `drivers.tsv`, and `fusions.tsv`."""

import numpy as np
import pandas as pd

from focalshift.columns import conform, typed
from focalshift.drivers.evidence import flag_text
from focalshift.drivers.fusions.breaks import READ_THROUGH

FUSION_GENE_COLUMNS = {"expected_fused": float, "fusion_partners": str}
PAIR_COLUMNS = {
    **typed(str, "fusion gene_5 gene_3"),
    "oriented": bool,
    **typed(int, "n_tumours n_assayed"),
    "frequency": float,
    **typed(str, "driver role"),
    "probability": float,
    **typed(int, "n_in_frame n_in_amplicon n_atlas"),
    "grounds": str,
}
PARTNERS_SHOWN = 5


def fusion_columns(breaks: pd.DataFrame, genes: pd.Index, expected: np.ndarray, scale: np.ndarray) -> pd.DataFrame:
    """`breaks` are judged. `scale` is each gene's probability times the tumours searched."""
    breaks = breaks[breaks.tested]
    label = breaks.partner.mask(breaks.partner == "", np.where(breaks.within, "intragenic", "unknown"))
    counts = breaks.assign(label=label).groupby(["gene", "label"]).size().reset_index(name="n")
    counts = counts.sort_values("n", ascending=False, kind="stable").groupby("gene").head(PARTNERS_SHOWN)
    partners: dict[str, list[str]] = {}
    for gene, partner, n in counts.itertuples(index=False):
        partners.setdefault(gene, []).append(f"{partner} ({n})")
    by_gene = breaks.groupby("gene")
    raised = {"fusion partner": by_gene.only_partner.mean() > 0.5}
    driven = (breaks.activating + breaks.breaking).groupby(breaks.gene).sum().reindex(genes, fill_value=0)
    return pd.DataFrame(
        {
            "expected_fused": expected,
            "fusion_partners": pd.Series({gene: ", ".join(names) for gene, names in partners.items()}, dtype=object),
            "listed": np.bincount(breaks.g, minlength=len(genes)) > 0,
            "driven": driven / np.maximum(scale, 1e-300),
            "flags": flag_text(pd.DataFrame(raised).reindex(genes)),
        },
        genes,
    )


def pair_table(breaks: pd.DataFrame, assayed: np.ndarray) -> pd.DataFrame:
    """Pairs of genes that recur, and single ones that probably drive. `breaks` are judged."""
    breaks = breaks[breaks.partner != ""]
    breaks = breaks.assign(
        probability=breaks.activating + breaks.breaking,
        kept=breaks.kept.fillna(0.5),
        in_frame=breaks.frame == "in-frame",
        five=breaks.side == 5,
        three=breaks.side == 3,
        second=breaks.named == 3,
        n_assayed=np.maximum(assayed[breaks.g], np.where(breaks.h < 0, 0, assayed[breaks.h])),
    )
    sums = {"n_in_frame": "in_frame", "n_in_amplicon": "crowded", "five": "five", "three": "three"}
    pairs = breaks.groupby(["gene", "partner"], as_index=False).agg(
        n_tumours=("s", "size"),
        **{name: (column, "sum") for name, column in sums.items()},
        **{name: (name, "mean") for name in ("active", "second", "few_reads")},
        **{name: (name, "max") for name in ("probability", "activating", "breaking", "n_assayed", "tested", "kept")},
        n_atlas=("in_atlas", "max"),
        distance=("distance", "min"),
        domain=("domain", "first"),
    )
    pairs = pairs[(pairs.n_tumours > 1) | (pairs.probability > 0.5)]
    # Each pair is listed under both genes. It is told from the one that probably drives, or else would be activated.
    pairs = pairs.assign(probable=pairs.probability.where(pairs.probability > 0.5, 0))
    pairs = pairs.sort_values(["probable", "active", "second"], ascending=False, kind="stable")
    pairs = pairs[~pd.Series(map(frozenset, zip(pairs.gene, pairs.partner, strict=True)), pairs.index).duplicated()]
    oriented = pairs.five != pairs.three
    last = (pairs.three > pairs.five).where(oriented, pairs.second >= 0.5).astype(bool)
    five, three = pairs.partner.where(last, pairs.gene), pairs.gene.where(last, pairs.partner)
    table = pairs.assign(
        fusion=[f"{first}::{second}" for first, second in zip(five, three, strict=True)],
        gene_5=five,
        gene_3=three,
        oriented=oriented,
        frequency=pairs.n_tumours / pairs.n_assayed.where(pairs.n_assayed > 0),
        driver=pairs.gene.where(pairs.probable > 0),
        role=np.select([pairs.probable == 0, pairs.activating >= pairs.breaking], ["", "oncogene"], "suppressor"),
        probability=pairs.probability.where(pairs.tested.astype(bool)),
        grounds=[_grounds(pair) for _, pair in pairs.iterrows()],
    )
    table = table.sort_values(["role", "n_tumours", "fusion"], ascending=[True, False, True])
    return conform(pd.concat([table[table.role != ""], table[table.role == ""]]), PAIR_COLUMNS).reset_index(drop=True)


def _grounds(pair: pd.Series) -> str:
    if pair.probable and pair.breaking > pair.activating:
        return f"It breaks {pair.gene}."
    parts = [what_it_does(pair.gene, pair.domain, pair.kept, three_prime=pair.probable and pair.three > pair.five)]
    parts += [f"{pair.gene} is off the panel, so it is not tested"] * (not pair.tested)
    parts += ["the genes are neighbours that may be read through"] * int(pair.distance == READ_THROUGH)
    parts += ["it has very few reads in every tumour"] * int(pair.few_reads == 1)
    parts += ["it mostly lies in amplicons or among other breaks"] * int(2 * pair.n_in_amplicon > pair.n_tumours)
    text = "; ".join(filter(None, parts))
    return text and f"{text[0].upper()}{text[1:]}."


def what_it_does(gene: str, domain: str, kept: float, *, three_prime: bool) -> str:
    """What a fusion does to the gene that it could activate, in words; empty if nothing can be said."""
    if domain:
        return f"{gene} {'keeps its' if kept == 1 else 'loses its' if kept == 0 else 'has a'} {domain} domain"
    return f"{gene} gains a promoter or a new start" * bool(three_prime)
