import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from focalshift import FocalshiftError, Results
from focalshift.plot.figures.associations import forest_plot, pair_matrix, pathway_frequencies, survival_curves
from focalshift.plot.findings import NothingToDrawError
from focalshift.report.methods import associations

SETTINGS = {
    "by": ["arm"],
    "survival": ["months", "dead"],
    "alterations": "drivers",
    "min_tumours": 5,
    "gene_sets": None,
}
PLOTS = [pair_matrix, forest_plot, survival_curves, pathway_frequencies]


@pytest.fixture
def results(made):
    t = np.arange(100)
    cohort = made(100, arm=np.where(t < 50, "$a_{", "b"), months=t + 0.5, dead=t % 4 > 0)
    cohort.add("TP53", t < 40).add("KRAS", t >= 70).add("PTEN", t % 3 == 0)
    record = {"simulated": False, "analyses": {"associations": {"settings": SETTINGS}}}
    return replace(cohort.results, tables=cohort.results.tables | cohort.analyse(**SETTINGS), record=record)


def test_each_draws_into_a_given_axes_or_says_what_it_needs(results):
    figure = Figure((7, 7))
    for draw, ax in zip(PLOTS, figure.subplots(2, 2).flat, strict=True):
        sheet = draw(results, ax=ax)
        assert ax.child_axes
        with pytest.raises(NothingToDrawError):
            draw(replace(results, tables={}))
    sheet.savefig(io.BytesIO(), format="svg")


def test_the_numbers_at_risk_are_those_still_followed(results):
    axes = survival_curves(results, "tp53").axes[0]
    assert list(axes.get_xticks()) == [0, 20, 40, 60, 80]
    assert " ".join(text.get_text() for text in axes.texts) == "At risk Altered 40 20 0 0 0 Not altered 60 60 60 40 20"
    assert "p53 pathway" in survival_curves(results, "p53", pathways=True).title
    with pytest.raises(FocalshiftError, match="Did you mean KRAS"):
        survival_curves(results, "KRSA")


def test_the_forest_shows_the_chosen_groups_ratios(results):
    axes = forest_plot(results, "arm", group="b").axes[0]
    ratios = results.groups.query("group == 'b'").set_index("gene").odds_ratio
    drawn = ratios[[label.get_text() for label in axes.texts[: len(ratios)]]]
    assert axes.collections[-1].get_offsets()[:, 0].tolist() == drawn.tolist() == sorted(ratios, reverse=True)


def test_the_methods_name_what_was_tested(results):
    text = " ".join(associations.tests(results))
    assert all(words in text for words in ("of 3 pairs", "group of arm", "adjusted for burden", "(months, dead)"))


@pytest.mark.parametrize("reach", [2, 7, 14, 30])
def test_the_forest_always_has_a_scale(results, reach):
    groups = results.groups.assign(odds_ratio=1.0, odds_ratio_low=1 / reach, odds_ratio_high=reach)
    axes = forest_plot(Results(results.tables | {"groups": groups}, results.record)).axes[0]
    low, high = axes.get_xlim()
    assert 3 <= sum(low <= tick <= high for tick in axes.get_xticks()) <= 6
