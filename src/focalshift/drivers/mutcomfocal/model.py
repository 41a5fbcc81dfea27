"""MutComFocal as the model of a result."""

from collections.abc import Iterator

import pandas as pd

from focalshift import reference
from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.lesions import published_lesions
from focalshift.drivers.models import Calls, Shared, Tables
from focalshift.drivers.mutcomfocal.tables import published_ranking, scored_segments
from focalshift.drivers.ranking.roles import pathway_votes, role_named
from focalshift.drivers.settings import DriverSettings
from focalshift.execution.executor import Executor

# The paper's test of function costs 1,100 runs of the engine a gene.
MOST_CANDIDATES = 10
KIND_OF_SCORE = {"amp_comb": "gain", "del_comb": "loss"}


class PaperModel:
    def rank(
        self, cohort: Cohort, shared: Shared, settings: DriverSettings, executor: Executor, calls: Calls
    ) -> Tables:
        lesions = published_lesions(scored_segments(cohort, cohort.profiles), settings.lesion_threshold)
        return {"drivers": published_ranking(shared()["mutcomfocal"]), "lesions": lesions}

    def parameters(self) -> dict[str, dict[str, object]]:
        return {}

    def peaks(self, tables: Tables) -> pd.DataFrame:
        return tables["regions"].assign(kind=tables["regions"].score.map(KIND_OF_SCORE)).dropna(subset="kind")

    def candidate_events(self, tables: Tables, *, sequenced: bool) -> tuple[str, ...]:
        top = tables["drivers"].head(MOST_CANDIDATES)
        return tuple(top.gene if sequenced else top.gene + ":" + top.role.map({"oncogene": "amp"}).fillna("del"))

    def with_shift(self, drivers: pd.DataFrame, shift: pd.DataFrame) -> pd.DataFrame:
        """The role stays as the paper has it."""
        return drivers.assign(role_pathway=role_named(pathway_votes(drivers.gene, shift)))

    def explain(self, gene: str, tables: Tables) -> Iterator[str]:
        drivers, chrom = tables["drivers"].set_index("gene"), tables["cohort_genes"].set_index("gene").chrom[gene]
        if chrom not in reference.AUTOSOMES:
            yield f"{gene} is not ranked: the paper's model leaves out chromosome {chrom}."
        elif gene not in drivers.index:
            yield f"{gene} is not ranked: it scores 0. With copy number, the paper's model needs a lesion on the gene."
        else:
            row, scores = drivers.loc[gene], tables["mutcomfocal"].set_index("gene").loc[gene]
            yield f"{gene}: rank {row['rank']:,} of {len(drivers):,} by the paper's score; role {row.role}."
            for name in ("all", "amp_comb", "del_comb", "mut", "amp_mut", "del_mut"):
                yield f"  {name:9}{scores[name]:<10.3g}tier {scores[f'{name}_tier']:.0f}"
