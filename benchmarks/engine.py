"""Time belief propagation on LUSC and the SuperPathway, beside PGMax.

    FOCALSHIFT_DATA=DATA python benchmarks/engine.py [--pgmax PYTHON]

Prints the figures as JSON. PYTHON is the interpreter of an environment that has pgmax 0.6.1 and jax 0.4.30.
Times for one core are CPU time. Times for threads are wall time, and need an idle machine.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.execution.executor import Executor
from focalshift.execution.settings import allocated_cpus
from focalshift.inference.blocks import Problem, infer, observed_variables
from focalshift.inference.evidence import Discrete, initial_table
from focalshift.inference.graph import MAXIMUM, MINIMUM
from focalshift.inference.learning import learn_tables
from focalshift.inference.propagation import SINGLE, propagate
from focalshift.inference.schedule import make_plan, whole_graph_plan
from focalshift.inputs.assemble import read_cohort
from focalshift.inputs.settings import Inputs
from focalshift.pathway.evidence.ranks import rank_ratios, thirds
from focalshift.pathway.load import load_pathway
from focalshift.pathway.translate import NOISE, translate

SWEEPS, REPEATS = 20, 20
# PGMax needs each factor's table, so its factors are split at this many parents.
MOST_PARENTS = 5
# Both stop when no message changes by more than this fraction.
COMPARED = replace(SINGLE, tolerance=1e-4, max_sweeps=1000)
PGMAX_SAMPLES = 2


def timed(function, clock=time.process_time, repeats=1):
    """The least time that it takes, and its value."""
    times = []
    for _ in range(repeats):
        start = clock()
        value = function()
        times.append(clock() - start)
    return min(times), value


def fixed_sweeps(count):
    """No message meets a negative tolerance, so nothing is skipped and nothing stops early."""
    return replace(SINGLE, tolerance=-1.0, max_sweeps=count)


def sweep_seconds(plan, likelihood):
    """For one sweep of one sample: a long run less a short one, which leaves out setting up."""
    runs = (partial(propagate, plan, likelihood, precision=fixed_sweeps(count)) for count in (1, 1 + SWEEPS))
    short, long = (timed(run, repeats=REPEATS)[0] for run in runs)
    return (long - short) / SWEEPS / likelihood.shape[2]


def log_table(rule, signs):
    """The log of a factor's table, with the child last."""
    offers = (np.array(list(np.ndindex((3,) * len(signs)))) - 1) * signs
    vote = np.where(offers.sum(axis=1) > 0, 1, np.where(offers.any(axis=1), -1, 0))
    expected = {MINIMUM: offers.min(axis=1), MAXIMUM: offers.max(axis=1)}.get(rule, vote)
    return np.log(np.where(np.eye(3)[expected + 1], 1 - NOISE, NOISE / 2)).reshape((3,) * (len(signs) + 1))


def split_factors(graph):
    """The number of variables, and arrays of the scopes and tables of the factors of each size."""
    parents, factors, size = defaultdict(list), defaultdict(float), graph.size
    for child, parent, sign in zip(graph.child, graph.parent, graph.sign, strict=True):
        parents[child].append((parent, sign))

    def add(child, rule, inputs):
        variables, signs = np.transpose(inputs)
        scope = [*variables, child]
        # PGMax takes only one factor over the same variables, as in a loop of two.
        factors[tuple(sorted(scope))] += log_table(rule, signs).transpose(np.argsort(scope)).ravel()

    for child, inputs in parents.items():
        while len(inputs) > MOST_PARENTS:
            groups = np.array_split(inputs, -(-len(inputs) // MOST_PARENTS))
            inputs, size = [(size + number, 1) for number in range(len(groups))], size + len(groups)
            for (between, _), group in zip(inputs, groups, strict=True):
                add(between, graph.rule[child], group)
        add(child, graph.rule[child], inputs)
    arrays = defaultdict(list)
    for scope, table in factors.items():
        arrays[f"scopes{len(scope)}"].append(scope)
        arrays[f"tables{len(scope)}"].append(table)
    return size, arrays


def time_pgmax(python, graph, observed, likelihood):
    size, arrays = split_factors(graph)
    evidence = np.zeros((size, 3, likelihood.shape[2]))
    np.add.at(evidence, observed, np.log(likelihood))
    limits = {"tolerance": COMPARED.tolerance, "max_sweeps": COMPARED.max_sweeps, "settled_samples": PGMAX_SAMPLES}
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "problem.npz"
        np.savez(archive, evidence=evidence.transpose(2, 0, 1), **limits, **arrays)
        command = [python, Path(__file__).with_name("engine_pgmax.py"), archive]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def read_problem(data):
    folder = data / "cohorts/LUSC"
    cohort = read_cohort(Inputs(segments=folder / "segments.seg.gz", expression=folder / "expression.tsv.gz"))
    pathway = load_pathway(data / "pathways/superpathway_global_v1.tab.gz")
    model = translate(pathway)
    measured = {
        "genome": gene_copy_number(cohort).reindex(columns=cohort.expression.columns),
        "mRNA": cohort.expression,
    }
    evidence = []
    for level, values in measured.items():
        variables = model.variables(values.index, level)
        known = variables >= 0
        evidence.append(Discrete(variables[known], thirds(rank_ratios(values))[known], initial_table()))
    return model.graph, evidence, model.variables(pathway.entities.index)


def measure(data, pgmax=None):
    """The figures, fit for JSON. Without `pgmax`, the path of its interpreter, only those of this engine."""
    graph, evidence, queried = read_problem(Path(data))
    tables = learn_tables(graph, evidence, Executor(allocated_cpus()), "Learning").tables
    fitted = [replace(kind, table=table) for kind, table in zip(evidence, tables, strict=True)]
    observed = observed_variables(fitted)
    block = np.concatenate([kind.select(slice(SINGLE.lanes)).likelihood(SINGLE.dtype) for kind in fitted])
    steady = partial(infer, graph, fitted, queried, step="Sweeping", precision=fixed_sweeps(5 * SWEEPS))
    one, two = (timed(partial(steady, Executor(threads)), time.perf_counter, 2)[0] for threads in (1, 2))
    problem = Problem(make_plan(graph, observed, queried), fitted, COMPARED)
    seconds, blocks = timed(lambda: [problem.solve(start) for start in problem.blocks])
    figures = {
        "sweep_seconds": sweep_seconds(whole_graph_plan(graph, observed), block),
        "two_thread_speedup": one / two,
        "tolerance": COMPARED.tolerance,
        "to_tolerance": {
            "seconds": seconds / fitted[0].samples,
            "sweeps": float(np.concatenate([beliefs.sweeps for beliefs in blocks]).mean()),
            "converged": float(np.concatenate([beliefs.converged for beliefs in blocks]).mean()),
        },
    }
    return figures | ({"pgmax": time_pgmax(pgmax, graph, observed, block)} if pgmax else {})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pgmax", metavar="PYTHON", help="the interpreter that has PGMax")
    flags = parser.parse_args()
    if "FOCALSHIFT_DATA" not in os.environ:
        parser.error("set FOCALSHIFT_DATA to the folder of public data")
    print(json.dumps(measure(os.environ["FOCALSHIFT_DATA"], flags.pgmax), indent=2))


if __name__ == "__main__":
    main()
