"""Whether tumours were sequenced on a panel, told from the genes that they have mutated.

`pairs` has a row for each tumour and `gene` with a coding mutation, numbered as `s` and `g`.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from focalshift import reference

PANEL_GENES = 3000
# Of the genes mutated in one tumour only, established cancer genes are about half on a clinical panel, and one in six
# on a panel of a thousand genes. In exomes they are one in twenty, but up to a quarter in a few quiet ones.
CANCER_GENES_OF_FEW, CANCER_GENES_OF_MANY, MANY_GENES = 0.3, 0.11, 400
# Until exomes have hit thousands of genes, more than this share of those genes are hit once.
HIT_ONCE = 0.75
# Quiet tumours may hold only drivers, but those are few genes. A hidden panel has this many that are mutated twice.
FEWEST_RECURRENT = 25
# And the exomes beside it have at least this multiple of its mutations.
EXOME_BURDEN = 2.5
# The weight, in mutations, of the exome's rates in a hidden panel's.
OFF_PANEL = 20.0
ROUNDS = 12


def is_panel(mutated: pd.Series) -> bool:
    """Whether mutations keep to a small set of genes. `mutated` names a gene once for each tumour.

    They do if the genes hit once are too often cancer genes, or if Chao's estimate of the genes sequenced is low. That
    is seen + f1 (f1 - 1) / 2 (f2 + 1), where f1 and f2 are the numbers of genes hit once and twice. A few quiet exomes
    also give a low one, so it counts only if the genes hit once are few.
    """
    counts = mutated.value_counts(sort=False)
    counts = counts[counts > 0]
    once, twice = counts.index[counts == 1], (counts == 2).sum()
    if counts.empty or len(counts) >= PANEL_GENES:
        return False
    share = (reference.established().index.get_indexer(once) >= 0).sum() / max(len(once), 1)
    if share > (CANCER_GENES_OF_FEW if len(once) < MANY_GENES else CANCER_GENES_OF_MANY):
        return True
    estimate = len(counts) + len(once) * (len(once) - 1) / (2 * (twice + 1))
    return bool(estimate < PANEL_GENES and len(once) < HIT_ONCE * len(counts))


def is_surely_panel(mutated: pd.Series) -> bool:
    return is_panel(mutated) and (mutated.value_counts() > 1).sum() >= FEWEST_RECURRENT


def on_hidden_panel(pairs: pd.DataFrame, coding_length: np.ndarray) -> np.ndarray:
    """The tumours whose mutations keep to one small set of genes, if there are such.

    In a mixture of two multinomials over genes, the exome's rates lean on coding length and the panel's hardly do.
    Each tumour is judged by the others' mutations.
    """
    tumours, s = np.unique(pairs.s, return_inverse=True)
    g, by_length = pairs.g.to_numpy(), coding_length / coding_length.sum()
    mutated, burden = csr_array((np.ones(len(g)), (g, s)), (len(by_length), len(tumours))), np.bincount(s)

    def log_likelihood(member: np.ndarray, smoothing: float) -> np.ndarray:
        others = (mutated @ member + smoothing * by_length)[g] - member[s]
        return np.bincount(s, np.log(others)) - burden * np.log(burden @ member - burden * member + smoothing)

    # The first guess is the tumours whose genes are most often mutated for their length.
    excess = np.log((np.bincount(g)[g] - 0.5) / by_length[g])
    typical = np.bincount(s, excess) / burden
    member = (typical > np.quantile(typical, 0.75)).astype(float)
    for _ in range(ROUNDS):
        odds = (member.sum() + 1) / ((1 - member).sum() + 1)
        log_odds = np.log(odds) + log_likelihood(member, OFF_PANEL) - log_likelihood(1 - member, len(by_length))
        member = (1 + np.tanh(log_odds / 2)) / 2  # the logistic function
    inside = member > 0.5
    found = is_surely_panel(pairs.gene[inside[s]]) and not inside.all() and not is_panel(pairs.gene[~inside[s]])
    return tumours[inside & (found and burden[~inside].mean() > EXOME_BURDEN * burden[inside].mean())]
