"""The lines of evidence beside the targets, and the call that joins them."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from focalshift import reference
from focalshift.execution.executor import Executor
from focalshift.inference.evidence import graded_likelihood
from focalshift.inference.graph import TIE_NEUTRAL, VOTE, FactorGraph
from focalshift.inference.propagation import DOUBLE, propagate
from focalshift.inference.schedule import make_plan
from focalshift.pathway.translate import NOISE
from focalshift.shift.default import joined
from focalshift.shift.default.footprint import Footprints
from focalshift.shift.default.model import DefaultModel
from focalshift.shift.default.scores import STRENGTH
from focalshift.shift.explain import explain
from focalshift.shift.separation import Comparison
from focalshift.shift.settings import ShiftSettings


def test_the_weighted_sums_are_the_engines_two_runs(planted):
    planted.edges += [
        (gene, "KEAP1", "activity", sign, 5) for gene, sign in zip(planted.others, (1, -1, 1), strict=False)
    ]
    planted.edges.append(("KEAP1", "TP53", "activity", 1, 3))
    planted.more["activity"] = planted.expression.loc[["AHR"]].set_axis(["NFE2L2"])
    model = DefaultModel(planted.cohort, planted.pathway, ShiftSettings(genes="KEAP1,NFE2L2"), Executor(1))
    for event in model.events:
        for run in model.runs(event).both:
            side, values = run.side, run.values()
            graph = FactorGraph(
                np.full(side.graph.size, VOTE), np.full(side.graph.size, NOISE), *side.graph[1:], TIE_NEUTRAL
            )
            plan = make_plan(graph, side.observed, np.array([side.focus, *side.queries]))
            odds = propagate(plan, graded_likelihood(values, STRENGTH), precision=DOUBLE).log_odds()
            assert np.corrcoef(run.level(values)[0], odds[0])[0, 1] > 0.99
            assert run.neighbour_levels(values, np.arange(len(side.queries))) == pytest.approx(odds[1:], abs=1e-6)
        assert run.level(values)[0] == pytest.approx(odds[0], abs=0.06)


@pytest.mark.parametrize(("targets", "transcript"), [(2.5, -1.0), (-0.3, -4.0), (np.nan, 3.0)])
def test_the_bayes_factor_matches_integration(targets, transcript):
    def factor(z, lower, higher):
        def ratio(sign):
            density = lambda mean: stats.norm.pdf(z, sign * mean) * stats.halfnorm.pdf(mean, scale=3)  # noqa: E731
            return integrate.quad(density, 0, 30)[0] / stats.norm.pdf(z)

        silent = 1 - lower - higher
        return (1, 1) if np.isnan(z) else (silent + lower * ratio(-1) + higher * ratio(1), silent)

    for direction in "gain", "loss":
        whole, silent = np.multiply(
            factor(targets, *joined.TARGETS[direction]), factor(transcript, *joined.TRANSCRIPT[direction])
        )
        assert np.exp(joined.log_factor(targets, transcript, direction)) == pytest.approx(whole - silent)


@pytest.mark.parametrize("correlation", [-0.4, 0.0, 0.6, None])
def test_the_joined_p_value_is_uniform(correlation):
    covariance = [[1, correlation or 0], [correlation or 0, 1]]
    pairs = np.random.default_rng(0).multivariate_normal([0, 0], covariance, 600)
    p = joined.joined_p_values(
        pairs[:, 0] * (np.nan if correlation is None else 1), pairs[:, 1], np.full(600, correlation or 0)
    )
    assert stats.kstest(p, "uniform").statistic < 0.06


@pytest.mark.parametrize(
    ("lines", "sign", "basis"),
    [
        ((np.nan, -4, 0), -1, "transcript"),
        ((np.nan, 6, 0), 0, None),
        ((0, 6, 2.5), 1, "transcript,resemblance"),
        ((-6, 5, 3), -1, "targets"),
        ((-3, -3, 3), -1, "targets,transcript"),
        ((6, -6, 0), 0, None),
    ],
)
def test_direction(lines, sign, basis):
    row = {name: values[0] for name, values in joined.joined(*np.array([*lines, 0.0])[:, None]).items()}
    assert row["p_value"] < 1e-3
    assert np.sign(row["log_odds"]) * (abs(row["log_odds"]) >= np.log(joined.DECISIVE_ODDS)) == sign
    assert basis in (None, row["basis"])


@pytest.mark.parametrize(("by", "call", "reason"), [(-2, "loss", ""), (2, "none", joined.UNDIRECTED)])
def test_a_gene_outside_the_network_is_read_from_its_transcript(world, by, call, reason):
    world.mutate("TTN", slice(20))
    world.move(["TTN"], slice(20), by)
    tables = world.tables()
    row, tumours = tables["shift"].iloc[0], tables["shift_samples"]
    assert (row.call, row.reason, row.call_pathway, row.acts) == (call, reason, "untestable", True)
    assert tumours.acts[:20].mean() > 0.4
    assert set(tumours.call) == {call, "none"}
    assert "not in the network" in explain("TTN", tables)


def test_the_class_of_a_variant_has_no_say(new_world):
    rows = []
    for effect in "missense", "nonsense":
        world = new_world()
        world.mutate("TP53", slice(20), effect)
        world.activate("TP53", slice(20), 0.9)
        rows.append(world.shift().loc["TP53", ["call", "p_value", "log_odds"]].tolist())
    assert rows[0] == rows[1]
    assert rows[0][0] == "gain"


def test_a_transcript_that_only_follows_its_copies_is_no_evidence(world):
    world.copy(["TTN"], slice(30), -1.5)
    world.move(["TTN"], slice(30), -3)
    world.mutate("TTN", slice(10, 40))
    shift = world.shift(genes="TTN,TTN:del")
    assert shift.call.to_dict() == {"TTN": "none", "TTN:del": "untestable"}
    assert (shift.own_expression < -1.5).all()


@pytest.mark.parametrize(("own", "call"), [(0, "none"), (-2, "loss")])
def test_without_copy_number_the_flanking_genes_tell_the_dosage(world, own, call):
    genes = reference.genes("hg38").query("chrom == '2'").sort_values("start").index
    at = genes.get_loc("TTN")
    flanking = genes[at - 20 : at + 21].difference(world.expression.index)
    world.expression = pd.concat(
        [world.expression, pd.DataFrame(world.random.normal(8, 1, (len(flanking), 120)), flanking, world.samples)]
    ).sort_index()
    # Many stronger programs fill the principal components, as in a real cohort.
    world.expression.loc[world.others] += world.random.normal(size=(860, 20)) @ world.random.normal(size=(20, 120))
    world.move([*flanking, "TTN"], slice(50), -2)
    world.mutate("TTN", slice(25, 55))
    world.move(["TTN"], slice(25, 55), own)
    row = world.shift().loc["TTN"]
    assert row.own_expression_p_value < 0.001
    assert row.call == call


def test_a_higher_transcript_is_a_gain_where_the_tumours_resemble_those_with_more(new_world):
    calls = []
    for sign in 1, -1:
        world = new_world(tumours=200)
        # Many stronger programs fill the principal components, as in a real cohort.
        world.expression += world.random.normal(size=(905, 20)) @ world.random.normal(size=(20, 200)) / 4
        level = world.random.normal(size=200) + 1.5 * (np.arange(200) < 25)
        world.expression.loc["TTN"] += 2 * level
        world.expression.loc[world.others[:25]] += 0.5 * (level - 3 * (sign < 0) * (np.arange(200) < 25))
        world.mutate("TTN", slice(25))
        calls.append(world.shift().loc["TTN", ["call", "basis"]].tolist())
    assert calls == [["gain", "transcript,resemblance"], ["none", ""]]


def test_a_footprint_is_found_without_a_network_or_a_direction(world):
    world.mutate("TTN", slice(10))
    world.expression.loc["TTN"] = 0.0
    world.move(world.others[:8], slice(10), 2)
    tables = world.tables()
    row = tables["shift"].iloc[0]
    assert row.footprint_q_value < 0.01
    assert (row.call, row.acts) == ("untestable", True)
    assert row.reason.startswith(joined.UNDIRECTED)
    assert (
        set(tables["shift_footprints"].moved[:5])
        == set(row.footprint_genes.replace("+", "").split(","))
        <= set(world.others[:8])
    )
    assert row.tumour_auroc > 0.95


def test_the_footprint_and_the_resemblance_match_plain_least_squares():
    def off(columns, rows):
        return rows - (columns @ np.linalg.lstsq(columns, rows.T)[0]).T

    random = np.random.default_rng(0)
    scores, sheet = random.normal(size=(700, 64)).astype(np.float32), random.normal(size=(1, 64))
    altered, controls, withheld = np.arange(64) < 8, np.arange(64) >= 12, np.arange(700) % 9 == 0
    scores[:40, altered] += 1
    footprints = Footprints(scores, sheet, 0)
    found = footprints.test(Comparison(altered[None], controls[None], sheet), withheld[None], scores[:1])

    design, included = np.vstack([np.ones(64), sheet, footprints._components]).T, altered | controls
    residuals, free = off(design, scores), np.diag(off(design, np.eye(64)))
    residuals = off(design, residuals * np.sqrt(free / np.sum(residuals**2, axis=0)))
    residuals /= np.sqrt(np.sum(residuals**2, axis=1, keepdims=True) / free.sum())
    weights = off(design[included], altered[included])
    t = residuals[:, included] @ weights / np.linalg.norm(weights) * ~withheld
    assert found[0] == pytest.approx(
        footprints._p_value(np.maximum(t[~withheld] ** 2 - 4, 0).mean(keepdims=True), np.array([8])), rel=1e-4
    )
    genes = np.vstack([scores[0], footprints.random_genes[footprints.elsewhere(withheld[None])[0]]])
    genes = off(np.column_stack([design, altered])[included], genes[:, included])[:, controls[included]]
    correlations = np.corrcoef((t @ residuals)[controls], genes)[0, 1:]
    assert found[1] == pytest.approx(correlations[0] / np.sqrt(np.mean(correlations[1:] ** 2)), rel=1e-3)


def test_the_footprint_and_the_joined_test_hold_their_rate_under_hidden_subtypes(new_world):
    world = new_world(tumours=160, genes=1500)
    subtypes = world.random.integers(14, size=160)
    world.expression += world.random.normal(0, 0.6, (1505, 14))[:, subtypes]
    for number, gene in enumerate(world.others[:200]):
        world.mutate(gene, world.random.random(160) < np.where(subtypes == number % 14, 0.5, 0.05))
    rates = world.shift()[["p_value", "footprint_p_value"]].dropna() < 0.05
    assert len(rates) > 190
    assert (rates.mean() < 0.09).all()


@pytest.mark.parametrize("others", [0, 3])
def test_a_transcript_is_read_on_a_panel_of_a_few_genes(world, others):
    world.mutate("TTN", slice(20))
    world.move(["TTN"], slice(20), -2)
    world.expression = world.expression.loc[["TTN", *world.others[:others]]]
    assert world.shift().call.tolist() == ["loss"]
