"""What several figures draw: labels that keep apart, and many boxes as one path."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from scipy.optimize import isotonic_regression

from focalshift.plot.colours import GREY
from focalshift.plot.style import FONT, POINTS, SMALL

LINE_HEIGHT = 1.3
ELBOW = 0.11


def inches(axes: Axes) -> np.ndarray:
    """The panel's width and height."""
    return np.array(axes.bbox.size) / axes.figure.dpi


def spread(wanted: Any, sizes: Any, weights: Any = 1) -> np.ndarray:
    """The centres nearest to those wanted at which labels of these sizes keep their order, apart and within 0 to 1.

    Less the room that earlier labels take, the centres must not fall: an isotonic regression. Heavy labels move least.
    """
    order = np.argsort(wanted, kind="stable")
    sizes, weights = (np.broadcast_to(values, len(order))[order] for values in (sizes, weights))
    taken = np.cumsum(sizes) - sizes / 2
    slack = isotonic_regression(np.asarray(wanted, float)[order] - taken, weights=weights).x
    return (np.clip(slack, 0, max(1 - sizes.sum(), 0)) + taken)[np.argsort(order)]


def room_for(axes: Axes, side: str) -> int:
    """How many labels `call_out` can set along a side."""
    return int(inches(axes)[int(side == "right")] * POINTS / (SMALL * LINE_HEIGHT))


def call_out(
    axes: Axes, x: Any, y: Any, labels: Sequence[dict[str, Any]], side: Literal["top", "bottom", "right"]
) -> None:
    """Name points from the margin, with a line to each. A label is the arguments of a Text; the first ones that fit."""
    labels = labels[: room_for(axes, side)]
    if not labels:
        return
    points = (axes.transData + axes.transAxes.inverted()).transform(np.column_stack([x, y])[: len(labels)])
    flip = slice(None, None, -1 if side == "right" else 1)
    (along, across), (length, depth) = points.T[flip], inches(axes)[flip]
    placed = spread(along, SMALL * LINE_HEIGHT / POINTS / length, [1 + 20 * ("weight" in label) for label in labels])
    edge, step = (0, -ELBOW / depth) if side == "bottom" else (1, ELBOW / depth)
    lines = [[(a, b), (a, edge), (to, edge + step)] for a, b, to in zip(along, across, placed, strict=True)]
    leaders = LineCollection(list(np.array(lines)[..., flip]), colors=GREY, linewidths=0.3, zorder=0.8)
    leaders.set(transform=axes.transAxes, clip_on=False)
    axes.add_collection(leaders, autolim=False)
    look: dict[str, Any] = {"size": SMALL, "va": "center", "rotation_mode": "anchor", "transform": axes.transAxes}
    look |= {"rotation": 0 if side == "right" else 90, "ha": "right" if side == "bottom" else "left"}
    for position, label in zip(placed, labels, strict=True):
        left, bottom = (position, edge + 1.15 * step)[flip]
        properties: dict[str, Any] = look | label
        axes.text(left, bottom, **properties)


def name_rows(axes: Axes, names: Iterable[str], at: float = -0.05, **look: Any) -> None:
    """Text for rows 0, 1, 2..., `at` inches left of the panel if negative, and otherwise right of it.

    It shrinks if the rows are too close for it.
    """
    (width, height), rows = inches(axes), abs(np.diff(axes.get_ylim())[0])
    x, look["size"] = at / width + (at > 0), min(look.get("size", FONT), 0.92 * POINTS * height / rows)
    for row, name in enumerate(names):
        if name:
            axes.text(x, row, name, ha="right", va="center_baseline", transform=axes.get_yaxis_transform(), **look)


def boxes(axes: Axes, left: Any, right: Any, bottom: Any, top: Any, colour: Any, **look: Any) -> None:
    """Rectangles as one path, which keeps a vector file small and quick to open."""
    left, right, bottom, top = np.broadcast_arrays(np.atleast_1d(left), right, bottom, top)
    if len(left):
        corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]], float).transpose(2, 0, 1)
        path = Path.make_compound_path_from_polys(corners)
        axes.add_artist(PathPatch(path, **{"facecolor": colour, "linewidth": 0, "snap": False} | look))


def bare(axes: Axes, *kept: str) -> None:
    """Remove the spines and ticks but those named."""
    for side, axis in ("left", axes.yaxis), ("bottom", axes.xaxis):
        if side not in kept:
            axes.spines[side].set_visible(False)
            axis.set_ticks([])


def unsigned_ticks(axes: Axes, suffix: str = "") -> None:
    """For a panel that mirrors two counts about zero."""
    axes.yaxis.set_major_formatter(lambda value, _: f"{abs(value):,g}{suffix}")
