"""New tumours on the shifts and signatures that an earlier cohort learned."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtr

from focalshift.cohort.cohort import Cohort
from focalshift.pathway.evidence.platform import LEAST_SHARE, PLACED, TOO_FEW_GENES, newcomers
from focalshift.shift.calls import SIGNS, call_names
from focalshift.shift.tables import from_columns

STORED = "shift_model"  # how the names of the learned tables begin


def feature_names(genes: pd.Index, components: np.ndarray) -> np.ndarray:
    return np.array([*genes, *(f"component_{number + 1}" for number in range(components.shape[1]))], object)


def place_shift(tables: Mapping[str, pd.DataFrame], cohort: Cohort) -> pd.DataFrame:
    """A row for each event that acted in the earlier result and each tumour with expression.

    Nothing is fitted, and no alteration is read. Raises FocalshiftError if the platforms differ.
    """
    new = newcomers(STORED, tables, cohort)
    values = np.vstack([new.scores.to_numpy(), new.components.T])
    features = pd.DataFrame(values, feature_names(new.scores.index, new.components), new.scores.columns)
    all_weights, parts = tables[f"{STORED}_weights"], []
    for event in tables[f"{STORED}_events"].to_dict("records"):
        weights = all_weights[all_weights["event"] == event["event"]].set_index("feature")
        own = features.loc[weights.index].reindex(columns=new.status.index).to_numpy(float)
        placed = (new.status == PLACED).to_numpy()
        shift, score = (_weighted(weights[name].to_numpy(float), own, placed) for name in ("shift", "score"))
        score -= event["offset"]
        p_value = stdtr(event["freedom"], (event["median"] - score) / (event["scale"] or np.nan))
        acts = p_value <= event["tumour_fpr"]
        parts.append(
            {
                "gene": event["gene"],
                "event": event["event"],
                "sample": new.status.index.to_numpy(object),
                "shift": shift,
                "score": score,
                "p_value": p_value,
                "acts": acts,
                "call": call_names(acts * SIGNS.get(event["call"], 0), p_value),
                "status": np.where(placed & np.isnan(score), TOO_FEW_GENES, new.status),
            }
        )
    return from_columns("placed_shift", parts)


def _weighted(weights: np.ndarray, values: np.ndarray, placed: np.ndarray) -> np.ndarray:
    """The weighted sum in each tumour that has most of the squared weight."""
    enough = weights**2 @ ~np.isnan(values) >= LEAST_SHARE * weights @ weights
    return np.where(placed & enough & np.any(np.nan_to_num(weights)), weights @ np.nan_to_num(values), np.nan)
