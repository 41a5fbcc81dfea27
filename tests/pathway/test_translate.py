import itertools

import numpy as np
import pandas as pd
import pytest

from focalshift.errors import FocalshiftError
from focalshift.inference.propagation import DOUBLE, propagate
from focalshift.inference.schedule import make_plan
from focalshift.paradigm.tables import format_tables, read_tables
from focalshift.pathway.evidence.ranks import rank_ratios, thirds, z_scores
from focalshift.pathway.model import Pathway
from focalshift.pathway.reliability import reliability_from_references
from focalshift.pathway.translate import translate


def pathway(types, rows):
    return Pathway(pd.Series(types), pd.DataFrame(rows, columns=["source", "target", "kind", "sign"]))


def test_components_and_members_each_cast_one_vote():
    kinds = ["component", "component", "member", "member", "activity"]
    rows = [(name, "whole", kind, -1 if kind == "activity" else 1) for name, kind in zip("abcde", kinds, strict=True)]
    model = translate(pathway(dict.fromkeys([*"abcde", "whole"], "complex"), rows))
    states = np.array(list(itertools.product([-1, 0, 1], repeat=5))).T
    plan = make_plan(model.graph, model.variables("abcde"), model.variables(["whole"]))
    found = propagate(plan, np.eye(3)[states + 1].transpose(0, 2, 1), precision=DOUBLE).probability[0]
    votes = np.array([states[:2].min(axis=0), states[2:4].max(axis=0), -states[4]])
    expected = np.where(votes.sum(axis=0) > 0, 2, np.where(votes.any(axis=0), 0, 1))
    assert found == pytest.approx(np.where(np.eye(3)[:, expected], 0.999, 0.0005))


def test_edges_enter_the_right_level_with_their_reliability():
    rows = [("A", "B", "transcription", 1), ("B", "A", "activity", -1), ("A", "x", "transcription", 1)]
    network = pathway({"A": "protein", "B": "protein", "x": "abstract"}, rows)
    model = translate(network, reliability=np.array([0.1, 0.2, 0.3]))
    levels = ("genome", "mRNA", "protein", "active")
    names = {model.variables([name], level)[0]: f"{name} {level}" for name in "ABx" for level in levels}
    graph = model.graph
    found = {
        (names[p], names[c]): w
        for p, c, w in zip(graph.parent, graph.child, graph.sign * graph.reliability, strict=True)
    }
    chains = {(f"{name} {a}", f"{name} {b}"): 1 for name in "AB" for a, b in itertools.pairwise(levels)}
    assert found == {
        **chains,
        ("A active", "B mRNA"): 0.1,
        ("A active", "x active"): 0.2,
        ("B active", "A active"): -0.3,
    }
    assert model.variables(["x", "unknown"], "mRNA").tolist() == [-1, -1]


def test_reliability_grows_with_references():
    edges = pd.DataFrame({"source": list("abc"), "target": "d", "kind": ["activity", "activity", "member"], "sign": 1})
    network = Pathway(pd.Series("protein", list("abcd")), edges.assign(references=[0, 10, 0]))
    assert reliability_from_references(network) == pytest.approx([0.02, 0.51, 1])


@pytest.fixture
def values():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 9, (6, 11)).astype(float), list("ABCDEF"))
    frame.loc["E"], frame.loc["F"] = 0.1, np.nan
    return frame.mask(random.random(frame.shape) < 0.1).astype("float32")


def test_rank_ratios_rank_the_whole_centred_matrix(values):
    for control in None, values.iloc[::-1, :4]:
        baseline = (values if control is None else control).drop("F").median(axis=1)
        ranks = pd.Series(values.sub(baseline, axis=0).to_numpy().ravel()).rank()
        expected = ((ranks - 1) / (ranks.count() - 1)).to_numpy().reshape(values.shape)
        assert rank_ratios(values, control).to_numpy() == pytest.approx(expected, nan_ok=True)
    assert rank_ratios(values * np.nan).isna().all(axis=None)
    assert thirds(np.array([0, 0.33, 0.34, 0.66, 0.67, np.nan])).tolist() == [0, 0, 1, 1, 2, -1]


def test_a_gene_that_does_not_vary_has_no_score(values):
    z = z_scores(values)
    assert z.loc[["E", "F"]].isna().all(axis=None)
    assert z.loc["A"].agg(["mean", "std"]).tolist() == pytest.approx([0, 1], abs=1e-6)


def test_tables_are_read_back_exactly_and_damage_is_named(tmp_path):
    table, path = np.random.default_rng(0).dirichlet([1, 1, 1], 3), tmp_path / "tables.txt"
    text = format_tables({"mRNA": table}, 0, 0, digits=17)
    path.write_text(text)
    assert np.array_equal(read_tables(path)["mRNA"], table)
    for damaged, message in (text[: text.rindex("2\t2")], "line 2: .* nine rows"), (text + "3\t0\t1", "line 12"):
        path.write_text(damaged)
        with pytest.raises(FocalshiftError, match=message):
            read_tables(path)
