"""Whether the outcome differs with each gene or pathway."""

from functools import cache

import numpy as np
import pandas as pd

from focalshift.associations.burden import Burden
from focalshift.associations.clinical import BURDEN, EVENTS_A_TERM, FEWEST_EVENTS, Clinical
from focalshift.associations.columns import SURVIVAL
from focalshift.associations.matrix import Matrix, crossed, designs
from focalshift.associations.stats.cox import Cox
from focalshift.associations.stats.kaplan_meier import median_survival
from focalshift.columns import conform
from focalshift.statistics import benjamini_hochberg


def survival_table(
    matrix: Matrix, burden: Burden, clinical: Clinical, outcome: pd.DataFrame, fewest: int
) -> pd.DataFrame:
    """A Cox model for each name, within strata and panels, and its likelihood ratio test."""
    n, time, event = len(outcome), outcome.time.to_numpy(), outcome.event.to_numpy() == 1
    covariates, adjusted = np.column_stack([np.empty((n, 0)), *clinical.covariates.values()]), [*clinical.covariates]
    known = ~np.isnan(time)
    if clinical.by_burden:
        covariates, adjusted = np.column_stack([covariates, np.log1p(burden.mutated_genes)]), [*adjusted, BURDEN]
        known &= burden.coverage.samples.has_mutations.to_numpy()
    design_of = cache(lambda assays: designs(burden.coverage, assays))
    strata = [codes.to_numpy() for _, codes in clinical.strata.items()]
    models: dict[tuple[object, ...], Cox] = {}
    rows = []
    for f in matrix.testable(fewest):
        t = np.flatnonzero(matrix.assayed[f] & known)
        altered, own = matrix.altered[f, t], event[t]
        enough = max(FEWEST_EVENTS, EVENTS_A_TERM * (1 + covariates.shape[1]))
        # The events that a side would have by chance decide, since leaving out those that have none would hide them.
        if own.sum() < enough or (smaller := min(altered.sum(), (~altered).sum())) < fewest or smaller * own.mean() < 1:
            continue
        design = design_of(matrix.assays(f) + ("mutations",) * clinical.by_burden)[t]
        if (same := (t.tobytes(), design.tobytes())) not in models:
            models[same] = Cox(time[t], own, covariates[t], crossed([design, *(codes[t] for codes in strata)], len(t)))
        if (tested := models[same].test(altered)) is None:
            continue
        rows.append(
            tested
            | {"gene": matrix.names[f], "n_altered": altered.sum(), "n_assayed": len(t)}
            | {"events_altered": own[altered].sum(), "events_rest": own[~altered].sum()}
            | {"median_altered": median_survival(time[t][altered], own[altered])}
            | {"median_rest": median_survival(time[t][~altered], own[~altered]), "kinds": ",".join(matrix.kinds[f])}
            | {"adjusted_for": ", ".join([*adjusted, *clinical.strata, *["panel"] * bool(np.ptp(design))])}
        )
    table = pd.DataFrame(rows, columns=list(SURVIVAL))
    table["q_value"] = benjamini_hochberg(table.p_value.to_numpy(float))
    return conform(table.sort_values(["p_value", "gene"], ignore_index=True), SURVIVAL)
