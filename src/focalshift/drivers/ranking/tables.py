"""The default model's `drivers` and `driver_model` tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.coverage import ASSAY_OF_KIND
from focalshift.columns import conform, empty, typed
from focalshift.drivers.copy_number.columns import COPY_NUMBER_COLUMNS, PEAK_COLUMNS, with_calls
from focalshift.drivers.evidence import Verdict
from focalshift.drivers.fusions.columns import FUSION_GENE_COLUMNS
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.mutations.columns import MUTATION_COLUMNS
from focalshift.drivers.ranking.expression import expression_z
from focalshift.drivers.ranking.fit import Fit
from focalshift.drivers.ranking.parameters import RANKING, ROLES
from focalshift.drivers.ranking.posterior import CERTAIN, MUTATIONS, Ranking, q_values
from focalshift.drivers.ranking.roles import role_columns
from focalshift.drivers.settings import SIGNIFICANT, DriverSettings

DRIVER_COLUMNS = {
    "gene": str,
    "rank": int,
    "q_value": float,
    **typed(str, "role"),
    "known": bool,
    "rank_blind": int,
    "q_value_blind": float,
    "rank_informed": int,
    "q_value_informed": float,
    **typed(float, "probability log_odds mutation_probability fusion_probability prior"),
    **typed(int, "n_assayed n_mutated n_amplified n_deleted n_fused"),
    "mutated_frequency": float,
    **MUTATION_COLUMNS,
    **COPY_NUMBER_COLUMNS,
    **FUSION_GENE_COLUMNS,
    "expression_z": float,
    **typed(str, "chrom cytoband"),
    **typed(int, "start end"),
    "flags": str,
    **{f"role_{sign}": str for sign in ROLES.votes},
    "role_score": float,
}
MODEL_COLUMNS = {"quantity": str, "value": float}
COUNTS = {"mutation": "n_mutated", "amplification": "n_amplified", "deletion": "n_deleted", "fusion": "n_fused"}
PROBABILITIES = {MUTATIONS: "mutation_probability", "fusions": "fusion_probability"}


@dataclass(frozen=True)
class _Answer:
    """One ranking's verdicts, and its `table` of every annotated gene."""

    verdicts: Mapping[str, Verdict]
    table: pd.DataFrame


def default_tables(fit: Fit, cohort: Cohort, settings: DriverSettings) -> dict[str, pd.DataFrame]:
    """Every gene that is mutated, fused or in a peak, by its probability of being a driver."""
    facts = _facts(cohort, fit)
    answers = {"blind": _answer(fit.blind, facts, fit), "informed": _answer(fit.informed, facts, fit)}
    listed = answers["blind"].table.listed | answers["informed"].table.listed | (facts.n_mutated > 0)
    ordered = {name: _in_order(answer.table[listed], fit.mutations_tested) for name, answer in answers.items()}
    ranking, name = (fit.blind, "blind") if settings.blind else (fit.informed, "informed")
    table, verdicts = ordered[name], answers[name].verdicts
    for other, rows in ordered.items():
        table = table.assign(**{f"rank_{other}": rows["rank"], f"q_value_{other}": rows.q_value})
    table["expression_z"] = expression_z(cohort, table.index[: RANKING.genes_reweighed])
    table = table.assign(**_roles(table, verdicts, None if settings.blind else fit.knowledge))
    tables, quantities = {"peaks": empty(PEAK_COLUMNS)}, {"genes_sequenced": 0.0, "panel": 0.0}
    for evidence in ranking.kinds.values():
        tables |= evidence.tables(verdicts.get(MUTATIONS))
        quantities |= evidence.quantities()
    tables["peaks"] = with_calls(tables["peaks"], set(table.index[table.q_value < SIGNIFICANT]))
    learned = conform(pd.DataFrame({"quantity": list(quantities), "value": list(quantities.values())}), MODEL_COLUMNS)
    return {"drivers": conform(table.reset_index(), DRIVER_COLUMNS), **tables, "driver_model": learned}


def _facts(cohort: Cohort, fit: Fit) -> pd.DataFrame:
    """What holds of each annotated gene under any prior. A count is missing where no tumour was assayed."""
    genes, coverage = cohort.genes, cohort.coverage
    assayed = {kind: coverage.n_assayed(assay, genes.index) for kind, assay in ASSAY_OF_KIND.items()}
    table = genes.assign(**{name: cohort.n_altered[kind].where(assayed[kind] > 0) for kind, name in COUNTS.items()})
    sequenced = assayed["mutation"]
    return table.assign(
        g=np.arange(len(genes)),
        known=fit.knowledge.genes.index.get_indexer(genes.index) >= 0,
        n_assayed=sequenced.where(sequenced > 0, np.maximum(assayed["deletion"], assayed["fusion"])),
        mutated_frequency=table.n_mutated / sequenced,
        flags=np.where(fit.hard_to_map, "hard to map; ", ""),
    )


def _answer(ranking: Ranking, facts: pd.DataFrame, fit: Fit) -> _Answer:
    verdicts = ranking.verdicts()
    table = facts.assign(log_odds=ranking.log_odds(verdicts), listed=False, driven=0.0, prior=1.0)
    tested = {name: verdict for name, verdict in verdicts.items() if name != MUTATIONS or fit.mutations_tested}
    table["tested_log_odds"] = ranking.log_odds(tested)
    for name, evidence in ranking.kinds.items():
        own, chance = evidence.columns(verdicts.get(MUTATIONS)), expit(verdicts[name].log_odds)
        table["listed"] |= own.pop("listed").eq(True)
        table["driven"] += chance * own.pop("driven").fillna(0)
        table["flags"] += own.pop("flags").fillna("").astype(str)
        table = table.join(own[own.columns.difference(table.columns)])
        if name in PROBABILITIES:
            table[PROBABILITIES[name]] = np.where(np.isfinite(verdicts[name].log_odds), chance, np.nan)
    if verdicts:
        strongest = np.argmax([verdict.log_odds for verdict in verdicts.values()], axis=0)
        table["prior"] = np.choose(strongest, [verdict.prior for verdict in verdicts.values()])
    return _Answer(verdicts, table.assign(flags=table["flags"].str.removesuffix("; ")))


def _in_order(table: pd.DataFrame, mutations_tested: bool) -> pd.DataFrame:
    """By log odds. Among genes that are certain, the one that drives more tumours comes first."""
    table = table.assign(capped=table.log_odds.clip(upper=CERTAIN))
    table = table.sort_values(["capped", "driven", "gene"], ascending=[False, False, True])
    tested = table.tested_log_odds.clip(upper=CERTAIN).sort_values(ascending=False, kind="stable")
    q_value = pd.Series(q_values(tested.to_numpy()), tested.index).reindex(table.index)
    if not mutations_tested:  # other kinds can still call a mutated gene, but cannot clear it
        q_value = q_value.mask((table.n_mutated > 0) & (q_value >= SIGNIFICANT))
    return table.assign(rank=np.arange(1, len(table) + 1), probability=expit(table.log_odds), q_value=q_value)


def _roles(table: pd.DataFrame, verdicts: Mapping[str, Verdict], knowledge: Knowledge | None) -> pd.DataFrame:
    """Each kind's sign counts by the part that the kind has in making the gene a driver."""
    votes = {}
    for name, verdict in verdicts.items():
        part = expit(verdict.log_odds[table.g]) / table.probability.clip(lower=1e-300)
        votes[name] = part * verdict.role[table.g].clip(-ROLES.votes[name], ROLES.votes[name])
    return role_columns(votes, table.expression_z, None if knowledge is None else knowledge.genes.role)
