"""What the default model learns from a cohort, apart from the tables that are made of it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from focalshift.cohort.cohort import Cohort
from focalshift.drivers.copy_number.model import CopyNumberModel
from focalshift.drivers.evidence import Evidence
from focalshift.drivers.fusions.model import FusionModel
from focalshift.drivers.knowledge import Knowledge, gather_knowledge
from focalshift.drivers.mutations.model import MutationModel
from focalshift.drivers.ranking.posterior import MUTATIONS, Ranking
from focalshift.drivers.settings import DriverSettings
from focalshift.drivers.trait_prior import TraitPrior
from focalshift.drivers.traits import gene_traits, hard_to_map
from focalshift.execution.executor import Executor


@dataclass(frozen=True)
class Fit:
    """The same evidence under two priors. `hard_to_map` is by annotated gene.

    `mutations_tested` is false where the mutations are too few to have a background.
    """

    blind: Ranking
    informed: Ranking
    knowledge: Knowledge
    hard_to_map: np.ndarray
    mutations_tested: bool


def fit_ranking(cohort: Cohort, settings: DriverSettings, executor: Executor) -> Fit:
    """The blind models are never handed the knowledge, so none of it can reach their ranking."""
    traits, knowledge = gene_traits(cohort.genes, cohort.expression), gather_knowledge(cohort, settings)
    prior, copy_number = TraitPrior.untrained(traits, flat=settings.flat_prior), cohort.profiles
    kinds: dict[str, Evidence] = {}
    with executor.beside(partial(MutationModel.fit, cohort, traits, prior, copy_number, knowledge.left_out)) as fitted:
        if copy_number is not None:
            kinds["copy_number"] = CopyNumberModel.fit(cohort, copy_number, prior)
        if fusions := FusionModel.fit(cohort, traits):
            kinds["fusions"] = fusions
        if mutations := fitted():
            kinds = {MUTATIONS: mutations, **kinds}
    blind, tested = Ranking(kinds, len(traits)), mutations is None or mutations.supports_q_values()
    return Fit(blind, blind.informed(knowledge), knowledge, hard_to_map(traits), tested)
