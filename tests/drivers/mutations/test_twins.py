"""Each numerical part against a slow, plain version of its formula."""

import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from focalshift import reference
from focalshift.drivers.mutations import hotspots, likelihood_ratios, selection
from focalshift.drivers.mutations.likelihood import DRIVER_SHARE, FREQUENCIES, PATTERN_ROLE, PATTERNS
from focalshift.drivers.mutations.parameters import SELECTION
from focalshift.drivers.mutations.passengers import artefacts, null

LAMBDAS = np.exp(null.LOG_LAMBDA)


def negative_binomial(mean, size):
    return stats.nbinom(size, size / (size + mean))


@pytest.fixture
def fitted():
    random = np.random.default_rng(0)
    expected = random.gamma(2, 1, (3, 5)) * [1, 2.5, 0.1, 0.3, 0.2]
    prior = stats.norm.pdf(null.LOG_LAMBDA, scale=0.5)
    counts = random.poisson(expected) + np.array([[0, 0, 0, 0, 0], [0, 9, 1, 0, 0], [0, 1, 0, 4, 3]])
    return counts, null.Null(expected, prior / prior.sum(), np.array([40, 20, 2, 10, 3.0]), np.array([0, 0.3, 0.01]))


def test_bayes_factors_of_selection(fitted):
    counts, model = fitted
    random, genes, n = np.random.default_rng(1), np.arange(3), counts.sum()
    g, c = np.divmod(np.repeat(np.arange(15), counts.ravel()), 5)
    place = np.where(c == 1, random.choice([7, 7, 9, 60, 200], n), np.nan)
    seen = selection.Observations(g, g, c, g, place, np.zeros(n, bool), random.gamma(2, 0.5, (n, 3)))
    length, burden = np.array([900.0, 1500, 6000]), random.poisson([15, 40, 1, 4, 3], (100, 5))
    catalogue = SimpleNamespace(burden=burden, sum_assayed=lambda tumours: np.full(3, float(tumours.sum())))
    uneven = np.full((3, 2), 0.5)
    gathered = hotspots.hotspot_log_ratio(hotspots.Places.of(g, place, seen.transition), length / 3, uneven)

    def likelihood(gene, column, steps):
        total, unlike = model.priors(genes)[gene], SELECTION.unlike_other_drivers
        for kind, omega in enumerate(np.exp(null.STEP * steps)):
            mean, own = model.expected[gene, kind] * LAMBDAS * omega, seen.ratios[(g == gene) & (c == kind), column]
            total = total * negative_binomial(mean, model.size[kind]).pmf(counts[gene, kind])
            total = total * (unlike + (1 - unlike) * np.prod(1 / omega + (1 - 1 / omega) * own))
        return total.sum()

    fast = selection.Selection(catalogue, model, length, uneven).log_factors(seen, genes, np.ones(100, bool))
    for gene, pattern, f in itertools.product(genes, range(len(PATTERNS)), range(0, 15, 3)):
        slight_excess = sum(
            p * likelihood(gene, 2, np.array([0, w, 0, 0, 0])) for w, p in enumerate(SELECTION.slight_excess)
        )
        drivers = 100 * FREQUENCIES[f] * selection.length_multiple(length)[gene]
        excess = drivers * selection.class_shares(burden)[pattern] / model.expected[gene]
        steps, role = np.rint(np.log1p(excess) / null.STEP).astype(int), PATTERN_ROLE[pattern]
        shares = DRIVER_SHARE[steps[1]] * np.array(SELECTION.concentrations)
        hotspot = np.exp(np.interp(shares, hotspots.SHARES, gathered[gene])).mean()
        slow = (1 + SELECTION.has_hotspot[role] * (hotspot - 1)) * likelihood(gene, role, steps) / slight_excess
        assert fast[gene, pattern, f] == pytest.approx(np.log(slow), abs=1e-8)


@pytest.mark.parametrize("more", [0, 5, 12, 40])
def test_tail_given_the_silent_count(fitted, more):
    counts, model = fitted
    counts[:, 1] += more
    for g, fast in enumerate(model.upper_tail(counts, [1])):
        silent, missense = (negative_binomial(model.expected[g, c] * LAMBDAS, model.size[c]) for c in (0, 1))
        weights = model.priors(np.arange(3))[g] * silent.pmf(counts[g, 0])
        assert fast == pytest.approx(np.average(missense.sf(counts[g, 1] - 1), weights=weights), rel=1e-9, abs=0)


def ratio_of_places(places, residues, unevenness):
    none, uneven = np.zeros(len(places), int), np.full((3, 2), unevenness)
    return hotspots.hotspot_log_ratio(
        hotspots.Places.of(none, places, none.astype(bool)), np.array([residues], float), uneven
    )[0]


def test_hotspot_ratio_on_an_even_protein():
    places, residues, y, slow = np.array([7, 7, 7, 9, 60, 100]), 240, hotspots.SHARES[8], 0
    for width, prior in zip(SELECTION.hotspot_widths, SELECTION.width_priors, strict=True):
        offsets = {0, width // 2}
        for offset, window in itertools.product(offsets, range(residues // width)):
            density = 1 - y + y * ((places + offset) // width == window) * residues / width
            slow += prior * density.prod() * width / residues / len(offsets)
    assert ratio_of_places(places, residues, 1e-5)[8] == pytest.approx(np.log(slow), abs=0.01)


def test_a_hotspot_gains_evidence_with_tumours_however_uneven_the_passengers():
    found = [ratio_of_places(np.r_[np.full(2 * n, 265), np.arange(n) % 250], 300, 7.0).max() for n in (3, 30, 300)]
    assert 5 < found[0] < found[1] < found[2]


def test_a_site_says_no_more_than_its_limit():
    """With the same factor at every pattern and frequency, the formula can be read off."""
    every, rest, limit = np.array([40.0, 3.0, 40.0]), np.array([0.0, 0.0, 25.0]), np.array([5.0, 12.0, 1.0])
    spread = np.ones((3, len(PATTERNS), 15))
    fast = artefacts.limited(every[:, None, None] * spread, rest[:, None, None] * spread, limit, spread[:, 0] / 15)
    most = np.exp(limit) * (1 + np.exp(rest)) / 2
    assert fast[:, 0, 0] == pytest.approx(np.log((most + np.exp(rest)) / (1 + most / np.exp(every))))


def test_domain_ratios_average_one_along_a_protein():
    genes = reference.genes("hg38").loc[["NOTCH1", "TP53"]]
    residues = (genes.coding_length // 3).to_numpy()
    events = pd.concat(pd.DataFrame({"g": g, "residue": np.arange(n) + 1.0}) for g, n in enumerate(residues))
    catalogue = SimpleNamespace(genes=genes, events=events.assign(missense=True))
    ratios = pd.Series(likelihood_ratios.domain_ratios(catalogue, residues)).groupby(events.g.to_numpy())
    assert ratios.mean().tolist() == pytest.approx([1, 1])
    assert (ratios.max() / ratios.min()).tolist() == pytest.approx([SELECTION.domain_odds] * 2)
