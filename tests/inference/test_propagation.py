from dataclasses import replace

import numpy as np
import pytest
from scipy.special import bdtrc

from focalshift.inference import schedule
from focalshift.inference.graph import LEAST_NOISE, MAXIMUM, MINIMUM, VOTE, FactorGraph
from focalshift.inference.propagation import DOUBLE, SINGLE, prior, propagate
from focalshift.inference.schedule import make_plan, whole_graph_plan


def star(parents, rule=VOTE, reliability=1.0, inward=True):
    """Variable 0 with all the others as its parents, or as its children."""
    hub, others = np.zeros(parents, int), np.arange(1, parents + 1)
    ends = (others, hub) if inward else (hub, others)
    size = parents + 1
    return FactorGraph(np.full(size, rule), np.full(size, 0.001), *ends, hub + 1, np.full(parents, reliability))


def question(random, graph, samples=1):
    observed = random.choice(graph.size, random.integers(graph.size + 1))
    queried = random.choice(graph.size, random.integers(1, graph.size + 1))
    return observed, queried, random.uniform(0.05, 2, (len(observed), 3, samples))


@pytest.mark.parametrize("seed", range(60))
def test_trees_are_exact_without_iteration(twin, seed):
    random = np.random.default_rng(seed)
    graph = twin.random_graph(random, 9)
    observed, queried, likelihood = question(random, graph)
    posterior, score = twin.brute_force(graph, observed, likelihood[..., 0])
    for precision, error in (DOUBLE, 1e-12), (SINGLE, 1e-5):
        for scores in False, True:
            plan = make_plan(graph, observed, queried, log_likelihood=scores)
            beliefs = propagate(plan, likelihood, precision=precision)
            assert beliefs.log[..., 0] == pytest.approx(np.log(posterior[queried]), abs=error)
            assert beliefs.sweeps[0] == 0
        assert beliefs.log_likelihood[0] == pytest.approx(score, abs=error)


@pytest.mark.parametrize("seed", range(30))
def test_loops_reach_the_fixed_point_of_textbook_propagation(twin, seed):
    random = np.random.default_rng(seed)
    graph = twin.random_graph(random, 10, extra=4, noise=(0.1, 0.2))
    observed, queried, likelihood = question(random, graph)
    posterior, score = twin.table_propagation(graph, observed, likelihood[..., 0], sweeps=60)
    for scores in False, True:
        plan = make_plan(graph, observed, queried, log_likelihood=scores)
        beliefs = propagate(plan, likelihood, precision=DOUBLE)
        assert beliefs.converged.all()
        assert beliefs.probability[..., 0] == pytest.approx(posterior[queried], abs=1e-7)
    assert beliefs.log_likelihood[0] == pytest.approx(score, abs=1e-7)


@pytest.mark.filterwarnings("ignore:builtin type .* has no __module__:DeprecationWarning")
def test_a_large_tree_agrees_with_pyagrum(twin):
    gum = pytest.importorskip("pyagrum")
    random = np.random.default_rng(1)
    graph = twin.random_graph(random, 60)
    everything, likelihood = np.arange(graph.size), random.uniform(0.05, 1, (graph.size, 3, 1))
    network = gum.BayesNet()
    for variable in everything:
        network.add(f"v{variable}", 3)
    for variable in range(graph.size):
        parents, table = twin.factor_table(graph, variable)
        for parent in reversed(parents):
            network.addArc(parent, variable)
        network.cpt(variable).fillWith(table.ravel().tolist())
    oracle = gum.LazyPropagation(network)
    oracle.setEvidence({f"v{variable}": likelihood[variable, :, 0].tolist() for variable in everything})
    beliefs = propagate(make_plan(graph, everything, everything), likelihood, precision=DOUBLE)
    expected = np.array([oracle.posterior(variable).toarray() for variable in range(graph.size)])
    assert beliefs.probability[..., 0] == pytest.approx(expected, abs=1e-10)


def expected_of_star(rule, reliability, marginals):
    """The distribution of the hub's expected state, by convolution or by products."""
    offers = reliability * marginals
    if rule != VOTE:
        order = slice(None, None, 1 if rule == MINIMUM else -1)
        _, middle, high = offers[:, order].T
        empty = (1 - reliability) ** len(offers)
        at_least_middle, top = np.prod(1 - reliability + middle + high), np.prod(1 - reliability + high)
        return np.array([1 - at_least_middle, at_least_middle - top + empty, top - empty])[order]
    offers[:, 1] += 1 - reliability
    tally = np.ones(1)
    for offer in offers:
        tally = np.convolve(tally, offer)
    silent, up = offers[:, 1].prod(), tally[len(offers) + 1 :].sum()
    return np.array([1 - silent - up, silent, up])


@pytest.mark.parametrize("rule", [VOTE, MINIMUM, MAXIMUM])
@pytest.mark.parametrize(("parents", "reliability"), [(7, 1), (250, 1), (301, 0.15), (400, 0.01)])
def test_any_in_degree_is_exact(rule, parents, reliability):
    random, everything = np.random.default_rng(parents), np.arange(parents + 1)
    likelihood = random.dirichlet([1, 1, 1], parents + 1)

    def joint(marginals):
        return likelihood[0] * (0.9985 * expected_of_star(rule, reliability, marginals) + 0.0005)

    hub = joint(likelihood[1:])
    third = [joint(np.vstack([np.delete(likelihood[1:], 2, 0), state])).sum() for state in np.eye(3)] * likelihood[3]
    plan = make_plan(star(parents, rule, reliability), everything, [0, 3])
    for precision, error in (DOUBLE, 1e-10), (SINGLE, 1e-4):
        found = propagate(plan, likelihood[..., None], precision=precision).probability[..., 0]
        assert found == pytest.approx(np.array([hub / hub.sum(), third / third.sum()]), rel=error)


def test_a_hub_does_not_underflow():
    """A thousand children say up before 999 say down, and the one left over decides."""
    likelihood = np.repeat(np.eye(3)[[2, 0]], [1000, 999], axis=0)[..., None]
    plan = make_plan(star(1999, inward=False), np.arange(1, 2000), [0], log_likelihood=True)
    beliefs = propagate(plan, likelihood)
    assert beliefs.log_odds()[0, 0] == pytest.approx(np.log(0.999 / 0.0005), abs=1e-3)
    assert beliefs.log[0, 1, 0] == pytest.approx(-1000 * np.log(0.999 / 0.0005), rel=1e-5)
    exact = 999 * np.log(0.999 * 0.0005) + np.log(0.9995 / 3)
    assert beliefs.log_likelihood[0] == pytest.approx(exact, abs=1e-2)


@pytest.mark.parametrize("children", [3, 4, 5, 8, 40])
def test_certain_evidence_and_the_least_noise_stay_within_float32(children):
    """Every pairing of what the hub and its children say, where ratios to neutral are at their largest and least."""
    graph = replace(star(children, inward=False), noise=np.full(children + 1, LEAST_NOISE))
    everything = np.arange(graph.size)
    likelihood = np.stack([np.tile(np.eye(3), 3), *[np.repeat(np.eye(3), 3, axis=1)] * children])
    plan = make_plan(graph, everything, everything, log_likelihood=True)
    single, double = (propagate(plan, likelihood, precision=precision) for precision in (SINGLE, DOUBLE))
    assert single.log == pytest.approx(double.log, abs=1e-4)
    assert single.log_likelihood == pytest.approx(double.log_likelihood, abs=1e-4)


@pytest.mark.parametrize("reliability", [1e-6, 0.002, 0.01, 0.1])
def test_a_decided_vote_is_almost_never_overturned(reliability):
    lead = make_plan(star(300, reliability=reliability), [0], [0]).layout.steps["lead"].max()
    overturned, with_half_the_lead = bdtrc([2 * lead + 1, lead], 300, reliability)
    assert overturned < np.exp(-schedule.DECIDED) < with_half_the_lead


@pytest.mark.parametrize("precision", [SINGLE, DOUBLE])
def test_a_sample_does_not_depend_on_its_block_or_lane(twin, precision):
    random = np.random.default_rng(3)
    graph = twin.random_graph(random, 80, extra=60, noise=(0.001,))
    everything = np.arange(graph.size)
    likelihood = random.uniform(0.1, 1, (graph.size, 3, 37)) ** 3
    plan = make_plan(graph, everything, everything, log_likelihood=True)
    together = propagate(plan, likelihood, precision=precision)
    assert len(set(together.sweeps)) > 3
    for chosen in [5], [36, 0, 20], random.permutation(37):
        apart = propagate(plan, likelihood[..., chosen], precision=precision)
        for name, value in vars(apart).items():
            assert value.tobytes() == getattr(together, name)[..., chosen].tobytes()


def test_samples_that_run_out_of_sweeps_are_marked(twin):
    random = np.random.default_rng(4)
    graph = twin.random_graph(random, 40, extra=30)
    everything, likelihood = np.arange(40), random.uniform(0.1, 1, (40, 3, 32)) ** 3
    plan = make_plan(graph, everything, everything)
    needed = propagate(plan, likelihood).sweeps
    limit = int(needed.min())
    cut = propagate(plan, likelihood, precision=replace(SINGLE, max_sweeps=limit))
    assert 0 < cut.converged.sum() < 32
    assert np.array_equal(cut.converged, needed <= limit)


def test_regrouping_the_visits_changes_only_rounding(twin, monkeypatch):
    """Even after two sweeps, when any other order of neighbours would show."""
    random = np.random.default_rng(5)
    graph = twin.random_graph(random, 200, extra=150)
    everything, likelihood = np.arange(200), random.uniform(0.1, 1, (200, 3, 2))
    plain = make_plan(graph, everything, everything)
    monkeypatch.setattr(schedule, "RUN", 64)
    regrouped = make_plan(graph, everything, everything)
    assert not np.array_equal(plain.layout.steps["variable"], regrouped.layout.steps["variable"])
    early, same = (propagate(plan, likelihood, precision=replace(DOUBLE, max_sweeps=2)) for plan in (plain, regrouped))
    assert not early.converged.any()
    assert same.log == pytest.approx(early.log, abs=1e-10)


def test_the_plan_for_comparisons_sends_every_message(twin):
    graph = twin.random_graph(np.random.default_rng(6), 30, extra=5)
    steps = whole_graph_plan(graph, np.array([3])).layout.steps
    assert steps["downward"].sum() == steps["parents"] @ steps["upward"] == len(graph.parent)


def test_what_cannot_matter_is_pruned():
    plan = make_plan(star(50, inward=False), [1, 2], [3])
    assert len(plan.layout.edges) == 3
    # An unobserved child shields its parents from one another.
    assert len(make_plan(star(50), [1, 2], [3]).layout.edges) == 0


def test_the_ipl_is_the_largest_gain_in_odds():
    graph = star(1)
    likelihood = np.array([[[1, 4, 1, 2], [1, 1, 5, 1], [4, 1, 2, 2]]], dtype=float)
    levels = propagate(make_plan(graph, [1], [1]), likelihood).ipl(prior(graph, [1]))
    assert levels[0] == pytest.approx([np.log10(4), -np.log10(4), 0, 0], abs=1e-6)


@pytest.mark.parametrize(
    "likelihood",
    [
        np.ones((2, 3, 1)),
        np.ones((1, 2, 1)),
        np.ones((1, 3)),
        np.full((1, 3, 1), np.nan),
        np.array([[[np.nan], [1], [1]]]),
        np.zeros((1, 3, 1)),
    ],
)
def test_unusable_likelihoods_are_refused(likelihood):
    with pytest.raises(ValueError, match="ikelihoods"):
        propagate(make_plan(star(1), [1], [0]), likelihood)


@pytest.mark.parametrize(
    "change", [{"parent": [2]}, {"parent": [0]}, {"sign": [0]}, {"reliability": [np.nan]}, {"noise": [1e-9, 1e-9]}]
)
def test_unusable_graphs_are_refused(change):
    with pytest.raises(ValueError, match=r"needs|own parent"):
        replace(star(1), **{name: np.array(value) for name, value in change.items()})
