"""The columns of every table, with their types. docs/columns-shift.md says what they mean."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from focalshift.columns import typed

Columns = dict[str, Any]  # part of a table: for each column an array, or one value for all rows
BLANKS = {"str": "", "bool": False}
# A count that can be missing is a float, which is written without a decimal point.
COLUMNS = {
    "shift": {
        **typed("str", "gene event"),
        **typed("int64", "n_altered n_controls"),
        **typed("float64", "m_sep p_value q_value"),
        **typed("str", "call reason"),
        **typed("float32", "effect effect_low effect_high crude_effect crude_m_sep m_sep_beyond_axes inflation auroc"),
        **typed("float32", "targets_effect regulators_effect regulator_weight own_expression"),
        **typed("float64", "own_expression_p_value"),
        **typed("float32", "n_called n_lookalikes expected_lookalikes n_targets n_regulators n_nulls n_unconverged"),
        **typed("str", "covariates co_drivers leading_targets basis"),
        **typed("bool", "acts"),
        **typed("float32", "z log_odds z_pathway z_transcript z_resemblance tumour_auroc"),
        **typed("float64", "p_value_pathway q_value_pathway"),
        **typed("str", "call_pathway reason_pathway"),
        **typed("float64", "footprint_p_value footprint_q_value"),
        **typed("str", "footprint_genes"),
    },
    "shift_samples": {
        **typed("str", "gene event sample"),
        **typed("bool", "altered"),
        **typed("float32", "regulators_run targets_run shift p_value"),
        **typed("str", "call group other_alterations leading_targets"),
        **typed("bool", "converged"),
        **typed("float32", "score"),
        **typed("bool", "acts"),
    },
    "shift_footprints": {**typed("str", "gene event moved"), **typed("float32", "difference t q_value")},
    "shift_variants": {
        **typed("str", "gene event variant"),
        **typed("int64", "n_altered"),
        **typed("str", "acts_like"),
        **typed("float32", "like_truncating p_truncating like_other p_other"),
    },
    "shift_lookalikes": {
        **typed("str", "gene event sample"),
        **typed("float32", "score p_value"),
        **typed("str", "explained_by partner_alterations"),
    },
    "shift_model_events": {
        **typed("str", "gene event call"),
        **typed("float32", "offset median scale freedom tumour_fpr"),
    },
    "shift_model_weights": {**typed("str", "event feature"), **typed("float32", "shift score")},
    "placed_shift": {
        **typed("str", "gene event sample"),
        **typed("float32", "shift score p_value"),
        **typed("bool", "acts"),
        **typed("str", "call status"),
    },
    "shift_neighbours": {
        **typed("str", "gene event neighbour side via"),
        **typed("int64", "sign"),
        **typed("float32", "weight difference share"),
    },
    "shift_neighbour_levels": {**typed("str", "event neighbour side sample"), **typed("float32", "expression level")},
    "shift_null": {**typed("str", "event"), **typed("float32", "low high"), **typed("int64", "count")},
    "shift_validation": {
        **typed("str", "gene event method"),
        **typed("float32", "auroc auroc_sd absolute_auroc"),
        **typed("float64", "m_sep p_value"),
        **typed("float32", "n_nulls"),
    },
    "shift_sweep": {
        **typed("str", "gene event k"),
        **typed("int64", "n_targets n_regulators"),
        **typed("float32", "crude_m_sep auroc correlation n_unconverged"),
    },
    "shift_impact": {
        **typed("str", "first second"),
        **typed("int64", "n"),
        **typed("float64", "correlation p_value"),
    },
}


def as_rows(columns: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in values]


def as_columns(name: str, rows: Sequence[Mapping[str, Any]]) -> dict[str, np.ndarray]:
    """What a row does not give is missing."""
    blanks = {column: BLANKS.get(kind, np.nan) for column, kind in COLUMNS[name].items()}
    return {column: np.array([row.get(column, blank) for row in rows], object) for column, blank in blanks.items()}


def from_rows(name: str, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    return from_columns(name, [as_columns(name, list(rows))])


def from_columns(name: str, parts: Iterable[Columns]) -> pd.DataFrame:
    """Each part gives every column, and at least one as an array."""
    parts = list(parts)
    sizes = [next(len(values) for values in part.values() if isinstance(values, np.ndarray)) for part in parts]
    ends, table = np.cumsum(sizes, dtype=int).tolist(), {}
    for column, kind in COLUMNS[name].items():
        values = np.empty(sum(sizes), object if kind == "str" else kind)
        for part, size, end in zip(parts, sizes, ends, strict=True):
            values[end - size : end] = part[column]
        table[column] = pd.Series(values, dtype=kind, copy=False)
    return pd.DataFrame(table, copy=False)
