"""Mutual exclusivity and co-occurrence, among tumours of like burden, panel and subtype."""

import numpy as np
import pandas as pd

from focalshift.associations.burden import Burden
from focalshift.associations.columns import PAIRS
from focalshift.associations.matrix import ASSAYS, Matrix, build_matrix, crossed, designs, linked, sharing
from focalshift.associations.stats.overlap import OUTPUT, overlap_tests
from focalshift.cohort.alterations import KIND_OF_LESION, MUTATION
from focalshift.columns import conform
from focalshift.statistics import benjamini_hochberg

# Burdens within these factors of each other are alike.
MUTATION_STEP, LESION_STEP, INDEL_STEP = 1.5, 2.5, 2.0
# Tumours this rich in frameshifts share their passengers in repeats, so they are compared with each other.
FEWEST_INDELS, INDEL_SHARE = 6, 0.1
# Copy-number burden matters to a gene that owes this share of its alterations to copy number.
COPY_NUMBER_SHARE = 0.2
# With this many tumours expected to have both, a threefold odds ratio is already likely to be seen.
LEAST_WEIGHT, MOST_WEIGHT = 0.5, 10.0


def pair_table(matrix: Matrix, burden: Burden, strata: pd.DataFrame, fewest: int) -> pd.DataFrame:
    """Every pair that can be tested. Two that one rearrangement could alter are tested on their mutations alone."""
    rows, coverage = matrix.rows, burden.coverage
    wanted = np.zeros((len(matrix.names),) * 2, bool)
    wanted[np.ix_(*[matrix.testable(fewest)] * 2)] = True
    wanted = np.triu(wanted & ~sharing(matrix, rows.f, rows.gene))
    near = wanted & linked(matrix, burden.tables["cohort_genes"].set_index("gene").chrom)
    table = _tests(matrix, wanted & ~near, burden, strata).assign(counted="all kinds")
    if near.any():
        mutated = build_matrix(rows[rows.kind == MUTATION], coverage)
        at = matrix.names.get_indexer(mutated.names)
        enough = np.isin(np.arange(len(at)), mutated.testable(fewest))
        retested = _tests(mutated, near[np.ix_(at, at)] & enough & enough[:, None], burden, strata)
        table = pd.concat([table, retested.assign(counted="mutations")], ignore_index=True)
    # Where the strata leave the overlap no freedom, nothing was tested.
    table = table[(table.concordant + table.discordant > 0) & (np.minimum(table.n_a, table.n_b) >= fewest)]
    exclusive = table.n_both < table.expected_both
    p_value = (2 * table.p_exclusive.where(exclusive, table.p_together)).clip(1e-300, 1)
    table = table.assign(
        relation=np.where(exclusive, "exclusive", "together"),
        p_value=p_value,
        q_value=weighted_q_values(p_value.to_numpy(float), table.expected_both.to_numpy(float)),
        odds_ratio=table.concordant / table.discordant.where(table.discordant > 0),
        within=", ".join(strata.columns),
    )
    return conform(table, PAIRS).sort_values(["p_value", "gene_a", "gene_b"], ignore_index=True)


def weighted_q_values(p_values: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's q-values of p / w, where w has mean 1 and follows the overlap expected by chance.

    Most pairs are of rare genes and could show little. The test conditions on all that w depends on, so the false
    discovery rate holds (Genovese et al. 2006).
    """
    weight = expected.clip(LEAST_WEIGHT, MOST_WEIGHT)
    scaled = p_values * weight.sum() / (len(weight) * weight)
    return np.maximum(benjamini_hochberg(np.minimum(scaled, 1)), p_values)


def _tests(matrix: Matrix, wanted: np.ndarray, burden: Burden, strata: pd.DataFrame) -> pd.DataFrame:
    count, n = burden.with_tested(matrix), len(strata)
    cell = crossed([designs(burden.coverage, ASSAYS), *(strata[name].to_numpy() for name in strata)], n)
    # Each tumour's burden besides the pair, were none, one or both of the pair mutated in it.
    others = np.maximum(count - np.arange(3)[:, None], 0)
    odds = hidden_burden_odds(others, count, cell)
    indels = burden.other_indels(matrix)
    unstable = (indels >= FEWEST_INDELS) & (indels >= INDEL_SHARE * count)
    cell = crossed([cell, _level(indels, INDEL_STEP) * unstable], n)
    share = matrix.rows.kind.isin(KIND_OF_LESION.values()).groupby(matrix.rows.f).mean()
    by_lesions = share.reindex(range(len(matrix.names))).to_numpy(float) >= COPY_NUMBER_SHARE
    either = by_lesions | by_lesions[:, None]
    lesion_level = _level(burden.other_lesions(matrix), LESION_STEP)
    pairs, results = [], []
    for chosen, cells in ((wanted & ~either, cell), (wanted & either, crossed([cell, lesion_level], n))):
        stratum = crossed([np.tile(cells, 3), _level(others.ravel(), MUTATION_STEP)], 3 * n)
        example = np.unique(stratum, return_index=True)[1] % n
        null_odds = np.bincount(stratum, odds.ravel()) / np.bincount(stratum)
        pairs.append(np.argwhere(chosen))
        by_stratum = matrix.assayed[:, example], stratum.reshape(3, n), null_odds
        results.append(overlap_tests(pairs[-1], matrix.altered, matrix.mutated, *by_stratum))
    first, second = np.concatenate(pairs).T
    table = pd.DataFrame(np.concatenate(results), columns=OUTPUT)
    return table.assign(gene_a=matrix.names[first], gene_b=matrix.names[second])


def hidden_burden_odds(others: np.ndarray, count: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """The odds ratio of two passengers among tumours with r other mutated genes: 1 + 1 / (r + 1 / v).

    A count of r leaves the tumour's true rate uncertain, and both genes follow that rate. v is the variance of the
    log rate within the cells: that of the log counts, less their Poisson noise. It matters on panels, where r is small.
    """
    logged = pd.Series(np.log1p(count))
    spread = (logged - logged.groupby(cell).transform("mean")) ** 2 - count / (count + 1) ** 2
    variance = max(float(spread[count > 0].mean()), 0.0) if count.any() else 0.0
    return 1 + variance / (others * variance + 1)


def _level(counts: np.ndarray, step: float) -> np.ndarray:
    return np.floor(np.log1p(counts) / np.log(step)).astype(np.int64)
