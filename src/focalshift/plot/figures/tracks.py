"""Columns that describe the tumours, as the few categories that a figure can colour."""

from collections.abc import Sequence
from typing import TypeAlias

import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_hex

from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.plot import colours, findings
from focalshift.plot.wording import short
from focalshift.results.results import Results

Columns: TypeAlias = str | Sequence[str] | pd.Series | pd.DataFrame
UNKNOWN, REST = "Unknown", "All others"
# A column of numbers with more values than this is cut into quarters.
FEW = 6
# The hues that are dark enough for a range.
DARK = [colours.CATEGORIES[at] for at in (0, 3, 7)]


def columns_of(results: Results, columns: Columns | None) -> pd.DataFrame:
    """The result's own columns of these names, or the user's table, with a row for each tumour."""
    known = findings.sample_sheet(results)
    if isinstance(columns, pd.Series | pd.DataFrame):
        if not columns.index.isin(known.index).any() or columns.index.has_duplicates:
            raise FocalshiftError(f"Index the table by tumour, once each, under names such as {known.index[0]}.")
        return pd.DataFrame(columns).reindex(known.index)
    names = [columns] if isinstance(columns, str) else list(columns or [])
    for name in names:
        if name not in known:
            remedy = (
                did_you_mean(name, list(known)) or " Give the sheet with samples, or pass a table indexed by tumour."
            )
            raise FocalshiftError(f"{name!r} is not a column of this result's tumours.{remedy}")
    return known[names]


def categories(values: pd.Series) -> pd.Series:
    """Ordered if they are ranges of a number. The rarest are pooled, and UNKNOWN comes last."""
    ranged = pd.api.types.is_numeric_dtype(values) and values.nunique() > FEW
    if ranged:
        quarters = values.groupby(4 * (values.rank(method="min") - 1) // values.count())
        low, high = quarters.transform("min"), quarters.transform("max")
        names = (low.map(_name) + " to " + high.map(_name)).where(low < high, low.map(_name)).where(values.notna())
    else:
        names = values.astype(object).where(values.astype(str) != "").map(_name, na_action="ignore")
    names = names.astype(object).where(names.astype(str).str.lower() != UNKNOWN.lower())
    common = names.value_counts().sort_index().nlargest(len(colours.CATEGORIES)).index
    ordered = names.loc[values[names.isin(common)].sort_values().index].unique()
    names = names.where(names.isin(common) | names.isna(), REST).fillna(UNKNOWN)
    levels = list(dict.fromkeys([*ordered, REST, UNKNOWN]))
    return names.astype(pd.CategoricalDtype(levels, ranged)).cat.remove_unused_categories()


def _name(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else short(str(value), 28)


def palette(values: pd.Series, track: int) -> dict[str, str]:
    """Ranges darken. Each track starts at another hue, so that neighbours differ."""
    levels = list(values.cat.categories)
    hues = [colours.CATEGORIES[(at + 3 * track) % len(colours.CATEGORIES)] for at in range(len(levels))]
    if values.cat.ordered:
        ramp = LinearSegmentedColormap.from_list("", [colours.BAND, DARK[track % len(DARK)]])
        hues = [to_hex(ramp(0.16 + 0.28 * at)) for at in range(len(levels))]
    special = {REST: colours.GREY, UNKNOWN: colours.PALE}
    return {level: special.get(level, hue) for level, hue in zip(levels, hues, strict=True)}
