"""The paper's test: m_sep in neighbourhoods whose data are those of random genes."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from focalshift.execution.executor import Executor
from focalshift.execution.seeds import stream
from focalshift.shift.model import ShiftModel
from focalshift.shift.runs.runs import ROUGH
from focalshift.shift.separation import Comparison

# Besag and Clifford's rule: with this many nulls as extreme as the event, p is over 0.05 and more would not help.
ENOUGH_EXCEEDING = 25
ROUNDS = (0, 50, 100, 250, 500)
NULLS_IN_TASK = 25
BINS = 30

Key = tuple[int, int, int]  # an event's position, and a range of its nulls


def draw_nulls(
    model: ShiftModel,
    observed: Mapping[int, float],
    task: Callable[[ShiftModel, Key], np.ndarray],
    step: str,
    executor: Executor,
) -> dict[int, np.ndarray]:
    """The null m_sep of each event in `observed`, in rounds, until enough exceed its own."""
    nulls = {event: np.empty(0) for event in observed}
    bounds = [*(bound for bound in ROUNDS if bound < model.settings.nulls), model.settings.nulls]
    for first, last in pairwise(bounds):
        keys = [
            (event, start, min(start + NULLS_IN_TASK, last))
            for event, m_sep in observed.items()
            if _exceeding(m_sep, nulls[event]) < ENOUGH_EXCEEDING
            for start in range(first, last, NULLS_IN_TASK)
        ]
        for (event, *_), drawn in zip(
            keys, executor.map(f"{step} {first + 1} to {last}", task, model, keys), strict=True
        ):
            nulls[event] = np.append(nulls[event], drawn)
    return nulls


def own_m_sep(model: ShiftModel, position: int) -> float:
    """The event's m_sep after as few sweeps as its nulls get, so that like is compared with like."""
    event = model.event(position)
    runs = model.runs(event)
    return Comparison(*event.groups()).m_sep(runs.levels(runs.own_values(), ROUGH).shift)


def random_m_seps(model: ShiftModel, key: Key) -> np.ndarray:
    event = model.event(key[0])
    runs, comparison = model.runs(event), Comparison(*event.groups())
    streams = (stream(model.settings.seed, "random neighbourhood", event.gene, number) for number in range(*key[1:]))
    return np.array([comparison.m_sep(runs.levels(runs.random_values(random), ROUGH).shift) for random in streams])


def _exceeding(m_sep: float, null: np.ndarray) -> int:
    return int(np.sum(null >= m_sep if m_sep > 0 else null <= m_sep))


def permutation_p_value(m_sep: float, null: np.ndarray) -> float:
    """Twice the tail on the side of m_sep: the null keeps the gene's own data, so it need not centre on 0."""
    return min(2 * (_exceeding(m_sep, null) + 1) / (len(null) + 1), 1.0)


def histogram(event: str, null: np.ndarray) -> dict[str, object]:
    counts, edges = np.histogram(null, BINS)
    return {"event": event, "low": edges[:-1], "high": edges[1:], "count": counts}
