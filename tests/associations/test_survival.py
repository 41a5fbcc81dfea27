import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import CensoredData, chi2, ecdf
from statsmodels.duration.hazard_regression import PHReg

from focalshift import FocalshiftError
from focalshift.associations.stats.cox import Cox
from focalshift.associations.stats.kaplan_meier import kaplan_meier


def outcome(random, log_hazard):
    event, censoring = random.exponential(np.exp(-log_hazard)), random.exponential(1.5, len(log_hazard))
    return np.minimum(event, censoring), event < censoring


def efron(beta, x, time, event, stratum):
    risk, total = np.exp(x @ beta), 0
    for when, where in set(zip(time[event], stratum[event], strict=True)):
        died, there = (stratum == where) & event & (time == when), (stratum == where) & (time >= when)
        shares = np.arange(died.sum()) / died.sum()
        total += np.log(risk[died]).sum() - np.log(risk[there].sum() - shares * risk[died].sum()).sum()
    return -total


def test_cox_agrees_with_a_slow_twin_for_each_gene(made, random):
    genes, age, kind = random.random((2, 150)) < 0.3, random.normal(size=150), random.integers(0, 2, 150)
    time, event = outcome(random, 0.9 * genes[0] + 0.5 * age + kind)
    time = np.floor(time * 12)
    cohort = made(150, months=time, dead=event, age=60 + 10 * age, cancer_type=kind)
    table = cohort.add("TP53", genes[0]).add("KRAS", genes[1]).analyse(survival="months,dead", adjust_for="age")
    null = minimize(efron, [0], (age[:, None], time, event, kind))
    for gene, altered in zip(["TP53", "KRAS"], genes, strict=True):
        x, row = np.column_stack([age, altered]), table["survival"].set_index("gene").loc[gene]
        best = minimize(efron, [0, 0], (x, time, event, kind))
        assert row.hazard_ratio == pytest.approx(np.exp(best.x[1]), rel=1e-3)
        assert row.p_value == pytest.approx(chi2.sf(2 * (null.fun - best.fun), 1), rel=1e-3)
        interval = np.exp(PHReg(time, x, event, strata=kind, ties="efron").fit().conf_int()[1])
        assert [row.hazard_ratio_low, row.hazard_ratio_high] == pytest.approx(interval, rel=1e-3)
        assert (row.events_altered, row.adjusted_for) == (event[altered].sum(), "age, cancer_type")
        assert table["survival_samples"][gene].tolist() == altered.tolist()


def test_a_large_cohort_has_statsmodels_answer(random):
    altered, age, stratum = random.random(1500) < 0.2, random.normal(size=1500), random.integers(0, 4, 1500)
    time, event = outcome(random, 0.7 * altered + 0.3 * age - 30 * (stratum == 1))
    time = np.ceil(time * 40)
    found = Cox(time, event, age[:, None], stratum).test(altered)
    full, null = (
        PHReg(time, x, event, strata=stratum, ties="efron").fit() for x in (np.c_[age, altered], age[:, None])
    )
    ours = [found[f"hazard_ratio{end}"] for end in ("", "_low", "_high")]
    assert ours == pytest.approx(np.exp([full.params[1], *full.conf_int()[1]]), rel=1e-4)
    assert found["p_value"] == pytest.approx(chi2.sf(2 * (full.llf - null.llf), 1), rel=1e-4)


@pytest.mark.parametrize("n", [120, 1000])
def test_a_gene_without_events_has_a_finite_penalised_estimate(random, n):
    altered, stratum = np.arange(n) < 20, np.zeros(n, int)
    time, event = outcome(random, -30.0 * altered)
    found = Cox(time, event, np.empty((n, 0)), stratum).test(altered)
    best = minimize(lambda b: efron(b, altered[:, None], time, event, stratum) - b[0] + 2 * np.logaddexp(0, b[0]), [0])
    assert found["penalised"]
    assert found["hazard_ratio"] == pytest.approx(np.exp(best.x[0]), rel=1e-3)
    assert 0 < found["hazard_ratio_low"] < found["hazard_ratio_high"] < 1


def test_a_covariate_without_events_does_not_stop_the_test(random):
    altered, early = random.random(200) < 0.4, np.arange(200) < 20
    time, event = outcome(random, 1.0 * altered - 30 * early)
    found = Cox(time, event, early[:, None].astype(float), np.zeros(200, int)).test(altered)
    assert found["hazard_ratio_low"] < np.e < found["hazard_ratio_high"] < 6


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
def test_kaplan_meier_agrees_with_scipy(random):
    time, event = outcome(random, np.zeros(60))
    time = np.ceil(time * 10)
    curve, theirs = kaplan_meier(time, event).iloc[1:-1], ecdf(CensoredData.right_censored(time, ~event)).sf
    interval = theirs.confidence_interval(method="log-log")
    for ours, other in ((curve.survival, theirs), (curve.low, interval.low), (curve.high, interval.high)):
        assert ours.to_numpy() == pytest.approx(other.evaluate(curve.time))


@pytest.mark.parametrize(
    "words",
    [("0:LIVING", "1:DECEASED"), ("LIVING", "DECEASED"), ("0:DiseaseFree", "1:Recurred/Progressed"), ("Alive", "Dead")],
)
def test_status_as_cbioportal_spells_it(made, random, words):
    time, event = outcome(random, np.zeros(60))
    cohort = made(60, OS_MONTHS=time, OS_STATUS=np.array(words)[event.astype(int)]).add("TP53", slice(20))
    assert cohort.analyse(survival="os_months,os_status")["survival"].events_altered[0] == event[:20].sum()


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("status", [1] * 9 + [0] * 31, "9 events"),
        ("status", [1, 2] * 20, "holds 2"),
        ("status", ["Living", "Died of Other Causes"] * 20, "Other Causes"),
        ("censored", [0, 1] * 20, "without an event"),
    ],
)
def test_few_events_and_unclear_status_are_refused(made, name, values, message):
    sheet = pd.DataFrame({"sample": made(40).names, "time": np.arange(40.0), name: values})
    with pytest.raises(FocalshiftError, match=message):
        made(40).add("TP53", slice(20)).analyse(sheet, survival=["time", name])
