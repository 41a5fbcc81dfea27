"""Prior odds that a gene drives by fusion: blind from its domains, informed from established genes and the atlas."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.drivers.fusions.background import SIDES
from focalshift.drivers.fusions.breaks import DNA_BINDING, KINASE, working_domains
from focalshift.drivers.fusions.likelihood import BROKEN
from focalshift.drivers.fusions.parameters import FusionParameters
from focalshift.drivers.knowledge import Knowledge


@cache
def fusion_atlas() -> pd.DataFrame:
    """The `tumours` of a `cancer_type` in which a `gene` on this `side` could be activated by a `partner`.

    An empty partner stands for all that were seen only once. `probability` is the blind model's, that the gene drives
    the type as an oncogene on that side.
    """
    return reference.table("fusion_atlas")


@dataclass(frozen=True)
class FusionPrior:
    """odds: genes by WAYS. known: by gene, whether it is known to be activated by fusion.
    pairs: by gene and partner, the atlas's tumours that have a known gene's fusion.
    """

    odds: np.ndarray
    known: np.ndarray
    pairs: dict[tuple[str, str], int]

    @classmethod
    def blind(cls, genes: pd.Index, trust: np.ndarray, p: FusionParameters) -> Self:
        domain = working_domains().domain.astype(object).reindex(genes).to_numpy()[:, None]
        sides = np.select([domain == KINASE, domain == DNA_BINDING], [p.kinase_odds, p.dna_binding_odds], p.plain_odds)
        odds = np.column_stack([sides, np.full(len(genes), p.broken_odds)])
        return cls(odds * trust[:, None], np.zeros(len(genes), bool), {})

    def informed(self, genes: pd.Index, knowledge: Knowledge, p: FusionParameters) -> Self:
        """Knowledge only ever raises a gene's odds, and to no more than the `established_odds`."""
        atlas = fusion_atlas()
        atlas = atlas[~atlas.cancer_type.isin(knowledge.left_out)]
        elsewhere = atlas.cancer_type != knowledge.cancer_type if knowledge.cancer_type else False
        support = (atlas.probability**2 * np.where(elsewhere, p.other_type, 1)).groupby(atlas.gene).max()
        standing = knowledge.standing("fusion", genes).to_numpy()
        kinase = genes.isin(working_domains().index[working_domains().domain == KINASE])
        established = np.array([0, *p.established_odds])[standing] * np.where(kinase, 1, p.not_kinase)
        lifted = np.maximum(established, p.atlas_odds * support.reindex(genes, fill_value=0).to_numpy())
        known = (standing > 0) | genes.isin(atlas.gene[atlas.probability > 0.5])
        # A side is learned from tumours that the gene drives, not from its passengers.
        driven = (atlas.tumours * atlas.probability).groupby([atlas.gene, atlas.side]).sum().unstack(fill_value=0)
        sides = driven.reindex(index=genes, columns=list(SIDES), fill_value=0).to_numpy(float)
        sides = sides + np.array([p.five_prime_share, 1 - p.five_prime_share])
        suppressor = genes.isin(knowledge.genes.index[knowledge.genes.role.str.contains("suppressor")])
        odds = np.column_stack([lifted[:, None] * sides / sides.sum(axis=1, keepdims=True), np.zeros(len(genes))])
        odds[suppressor, BROKEN] = p.suppressor_odds
        named = atlas[(atlas.partner != "") & atlas.gene.isin(genes[known])]
        pairs = named.groupby(["gene", "partner"]).tumours.sum().to_dict()
        return type(self)(np.maximum(self.odds, odds), known, pairs)

    def after(self, genes: pd.Index, ranked: pd.DataFrame, p: FusionParameters) -> Self:
        """With what a `drivers` table found. A sure oncogene by fusion, or suppressor by any kind, is established."""
        found = ranked.set_index("gene").reindex(genes)
        fused = found.fusion_probability.where(found.role_fusions == "oncogene").fillna(0).to_numpy(float)
        lost = found.probability.where(found.role == "suppressor").fillna(0).to_numpy(float)
        sides = self.odds[:, :BROKEN] / self.odds[:, :BROKEN].sum(axis=1, keepdims=True)
        odds = p.established_odds[-1] * np.column_stack([sides * fused[:, None], lost])
        return type(self)(np.maximum(self.odds, odds), self.known | (fused > 0.5), self.pairs)

    def in_atlas(self, breaks: pd.DataFrame) -> np.ndarray:
        """For each break, the atlas's tumours with the same pair, if its gene is a known one."""
        return np.array([self.pairs.get(pair, 0) for pair in zip(breaks.gene, breaks.partner, strict=True)], int)

    def pair_factors(self, breaks: pd.DataFrame, p: FusionParameters) -> np.ndarray:
        """Breaks by WAYS."""
        each, bound = p.known_pair
        factor = np.clip(each * self.in_atlas(breaks), 1, bound)
        return np.column_stack([factor, factor, np.ones(len(breaks))])
