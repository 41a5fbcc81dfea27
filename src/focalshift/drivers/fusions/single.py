"""Whether one fusion drives one tumour, without a cohort to learn from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.drivers.fusions.background import BreakBackground
from focalshift.drivers.fusions.breaks import activated, gene_breaks, of_partner
from focalshift.drivers.fusions.columns import what_it_does
from focalshift.drivers.fusions.likelihood import BROKEN, break_ratios
from focalshift.drivers.fusions.parameters import PARAMETERS, FusionParameters
from focalshift.drivers.fusions.prior import FusionPrior
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.traits import gene_traits


def score_fusions(
    cohort: Cohort, knowledge: Knowledge | None, ranked: pd.DataFrame | None = None, p: FusionParameters = PARAMETERS
) -> pd.DataFrame:
    """For each `gene` of each `row` of the cohort's fusions, the `probability` that it drives so, and its `basis`.

    Without `knowledge` the score is blind. `ranked` is a `drivers` table, of this cohort or an earlier one: a gene
    that it finds to drive by fusion counts as an established one does. No tumour changes another's score.

        odds = sum over ways of (prior odds of the way) (share of tumours driven) (the break's ratio)
    """
    if cohort.fusions is None:
        return pd.DataFrame({"row": [], "gene": [], "probability": [], "basis": []})
    genes = cohort.genes.index
    prior = FusionPrior.blind(genes, np.ones(len(genes)), p)
    if knowledge is not None:
        prior = prior.informed(genes, knowledge, p)
    if ranked is not None:
        prior = prior.after(genes, ranked, p)
    breaks = gene_breaks(cohort.fusions, cohort.genes, cohort.samples.index, p).assign(tested=True)
    in_atlas = prior.in_atlas(breaks)
    # A known pair without the gene's domain is the translocation's other product, so the active one is likely there.
    reciprocal = (breaks.kept == 0).to_numpy() & (in_atlas > 0)
    breaks = breaks.assign(side=breaks.side * ~reciprocal, kept=breaks.kept.mask(reciprocal), reciprocal=reciprocal)
    background = BreakBackground.usual(cohort, breaks, gene_traits(cohort.genes, None), p)
    active = activated(breaks, prior.known[breaks.g], by_recurrence=False)
    ratios = break_ratios(breaks, background, active, p) * prior.pair_factors(breaks, p)
    odds = prior.odds[breaks.g] * ratios
    gained, lost = p.driven_share[0] * odds[:, :BROKEN].sum(axis=1), p.driven_share[1] * odds[:, BROKEN]
    gained *= np.where(prior.known[breaks.g], 1, p.unheard_of) * np.where(
        breaks.oriented | (in_atlas > 0), 1, p.unordered
    )
    only_partner = (of_partner(breaks, gained, 0) > 1) & ~active
    breaks = breaks.assign(
        probability=(gained + lost * ~only_partner) / (1 + gained + lost * ~only_partner),
        only_partner=only_partner,
        breaking=lost > gained,
        known=prior.known[breaks.g],
        suppressor=prior.odds[breaks.g, BROKEN] >= p.suppressor_odds / 2,
        in_atlas=in_atlas,
        crowded=background.crowded,
    )
    basis = [_basis(one) for one in breaks.to_dict("records")]
    return breaks[["row", "gene", "probability"]].assign(basis=basis)


def _basis(one: Mapping[Any, Any]) -> str:
    gene = one["gene"]
    if one["only_partner"]:
        return f"the partner of {one['partner']}, which is the driver"
    if one["breaking"] and one["suppressor"]:
        parts = ["breaks a suppressor"]
    elif one["known"]:
        parts = [f"{gene} is known to drive by fusion"]
        parts += [what_it_does(gene, one["domain"], one["kept"], three_prime=one["side"] == 3)] * (not one["within"])
        parts += [f"the pair is in {one['in_atlas']} of the atlas's tumours"] * (one["in_atlas"] > 0)
        parts += ["only the reciprocal product was called"] * one["reciprocal"]
        parts += ["the rearrangement lies within the gene"] * one["within"]
    else:
        parts = [f"{gene} is not known to drive by fusion"]
    parts += ["out of frame"] * (one["frame"] == "frameshift")
    parts += ["in an amplicon or among other breaks"] * one["crowded"]
    return "; ".join(filter(None, parts))
