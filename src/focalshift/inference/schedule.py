"""Which variables matter to a question, and in what order they are visited.

A variable is informed if there is evidence at or below it; the others send nothing to their parents. Trees that
hang from the informed part are visited once inward and once outward, and only its loopy core repeatedly. The
uninformed variables follow, parents first.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from focalshift.inference.graph import VOTE, FactorGraph
from focalshift.inference.kernel import layout
from focalshift.inference.kernel.layout import Layout
from focalshift.inference.topology import NEVER, parents_first, peel, reachable

# A tally counts as decided when the chance that enough parents take part to overturn it is below exp(-this).
# Float32 cannot resolve so little, and a vote among edges that always take part stays exact.
DECIDED = 20.0
# Visits are regrouped within runs of this many, whose messages stay in the cache.
RUN = 2048


@dataclass(frozen=True)
class Plan:
    """A pruned graph with its schedule, to be run on any number of samples."""

    layout: Layout
    size: int
    outputs: np.ndarray  # the kernel's row for each queried variable
    bethe: bool  # whether it estimates the log-likelihood

    @cached_property
    def single(self) -> Layout:
        """The layout for float32."""
        return self.layout.rounded()


@dataclass(frozen=True)
class _Part:
    """What remains after pruning. Edges are sorted by child and then by parent."""

    edges: np.ndarray
    parent: np.ndarray
    child: np.ndarray
    informed: np.ndarray
    uninformed: np.ndarray
    rounds: np.ndarray  # in which an informed variable is peeled off as a leaf

    def count(self, ends: np.ndarray, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The number of chosen edges at each variable."""
        return np.bincount(ends[chosen], minlength=len(self.rounds))


class _Stage(NamedTuple):
    """Variables in the order of their visits, and for every variable how many children and parents await a message."""

    action: int
    order: np.ndarray
    downward: np.ndarray | None = None
    upward: np.ndarray | None = None


def make_plan(graph: FactorGraph, observed: np.ndarray, queried: np.ndarray, *, log_likelihood: bool = False) -> Plan:
    """Plan for the beliefs of `queried`, given one observation for each entry of `observed`."""
    observed, queried = np.asarray(observed, dtype=int), np.asarray(queried, dtype=int)
    is_observed, is_queried = _mask(graph, observed, "observed"), _mask(graph, queried, "queried")
    if np.any(graph.noise[is_observed] == 0):
        raise ValueError("An observed variable needs noise.")
    return _arrange(graph, _prune(graph, is_observed, is_queried, log_likelihood), observed, queried, log_likelihood)


def whole_graph_plan(graph: FactorGraph, observed: np.ndarray) -> Plan:
    """Plan to send every message in every sweep, as other engines do, so that a sweep can be compared with theirs."""
    everything = np.ones(graph.size, bool)
    part = replace(_prune(graph, everything, everything, False), rounds=np.full(graph.size, NEVER))
    return _arrange(graph, part, observed, observed[:0], False)


def _arrange(graph: FactorGraph, part: _Part, observed: np.ndarray, queried: np.ndarray, bethe: bool) -> Plan:
    is_observed, is_queried = _mask(graph, observed, "observed"), _mask(graph, queried, "queried")
    stages = _stages(part, _core_order(graph, part), is_queried, bethe)
    stages = [_regrouped(stage, graph, part, is_observed) for stage in stages if len(stage.order)]
    order = _repeated_first(graph.size, stages)
    variables = _variables(graph, part, order)
    variables["slot"] = np.where(is_observed & part.informed, _starts(is_observed & part.informed, order), -1)
    variables["query"] = np.where(is_queried, np.cumsum(is_queried) - 1, -1)
    steps, bounds = _steps(variables, stages)
    arranged = Layout(
        *_edges(graph, part, variables), steps, bounds, variables["slot"][observed], np.array(graph.tie, dtype=float)
    )
    return Plan(arranged, graph.size, variables["query"][queried], bethe)


def _mask(graph: FactorGraph, chosen: np.ndarray, name: str) -> np.ndarray:
    if np.any((chosen < 0) | (chosen >= graph.size)):
        raise ValueError(f"The {name} variables must be numbers from 0 to {graph.size - 1}.")
    return np.bincount(chosen, minlength=graph.size) > 0


def _starts(counts: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Where each variable's items begin, if they are laid end to end in this order."""
    starts = np.empty(len(counts), int)
    starts[order] = np.cumsum(counts[order]) - counts[order]
    return starts


def _prune(graph: FactorGraph, observed: np.ndarray, queried: np.ndarray, bethe: bool) -> _Part:
    edges = np.argsort(graph.child.astype(np.int64) * graph.size + graph.parent, kind="stable")
    edges = edges[graph.reliability[edges] > 0]
    parent, child = graph.parent[edges], graph.child[edges]
    informed = reachable(observed, child, parent)
    # News travels down every edge, and up those whose child is informed.
    upward = informed[child]
    needed = reachable(
        queried | (informed & bethe),
        np.concatenate([child, parent[upward]]),
        np.concatenate([parent, child[upward]]),
    )
    kept = needed[child]
    parent, child, informed = parent[kept], child[kept], informed & needed
    rounds = peel(informed, np.concatenate([parent, child]), np.concatenate([child, parent]), 1)
    return _Part(edges[kept], parent, child, informed, needed & ~informed, rounds)


def _variables(graph: FactorGraph, part: _Part, order: np.ndarray) -> np.ndarray:
    variables = np.zeros(graph.size, layout.STEP)
    parents = part.count(part.child)
    variables["variable"], variables["parents"] = np.arange(graph.size), parents
    variables["first_parent"] = _starts(parents, order)
    variables["first_child"] = _starts(part.count(part.parent), order)
    variables["informed"] = part.count(part.parent, part.informed[part.child])
    variables["rule"], variables["stray"], variables["kept"] = graph.rule, graph.noise / 2, 1 - 1.5 * graph.noise
    # Overturning a lead above L takes more than 2 L voters.
    r = graph.reliability[part.edges]
    mean, variance = (np.bincount(part.child, weights, graph.size) for weights in (r, r * (1 - r)))
    voters = mean + _surplus(variance)
    variables["lead"] = np.where(graph.rule == VOTE, np.minimum(parents, voters) // 2, 0)
    return variables


def _surplus(variance: np.ndarray) -> np.ndarray:
    """A number t by which the voters exceed their mean with a chance below exp(-DECIDED).

    By Bennett's inequality, (v + t) ln(1 + t / v) - t >= DECIDED for their variance v. Bernstein's t meets that, and
    so does a Newton step from it.
    """
    t = DECIDED / 3 + np.sqrt(DECIDED**2 / 9 + 2 * DECIDED * variance)
    slope = np.log1p(t / (variance + 1e-9))
    return (t + DECIDED) / slope - variance


def _repeated_first(size: int, stages: list[_Stage]) -> np.ndarray:
    """The order of the variables in memory, in which a sweep streams through it."""
    repeated = np.concatenate([np.empty(0, int), *(stage.order for stage in stages if stage.action == layout.REPEAT)])
    return np.concatenate([repeated, np.flatnonzero(np.bincount(repeated, minlength=size) == 0)])


def _regrouped(stage: _Stage, graph: FactorGraph, part: _Part, observed: np.ndarray) -> _Stage:
    """The same visits, with those that are alike and do not wait for each other side by side.

    The processor can then overlap them and predict their branches, which pays in a long stage that is repeated.
    Neighbours keep their order, so each visit finds the same messages as before.
    """
    order = stage.order
    if stage.action != layout.REPEAT or len(order) < RUN:
        return stage
    position = np.full(graph.size, -1)
    position[order] = np.arange(len(order))
    earlier, later = np.sort([position[part.parent], position[part.child]], axis=0)
    waits = (earlier >= 0) & (earlier // RUN == later // RUN)
    depth = peel(np.ones(len(order), bool), earlier[waits], later[waits], 0)
    parents = part.count(part.child)[order]
    shape = observed[order], part.count(part.parent)[order], parents, graph.rule[order] * (parents > 1)
    return stage._replace(order=order[np.lexsort((*shape, depth, position[order] // RUN))])


def _edges(graph: FactorGraph, part: _Part, variables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The edges grouped by child, and grouped by parent."""
    parents = variables["parents"]
    place = np.arange(len(part.edges)) + (variables["first_parent"] - np.cumsum(parents) + parents)[part.child]
    edges, children = np.empty(len(place), layout.EDGE), np.empty(len(place), layout.CHILD)
    edges["reliability"][place], edges["sign"][place] = graph.reliability[part.edges], graph.sign[part.edges]
    edges["parent"][place], edges["child"][place] = part.parent, part.child
    edges["absent"] = 1 - edges["reliability"]
    # Children that are peeled off last come first, so that each step sends to a leading run of them.
    by_parent = np.lexsort((place, -part.rounds[part.child], variables["first_child"][part.parent]))
    children["edge"], children["variable"] = place[by_parent], part.child[by_parent]
    return edges, children


def _core_order(graph: FactorGraph, part: _Part) -> np.ndarray:
    """Parents first. Where edges may fail, it takes fewer sweeps to visit the childless and then the largest hubs."""
    core = part.rounds == NEVER
    order = parents_first(core, part.parent, part.child)
    if np.all(graph.reliability == 1):
        return order
    children = part.count(part.parent, core[part.child])[order]
    return order[np.lexsort((-children, children > 0))]


def _stages(part: _Part, core_order: np.ndarray, queried: np.ndarray, bethe: bool) -> list[_Stage]:
    parent, child, rounds = part.parent, part.child, part.rounds
    core, between = rounds == NEVER, part.informed[child]
    children = part.count(parent)
    # An edge leads inward from the end that is peeled off first.
    down, up = between & (rounds[parent] <= rounds[child]), between & (rounds[child] <= rounds[parent])
    inner_children, inner_parents = part.count(parent, down), part.count(child, up)
    trees = np.flatnonzero(part.informed & ~core)
    trees = trees[np.argsort(rounds[trees], kind="stable")]

    # Messages go outward only to where a belief is read or an uninformed child waits.
    feeds = part.count(parent, ~between) > 0
    outer, inner = (
        np.concatenate([parent[down & ~up], child[up & ~down]]),
        np.concatenate([child[down & ~up], parent[up & ~down]]),
    )
    wanted = reachable(part.informed & (queried | feeds | bethe), outer, inner)
    sends = feeds | (part.count(inner, wanted[outer]) > 0)
    outward = np.concatenate([core_order, trees[::-1]])
    answers = part.count(child, down & ~up & wanted[parent])

    early, cyclic, late = _uninformed_order(part)
    return [
        _Stage(layout.ONCE, trees[(inner_children + inner_parents)[trees] > 0], inner_children, inner_parents),
        _Stage(layout.REPEAT, core_order, inner_children, inner_parents),
        _Stage(layout.ONCE, outward[sends[outward]], children, answers),
        _Stage(layout.ONCE, early[children[early] > 0], children),
        _Stage(layout.REPEAT, cyclic, children),
        _Stage(layout.ONCE, late[children[late] > 0], children),
        _Stage(layout.READ_AND_BETHE, np.flatnonzero(part.informed & bethe)),
        _Stage(layout.READ, np.flatnonzero(queried & ~(part.informed & bethe))),
    ]


def _uninformed_order(part: _Part) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Those above every cycle, those in or between cycles, and those below; each with parents first."""
    from_top = peel(part.uninformed, part.parent, part.child, 0)
    from_bottom = peel(from_top == NEVER, part.child, part.parent, 0)
    early, late = (np.flatnonzero((rounds >= 0) & (rounds < NEVER)) for rounds in (from_top, from_bottom))
    return (
        early[np.argsort(from_top[early], kind="stable")],
        parents_first(from_bottom == NEVER, part.parent, part.child),
        late[np.argsort(-from_bottom[late], kind="stable")],
    )


def _steps(variables: np.ndarray, stages: list[_Stage]) -> tuple[np.ndarray, np.ndarray]:
    steps = variables.take(np.concatenate([np.empty(0, int), *(stage.order for stage in stages)]))
    bounds, start = np.empty(len(stages), layout.STAGE), 0
    for number, (action, order, downward, upward) in enumerate(stages):
        own = steps[start : start + len(order)]
        own["downward"] = 0 if downward is None else downward[order]
        own["upward"] = 0 if upward is None else upward[order] > 0
        bounds[number], start = (start, start + len(order), action), start + len(order)
    return steps, bounds
