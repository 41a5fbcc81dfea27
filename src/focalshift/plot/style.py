"""The house style, and the room that text takes in it."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from focalshift.plot.colours import INK

POINTS = 72
FONT, TICKS, SMALL = 7.0, 6.5, 6.0
FACES = ["Arial", "Liberation Sans", "DejaVu Sans"]
# The face is named outright, so that text keeps its width when a user's own figure is saved in another style.
FAMILY = [next(face for face in FACES if face in fontManager.get_font_names()), "sans-serif", "DejaVu Sans"]
TICK_LOOK: dict[str, Any] = {"labelsize": TICKS, "length": 2, "pad": 2, "width": 0.5, "colors": INK}
STYLE = {
    "font.family": FAMILY,
    "font.sans-serif": FACES,
    "font.size": FONT,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "focalshift",
    "savefig.dpi": 300,
    "image.composite_image": False,
    "image.interpolation": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.facecolor": "none",
    "axes.labelpad": 3,
    # Otherwise each panel measures all its ticks to place a title that it does not have.
    "axes.titley": 1.0,
    "lines.linewidth": 0.8,
    "hatch.linewidth": 0.3,
    **dict.fromkeys(["text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width", "patch.linewidth"], 0.5),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"], 2),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize"], TICKS),
}


@contextmanager
def styled() -> Iterator[None]:
    """The house style in place of the caller's, which comes back afterwards."""
    if mpl.rcParams["svg.hashsalt"] == STYLE["svg.hashsalt"]:
        yield
        return
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # A name in a script that the font lacks is still whole in the SVG and in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def text_width(texts: Iterable[str], size: float = FONT, weight: str = "bold") -> float:
    """Of the widest, in inches; by default with room for a bold face."""
    return size * max((sum(_advance(char, weight) for char in text) for text in texts), default=0) / POINTS


@cache
def _advance(char: str, weight: str) -> float:
    """In ems. It is measured between two others, since a space has no extent of its own."""
    return ems(f"|{char}|", weight) - ems("||", weight)


@lru_cache(4096)
def ems(text: str, weight: Any, style: Any = "normal") -> float:
    """The width of a text, with its kerning."""
    font = FontProperties(family=FAMILY, size=100, weight=weight, style=style)
    return text_to_path.get_text_width_height_descent(text, font, False)[0] / 100


def wrapped(text: str, width: float, size: float) -> list[str]:
    """Lines no wider than `width` inches."""
    lines: list[str] = []
    for word in text.split():
        if lines and text_width([f"{lines[-1]} {word}"], size, "normal") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
