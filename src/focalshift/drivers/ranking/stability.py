"""How much the ranking depends on which patients were sampled. The background, peaks and prior stay as fitted."""

import numpy as np
import pandas as pd
from scipy.special import expit

from focalshift.cohort.cohort import Cohort
from focalshift.columns import conform, typed
from focalshift.drivers.evidence import Subset
from focalshift.drivers.ranking.parameters import RANKING
from focalshift.drivers.ranking.posterior import CERTAIN, Ranking
from focalshift.drivers.settings import DriverSettings
from focalshift.execution.executor import Executor
from focalshift.execution.seeds import stream

STABILITY_COLUMNS = {
    **typed(int, "rank_low rank_high"),
    "stability": float,
    "one_patient": bool,
    "top_patient": str,
    "probability_without": float,
}


def with_stability(
    drivers: pd.DataFrame, ranking: Ranking, cohort: Cohort, settings: DriverSettings, executor: Executor
) -> pd.DataFrame:
    """The ranking's table with STABILITY_COLUMNS."""
    ranked, tumours = cohort.genes.index.get_indexer(drivers.gene), cohort.samples.index
    halves = rank_stability(ranking, ranked, len(tumours), settings.resamples, settings.seed, executor)
    columns = without_top_patient(ranking, ranked, len(tumours)).join(halves).reindex(ranked).set_axis(drivers.index)
    carriers = drivers[["n_mutated", "n_focal_gain", "n_focal_loss", "n_fused"]].sum(axis=1)
    columns = columns.assign(
        top_patient=columns.top_patient.map(dict(enumerate(tumours))),
        one_patient=(carriers <= 1) | (columns.probability_without < drivers.probability / RANKING.one_patient_fall),
    )
    return drivers.join(conform(columns, STABILITY_COLUMNS))


def rank_stability(
    ranking: Ranking, ranked: np.ndarray, n_tumours: int, resamples: int, seed: int, executor: Executor
) -> pd.DataFrame:
    """Ranks in random halves of the patients, which vary as much as bootstrap samples do.

    A bootstrap would not serve: a patient drawn twice makes a hotspot.
    """
    if not resamples or not len(ranked):
        return pd.DataFrame()
    shared = ranking, ranked, n_tumours, seed
    ranks = np.array(executor.map("Resampling patients", _ranks_in_half, shared, range(resamples)))
    low, high = np.quantile(ranks, [0.1, 0.9], axis=0, method="nearest")
    columns = {"rank_low": low, "rank_high": high, "stability": (ranks <= RANKING.leading_genes).mean(axis=0)}
    return pd.DataFrame(columns, ranked[: RANKING.genes_resampled], dtype=float)


def _ranks_in_half(shared: tuple[Ranking, np.ndarray, int, int], replicate: int) -> np.ndarray:
    ranking, ranked, n_tumours, seed = shared
    # Each split is used both ways, so every patient is in half of the resamples.
    half = stream(seed, "half", replicate // 2).permutation(n_tumours) % 2 == replicate % 2
    log_odds = _reweighed(ranking, ranked, half, np.full(ranking.n_genes, -1))
    return (np.argsort(np.argsort(-np.minimum(log_odds, CERTAIN), kind="stable")) + 1)[: RANKING.genes_resampled]


def without_top_patient(ranking: Ranking, ranked: np.ndarray, n_tumours: int) -> pd.DataFrame:
    """For each gene, the number of the patient who gives it most evidence, and its probability without them."""
    if not len(ranked):
        return pd.DataFrame(columns=["top_patient", "probability_without"], dtype=float)
    rows = pd.concat(evidence.contributions() for evidence in ranking.kinds.values())
    totals = rows.weight.groupby(rows.g.to_numpy(int) * n_tumours + rows.s.to_numpy(int)).sum()
    g, s = np.divmod(totals.index.to_numpy(int), n_tumours)
    heaviest = (totals == totals.groupby(g).transform("max")).to_numpy()
    top = pd.Series(s[heaviest]).groupby(g[heaviest]).last()
    without = top.reindex(range(ranking.n_genes), fill_value=-1).to_numpy()
    log_odds = _reweighed(ranking, ranked, np.ones(n_tumours, bool), without)[: RANKING.genes_reweighed]
    return pd.DataFrame(
        {"top_patient": top, "probability_without": pd.Series(expit(log_odds), ranked[: RANKING.genes_reweighed])}
    )


def _reweighed(ranking: Ranking, ranked: np.ndarray, tumours: np.ndarray, without: np.ndarray) -> np.ndarray:
    return ranking.log_odds(ranking.verdicts(Subset(np.sort(ranked[: RANKING.genes_reweighed]), tumours, without)))[
        ranked
    ]
