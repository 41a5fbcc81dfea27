"""Each numerical part against a slow, plain version of its formula."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from focalshift.cohort.copy_number.slices import focal_slices
from focalshift.drivers.copy_number.dosage import expression_effects
from focalshift.drivers.copy_number.model import mutation_support
from focalshift.drivers.copy_number.parameters import PEAKS, TARGETS
from focalshift.drivers.copy_number.peaks import find_peaks
from focalshift.drivers.copy_number.permutation import Null, log_bayes_factor, log_tails
from focalshift.drivers.copy_number.targets import Candidates
from focalshift.drivers.evidence import Verdict
from focalshift.drivers.ranking.posterior import Ranking, q_values


@pytest.mark.parametrize("seed", range(5))
def test_slices_are_the_runs_at_every_level(seed):
    levels = np.r_[0, np.random.default_rng(seed).integers(-2, 8, 40) / 4, 0]
    start = 1000 * np.arange(len(levels))
    steps = pd.DataFrame({"s": 0, "k": 0, "start": start, "end": start + 999, "log2": levels})
    slices = focal_slices(steps, "gain", 0.2, np.zeros((1, 2)))
    for level in np.arange(0.21, 2, 0.05):
        runs = [
            list(run)
            for above, run in itertools.groupby(range(len(levels)), lambda i, t=level: levels[i] >= t)
            if above
        ]
        here = slices[(slices.low < level) & (level <= slices.high)]
        assert sorted(zip(here.first_step, here.last_step, strict=True)) == [(run[0], run[-1]) for run in runs]


def test_score_of_a_peak(cohort_of, genome_with):
    """Four tumours gain MDM2 alone, at different lengths, one on a wider gain."""
    lesions = [(68_700_000, 68_900_000, 2.0), (68_000_000, 70_000_000, 1.0), (68_750_000, 69_300_000, 1.5)]
    seg = [genome_with(f"T{n}", ("12", *lesion)) for n, lesion in enumerate(lesions)]
    seg.append(genome_with("U", ("12", 65_000_001, 74_000_000, 0.5), ("12", 68_000_001, 69_000_000, 1.5)))
    cohort = cohort_of(segments=pd.concat(seg), build="hg38")
    found, _ = find_peaks(cohort.profiles)

    def weight(length, high, low=0.2):
        megabases = max(length, PEAKS.resolution["gain"]) / 1e6
        return (high**PEAKS.convexity - low**PEAKS.convexity) / megabases**PEAKS.length_power

    focality = [weight(end - start + 1, log2) for start, end, log2 in lesions] + [
        weight(9e6, 0.5) + weight(1e6, 2, 0.5)
    ]
    member = cohort.genes.index[found.members.g] == "MDM2"
    assert found.scores()[0, member] == pytest.approx([np.log1p(focality).sum()])


@pytest.mark.parametrize(("rate", "shape"), [(0.05, 20), (0.5, 20), (5, 3), (30, 20)])
def test_tail_is_that_of_simulated_cohorts(rate, shape):
    random = np.random.default_rng(0)
    x = np.log1p(random.lognormal(-0.5, 1.2, 300))
    tumours = random.poisson(rate * random.gamma(shape, 1 / shape, 100_000))
    sums = np.bincount(np.repeat(np.arange(len(tumours)), tumours), random.choice(x, tumours.sum()), len(tumours))
    p = np.array([0.02, 0.005, 0.001])
    null = Null.of(x, np.ones(len(x)), np.full(3, rate * x.mean()), np.full(3, float(shape)))
    assert np.exp(log_tails([null], np.quantile(sums, 1 - p))) == pytest.approx(p, rel=0.35)


def test_far_tail_of_equal_scores_is_negative_binomial():
    tumours, null = np.array([3, 10, 40, 120]), Null.of(np.full(5, 1.5), np.ones(5), np.full(4, 0.75), np.full(4, 20.0))
    assert log_tails([null], 1.5 * tumours) == pytest.approx(stats.nbinom.logsf(tumours - 1, 20, 20 / 20.5), rel=1e-6)


def test_bayes_factor_of_a_p_value_averages_one_under_the_null():
    """Below exp(-L) lies 1 / L of the mean."""
    mean = integrate.quad(lambda t: np.exp(log_bayes_factor(np.array(-t)) - t), 0, 500, limit=200)[0]
    assert mean == pytest.approx(1 - 1 / 500, abs=1e-3)


def test_posterior_of_one_peak_by_enumeration():
    factors, multiples, odds = np.array([[40.0, 2], [0.8, 0.3], [3, 2]]), np.array([1, 2, 0.5]), 0.01
    fit, untargeted, chance, none = np.array([1, 0.7, 0.2]), 0.9, 0.05, np.zeros(3, int)
    driver, total = np.zeros(3), 0
    for target, selected in itertools.product([None, 0, 1, 2], itertools.product([False, True], repeat=3)):
        weight = fit[target] * multiples[target] if target is not None else chance + untargeted
        for g, mutated in enumerate(selected):
            if g == target:
                weight *= TARGETS.also_mutated * factors[g, 0] if mutated else 1 - TARGETS.also_mutated
            elif mutated:
                weight *= odds * multiples[g] * factors[g].mean()
        driver += weight * (np.array(selected) | (np.arange(3) == target))
        total += weight
    candidates = Candidates(none, np.arange(3), none, fit, np.zeros(3), np.zeros(1), np.ones(1, bool))
    mutations = Verdict(np.log(odds * multiples * factors.mean(axis=1)), fit, multiples, np.log(factors))
    weights = fit * multiples * mutation_support(candidates, mutations)
    peak = Verdict(candidates.log_odds(weights, untargeted, chance, none), fit, multiples)
    found = Ranking({}, 3).log_odds({"mutations": mutations, "copy_number": peak})
    assert found == pytest.approx(np.log(driver / (total - driver)))


def test_certain_genes_carry_no_unlikely_one_under_the_threshold():
    probability = np.r_[np.full(100, 1 - 1e-9), 0.6, 0.3]
    q = q_values(np.log(probability / (1 - probability)))
    assert q[100] < 0.05 < q[101]


def test_expression_effect_is_a_t_statistic():
    levels = pd.DataFrame(np.random.default_rng(0).normal(size=(1, 20)), ["A"], [f"T{n}" for n in range(20)])
    levels.iloc[0, [0, 19]] = np.nan
    found = expression_effects(levels, levels.index, np.zeros(6, int), levels.columns[:6])
    slow = stats.ttest_ind(levels.iloc[0, 1:6], levels.iloc[0, 6:19]).statistic
    assert found.effect[0] / found.error[0] == pytest.approx(slow, rel=1e-5)
