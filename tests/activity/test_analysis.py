from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import focalshift
from focalshift.activity.settings import ActivitySettings
from focalshift.errors import FocalshiftError
from focalshift.inference.blocks import infer
from focalshift.inference.propagation import Precision
from focalshift.pathway.evidence.learned import evidence_frame
from focalshift.pathway.model import Pathway

TARGETS = [f"G{number}" for number in range(12)]
GENES = ["A", "B", "K", *TARGETS]
MODELS = pytest.mark.parametrize("model", ["default", "paper"])


@pytest.fixture(scope="module")
def loops(make_pathway):
    regulated = [f"A t+ {gene}" for gene in TARGETS[:8]] + [f"B t- {gene}" for gene in TARGETS[5:]]
    return make_pathway(*regulated, "K a- A", "A a+ B", "B a+ K", "A c+ pair", "B c+ pair")


@pytest.fixture(scope="module")
def data(noise):
    return {"expression": 8 + noise(GENES, 40), "copy_number": noise(GENES, 40, seed=1) / 4}


@MODELS
def test_threads_and_the_order_of_edges_change_nothing(run, loops, data, model):
    shuffled = Pathway(loops.entities[::-1], loops.edges.sample(frac=1, random_state=0))
    first = run(data, loops, model=model, permutations=40)
    second = run(data, shuffled, threads=3, model=model, permutations=40)
    assert first["activity"].notna().all(axis=None)
    assert (first["activity"].dtypes == np.float32).all()
    for name, table in first.items():
        assert_frame_equal(table, second[name], check_exact=True)


@MODELS
def test_a_tumour_has_the_same_levels_in_another_block(run, loops, data, model):
    turned = {kind: frame.iloc[:, ::-1].set_axis(frame.columns, axis=1) for kind, frame in data.items()}
    first, second = (run(given, loops, model=model)["activity"].to_numpy() for given in (data, turned))
    np.testing.assert_allclose(first, second[:, ::-1], atol=1e-4)


def test_the_default_model_treats_up_and_down_alike(run, make_pathway, noise):
    pathway, x = make_pathway("K a- A", "A t+ B", "A t- C", "K t+ C"), noise("ABCK")
    x = pd.concat([x, -x.add_prefix("U")], axis=1) + 8
    levels = run({"expression": x}, pathway)["activity"].to_numpy()
    assert levels.std(axis=1).min() > 0.05
    np.testing.assert_allclose(levels[:, :24], -levels[:, 24:], atol=1e-4)


def test_targets_that_move_together_are_trusted_and_reveal_their_regulator(run, loops, noise):
    x, truth = 8 + noise(GENES, 200), noise("A", 200, seed=5).loc["A"]
    x.loc[TARGETS[:4]] += 1.5 * truth
    got = run({"expression": x}, loops)
    trust = got["targets"].loc["A"].set_index("target").reliability
    assert trust[TARGETS[:4]].min() > 3 * trust[TARGETS[4]]
    assert got["activity"].loc["A"].corr(truth) > 0.6


def test_a_targets_dosage_is_not_credited_to_its_regulator(run, loops, noise):
    gained = noise("A", 100, seed=2).loc["A"].gt(0).astype(np.float32)
    copies = noise(GENES, 100, seed=3) / 20
    copies.loc[TARGETS[:4]] += gained
    x = 8 + noise(GENES, 100) / 3 + copies
    without, given = (run({"expression": x, **more}, loops)["activity"] for more in ({}, {"copy_number": copies}))
    assert without.loc["A"].corr(gained) > 0.6
    assert abs(given.loc["A"].corr(gained)) < 0.2


def test_a_regulator_that_is_not_expressed_gets_no_credit_for_its_targets(run, loops, noise):
    x = 10 + noise(GENES)
    x.loc[TARGETS] += 2 * noise("A", seed=1).loc["A"]
    silent = x.copy()
    silent.loc["A"] = 0
    on, off = (run({"expression": given}, loops)["entities"].deviation["A"] for given in (x, silent))
    assert off < on / 5


@MODELS
def test_normals_show_what_all_tumours_share(run, loops, noise, model):
    x = 8 + noise(GENES) / 2
    x.loc[["A", *TARGETS[:5]]] += 2
    given = {"expression": x, "normal_expression": 8 + noise(GENES, 6, seed=1) / 2}
    among, against = (run(given, loops, model=model, control=c)["activity"].loc["A"] for c in ("tumours", "normals"))
    assert (against > 0).all()
    assert (among > 0).mean() < 0.7


@MODELS
def test_no_evidence_is_empty_and_not_neutral(run, make_pathway, noise, model):
    pathway = make_pathway("A t+ B", "B a+ below", "X a+ Y", "X c+ lost", "P a+ Q", "UP a+ below")
    x = 8 + noise("ABP")
    x.loc["P", "T001"] = np.nan
    got = run({"expression": x}, pathway, model=model, permutations=20)
    empty = {(entity, tumour) for tumour in x for entity in got["activity"].index[got["activity"][tumour].isna()]}
    never = {(entity, tumour) for entity in ("X", "Y", "lost", "UP") for tumour in x}
    assert empty == never | {("P", "T001"), ("Q", "T001")}
    assert got["p_values"].isna().equals(got["activity"].isna())
    entities = got["entities"].loc[["A", "B", "Q", "X"]]
    assert entities.evidence.tolist() == ["targets", "own", "neighbours", "none"]
    assert entities.tumours.tolist() == [24, 24, 23, 0]
    assert got["coverage"].loc["expression", ["genes", "proteins", "shared"]].tolist() == [3, 7, 3]


def test_evidence_from_too_far_away_counts_as_none(run, make_pathway, noise):
    x = 8 + noise(["K0", "FLAT"])
    x.loc["FLAT"] = 8
    got = run({"expression": x}, make_pathway("FLAT a+ X", *(f"K{n} a+ K{n + 1}" for n in range(5))))
    assert got["entities"].evidence[["K1", "K5", "FLAT"]].tolist() == ["neighbours", "none", "own"]
    assert got["activity"].count(axis=1)[["K1", "K5", "FLAT"]].tolist() == [24, 0, 24]


def test_a_tumour_that_does_not_converge_has_no_levels(run, loops, data, monkeypatch, caplog):
    sweeps = run(data, loops, model="paper")["samples"].sweeps
    limit = Precision("float32", 1e-5, int(sweeps.median()))
    monkeypatch.setattr("focalshift.activity.model.infer", partial(infer, precision=limit))
    got = run(data, loops, model="paper")
    failed = got["samples"].status == "not converged"
    assert 0 < failed.sum() < 40
    assert got["activity"].isna().all().tolist() == failed.tolist() == (~got["samples"].converged).tolist()
    assert f"{failed.sum()} of 40 tumours have no levels: not converged" in caplog.text


def test_tumours_without_expression_are_listed_but_not_scored(run, loops, data):
    x = data["expression"].iloc[:, 2:].assign(T002=np.float32("nan"))
    got = run({"expression": x, "copy_number": data["copy_number"].iloc[:, :30]}, loops)
    assert got["activity"].columns.tolist() == x.columns[1:].tolist()
    assert got["activity"].notna().all(axis=None)
    assert got["samples"].status.tolist() == ["no expression"] * 3 + ["converged"] * 37
    assert got["samples"].copy_number_proteins.iloc[[3, -1]].tolist() == [len(GENES), 0]


@MODELS
@pytest.mark.parametrize("kind", ["expression", "copy_number", "protein", "activity"])
def test_each_kind_of_data_works_alone(run, loops, noise, model, kind):
    values = noise(GENES, 60) / 2
    got = run({kind: values}, loops, model=model, permutations=16)
    assert got["activity"].loc["G0"].corr(values.loc["G0"]) > 0.4
    assert got["entities"].measured["G0"] == kind


def test_copy_number_stands_in_where_expression_is_missing(run, loops, data):
    x, copies = data["expression"].copy(), data["copy_number"].copy()
    x.loc["G0", ["T000", "T001"]], copies.loc["G0", ["T000", "T001"]] = np.nan, [2, -2]
    levels = run({"expression": x, "copy_number": copies}, loops)["activity"].loc["G0"]
    assert levels["T000"] > 0.5 > -0.5 > levels["T001"]


def test_a_tumour_may_be_named_entity(run, loops, data):
    x = data["expression"].rename(columns={"T038": "entity", "T039": "entity_"})
    got, plain = run({"expression": x}, loops), run({"expression": data["expression"]}, loops)
    assert got["samples"].column[["entity", "entity_"]].tolist() == ["entity__", "entity_"]
    assert got["activity"]["entity__"].tolist() == plain["activity"]["T038"].tolist()


def test_saved_evidence_tables_give_the_same_levels(noise, tmp_path):
    pathway = tmp_path / "small.tab"
    pathway.write_text("TP53\tMDM2\t-t>\nTP53\tCDKN1A\t-t>\nMDM2\tTP53\t-a|\n")
    genes = ["TP53", "MDM2", "CDKN1A"]
    given = {"expression": 8 + noise(genes), "copy_number": noise(genes, seed=1) / 4}
    given |= {"pathway": pathway, "model": "paper"}
    learned = focalshift.infer_activity(**given, out=tmp_path / "first")
    assert learned.activity_evidence_tables.level.tolist() == ["genome"] * 3 + ["mRNA"] * 3
    saved = tmp_path / "first/activity_evidence_tables.tsv"
    focalshift.infer_activity(**given, evidence_tables=saved, out=tmp_path / "second")
    assert (tmp_path / "second/activity.tsv").read_bytes() == (tmp_path / "first/activity.tsv").read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda table: table.iloc[:4], "lacks the three rows for the level mRNA"),
        (lambda table: table.replace("genome", "dna"), "row 1: level is 'dna'"),
        (lambda table: table.replace("neutral", "up"), "row 3: this level and hidden state have a row"),
        (lambda table: table.assign(up=[0.1, 0.1, 0, 0.1, 0.1, 0.1]), "row 3: up is 0"),
        (lambda table: table.drop(columns="down"), "no down column"),
    ],
)
def test_damaged_evidence_tables_are_refused(run, loops, data, damage, message):
    table = evidence_frame(dict.fromkeys(["genome", "mRNA"], np.full((3, 3), 1 / 3)))
    with pytest.raises(FocalshiftError, match=message):
        run(data, loops, model="paper", evidence_tables=damage(table))


def test_what_cannot_be_answered_is_refused(run, loops, data, noise):
    with pytest.raises(FocalshiftError, match="nothing to infer"):
        run({}, loops)
    with pytest.raises(FocalshiftError, match="No protein of the pathway"):
        run({"expression": noise("XYZ")}, loops)
    with pytest.raises(FocalshiftError, match="3 tumours or more and has 2"):
        run({"expression": noise(GENES, 2)}, loops)
    with pytest.raises(FocalshiftError, match="no normal sample"):
        run(data, loops, control="normals")
    with pytest.raises(FocalshiftError, match="set model to paper"):
        ActivitySettings(evidence_tables="tables.tsv")


def test_one_tumour_can_be_compared_with_normals(run, loops, noise):
    given = {"expression": noise(GENES, 1), "normal_expression": noise(GENES, 3, seed=1)}
    assert run(given, loops, model="paper", control="normals", permutations=16)["activity"].T000.abs().max() > 0


def test_planted_effects_are_found_on_the_embedded_network():
    simulation = focalshift.simulate(tumours=96, seed=1)
    result = focalshift.infer_activity(expression=simulation.expression, segments=simulation.segments)
    levels = result.activity.set_index("entity")
    for gene, sign in {"TP53": -1, "NFE2L2": 1, "SMAD4": -1, "MYC": 1, "EGFR": 1, "CDKN2A": -1}.items():
        level, carries = sign * levels.loc[gene].to_numpy(), simulation.carriers[gene].to_numpy()
        assert np.mean(level[carries, None] > level[~carries]) > 0.8, gene


def test_a_nearly_empty_tumour_has_no_levels(run, loops, noise):
    x = 8 + noise([*GENES, *(f"OTHER{number}" for number in range(20))])
    x.iloc[1:, 0] = np.nan
    got = run({"expression": x}, loops)
    assert got["samples"].status.tolist() == ["too little expression"] + ["converged"] * 23
    pd.testing.assert_frame_equal(got["activity"], run({"expression": x.iloc[:, 1:]}, loops)["activity"])
