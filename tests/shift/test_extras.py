from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from focalshift.execution.executor import Executor
from focalshift.shift.default.model import DefaultModel
from focalshift.shift.diagnostics.validation import Folds, supervised_shift
from focalshift.shift.paper.model import PaperModel
from focalshift.shift.settings import ShiftSettings
from focalshift.shift.tables import COLUMNS


@pytest.mark.parametrize("model", ["default", "paper"])
def test_cross_validation_finds_signal_and_invents_none(planted, model):
    pytest.importorskip("sklearn")
    planted.mutate("KEAP1", slice(None, None, 4))
    table = planted.tables(genes="TP53,KEAP1", cross_validate=True, nulls=50, model=model)["shift_validation"]
    real, invented = (table[table.event == event].set_index("method") for event in ("TP53", "KEAP1"))
    assert real.index.tolist() == ["shift", "supervised_shift", "svm_all_genes", "svm_neighbourhood"]
    assert (real.auroc > 0.75).all()
    assert (invented.auroc < 0.7).all()
    assert real.p_value["supervised_shift"] < 0.05 < invented.p_value["supervised_shift"]


def test_a_neighbour_that_is_not_selected_leaves_the_others_their_say(world):
    world.mutate("NFE2L2", slice(20))
    world.move(world.targets["NFE2L2"][:10], slice(20), 1)
    model = DefaultModel(world.cohort, world.pathway, ShiftSettings(), Executor(1))
    runs, folds = model.runs(model.events[0]), Folds(model.events[0], 0)
    plain, supervised = runs.levels(runs.own_values()).shift, supervised_shift(runs, runs.own_values(), folds)
    assert folds.whole.m_sep(supervised) > folds.whole.m_sep(plain) > 5


def test_a_held_out_tumour_has_no_say_in_its_own_selection(planted):
    model = PaperModel(planted.cohort, planted.pathway, ShiftSettings(genes="TP53", model="paper"), Executor(1))
    runs, folds = model.runs(model.events[0]), Folds(model.events[0], 0)
    assert [int((held & folds.whole.altered).sum()) for held in folds.held_out] == [6] * 5
    values, (changed, *others) = runs.random_values(np.random.default_rng(0)), np.flatnonzero(folds.held_out[0])
    before = supervised_shift(runs, values, folds)
    values[1][:, changed] = 5
    after = supervised_shift(runs, values, folds)
    assert np.ptp((after - before)[others]) == pytest.approx(0, abs=1e-6)
    assert np.ptp((after - before)[folds.held_out[1]]) > 0.01


@pytest.mark.parametrize("model", ["default", "paper"])
def test_sweep_shows_where_k_reaches_the_targets(world, model):
    world.mutate("KEAP1", slice(20))
    world.activate("NFE2L2", slice(20), 0.9)
    sweep = world.tables(sweep=True, model=model, nulls=10)["shift_sweep"].set_index("k")
    assert sweep.n_targets.to_dict() == {"0": 0, "1": 20, "2": 20, "3": 20, "all": 20}
    assert np.isnan(sweep.crude_m_sep["0"])
    assert sweep.crude_m_sep["1"] < -3
    assert sweep.correlation["all"] == pytest.approx(1)


def test_impact_scores_are_correlated_with_the_size_of_the_shift(world):
    damage = np.linspace(0, 1, 30)
    for tumour, harm in enumerate(damage):
        world.mutate("TP53", [tumour], sift=1 - harm, polyphen=np.nan if tumour < 5 else harm**2)
        world.activate("TP53", [tumour], -2 * harm)
    tables = world.tables()
    impact = tables["shift_impact"].set_index(["first", "second"])
    expected = stats.pearsonr(tables["shift_samples"]["shift"][:30].abs(), damage)
    assert impact.n.tolist() == [30, 25, 25]
    assert impact.iloc[0, 1:].tolist() == pytest.approx([expected.statistic, expected.pvalue], rel=1e-4)
    assert expected.statistic > 0.7


def test_the_manual_describes_every_column():
    manual = (Path(__file__).parents[2] / "docs/columns-shift.md").read_text(encoding="utf-8")
    sections = dict(section.split(".tsv", 1) for section in manual.split("\n## ")[1:])
    assert not [(name, column) for name in COLUMNS for column in COLUMNS[name] if f"`{column}`" not in sections[name]]
