"""Belief propagation on one block of samples."""

from typing import Any

import numpy as np
from numpy import ndarray

from focalshift.inference.kernel.cache import compiled
from focalshift.inference.kernel.lanes import (
    align_stack,
    choose,
    from_bits,
    inlined,
    larger,
    load,
    spread,
    store,
)
from focalshift.inference.kernel.layout import (
    BLOCK_BYTES,
    PER_EDGE,
    READ,
    READ_AND_BETHE,
    REPEAT,
    TO_CHILD,
    TO_PARENT,
    Layout,
    Workspace,
)
from focalshift.inference.kernel.messages import (
    Channel,
    Triple,
    Vector,
    load_ratios,
    load_triple,
    store_triple,
    weighted,
)
from focalshift.inference.kernel.visit import from_below, from_parents, rescale, split, visit

ALL_LANES = 0xFFFF
# The likelihood that stands for 0, relative to the other states.
IMPOSSIBLE = 1e-17
UNREACHABLE = 1e30  # a tolerance that no change exceeds

# The partition function, which is the likelihood of all the evidence, as value x 2 ** power.
Partition = tuple[Vector, Vector]


@inlined
def _multiply(partition: Partition, value: Vector, power: Vector) -> Partition:
    return split(partition[0] * value, partition[1] + power)


@inlined
def _sum(value: Triple) -> Vector:
    return value[0] + value[1] + value[2]


@inlined
def _observe(slots: ndarray, evidence: ndarray, scratch: ndarray, likelihood: ndarray, start: int) -> Partition:
    """Fill the evidence slots, with ratios to neutral. Returns the product of the likelihoods of neutral."""
    lanes = BLOCK_BYTES // scratch.itemsize
    count = min(lanes, likelihood.shape[2] - start)
    one, zero = spread(scratch, 1.0), spread(scratch, 0.0)
    partition = one, zero
    for at in range(len(evidence) // lanes):
        store(evidence, at, one)
    for row in range(len(slots)):
        if slots[row] < 0:
            continue
        at = 2 * slots[row]
        if count == lanes:
            value = (
                load(likelihood[row, 0, start:], 0),
                load(likelihood[row, 1, start:], 0),
                load(likelihood[row, 2, start:], 0),
            )
        else:  # spare lanes repeat the last sample, and so cause no visits of their own
            for state in range(3):
                for lane in range(lanes):
                    scratch[state * lanes + lane] = likelihood[row, state, start + min(lane, count - 1)]
            value = load_triple(scratch, 0, 1)
        down, neutral, up = weighted(value, load_ratios(evidence, at))
        total = down + neutral + up
        neutral = larger(neutral / total, IMPOSSIBLE)
        store(evidence, at, larger(down / total, IMPOSSIBLE) / neutral)
        store(evidence, at + 1, larger(up / total, IMPOSSIBLE) / neutral)
        partition = _multiply(_multiply(partition, total, zero), neutral, zero)
    return partition


@inlined
def _channel(work: Workspace, share: float, tolerance: Vector) -> Channel:
    return work.messages, work.pending, spread(work.messages, share), share < 1, tolerance


@inlined
def _sweep(steps: ndarray, layout: Layout, work: Workspace, shares: tuple[float, float], tolerance: float) -> int:
    """Visit the variables that have news. Returns a bit for each lane in which there was any."""
    busy = 0
    for i in range(len(steps)):
        step = steps[np.uint32(i)]
        news = work.pending[np.uint32(step.variable)]
        if news:
            busy |= news
            work.pending[np.uint32(step.variable)] = 0
            limit = spread(work.messages, tolerance)
            # Damped sweeps may round otherwise, which in a lane without news must not pass for a change.
            if shares[0] < 1 or shares[1] < 1:
                limit = choose(from_bits(work.messages, news), limit, spread(work.messages, UNREACHABLE))
            visit(step, layout, work, _channel(work, shares[0], limit), _channel(work, shares[1], limit))
    return busy


@inlined
def _bethe(partition: Partition, step: Any, messages: ndarray, mass: Vector, power: Vector) -> Partition:
    """Bethe's likelihood is the product of each variable's mass over that of each edge's two messages."""
    partition = _multiply(partition, mass, power)
    for edge in range(step.first_parent, step.first_parent + step.parents):
        down = load_triple(messages, PER_EDGE * edge + TO_CHILD, 1)
        up = load_ratios(messages, PER_EDGE * edge + TO_PARENT)
        partition = _multiply(partition, 1.0 / _sum(weighted(down, up)), spread(messages, 0.0))
    return partition


@inlined
def _read(
    steps: ndarray, layout: Layout, work: Workspace, beliefs: ndarray, bethe: bool, partition: Partition
) -> Partition:
    """Write the queried variables' beliefs, and if `bethe`, multiply in each variable's part of Bethe's estimate."""
    for i in range(len(steps)):
        step = steps[np.uint32(i)]
        above = from_parents(step, layout, work)[0]
        value, power = from_below(step, layout, work)
        below, fall = rescale(value, power)
        mass = _sum(weighted(above, below))
        if step.query >= 0:
            total, scale = split(mass, fall)
            joint = weighted(above, value)
            store_triple(beliefs, 6 * step.query, (joint[0] / total, joint[1] / total, joint[2] / total))
            store_triple(beliefs, 6 * step.query + 3, (power[0] - scale, 0.0 - scale, power[1] - scale))
        if bethe:
            partition = _bethe(partition, step, work.messages, mass, fall)
    return partition


@compiled
def run_block(
    layout: Layout,
    work: Workspace,
    likelihood: ndarray,
    start: int,
    shares: ndarray,
    tolerance: float,
    beliefs: ndarray,
    partitions: ndarray,
    sweeps: ndarray,
) -> int:
    """Run the plan on the block of samples that begins at `start`. Returns a bit for each unconverged lane.

    `shares` holds, for each sweep, the share of the new message in what goes up and in what goes down.
    `beliefs` and `partitions` receive values and then their powers of two.
    """
    align_stack()
    partition = _observe(layout.slots, work.evidence, work.scratch, likelihood, start)
    for edge in range(len(layout.edges)):
        for line in range(PER_EDGE):
            store(work.messages, PER_EDGE * edge + line, 1 / 3 if line < TO_PARENT else 1.0)
    unconverged = 0
    for number in range(len(layout.stages)):
        stage = layout.stages[number]
        steps, repeat = layout.steps[stage.start : stage.stop], stage.action == REPEAT
        if stage.action >= READ:
            partition = _read(steps, layout, work, beliefs, stage.action == READ_AND_BETHE, partition)
            continue
        for i in range(len(steps)):
            work.pending[steps[i].variable] = ALL_LANES
        for sweep in range(len(shares) if repeat else 1):
            if repeat and min(shares[sweep, 0], shares[sweep, 1]) < 1:
                busy = _sweep(steps, layout, work, (shares[sweep, 0], shares[sweep, 1]), tolerance)
            else:  # compiled apart, since code without the branches of damping needs fewer registers
                busy = _sweep(steps, layout, work, (1.0, 1.0), tolerance if repeat else -1.0)
            if not repeat or not busy:
                break
            for lane in range(len(sweeps)):
                if busy >> lane & 1:
                    sweeps[lane] = max(sweeps[lane], sweep + 1)
        for i in range(len(steps) if repeat else 0):
            unconverged |= work.pending[steps[i].variable]
    store(partitions, 0, partition[0])
    store(partitions, 1, partition[1])
    return unconverged
