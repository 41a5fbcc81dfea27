"""The exact test of a pair's overlap within strata: a sum of hypergeometric counts."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

OUTPUT = ["n_both", "expected_both", "n_a", "n_b", "n_assayed", "concordant", "discordant", "p_exclusive", "p_together"]
# Pairs by tumours, in one batch.
MOST_CELLS = 2_000_000


def overlap_tests(
    pairs: np.ndarray,
    altered: np.ndarray,
    mutated: np.ndarray,
    assayed: np.ndarray,
    stratum: np.ndarray,
    odds: np.ndarray,
) -> np.ndarray:
    """OUTPUT for each pair of rows of `altered`, which is genes by tumours. The p-values are one-sided mid-p.

    stratum[j, t] is tumour t's stratum when j of the pair are `mutated` in it, and `assayed` is genes by strata.
    `odds` is each stratum's odds ratio under the null of the test for co-occurrence.
    """
    out, indicators = np.zeros((len(pairs), len(OUTPUT))), altered.astype(np.float32)
    observed = (indicators @ indicators.T)[tuple(pairs.T)].astype(int)
    gene, carrier = np.nonzero(altered)
    unmoved, moved = (_counts(gene, stratum[j, carrier], assayed.shape) for j in (0, mutated[gene, carrier]))
    everyone = np.bincount(stratum[0], minlength=len(odds))
    for batch in _batches(observed, max(MOST_CELLS // altered.shape[1], 1)):
        first, second = pairs[batch].T
        tested = assayed[first] & assayed[second]
        pair, t = np.nonzero(altered[first] & altered[second])
        in_a, in_b = mutated[first[pair], t], mutated[second[pair], t]
        # Where a tumour with both was counted among everyone, among the carriers of each gene, and where it belongs.
        of_all, of_a, of_b, both = (_counts(pair, stratum[j, t], tested.shape) for j in (0, in_a, in_b, in_a + in_b))
        neither = everyone - unmoved[first] - unmoved[second] + of_all
        table = np.array([both, moved[first] - of_a, moved[second] - of_b, neither]) * tested
        out[batch] = _stratified_tests(table, observed[batch], odds)
    return out


def _counts(row: np.ndarray, column: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.bincount(row * shape[1] + column, minlength=shape[0] * shape[1]).reshape(shape)


def _batches(observed: np.ndarray, most: int) -> list[np.ndarray]:
    """Pairs of like overlap go together, since the largest sets the work for all."""
    size = np.frexp(observed)[1] // 2
    alike = (np.flatnonzero(size == each) for each in np.unique(size))
    return [pairs[start : start + most] for pairs in alike for start in range(0, len(pairs), most)]


def _stratified_tests(table: np.ndarray, observed: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """OUTPUT from the four cells of each pair's 2 by 2 table in each stratum."""
    both, only_a, only_b, neither = table
    a, b, n = both + only_a, both + only_b, table.sum(axis=0)
    expected, concordant, discordant = (np.array([a * b, both * neither, only_a * only_b]) / n.clip(1)).sum(axis=2)
    apart, together = (_distribution(a, b, n, null, observed.max() + 1) for null in (np.ones_like(odds), odds))
    above = (np.sign(np.arange(apart.shape[1]) - observed[:, None]) + 1) / 2
    p_values = (apart * (1 - above)).sum(axis=1), (together * above).sum(axis=1)
    margins = a.sum(axis=1), b.sum(axis=1), n.sum(axis=1)
    return np.column_stack([observed, expected, *margins, concordant, discordant, *p_values])


def _distribution(a: np.ndarray, b: np.ndarray, n: np.ndarray, odds: np.ndarray, top: int) -> np.ndarray:
    """Of each pair's overlap, summed over the strata. The last place holds everything from `top` upwards."""
    total = np.zeros((len(a), top + 1))
    total[:, 0] = 1
    for s in np.flatnonzero((a * b).any(axis=0)):
        own = np.flatnonzero(a[:, s] * b[:, s])
        added = _capped(_hypergeometric(a[own, s], b[own, s], n[own, s], odds[s]), top)
        padded = np.zeros((len(own), top + 2 * added.shape[1] - 1))
        padded[:, added.shape[1] - 1 :][:, : top + 1] = total[own]
        convolved = np.einsum("pik,pk->pi", sliding_window_view(padded, added.shape[1], axis=1), added[:, ::-1])
        total[own] = _capped(convolved, top)
    return total


def _hypergeometric(a: np.ndarray, b: np.ndarray, n: np.ndarray, odds: float) -> np.ndarray:
    """The chance that a and b tumours among n overlap in k, which is in proportion to C(a,k) C(n-a,b-k) odds^k."""
    k = np.arange(np.minimum(a, b).max() + 1)
    # That is odds^k over the factorials of the table's four cells. A negative cell reads the last place.
    log_factorial = np.concatenate([[0], np.log(np.arange(1, n.max() + len(k))).cumsum(), [np.inf]])
    cells = np.array([a[:, None] - k, b[:, None] - k, (n - a - b)[:, None] + k])
    weight = k * np.log(odds) - log_factorial[k] - log_factorial[cells.clip(-1)].sum(axis=0)
    weight = np.exp(weight - weight.max(axis=1, keepdims=True))
    return weight / weight.sum(axis=1, keepdims=True)


def _capped(chances: np.ndarray, top: int) -> np.ndarray:
    if chances.shape[1] > top + 1:
        chances[:, top] = chances[:, top:].sum(axis=1)
    return chances[:, : top + 1]
