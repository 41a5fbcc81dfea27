"""Oncogene or suppressor: each sign's log odds, shown apart and summed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from focalshift.drivers.ranking.parameters import ROLES


def role_columns(by_kind: Mapping[str, pd.Series], expression_z: pd.Series, known: pd.Series | None) -> pd.DataFrame:
    """`by_kind` has each kind of alteration's vote. `known` is the established roles, the usual one first.

    NaN is a sign that could not be read.
    """
    votes = {
        **by_kind,
        "expression": ROLES.votes["expression"] * np.sign(expression_z) * (expression_z.abs() >= ROLES.expression_z),
    }
    if known is not None:
        sign = known.str.split(",").str[0].map({"oncogene": 1.0, "suppressor": -1.0}).astype(float)
        votes["known"] = sign * np.where(known.str.contains(","), ROLES.usual_role, ROLES.votes["known"])
    table = pd.DataFrame(votes, expression_z.index).reindex(columns=list(ROLES.votes)).astype(float)
    signs = {f"role_{sign}": role_named(table[sign], min(ROLES.decided, ROLES.votes[sign])) for sign in ROLES.votes}
    return pd.DataFrame({"role": role_named(table.sum(axis=1)), **signs, "role_score": table.sum(axis=1)})


def pathway_votes(genes: pd.Series, shift: pd.DataFrame) -> pd.Series:
    """From the calls of gain and loss for each gene's mutations."""
    if "event" in shift:
        shift = shift[shift.event == shift.gene]
    tested = shift[shift.call != "untestable"].sort_values("q_value", kind="stable").drop_duplicates("gene")
    sign = ((tested.call == "gain").astype(int) - (tested.call == "loss")) * (tested.q_value < ROLES.shift_q)
    return ROLES.votes["pathway"] * genes.map(sign.set_axis(tested.gene)).astype(float)


def with_shift(drivers: pd.DataFrame, shift: pd.DataFrame) -> pd.DataFrame:
    """Fill `role_pathway`, and let it vote."""
    vote = pathway_votes(drivers.gene, shift)
    earlier = (drivers.role_pathway == "oncogene").astype(int) - (drivers.role_pathway == "suppressor")
    score = drivers.role_score + (vote.fillna(0) - ROLES.votes["pathway"] * earlier)
    return drivers.assign(role=role_named(score), role_pathway=role_named(vote), role_score=score)


def role_named(score: pd.Series, decided: float = ROLES.decided) -> pd.Series:
    code = np.select([score >= decided, score <= -decided, score.notna()], [0, 1, 2], 3)
    return pd.Series(["oncogene", "suppressor", "unclear", ""], dtype=str).take(code).set_axis(score.index)
