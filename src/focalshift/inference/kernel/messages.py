"""Messages, and the one way in which they are replaced.

A message to a child is a distribution: a triple of lanes for down, neutral and up. A message to a parent is a
likelihood, whose scale does not matter: two ratios, of down and of up to neutral. The factors' noise bounds them.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy import ndarray

from focalshift.inference.kernel.lanes import choose, inlined, larger, load, magnitude, positive, prefetch, store
from focalshift.inference.kernel.layout import PER_EDGE, TO_CHILD, TO_PARENT

Vector: TypeAlias = Any
Triple: TypeAlias = tuple[Vector, Vector, Vector]
Ratios: TypeAlias = tuple[Vector, Vector]
# The messages; for each variable, a bit for each lane in which it has news; the share of a new message in what
# is sent; whether that is below 1; and the tolerance.
Channel: TypeAlias = tuple[ndarray, ndarray, Vector, bool, Vector]

# A change is relative to the probability plus this, below which the factors' noise drowns it.
FLOOR = 5e-4


@inlined
def load_triple(array: ndarray, at: int, sign: int) -> Triple:
    """Three consecutive vectors, with down and up exchanged if `sign` is -1."""
    return load(array, at + 1 - sign), load(array, at + 1), load(array, at + 1 + sign)


@inlined
def store_triple(array: ndarray, at: int, value: Triple) -> None:
    store(array, at, value[0])
    store(array, at + 1, value[1])
    store(array, at + 2, value[2])


@inlined
def load_ratios(array: ndarray, at: int) -> Ratios:
    return load(array, at), load(array, at + 1)


@inlined
def fetch_early(messages: ndarray, edge: int) -> None:
    """A large graph does not fit in the cache, and the processor does not guess which edges come next."""
    for line in range(PER_EDGE):
        prefetch(messages, PER_EDGE * edge + line)


@inlined
def times(a: Ratios, b: Ratios) -> Ratios:
    return a[0] * b[0], a[1] * b[1]


@inlined
def weighted(value: Triple, ratios: Ratios) -> Triple:
    return value[0] * ratios[0], value[1], value[2] * ratios[1]


@inlined
def dot(a: Triple, b: Triple) -> Vector:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def normalised(value: Triple) -> Triple:
    scale = 1.0 / (value[0] + value[1] + value[2])
    return value[0] * scale, value[1] * scale, value[2] * scale


@inlined
def _excess(new: Vector, old: Vector, tolerance: Vector) -> Vector:
    return magnitude(new - old) - tolerance * old


@inlined
def send_down(channel: Channel, edge: int, new: Triple, sender: int, recipient: int) -> None:
    """Replace a message, in the lanes where it has changed by more than the tolerance, and tell its recipient.

    Visiting a variable again without news therefore changes nothing, which is why a sample's result is the same
    whether or not its neighbours in the block cause such visits.
    """
    messages, pending, share, damped, tolerance = channel
    at = PER_EDGE * edge + TO_CHILD
    old = load_triple(messages, at, 1)
    excess = larger(_excess(new[0], old[0], tolerance), _excess(new[1], old[1], tolerance))
    excess = larger(excess, _excess(new[2], old[2], tolerance)) - tolerance * FLOOR
    changed = positive(excess)
    if damped:
        kept = 1.0 - share
        new = kept * old[0] + share * new[0], kept * old[1] + share * new[1], kept * old[2] + share * new[2]
        pending[np.uint32(sender)] |= changed
    store(messages, at, choose(excess, new[0], old[0]))
    store(messages, at + 1, choose(excess, new[1], old[1]))
    store(messages, at + 2, choose(excess, new[2], old[2]))
    pending[np.uint32(recipient)] |= changed


@inlined
def send_up(channel: Channel, edge: int, sign: int, new: Ratios, sender: int, recipient: int) -> None:
    """As `send_down`, with down and up exchanged if `sign` is -1. Damping mixes the likelihoods at a sum of 1."""
    messages, pending, share, damped, tolerance = channel
    down, up = PER_EDGE * edge + TO_PARENT + (sign < 0), PER_EDGE * edge + TO_PARENT + (sign > 0)
    old = load(messages, down), load(messages, up)
    excess = larger(_excess(new[0], old[0], tolerance), _excess(new[1], old[1], tolerance))
    changed = positive(excess)
    if damped:
        kept, taken = (1.0 - share) * (new[0] + new[1] + 1.0), share * (old[0] + old[1] + 1.0)
        scale = 1.0 / (kept + taken)
        new = (kept * old[0] + taken * new[0]) * scale, (kept * old[1] + taken * new[1]) * scale
        pending[np.uint32(sender)] |= changed
    store(messages, down, choose(excess, new[0], old[0]))
    store(messages, up, choose(excess, new[1], old[1]))
    pending[np.uint32(recipient)] |= changed
