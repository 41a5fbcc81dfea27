import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import chi2, ttest_ind

from focalshift import FocalshiftError
from focalshift.associations.stats.firth import firth
from focalshift.associations.stats.linear import difference


def slow_profile(x, y, value=None):
    """The penalised likelihood, a tumour at a time, by a general optimiser."""

    def cost(free):
        p = expit(x @ (free if value is None else np.r_[value, free]))
        return -np.log(np.where(y, p, 1 - p)).sum() - np.linalg.slogdet(x.T @ np.diag(p * (1 - p)) @ x)[1] / 2

    return minimize(cost, np.zeros(x.shape[1] - (value is not None)))


@pytest.mark.parametrize("effect", [0.0, 1.5, -30.0])
def test_firth_agrees_with_a_slow_twin_even_under_separation(random, effect):
    x = np.column_stack([random.random(80) < 0.3, np.ones(80), random.normal(size=80)])
    y = random.random(80) < expit(x @ [effect, -0.5, 0.7])
    found, best = firth(x, y.astype(float), np.ones(80)), slow_profile(x, y)
    assert found.value == pytest.approx(best.x[0], abs=2e-3)
    assert found.p_value == pytest.approx(chi2.sf(2 * (slow_profile(x, y, 0).fun - best.fun), 1), rel=1e-3)
    for bound in (found.low, found.high):
        assert 2 * (slow_profile(x, y, bound).fun - best.fun) == pytest.approx(chi2.ppf(0.95, 1), abs=5e-3)


def test_a_two_by_two_table_gives_haldanes_odds_ratio(random):
    for _ in range(40):
        total = random.integers(3, 400, 2)
        altered = random.binomial(total, random.choice([0, 0.02, 0.5, 1], 2))
        found = firth(np.array([[1.0, 1], [0, 1]]), altered.astype(float), total.astype(float))
        odds = (altered + 0.5) / (total - altered + 0.5)
        assert found.value == pytest.approx(np.log(odds[0] / odds[1]), abs=2e-3)
        assert -20 < found.low < found.value < found.high < 20
        assert (found.p_value < 0.05) == (found.low > 0 or found.high < 0)


def test_burden_alone_makes_no_gene_differ(made, random):
    hot = np.arange(400) < 100
    rate = np.where(hot, 0.15, 0.04) * random.lognormal(0, 0.8, 400)
    cohort = made(400, kind=np.where(hot, "hot", "cold"))
    cohort.passengers(random.random((400, 400)) < -np.expm1(-rate)).add("BRAF", random.random(400) < 0.1 + 0.5 * hot)
    genes = ["BRAF", *cohort.parts[0].gene.unique()[:40]]
    groups = cohort.analyse(by="kind", test_genes=genes, alterations="all")["groups"].set_index(["group", "gene"])
    assert (groups.frequency > 2 * groups.frequency_rest)["hot"].mean() > 0.8
    assert groups.loc["hot"].query("q_value < 0.05").index.tolist() == ["BRAF"]
    assert groups.odds_ratio_low["hot", "BRAF"] == pytest.approx(1 / groups.odds_ratio_high["cold", "BRAF"], rel=1e-3)


def test_cohorts_on_two_panels_are_compared_on_what_both_had(made, random):
    small = np.arange(400) < 200
    cohort = made(400, mutations_panel=np.where(small, "small", ""), site=np.where(small, "ours", "theirs"))
    cohort.more["cohort_panels"] = pd.DataFrame({"panel": "small", "gene": ["TP53", "KRAS"]})
    cohort.passengers((random.random((100, 400)) < 0.1) & ~small).add("APC", ~small & (random.random(400) < 0.5))
    cohort.add("TP53", random.random(400) < 0.4).add("KRAS", random.random(400) < np.where(small, 0.5, 0.1))
    groups = cohort.analyse(by="site")["groups"].query("group == 'ours'").set_index("gene")
    assert sorted(groups.index) == ["KRAS", "TP53"]
    assert groups.q_value["KRAS"] < 1e-6 < 0.05 < groups.q_value["TP53"]


def test_a_panel_that_finds_more_is_allowed_for(made, random):
    deep = np.arange(800) < 400
    cohort = made(800, mutations_panel=np.where(deep, "deep", ""), arm=random.random(800) < np.where(deep, 0.8, 0.2))
    cohort.more["cohort_panels"] = pd.DataFrame({"panel": "deep", "gene": ["TP53"]})
    row = cohort.add("TP53", random.random(800) < np.where(deep, 0.6, 0.2)).analyse(by="arm")["groups"].iloc[0]
    assert abs(row.frequency - row.frequency_rest) > 0.15
    assert row.p_value > 0.05
    assert row.adjusted_for == "burden, panel"


def test_covariates_are_allowed_for_and_a_copy_of_the_group_is_refused(made, random):
    age = random.normal(60, 10, 500)
    old = age + random.normal(0, 8, 500) > 60
    cohort = made(500, age=age, arm=old, twin=~old).add("TP53", random.random(500) < expit((age - 60) / 5))
    assert cohort.analyse(by="arm")["groups"].p_value[0] < 1e-6
    assert cohort.analyse(by="arm", adjust_for="age")["groups"].p_value[0] > 0.05
    with pytest.raises(FocalshiftError, match="cannot be told from twin"):
        cohort.analyse(by="arm", adjust_for="twin")


def test_differences_follow_welch_and_hold_their_rate_in_a_small_wide_group(random):
    x = np.column_stack([np.arange(100) < 6, np.ones(100)])
    draws = random.normal(size=(1000, 100)) * np.where(x[:, 0], 3, 1)
    found, welch = np.array([difference(x, y) for y in draws]), ttest_ind(draws.T[:6], draws.T[6:], equal_var=False)
    assert found[:, 0] == pytest.approx(draws[:, :6].mean(axis=1) - draws[:, 6:].mean(axis=1))
    assert np.median(np.abs(found[:, 3] - welch.pvalue)) < 0.005
    assert (found[:, 3] < 0.05).mean() < 0.065


def test_activity_and_shift_are_compared(made, random):
    first = np.arange(60) < 30
    cohort = made(60, arm=np.where(first, "a", "b")).add("TP53", slice(0, 60, 3))
    shifts = {"gene": "TP53", "event": "TP53", "sample": cohort.names, "shift": random.normal(2 * first)}
    cohort.more["shift_samples"] = pd.DataFrame(shifts)[::-1]
    cohort.more["activity"] = pd.DataFrame(random.normal(size=(1, 60)), columns=cohort.names).assign(entity="TP53")
    cohort.more["activity_samples"] = pd.DataFrame({"sample": cohort.names, "column": cohort.names})
    scores = cohort.analyse(by="arm")["group_scores"].query("group == 'a'").set_index("score")
    assert scores.difference_low["shift"] < 2 < scores.difference_high["shift"]
    assert scores.q_value["shift"] < 1e-6 < 0.05 < scores.q_value["activity"]


def test_tumours_without_a_label_are_counted_and_left_out(made, caplog):
    table = made(60, er=["+", "-", "Not Reported"] * 20).add("TP53", slice(20)).analyse(by="er")["groups"]
    assert table.set_index("group").n_assayed_rest.to_dict() == {"+": 20, "-": 20}
    assert "20 tumours have no er" in caplog.text


def test_none_is_a_group_among_words(made, tmp_path):
    cohort = made(40).add("TP53", slice(0, 40, 3))
    lines = (f"{name},{therapy}" for name, therapy in zip(cohort.names, ["None", "Chemo"] * 20, strict=True))
    (tmp_path / "sheet.csv").write_text("\n".join(["sample,therapy", *lines, ""]))
    assert sorted(cohort.analyse(tmp_path / "sheet.csv", by="therapy")["groups"].group) == ["Chemo", "None"]
