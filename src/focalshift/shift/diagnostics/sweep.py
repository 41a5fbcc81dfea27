"""How the shift depends on k, the most proteins between the gene and a neighbour."""

from typing import Any

import numpy as np

from focalshift.pathway.evidence.expression import standardised
from focalshift.shift.model import ShiftModel
from focalshift.shift.scoring import readable
from focalshift.shift.separation import Comparison, auroc

K_VALUES = {"0": 0, "1": 1, "2": 2, "3": 3, "all": np.inf}


def sweep_row(model: ShiftModel, key: tuple[int, str]) -> dict[str, Any]:
    """For the event at a position and one of K_VALUES. `correlation` is with the shift of the main result."""
    event, k = model.event(key[0]), key[1]
    neighbourhood = model.neighbourhood(event, K_VALUES[k])
    row = {"gene": event.gene, "event": event.name, "k": k}
    sizes = {"n_targets": neighbourhood.transcribed, "n_regulators": len(neighbourhood.regulators.neighbours)}
    if not readable(model, event, neighbourhood):
        return row | sizes
    levels, main = (runs.levels(runs.own_values()) for runs in (model.runs(event, neighbourhood), model.runs(event)))
    altered, controls = event.groups()
    return {
        **row,
        **sizes,
        "crude_m_sep": Comparison(altered, controls).m_sep(levels.shift),
        "auroc": auroc(levels.shift[altered], levels.shift[controls]),
        "correlation": standardised(np.stack([levels.shift, main.shift])).prod(axis=0).mean(),
        "n_unconverged": np.sum(~levels.converged),
    }
