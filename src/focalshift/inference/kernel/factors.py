"""Exact messages of the three rules, without their tables.

Each rule folds the parents' offers into a small state. The forward pass finds that state's distribution before
each parent and keeps it in `scratch`. The backward pass finds the likelihood of the child's evidence given the
state after each parent; joining the two gives the message to that parent. `likelihood` is always that of the
expected state. The sums hold positive terms, so float32 keeps its relative accuracy.
"""

from typing import Any

import numpy as np
from numpy import ndarray

from focalshift.inference.kernel.lanes import inlined, load, spread, store
from focalshift.inference.kernel.layout import PER_EDGE, TO_CHILD
from focalshift.inference.kernel.messages import (
    Channel,
    Triple,
    Vector,
    dot,
    fetch_early,
    load_triple,
    send_up,
    store_triple,
)

# Added to the chances of extreme tallies, which would otherwise become denormal numbers, and slow.
TINY = 1e-30
EDGES_AHEAD = 96


@inlined
def _present(edges: ndarray, messages: ndarray, edge: int, flip: int) -> tuple[Triple, Vector]:
    """The chances that a parent takes part with each state, and the chance that it abstains."""
    link = edges[np.uint32(edge)]
    r = spread(messages, link.reliability)
    down, neutral, up = load_triple(messages, PER_EDGE * edge + TO_CHILD, flip * link.sign)
    return (r * down, r * neutral, r * up), spread(messages, link.absent)


@inlined
def offer(edges: ndarray, messages: ndarray, edge: int) -> Triple:
    """The distribution of a parent's vote, in which abstaining is neutral."""
    (down, neutral, up), absent = _present(edges, messages, edge, 1)
    return down, neutral + absent, up


@inlined
def to_parent(edges: ndarray, channel: Channel, edge: int, value: Triple) -> None:
    """Send the likelihood given each offer, where abstaining is neutral: r value / value[neutral] + 1 - r."""
    link = edges[np.uint32(edge)]
    scale = link.reliability / value[1]
    ratios = value[0] * scale + link.absent, value[2] * scale + link.absent
    send_up(channel, edge, link.sign, ratios, link.child, link.parent)


@inlined
def _to_part(edges: ndarray, channel: Channel, edge: int, flip: int, value: Triple, without: Vector) -> None:
    """Send r value + (1 - r) without: the likelihoods given each offer, and given that the parent abstains."""
    link = edges[np.uint32(edge)]
    r, rest = link.reliability, link.absent * without
    scale = 1.0 / (r * value[1] + rest)
    ratios = (r * value[0] + rest) * scale, (r * value[2] + rest) * scale
    send_up(channel, edge, flip * link.sign, ratios, link.child, link.parent)


@inlined
def _reach(step: Any, counted: int) -> int:
    """The largest lead that is possible, and not yet decisive, after so many parents."""
    return min(counted, step.parents - counted, step.lead)


@inlined
def vote_forward(step: Any, edges: ndarray, messages: ndarray, scratch: ndarray, tie: Triple) -> tuple[Triple, int]:
    """The distribution of the expected state, and the centre of the last row of `scratch`.

    The state is lost, silent (nobody has voted), won, or an open tally of ups less downs. A row holds the
    tallies around its centre, and then the other three. Rows start past the tallies of the backward pass.
    """
    lost = won = zero = spread(scratch, 0.0)
    down, silent, up = offer(edges, messages, step.first_parent)
    centre, reach = 2 * step.lead + 6, 1
    store_triple(scratch, centre - 1, (down, zero, up))
    for k in range(1, step.parents):
        fetch_early(messages, step.first_parent + k + EDGES_AHEAD)
        down, neutral, up = offer(edges, messages, step.first_parent + k)
        store_triple(scratch, centre + reach + 1, (lost, silent, won))
        after = centre + 2 * reach + 5
        below = here = zero
        for tally in range(-reach, reach + 1):
            above = load(scratch, centre + tally)
            store(scratch, after + tally - 1, below * up + TINY + here * neutral + above * down)
            below, here = here, above
        store(scratch, after + reach, below * up + here * neutral)
        store(scratch, after + reach + 1, here * up)
        store(scratch, after - 1, load(scratch, after - 1) + silent * down)
        store(scratch, after + 1, load(scratch, after + 1) + silent * up)
        silent = silent * neutral + TINY
        centre, widest, reach = after, reach + 1, _reach(step, k + 1)
        if widest > reach:  # at most two tallies on each side are now decided
            lost, won = lost + load(scratch, centre - widest), won + load(scratch, centre + widest)
        if widest > reach + 1:
            lost, won = lost + load(scratch, centre - widest + 1), won + load(scratch, centre + widest - 1)
    tied = load(scratch, centre)
    return (lost + tied * tie[0], silent + tied * tie[1], won + tied * tie[2]), centre


@inlined
def vote_backward(
    step: Any, edges: ndarray, channel: Channel, scratch: ndarray, centre: int, likelihood: Triple, tie: Triple
) -> None:
    """Send to every parent. The likelihood of each open tally is kept around `middle`."""
    if_lost, if_silent, if_won = likelihood
    middle, reach = step.lead + 2, 0
    store(scratch, middle, dot(tie, likelihood))
    for k in range(step.parents - 1, -1, -1):
        for decided in range(reach + 1, reach + 3):
            store(scratch, middle - decided, if_lost)
            store(scratch, middle + decided, if_won)
        first = load(scratch, middle - 1), if_silent, load(scratch, middle + 1)
        if not k:  # all are silent before the first parent
            to_parent(edges, channel, step.first_parent, first)
            break
        reach = _reach(step, k)
        centre -= 2 * reach + 5
        down, neutral, up = offer(edges, channel[0], step.first_parent + k)
        lost, silent, won = load_triple(scratch, centre + reach + 1, 1)
        settled = lost * if_lost + won * if_won
        to_down, to_neutral, to_up = (
            settled + silent * first[0],
            settled + silent * first[1],
            settled + silent * first[2],
        )
        if_silent = dot((down, neutral, up), first)
        below, here = load(scratch, middle - reach - 1), load(scratch, middle - reach)
        for tally in range(-reach, reach + 1):
            above, chance = load(scratch, middle + tally + 1), load(scratch, centre + tally)
            to_down, to_neutral, to_up = to_down + chance * below, to_neutral + chance * here, to_up + chance * above
            store(scratch, middle + tally, down * below + neutral * here + up * above)
            below, here = here, above
        to_parent(edges, channel, step.first_parent + k, (to_down, to_neutral, to_up))


@inlined
def minimum_forward(step: Any, edges: ndarray, messages: ndarray, scratch: ndarray, flip: int) -> Triple:
    """The distribution of the expected state. The state is the minimum so far, or empty.

    With `flip` -1 everything is mirrored, which makes it a maximum.
    """
    (low, middle, high), empty = _present(edges, messages, step.first_parent, flip)
    for k in range(1, step.parents):
        store_triple(scratch, 4 * k, (low, middle, high))
        store(scratch, 4 * k + 3, empty)
        (down, neutral, up), absent = _present(edges, messages, step.first_parent + k, flip)
        top = high + empty
        low = low + (middle + top) * down
        middle = middle * (neutral + up + absent) + TINY + top * neutral
        high = top * up + TINY + high * absent
        empty = empty * absent
    return (low, middle + empty, high) if flip > 0 else (high, middle + empty, low)


@inlined
def minimum_backward(
    step: Any, edges: ndarray, channel: Channel, scratch: ndarray, flip: int, likelihood: Triple
) -> None:
    """Send to every parent."""
    if_low, if_middle, if_high = likelihood if flip > 0 else (likelihood[2], likelihood[1], likelihood[0])
    if_empty = if_middle
    for k in range(step.parents - 1, 0, -1):
        edge = step.first_parent + k
        low, middle, high = load_triple(scratch, 4 * k, 1)
        empty = load(scratch, 4 * k + 3)
        lower, top = low * if_low + middle * if_middle, high + empty
        value = if_low, lower + top * if_middle, lower + top * if_high
        unchanged = lower + high * if_high + empty * if_empty
        _to_part(edges, channel, edge, flip, value, unchanged)
        (down, neutral, up), absent = _present(edges, channel[0], edge, flip)
        offered = dot((down, neutral, up), (if_low, if_middle, if_high))
        if_middle = down * if_low + (neutral + up + absent) * if_middle
        if_high, if_empty = offered + absent * if_high, offered + absent * if_empty
    _to_part(edges, channel, step.first_parent, flip, (if_low, if_middle, if_high), if_empty)
