"""Each fusion as seen from each of its genes, and which partner it could activate."""

from functools import cache

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.drivers.fusions.parameters import FusionParameters

KINASE, DNA_BINDING = "kinase", "DNA-binding"
READ_THROUGH, NEIGHBOURS, DISTANT = range(3)


@cache
def working_domains() -> pd.DataFrame:
    """By gene, its kinase or DNA-binding `domain`, and the `first` and `last` base of that from the gene's 5' end."""
    return reference.table("fusion_domains").set_index("gene")


def gene_breaks(fusions: pd.DataFrame, genes: pd.DataFrame, tumours: pd.Index, p: FusionParameters) -> pd.DataFrame:
    """A row for each annotated gene `g` of each fusion `row`, in tumour `s`.

    partner, h: the other gene's name, or empty, and its position in the annotation, or -1.
    named: 5 or 3, its place in the fusion's name. `side` is the same, or 0 where either may be true.
    domain, kept: its working domain, or empty; and 1 if the fusion keeps that, 0 if it loses it, NaN if unknown.
    keeping: the share of the gene in which a break on this side would keep the domain.
    few_reads: whether very few reads support it.
    pair: the same number in every tumour that has these two genes fused. Without a partner, each break has its own.
    """
    names = fusions[["gene_5", "gene_3"]].astype(object).fillna("")
    within = (names.gene_5 == names.gene_3).to_numpy()
    sided = (fusions.oriented & ~fusions.reciprocal).to_numpy(bool)
    shared = {"row": np.arange(len(fusions)), "s": tumours.get_indexer(fusions["sample"]), "within": within}
    shared["oriented"] = fusions.oriented.to_numpy(bool)
    shared["few_reads"] = fusions.reads.between(1, p.few_reads).to_numpy(bool)
    shared |= {"frame": fusions.frame.astype(object).fillna("").to_numpy(), "distance": _distance(names, genes, p)}
    # A gene that is read on into the next makes no transcript in the other order.
    shared["distance"][fusions.reciprocal.to_numpy(bool) & (shared["distance"] == READ_THROUGH)] = NEIGHBOURS
    shared["distance"][within] = NEIGHBOURS
    parts, span = [], genes.end - genes.start + 1
    for side, other in ((5, 3), (3, 5)):
        gene, partner = names[f"gene_{side}"], names[f"gene_{other}"].mask(within, "")
        domain, at = working_domains().reindex(gene), fusions[f"break_{side}"].to_numpy(float)
        edge = domain["last" if side == 5 else "first"].to_numpy(float)
        margin, before = at - edge if side == 5 else edge - at, edge / span.reindex(gene).to_numpy(float)
        part = pd.DataFrame(shared).assign(
            gene=gene.to_numpy(),
            partner=partner.to_numpy(),
            g=genes.index.get_indexer(gene),
            h=genes.index.get_indexer(partner),
            named=side,
            side=side * sided,
            domain=domain.domain.astype(object).fillna("").to_numpy(),
            kept=np.where(sided & ~np.isnan(margin), margin >= 0, np.nan),
            keeping=(1 - before if side == 5 else before).clip(0, 1),
        )
        parts.append(part[(part.g >= 0) & ~(within & (side == 3))])
    breaks = pd.concat(parts).sort_values(["row", "named"], ignore_index=True)
    alone = breaks.row.where(breaks.partner == "", -1)
    return breaks.assign(pair=breaks.groupby([breaks.g, breaks.partner, alone]).ngroup())


def _distance(names: pd.DataFrame, genes: pd.DataFrame, p: FusionParameters) -> np.ndarray:
    loci = genes.reindex(columns=["chrom", "start", "end", "strand"]).astype({"chrom": object, "strand": object})
    five, three = (loci.reindex(names[side]).reset_index(drop=True) for side in names)
    gap = np.maximum(five.start - three.end, three.start - five.end).astype(float).where(five.chrom == three.chrom)
    downstream = (five.start < three.start) == (five.strand == "+")
    read_on = (gap <= p.read_through_gap) & (five.strand == three.strand) & downstream
    return np.select([read_on, gap <= p.neighbour_gap], [READ_THROUGH, NEIGHBOURS], DISTANT)


def of_partner(breaks: pd.DataFrame, values: np.ndarray, missing: float) -> np.ndarray:
    """For each break, the value at the other break of its fusion."""
    row, found = breaks.row.to_numpy(), np.full(len(breaks), missing, dtype=float)
    first = np.flatnonzero(row[1:] == row[:-1])
    found[first], found[first + 1] = values[first + 1], values[first]
    return found


def activated(breaks: pd.DataFrame, known: np.ndarray, *, by_recurrence: bool = True) -> np.ndarray:
    """Whether each break's gene is the one that its fusion would activate, were that a driver.

    It is the partner that keeps a kinase; or else a DNA-binding domain; or else the 3' one, which gains a promoter.
    Where the order is unknown, the gene that is fused in more tumours is the constant one. A `known` oncogene goes
    before all others, and two of them share a fusion unless one keeps a kinase. A rearrangement within a gene can
    activate only a known kinase.
    """
    intact = (breaks.kept != 0).to_numpy()
    kinase, binds = (intact & (breaks.domain == name).to_numpy() for name in (KINASE, DNA_BINDING))
    tumours = breaks.groupby("g").s.transform("nunique").to_numpy() * by_recurrence
    # In order of precedence. The first in which the partners differ decides.
    second = breaks.named.to_numpy() == 3
    # A fusion of unknown order, or of both, is taken to have the order that the pair has in most tumours.
    votes = (2 * second - 1) * (breaks.oriented.astype(int) + (breaks.side != 0))
    last = np.where(breaks.side == 0, votes.groupby(breaks.pair).transform("sum") if by_recurrence else votes, votes)
    claims = [intact, known, kinase, binds, last, tumours, second]
    wins = np.zeros(len(breaks), bool)
    for claim in reversed(claims):
        other = of_partner(breaks, claim, -np.inf)
        wins = np.where(claim == other, wins, claim > other)
    wins |= known & intact & (of_partner(breaks, kinase & known, 0) == 0)
    return np.where(breaks.within, kinase & known, wins)
