"""Pairs, groups, outcome and pathways."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from focalshift.associations.columns import PATHWAY_PREFIX
from focalshift.associations.stats.kaplan_meier import kaplan_meier
from focalshift.drivers.settings import SIGNIFICANT
from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.plot.colours import BAND, GAIN, GREY, INK, LOSS, MUTED, diverging
from focalshift.plot.drawing import bare, boxes
from focalshift.plot.findings import NothingToDrawError, has, settings_of
from focalshift.plot.labels import name_columns, name_rows, side_column
from focalshift.plot.sheet import NARROW, Place, Sheet, new_sheet
from focalshift.plot.style import SMALL, TICKS, styled, text_width
from focalshift.plot.wording import chance, percent, short, stated
from focalshift.results.results import Results

AS_GENES = {"pathway": "gene", "pathway_a": "gene_a", "pathway_b": "gene_b"}
NEEDS = {"pairs": "two drivers in enough tumours", "groups": "--by", "survival": "--survival"}
STRONGEST, ROW = 4, 0.14


@styled()
def pair_matrix(
    results: Results, genes: list[str] | None = None, *, most: int = 20, pathways: bool = False, ax: Place = None
) -> Sheet:
    """Exclusivity and co-occurrence of `genes`; by default those in significant pairs, and then the commonest."""
    pairs = _table(results, "pairs", pathways)
    sides = [pairs.assign(gene=pairs[f"gene_{side}"], n=pairs[f"n_{side}"]) for side in "ab"]
    each = pd.concat(sides).groupby("gene").agg(n=("n", "max"), q=("q_value", "min"))
    each = each.assign(q=each.q.clip(upper=SIGNIFICANT)).sort_values(["q", "n"], ascending=[True, False])
    usual = each.head(most).sort_values("n", ascending=False, kind="stable").index
    names = usual if genes is None else pd.Index([_tested(gene, each.index) for gene in genes]).unique()
    if len(names) < 2:
        raise NothingToDrawError("two genes")
    a, b = names.get_indexer(pairs.gene_a), names.get_indexer(pairs.gene_b)
    shown, n = (a >= 0) & (b >= 0), len(names) - 1
    pairs, row, column = pairs[shown], np.maximum(a, b)[shown] - 1, np.minimum(a, b)[shown]
    strength = np.minimum(-np.log10(pairs.q_value), STRONGEST) * np.where(pairs.relation == "together", 1, -1)
    caption = (
        "Pairs altered together (orange) or apart (blue) more than the tumours' burden explains. "
        f"A dot marks q < {SIGNIFICANT}; grey pairs were not tested."
    )
    margin = 0.2 + text_width(map(short, names), TICKS)
    sheet = new_sheet(results, NARROW, NARROW + 0.15, "Exclusivity and co-occurrence", caption, ax)
    axes = sheet.within(margin, 0.35 if n > 3 else 0.8, 0.1, margin, xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5))
    values, colours = np.full((n, n), np.nan), diverging(STRONGEST * 1.3)
    values[row, column] = strength
    y, x = np.tril_indices(n)
    shades, shade = np.unique(colours.to_rgba(values[y, x]), axis=0, return_inverse=True)
    for at, face in enumerate(shades):
        own_x, own_y = x[shade.ravel() == at], y[shade.ravel() == at]
        boxes(axes, own_x - 0.5, own_x + 0.5, own_y - 0.5, own_y + 0.5, face, edgecolor="white", linewidth=0.5)
    for dark, colour in ((True, "white"), (False, INK)):
        marked = ((pairs.q_value < SIGNIFICANT) & ((strength.abs() > 2.5) == dark)).to_numpy()
        axes.scatter(column[marked], row[marked], s=5, c=colour, linewidths=0)
    size = min(TICKS, 60 * min(sheet.width - margin, sheet.height - margin - 0.3) / n)
    style: dict[str, Any] = {"size": size, "style": "normal" if pathways else "italic"}
    bare(axes)
    name_rows(axes, map(short, names[1:]), **style)
    name_columns(axes, map(short, names[:-1]), **style)
    ticks = {-STRONGEST: f"{10**-STRONGEST:g}", 0.0: "1", STRONGEST: f"{10**-STRONGEST:g}"}
    sheet.colour_bar(sheet.width - 1.15, 0.5, colours, "exclusive     q     together", ticks)
    return sheet


@styled()
def forest_plot(
    results: Results,
    of: str | None = None,
    *,
    group: str | None = None,
    most: int = 15,
    pathways: bool = False,
    ax: Place = None,
) -> Sheet:
    """Odds ratios in a `group` of the column `of`, or hazard ratios if `of` is survival. By default, the strongest."""
    if of == "survival" or (of is None and not has(results, "groups")):
        rows, ratio, title = _table(results, "survival", pathways), "hazard_ratio", "Outcome"
        counts = rows.events_altered.astype(str) + "/" + rows.n_altered.astype(str)
        heading, sides = "Events", ("better", "worse")
    else:
        rows, ratio = _table(results, "groups", pathways), "odds_ratio"
        rows = rows[rows.column == (of := _tested(of or rows.column.iloc[0], rows.column))]
        rows = rows[rows.group == (group := _tested(rows.group.iloc[0] if group is None else str(group), rows.group))]
        counts = rows.frequency.map(percent) + " / " + rows.frequency_rest.map(percent)
        title, heading, sides = f"{short(of)}: {short(group)} against the rest", "Group / rest", ("rarer", "commoner")
    name, tested = ratio.replace("_", " ").capitalize(), len(rows)
    rows = rows.assign(counts=counts).head(most).sort_values(ratio, ascending=False, kind="stable")
    caption = f"{name}s with 95% intervals, for the {len(rows)} smallest p-values of {tested:,}. "
    caption += f"Colour marks q < {SIGNIFICANT}."
    sheet = new_sheet(results, NARROW, 0.9 + ROW * max(len(rows), 3), title, caption, ax)
    axes, y = _rows(sheet, rows.gene, 1.25, italic=not pathways), np.arange(len(rows))
    low, high = rows[f"{ratio}_low"], rows[f"{ratio}_high"]
    colours = np.where(rows.q_value < SIGNIFICANT, np.where(rows[ratio] > 1, GAIN, LOSS), MUTED).tolist()
    axes.axvline(1, color=GREY, linewidth=0.5)
    axes.hlines(y, low, high, colours)
    axes.scatter(rows[ratio], y, s=10, c=colours, marker="s", linewidths=0, zorder=3)
    limits = min(low.min(), 0.5) / 1.2, max(high.max(), 2) * 1.2
    axes.set(xscale="log", xlim=limits, xlabel=f"{name} ({sides[0]} < 1 < {sides[1]})")
    span = limits[1] / limits[0]
    multiples = (1, 2, 5) if span < 40 else (1, 3) if span < 300 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=multiples, numticks=6))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    side_column(axes, 0.64, heading, rows.counts)
    side_column(axes, 1.12, "q", rows.q_value.map(chance))
    return sheet


@styled()
def survival_curves(results: Results, gene: str | None = None, *, pathways: bool = False, ax: Place = None) -> Sheet:
    """Kaplan-Meier curves of the tumours with and without a gene or pathway altered; by default the strongest."""
    tests = _table(results, "survival", pathways)
    test = tests.set_index("gene").loc[gene := _tested(gene or tests.gene.iloc[0], tests.gene)]
    samples = results.survival_samples
    status = samples[PATHWAY_PREFIX * pathways + gene]
    caption = "Kaplan-Meier curves with 95% intervals; ticks mark censoring. The hazard ratio is the Cox model's"
    caption += f", adjusted for {test.adjusted_for}." if test.adjusted_for else "."
    sheet = new_sheet(results, NARROW, 2.9, f"Outcome by {short(gene)}{' pathway' * pathways}", caption, ax)
    last = samples.time[status.notna()].max() or 1
    axes = sheet.within(0.72, 0.45, 0.15, 0.8, xlim=(0, last * 1.02), ylim=(0, 1.02), ylabel="Without the event")
    ticks = [tick for tick in MaxNLocator(5, steps=[1, 2, 2.5, 5, 6, 10]).tick_values(0, last) if tick <= last]
    axes.set(xticks=ticks, xlabel=short(settings_of(results, "associations")["survival"][0], 40))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    below: dict[str, Any] = {
        "xycoords": ("data", "axes fraction"),
        "textcoords": "offset points",
        "size": SMALL,
        "va": "top",
    }
    axes.annotate("At risk", (0, 0), (-14, -24), ha="right", color=MUTED, **below)
    for line, (label, value, colour) in enumerate([("Altered", 1, GAIN), ("Not altered", 0, MUTED)]):
        time, event = samples.time[status == value].to_numpy(), samples.event[status == value].to_numpy() == 1
        curve = kaplan_meier(time, event)
        curve = pd.concat([curve, curve.tail(1).assign(time=time.max())])
        axes.fill_between(curve.time, curve.low, curve.high, step="post", color=colour, alpha=0.15, linewidth=0)
        axes.step(curve.time, curve.survival, where="post", color=colour, linewidth=1)
        censored = np.unique(time[~event])
        heights = curve.survival.to_numpy()[np.searchsorted(curve.time, censored, side="right") - 1]
        axes.plot(censored, heights, "|", color=colour, markersize=2.5, markeredgewidth=0.4)
        down = -34 - 9 * line
        axes.annotate(label, (0, 0), (-14, down), ha="right", color=colour, **below)
        for tick in ticks:
            axes.annotate(f"{(time >= tick).sum():,}", (tick, 0), (0, down), ha="center", color=colour, **below)
    interval = f"{test.hazard_ratio:.2f} ({test.hazard_ratio_low:.2f} to {test.hazard_ratio_high:.2f})"
    sheet.write(0.72, 0.3, f"Hazard ratio {interval}, {stated('q', test.q_value)}", size=SMALL)
    return sheet


@styled()
def pathway_frequencies(results: Results, *, most: int = 20, ax: Place = None) -> Sheet:
    """The share of tumours altered in each pathway."""
    if not has(results, "pathways") or not results.pathways.n_altered.any():
        raise NothingToDrawError("a pathway with an alteration")
    rows = results.pathways.dropna(subset="frequency").head(most)
    caption = "The share of assayed tumours with an alteration in each pathway, with 95% intervals."
    sheet = new_sheet(results, NARROW, 0.9 + ROW * max(len(rows), 3), "Altered pathways", caption, ax)
    axes, y = _rows(sheet, rows.pathway, 1.35, italic=False), np.arange(len(rows))
    boxes(axes, np.zeros(len(y)), rows.frequency, y - 0.325, y + 0.325, GREY)
    axes.hlines(y, rows.frequency_low, rows.frequency_high, INK, linewidth=0.6)
    axes.set(xlim=(0, 1), xlabel="Tumours altered")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    side_column(axes, 0.58, "Tumours", rows.n_altered.astype(str) + "/" + rows.n_assayed.astype(str))
    side_column(axes, 1.24, "Genes assayed", rows.n_genes_assayed.astype(str) + "/" + rows.n_genes.astype(str))
    return sheet


def _table(results: Results, name: str, pathways: bool) -> pd.DataFrame:
    if not has(results, own := "pathway_" * pathways + name):
        raise NothingToDrawError(f"a result of associate with {NEEDS[name]}, in which something could be tested")
    return results.tables[own].rename(columns=AS_GENES)


def _tested(name: str, tested: pd.Series | pd.Index) -> str:
    names = list(tested.unique())
    if name in names:
        return name
    for other in names:
        if other.casefold() == name.casefold():
            return other
    hint = did_you_mean(name, names) or f" Choose from {', '.join(names[:10])}."
    raise FocalshiftError(f"{name!r} was not tested.{hint}")


def _rows(sheet: Sheet, names: pd.Series, right: float, *, italic: bool) -> Axes:
    """A panel with a banded row for each name, and room for columns of text on its right."""
    labels = [short(name, 18) for name in names]
    axes = sheet.within(0.2 + text_width(labels, TICKS), 0.48, right, 0.42, ylim=(len(names) - 0.5, -0.5))
    bare(axes, "bottom")
    name_rows(axes, labels, size=TICKS, style="italic" if italic else "normal")
    banded = np.arange(0, len(names), 2)
    boxes(axes, 0, 1, banded - 0.5, banded + 0.5, BAND, transform=axes.get_yaxis_transform(), zorder=0)
    return axes
