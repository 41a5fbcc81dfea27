import numpy as np
import pytest
from scipy import stats

from focalshift.shift.calls import empirical_tail, leave_one_out_signs, quartile_tail, tumour_calls
from focalshift.shift.paper.nulls import permutation_p_value
from focalshift.shift.separation import Comparison, auroc
from focalshift.shift.settings import ShiftSettings


def groups(seed, size=60):
    random = np.random.default_rng(seed)
    group = random.integers(3, size=size)
    return random, group == 0, group == 1


def textbook_t(values, columns, included):
    """The last column's t, from the normal equations."""
    design = np.column_stack([np.ones(len(values)), *columns])[included]
    inverse = np.linalg.inv(design.T @ design)
    slopes = inverse @ design.T @ values[included]
    variance = np.sum((values[included] - design @ slopes) ** 2) / (len(design) - len(slopes))
    return slopes[-1] / np.sqrt(variance * inverse[-1, -1])


@pytest.mark.parametrize("seed", range(5))
def test_m_sep_is_students_t_without_covariates(seed):
    random, altered, controls = groups(seed)
    values = random.normal(size=60) + altered
    assert Comparison(altered, controls).m_sep(values) == pytest.approx(
        stats.ttest_ind(values[altered], values[controls]).statistic
    )


@pytest.mark.parametrize("seed", range(5))
def test_adjusted_statistics_match_least_squares(seed):
    random, altered, controls = groups(seed)
    covariate, candidate = random.normal(size=(2, 60)) + altered
    values = random.normal(size=60) + covariate + candidate
    comparison = Comparison(altered, controls, np.stack([covariate, 2 * covariate, np.zeros(60)]))
    included = altered | controls
    assert comparison.m_sep(values) == pytest.approx(textbook_t(values, [covariate, altered], included))
    assert comparison.further_t(values, candidate[None])[0] == pytest.approx(
        textbook_t(values, [covariate, altered, candidate], included)
    )
    assert textbook_t(comparison.adjusted(values), [altered, covariate], included) == pytest.approx(0, abs=1e-8)


def test_a_stack_gives_each_comparison_its_own_figures_exactly():
    random = np.random.default_rng(0)
    group, shared, rows = random.integers(3, size=(7, 60)), random.normal(size=(4, 60)), random.normal(size=(9, 60))
    values, own = random.normal(size=(2, 7, 60))
    stack = Comparison(group == 0, group == 1, shared, own[:, None])
    for at in range(7):
        alone = Comparison(group[at] == 0, group[at] == 1, shared, own[at][None])
        assert stack.m_sep(values)[at] == alone.m_sep(values[at])
        assert np.array_equal(stack.further_t(values, rows)[at], alone.further_t(values[at], rows))
        lengths = [np.linalg.norm(alone.residuals(row)[alone.controls]) for row in rows]
        assert stack.length_in_controls(rows)[at] == pytest.approx(lengths)


def test_dependent_covariates_cost_no_freedom():
    _, altered, controls = groups(0)
    levels = np.arange(60) % 3 == np.arange(3)[:, None]
    comparison = Comparison(altered, controls, levels, np.full((1, 60), 0.3), (~altered & ~controls)[None])
    assert comparison.freedom == np.sum(altered | controls) - 4
    assert comparison.testable
    assert comparison.given(2.0 * altered[None] - levels[0]).confounded


def test_auroc_counts_ties_as_halves():
    first, second = np.random.default_rng(0).integers(5, size=(2, 40))
    assert auroc(first, second) == pytest.approx(np.mean(np.sign(first[:, None] - second) + 1) / 2)


def test_permutation_p_value_is_valid_for_a_null_off_centre():
    draws = np.random.default_rng(0).normal(0.2, 1, (2000, 200))
    assert np.mean([permutation_p_value(row[0], row[1:]) <= 0.1 for row in draws]) == pytest.approx(0.1, abs=0.025)


@pytest.mark.parametrize("tail", [quartile_tail, empirical_tail])
@pytest.mark.parametrize("two_sided", [False, True])
def test_controls_are_called_at_the_stated_rate(tail, two_sided):
    shift, settings = np.random.default_rng(0).normal(3, 2, 5000), ShiftSettings(two_sided=two_sided)
    _, calls = tumour_calls(shift, np.ones(5000, bool), np.full(5000, -1), tail, settings)
    assert np.mean(calls != 0) == pytest.approx(0.1, abs=0.015)
    assert np.mean(calls > 0) == pytest.approx(0.05 * two_sided, abs=0.01)
    assert shift[calls < 0].max() < 3


@pytest.mark.parametrize("controls", [11, 24, 150])
@pytest.mark.parametrize("two_sided", [False, True])
def test_passengers_are_called_at_the_stated_rate_in_small_groups(controls, two_sided):
    altered, settings, calls = np.arange(5 + controls) < 5, ShiftSettings(two_sided=two_sided), []
    for shift in np.random.default_rng(0).normal(size=(1500, len(altered))):
        effect = shift[altered].mean() - shift[~altered].mean()
        calls += list(
            tumour_calls(shift, ~altered, leave_one_out_signs(shift, altered, effect), quartile_tail, settings)[1][
                altered
            ]
        )
    assert np.mean(np.array(calls) != 0) == pytest.approx(0.087, abs=0.023)
