"""Each numerical part against a slow, plain version of its formula."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.cohort.copy_number.slices import focal_slices
from focalshift.drivers.copy_number.arms import binomial_tail
from focalshift.drivers.copy_number.dosage import expression_effects
from focalshift.drivers.copy_number.model import mutation_support
from focalshift.drivers.copy_number.parameters import PEAKS, TARGETS
from focalshift.drivers.copy_number.peaks import find_peaks
from focalshift.drivers.copy_number.permutation import Null, Tails, log_bayes_factor, log_tails
from focalshift.drivers.copy_number.scores import chromosomes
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


@pytest.mark.parametrize(("n", "p"), [(1, 0.5), (10, 0.0), (10, 1.0), (40, 0.02), (10_000, 0.3)])
def test_binomial_tail_is_scipys(n, p):
    assert binomial_tail(n, p) == pytest.approx(stats.binom.sf(np.arange(n + 1) - 1, n, p), rel=1e-7, abs=1e-250)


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


def test_expression_effect_leaves_out_unprofiled_tumours_and_unmeasured_genes():
    levels = pd.DataFrame(np.random.default_rng(1).normal(9, 1, (1, 20)), ["A"], [f"T{n}" for n in range(20)])
    altered = levels.columns[[0, 1, 2, 3, 3]]
    found = expression_effects(levels, pd.Index(["B", "A"]), np.ones(5, int), altered, among=levels.columns[:12])
    slow = stats.ttest_ind(levels.iloc[0, :4], levels.iloc[0, 4:12]).statistic
    assert (found.effect / found.error).tolist() == pytest.approx([np.nan, slow], nan_ok=True)


@pytest.mark.parametrize("share", [1.0, 0.5])
def test_tails_are_sums_over_the_number_of_tumours(share):
    random = np.random.default_rng(0)
    x, expected = random.exponential(size=50), np.array([1e-4, 0.2, 3.0, 8.0])
    null = Null.of(x, np.ones(50), expected, np.array([20.0, 4, 20, 4]))
    tails, single = Tails.of([null], np.full(4, 500 * null.step), share), np.r_[0, null.single]
    rate = share * expected / null.step / (single @ np.arange(len(single)))
    slow, of_k = np.zeros((4, 1500)), np.eye(1500)[0]
    for k in range(1500):
        slow += np.outer(stats.nbinom.pmf(k, null.shape, null.shape / (null.shape + rate)), of_k)
        of_k = np.convolve(of_k, single)[:1500]
    for n in (60, 150, 490):
        found = tails.log_p(np.full(4, n * null.step))
        assert found == pytest.approx(np.log(slow[:, n:].sum(axis=1)), abs=1e-3)


@pytest.fixture(scope="module")
def shattered(cohort_of):
    """Segments of any length over a stretch with nested and long genes, some missing and some left out."""
    random, rows = np.random.default_rng(0), []
    for tumour in range(4):
        edges = np.unique(random.integers(140_000_000, 160_000_000, 150))
        log2 = np.where(random.random(len(edges) - 1) < 0.05, np.nan, random.normal(0, 0.8, len(edges) - 1))
        columns = {"Start": edges[:-1] + 1, "End": edges[1:], "Segment_Mean": log2}
        rows.append(pd.DataFrame({"Sample": f"T{tumour}", "Chromosome": "7", **columns}).sample(140, random_state=0))
    return cohort_of(segments=pd.concat(rows), build="hg38")


def test_copy_number_of_a_gene_is_the_mean_over_its_bases(shattered):
    genes = shattered.genes.query("chrom == '7' and start > 139_000_000").iloc[::-1]
    found = gene_copy_number(shattered, genes.index)
    for tumour, rows in shattered.segments.groupby("sample", observed=True):
        start, end, log2 = rows[["start", "end", "log2"]].to_numpy(float).T
        bases = (
            np.minimum.outer(genes.end.to_numpy(), end) - np.maximum.outer(genes.start.to_numpy(), start) + 1
        ).clip(0)
        known = bases @ ~np.isnan(log2)
        slow = np.where(bases.any(axis=1), bases @ np.nan_to_num(log2) / np.where(known, known, np.nan), 0)
        assert found[tumour].to_numpy() == pytest.approx(slow, abs=1e-6, nan_ok=True)


def test_scores_by_run_are_those_gene_by_gene(shattered):
    searched = list(chromosomes(shattered.profiles))
    assert [chromosome.kind for chromosome in searched] == ["gain", "loss"]
    for chromosome in searched:
        slices, start, end = chromosome.slices, chromosome.gene_start[:, None], chromosome.gene_end[:, None]
        held, span = np.minimum(end, slices.end) - np.maximum(start, slices.start) + 1, end - start + 1
        if chromosome.kind == "gain":
            effect = span - held < np.maximum(span / 2, PEAKS.blurred_end)
        else:
            effect = np.where((held < span) & (span > PEAKS.fragile_span), PEAKS.inside_fragile, 1)
        chromosome.left[::3] = False
        rho = (effect * (held > 0) * slices.weights[0] * chromosome.left) @ np.eye(4)[slices.s]
        assert chromosome.scores(0).total == pytest.approx(np.log1p(rho).sum(axis=1), abs=1e-8)
