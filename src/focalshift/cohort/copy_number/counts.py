"""How many tumours have each gene gained or lost."""

import numpy as np
import pandas as pd

from focalshift.cohort.copy_number.baits import Baits
from focalshift.cohort.copy_number.lesions import focal_steps
from focalshift.cohort.copy_number.prepared import CopyNumber
from focalshift.genome.intervals import GeneLayout


def copy_number_counts(copy_number: CopyNumber) -> pd.DataFrame:
    """By gene and kind: tumours with any lesion, their share of those assayed, and tumours with a focal lesion."""
    layout, baits, columns = GeneLayout(copy_number.genes), copy_number.baits, {}
    for kind in copy_number.slices:
        steps = copy_number.altered(kind)
        ends, s = np.array(layout.on_one_axis(steps)), steps.s.to_numpy()
        focal = focal_steps(copy_number, kind)[steps.index]
        columns[f"n_{kind}"] = _tumours_hit(s, ends, layout, baits)
        columns[f"{kind}_frequency"] = columns[f"n_{kind}"] / baits.n_assayed
        columns[f"n_focal_{kind}"] = _tumours_hit(s[focal], ends[:, focal], layout, baits)
    return pd.DataFrame(columns, copy_number.genes.index)


def _tumours_hit(s: np.ndarray, ends: np.ndarray, layout: GeneLayout, baits: Baits) -> np.ndarray:
    """For each gene, the assayed tumours in which it overlaps a step. These are disjoint, in order within a tumour."""
    total = np.zeros(len(baits.covered), np.int64)
    for panel, covered in enumerate(baits.covered.T):
        own = baits.panel[s] == panel
        (start, end), followed = ends[:, own], np.flatnonzero(np.diff(s[own]) == 0)
        # A gene that reaches across the gap between two steps has been counted for both.
        twice = layout.between(start[followed + 1], end[followed]).pairs()[1]
        total += (layout.n_covering(start, end) - np.bincount(twice, minlength=len(total))) * covered
    return total
