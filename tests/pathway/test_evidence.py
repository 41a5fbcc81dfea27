"""What is computed in blocks, against the whole matrix at once."""

import numpy as np
import pandas as pd
import pytest

from focalshift.pathway.evidence import blocks
from focalshift.pathway.evidence.expression import COMPONENTS, learn_adjustment
from focalshift.pathway.evidence.moments import moments


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "VALUES_AT_ONCE", 1000)
    monkeypatch.setattr(blocks, "TUMOURS_AT_ONCE", 32)


@pytest.mark.parametrize("order", "CF")
def test_moments_leave_out_what_is_missing(order):
    random = np.random.default_rng(0)
    values = np.array(1000 + random.normal(size=(70, 50)), np.float32, order=order)
    values[:40][random.random((40, 50)) < 0.3] = np.nan
    values[0], values[-1] = np.nan, 0.1
    found, frame = moments(values, threads=2), pd.DataFrame(values.astype(float))
    assert found.known.tolist() == frame.count(axis=1).tolist()
    np.testing.assert_allclose(found.mean, frame.mean(axis=1))
    np.testing.assert_allclose(found.deviation, frame.std(axis=1, ddof=0))
    assert found.deviation[-1] == 0


def test_the_adjustment_shrinks_the_leading_components_alike_on_any_number_of_threads(monkeypatch):
    random = np.random.default_rng(0)
    factors = random.normal(size=(600, 12)) * np.linspace(1, 0.3, 12) @ random.normal(size=(12, 100))
    copies = pd.DataFrame(random.normal(0, 0.3, (600, 100)), dtype=np.float32)
    expression = (8 + copies + factors + random.normal(size=(600, 100))).astype(np.float32)
    copies = copies.iloc[:500, :4:-1]
    given = expression, lambda _: copies, pd.Series(dtype=float)
    adjustment, scores, _ = learn_adjustment(*given)
    assert scores.equals(learn_adjustment(*given, threads=3)[1])
    np.testing.assert_allclose(adjustment.scores(expression, copies)[0], scores, atol=1e-4)
    monkeypatch.setattr("focalshift.pathway.evidence.blocks.VALUES_AT_ONCE", 1)
    monkeypatch.setattr("focalshift.pathway.evidence.expression.COPIES_AT_ONCE", 25_000)
    np.testing.assert_allclose(learn_adjustment(expression, copies.reindex, given[2])[1], scores, atol=1e-4)

    before = np.linalg.norm(adjustment.genes.filter(like="component_"), axis=0)
    after = np.linalg.svd(scores, compute_uv=False)
    assert after[COMPONENTS] == pytest.approx(adjustment.next_singular, rel=1e-3)
    assert after[:COMPONENTS] == pytest.approx(np.sqrt(before * adjustment.next_singular), rel=1e-3)
