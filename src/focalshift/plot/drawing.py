"""What several figures do to a panel."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import NullLocator


def inches(axes: Axes) -> np.ndarray:
    """The panel's width and height."""
    return np.array(axes.bbox.size) / axes.figure.dpi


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
            axis.set_major_locator(NullLocator())


def unsigned_ticks(axes: Axes, suffix: str = "") -> None:
    """For a panel that mirrors two counts about zero."""
    axes.yaxis.set_major_formatter(lambda value, _: f"{abs(value):,g}{suffix}")
