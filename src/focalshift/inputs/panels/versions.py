"""Several panels in one table of mutations: groups of tumours that never mutate genes that the others do.

Versions of a panel share most of their genes, so one tumour's few mutations cannot tell which it had. Choosing tumours
by their own mutations would also inflate every frequency among them. Groups therefore come first from what else
is known: the parts of the samples' names, their order, and the columns of the sheet.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import betaln, expit, logit

# Kinds of cancer differ greatly in a few drivers, and panels a little in many genes. No gene gives more log odds.
MOST_EVIDENCE_OF_A_GENE = 2.0
LEAST_EVIDENCE = 12.0
FEWEST_MUTATIONS = 40
MOST_LEVELS = 12
CUTS = 12
ROUNDS = 12
PSEUDOCOUNT = 0.2
# The log odds from which a tumour is surely in one group.
SURE = 3.0
OFF_SHARES = np.array([0, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 0.95])
CONCENTRATIONS = np.array([2.0, 6, 20, 200])
SHIFTS = np.array([-0.3, -0.15, 0, 0.15, 0.3, 0.5, 0.8, 1.2, 1.8, 2.6])


@dataclass(frozen=True)
class MissingGenes:
    """`evidence` is the log likelihood ratio that a group lacks genes, and `off` says which it more likely lacks."""

    evidence: float
    off: np.ndarray


def missing_genes(own: np.ndarray, others: np.ndarray) -> MissingGenes:
    """From the tumours that mutate each gene, in a group and outside it.

    A gene is off the group's panel with probability q, and then has none of its mutations. Otherwise the group's share
    of the gene's mutations is beta-binomial. The likelihood is maximised on a grid, with q free and with q = 0.
    """
    (x, n), kind, genes = np.unique([own, own + others], axis=1, return_inverse=True, return_counts=True)
    share = expit(logit((own.sum() + 0.5) / (own.sum() + others.sum() + 1)) + SHIFTS)[:, None, None]
    size = CONCENTRATIONS[:, None]
    on = np.maximum(_beta_binomial(x, n, share * size, (1 - share) * size), 1e-300).reshape(-1, len(x))
    q = OFF_SHARES[:, None, None]
    logs = np.log((1 - q) * on + q * (x == 0))
    fit = logs @ genes
    best_q, best = np.unravel_index(fit.argmax(), fit.shape)
    ratios = logs[best_q, best] - logs[0, fit[0].argmax()]
    off = (x == 0) & (OFF_SHARES[best_q] > (1 - OFF_SHARES[best_q]) * on[best])
    return MissingGenes(float(np.minimum(ratios, MOST_EVIDENCE_OF_A_GENE) @ genes), off[kind.ravel()])


def _beta_binomial(x: np.ndarray, n: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """C(n, x) B(x + a, n - x + b) / B(a, b), without the slow import of scipy.stats."""
    return np.exp(-np.log(n + 1) - betaln(n - x + 1, x + 1) + betaln(x + a, n - x + b) - betaln(a, b))


def hints(names: pd.Series, columns: pd.DataFrame) -> pd.DataFrame:
    """For each tumour, labels that may go with its panel. `names` are the tumours' names in the file."""
    parts = names.map(lambda name: re.split(r"[-_. ]", name))
    labels = [
        names.map(lambda name: re.sub(r"\d+", "0", name)),
        names.map(lambda name: re.split(r"[-_. \d]", name)[0]),
        *(parts.str[at] for at in (0, 1, 2, -2, -1)),
        *(column for _, column in columns.items()),
    ]
    codes = [pd.factorize(label, sort=True, use_na_sentinel=False)[0] for label in labels]
    return pd.DataFrame(np.unique(codes, axis=0).T, names.index)


def versions(mutated: csr_array, tumours: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """The tumours, in groups that were sequenced alike. `mutated` is tumours by genes, and `labels` are `hints`."""
    own = mutated[tumours]
    own = own[:, own.sum(axis=0) > 0]

    def evidence(inside: np.ndarray) -> float:
        return _evidence(own, inside, ~inside)

    inside: np.ndarray | None
    for candidates in (_levels(labels[tumours]), _cut_in_order(evidence, len(tumours))):
        found, inside = max(
            ((evidence(each), each) for each in candidates), key=lambda each: each[0], default=(0, None)
        )
        if found > LEAST_EVIDENCE:
            break
    else:
        inside = _by_mutations(own)
    if inside is None:
        return [tumours]
    return [*versions(mutated, tumours[inside], labels), *versions(mutated, tumours[~inside], labels)]


def _evidence(mutated: csr_array, first: np.ndarray, second: np.ndarray) -> float:
    """That either of two groups of tumours lacks genes."""
    one, other = first.astype(int) @ mutated, second.astype(int) @ mutated
    if min(one.sum(), other.sum()) < FEWEST_MUTATIONS:
        return 0.0
    one, other = one[one + other > 0], other[one + other > 0]
    return max(missing_genes(one, other).evidence, missing_genes(other, one).evidence)


def _cut_in_order(evidence: Callable[[np.ndarray], float], tumours: int) -> Iterator[np.ndarray]:
    """Samples are numbered as they arrive, and a laboratory changes its panel on one day."""
    low, high, order = 0, tumours, np.arange(tumours)
    while True:
        cuts = np.unique(np.linspace(low, high, CUTS + 1).astype(int))
        scores = [evidence(order < cut) for cut in cuts]
        at = int(np.argmax(scores))
        if high - low <= CUTS or scores[at] < LEAST_EVIDENCE / 2:
            yield order < cuts[at]
            return
        low, high = cuts[max(at - 1, 0)], cuts[min(at + 1, len(cuts) - 1)]


def _by_mutations(mutated: csr_array) -> np.ndarray | None:
    """Panels so unlike that most tumours show theirs. Groups found in half the genes must differ in the other half."""
    if mutated.sum() < 4 * FEWEST_MUTATIONS:
        return None
    halves, found = (mutated[:, ::2], mutated[:, 1::2]), 0.0
    for learnt, tested in (halves, halves[::-1]):
        odds = _log_odds(learnt)
        found += _evidence(tested, odds > SURE, odds < -SURE)
    if found <= LEAST_EVIDENCE:
        return None
    odds = _log_odds(mutated)
    return odds > 0 if np.mean(np.abs(odds) > SURE) > 0.5 and 0 < np.mean(odds > 0) < 1 else None


def _log_odds(mutated: csr_array) -> np.ndarray:
    """Of each tumour's being in the first of two multinomials over genes, fitted to the other tumours by EM.

    The first guess is the leading axis of a correspondence analysis.
    """
    burden, total = mutated.sum(axis=1), mutated.sum(axis=0)
    weights, axis = burden + 1e-9, np.random.default_rng(0).normal(size=len(burden))
    for _ in range(3 * ROUNDS):
        axis -= np.average(axis, weights=weights)
        axis = mutated @ (axis @ mutated / (total + total.mean() + 1)) / (weights + weights.mean())
        axis /= np.abs(axis).max() + 1e-300
    s, g = mutated.nonzero()
    member = (axis > np.average(axis, weights=weights)).astype(float)

    def log_likelihood(member: np.ndarray) -> np.ndarray:
        others = np.maximum((member @ mutated)[g] - member[s], 0) + PSEUDOCOUNT
        size = np.maximum(burden @ member - burden * member, 0) + PSEUDOCOUNT * len(total)
        return np.bincount(s, np.log(others), len(burden)) - burden * np.log(size) + np.log(member.sum() + 1)

    for _ in range(ROUNDS):
        odds = log_likelihood(member) - log_likelihood(1 - member)
        member = expit(odds)
    return odds


def _levels(labels: np.ndarray) -> Iterator[np.ndarray]:
    """Each way, once, in which a common label divides the tumours."""
    seen = set()
    for column in labels.T:
        counts = np.bincount(column)
        for level in np.argsort(-counts, kind="stable")[:MOST_LEVELS]:
            inside = column == level
            if 2 < counts[level] < len(column) and (division := (inside == inside[0]).tobytes()) not in seen:
                seen.add(division)
                yield inside
