"""How the size of a mutation's shift goes with predictions from its sequence."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from focalshift.cohort.cohort import IMPACT_SCORES, PROTEIN_CHANGING

FEWEST_PAIRS = 3


def impact_rows(mutations: pd.DataFrame, samples: pd.DataFrame) -> list[dict[str, Any]]:
    """Pearson's correlations among |shift| and the scores, over the mutated genes of tested tumours.

    SIFT is turned round, so that every score rises with the damage. Several variants count as their worst.
    """
    given = [score for score in IMPACT_SCORES if mutations[score].notna().any()]
    if not given:
        return []
    variants = mutations[mutations["effect"].isin(PROTEIN_CHANGING)].assign(sift=lambda rows: 1 - rows["sift"])
    worst = variants.groupby(["gene", "sample"], observed=True)[given].max().reset_index()
    shifts = samples[samples["altered"] & samples["shift"].notna()].drop_duplicates(["gene", "sample"])
    pairs = shifts.assign(absolute_shift=shifts["shift"].abs()).merge(worst, on=["gene", "sample"])
    rows = []
    for first, second in combinations(["absolute_shift", *given], 2):
        both = pairs[[first, second]].dropna().astype(float).sort_values([first, second])
        rows.append({"first": first, "second": second, "n": len(both)})
        if len(both) >= FEWEST_PAIRS and (both.nunique() > 1).all():
            r = np.corrcoef(both[first], both[second])[0, 1]
            rows[-1] |= {"correlation": r, "p_value": betainc(len(both) / 2 - 1, 0.5, 1 - r**2)}
    return rows
