"""The gene's own transcript as a line of evidence."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from focalshift.pathway.evidence.expression import DOSAGE_RANGE, standardised
from focalshift.shift.default.decoys import inflation_of
from focalshift.shift.events.event import Event
from focalshift.shift.separation import Comparison, normal_score

if TYPE_CHECKING:
    from focalshift.shift.default.model import DefaultModel


def transcript_z(model: "DefaultModel", event: Event, known: Comparison) -> tuple[float, np.ndarray] | None:
    """How far the transcript's normal scores differ in altered tumours, and what of them is left unexplained.

    Beside the covariates, it is adjusted for the gene's copy number, which moves it whatever the protein does, for
    the principal components, which hold any subtype, and for co-drivers. An event of copy number has no such line.
    z is 0 if the sign is another without the components: they then hold the event's own effect.
    """
    if event.copy_number or event.gene not in model.genes:
        return None
    values = model.expression.loc[event.gene].to_numpy(float)
    seen = ~np.isnan(values)
    if (known.altered & seen).sum() < model.settings.fewest_altered or not (known.controls & seen).any():
        return None
    own = np.zeros(len(values))
    own[seen] = ndtri((rankdata(values[seen]) - 0.5) / seen.sum())
    copies = model.copy_number.reindex([event.gene]).reindex(columns=model.expression.columns).to_numpy(float)
    crude = known.among(seen).given(standardised(copies.clip(*DOSAGE_RANGE))[0])
    if not (comparison := crude.given(model.data.components)).testable:
        return None
    if not (comparison := model.co_drivers.adjust(comparison, own, event, ())[0]).testable:
        return None
    decoys = model.footprints.decoys(model.on_chromosomes(event))
    t = comparison.m_sep(own) / inflation_of(comparison.separation(decoys).m_sep)
    return normal_score(t, comparison.freedom) * (t * crude.m_sep(own) > 0), comparison.residuals(own)
