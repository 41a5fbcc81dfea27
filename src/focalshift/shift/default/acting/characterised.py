"""An event that acts on expression: its tumours, variants and look-alikes, and what places new tumours."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import stdtr

from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.neighbourhood import MRNA
from focalshift.shift.calls import SIGNS, quartile_curve, quartile_tail, tumour_calls
from focalshift.shift.default.acting.signature import Learner, Signature
from focalshift.shift.default.acting.variants import variant_rows
from focalshift.shift.events.alterations import KINDS, event_name
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored
from focalshift.shift.runs.neighbours import carrying
from focalshift.shift.separation import Comparison, auroc
from focalshift.statistics import benjamini_hochberg

if TYPE_CHECKING:
    from focalshift.shift.default.model import DefaultModel

MOST_MOVED = 100
NAMED = 5
Rows = list[dict[str, Any]]


def characterised(model: "DefaultModel", event: Event, scored: Scored, call: str) -> Scored:
    """Tumours are judged by the event's signature, in place of the shift alone."""
    known, seed, direction = model.comparison(event), model.settings.seed, SIGNS.get(call, 0)
    priors = _priors(model, event, scored)
    rows = {name: values for name, (values, _) in priors.items()}
    withheld = model.on_chromosomes(event) if event.copy_number else model.genes.isin(event.genes)

    def learner(names: list[str]) -> Learner:
        values = np.reshape([rows[name] for name in names], (len(names), len(model.samples)))
        return Learner(model.scores, model.deviations, withheld, values)

    signature = learner(list(rows)).learn(known, seed, event.name)
    weights = np.pad(signature.gene_weights, (0, model.data.components.shape[1]))
    weights += sum(share * own for share, (_, own) in zip(signature.prior_weights, priors.values(), strict=True))
    scores = known.adjusted(signature.scores)
    p_values, sides = tumour_calls(scores, known.controls, np.ones(len(scores)), quartile_tail, model.settings)
    genes = np.flatnonzero(weights[: len(model.genes)])
    names, values = model.genes[genes].to_numpy(object), model.scores[genes]
    leading = [carrying(names, weights[genes], values[:, at], side) if side else "" for at, side in enumerate(sides)]
    tumours = {"score": scores, "p_value": p_values, "acts": sides > 0, "call": sides * direction}
    moved = _moved(model, event, known)
    row = {
        "footprint_genes": ",".join(own["moved"] + "-+"[int(own["t"] > 0)] for own in moved[:NAMED]),
        "tumour_auroc": auroc(scores[known.altered], scores[known.controls]),
        "n_called": np.sum(sides[known.altered] != 0),
        "n_lookalikes": np.sum(sides[known.controls] > 0),
        "expected_lookalikes": model.settings.tumour_fpr * known.controls.sum() / (1 + model.settings.two_sided),
    }
    tables = {
        "shift_footprints": moved,
        "shift_lookalikes": _lookalikes(model, event, scored, known, tumours),
        **_stored(model, event, scored, call, signature, weights, priors),
    }
    if event.name == event.gene:
        # Decay of the transcript marks truncating mutations, whatever the others do to the protein.
        functional = learner([name for name in rows if name != "transcript"])
        tables["shift_variants"] = list(variant_rows(event, model.alterations, known, functional, seed))
    tumours["leading_targets"] = np.array(leading, object)
    return replace(scored, tumours=scored.tumours | tumours, revised=row, tables=tables)


def _priors(model: "DefaultModel", event: Event, scored: Scored) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The shift, and the transcript off the principal components: their values, and their weights on the features."""
    priors, components = {}, model.data.components
    if scored.neighbourhood is not None:
        weights = np.zeros(len(model.features))
        sides = scored.neighbourhood.targets, scored.neighbourhood.regulators
        for side, share in zip(sides, (1, -scored.row["regulator_weight"]), strict=True):
            assert side.observation_weights is not None
            own = side.observation_weights[side.levels == MRNA]
            genes = model.genes.get_indexer(model.names[side.entities[side.levels == MRNA]])
            weights[genes] += share * own / (np.std(own @ model.scores[genes]) or 1)
        priors["shift"] = scored.tumours["shift"], weights / (np.std(weights[: len(model.genes)] @ model.scores) or 1)
    if not event.copy_number and event.gene in model.genes:
        gene = np.asarray(model.genes == event.gene)
        slopes = model.scores[gene][0] @ components
        left = model.scores[gene][0] - components @ slopes
        priors["transcript"] = standardised(left[None])[0], np.concatenate([gene, -slopes]) / (left.std() or 1)
    return priors


def _moved(model: "DefaultModel", event: Event, known: Comparison) -> Rows:
    """Unlike the footprint's test, this keeps the principal components, one of which may be the event's own."""
    genes = np.flatnonzero(~model.on_chromosomes(event))
    separation = known.separation(model.scores)
    t, effect = separation.m_sep[genes], separation.effect[genes]
    q = benjamini_hochberg(2 * stdtr(known.freedom, -np.abs(t)))
    moved = np.argsort(-np.abs(t), kind="stable")[: min(np.sum(q < model.settings.call_fdr), MOST_MOVED)]
    return [
        {"gene": event.gene, "event": event.name, "moved": gene, "t": own, "q_value": q_value, "difference": difference}
        for gene, own, q_value, difference in zip(
            model.genes[genes[moved]], t[moved], q[moved], effect[moved], strict=True
        )
    ]


def _lookalikes(
    model: "DefaultModel", event: Event, scored: Scored, known: Comparison, tumours: dict[str, np.ndarray]
) -> Rows:
    """Controls that score like altered tumours, with their alterations that raise the score or lie next to the gene."""
    alterations, scores, hood = model.alterations, tumours["score"], scored.neighbourhood
    partners = [] if hood is None else model.partners(event, hood)
    raising = [
        found
        for found in model.co_drivers.adjust(known, scores, event, partners)[1]
        if known.residuals(scores)[alterations.of(*found)].sum() > 0
    ]
    adjacent = [(gene, kind) for gene in model.adjacent(event) for kind in KINDS]
    carriers = {
        column: {event_name(*found): set(alterations.of(*found).tolist()) for found in candidates}
        for column, candidates in (("explained_by", raising), ("partner_alterations", adjacent))
    }
    return [
        {"gene": event.gene, "event": event.name, "sample": model.samples[at]}
        | {name: tumours[name][at] for name in ("score", "p_value")}
        | {column: ",".join(name for name in own if at in own[name]) for column, own in carriers.items()}
        for at in np.argsort(-scores, kind="stable")
        if known.controls[at] and tumours["acts"][at]
    ]


def _stored(
    model: "DefaultModel",
    event: Event,
    scored: Scored,
    call: str,
    signature: Signature,
    weights: np.ndarray,
    priors: dict[str, tuple[np.ndarray, np.ndarray]],
) -> dict[str, Rows]:
    """Nothing is stored of a shift that rests on direct measurements, whose scale in other tumours is unknown."""
    hood = scored.neighbourhood
    if hood and any((side.levels != MRNA).any() for side in (hood.targets, hood.regulators)):
        return {}
    shift = priors["shift"][1] if hood else np.full(len(weights), np.nan)
    middle, scale, freedom = quartile_curve(signature.scores[event.groups()[1]])
    curve = {"offset": signature.offset, "median": middle, "scale": scale, "freedom": freedom}
    used = np.flatnonzero((weights != 0) | (np.nan_to_num(shift) != 0))
    return {
        "shift_model_events": [
            {"gene": event.gene, "event": event.name, "call": call, "tumour_fpr": model.settings.tumour_fpr, **curve}
        ],
        "shift_model_weights": [
            {"event": event.name, "feature": feature, "shift": in_shift, "score": in_score}
            for feature, in_shift, in_score in zip(model.features[used], shift[used], weights[used], strict=True)
        ],
    }
