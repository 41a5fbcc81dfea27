"""The arithmetic of the odds, against slow twins."""

import numpy as np
import pytest

from focalshift.patients.mutations.places import Tally
from focalshift.patients.odds import Odds, probability


def drawn(random, mean, spread, size, n):
    return mean * random.lognormal(-(spread**2) / 2, spread, n), random.gamma(size, 1 / size, n)


@pytest.mark.parametrize(
    ("mean", "spread", "expected", "size", "count"),
    [(1, 1.2, 0.1, 1.5, 0), (0.3, 1.5, 0.2, 0.5, 3), (4, 0.8, 2, 20, 6)],
)
def test_the_odds_are_those_of_drivers_among_sites_with_that_count(mean, spread, expected, size, count):
    random = np.random.default_rng(0)
    x, u = drawn(random, mean, spread, size, 1_000_000)
    alike = random.poisson(expected * u * (1 + x)) == count
    found = Odds.around(np.array([mean], float), spread).of_next(np.array([count]), np.array([expected]), size)
    assert found[0] == pytest.approx((u * x)[alike].sum() / u[alike].sum(), rel=0.06)


def test_a_part_learns_from_the_rest_and_from_itself():
    random = np.random.default_rng(1)
    x, u = drawn(random, 2, 1.0, 2, 2_000_000)
    part, v = drawn(random, 1.5 * x, 0.8, 1, len(x))
    alike = (random.poisson(0.3 * u * (1 + x)) == 2) & (random.poisson(0.1 * v * (1 + part)) == 1)
    whole = Odds.around(np.array([2.0]), 1.0).given(np.array([2]), np.array([0.3]), 2)
    found = whole.of_part(np.array([1.5]), np.array([0.8])).of_next(np.array([1]), np.array([0.1]), 1)
    assert found[0] == pytest.approx((v * part)[alike].sum() / v[alike].sum(), rel=0.04)


def test_each_mutation_is_judged_by_the_others_at_its_site_and_so_calibrated():
    random = np.random.default_rng(2)
    x, u = drawn(random, 1, 1.5, 1.5, 40_000)
    drivers, passengers = random.poisson(0.2 * u * x), random.poisson(0.2 * u)
    drivers, n = drivers[drivers + passengers > 0], (drivers + passengers)[drivers + passengers > 0]
    chance = probability(Odds.around(np.ones(len(n)), 1.5).of_next(n - 1, np.full(len(n), 0.2), 1.5))
    for own in (n == 1, n == 2, n > 2):
        assert chance[own] @ n[own] / n[own].sum() == pytest.approx(drivers[own].sum() / n[own].sum(), abs=0.02)


def test_a_tally_counts_as_a_loop_does():
    random = np.random.default_rng(3)
    g, place, count = random.integers(4, size=300), random.integers(1, 60, 300).astype(float), random.random(300)
    place[::7] = np.nan
    slow = [count[(g == gene) & (np.abs(place - at) <= 3)].sum() for gene, at in zip(g, place, strict=True)]
    assert Tally(g, place, count).near(g, place, 3) == pytest.approx(slow)
