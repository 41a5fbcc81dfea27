"""Genes by tumours, with the tumours' burden above and their clinical columns below."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from focalshift.cohort.alterations import MUTATION
from focalshift.cohort.coverage import Assay
from focalshift.plot import colours, findings
from focalshift.plot.colours import GREY, MUTED, PALE
from focalshift.plot.drawing import bare, boxes, inches
from focalshift.plot.figures.drivers import HEADINGS, ROW, SHARES, significance, significance_line
from focalshift.plot.figures.tracks import Columns, categories, columns_of, palette
from focalshift.plot.labels import name_rows, side_column, spread, write
from focalshift.plot.sheet import KEY_LINE, WIDE, Place, Sheet, key_rows, new_sheet, width_of
from focalshift.plot.style import SMALL, TICKS, styled, text_width
from focalshift.plot.wording import count, percent, short
from focalshift.results.results import Results

# Half the height of a cell, and of each assay's bar in it.
HALF = 0.42
HALF_OF_ASSAY = {"copy_number": HALF, "fusions": 0.31, "mutations": 0.2}
# With more tumours than this, the columns touch; with more than NAMED, they have no names.
APART, NAMED = 130, 50
MOST_PEAKS = 6
BURDEN, TRACK, SHARE = 0.32, 0.115, 0.4
BACKGROUNDS: dict[str, dict[str, Any]] = {
    "None found": {"facecolor": PALE},
    "Partly assayed": {"facecolor": colours.BAND, "edgecolor": PALE, "linewidth": 0.3},
    "Not assayed": {"facecolor": "white", "edgecolor": GREY, "linewidth": 0.3},
}
BLOCKS = ["Both assays", "No copy number", "Not sequenced", "Fusions only"]


@styled()
def oncoprint(
    results: Results,
    genes: Sequence[str] | None = None,
    *,
    most: int = 25,
    tracks: Columns | None = None,
    groups: str | pd.Series | None = None,
    burden: bool = True,
    ax: Place = None,
) -> Sheet:
    """Genes by tumours: by default the leading genes, and the strongest peaks whose target is uncertain.

    `tracks` are drawn under the genes, and `groups` sets the tumours apart. Each names columns of the sample sheet,
    or is a table indexed by tumour. `genes` may name peaks, such as "11q13.3 gain".
    """
    findings.need(results, "alterations")
    names, ranked = _rows(results, genes, most)
    altered = findings.strongest(findings.alterations_of(results, names))
    group = None if groups is None else categories(columns_of(results, groups).iloc[:, 0])
    tumours = _columns(results, altered, names, group)
    shown = {short(str(name)): categories(values) for name, values in columns_of(results, tracks).items()}
    shares, behind = _shares(results, altered, names), _assayed(results, names, tumours.index)
    looks = {state: colour for state, colour in colours.ONCOPRINT.items() if (altered.shown_as == state).any()}
    keys: dict[str, Any] = {"": {state.capitalize(): colour for state, colour in looks.items()}}
    keys[""] |= {name: look for level, (name, look) in enumerate(BACKGROUNDS.items()) if (behind == level).any()}
    keys |= {name: palette(values, at) for at, (name, values) in enumerate(shown.items())}

    burden, width = burden and "mutations" in shares, width_of(ax, WIDE)
    labels = [short(name) for name in tumours.index] if len(tumours) <= NAMED * width / WIDE else []
    left, right = text_width([*map(short, names), *shown, "Mutations"]) + 0.18, SHARE * len(shares) + 0.1
    lines = [key_rows(key, width - left) for key in keys.values()]
    top = 0.58 + (BURDEN + 0.05) * burden
    below = (TRACK * len(shown) + 0.05) + text_width(labels, SMALL) + 0.1 + KEY_LINE * sum(lines) + 0.05
    caption = f"Alterations in {count(len(tumours), 'tumour')}, one a column. "
    caption += _explained(names, results, burden)
    note = SHARES if ranked is None else f"{SHARES} {significance(results, ranked)}"
    sheet = new_sheet(results, WIDE, top + ROW * len(names) + below, "Alterations in each tumour", caption, ax, note)

    axes = sheet.within(left, top, right, below, xlim=(0, 1), ylim=(len(names) - 0.5, -0.5))
    bare(axes)
    peak = pd.Index(names).isin(findings.uncertain_peaks(results)["name"])
    for style, own in ("italic", ~peak), ("normal", peak):
        name_rows(axes, np.where(own, [short(name) for name in names], ""), style=style)
    _cells(axes, altered, behind, tumours, names)
    for place, assay in enumerate(shares, 1):
        heading = HEADINGS[assay].replace(" ", "\n")
        side_column(axes, SHARE * place, heading, [percent(share) for share in shares[assay]])
    if ranked is not None:
        significance_line(axes, ranked, len(names))
    _headings(sheet, left, width - left - right, tumours)
    if burden:
        _burden(sheet.panel(left, 0.58, width - left - right, BURDEN, xlim=(0, 1)), results, tumours)
    y = sheet.height - below + 0.05
    if shown:
        _tracks(sheet.panel(left, y, width - left - right, TRACK * len(shown), xlim=(0, 1)), shown, keys, tumours)
    upright = {"size": SMALL, "rotation": 90, "ha": "right", "va": "center"}
    for label, x in zip(labels, (tumours.left + tumours.right) / 2, strict=False):
        sheet.write(left + x * (width - left - right), y + TRACK * len(shown), label, **upright)
    y = sheet.height - KEY_LINE * sum(lines) - 0.05
    for (name, key), rows in zip(keys.items(), lines, strict=True):
        sheet.write(left - 0.05, y + 0.005, name, ha="right", size=TICKS, color=MUTED)
        sheet.key(left, y, key)
        y += KEY_LINE * rows
    return sheet


def _rows(results: Results, genes: Sequence[str] | None, most: int) -> tuple[list[str], pd.DataFrame | None]:
    """The names, and the ranking's rows if they are its own. Peaks stand between significant genes and the rest."""
    peaks = list(findings.uncertain_peaks(results)["name"])
    if genes is not None:
        typed = [genes] if isinstance(genes, str) else genes
        names, ranked = [name if name in peaks else findings.locus_of(results, name).name for name in typed], None
    elif "drivers" in results.tables:
        ranked = findings.leading(results, 10 - len(peaks), most)
        passing = len(findings.significant(results))
        names = [*ranked.gene[:passing], *peaks[: min(MOST_PEAKS, most // 4)], *ranked.gene[passing:]]
    else:
        names, ranked = findings.commonest_drivers(results)[:most], None
    if not names:
        raise findings.NothingToDrawError("at least one gene")
    return list(dict.fromkeys(names)), ranked


def _explained(names: list[str], results: Results, burden: bool) -> str:
    text = "A mutation fills the middle of a cell, and a change of copy number all of it. "
    if findings.has_calls(results):
        text += "Only alterations that are called drivers have their kind's colour. "
    if findings.uncertain_peaks(results)["name"].isin(names).any():
        text += "A row named by a band is a significant peak whose target is uncertain. "
    return text + "The bar on top counts each tumour's mutations." * burden


def _columns(results: Results, altered: pd.DataFrame, names: list[str], group: pd.Series | None) -> pd.DataFrame:
    """Each tumour's heading and edges, sorted so that the first gene's carriers come first, then the second's."""
    had = results.coverage.tumours
    samples = had("mutations").union(had("copy_number")).union(had("fusions"))
    weight = np.zeros((len(names), len(samples)))
    worth = (1 + (altered.assay == "mutations")) * np.where(altered.shown_as == altered.state, 4, 1)
    np.add.at(weight, (pd.Index(names).get_indexer(altered.gene), samples.get_indexer(altered["sample"])), worth)
    lacks = 2 * ~findings.among(samples, had("mutations")) + ~findings.among(samples, had("copy_number"))
    block = pd.Categorical.from_codes(lacks, BLOCKS) if group is None else group.reindex(samples).array
    order = np.lexsort([*-weight[::-1], *-np.digitize(weight, [1, 4])[::-1], lacks, block.codes])
    # Beside tumours with both assays, the others say half as much and get half the width.
    width = np.where((lacks[order] > 0) & (lacks.min() == 0) & (len(samples) > NAMED), 0.5, 1)
    right = np.cumsum(width + 0.012 * width.sum() * (np.diff(block.codes[order], prepend=block.codes.min()) > 0))
    left = right - width * (0.85 if len(samples) <= APART else 1)
    return pd.DataFrame({"block": block[order], "left": left / right[-1], "right": right / right[-1]}, samples[order])


def _shares(results: Results, altered: pd.DataFrame, names: list[str]) -> dict[Assay, pd.Series]:
    """For each assay and row, the share that is altered of the tumours assayed, or NaN if none was."""
    totals = {assay: findings.n_assayed(results, assay, names) for assay in findings.assays(results)}
    return {
        assay: altered.gene[altered.assay == assay].value_counts().reindex(names, fill_value=0) / total.where(total > 0)
        for assay, total in totals.items()
    }


def _assayed(results: Results, names: list[str], tumours: pd.Index) -> np.ndarray:
    """Rows by tumours, the place in BACKGROUNDS. Where there is another assay, the lack of fusions does not count."""
    assays: list[Assay] = [assay for assay in findings.assays(results) if assay != "fusions"] or ["fusions"]
    looked = np.array([findings.assayed(results, assay, names, tumours) for assay in assays])
    return np.where(
        (looked == looked.any(axis=2, keepdims=True)).all(axis=0) & looked.any(axis=0), 0, 2 - looked.any(axis=0)
    )


def _draw(axes: Axes, cells: pd.DataFrame, half: float, colour: str, **look: Any) -> None:
    """Cells with `left`, `right` and `row`. Those that touch are joined."""
    if len(cells):
        left, right, row = cells.sort_values(["row", "left"])[["left", "right", "row"]].to_numpy(float).T
        opens = np.append(True, (np.diff(row) != 0) | (left[1:] - right[:-1] > 1e-9))
        boxes(axes, left[opens], right[np.roll(opens, -1)], row[opens] - half, row[opens] + half, colour, **look)


def _cells(axes: Axes, altered: pd.DataFrame, behind: np.ndarray, tumours: pd.DataFrame, names: list[str]) -> None:
    # Around narrow cells an outline would look like an alteration.
    outline = {} if len(tumours) <= NAMED else {"linewidth": 0}
    for level, look in enumerate(BACKGROUNDS.values()):
        row, column = np.nonzero(behind == level)
        _draw(axes, tumours.iloc[column].assign(row=row), HALF, PALE, **look | outline)
    cells = altered.join(tumours, on="sample").assign(row=pd.Index(names).get_indexer(altered.gene))
    for (assay, shown_as), rows in cells.groupby(["assay", "shown_as"]):
        _draw(
            axes,
            rows,
            HALF_OF_ASSAY[assay],
            colours.ONCOPRINT[shown_as],
            zorder=2 - HALF_OF_ASSAY[assay],
            gid=f"{assay} {shown_as}",
        )


def _headings(sheet: Sheet, left: float, width: float, tumours: pd.DataFrame) -> None:
    blocks = tumours.groupby("block", observed=True)
    if blocks.ngroups == 1 and tumours.block.iloc[0] in BLOCKS:
        sheet.write(left + width / 2, 0.44, count(len(tumours), "tumour"), ha="center", size=SMALL, color=MUTED)
        return
    # Names share the width evenly when they would not all fit.
    room = int(18 * width / blocks.ngroups)
    headings = [f"{short(name, max(room, 4))}\n({size:,})" for name, size in blocks.size().items()]
    sizes = [(text_width(heading.split("\n"), SMALL, "normal") + 0.06) / width for heading in headings]
    middles = ((blocks.left.min() + blocks.right.max()) / 2).to_numpy()
    placed = spread(middles, sizes)
    for heading, x in zip(headings, placed, strict=True):
        sheet.write(left + x * width, 0.5, heading, ha="center", va="bottom", size=SMALL, color=MUTED)
    axes = sheet.panel(left, 0.51, width, 0.06, xlim=(0, 1), ylim=(0, 1))
    axes.plot([placed, middles], [1, 0], color=GREY, linewidth=0.4, clip_on=False)
    axes.set_axis_off()


def _burden(axes: Axes, results: Results, tumours: pd.DataFrame) -> None:
    """The scale stops short of the hypermutated, which would flatten the rest."""
    burden = results.alterations["sample"][results.alterations.kind == MUTATION].value_counts()
    reach = max(float(f"{np.quantile([0, *burden], 0.98):.2g}") // 1, 1)
    bars = tumours.join(burden.rename("mutations"), how="inner")
    boxes(axes, bars.left, bars.right, 0, bars.mutations.clip(upper=reach), MUTED)
    axes.set_ylim(0, reach)
    bare(axes, "left")
    axes.set_yticks([reach], [f"{'≥' * bool((burden > reach).any())}{reach:,.0f}"], size=SMALL)
    left = -0.05 / inches(axes)[0]
    write(axes, left, 0.05, "Mutations", transform=axes.transAxes, ha="right", size=SMALL, color=MUTED)


def _tracks(axes: Axes, shown: dict[str, pd.Series], keys: dict[str, Any], tumours: pd.DataFrame) -> None:
    axes.set_ylim(len(shown) - 0.5, -0.5)
    bare(axes)
    name_rows(axes, list(shown), size=TICKS)
    for row, (name, values) in enumerate(shown.items()):
        for level, cells in tumours.assign(row=row).groupby(values.reindex(tumours.index), observed=True):
            _draw(axes, cells, HALF, keys[name][level])
