"""An adjustment as tables of a result, and whether new tumours were measured as its cohort was."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.copy_number.by_gene import gene_copy_number
from focalshift.errors import FocalshiftError
from focalshift.pathway.evidence.expression import LARGEST_SCORE, Adjustment
from focalshift.pathway.evidence.moments import moments

PLACED, TOO_FEW_GENES, UNLIKE = "placed", "too few of the cohort's genes", "unlike the cohort"
LEAST_SHARE = 0.8  # of the genes that the cohort's usual tumour has
# A tumour may lie this much further from the cohort's means than 95% of the cohort's own tumours do.
FARTHER = 1.25
LARGEST_DRIFT = 0.3  # beyond chance; a batch effect this large would pass for biology
MOST_CHECKED = 2000  # genes, evenly spaced
# Means that differ less between genes than this many deviations were taken out before.
CENTRED = 0.25


@dataclass(frozen=True)
class Newcomers:
    """New tumours on an earlier cohort's scale. `status` is of all with expression; the rest is of those placed."""

    status: pd.Series
    expression: pd.DataFrame
    copy_number: pd.DataFrame
    scores: pd.DataFrame
    components: np.ndarray


def stored(prefix: str, adjustment: Adjustment, expression: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The adjustment that was learned from this expression, and how far its tumours lie from their own means."""
    if adjustment.genes.empty:
        return {}
    own = _deviations(adjustment.genes, expression)[0].dropna()
    platform = {
        "next_singular": adjustment.next_singular,
        "tumours": len(own),
        "usual_share": own["share"].median(),
        "largest_offset": own["offset"].abs().max(),
        "largest_distance": FARTHER * own["distance"].quantile(0.95),
    }
    return {
        f"{prefix}_genes": adjustment.genes.rename_axis("gene").reset_index(),
        f"{prefix}_platform": pd.DataFrame([platform], dtype=float),
    }


def newcomers(prefix: str, tables: Mapping[str, pd.DataFrame], cohort: Cohort) -> Newcomers:
    """Each tumour is judged and scored alone. If most cannot be placed, none is: the rest would pass by luck."""
    if f"{prefix}_platform" not in tables:
        raise FocalshiftError(
            "The earlier result learned nothing from expression. Run it again with expression and the default model."
        )
    if cohort.expression is None:
        raise FocalshiftError("Tumours are placed by their expression, and none was given. Give expression.")
    genes, platform = tables[f"{prefix}_genes"].set_index("gene"), tables[f"{prefix}_platform"].iloc[0]
    if genes["mean"].std(ddof=0) < CENTRED * genes["deviation"].median():
        raise FocalshiftError(
            "The earlier cohort's expression was centred gene by gene, as z-scores are, so no other tumour is on its "
            "scale. Run it again on log2 values or counts, or score all the tumours together."
        )
    own, drift = _deviations(genes, cohort.expression)
    faults = [own["share"] < LEAST_SHARE * platform["usual_share"], own["distance"] > platform["largest_distance"]]
    status = pd.Series(np.select(faults, [TOO_FEW_GENES, UNLIKE], PLACED), own.index, dtype=str)
    if 2 * (status == TOO_FEW_GENES).sum() > len(status):
        raise _refusal(f"they have {own['share'].median():.0%} of the genes that it was learned from")
    if 2 * (status == PLACED).sum() < len(status):
        raise _refusal(_too_far(own["distance"].median(), platform["largest_distance"]))
    if drift > (allowed := LARGEST_DRIFT + np.sqrt(1 / len(status) + 1 / platform["tumours"])):
        raise _refusal(_too_far(drift, allowed))
    # An offset beyond any in the cohort is another normalisation of the same values, such as per million reads.
    offset = own["offset"].where(own["offset"].abs() > platform["largest_offset"], 0).astype(np.float32)
    expression = (cohort.expression - offset).loc[:, status == PLACED]
    copy_number = gene_copy_number(cohort).reindex(columns=expression.columns)
    adjustment = Adjustment(genes, float(platform["next_singular"]))
    return Newcomers(status, expression, copy_number, *adjustment.scores(expression, copy_number))


def _deviations(genes: pd.DataFrame, expression: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Each tumour's `share` of the genes, median log2 `offset` and `distance`, and the drift of them all.

    Both are a median |z| over genes, without the offset. The distance is taken off the principal components, along
    which tumours may differ freely. The drift is that of the tumours' mean.
    """
    genes = genes.iloc[:: -(-len(genes) // MOST_CHECKED)]
    gaps = expression.reindex(genes.index).to_numpy().T - genes["mean"].to_numpy()
    offset, missing = _medians(gaps), np.isnan(gaps)
    z = ((gaps - offset[:, None]) / genes["deviation"].to_numpy()).clip(-LARGEST_SCORE, LARGEST_SCORE)
    basis = np.linalg.qr(genes.filter(like="component_").to_numpy())[0]
    distance = _medians(np.abs(z - np.where(missing, 0, z) @ basis @ basis.T))
    own = pd.DataFrame({"share": 1 - missing.mean(axis=1), "offset": offset, "distance": distance}, expression.columns)
    return own, float(_medians(np.abs(moments(z.T).mean)[None])[0])


def _medians(values: np.ndarray) -> np.ndarray:
    """Of the known values in each row, or NaN. Sorting is many times faster than `np.nanmedian`."""
    ordered, known = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.take_along_axis(ordered, np.hstack([(known - 1) // 2, known // 2]), axis=1).mean(axis=1)


def _refusal(cause: str) -> FocalshiftError:
    return FocalshiftError(
        f"The new tumours' expression cannot be placed on the earlier cohort: {cause}. "
        "Process both alike, or leave the expression out."
    )


def _too_far(found: float, allowed: float) -> str:
    return (
        f"their usual gene lies {found:.2f} deviations from what that cohort predicts, "
        f"and at most {allowed:.2f} is expected of the same tissue, platform and units"
    )
