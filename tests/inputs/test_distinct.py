import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from focalshift.inputs.samples.related import _components
from focalshift.inputs.tables.distinct import each_category, each_text, row_keys, row_order


@pytest.mark.parametrize("seed", range(5))
def test_rows_are_ordered_and_told_apart_as_pandas_does(seed):
    random = np.random.default_rng(seed)
    choices = {
        "text": ["b", "a", "é", None],
        "whole": [3e9, -7, 0, np.nan],
        "wide": [2**31, 1, 5],
        "wider": [2**31, 0],
        "fraction": [0.5, 0.25, np.inf, np.nan],
        "flag": [True, False],
    }
    rows = pd.DataFrame(
        {name: [own[at] for at in random.integers(len(own), size=500)] for name, own in choices.items()}
    )
    rows = rows[random.permutation(list(rows))]
    columns = [each_category(column) if name == "text" and seed % 2 else column for name, column in rows.items()]
    expected = rows.sort_values(list(rows), na_position="first", kind="stable").index
    assert row_order(*columns).tolist() == expected.tolist()
    assert pd.Series(row_keys(*columns)).duplicated().tolist() == rows.duplicated().tolist()


def test_categories_give_back_their_text():
    found = each_category(pd.Series(["b", None, "x", "a", "B"]), {"a": "A", "b": "B", "B": "B"}.get)
    assert found.cat.categories.tolist() == ["A", "B"]
    assert each_text(found).fillna("").tolist() == ["B", "", "", "A", "B"]


@pytest.mark.parametrize("edges", [0, 60, 150, 400])
def test_components_are_scipys(edges):
    first, second = np.random.default_rng(edges).integers(200, size=(2, edges))
    expected = connected_components(csr_array((np.ones(edges), (first, second)), (200, 200)), directed=False)[1]
    assert np.unique(_components(first, second, 200), return_inverse=True)[1].tolist() == expected.tolist()
