"""Focal lesions: the slices that a profile falls into when it is cut at every level."""

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.parameters import PROFILES
from focalshift.cohort.copy_number.profiles import opens_chromosome

DIRECTION = {"gain": 1, "loss": -1}
# What a slice may end at.
ANCHORS = ("p telomere", "q telomere", "q centromere", "p centromere")
INTERSTITIAL = -1


def focal_slices(steps: pd.DataFrame, kind: str, floor: float, centromeres: np.ndarray) -> pd.DataFrame:
    """Each longest run of steps that all reach a level, with the levels `low` to `high` at which it is one.

    A focal gain on a gained arm thus has its own length and height. A run that ends at a telomere or within the bounds
    of a centromere has that `anchor`, a place in ANCHORS. One break makes such runs, so they pile up without selection.
    Its `length` is then counted from the centromere's edge.
    """
    opens = opens_chromosome(steps)
    level = np.maximum(DIRECTION[kind] * steps.log2.to_numpy(), floor)
    first, last, low, high = _cut(level, opens, floor)
    s, k, start = (steps[name].to_numpy()[first] for name in ("s", "k", "start"))
    end, (before, after) = steps.end.to_numpy()[last], centromeres[k].T
    within = [(edge >= before) & (edge <= after) for edge in (start, end)]
    anchor = np.select([opens[first], np.roll(opens, -1)[last], *within], range(len(ANCHORS)), INTERSTITIAL)
    length = np.where(within[1], before, end) - np.where(within[0], after, start) + 1
    # A whole arm or chromosome is never focal, however little of it was measured.
    whole = (opens[first] | within[0]) & (np.roll(opens, -1)[last] | within[1])
    focal = (length <= PROFILES.longest_focal) & ~whole
    columns = {"s": s, "k": k, "start": start, "end": end, "low": low, "high": high}
    columns |= {"first_step": first, "last_step": last, "anchor": anchor, "length": length}
    return pd.DataFrame({name: values[focal] for name, values in columns.items()}, copy=False)


def _cut(level: np.ndarray, opens: np.ndarray, floor: float) -> tuple[np.ndarray, ...]:
    """Each step above the floor lies in one longest run that reaches its level. Inner runs come before outer ones."""
    above = np.flatnonzero(level > floor)
    # The floor is put between stretches of such steps, and at both ends.
    place = np.arange(len(above)) + np.cumsum(opens[above] | (np.diff(above, prepend=-2) > 1))
    height, step = np.full(place.max(initial=0) + 2, floor), np.zeros(place.max(initial=0) + 2, np.int64)
    height[place], step[place] = level[above], above
    before, after = _nearest(height, place, -1, np.less), _nearest(height, place, 1, np.less_equal)
    # Of a run's several lowest steps, the last stands for it.
    runs = np.flatnonzero(height[after] < height[place])[::-1]
    runs = runs[np.argsort(after[runs], kind="stable")]
    before, after = before[runs], after[runs]
    return step[before + 1], step[after - 1], np.maximum(height[before], height[after]), height[place[runs]]


def _nearest(height: np.ndarray, places: np.ndarray, direction: int, lower: np.ufunc) -> np.ndarray:
    """For each place, the nearest one that way which is `lower`. A search skips what its neighbour's has passed."""
    nearest, searching = np.arange(len(height)) + direction, places
    while len(searching := searching[~lower(height[nearest[searching]], height[searching])]):
        nearest[searching] = nearest[nearest[searching]]
    return nearest[places]
