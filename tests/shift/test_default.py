import numpy as np
import pandas as pd
import pytest

from focalshift.errors import FocalshiftError
from focalshift.pathway.neighbourhood import MRNA, PROTEIN
from focalshift.shift import analysis
from focalshift.shift.default.scores import StandardScores
from focalshift.shift.explain import explain
from focalshift.shift.runs.observations import observed
from focalshift.shift.tables import COLUMNS


def test_planted_gain_and_loss_are_called_with_their_targets(planted):
    tables = planted.tables()
    shift = tables["shift"].set_index("event")
    assert shift.call.to_dict() == {"NFE2L2": "gain", "TP53": "loss"}
    assert (shift.effect_low < shift.effect).all()
    assert shift.effect_low["NFE2L2"] > 0 > shift.effect_high["TP53"]
    assert (shift.n_called >= 0.9 * shift.n_altered).all()
    assert all(list(table) == list(COLUMNS[name]) for name, table in tables.items() if name in COLUMNS)
    targets = tables["shift_neighbours"].query("event == 'TP53' and side == 'target'")
    assert set(targets.neighbour) <= set(planted.targets["TP53"])
    assert (targets.difference * targets.sign < 0).all()
    assert tables["shift_null"].groupby("event")["count"].sum().to_dict() == shift.n_nulls.to_dict()
    assert "loss of function" in explain("TP53", tables)
    assert targets.neighbour.iloc[0] in explain("TP53", tables)
    assert "not tested" in explain("AHR", tables)


def test_shift_follows_from_the_two_runs(planted):
    driving = planted.random.normal(size=120)
    planted.expression.loc["AHR"] += 2 * driving
    planted.expression.loc[planted.targets["NFE2L2"]] += 0.4 * np.outer(planted.signs, driving)
    tables = planted.tables(genes="NFE2L2")
    row, samples = tables["shift"].iloc[0], tables["shift_samples"]
    difference = samples.targets_run - row.regulator_weight * samples.regulators_run
    assert row.regulator_weight > 0.1
    assert samples["shift"].to_numpy() == pytest.approx(difference / difference.std(ddof=0), abs=1e-4)


def test_an_inhibitor_is_read_through_its_factor(world):
    world.mutate("KEAP1", slice(20))
    world.activate("NFE2L2", slice(20), 0.9)
    tables = world.tables()
    assert tables["shift"].call.tolist() == ["loss"]
    assert set(tables["shift_neighbours"].via) == {"NFE2L2"}


def test_own_expression_is_reported_apart(planted):
    before = planted.shift(genes="TP53").iloc[0]
    planted.move(["TP53"], slice(90, None), -3)
    after = planted.shift(genes="TP53").iloc[0]
    assert after.own_expression == pytest.approx(before.own_expression - 3, abs=1e-4)
    assert after.m_sep == pytest.approx(before.m_sep, rel=0.02)


def test_a_result_depends_on_neither_the_other_genes_nor_the_threads(planted):
    together, alone = planted.tables(threads=2), planted.tables(genes="TP53")
    for name, table in alone.items():
        rows = together[name].query("event == 'TP53'").reset_index(drop=True) if "event" in table else together[name]
        columns = table.columns.drop(["q_value", "q_value_pathway", "footprint_q_value"], errors="ignore")
        pd.testing.assert_frame_equal(rows[columns], table[columns], check_exact=True)


def test_untestable_events_say_why(world):
    world.regulate("TTN", world.others[:2], [1, 1])
    world.mutate("TTN", slice(10))
    world.mutate(world.others[-1], slice(10))
    world.mutate("NFE2L2", slice(3))
    world.mutate("TP53", slice(115))
    world.mutate("KEAP1", slice(60))
    world.sheet["batch"] = np.repeat(["a", "b"], 60)
    world.expression.loc[["TTN", world.others[-1]]] = 0.0
    reasons = {
        "TTN": "2 measured target genes",
        world.others[-1]: "not in the network",
        "NFE2L2": "5 altered tumours with expression, and has 3",
        "TP53": "found unaltered, and has 5",
        "KEAP1": "cannot be told from the covariates",
    }
    tables = world.tables(genes=tuple(reasons), call_fdr=0.01)
    assert set(tables["shift"].call) == {"untestable"}
    assert tables["shift"][["m_sep", "p_value", "q_value"]].isna().all(axis=None)
    assert tables["shift_samples"].empty
    assert all(reason in explain(gene, tables) for gene, reason in reasons.items())


@pytest.mark.parametrize("sheet", [False, True])
def test_passengers_that_follow_a_subtype_are_not_called(new_world, sheet):
    world = new_world(tumours=200, genes=2000)
    subtype = np.arange(200) < 100
    world.move(world.others, subtype, world.random.normal(0, 0.7, len(world.others)))
    for number, gene in enumerate(world.others[:150]):
        world.regulate(gene, world.random.choice(world.others[150:], 12, replace=False), np.ones(12, int))
        world.mutate(gene, world.random.random(200) < np.where(subtype == number % 2, 0.4, 0.03))
    if sheet:
        world.sheet["subtype"] = np.where(subtype, "a", "b")
    shift = world.shift()
    assert (shift.crude_m_sep.abs() > 2).mean() > 0.15
    assert 0 < (shift.p_value < 0.05).mean() < 0.1
    assert set(shift.call) == {"none"}
    assert set(shift.covariates) == {"subtype" if sheet else ""}


def test_a_passenger_beside_a_driver_is_not_called(world):
    world.mutate("KEAP1", slice(30))
    world.activate("NFE2L2", slice(30), 0.9)
    world.mutate("NFE2L2", slice(15, 35))
    for gene in world.others[:40]:
        world.mutate(gene, world.random.random(120) < 0.3)
    row = world.shift(genes="NFE2L2").loc["NFE2L2"]
    assert (row.call, row.co_drivers) == ("none", "KEAP1")
    assert row.crude_m_sep > 4


def test_a_passenger_of_hypermutators_is_not_called(world):
    for gene in world.others[:400]:
        world.mutate(gene, world.random.choice(24, 4, replace=False))
    world.activate("TP53", slice(24), 0.6)
    world.mutate("TP53", slice(12, 28))
    row = world.shift(genes="TP53").iloc[0]
    assert row.call == "none"
    assert row.crude_m_sep > 3


def test_the_dosage_of_targets_is_not_read_as_activity(world):
    induced = world.targets["TP53"][:15]
    world.mutate("TP53", slice(30))
    world.move(induced, slice(5, 35), 1)
    assert world.shift().call_pathway.tolist() == ["gain"]
    world.copy(induced, slice(5, 35), 0.6)
    assert world.shift().call_pathway.tolist() == ["none"]


def test_amplification_is_an_event_and_no_control(planted):
    planted.copy(["NFE2L2"], slice(20, 35), 1.5)
    planted.activate("NFE2L2", slice(20, 35), 0.9)
    tables = planted.tables(genes="NFE2L2,NFE2L2:amp")
    assert tables["shift"].call.tolist() == ["gain", "gain"]
    aside = tables["shift_samples"].query("event == 'NFE2L2' and group == 'excluded'")
    assert aside["sample"].tolist() == planted.samples[20:35].tolist()
    assert set(aside.other_alterations) == {"NFE2L2:amp"}


def test_unmutated_tumours_that_look_like_mutants_exceed_chance(planted):
    planted.activate("NFE2L2", slice(20, 38), 1.2)
    tables = planted.tables(genes="NFE2L2")
    row, hidden = tables["shift"].iloc[0], tables["shift_samples"].iloc[20:38]
    assert row.expected_lookalikes == pytest.approx(10)
    assert row.n_lookalikes >= 17
    assert (hidden.call == "gain").mean() > 0.9
    assert {name[:-1] for name in hidden.leading_targets.iloc[0].split(",")} <= set(planted.targets["NFE2L2"])


def test_missing_values_and_measured_activity(planted):
    planted.expression = planted.expression.mask(planted.random.random(planted.expression.shape) < 0.1)
    planted.edges.append(("AHR", "TTN", "activity", 1, 5))
    planted.mutate("TTN", slice(40, 60))
    levels = planted.random.normal(size=(1, 120)) - 2 * (np.arange(120) // 20 == 2)
    planted.more["activity"] = pd.DataFrame(levels, ["TTN"], planted.samples, dtype="float32")
    assert planted.shift().call.to_dict() == {"NFE2L2": "gain", "TP53": "loss", "TTN": "loss"}


def test_only_the_strongest_events_and_those_that_act_list_every_tumour(planted, monkeypatch):
    monkeypatch.setattr(analysis, "DETAILED", 1)
    planted.mutate("KEAP1", slice(None, None, 6))
    tables = planted.tables()
    assert tables["shift_samples"].event.value_counts().to_dict() == {"NFE2L2": 120, "TP53": 120, "KEAP1": 20}
    assert "Leading targets" in explain("KEAP1", tables)


def test_covariates_are_chosen_by_name(planted):
    planted.sheet["subtype"] = np.arange(120) < 20
    planted.sheet["identifier"] = planted.samples
    assert planted.shift(genes="NFE2L2").call.tolist() == ["untestable"]
    assert planted.shift(genes="NFE2L2", covariates="none").call.tolist() == ["gain"]
    for name, message in ("subtipe", "Did you mean subtype"), ("identifier", "120 values"):
        with pytest.raises(FocalshiftError, match=message):
            planted.shift(covariates=name)


@pytest.mark.parametrize("model", ["default", "paper"])
def test_tumours_without_the_targets_are_left_out_and_not_neutral(planted, model):
    blind = planted.samples[[*range(40), 119]]
    planted.expression.loc[planted.targets["TP53"][2:], blind] = np.nan
    tables = planted.tables(model=model, nulls=10, sweep=True)
    counts = tables["shift"].set_index("event")[["n_altered", "n_controls"]]
    assert counts.T.to_dict("list") == {"NFE2L2": [20, 100], "TP53": [29, 50]}
    assert set(tables["shift_samples"].query("event == 'TP53'")["sample"]) == set(planted.samples.drop(blind))


def test_the_scores_are_held_once_and_what_is_missing_is_remembered():
    given = np.array([[1, np.nan], [np.nan, np.nan], [3, 4]], np.float32)
    expression = pd.DataFrame(given, ["B", "C", "A"], ["x", "y"], copy=False)
    protein = pd.DataFrame({"y": [5.0]}, ["C"])
    data = StandardScores(*observed({MRNA: expression, PROTEIN: protein}, pd.Index([])), np.empty((2, 0)))
    found = data.at(np.array([MRNA, MRNA, MRNA, PROTEIN, PROTEIN]), np.array([0, 1, 2, 2, 0]))
    np.testing.assert_array_equal(found, [[3, 4], [1, np.nan], [np.nan, np.nan], [np.nan, 5], [np.nan, np.nan]])
    assert data.scores(np.array([1])).tolist() == [[1, 0]]
    assert np.shares_memory(data.values[MRNA], given)


def test_a_measured_activity_alone_speaks_only_for_the_tumours_that_have_it(world):
    world.regulate("TTN", world.others[:1], [1])
    world.mutate("TTN", slice(0, None, 4))
    world.more["activity"] = world.expression.loc[["TTN"], world.samples[:40]]
    assert world.shift().loc["TTN", ["n_altered", "n_controls"]].tolist() == [10, 30]


def test_an_amplifications_effect_is_not_credited_to_passenger_mutations(world):
    amplified = np.r_[0:10, 60:70]
    world.mutate("NFE2L2", slice(20))
    world.copy(["NFE2L2"], amplified, 2.0)
    world.activate("NFE2L2", amplified, 2.0)
    shift = world.tables(genes=("NFE2L2", "NFE2L2:amp"))["shift"].set_index("event")
    assert shift.call.to_dict() == {"NFE2L2:amp": "gain", "NFE2L2": "none"}
    assert shift.n_altered["NFE2L2"] == 20
