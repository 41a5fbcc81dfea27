"""The gene's own transcript as a line of evidence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from focalshift.shift.default.decoys import inflation_of
from focalshift.shift.events.event import Event
from focalshift.shift.separation import Comparison, normal_score
from focalshift.statistics import average_ranks

if TYPE_CHECKING:
    from focalshift.shift.default.model import DefaultModel


def transcript_z(
    model: "DefaultModel", events: Sequence[Event], known: Comparison, dosage: np.ndarray, withheld: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each event, how far the transcript's normal scores differ in altered tumours, and what is left unexplained.

    Beside the covariates, it is adjusted for the rows of each gene's `dosage`, for the principal components, which
    hold any subtype, and for co-drivers. z is 0 if the sign is another without the components: they then hold the
    event's own effect. It is NaN if it cannot be read, as in an event of copy number.
    """
    fit, values = model.fit, model.own_expression(events)
    seen = ~np.isnan(values)
    own = np.where(seen, ndtri((average_ranks(values) - 0.5) / seen.sum(axis=1, keepdims=True)), 0)
    crude = Comparison(known.altered & seen, known.controls & seen, *known.covariates, dosage)
    whole = crude.given(fit.components)
    genes, elsewhere = fit.footprints.random_genes, fit.footprints.elsewhere(withheld)

    def tested(comparison: Comparison, at: int | slice) -> tuple[np.ndarray, np.ndarray]:
        t = comparison.m_sep(own[at]) / inflation_of(comparison.separation(genes).m_sep, elsewhere[at])
        return np.where(comparison.testable, normal_score(t, comparison.freedom), np.nan), comparison.residuals(own[at])

    z, residuals = tested(whole, slice(None))
    z[[event.copy_number or event.gene not in fit.gene_row for event in events]] = np.nan
    z[crude.altered.sum(axis=1) < model.settings.fewest_altered] = np.nan
    for at in np.flatnonzero(~np.isnan(z) & model.co_drivers.present(whole, own, events)).tolist():
        z[at], residuals[at] = tested(model.co_drivers.adjust(whole[at], own[at], events[at], ())[0], at)
    return z * (z * crude.m_sep(own) > 0), residuals
