"""Text on a figure: single labels, the names of rows, and labels that keep apart."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text

from focalshift.plot.colours import GREY, MUTED
from focalshift.plot.drawing import inches
from focalshift.plot.style import FONT, POINTS, SMALL, ems

LINE_HEIGHT = 1.3
ELBOW = 0.11
# Where a label's anchor is: along the text as a share of its width, and above its baseline in ems.
ALONG = {"left": 0, "center": 0.5, "right": 1}
ABOVE = {"top": 0.728, "center_baseline": 0.364, "center": 0.259, "baseline": 0, "bottom": -0.21}


class Label(Text):
    """Text that is quick to draw. Matplotlib measures each text for each file, which is a third of a figure's cost."""

    def draw(self, renderer: Any) -> None:
        text, font, align = self.get_text(), self.get_fontproperties(), self.get_horizontalalignment()
        styled_by_user = self.get_bbox_patch() or self.get_path_effects() or self.get_clip_on() or self.get_usetex()
        if "\n" in text or styled_by_user or self.get_parse_math():
            super().draw(renderer)
        elif text and self.get_visible():
            size, angle = renderer.points_to_pixels(font.get_size_in_points()), self.get_rotation()
            along = ALONG[align] and ALONG[align] * size * ems(text, font.get_weight(), font.get_style())
            above = ABOVE[self.get_verticalalignment()] * size
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            x, y = self.get_transform().transform(self.get_unitless_position())
            x, y = x - along * cos + above * sin, y - along * sin - above * cos
            pen = renderer.new_gc()
            pen.set_foreground(self.get_color())
            pen.set_alpha(self.get_alpha())
            y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
            renderer.draw_text(pen, x, y, text, font, angle, mtext=self)
            pen.restore()


def write(host: Axes | SubFigure | Figure, x: float, y: float, text: str, **look: Any) -> Text:
    """As the host's own `text`, but a label turns about its anchor."""
    label = Label(x, y, text, rotation_mode="anchor", clip_on=False, **look)
    host.add_artist(label)
    return label


def spread(wanted: Any, sizes: Any, weights: Any = 1) -> np.ndarray:
    """The centres nearest to those wanted at which labels of these sizes keep their order, apart and within 0 to 1.

    Less the room that earlier labels take, the centres must not fall: an isotonic regression. Heavy labels move least.
    """
    order = np.argsort(wanted, kind="stable")
    sizes, weights = (np.broadcast_to(values, len(order))[order] for values in (sizes, weights))
    taken = np.cumsum(sizes) - sizes / 2
    slack = _isotonic(np.asarray(wanted, float)[order] - taken, weights)
    return (np.clip(slack, 0, max(1 - sizes.sum(), 0)) + taken)[np.argsort(order)]


def _isotonic(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Neighbours that are out of order are pooled at their mean. SciPy's function would cost its import."""
    pools: list[np.ndarray] = []
    for pool in np.column_stack([values * weights, weights, np.ones(len(values))]):
        while pools and pools[-1][0] / pools[-1][1] > pool[0] / pool[1]:
            pool += pools.pop()
        pools.append(pool)
    totals, weights, lengths = np.transpose(pools)
    return np.repeat(totals / weights, lengths.astype(int))


def room_for(axes: Axes, side: str) -> int:
    """How many labels `call_out` can set along a side."""
    return int(inches(axes)[int(side == "right")] * POINTS / (SMALL * LINE_HEIGHT))


def call_out(
    axes: Axes, x: Any, y: Any, labels: Sequence[dict[str, Any]], side: Literal["top", "bottom", "right"]
) -> None:
    """Name points from the margin, with a line to each. A label is the `text` and its look; the first ones that fit."""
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
    look: dict[str, Any] = {"size": SMALL, "va": "center", "transform": axes.transAxes}
    look |= {"rotation": 0 if side == "right" else 90, "ha": "right" if side == "bottom" else "left"}
    for position, label in zip(placed, labels, strict=True):
        left, bottom = (position, edge + 1.15 * step)[flip]
        write(axes, left, bottom, **look | label)


def name_rows(axes: Axes, names: Iterable[str], at: float = -0.05, **look: Any) -> None:
    """Text for rows 0, 1, 2..., `at` inches left of the panel if negative, and otherwise right of it.

    It shrinks if the rows are too close for it.
    """
    (width, height), rows = inches(axes), abs(np.diff(axes.get_ylim())[0])
    x, look["size"] = at / width + (at > 0), min(look.get("size", FONT), 0.92 * POINTS * height / rows)
    for row, name in enumerate(names):
        if name:
            write(axes, x, row, name, ha="right", va="center_baseline", transform=axes.get_yaxis_transform(), **look)


def name_columns(axes: Axes, names: Iterable[str], **look: Any) -> None:
    """Upright text under columns 0, 1, 2..."""
    y, place = -0.05 / inches(axes)[1], axes.get_xaxis_transform()
    for column, name in enumerate(names):
        write(axes, column, y, name, rotation=90, ha="right", va="center", transform=place, **look)


def side_column(axes: Axes, at: float, heading: str, values: Iterable[str]) -> None:
    """Figures for each row, ending `at` inches right of the panel."""
    name_rows(axes, values, at, size=SMALL)
    look: dict[str, Any] = {"ha": "right", "va": "bottom", "size": SMALL, "color": MUTED}
    write(axes, 1 + at / inches(axes)[0], 1 + 0.02 / inches(axes)[1], heading, transform=axes.transAxes, **look)
