"""What one call of the program does: learn the tables, then infer each sample's pathway levels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from focalshift.errors import FocalshiftError
from focalshift.execution.executor import Executor
from focalshift.inference.beliefs import Beliefs
from focalshift.inference.blocks import infer
from focalshift.inference.evidence import Discrete
from focalshift.inference.graph import FactorGraph
from focalshift.inference.learning import learn_tables
from focalshift.inference.propagation import Precision, prior
from focalshift.inference.topology import NEVER, peel
from focalshift.paradigm.config import read_config
from focalshift.paradigm.observations import read_observations
from focalshift.paradigm.tables import format_tables
from focalshift.pathway.formats.lines import tab_rows
from focalshift.pathway.formats.paradigm import read_paradigm
from focalshift.pathway.translate import PathwayGraph, build_graph
from focalshift.progress import log

DIGITS = 6
# In a sample that did not converge, a level is kept only if it is within SETTLED of those at these shares of the
# sweeps, which are uneven so as not to fall on one phase of an oscillation.
EARLIER, SETTLED = (0.613, 0.787, 0.929), 1e-3


@dataclass(frozen=True)
class Outcome:
    """`levels` is entities by samples.

    A sample that did not converge has NaN as `log_likelihood` and where unsettled.
    """

    entities: list[str]
    samples: list[str]
    levels: np.ndarray
    log_likelihood: np.ndarray
    tables: str

    def level_text(self) -> Iterator[str]:
        """The IPL file, a sample at a time."""
        for sample, score, levels in zip(self.samples, self.log_likelihood, self.levels.T, strict=True):
            rows = (f"{name}\t{level:.{DIGITS}g}\n" for name, level in zip(self.entities, levels.tolist(), strict=True))
            yield f"> {sample} loglikelihood={score:.{DIGITS}g}\n{''.join(rows)}"


def run_program(pathway: Path, config_file: Path, prefix: str, share: slice, executor: Executor) -> Outcome:
    config = read_config(config_file)
    entities, model = _read_pathway(pathway)
    if config.exact and _has_loops(model.graph):
        raise FocalshiftError(
            f"{config.exact}: method=JTREE asks for exact levels, which are computed only for a pathway without "
            f"loops, and {pathway} has some. Use method=BP, which approximates them."
        )
    samples, evidence = read_observations(prefix, config.evidence, model, share)
    names = [kind.suffix for kind in config.evidence]
    passes, score = 0, 0.0
    levels, scores = np.empty((len(entities), 0)), np.empty(0)
    if samples and config.max_passes:
        learned = learn_tables(
            model.graph,
            evidence,
            executor,
            "Learning evidence tables",
            max_passes=config.max_passes,
            tolerance=config.em_tolerance,
            fixed=[number for number, name in enumerate(names) if name not in config.learned],
            precision=config.precision,
        )
        if learned.unconverged:
            log.warning("%d samples had not converged in the last pass of EM.", learned.unconverged)
        evidence = [replace(kind, table=table) for kind, table in zip(evidence, learned.tables, strict=True)]
        passes, score = learned.passes, learned.log_likelihood
    if samples:
        levels, scores = _levels(model.graph, evidence, model.variables(entities), config.precision, executor)
    for column in np.flatnonzero(np.isnan(scores)):
        unsettled = np.isnan(levels[:, column]).sum()
        log.warning("%s did not converge: %d of its %d levels are nan.", samples[column], unsettled, len(entities))
    tables = {name: kind.table for name, kind in zip(names, evidence, strict=True)}
    return Outcome(entities, samples, levels, scores, format_tables(tables, passes, score, DIGITS))


def _read_pathway(path: Path) -> tuple[list[str], PathwayGraph]:
    """The entities in the order of the file, and their graph, which does not depend on that order."""
    draft = read_paradigm(tab_rows(path), str(path))
    types, edges = draft.resolve()
    for repair, count in sorted((+draft.repairs).items()):
        log.warning("%s: %s: %d", path, repair.replace("_", " "), count)
    columns = [[edge[field] for edge in edges] for field in range(4)]
    return list(dict.fromkeys([*(name for name, _ in draft.declared), *types])), build_graph(types, columns)


def _has_loops(graph: FactorGraph) -> bool:
    """Whatever the directions of their edges."""
    ends = np.concatenate([graph.parent, graph.child]), np.concatenate([graph.child, graph.parent])
    return bool((peel(np.ones(graph.size, bool), *ends, 1) == NEVER).any())


def _levels(
    graph: FactorGraph, evidence: list[Discrete], queried: np.ndarray, precision: Precision, executor: Executor
) -> tuple[np.ndarray, np.ndarray]:
    """IPLs and log-likelihoods, with NaN for what has not settled."""
    base = prior(graph, queried, precision=precision)
    read = partial(Beliefs.ipl, prior=base)
    found = infer(graph, evidence, queried, executor, "Inferring", read=read, precision=precision, log_likelihood=True)
    doubtful = np.flatnonzero(~(found.converged & base.converged))
    last, moved = found.values[:, doubtful], np.zeros((len(queried), len(doubtful)), bool)
    for share in EARLIER if len(doubtful) else ():
        shorter = replace(precision, max_sweeps=int(share * precision.max_sweeps))
        read = partial(Beliefs.ipl, prior=prior(graph, queried, precision=shorter))
        again = [kind.select(doubtful) for kind in evidence]
        step = f"Checking sweep {shorter.max_sweeps}"
        earlier = infer(graph, again, queried, executor, step, read=read, precision=shorter).values
        moved |= np.abs(earlier - last) > SETTLED
    found.values[:, doubtful] = np.where(moved, np.nan, last)
    found.log_likelihood[doubtful] = np.nan
    return found.values, found.log_likelihood
