"""What is known of each gene before one of its alterations is looked at."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.drivers.knowledge import Knowledge
from focalshift.patients.parameters import CallParameters
from focalshift.reference import atlas

ONCOGENE, SUPPRESSOR = "oncogene", "suppressor"
UNLISTED, OTHERWISE, REPORTED, ESTABLISHED = range(4)


@dataclass(frozen=True)
class Ranked:
    """A cohort that was ranked: its `drivers` (indexed by gene), `peaks`, `alterations` and `mutations`.

    It is `own` if the tumours to be called are its tumours, so that none must count as evidence for itself.
    """

    drivers: pd.DataFrame
    peaks: pd.DataFrame
    alterations: pd.DataFrame
    mutations: pd.DataFrame | None
    own: bool

    @property
    def where(self) -> str:
        return "here" if self.own else "in the earlier cohort"


def standing(knowledge: Knowledge | None, mechanism: str, genes: pd.Index) -> np.ndarray:
    """UNLISTED, OTHERWISE (listed for another mechanism), REPORTED or ESTABLISHED."""
    if knowledge is None:
        return np.full(len(genes), UNLISTED)
    return np.asarray(knowledge.standing(mechanism, genes).to_numpy(int) + genes.isin(knowledge.genes.index))


def roles(genes: pd.Index, knowledge: Knowledge | None, ranked: Ranked | None) -> pd.Series:
    """`oncogene`, `suppressor`, both with the usual one first, or empty.

    The established role comes before the cohort's, and that before the atlas's. A cohort that is sure of the other
    role adds it.
    """
    role: dict[str, str] = {}
    if knowledge is not None:
        found = _found_in_atlas(knowledge)
        score = found.role.groupby(found.gene).sum()
        role = {gene: ONCOGENE if own > 0 else SUPPRESSOR for gene, own in score[score.abs() > 2].items()}
    seen = {}
    if ranked is not None:
        sure = ranked.drivers.role[ranked.drivers.probability > 0.5]
        seen = sure[sure.isin([ONCOGENE, SUPPRESSOR])].to_dict()
    role |= seen
    if knowledge is not None:
        for gene, listed in knowledge.genes.role[knowledge.genes.role != ""].to_dict().items():
            other = listed in (ONCOGENE, SUPPRESSOR) and seen.get(gene, listed) != listed
            role[gene] = f"{seen[gene]},{listed}" if other else listed
    return pd.Series(role, dtype=str).reindex(genes, fill_value="")


def mutation_trust(genes: pd.Index, knowledge: Knowledge | None, p: CallParameters) -> np.ndarray:
    """The chance that mutations of a gene can drive: by its standing, or by any of the atlas's cancer types."""
    doubt = 1 - np.array(p.trust)[standing(knowledge, "mutation", genes)]
    if knowledge is not None:
        found = _found_in_atlas(knowledge)
        doubt *= (1 - p.trust_of_type * found.probability).groupby(found.gene).prod().reindex(genes, fill_value=1)
    return np.asarray(1 - doubt, float)


def _found_in_atlas(knowledge: Knowledge) -> pd.DataFrame:
    table = atlas.genes(knowledge.left_out)
    return table.loc[table.probability > 0.5, ["gene", "probability", "role"]].astype({"gene": str})


def described(standings: np.ndarray, role: np.ndarray | str) -> np.ndarray:
    """Such as `established oncogene`; empty for a gene that is not listed."""
    forms = ["", "{} by another mechanism", "reported {}", "established {}"]
    words = np.array([[form.format(noun) for noun in (ONCOGENE, SUPPRESSOR, "cancer gene")] for form in forms], object)
    return np.asarray(words[standings, np.select([role == ONCOGENE, role == SUPPRESSOR], [0, 1], 2)])
