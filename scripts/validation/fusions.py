"""What the model of fusions calls in TCGA's types, and in cohorts made of their passengers."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from focalshift import reference
from focalshift.drivers.fusions.model import FusionModel
from focalshift.drivers.knowledge import Knowledge
from focalshift.drivers.ranking.posterior import q_values
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.drivers.traits import gene_traits
from focalshift.execution.seeds import stream
from scripts.atlas.fusions import cohort_of, fusions_by_type
from scripts.validation.cohorts import PublicData

TABLE = "annotations/tcga_fusions.tsv.gz"
SIZES, REPEATS = (30, 100, 500), 10
SURE = 0.9


def _models(fusions: pd.DataFrame, left_out: tuple[str, ...] = ()) -> dict[str, FusionModel]:
    cohort = cohort_of(fusions.reset_index(drop=True))
    blind = FusionModel.fit(cohort, gene_traits(cohort.genes, None))
    assert blind is not None
    knowledge = Knowledge(reference.established(), reference.established_sites(), None, left_out)
    return {"Blind": blind, "Informed": blind.informed(knowledge)}


@cache
def _types(path: Path) -> dict[str, tuple[pd.DataFrame, dict[str, FusionModel]]]:
    return {name: (fusions, _models(fusions, (name,))) for name, fusions in fusions_by_type(path)}


def _called(model: FusionModel) -> list[str]:
    """Genes that more likely drive than not, the surest first. Beside many sure drivers, all these are significant."""
    verdict = model.verdict(None)
    called = np.argsort(-verdict.log_odds, kind="stable")[: (verdict.log_odds > 0).sum()]
    return [model.genes[g] + " (broken)" * int(verdict.role[g] < 0) for g in called]


def fusion_drivers(data: PublicData) -> Iterator[dict[str, object]]:
    """Each type is left out of the atlas."""
    for name, (fusions, models) in _types(data.folder / TABLE).items():
        called = {kind: ", ".join(_called(model)) for kind, model in models.items()}
        if any(called.values()):
            yield {"Type": name, "Tumours with a fusion": fusions["sample"].nunique(), **called}


def false_fusions(data: PublicData) -> Iterator[dict[str, object]]:
    """Tumours of all types, without the fusions that surely drive them: as they are, and with partners shuffled.

    As they are, they keep the drivers that are rare in their type, so a call among them need not be false.
    """
    parts = []
    for fusions, models in _types(data.folder / TABLE).values():
        breaks = models["Informed"].judged(None)
        parts.append(fusions.drop(breaks.row[(breaks.activating > SURE) | breaks.only_partner]))
    pool = pd.concat(parts, ignore_index=True)
    for size in SIZES:
        for partners in ("shuffled", "as called"):
            counts: Counter[str] = Counter()
            for repeat in range(REPEATS):
                random = stream(repeat, "fusions", size)
                drawn = pool[pool["sample"].isin(random.choice(pool["sample"].unique(), size, replace=False))].copy()
                if partners == "shuffled":
                    for side in ("gene_5", "break_5"), ("gene_3", "break_3"):
                        ends = pool.iloc[random.choice(len(pool), len(drawn), replace=False)]
                        drawn = drawn.assign(**{name: ends[name].to_numpy() for name in side})
                for kind, model in _models(drawn).items():
                    log_odds = np.sort(model.verdict(None).log_odds)[::-1]
                    counts[f"{kind}: genes a cohort with q < 0.05"] += (q_values(log_odds) < SIGNIFICANT).sum()
                    counts[f"{kind}: with probability over 0.5"] += (log_odds > 0).sum()
            calls = {name: f"{count / REPEATS:.1f}" for name, count in counts.items()}
            yield {"Tumours": size, "Partners": partners, **calls}
