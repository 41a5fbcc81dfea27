"""What a figure is drawn on, measured in inches from its top left corner: a page of its own, or part of another."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Transform

from focalshift.errors import FocalshiftError
from focalshift.plot.colours import GAIN, MUTED
from focalshift.plot.drawing import bare
from focalshift.plot.labels import write
from focalshift.plot.style import FAMILY, SMALL, TICK_LOOK, TICKS, styled, text_width, wrapped
from focalshift.plot.wording import printable
from focalshift.results.results import Results

Place = Axes | SubFigure | Figure | None
Key = Mapping[str, str | dict[str, Any]]

# A journal's two columns and one: 183 and 89 mm.
WIDE, NARROW = 7.2, 3.5
MARGIN, NOTE_LINE, KEY_LINE = 0.08, 0.11, 0.135
SWATCH = 0.08
LETTER = 0.14
UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None, "Creator": None}}


class Sheet:
    """A drawing with a `title` and a `caption`. `spare` is how much higher it is than its figure asked for."""

    title = caption = ""
    width = height = spare = 0.0
    savefig: Any
    _host: Any
    _corners: Transform
    _whole_height: float

    def panel(self, left: float, top: float, width: float, height: float, **properties: Any) -> Axes:
        if width <= 0 or height <= 0:
            raise FocalshiftError(
                f"{self.width:.1f} by {self.height:.1f} inches leave no room for {self.title!r} beside its labels. "
                "Give it a larger axes."
            )
        bounds = (*self._fractions(left, top + height), width / self.width, height / self._whole_height)
        return self._add_panel(bounds, properties)

    def within(self, left: float, top: float, right: float, bottom: float, **properties: Any) -> Axes:
        """The panel that these margins leave."""
        return self.panel(left, top, self.width - left - right, self.height - top - bottom, **properties)

    def write(self, left: float, top: float, text: str, **look: Any) -> Text:
        x, y = self._fractions(left, top)
        return write(self._host, x, y, text, transform=self._corners, **{"va": "top"} | look)

    def key(self, left: float, top: float, entries: Key, columns: int = 0) -> None:
        """A legend of colours, or of patches' properties; in as few rows as fit, unless `columns` says otherwise."""
        rows = -(-len(entries) // columns) if columns else key_rows(entries, self.width - left)
        for column in _key_columns(entries, rows):
            for row, name in enumerate(column):
                look, y = entries[name], top + KEY_LINE * row + SWATCH
                patch = Rectangle(self._fractions(left, y), SWATCH / self.width, SWATCH / self._whole_height)
                patch.set(transform=self._corners, clip_on=False, in_layout=False)
                self._host.add_artist(patch).set(**{"facecolor": look} if isinstance(look, str) else look)
                self.write(left + 1.5 * SWATCH, y - SWATCH / 2, name, va="center_baseline", size=TICKS)
            left += _column_width(column)

    def colour_bar(self, left: float, top: float, colours: ScalarMappable, label: str, ticks: dict[float, str]) -> None:
        axes = self.panel(left, top, 0.9, 0.07)
        low, high = colours.get_clim()
        steps = [low + (high - low) * step / 63 for step in range(64)]
        axes.imshow([steps], cmap=colours.cmap, vmin=low, vmax=high, extent=(low, high, 0, 1), aspect="auto")
        axes.set_xticks(list(ticks), list(ticks.values()), size=SMALL)
        bare(axes, "bottom")
        axes.spines[:].set_visible(False)
        self.write(left + 0.45, top - 0.03, label, ha="center", va="bottom", size=SMALL)

    def _add_panel(self, bounds: tuple[float, float, float, float], properties: dict[str, Any]) -> Axes:
        return self._host.add_axes(bounds, **properties)

    def _fractions(self, left: float, top: float) -> tuple[float, float]:
        return left / self.width, 1 - top / self._whole_height


class Page(Sheet, Figure):
    """A matplotlib Figure that saves with editable text and without a date."""

    def __init__(self, width: float, height: float, note: str = "") -> None:
        """The note, under the drawing, is what a reader must know even where it travels without its caption."""
        lines = wrapped(note, width - 2 * MARGIN, SMALL)
        self.width, self.height, self._whole_height = (
            width,
            height,
            height + NOTE_LINE * len(lines) + MARGIN * bool(note),
        )
        Figure.__init__(self, figsize=(width, self._whole_height))
        self._host, self._corners = self, self.transFigure
        for at, line in enumerate(lines):
            self.write(MARGIN, height + 0.02 + NOTE_LINE * at, line, size=SMALL, color=MUTED)

    def savefig(self, fname: Any, **options: Any) -> None:
        _save(self, fname, options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=130)
        return image.getvalue()


class Inset(Sheet):
    """The room of an axes or subfigure. Text keeps its size, and the panels take what is left."""

    def __init__(self, place: Axes | SubFigure | Figure) -> None:
        if isinstance(place, Axes):
            place.set_axis_off()
        self.width, self.height = size_of(place)
        self._host, self._whole_height = place, self.height
        self._corners = place.transAxes if isinstance(place, Axes) else place.transSubfigure

    def savefig(self, fname: Any, **options: Any) -> None:
        """The whole figure of which this is a part."""
        _save(self._host.figure.figure, fname, options)

    def _add_panel(self, bounds: tuple[float, float, float, float], properties: dict[str, Any]) -> Axes:
        axes = (self._host.inset_axes if isinstance(self._host, Axes) else self._host.add_axes)(bounds, **properties)
        axes.set_in_layout(False)
        # Ticks are made when the figure is drawn, which may be in the user's style.
        axes.tick_params(labelfontfamily=FAMILY, **TICK_LOOK)
        return axes


def _save(figure: Figure, fname: Any, options: dict[str, Any]) -> None:
    kind = options.get("format") or Path(fname if isinstance(fname, str | Path) else "").suffix[1:].lower()
    if kind in UNDATED:
        options.setdefault("metadata", UNDATED[kind])
    with styled():
        Figure.savefig(figure, fname, **options)


def size_of(place: Axes | SubFigure | Figure) -> tuple[float, float]:
    """Width and height in inches."""
    if not isinstance(place, Axes | SubFigure | Figure):
        raise FocalshiftError(f"ax is a {type(place).__name__}. Give one matplotlib Axes or SubFigure.")
    return place.bbox.width / place.figure.dpi, place.bbox.height / place.figure.dpi


def width_of(place: Place, wished: float) -> float:
    """How wide the sheet will be."""
    return wished if place is None else size_of(place)[0]


def key_rows(entries: Key, room: float) -> int:
    """The fewest rows in which a key fits."""
    fitting = (rows for rows in range(1, len(entries)) if sum(map(_column_width, _key_columns(entries, rows))) <= room)
    return next(fitting, max(len(entries), 1))


def _key_columns(entries: Key, rows: int) -> list[list[str]]:
    names = list(entries)
    return [names[start : start + rows] for start in range(0, len(names), rows)]


def _column_width(names: list[str]) -> float:
    return text_width(names, TICKS, "normal") + 3 * SWATCH


def new_sheet(
    results: Results, width: float, height: float, title: str, caption: str, place: Place = None, note: str = ""
) -> Sheet:
    """A page of this size, or else the place. The first 0.3 inches hold the title. The note ends the caption too."""
    sheet = Page(width, height, note) if place is None else Inset(place)
    simulated = results.record["simulated"]
    sheet.spare, sheet.title = sheet.height - height, printable(title)
    sheet.caption = " ".join(filter(None, ["Simulated cohort." * simulated, caption.strip(), note]))
    sheet.write(MARGIN, 0.07, sheet.title, size=8, weight="bold")
    if simulated:
        sheet.write(sheet.width - MARGIN, 0.08, "Simulated cohort", ha="right", size=SMALL, color=GAIN, weight="bold")
    return sheet


@styled()
def panels(layout: str, *, width: float = WIDE, height: float = WIDE, **ratios: Any) -> tuple[Page, dict[str, Axes]]:
    """A figure, and an axes for each letter of a layout such as "aa;bc". Pass each to a plot function as `ax`.

    `width_ratios` and `height_ratios` are matplotlib's.
    """
    page = Page(width, height)
    whole = {"left": 0, "right": 1, "bottom": 0, "top": 1, "wspace": 0, "hspace": 0}
    places = page.subplot_mosaic(layout, gridspec_kw=whole | ratios)
    for letter, axes in places.items():
        left, bottom, across, up = axes.get_position().bounds
        axes.set_position((left + LETTER / width, bottom, across - LETTER / width, up))
        axes.set_axis_off()
        page.write(left * width + 0.04, (1 - bottom - up) * height + 0.05, letter, size=10, weight="bold")
    return page, places
