"""Inferred activity across the cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.plot import colours, findings
from focalshift.plot.colours import GREY, MUTED
from focalshift.plot.drawing import bare
from focalshift.plot.labels import name_columns, name_rows
from focalshift.plot.sheet import WIDE, Place, Sheet, new_sheet, width_of
from focalshift.plot.style import SMALL, styled, text_width
from focalshift.plot.wording import count, short
from focalshift.results.results import Results

ROW = 0.105
MOST_TUMOURS = 1200
NAMED = 50


@styled()
def activity_heatmap(
    results: Results, entities: Sequence[str] | None = None, *, most: int = 40, ax: Place = None
) -> Sheet:
    """Entities by tumours; by default those that vary most. Tumours that did not converge are grey, at the right."""
    findings.need(results, "activity")
    levels = findings.varying_entities(results, most) if entities is None else _named(results, entities)
    if levels.isna().all(axis=None):
        raise findings.NothingToDrawError("an entity whose level is known and varies among the tumours")
    total, unconverged = levels.shape[1], int((results.activity_samples.status == "not converged").sum())
    levels = _arranged(levels.iloc[:, findings.evenly(total, MOST_TUMOURS)])
    names = [short(name, 28) for name in levels.index]
    labels = [short(name) for name in levels.columns] if total <= NAMED * width_of(ax, WIDE) / WIDE else []
    unit = "IPL" if results.model("activity") == "paper" else "Inferred level"
    note = f"Grey: no level. Inference did not converge in {count(unconverged, 'tumour')}." if unconverged else ""
    note = note or "Grey: no measurement bears on the level." * bool(levels.isna().any(axis=None))
    control = findings.settings_of(results, "activity")["control"]
    caption = f"Activity relative to the cohort's {control}" + ", for the entities that vary most" * (entities is None)
    caption += ". Compare tumours within a row. Ward's clustering orders rows and columns, and tests nothing."
    left, below = text_width(names, SMALL) + 0.2, text_width(labels, SMALL) + 0.1
    sheet = new_sheet(results, WIDE, ROW * len(levels) + below + 0.68, "Inferred activity", caption, ax, note)
    axes = sheet.within(left, 0.68, 0.15, below)
    reach = float(f"{np.nanquantile(np.abs(levels), 0.98):.1g}") or 1
    scale = colours.diverging(reach)
    axes.imshow(levels, cmap=scale.cmap, vmin=-reach, vmax=reach, aspect="auto")
    bare(axes)
    name_rows(axes, names, size=SMALL)
    name_columns(axes, labels, size=SMALL)
    shown = count(total, "tumour") if total <= MOST_TUMOURS else f"{MOST_TUMOURS:,} of {total:,} tumours, evenly spaced"
    sheet.write(left, 0.54, shown, size=SMALL, color=MUTED)
    ticks = {-reach: f"≤\N{MINUS SIGN}{reach:g}", 0: "0", reach: f"≥{reach:g}"}
    sheet.colour_bar(sheet.width - 1.15, 0.38, scale, unit, ticks)
    if note:
        sheet.key(sheet.width - 2.0, 0.36, {"No level": GREY})
    return sheet


def _named(results: Results, entities: Sequence[str]) -> pd.DataFrame:
    names, known = [entities] if isinstance(entities, str) else list(entities), set(results.activity_entities.entity)
    for name in names:
        if name not in known:
            raise FocalshiftError(f"{name} is not an entity of the pathway.{did_you_mean(name, sorted(known))}")
    return findings.levels_of(results, names)


def _arranged(levels: pd.DataFrame) -> pd.DataFrame:
    """Like beside like, and the tumours without any level last."""
    known = levels.notna().any()
    filled = levels.loc[:, known].fillna(0)
    columns = filled.columns[_order(filled.to_numpy().T)]
    return levels.iloc[_order(filled.to_numpy())][[*columns, *levels.columns[~known]]]


def _order(rows: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import leaves_list, linkage

    return leaves_list(linkage(rows, "ward")) if len(rows) > 2 and rows.shape[1] else np.arange(len(rows))
