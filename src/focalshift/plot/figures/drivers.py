"""The leading genes and their evidence."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from focalshift.drivers.settings import SIGNIFICANT
from focalshift.plot import colours, findings
from focalshift.plot.drawing import bare, boxes
from focalshift.plot.labels import name_rows, side_column
from focalshift.plot.sheet import KEY_LINE, WIDE, Place, Sheet, key_rows, new_sheet, width_of
from focalshift.plot.style import styled, text_width
from focalshift.plot.wording import chance, count, short
from focalshift.results.results import Results

ROW = 0.135
HALF = 0.38
HEADINGS = {"mutations": "Mutated", "copy_number": "Copy number", "fusions": "Fused"}
FOOTNOTES = {"new": "*", "informed": "†"}
SHARES = "Shares are of the tumours assayed for that gene."


@styled()
def driver_ranking(results: Results, *, most: int = 30, ax: Place = None) -> Sheet:
    """The leading genes with their role, the strength of their evidence, and how often they are altered."""
    genes, paper = findings.leading(results, 15, most), results.model("drivers") == "paper"
    altered = findings.strongest(findings.alterations_of(results, genes.gene))
    assays = [assay for assay in findings.assays(results) if (altered.assay == assay).any()]
    footnotes = [FOOTNOTES.get(standing, "") for standing in findings.standing(results, genes)]
    names = [f"{footnote} {short(gene)}".strip() for footnote, gene in zip(footnotes, genes.gene, strict=True)]
    key = {role.capitalize(): colour for role, colour in colours.ROLES.items()}
    states = {state.capitalize(): colour for state, colour in colours.STATES.items() if (altered.state == state).any()}
    left, width = text_width(names) + 0.15, width_of(ax, WIDE)
    lines = [key_rows(each, width - left) for each in (key, states)]
    top = 0.4 + KEY_LINE * sum(lines)
    caption = f"The first {count(len(genes), 'gene')} of the ranking, coloured by role. {SHARES}"
    note = significance(results, genes) + " * Not an established cancer gene." * ("*" in footnotes)
    note += " † Significant only with what is known from other cohorts." * ("†" in footnotes)
    sheet = new_sheet(results, WIDE, top + ROW * len(genes) + 0.38, "Leading genes", caption, ax, note)
    sheet.key(left, 0.3, key)
    sheet.key(left, 0.3 + KEY_LINE * lines[0], states)
    step = (width - left - 0.45) / (len(assays) + 1)

    def rows(left: float, label: str) -> Axes:
        limits = (len(genes) - 0.5, -0.5)
        axes = sheet.panel(left, top, step - 0.22, sheet.height - top - 0.38, ylim=limits, xlabel=label)
        bare(axes, "bottom")
        significance_line(axes, genes, len(genes))
        axes.locator_params("x", nbins=max(int(3 * step), 1))
        return axes

    axes, y = rows(left, "MutComFocal score" if paper else "Probability"), np.arange(len(genes))
    strength = (genes.score if paper else genes.probability).to_numpy()
    for role, colour in colours.ROLES.items():
        own = (genes.role == role).to_numpy()
        boxes(axes, np.zeros(own.sum()), strength[own], y[own] - HALF, y[own] + HALF, colour)
    axes.set_xlim(0, 1.05 * strength.max() if paper else 1)
    name_rows(axes, names, style="italic")
    if genes.q_value.notna().any():
        side_column(axes, 0.47, "q", [chance(q) for q in genes.q_value])
    for place, assay in enumerate(assays, 1):
        axes = rows(left + 0.45 + step * place, f"{HEADINGS[assay]}, %")
        _stack(axes, altered[altered.assay == assay], results.coverage.n_assayed(assay, genes.gene))
    return sheet


def significance(results: Results, genes: pd.DataFrame) -> str:
    passing = int((genes.q_value < SIGNIFICANT).sum())
    if results.drivers.q_value.isna().all():
        who = "The paper's model" if results.model("drivers") == "paper" else "This ranking"
        return f"{who} gives no q-values: rank alone does not show that a gene is a driver."
    if 0 < passing == len(genes):
        more = len(findings.significant(results)) - passing
        return f"Every gene shown has q < {SIGNIFICANT}" + (f", as have {more:,} more." if more else ".")
    return f"Genes above the dashed line have q < {SIGNIFICANT}." if passing else f"No gene has q < {SIGNIFICANT}."


def significance_line(axes: Axes, genes: pd.DataFrame, rows: int) -> None:
    """Above the genes that are not significant, which are the last of the rows."""
    if 0 < (failing := (genes.q_value >= SIGNIFICANT).sum()) < rows:
        axes.axhline(rows - failing - 0.5, color=colours.INK, linewidth=0.5, dashes=(4, 3))


def _stack(axes: Axes, rows: pd.DataFrame, assayed: pd.Series) -> None:
    left, y = np.zeros(len(assayed)), np.arange(len(assayed))
    for state, colour in colours.STATES.items():
        if len(altered := rows.gene[rows.state == state].value_counts()):
            right = left + 100 * (altered.reindex(assayed.index, fill_value=0) / assayed.clip(lower=1)).to_numpy()
            boxes(axes, left, right, y - HALF, y + HALF, colour, gid=state)
            left = right
    axes.set_xlim(0, min(max(1.05 * left.max(), 1), 100))
