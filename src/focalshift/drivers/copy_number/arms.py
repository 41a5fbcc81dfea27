"""Gains and losses of whole chromosome arms, reported apart from the genes."""

import numpy as np
import pandas as pd

from focalshift.cohort.alterations import AMPLIFICATION, DELETION
from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.columns import conform, empty, typed
from focalshift.genome.axis import on_axis
from focalshift.genome.centromeres import centromeres
from focalshift.genome.intervals import spread
from focalshift.statistics import benjamini_hochberg

ARM_COLUMNS = {
    **typed(str, "arm chrom"),
    **typed(int, "start end"),
    "kind": str,
    "n_tumours": int,
    **typed(float, "frequency expected p_value q_value"),
}
# The short arms of the acrocentric chromosomes have next to none.
FEWEST_GENES = 4


def arm_events(copy_number: CopyNumber | None, build: str | None) -> pd.DataFrame:
    """An arm is altered in a tumour when over half of its genes are.

    Under the null, each tumour's altered arms are any of its arms. The binomial with the same mean bounds the tail.
    """
    if copy_number is None or (arms := _arms(copy_number.genes, build)).empty:
        return empty(ARM_COLUMNS)
    tables, n = [], len(copy_number.tumours)
    for kind in copy_number.slices:
        count = _tumours_altered(copy_number.altered(kind), copy_number.genes, arms)
        p_value = binomial_tail(n, count.mean() / n)[count]
        tables.append(
            arms.assign(kind=kind, n_tumours=count, frequency=count / n, expected=count.mean(), p_value=p_value)
        )
    table = pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)
    return conform(table.assign(q_value=benjamini_hochberg(table.p_value.to_numpy())), ARM_COLUMNS)


def binomial_tail(n: int, p: float) -> np.ndarray:
    """P(X >= k) for k from 0 to n. SciPy's would add a twentieth to the time that the paper's model takes."""
    k = np.arange(n + 1)
    if p in (0, 1):
        return (k <= n * p).astype(float)
    log_factorial = np.append(0, np.cumsum(np.log(k[1:])))
    log_chance = log_factorial[n] - log_factorial - log_factorial[::-1] + k * np.log(p) + (n - k) * np.log1p(-p)
    log_tail = np.logaddexp.accumulate(log_chance[::-1])[::-1]
    return np.exp(log_tail - log_tail[0])


def expected_alterations(cohort: Cohort, copy_number: CopyNumber) -> pd.DataFrame:
    """For each measured gene, the tumours that would have it amplified or deleted if it were any gene of its arm.

    That is the arm's median frequency, which its peaks do not raise, and at least half a tumour of the cohort.
    """
    genes, assayed = copy_number.genes, copy_number.baits.n_assayed
    frequency = cohort.n_altered[[AMPLIFICATION, DELETION]].take(genes.g).div(assayed, axis=0)
    # An arm with a few genes of a panel may have nothing but targets.
    by_arm = frequency.groupby(_arm_numbers(genes, cohort.build))
    usual = by_arm.transform("median").where(by_arm.transform("count") >= FEWEST_GENES, frequency.median(), axis=1)
    expected = usual.clip(lower=0.5 / len(copy_number.tumours)).mul(assayed, axis=0)
    return expected.set_axis(["expected_amplified", "expected_deleted"], axis=1)


def _arm_numbers(genes: pd.DataFrame, build: str | None) -> np.ndarray:
    """Chromosome k has the arms 2k and 2k + 1. Without a build, a chromosome is one arm."""
    k = genes.k.to_numpy()
    if build is None:
        return 2 * k
    middle = centromeres(build).mean(axis=1).reindex(genes.chrom.unique()).to_numpy()
    return 2 * k + ~(genes.start.to_numpy() < middle[k])


def _arms(genes: pd.DataFrame, build: str | None) -> pd.DataFrame:
    """From each arm's `first` gene to its last, which is before `stop`."""
    number, first, size = np.unique(_arm_numbers(genes, build), return_index=True, return_counts=True)
    arms = genes[["k", "chrom", "start"]].take(first).reset_index(drop=True)
    arms = arms.assign(
        arm=arms.chrom.astype(str) + np.where(number % 2, "q", "p" if build else ""),
        end=np.maximum.reduceat(genes.end.to_numpy(), first),
        first=first,
        stop=first + size,
    )
    return arms[size >= FEWEST_GENES].reset_index(drop=True)


def _tumours_altered(steps: pd.DataFrame, genes: pd.DataFrame, arms: pd.DataFrame) -> np.ndarray:
    """For each arm, the tumours in whose steps over half of its genes start."""
    starts, s, k = on_axis(genes.k, genes.start), steps.s.to_numpy(), steps.k.to_numpy()
    low, high = np.searchsorted(starts, [on_axis(k, steps.start), on_axis(k, steps.end + 1)])
    # A step may reach into both arms of its chromosome.
    first, stop = arms["first"].to_numpy(), arms.stop.to_numpy()
    i, arm = spread(np.searchsorted(stop, low, side="right"), np.searchsorted(first, high))
    held = np.minimum(high[i], stop[arm]) - np.maximum(low[i], first[arm])
    by_tumour = np.bincount(s[i] * len(arms) + arm, held, (s.max(initial=0) + 1) * len(arms)).reshape(-1, len(arms))
    return np.sum(by_tumour > (stop - first) / 2, axis=0)
