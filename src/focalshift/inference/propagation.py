"""Run a plan on samples, a block at a time, in the calling thread."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from focalshift.inference.beliefs import Beliefs
from focalshift.inference.graph import FactorGraph
from focalshift.inference.kernel.layout import BLOCK_BYTES, PER_EDGE, Workspace
from focalshift.inference.schedule import Plan, make_plan


@dataclass(frozen=True)
class Precision:
    """A sample stops when no message would change by more than the fraction `tolerance`, or after `max_sweeps`."""

    dtype: str
    tolerance: float
    max_sweeps: int

    @property
    def lanes(self) -> int:
        """The number of samples in a block."""
        return BLOCK_BYTES // np.dtype(self.dtype).itemsize


SINGLE = Precision("float32", 1e-5, 2000)
DOUBLE = Precision("float64", 1e-9, 10000)

# From each sweep on, the share of the new message in what is sent to parents, and to children. Damping mainly
# what goes up settles more feedback loops than damping both alike. The last row is for loops that only drift.
DAMPING = ((0, 1.0, 1.0), (20, 0.7, 1.0), (300, 0.4, 0.9), (600, 0.2, 0.9), (1200, 0.8, 0.9))


@cache
def _shares(max_sweeps: int) -> np.ndarray:
    shares = np.empty((max_sweeps, 2))
    for first, *pair in DAMPING:
        shares[first:] = pair
    return shares


def propagate(plan: Plan, likelihood: np.ndarray, *, precision: Precision = SINGLE) -> Beliefs:
    """Beliefs given `likelihood`, observations by states by samples."""
    from focalshift.inference.kernel.sweep import run_block

    likelihood = np.require(likelihood, precision.dtype, ["C", "W", "A"])
    if likelihood.shape[:-1] != (wanted := (len(plan.layout.slots), 3)):  # the kernel checks no bounds
        raise ValueError(f"Likelihoods have the shape {likelihood.shape}, and the plan needs {wanted} by samples.")
    samples, lanes = likelihood.shape[2], precision.lanes
    starts = range(0, samples, lanes)
    layout = plan.single if precision.dtype == "float32" else plan.layout
    work, shares = _workspace(plan, precision), _shares(precision.max_sweeps)
    beliefs = np.empty((len(starts), plan.outputs.max(initial=-1) + 1, 2, 3, lanes), precision.dtype)
    partitions, sweeps = np.empty((len(starts), 2, lanes), precision.dtype), np.zeros((len(starts), lanes), int)
    unconverged = np.zeros((len(starts), 1), int)
    for block, start in enumerate(starts):
        outputs = beliefs[block].ravel(), partitions[block].ravel(), sweeps[block]
        unconverged[block] = run_block(layout, work, likelihood, start, shares, float(precision.tolerance), *outputs)
    value, power = _join(partitions, samples).astype(float)
    if not np.all(np.isfinite(value) & (value > 0)):
        raise ValueError("Likelihoods must be finite, and positive for some state.")
    beliefs = _join(beliefs, samples)
    return Beliefs(
        log=_log(beliefs[plan.outputs, 0], beliefs[plan.outputs, 1]),
        converged=_join(unconverged >> np.arange(lanes) & 1 == 0, samples),
        sweeps=_join(sweeps, samples),
        log_likelihood=_log(value, power) if plan.bethe else np.full(samples, np.nan),
    )


def prior(graph: FactorGraph, queried: np.ndarray, *, precision: Precision = SINGLE) -> Beliefs:
    """Beliefs without evidence, as one sample."""
    plan = make_plan(graph, np.empty(0, int), queried)
    return propagate(plan, np.empty((0, 3, 1)), precision=precision)


def _log(value: np.ndarray, power: np.ndarray) -> np.ndarray:
    """ln(value x 2 ** power)."""
    return np.log(value) + power * math.log(2)


def _workspace(plan: Plan, precision: Precision) -> Workspace:
    def vectors(count: int) -> np.ndarray:
        spare = np.empty((count + 1) * BLOCK_BYTES, np.uint8)
        offset = -spare.ctypes.data % BLOCK_BYTES
        return spare[offset : offset + count * BLOCK_BYTES].view(precision.dtype)

    layout = plan.layout
    # A vote keeps a row of tallies for each parent, one for the result and one for the backward pass.
    rows, width = layout.steps["parents"].astype(int) + 2, 2 * layout.steps["lead"] + 5
    scratch = int(np.max(rows * width, initial=3))
    return Workspace(
        vectors(PER_EDGE * len(layout.edges)),
        vectors(2 * (int(layout.slots.max(initial=-1)) + 1)),
        vectors(scratch),
        np.zeros(plan.size, np.uint32),
    )


def _join(blocks: np.ndarray, samples: int) -> np.ndarray:
    """Put the blocks of the first axis side by side along the last."""
    joined = np.moveaxis(blocks, 0, -2)
    return joined.reshape(*joined.shape[:-2], blocks.shape[0] * blocks.shape[-1])[..., :samples]
