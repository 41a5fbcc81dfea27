"""CircleMaps: a gene and its neighbours as rings, with one spoke a tumour."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from focalshift.plot import colours, findings
from focalshift.plot.colours import INK, MUTED, PALE
from focalshift.plot.drawing import bare, inches
from focalshift.plot.figures.shift import by_pathway, compared_tumours, headline, unsettled
from focalshift.plot.labels import write
from focalshift.plot.sheet import MARGIN, WIDE, Place, Sheet, new_sheet
from focalshift.plot.style import FONT, styled, text_width
from focalshift.plot.wording import count, short, signed, stated
from focalshift.results.results import Results

# Lengths are inches on a full page. In a smaller place they shrink, and fewer neighbours are drawn.
HEIGHT, NARROWEST = 5.05, 5.6
CENTRE, RADIUS, SMALL_RADIUS = np.array([0, 2.62]), 0.98, 0.3
HOLE = 0.36
PIXELS_AN_INCH = 300
# For each side: the most neighbours, their row, and the way to their names.
SIDES = {"regulator": (6, 0.92, -1), "target": (10, 4.42, 1)}
SPACING = 0.69
RINGS = ("expression", "level")


@styled()
def circle_map(results: Results, gene: str, *, ax: Place = None) -> Sheet:
    """The gene between its leading regulators and targets (PARADIGM-SHIFT's Figure 3A). `gene` may name an event."""
    event = by_pathway(findings.event_of(results, gene))
    levels = results.shift_neighbour_levels[results.shift_neighbour_levels.event == event.event]
    if levels.empty:
        raise findings.NothingToDrawError(f"the neighbours' levels for {event.event}: run score_shift with it in genes")
    tumours = compared_tumours(results, event).set_index("sample")
    tumours = tumours[findings.among(tumours.index, levels["sample"])]
    tumours = tumours.sort_values(["altered", "shift"], ascending=[False, True], kind="stable")
    own = levels[levels.side == "gene"].set_index("sample").expression.reindex(tumours.index)
    rings = {"Expression": own} if own.notna().any() else {}
    rings |= {"Regulators run": tumours.regulators_run, "Targets run": tumours.targets_run, "Shift": tumours["shift"]}
    if not tumours.converged.all():
        rings["Not converged, in grey"] = pd.Series(0.0, tumours.index).where(tumours.converged)
    note = f"m_sep = {signed(event.m_sep)}, {stated('q', event.q_value)}. Spokes are {count(len(tumours), 'tumour')}, "
    note += f"clockwise from the top: altered first, then by rising shift.{unsettled(event)}"
    caption = (
        f"{short(event.gene)} between the regulators (above) and targets (below) that carry most of its shift, of "
    )
    caption += (
        f"{event.n_regulators:,.0f} and {event.n_targets:,.0f}. An arrow is a path that activates, and a bar one "
    )
    caption += "that inhibits. Each ring has its own scale, centred on zero; the smooth gradients come from the "
    caption += "sorting."
    sheet = new_sheet(results, WIDE, HEIGHT, headline(event), caption, ax, note)
    zoom = min(sheet.height / HEIGHT, sheet.width / NARROWEST)
    axes = sheet.panel(0, 0, sheet.width, zoom * HEIGHT)
    half = sheet.width / zoom / 2
    axes.set(xlim=(-half, half), ylim=(HEIGHT, 0), autoscale_on=False)
    bare(axes)
    _node(axes, CENTRE, RADIUS, tumours.altered, list(rings.values()))
    _name(axes, CENTRE, event.gene, 1.8 * HOLE * RADIUS, 9, va="center", weight="bold", style="italic")
    neighbours = results.shift_neighbours[results.shift_neighbours.event == event.event]
    for side, (most, _, _) in SIDES.items():
        fitting = neighbours[neighbours.side == side].head(min(most, int(most * 2 * half / WIDE + 0.01)))
        _side(axes, side, fitting, levels[levels.side == side], tumours)
    _keys(sheet, list(rings), zoom * CENTRE[1])
    return sheet


def _side(axes: Axes, side: str, neighbours: pd.DataFrame, levels: pd.DataFrame, tumours: pd.DataFrame) -> None:
    _, y, away = SIDES[side]
    if neighbours.empty:
        write(axes, CENTRE[0], y, f"No measured {side}", ha="center", va="center", color=MUTED)
    else:
        write(
            axes,
            axes.get_xlim()[0] + 0.15,
            y - 0.62 * away,
            f"{side.capitalize()}s",
            va="center",
            size=6.5,
            weight="bold",
        )
    of_each = levels.drop_duplicates(["neighbour", "sample"]).set_index("sample").groupby("neighbour")
    spacing = SPACING * (1.3 if side == "regulator" else 1)
    for place, row in enumerate(neighbours.itertuples()):
        centre = np.array([CENTRE[0] + spacing * (place - (len(neighbours) - 1) / 2), y])
        own = of_each.get_group(row.neighbour).reindex(tumours.index)
        _node(axes, centre, SMALL_RADIUS, tumours.altered, [own[ring] for ring in RINGS])
        edge = centre + np.array([0, away * (SMALL_RADIUS + 0.09)])
        _name(axes, edge, row.neighbour, spacing - 0.04, FONT, va="center", style="italic")
        if row.via and _zoom(axes) > 0.9:
            steps = row.via.split(" > ")
            via = f"via {steps[0]}" + "…" * (len(steps) > 1)
            _name(axes, edge + np.array([0, away * 0.115]), via, spacing, 5, va="center", color=MUTED)
        _edge(axes, centre - np.array([0, away * (SMALL_RADIUS + 0.03)]), side, row.sign)


def _zoom(axes: Axes) -> float:
    return inches(axes)[1] / HEIGHT


def _name(axes: Axes, place: np.ndarray, name: str, room: float, size: float, **look: Any) -> None:
    """Cut short where it would not fit."""
    room, size = room * _zoom(axes), max(size * min(_zoom(axes), 1), 4.5)
    most = next(
        (
            most
            for most in range(len(name), 2, -1)
            if text_width([short(name, most)], size, look.get("weight", "normal")) <= room
        ),
        2,
    )
    write(axes, place[0], place[1], short(name, most), ha="center", size=size, **look)


def _edge(axes: Axes, end: np.ndarray, side: str, sign: int) -> None:
    """Curves leave and arrive along a radius, so that none crosses a ring."""
    way = (end - CENTRE) * [0.45, 1]
    rim = CENTRE + (RADIUS + 0.04) * way / np.hypot(*way)
    bend = np.array([end[0], end[1] - 0.3 * np.sign(way[1])])
    points = [rim, rim + 0.3 * way / np.hypot(*way), bend, end][:: 1 if side == "target" else -1]
    path = Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4])
    style = "-|>,head_length=3.5,head_width=1.6" if sign > 0 else "|-|,widthA=0,widthB=2.8"
    axes.add_artist(FancyArrowPatch(path=path, arrowstyle=style, color=MUTED, linewidth=0.6))


@cache
def _polar(radius: float, rings: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rings' radii, and each pixel's ring and share of a turn."""
    bounds = np.concatenate([[HOLE], np.linspace(HOLE + 0.09 + 0.05 * (rings < 3), 1, rings + 1)])
    steps = np.linspace(-1, 1, int(2 * radius * PIXELS_AN_INCH))
    x, y = np.meshgrid(steps, steps)
    return bounds, np.searchsorted(bounds, np.hypot(x, y)) - 1, np.arctan2(x, -y) / (2 * np.pi) % 1


def _node(axes: Axes, centre: np.ndarray, radius: float, altered: pd.Series, rings: Sequence[pd.Series]) -> None:
    """The rings are an image: thousands of wedges would make the file slow to open, and show seams."""
    table = [np.where(altered.to_numpy()[:, None], to_rgba(INK), to_rgba(PALE))]
    for values in (ring.to_numpy(float) for ring in rings):
        known = np.abs(values[~np.isnan(values)])
        reach = np.quantile(known, 0.98) if len(known) else 1
        table.append(colours.diverging(reach or 1).to_rgba(values))
    bounds, ring, turn = _polar(radius, len(rings))
    spoke = (turn * len(altered)).astype(int).clip(max=len(altered) - 1)
    shades = (255 * np.concatenate([*table, np.ones_like(table[0]) * [1, 1, 1, 0]])).astype(np.uint8)
    pixels = shades.take(ring * len(altered) + spoke, axis=0)
    (left, top), (right, bottom) = centre - radius, centre + radius
    axes.imshow(pixels, extent=(left, right, bottom, top), aspect="auto")
    lines = [Circle(tuple(centre), radius * bound) for bound in bounds]
    axes.add_collection(PatchCollection(lines, facecolor="none", edgecolor="white", linewidth=0.4 + 0.6 * radius))


def _keys(sheet: Sheet, rings: list[str], middle: float) -> None:
    top, size = middle - 0.45, 6.5 if sheet.width > NARROWEST else 5
    sheet.write(MARGIN, top, "Rings, from the inside", weight="bold", size=size)
    names = "\n".join(f"{number}  {name}" for number, name in enumerate(["Alteration", *rings], 1))
    neighbours = "\nNeighbours: alteration,\nexpression, inferred level"
    sheet.write(MARGIN, top + 0.02 * size, names + neighbours, size=size, linespacing=1.3)
    sheet.key(sheet.width - 0.85, top, {"Altered": INK, "Control": PALE}, 1)
    sheet.colour_bar(sheet.width - 1.05, top + 0.55, colours.diverging(1), "Level", {-1: "low", 0: "0", 1: "high"})
