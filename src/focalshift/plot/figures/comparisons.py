"""The results against chance, against other tools, and against scores from sequence."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from focalshift.drivers.settings import SIGNIFICANT
from focalshift.plot import colours, findings
from focalshift.plot.colours import GAIN, GREEN, GREY, INK, LOSS, MUTED
from focalshift.plot.drawing import bare
from focalshift.plot.labels import call_out, name_rows, write
from focalshift.plot.sheet import NARROW, WIDE, Place, Sheet, new_sheet, width_of
from focalshift.plot.style import SMALL, styled, text_width
from focalshift.plot.wording import SMALLEST_SHOWN, chance, count, short, signed
from focalshift.results.results import Results

MINUS_LOG = "\N{MINUS SIGN}log10"
TESTS = {"p_missense": "Missense", "p_truncating": "Truncating", "p_hotspot": "Hotspots"}
HIGHEST = 16
NAMED = 5
PEER_ROWS = 30
PEAKS_AGREE = "A peak is named by its best ranked gene, and agrees only with a peak that is called here. "
PRESELECTED = " A whole run tests the shift only in leading genes, which are no random sample."
IMPACT = {
    "absolute_shift": "Absolute shift",
    "sift": "SIFT (reversed)",
    "polyphen": "PolyPhen",
    "mutation_assessor": "MutationAssessor",
    "condel": "Condel",
}


def _minus_log(values: pd.Series, floor: float) -> np.ndarray:
    return -np.log10(values.clip(lower=floor).to_numpy())


@styled()
def qq_plot(results: Results, *, ax: Place = None) -> Sheet:
    """The p-values of the mutation tests and of the shift, against those of chance."""
    tests, drivers = {}, results.tables.get("drivers", pd.DataFrame())
    sequenced = int((results.coverage.n_assayed("mutations", results.cohort_genes.gene) > 0).sum())
    for column, name in TESTS.items():
        if column in drivers and drivers[column].notna().any():
            tests[name] = drivers[column].set_axis(drivers.gene).dropna(), sequenced, "gene"
    if findings.has(results, "shift") and len(p := results.shift.set_index("event").p_value.dropna()):
        tests["Shift"] = p, len(p), "event"
    if not tests:
        raise findings.NothingToDrawError("p-values: mutations ranked by the default model, or a tested shift")
    caption = (
        "Observed against expected p-values. Points follow the diagonal where a test is calibrated and nothing is "
    )
    caption += f"selected, and fall below it where counts are small. Triangles lie beyond 1e-{HIGHEST}."
    caption += " Sequenced genes without a mutation count as p = 1." * (next(iter(tests)) != "Shift")
    caption += PRESELECTED * ("Shift" in tests and "drivers" in results.tables)
    columns = min(len(tests), 2 if len(tests) == 4 else 3, max(int(width_of(ax, WIDE) / 1.7), 1))
    step = WIDE / 3 if len(tests) == 3 else 2.75
    rows = -(-len(tests) // columns)
    sheet = new_sheet(results, max(columns * step, NARROW), 2.0 * rows + 0.35, "Calibration of the tests", caption, ax)
    step, drop = sheet.width / columns, (sheet.height - 0.35) / rows
    for place, (name, (p_values, total, noun)) in enumerate(tests.items()):
        left, top = 0.45 + step * (place % columns), 0.52 + drop * (place // columns)
        axes = sheet.panel(
            left, top, step - 1.2, drop - 0.65, xlabel=f"Expected {MINUS_LOG} p", ylabel=f"Observed {MINUS_LOG} p"
        )
        sheet.write(left, top - 0.17, f"{name}, {count(total, noun)}")
        _quantiles(axes, p_values.sort_values(kind="stable").head(total), total)
    return sheet


def _quantiles(axes: Axes, p_values: pd.Series, total: int) -> None:
    x, y = -np.log10((np.arange(len(p_values)) + 0.5) / total), _minus_log(p_values, 10.0**-HIGHEST)
    # Points that would hide each other are drawn once.
    visible = np.flatnonzero(np.diff([x // 0.03, y // 0.03], prepend=np.nan).any(axis=0))
    for beyond, marker in (False, "o"), (True, "^"):
        chosen = visible[(y[visible] >= HIGHEST) == beyond]
        axes.plot(x[chosen], y[chosen], marker, color=INK, markersize=2 + beyond, mew=0, clip_on=False)
    axes.plot([0, 1.05 * x[0]], [0, 1.05 * x[0]], color=GAIN, linewidth=0.6)
    axes.set(xlim=(0, 1.05 * x[0]), ylim=(0, 1.05 * max(x[0], y[0])))
    axes.locator_params(nbins=5)
    standing_out = p_values.index[:NAMED][y[:NAMED] > x[:NAMED] + 1]
    call_out(axes, x, y, [{"text": short(name, 12)} for name in standing_out], "right")


def _peer(results: Results, tool: str | None, among: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    tools = list(among.tool.unique())
    if not tools or tool not in (*tools, None):
        known = ", ".join(results.agreement.tool.unique())
        raise findings.NothingToDrawError(f"a result of {tool or 'MutSig or dNdScv'} in compare; this one has {known}")
    return tool or tools[0], among[among.tool == (tool or tools[0])]


@styled()
def peer_comparison(results: Results, tool: str | None = None, *, ax: Place = None) -> Sheet:
    """Another tool's calls, by their q-value there and their rank here. By default, the first tool compared."""
    tool, rows = _peer(results, tool, findings.need(results, "agreement"))
    counts, noun = rows.agreement.value_counts(), "peak" if (rows.peak != "").any() else "gene"
    theirs = rows[rows.agreement != "focalshift only"].sort_values("peer_q_value", kind="stable").head(PEER_ROWS)
    if theirs.empty:
        raise findings.NothingToDrawError(f"a {noun} that {tool} calls")
    names = [f"{short(row.gene)}  {short(row.peak)}".strip() for row in theirs.itertuples()]
    # Tools write 0 for a q-value that they cannot resolve.
    floor = np.fmax(theirs.peer_q_value[theirs.peer_q_value > 0].min(), SMALLEST_SHOWN)
    note = f"Called by both: {counts.get('both', 0)}. By {tool} alone: {counts.get('peer only', 0)}. "
    note += f"By focalshift alone: {counts.get('focalshift only', 0)}."
    caption = f"The strongest {count(len(theirs), noun)} of {tool}, with the rank that the gene has here. "
    caption += PEAKS_AGREE * (noun == "peak") + f"Bars stop at q = {chance(floor)}."
    left, height = text_width(names, SMALL) + 0.2, 0.11 * len(theirs)
    sheet = new_sheet(results, left + NARROW, height + 1.0, f"Agreement with {tool}", caption, ax, note)
    axes = sheet.within(left, 0.62, 0.75, 0.38, ylim=(len(theirs) - 0.5, -0.5), xlabel=f"{MINUS_LOG} q in {tool}")
    shades = np.where(theirs.agreement == "both", GREEN, GREY)
    axes.barh(range(len(theirs)), _minus_log(theirs.peer_q_value, floor), 0.75, color=shades)
    bare(axes, "bottom")
    name_rows(axes, names, size=SMALL)
    name_rows(axes, ["unranked" if pd.isna(rank) else f"{rank:,.0f}" for rank in theirs["rank"]], 0.55, size=SMALL)
    sheet.write(sheet.width - 0.2, 0.5, "Rank here", ha="right", size=SMALL, color=MUTED)
    sheet.key(left, 0.35, {"Called by both": GREEN, f"By {tool} alone": GREY})
    return sheet


@styled()
def mutsig_comparison(results: Results, tool: str | None = None, *, ax: Place = None) -> Sheet:
    """The size of m_sep in the genes that MutSig or dNdScv calls, and in the rest (PARADIGM-SHIFT's Figure 4)."""
    agreement, events = findings.need(results, "agreement"), findings.tested_events(results)
    tool, rows = _peer(results, tool, agreement[agreement.tool != "GISTIC2"])
    events = events[(events.event == events.gene) & events.m_sep.notna()]
    if events.empty:
        raise findings.NothingToDrawError("a gene whose mutations could be tested for a shift")
    called = events.gene.isin(rows.gene[rows.peer_q_value < SIGNIFICANT])
    caption = f"Absolute m_sep of each tested gene's mutations, for genes with q < {SIGNIFICANT} in {tool} and for the "
    caption += "others. Each curve is the share of its group that reaches a value. m_sep grows with the number of "
    caption += "mutated tumours, which also makes a gene significant." + PRESELECTED
    sheet = new_sheet(results, NARROW + 0.3, 2.75, f"Shift and significance in {tool}", caption, ax)
    axes = sheet.within(0.55, 0.55, 0.15, 0.45, xlabel="Absolute m_sep", ylabel="Genes that reach it, %")
    key = {}
    for label, chosen, colour in ("Significant", called, GAIN), ("Other genes", ~called, LOSS):
        key[f"{label} ({chosen.sum():,})"] = colour
        if len(values := np.sort(events.m_sep[chosen].abs())):
            axes.step([0, *values], np.linspace(100, 0, len(values) + 1), where="post", color=colour, linewidth=1.2)
    axes.set(xlim=(0, None), ylim=(0, 103))
    sheet.key(0.55, 0.33, key)
    return sheet


@styled()
def impact_comparison(results: Results, *, ax: Place = None) -> Sheet:
    """Correlations among the absolute shift and sequence-based scores (PARADIGM-SHIFT's Figure S4B)."""
    pairs = findings.need(results, "shift_impact")
    if pairs.correlation.isna().all():
        raise findings.NothingToDrawError("more tested mutations that have a sequence-based score")
    columns, rows = pd.Index(pairs["first"].unique()), pd.Index(pairs["second"].unique())
    caption = "Pearson's correlation over the mutated genes of tested tumours, with the number of pairs. "
    caption += "Every score rises with the predicted damage."
    cell, scale = 0.92, colours.diverging(1)
    width, height = cell * len(columns), 0.42 * len(rows)
    sheet = new_sheet(
        results, max(width + 1.25, NARROW + 0.3), height + 0.7, "Shift and sequence-based scores", caption, ax
    )
    axes = sheet.within(1.1, 0.35, 0.15, 0.35, xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    for pair in pairs.itertuples():
        x, y, known = columns.get_loc(pair.first), rows.get_loc(pair.second), pd.notna(pair.correlation)
        axes.bar(x, 0.94, 0.97, y - 0.47, color=scale.to_rgba(pair.correlation) if known else colours.PALE)
        text = f"{signed(pair.correlation) if known else 'too few'}\nn = {pair.n:,}"
        write(axes, x, y, text, ha="center", va="center", color="white" if abs(pair.correlation) > 0.6 else INK)
    bare(axes)
    name_rows(axes, [IMPACT.get(name, name) for name in rows])
    for x, name in enumerate(columns):
        write(axes, x, len(rows) - 0.35, IMPACT.get(name, name), ha="center", va="top")
    return sheet
