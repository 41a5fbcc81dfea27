import numpy as np
import pandas as pd
import pytest
from scipy import stats

from focalshift.pathway.evidence.ranks import rank_ratios, thirds
from focalshift.shift.paper.ranks import PropagatedRun

NOISY = np.full((3, 3), 0.0005) + np.eye(3) * 0.9985
OPTIONS = {"model": "paper", "nulls": 100}


def ipl(belief, prior):
    def odds(weights):
        return np.log10(weights / (weights.sum() - weights))

    gain = odds(belief) - odds(prior)
    return [-gain[0], 0, gain[2]][gain.argmax()]


def test_both_runs_match_the_model_worked_by_hand(planted):
    """TP53 has no regulators and its targets no other parents, so each run is a product of 3 x 3 matrices."""
    tables = planted.tables(genes="TP53", **OPTIONS)
    table = tables["shift_evidence_tables"].query("level == 'mRNA'")[["down", "neutral", "up"]].to_numpy()
    expression = planted.cohort.expression
    states = pd.DataFrame(thirds(rank_ratios(expression)), expression.index)

    def expected(first, second):
        return 1 if first == second == 0 else 2 if first + second > 0 else 0

    # P(a target's mRNA | the gene's vote), over the target's own uniform copy number.
    vote = np.array([np.mean([NOISY[expected(own, other)] for other in (-1, 0, 1)], axis=0) for own in (-1, 0, 1)])
    for tumour, row in tables["shift_samples"].head(25).iterrows():
        seen = zip(states.loc[planted.targets["TP53"], tumour], planted.signs, strict=True)
        below = np.prod([(vote @ table[:, state])[::sign] for state, sign in seen], axis=0)
        above = table[:, states.loc["TP53", tumour]] @ NOISY @ NOISY
        assert row.targets_run == pytest.approx(ipl(below, np.ones(3)), abs=1e-3)
        assert row.regulators_run == pytest.approx(ipl(above, np.ones(3)), abs=1e-3)


def test_m_sep_is_students_t_of_the_standardised_difference(planted):
    tables = planted.tables(**OPTIONS)
    shift = tables["shift"].set_index("event")
    assert shift.call.to_dict() == {"NFE2L2": "gain", "TP53": "loss"}
    assert shift.p_value.tolist() == pytest.approx([2 / 101] * 2)
    for event, rows in tables["shift_samples"].groupby("event"):
        assert stats.pearsonr(rows.targets_run - rows.regulators_run, rows["shift"]).statistic == pytest.approx(1)
        t = stats.ttest_ind(rows["shift"][rows.altered], rows["shift"][~rows.altered]).statistic
        assert shift.m_sep[event] == pytest.approx(t, rel=1e-4)
        assert rows["shift"][~rows.altered].std() == pytest.approx(1, abs=0.35)


def test_nulls_stop_early_only_for_an_event_without_signal(planted):
    planted.mutate("KEAP1", slice(None, None, 6))
    shift = planted.shift(genes="KEAP1,TP53", model="paper", nulls=350, threads=2)
    assert shift.n_nulls["TP53"] == 350
    assert shift.n_nulls["KEAP1"] < 350
    assert shift.p_value["KEAP1"] > 0.05


def test_learned_tables_can_be_used_again(planted):
    first = planted.tables(genes="TP53", **OPTIONS)
    again = planted.tables(genes="TP53", evidence_tables=first["shift_evidence_tables"], **OPTIONS)
    sharper = first["shift_evidence_tables"].assign(down=[0.8, 0.1, 0.1], neutral=[0.1, 0.8, 0.1], up=[0.1, 0.1, 0.8])
    other = planted.tables(genes="TP53", evidence_tables=sharper, **OPTIONS)
    pd.testing.assert_frame_equal(first["shift_samples"], again["shift_samples"])
    assert other["shift"].m_sep[0] != first["shift"].m_sep[0]


def test_a_tumour_that_did_not_settle_gets_no_call(planted, monkeypatch):
    level = PropagatedRun.level

    def unsettled(self, values, *precision):
        return level(self, values, *precision)[0], np.arange(values.shape[1]) % 2 == 0

    monkeypatch.setattr(PropagatedRun, "level", unsettled)
    tables = planted.tables(genes="TP53", model="paper", nulls=10)
    rows, event = tables["shift_samples"], tables["shift"].iloc[0]
    assert rows.call.eq("untestable").tolist() == rows.p_value.isna().tolist() == [False, True] * 60
    assert (event.n_unconverged, event.expected_lookalikes) == (60, 4.5)
    assert 0 < event.n_called == rows.call[rows.altered].eq("loss").sum() <= 15


def test_no_call_where_more_sweeps_reverse_the_direction(planted, monkeypatch):
    monkeypatch.setattr("focalshift.shift.paper.model.own_m_sep", lambda model, position: 9.0)
    assert planted.shift(**OPTIONS).call.to_dict() == {"NFE2L2": "gain", "TP53": "none"}
