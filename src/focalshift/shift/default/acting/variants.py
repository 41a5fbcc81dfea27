"""Whether each class or hotspot of a gene acts like its truncating mutations, its others, or neither."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from focalshift.cohort.cohort import TRUNCATING
from focalshift.shift.default.acting.signature import Signature, Training
from focalshift.shift.events.alterations import Alterations
from focalshift.shift.events.choice import HOTSPOT_TUMOURS
from focalshift.shift.events.event import Event
from focalshift.shift.separation import Comparison

FEWEST_REFERENCE = 5
MOST_HOTSPOTS = 12
LEVEL = 0.05


class Variants:
    """Each group is scored by signatures that were learned without any of its tumours, one of each of `trainings`."""

    def __init__(
        self, event: Event, alterations: Alterations, known: Comparison, priors: np.ndarray, seed: int
    ) -> None:
        """Only an event of all a gene's mutations has any groups."""
        self._event = event
        self._groups: list[tuple[str, np.ndarray]] = []
        self._tests: list[tuple[str, str, Comparison, Comparison]] = []
        self.trainings: list[Training] = []
        if event.name != event.gene:
            return
        variants = alterations.variants(event.gene)
        variants = variants[variants["alters"] & known.altered[variants["tumour"]]]
        truncated = alterations.mask(variants["tumour"][variants["effect"].isin(TRUNCATING)])
        self._groups = _groups(variants, truncated, alterations)
        for name, group in self._groups:
            for label, kind in ("truncating", truncated), ("other", known.altered & ~truncated):
                if (reference := kind & ~group).sum() < FEWEST_REFERENCE:
                    continue
                taught, judged = (Comparison(own, known.controls, *known.covariates) for own in (reference, group))
                if taught.testable and judged.testable:
                    self._tests.append((name, label, taught, judged))
                    self.trainings.append(Training(taught, priors, seed, f"{event.name} {name} {label}"))

    def rows(self, signatures: Sequence[Signature]) -> Iterator[dict[str, Any]]:
        """Those of shift_variants, from the signatures of `trainings`."""
        for name, group in self._groups:
            row = {"gene": self._event.gene, "event": self._event.name, "variant": name, "n_altered": int(group.sum())}
            alike, apart = [], []
            for (tested, label, taught, judged), signature in zip(self._tests, signatures, strict=True):
                # The reference may have no signature of its own.
                if tested != name or _exceeds(taught, scores := signature.scores) >= LEVEL:
                    continue
                p_value = _exceeds(judged, scores)
                row |= {f"like_{label}": judged.contrast @ scores / (taught.contrast @ scores), f"p_{label}": p_value}
                alike += [label] * (p_value < LEVEL)
                apart.append(_exceeds(Comparison(taught.altered, group), scores) < LEVEL / len(self._groups))
            unlike = "neither" if apart and all(apart) else "undecided"
            yield row | {"acts_like": "both" if len(alike) > 1 else alike[0] if alike else unlike}


def _groups(variants: pd.DataFrame, truncated: np.ndarray, alterations: Alterations) -> list[tuple[str, np.ndarray]]:
    """Classes, then hotspots by size. A tumour with a truncating mutation counts only there."""
    rest = variants[~truncated[variants["tumour"].to_numpy(int)] & variants["effect"].isin(["missense", "inframe"])]
    tumours, residues = rest["tumour"].to_numpy(int), rest["residue"].to_numpy(float, na_value=np.nan)
    effects, changes = rest["effect"].to_numpy(object), rest["protein_change"].to_numpy(object)
    classes = [(effect, alterations.mask(tumours[effects == effect])) for effect in ("missense", "inframe")]
    hotspots = [
        (_residue_name(int(residue), changes[residues == residue]), alterations.mask(tumours[residues == residue]))
        for residue, count in zip(*np.unique(residues[~np.isnan(residues)], return_counts=True), strict=True)
        if count >= HOTSPOT_TUMOURS
    ]
    hotspots = sorted(hotspots, key=lambda pair: -pair[1].sum())[:MOST_HOTSPOTS]
    return [pair for pair in [("truncating", truncated), *classes, *hotspots] if pair[1].sum() >= HOTSPOT_TUMOURS]


def _residue_name(residue: int, changes: np.ndarray) -> str:
    """As in an event: G12, or the number alone where the amino acid is not given."""
    number, bare = str(residue), [str(change).removeprefix("p.") for change in changes]
    return min((change[0] + number for change in bare if change[1:].startswith(number)), default=number)


def _exceeds(comparison: Comparison, scores: np.ndarray) -> float:
    """The one-sided p-value that the first group scores higher."""
    return float(stdtr(comparison.freedom, -comparison.m_sep(scores)))
