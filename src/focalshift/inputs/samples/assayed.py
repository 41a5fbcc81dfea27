"""Which tumours count in an assay's denominator."""

from collections.abc import Mapping

import pandas as pd

from focalshift.errors import FocalshiftError
from focalshift.inputs.fusions.formats import REJECTIONS
from focalshift.inputs.reading import Reading, assay_column, some

# The listed tumours came from those with another assay if this share of them had that assay.
DRAWN_FROM = 0.9


def as_on_sheet(has_rows: pd.Series, stated: pd.Series, reading: Reading) -> pd.Series:
    """A tumour that had the assay counts even without a row."""
    if (denied := has_rows & (stated == 0)).any():
        raise FocalshiftError(
            f"{reading.name} has {some(has_rows.index[denied])}, which the sheet lists as without {reading.kind}. "
            "Correct one of the two."
        )
    added = ~has_rows & (stated == 1)
    reading.repair("samples without a row counted, as the sheet says they were assayed", added.sum())
    return has_rows | added


def mark_unassayed(samples: pd.DataFrame, reasons: Mapping[str, str], reading: Reading) -> pd.Series:
    """An assay without a usable value did not find the tumour normal: it was not done. Returns the reasons."""
    samples.loc[list(reasons), assay_column(reading.kind)] = False
    reading.left_out |= reasons
    reading.repair("tumours without a usable value counted as not assayed", len(reasons))
    return pd.Series(reasons, dtype=str)


def searched_for_fusions(samples: pd.DataFrame, denied: pd.Series, reading: Reading) -> pd.Series:
    """Where no sheet or case list says who was searched. `samples` has a column `has_...` for each assay.

    With a file for each tumour, the files say. One table for the cohort omits the tumours without a fusion, so it
    stands for the tumours that its own were drawn from: those with expression, those sequenced, or else all.
    """
    listed, others = samples["has_fusions"], samples.drop(columns="has_fusions")
    known = others.any(axis=1)
    own_files = 2 * len(reading.files) > listed.sum() and (listed.sum() > 1 or reading.formats <= REJECTIONS.keys())
    if (own_files and "MAF" not in reading.formats) or not (listed & known).any():
        return listed
    if 2 * (strangers := listed & ~known).sum() > listed.sum():
        listed = listed & known
        reading.repair("tumours of another cohort left out", strangers.sum())
        reading.left_out |= dict.fromkeys(
            samples.index[strangers], "in no other input, like most of this table's tumours"
        )
    assays = ["has_mutations"] if "MAF" in reading.formats else ["has_expression", "has_mutations"]
    sources = (others[assay] for assay in assays if others[assay][listed & known].mean() >= DRAWN_FROM)
    searched = listed | (next(sources, known) & ~denied)
    reading.repair("tumours without a row counted as free of fusions", (searched & ~listed).sum())
    return searched
