"""Gain and loss of function: every event's m_sep, one event's shifts, and the checks on them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from focalshift.plot import colours, findings
from focalshift.plot.colours import CALLS, GREEN, GREY, INK, MUTED, PURPLE
from focalshift.plot.drawing import bare, boxes
from focalshift.plot.findings import VERDICTS
from focalshift.plot.labels import ELBOW, call_out, name_rows
from focalshift.plot.sheet import KEY_LINE, NARROW, WIDE, Place, Sheet, key_rows, new_sheet, width_of
from focalshift.plot.style import SMALL, styled, text_width
from focalshift.plot.wording import count, short, signed, stated
from focalshift.results.results import Results

ALL_NAMED, SOME_NAMED = 56, 40
METHODS = {
    "shift": ("Shift", colours.LOSS),
    "supervised_shift": ("Supervised shift", colours.PALE_LOSS),
    "svm_neighbourhood": ("SVM, neighbourhood", colours.GAIN),
    "svm_all_genes": ("SVM, all genes", colours.PALE_GAIN),
}
MOST_CHECKED = 12


@styled()
def shift_waterfall(results: Results, *, ax: Place = None) -> Sheet:
    """Every tested event from gain to loss (PARADIGM-SHIFT's Figure 5): by m_sep, or by all that expression says."""
    joined = "z" in findings.tested_events(results) and results.shift.z.notna().any()
    events = findings.events(results).assign(y=results.shift["z" if joined else "m_sep"]).dropna(subset="y")
    if events.empty:
        raise findings.NothingToDrawError("an event whose direction could be tested")
    events, called = events.assign(x=events.y.rank(method="first", ascending=False)), events.call.isin(colours.KINDS)
    width = width_of(ax, float(np.clip(1 + 0.125 * len(events), NARROW + 0.3, WIDE)))
    first = events.iloc[np.argsort(~called.to_numpy(), kind="stable")]
    named = first if len(events) <= ALL_NAMED else first.head(np.clip(called.sum(), SOME_NAMED // 2, SOME_NAMED))
    labels = [
        {"text": short(row.event), **({"weight": "bold"} if row.call in colours.KINDS else {"color": MUTED})}
        for row in named.itertuples()
    ]
    note = "The lack of a call does not show that an event is neutral."
    if events.y[~called].abs().max() > events.y[called].abs().min():
        note += " A longer bar may go without a call: " + (
            "its direction is uncertain." if joined else "each has its own null."
        )
    if untestable := len(results.shift) - len(events):
        note += f" Not drawn: {count(untestable, 'event')} whose direction could not be tested."
    measure = "m_sep, the t statistic of the shift between altered tumours and controls,"
    measure = "The evidence of the gene's targets and its own transcript, as a normal score," if joined else measure
    fdr = findings.settings_of(results, "shift")["call_fdr"]
    caption = f"{measure} for {count(len(events), 'event')}. Calls are made at q < {fdr:g}."
    shades = {name: colour for name, colour in (CALLS | {"acts": INK}).items() if (events.verdict == name).any()}
    key = {VERDICTS[name].capitalize(): colour for name, colour in shades.items()}
    top, below = (
        0.39 + KEY_LINE * key_rows(key, width - 0.55),
        text_width([label["text"] for label in labels], SMALL) + ELBOW,
    )
    sheet = new_sheet(results, width, top + below + 1.9, "Gain and loss of function", caption, ax, note)
    reach = 1.05 * max(events.y.abs().max(), 1)
    axes = sheet.within(0.55, top, 0.15, below + 0.08, xlim=(0.3, max(len(events), 8) + 0.7))
    axes.set_ylabel("Evidence of gain, z" if joined else "m_sep")
    axes.set_ylim(min(events.y.min(), 0) - 0.05 * reach, max(events.y.max(), 0) + 0.05 * reach)
    half = 0.4 if len(events) <= 200 else 0.5
    for name, colour in shades.items():
        rows = events[events.verdict == name]
        boxes(axes, rows.x - half, rows.x + half, 0, rows.y, colour, ec=colour, lw=0.3 * (name != "none"))
    axes.axhline(0, color=INK, linewidth=0.4)
    bare(axes, "left")
    call_out(axes, named.x, named.y.clip(upper=0), labels, "bottom")
    sheet.key(0.55, 0.32, key)
    return sheet


def compared_tumours(results: Results, event: pd.Series) -> pd.DataFrame:
    """The event's altered tumours and controls."""
    rows = results.shift_samples[results.shift_samples.event == event.event]
    if not (rows.group == "control").any():
        raise findings.NothingToDrawError(f"the controls of {event.event}: run score_shift with it in genes")
    return rows[rows.group != "excluded"].dropna(subset="shift")


def by_pathway(event: pd.Series) -> pd.Series:
    """The event with the shift's own call and test in place of those of all the evidence."""
    if pd.isna(event.m_sep):
        raise findings.NothingToDrawError(f"a shift, and {event.event} has none: its gene has no measured targets")
    return pd.Series(
        dict(event) | {name: event.get(f"{name}_pathway", event[name]) for name in ("call", "p_value", "q_value")}
    )


def headline(event: pd.Series) -> str:
    return f"{short(event.event)}, by its shift: {VERDICTS[event.call]}"


def unsettled(event: pd.Series) -> str:
    return f" Inference did not converge in {count(event.n_unconverged, 'tumour')}." if event.n_unconverged > 0 else ""


@styled()
def shift_distribution(results: Results, gene: str, *, ax: Place = None) -> Sheet:
    """The shifts of altered tumours and controls, with the null of m_sep inset (PARADIGM-SHIFT's Figure 3B).

    `gene` may be the name of an event, such as EGFR:amp.
    """
    event = by_pathway(findings.event_of(results, gene))
    tumours, colour = compared_tumours(results, event), CALLS[event.call]
    altered, controls = (tumours["shift"][tumours.group == group] for group in ("altered", "control"))
    nulls = "random neighbourhoods" if results.model("shift") == "paper" else "other regulators' targets"
    note = (
        f"m_sep = {signed(event.m_sep)}, {stated('p', event.p_value)}, {stated('q', event.q_value)}.{unsettled(event)}"
    )
    caption = f"The shift in {count(len(altered), 'altered tumour')} and {count(len(controls), 'control')}, before any "
    caption += f"adjustment for covariates. Inset: the event's m_sep (line) among those of {nulls}."
    sheet = new_sheet(results, NARROW + 0.3, 2.75, headline(event), caption, ax, note)
    axes = sheet.within(0.5, 0.35, 0.15, 0.4, xlabel="Shift (targets run against regulators run)", ylabel="Density")
    edges = np.histogram_bin_edges(tumours["shift"], int(np.clip(2 * np.sqrt(len(altered)), 14, 40)))
    densities = [np.histogram(values, edges, density=True)[0] for values in (altered, controls)]
    axes.stairs(densities[0], edges, fill=True, color=colour, alpha=0.75, linewidth=0)
    axes.stairs(densities[1], edges, color=INK, linewidth=0.9)
    tallest = np.max(densities)
    axes.locator_params("y", nbins=5)
    axes.set_yticks([tick for tick in axes.get_yticks() if tick <= 1.1 * tallest])
    axes.set_ylim(0, 1.75 * tallest)
    axes.spines["left"].set_bounds(0, 1.1 * tallest)
    axes.yaxis.set_label_coords(-0.32 / (sheet.width - 0.65), 0.3)
    key = {f"Altered ({len(altered):,})": {"facecolor": colour, "alpha": 0.75}}
    sheet.key(0.55, 0.42, key | {f"Controls ({len(controls):,})": {"facecolor": "white", "edgecolor": INK}}, 1)
    _null(
        sheet.panel(sheet.width - 1.55, 0.42, 1.35, 0.4 + sheet.spare / 3),
        results.shift_null[results.shift_null.event == event.event],
        event,
        nulls,
    )
    return sheet


def _null(axes: Axes, null: pd.DataFrame, event: pd.Series, nulls: str) -> None:
    axes.stairs(null["count"], [*null.low, null.high.iloc[-1]], fill=True, color=GREY, linewidth=0)
    axes.axvline(event.m_sep, color=colours.KINDS.get(event.call, INK), linewidth=1.2)
    axes.set_xlabel(f"m_sep of {nulls}", size=SMALL, labelpad=1)
    axes.tick_params(labelsize=SMALL)
    axes.locator_params("x", nbins=5)
    bare(axes, "bottom")


@styled()
def cross_validation(results: Results, *, ax: Place = None) -> Sheet:
    """How well the shift, its supervised form and two SVMs tell held-out altered tumours from controls."""
    table = findings.need(results, "shift_validation")
    events = pd.Index(table.event.unique()[:MOST_CHECKED])
    names = [short(event) for event in events]
    caption = "Mean area under the ROC curve in five held-out folds, with its standard deviation. Chance is 0.5."
    left, height = text_width(names) + 0.2, 0.36 * len(events)
    sheet = new_sheet(results, left + NARROW, height + 1.1, "Cross-validation", caption, ax)
    axes = sheet.within(left, 0.65, 0.2, 0.45, xlim=(0, 1), ylim=(len(events) - 0.5, -0.5), xlabel="AUROC")
    methods = {method: look for method, look in METHODS.items() if (table.method == method).any()}
    for place, (method, (_, colour)) in enumerate(methods.items()):
        rows = table[(table.method == method) & table.event.isin(events)]
        y = events.get_indexer(rows.event) + 0.2 * (place - (len(methods) - 1) / 2)
        axes.barh(y, rows.auroc, 0.19, xerr=rows.auroc_sd, color=colour, error_kw={"lw": 0.5, "ecolor": INK})
    axes.axvline(0.5, color=INK, linewidth=0.5, dashes=(4, 3))
    bare(axes, "bottom")
    name_rows(axes, names)
    sheet.key(left, 0.32, dict(methods.values()), 2)
    return sheet


@styled()
def neighbourhood_sweep(results: Results, *, ax: Place = None) -> Sheet:
    """Each event's unadjusted m_sep as its neighbourhood widens."""
    table = findings.need(results, "shift_sweep")
    steps = list(table.k.unique())
    palette = [colours.GAIN, colours.LOSS, GREEN, PURPLE, INK, GREY]
    events = table.dropna(subset="crude_m_sep").event.unique()[: len(palette)]
    if not len(events):
        raise findings.NothingToDrawError("an event that could be tested in the sweep over k")
    caption = "Unadjusted m_sep of the strongest events when a neighbour may lie k proteins from the gene. "
    caption += "A missing point could not be tested."
    margin = text_width([short(event) for event in events], SMALL) + ELBOW + 0.1
    sheet = new_sheet(results, NARROW + margin, 2.5, "Size of the neighbourhood", caption, ax)
    axes = sheet.within(0.55, 0.35, margin + 0.05, 0.45, xlabel="k", ylabel="Unadjusted m_sep")
    axes.axhline(0, color=GREY, linewidth=0.4)
    ends = []
    for event, colour in zip(events, palette, strict=False):
        values = table[table.event == event].set_index("k").crude_m_sep.reindex(steps).reset_index(drop=True)
        axes.plot(values.index, values, "o-", color=colour, markersize=3)
        ends.append((values.dropna().index[-1], values.dropna().iloc[-1], {"text": short(event), "color": colour}))
    axes.set_xticks(range(len(steps)), steps)
    axes.set(xlim=(-0.2, len(steps) - 0.8), ylim=axes.get_ylim())
    x, y, labels = zip(*ends, strict=True)
    call_out(axes, x, y, labels, "right")
    return sheet
