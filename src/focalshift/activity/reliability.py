"""How far the default model trusts each edge, from this cohort's expression."""

import numpy as np
import pandas as pd
from scipy import sparse

from focalshift.pathway.evidence.blocks import row_blocks
from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.evidence.moments import row_products
from focalshift.pathway.neighbourhood import Wiring

# A responding target correlates with its regulator's other targets by about COHERENT, any other by 0, +- SPREAD.
COHERENT = 0.3
SPREAD = 0.12


def weighed_edges(wiring: Wiring, expected: np.ndarray, responses: pd.DataFrame) -> pd.DataFrame:
    """The pathway's edges, with `coherence` and `reliability`.

    An edge into a target with responses has its `expected` reliability times twice its chance of `responding`.
    """
    values, rows = responses.to_numpy(), responses.index.get_indexer(wiring.names)[wiring.target]
    seen = wiring.transcribes & (rows >= 0)
    coherence, reliability = np.full(len(rows), np.nan), expected.copy()
    if seen.any():
        coherence[seen] = coherences(wiring.source[seen], rows[seen], wiring.sign[seen] * expected[seen], values)
        known = np.array([len(gene) - np.count_nonzero(np.isnan(gene)) for gene in values])
        reliability[seen] *= 2 * responding(coherence[seen], known[rows[seen]])
    return wiring.pathway.edges.assign(coherence=coherence, reliability=np.minimum(reliability, 1))


def coherences(regulator: np.ndarray, row: np.ndarray, weight: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Each target's correlation with the weighted sum of its regulator's other targets, times its weight's sign.

    An edge leads from a `regulator` to a `row` of the responses. An only target gets NaN.
    """
    regulator, (targets, target) = pd.factorize(regulator)[0], np.unique(row, return_inverse=True)
    scores, weight = responses[targets], weight.astype(np.float32)
    for block in row_blocks(*scores.shape):
        scores[block] = standardised(scores[block])
    sums = sparse.csr_array((weight, (regulator, target))) @ scores
    correlation = np.empty(len(row))
    for block in row_blocks(len(row), scores.shape[1]):
        own = scores[target[block]]
        others = sums[regulator[block]] - weight[block, None] * own  # centred, as the scores are
        length = np.sqrt(row_products(others, others) * own.shape[1])
        correlation[block] = row_products(own, others) / np.where(length > 0, length, np.inf)
    return np.where(np.bincount(regulator)[regulator] > 1, np.copysign(1, weight) * correlation, np.nan)


def responding(coherence: np.ndarray, tumours: np.ndarray) -> np.ndarray:
    """The chance, from even odds, that a coherence was drawn around COHERENT and not around 0.

    Both distributions are normal, with the variance SPREAD^2 + 1 / tumours. A small cohort thus changes little.
    """
    log_odds = np.nan_to_num(coherence - COHERENT / 2) * COHERENT / (SPREAD**2 + 1 / tumours)
    return 1 / (1 + np.exp(-log_odds))
