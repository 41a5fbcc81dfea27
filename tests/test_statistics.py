import numpy as np
import pytest
from scipy import stats

from focalshift.statistics import average_ranks, benjamini_hochberg


@pytest.mark.parametrize("count", [0, 1, 30, 500])
def test_q_values_leave_out_what_was_not_tested(count):
    p = np.random.default_rng(0).random(count).round(2) ** 3
    q = benjamini_hochberg(np.insert(p, 0, np.nan))
    assert np.isnan(q[0])
    np.testing.assert_array_equal(q[1:], stats.false_discovery_control(p))


@pytest.mark.parametrize("shape", [(1,), (40,), (6, 25), (5, 1)])
def test_ranks_are_scipys(shape):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 9, shape)
    np.testing.assert_array_equal(average_ranks(values), stats.rankdata(values, axis=-1))
    values = np.where(rng.random(shape) < 0.2, np.nan, values)
    np.testing.assert_array_equal(average_ranks(values), stats.rankdata(values, axis=-1, nan_policy="omit"))


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3)])
def test_nothing_has_no_ranks(shape):
    assert average_ranks(np.empty(shape)).shape == shape
