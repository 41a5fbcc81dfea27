"""One visit to a variable, in Pearl's form: it gathers what its neighbours sent, and renews what it sends them.

With 256-bit vectors a triple fills 6 of the 16 registers. So common visits have short paths of their own, on which
few values are alive at once.
"""

from typing import Any

import numpy as np
from numpy import ndarray

from focalshift.inference.graph import MAXIMUM, VOTE
from focalshift.inference.kernel import factors
from focalshift.inference.kernel.lanes import exponent, inlined, larger, power_of_two, spread
from focalshift.inference.kernel.layout import PER_EDGE, TO_PARENT, Layout, Workspace
from focalshift.inference.kernel.messages import (
    Channel,
    Ratios,
    Triple,
    Vector,
    fetch_early,
    load_ratios,
    normalised,
    send_down,
    times,
    weighted,
)

CHILDREN_AHEAD = 32
# So many messages can be multiplied without underflow, given `graph.LEAST_NOISE`.
SAFE_PRODUCT = 4
# A state this many powers of two below the likeliest has no effect on any message.
NEGLIGIBLE = 60.0


@inlined
def split(value: Vector, power: Vector) -> tuple[Vector, Vector]:
    """The same value x 2 ** power, with the value between 1 and 2."""
    shift = exponent(value)
    return value * power_of_two(0.0 - shift), power + shift


@inlined
def _evidence(step: Any, work: Workspace) -> Ratios:
    one = spread(work.evidence, 1.0)
    return load_ratios(work.evidence, 2 * step.slot) if step.slot >= 0 else (one, one)


@inlined
def _fetch_later_child(step: Any, children: ndarray, messages: ndarray, k: int) -> None:
    fetch_early(messages, children[np.uint32(min(step.first_child + k + CHILDREN_AHEAD, len(children) - 1))].edge)


@inlined
def _from_child(step: Any, layout: Layout, work: Workspace, k: int) -> Ratios:
    return load_ratios(work.messages, PER_EDGE * layout.children[np.uint32(step.first_child + k)].edge + TO_PARENT)


@inlined
def from_below(step: Any, layout: Layout, work: Workspace) -> tuple[Ratios, Ratios]:
    """The product of a variable's evidence and its children's messages, as value x 2 ** power for each ratio."""
    zero = spread(work.messages, 0.0)
    down, up = _evidence(step, work)
    down_power = up_power = zero
    for start in range(0, max(step.informed, 1), SAFE_PRODUCT):
        for k in range(start, min(start + SAFE_PRODUCT, step.informed)):
            _fetch_later_child(step, layout.children, work.messages, k)
            down, up = times((down, up), _from_child(step, layout, work, k))
        down, down_power = split(down, down_power)
        up, up_power = split(up, up_power)
    return (down, up), (down_power, up_power)


@inlined
def rescale(value: Ratios, power: Ratios) -> tuple[Ratios, Vector]:
    """The product of `from_below` as ratios that cannot overflow, and the power of two by which all its states fell."""
    least = larger(larger(power[0], power[1]), 0.0) - NEGLIGIBLE
    fall = larger(least, 0.0)
    down, up = larger(power[0], least) - fall, larger(power[1], least) - fall
    return times(value, (power_of_two(down), power_of_two(up))), fall


@inlined
def _bounded_below(step: Any, layout: Layout, work: Workspace) -> Ratios:
    """The product of `from_below`, as far as it bears on any message."""
    if step.informed > SAFE_PRODUCT:
        value, power = from_below(step, layout, work)
        return rescale(value, power)[0]
    value = _evidence(step, work)
    for k in range(step.informed):
        value = times(value, _from_child(step, layout, work, k))
    return value


@inlined
def _with_noise(step: Any, work: Workspace, value: Triple, total: Vector) -> Triple:
    """Pass a triple with this sum through the factor's noise, which is the same in both directions."""
    floor, kept = total * spread(work.messages, step.stray), spread(work.messages, step.kept)
    return value[0] * kept + floor, value[1] * kept + floor, value[2] * kept + floor


@inlined
def _tie(layout: Layout, work: Workspace) -> Triple:
    chances, like = layout.tie, work.messages
    return spread(like, chances[0]), spread(like, chances[1]), spread(like, chances[2])


@inlined
def _flip(step: Any) -> int:
    return -1 if step.rule == MAXIMUM else 1


@inlined
def _one_parent(step: Any, layout: Layout, work: Workspace) -> Triple:
    """The expected state of a variable with at most one parent."""
    third = spread(work.messages, 1 / 3)
    return factors.offer(layout.edges, work.messages, step.first_parent) if step.parents else (third, third, third)


@inlined
def from_parents(step: Any, layout: Layout, work: Workspace) -> tuple[Triple, int]:
    """The variable's distribution given its parents' messages, and where a vote's backward pass starts."""
    centre = 0
    if step.parents <= 1:
        expected = _one_parent(step, layout, work)
    elif step.rule == VOTE:
        expected, centre = factors.vote_forward(step, layout.edges, work.messages, work.scratch, _tie(layout, work))
    else:
        expected = factors.minimum_forward(step, layout.edges, work.messages, work.scratch, _flip(step))
    return _with_noise(step, work, expected, 1.0), centre


@inlined
def _likelihood(step: Any, work: Workspace, below: Ratios) -> Triple:
    """Of the expected state."""
    return _with_noise(step, work, (below[0], spread(work.messages, 1.0), below[1]), below[0] + below[1] + 1.0)


@inlined
def _to_parents(step: Any, layout: Layout, work: Workspace, channel: Channel, centre: int, likelihood: Triple) -> None:
    """Send to every parent, after `from_parents`."""
    if step.parents == 1:
        factors.to_parent(layout.edges, channel, step.first_parent, likelihood)
    elif step.rule == VOTE:
        factors.vote_backward(step, layout.edges, channel, work.scratch, centre, likelihood, _tie(layout, work))
    else:
        factors.minimum_backward(step, layout.edges, channel, work.scratch, _flip(step), likelihood)


@inlined
def _to_child(step: Any, children: ndarray, channel: Channel, k: int, message: Triple) -> None:
    _fetch_later_child(step, children, channel[0], k)
    child = children[np.uint32(step.first_child + k)]
    send_down(channel, child.edge, message, step.variable, child.variable)


@inlined
def _to_only_child(step: Any, layout: Layout, work: Workspace, channel: Channel, above: Triple) -> None:
    message = normalised(weighted(above, _evidence(step, work))) if step.slot >= 0 else above
    _to_child(step, layout.children, channel, 0, message)


@inlined
def visit(step: Any, layout: Layout, work: Workspace, upward: Channel, downward: Channel) -> None:
    """Send to the parents if the step goes upward, and to each child the belief without that child's own message."""
    only_child = step.downward == 1 and step.informed == 1
    if only_child and step.parents <= 1:  # a link of a chain
        if step.upward:
            below = times(_evidence(step, work), _from_child(step, layout, work, 0))
            factors.to_parent(layout.edges, upward, step.first_parent, _likelihood(step, work, below))
        _to_only_child(step, layout, work, downward, _with_noise(step, work, _one_parent(step, layout, work), 1.0))
        return
    above, centre = from_parents(step, layout, work)
    below = _bounded_below(step, layout, work)
    if step.upward:
        _to_parents(step, layout, work, upward, centre, _likelihood(step, work, below))
    if only_child:
        _to_only_child(step, layout, work, downward, above)
    elif step.downward:
        belief = normalised(weighted(above, below))
        for k in range(step.downward):
            down, up = _from_child(step, layout, work, k)
            without = belief[0] * up, belief[1] * (down * up), belief[2] * down
            _to_child(step, layout.children, downward, k, normalised(without))
