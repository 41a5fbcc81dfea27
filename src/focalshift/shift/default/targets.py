"""PARADIGM-SHIFT's own line of evidence: the shift, tested against covariates, co-drivers and decoys."""

from typing import TYPE_CHECKING, Any

from focalshift.shift.calls import quartile_tail
from focalshift.shift.default.confounders import names_of
from focalshift.shift.default.decoys import inflation_of
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored
from focalshift.shift.scoring import UntestableError, effect_row, readable_runs, scored_tumours
from focalshift.shift.separation import Comparison, normal_score, two_sided

if TYPE_CHECKING:
    from focalshift.shift.default.model import DefaultModel

FEWEST_DECOYS = 20


def shift_test(model: "DefaultModel", event: Event, row: dict[str, Any]) -> Scored:
    """m_sep is t-distributed once it is divided by the decoys' inflation."""
    neighbourhood, _, levels = readable_runs(model, event, row)
    targets = neighbourhood.targets
    assert targets.weights is not None
    unrelated = model.fit.decoys.unrelated(model.gene_of[targets.neighbours], targets.weights)
    if unrelated.sum() < FEWEST_DECOYS:
        raise UntestableError("too few other genes are measured to tell its targets from any set of genes")
    known = checked(model.comparison(model.without_second_hits(event)))
    partners = model.partners(event, neighbourhood)
    comparison, co_drivers = model.co_drivers.adjust(known, levels.shift, event, partners)
    t = checked(comparison, names_of(co_drivers)).separation(model.fit.decoys.levels).m_sep
    null, inflation, beyond = t[unrelated], inflation_of(t, unrelated), comparison.given(model.fit.components)
    row |= effect_row(comparison, levels.shift, inflation) | {"inflation": inflation, "n_nulls": len(null)}
    z = normal_score(row["m_sep"] / inflation, comparison.freedom)
    row |= {"z_pathway": z, "p_value_pathway": two_sided(z), "co_drivers": names_of(co_drivers)}
    if beyond.testable:
        row["m_sep_beyond_axes"] = beyond.m_sep(levels.shift)
    tumours = scored_tumours(model, event, row, levels, known.adjusted(levels.shift), quartile_tail)
    return Scored(row, neighbourhood, tumours, null, co_drivers)


def checked(comparison: Comparison, co_drivers: str = "") -> Comparison:
    if not comparison.testable:
        raise UntestableError(obstacle(comparison.confounded, co_drivers))
    return comparison


def obstacle(confounded: bool, co_drivers: str = "") -> str:
    """Why a comparison is not testable."""
    if confounded:
        return f"the alteration cannot be told from {co_drivers or 'the covariates'}"
    return "there are too few tumours for the covariates"
