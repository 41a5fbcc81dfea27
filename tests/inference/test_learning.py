import numpy as np
import pytest

from focalshift.execution.executor import Executor
from focalshift.inference.blocks import infer
from focalshift.inference.evidence import Discrete, Graded, graded_likelihood, initial_table
from focalshift.inference.learning import learn_tables
from focalshift.inference.propagation import DOUBLE, propagate
from focalshift.inference.schedule import make_plan


def discrete(random, variables, samples):
    return Discrete(np.array(variables), random.integers(-1, 3, (len(variables), samples), np.int8), initial_table())


def test_a_pass_of_em_is_the_expected_counts_plus_one(twin):
    random = np.random.default_rng(0)
    graph = twin.random_graph(random, 6)
    evidence = [discrete(random, [0, 2, 5], 11), discrete(random, [2, 3], 11)]
    counts, score = np.ones((2, 3, 3)), 0
    for sample in range(11):
        seen = [
            (number, variable, state)
            for number, kind in enumerate(evidence)
            for variable, state in zip(kind.variables, kind.states[:, sample], strict=True)
            if state >= 0
        ]
        numbers, variables, states = np.transpose(seen)
        posterior, own = twin.brute_force(graph, variables, initial_table().T[states])
        np.add.at(counts, (numbers, slice(None), states), posterior[variables])
        score += own
    learned = learn_tables(graph, evidence, Executor(), "EM", max_passes=1, fixed=[1], precision=DOUBLE)
    assert learned.tables[0] == pytest.approx(counts[0] / counts[0].sum(axis=1, keepdims=True))
    assert np.array_equal(learned.tables[1], initial_table())
    assert learned.log_likelihood == pytest.approx(score)


def test_threads_change_no_byte(twin):
    random = np.random.default_rng(1)
    graph = twin.random_graph(random, 50, extra=20)
    everything, z = np.arange(50), random.normal(size=(50, 70))
    one, two = (infer(graph, [Graded(everything, z)], everything, Executor(n), "Inferring") for n in (1, 2))
    direct = propagate(make_plan(graph, everything, everything), graded_likelihood(z))
    assert one.values.tobytes() == two.values.tobytes() == direct.log_odds().tobytes()
    evidence = [discrete(random, everything, 70)]
    one, two = (learn_tables(graph, evidence, Executor(n), "EM", max_passes=4) for n in (1, 2))
    assert one.tables[0].tobytes() == two.tables[0].tobytes()


def test_graded_evidence_is_a_normal_likelihood_ratio():
    found = graded_likelihood(np.array([[1.3, np.nan, np.inf]]), 0.7)[0]
    density = np.exp(-((1.3 - 0.7 * np.array([-1, 0, 1])) ** 2) / 2)
    assert found[:, 0] == pytest.approx(density / density[1])
    assert found[:, 1].tolist() == [1, 1, 1]
    assert np.isfinite(found[:, 2]).all()
