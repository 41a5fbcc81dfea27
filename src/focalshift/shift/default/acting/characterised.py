"""An event that acts on expression: its tumours, variants and look-alikes, and what places new tumours."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import stdtr

from focalshift.pathway.evidence.expression import standardised
from focalshift.pathway.neighbourhood import MRNA
from focalshift.shift.calls import SIGNS, call_counts, quartile_curve, quartile_tail, tumour_calls
from focalshift.shift.default.acting.signature import Learner, Signature, Training
from focalshift.shift.default.acting.variants import Variants
from focalshift.shift.events.alterations import KINDS
from focalshift.shift.events.event import Event
from focalshift.shift.model import Scored
from focalshift.shift.runs.neighbours import leading_genes
from focalshift.shift.separation import Comparison, auroc, ratio, two_sided
from focalshift.shift.tables import Columns, as_columns
from focalshift.statistics import benjamini_hochberg

if TYPE_CHECKING:
    from focalshift.shift.default.model import DefaultModel

MOST_MOVED = 100
NAMED = 5
SCORES_AT_ONCE = 2**18


def characterised(model: "DefaultModel", event: Event, scored: Scored, call: str) -> Scored:
    """Tumours are judged by the event's signature, in place of the shift alone."""
    known, seed, direction = model.comparison(event), model.settings.seed, SIGNS.get(call, 0)
    priors = _priors(model, event, scored)
    rows = np.reshape([values for values, _ in priors.values()], (len(priors), len(model.samples)))
    # Decay of the transcript marks truncating mutations, whatever the others do to the protein.
    variants = Variants(event, model.alterations, known, rows[[name != "transcript" for name in priors]], seed)
    withheld = model.on_chromosomes(event) if event.copy_number else model.own_genes(event)
    learner = Learner(model.fit.scores, model.fit.deviations, withheld)
    signature, *references = learner.learn([Training(known, rows, seed, event.name), *variants.trainings])
    weights = np.pad(signature.gene_weights, (0, model.data.components.shape[1]))
    weights += sum(share * own for share, (_, own) in zip(signature.prior_weights, priors.values(), strict=True))
    scores = known.adjusted(signature.scores)
    p_values, signs = tumour_calls(scores, known.controls, np.ones(len(scores)), quartile_tail, model.settings)
    genes = np.flatnonzero(weights[: len(model.fit.genes)])
    tumours = {"score": scores, "p_value": p_values, "acts": signs > 0, "call": signs * direction}
    moved = _moved(model, event, known)
    marked = moved["moved"][:NAMED] + np.where(moved["t"][:NAMED] > 0, "+", "-").astype(object)
    row = {"footprint_genes": ",".join(marked), "tumour_auroc": auroc(scores[known.altered], scores[known.controls])}
    counts = call_counts(signs, 1, known.altered, known.controls, model.settings)
    tables = {
        "shift_footprints": moved,
        "shift_lookalikes": _lookalikes(model, event, scored, known, tumours),
        "shift_variants": as_columns("shift_variants", list(variants.rows(references))),
        **_stored(model, event, scored, call, signature, weights, priors),
    }
    tumours["leading_targets"] = leading_genes(
        model.fit.features[genes], weights[genes], model.fit.scores[genes], signs
    )
    return replace(scored, tumours=scored.tumours | tumours, revised=row | counts, tables=tables)


def _priors(model: "DefaultModel", event: Event, scored: Scored) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The shift, and the transcript off the principal components: their values, and their weights on the features."""
    priors, components = {}, model.data.components
    if scored.neighbourhood is not None:
        weights = np.zeros(len(model.fit.features))
        sides = scored.neighbourhood.targets, scored.neighbourhood.regulators
        for side, share in zip(sides, (1, -scored.row["regulator_weight"]), strict=True):
            assert side.observation_weights is not None
            own = side.observation_weights[side.levels == MRNA]
            genes = model.data.rows[MRNA, model.gene_of[side.entities[side.levels == MRNA]]]
            weights[genes] += share * own / (np.std(own @ model.fit.scores[genes]) or 1)
        genes = np.flatnonzero(weights)
        priors["shift"] = scored.tumours["shift"], weights / (np.std(weights[genes] @ model.fit.scores[genes]) or 1)
    if not event.copy_number and event.gene in model.fit.gene_row:
        gene = np.arange(len(model.fit.genes)) == model.fit.gene_row[event.gene]
        slopes = model.fit.scores[gene][0] @ components
        left = model.fit.scores[gene][0] - components @ slopes
        priors["transcript"] = standardised(left[None])[0], np.concatenate([gene, -slopes]) / (left.std() or 1)
    return priors


def _moved(model: "DefaultModel", event: Event, known: Comparison) -> Columns:
    """Unlike the footprint's test, this keeps the principal components, one of which may be the event's own."""
    scores, genes = model.fit.scores, np.flatnonzero(~model.on_chromosomes(event))
    parts = [known.separation(block) for block in np.array_split(scores, 1 + scores.size // SCORES_AT_ONCE)]
    effect = np.concatenate([part.effect for part in parts])[genes]
    t = ratio(effect, np.concatenate([part.error for part in parts])[genes])
    # A q-value under the limit does not depend on any p-value over it, and Student's tail is slow.
    p_values, large = np.ones(len(t)), two_sided(t) < model.settings.call_fdr
    p_values[large] = 2 * stdtr(known.freedom, -np.abs(t[large]))
    q = benjamini_hochberg(p_values)
    found = np.flatnonzero(q < model.settings.call_fdr)
    moved = found[np.argsort(-np.abs(t[found]), kind="stable")[:MOST_MOVED]]
    return {
        "gene": event.gene,
        "event": event.name,
        "moved": model.fit.features[genes[moved]],
        "t": t[moved],
        "q_value": q[moved],
        "difference": effect[moved],
    }


def _lookalikes(
    model: "DefaultModel", event: Event, scored: Scored, known: Comparison, tumours: dict[str, np.ndarray]
) -> Columns:
    """Controls that score like altered tumours, with their alterations that raise the score or lie next to the gene."""
    alterations, scores, neighbourhood = model.alterations, tumours["score"], scored.neighbourhood
    partners = [] if neighbourhood is None else model.partners(event, neighbourhood)
    raising = [
        found
        for found in model.co_drivers.adjust(known, scores, event, partners)[1]
        if known.residuals(scores)[alterations.of(*found)].sum() > 0
    ]
    adjacent = [(gene, kind) for gene in model.adjacent(event) for kind in KINDS]
    order = np.argsort(-scores, kind="stable")
    order = order[(known.controls & tumours["acts"])[order]]
    return {
        "gene": event.gene,
        "event": event.name,
        "sample": model.samples[order],
        "score": scores[order],
        "p_value": tumours["p_value"][order],
        "explained_by": alterations.listed(raising, order),
        "partner_alterations": alterations.listed(adjacent, order),
    }


def _stored(
    model: "DefaultModel",
    event: Event,
    scored: Scored,
    call: str,
    signature: Signature,
    weights: np.ndarray,
    priors: dict[str, tuple[np.ndarray, np.ndarray]],
) -> dict[str, Columns]:
    """Nothing is stored of a shift that rests on direct measurements, whose scale in other tumours is unknown."""
    neighbourhood = scored.neighbourhood
    if neighbourhood and any((side.levels != MRNA).any() for side in (neighbourhood.targets, neighbourhood.regulators)):
        return {}
    shift = priors["shift"][1] if neighbourhood else np.full(len(weights), np.nan)
    middle, scale, freedom = quartile_curve(signature.scores[event.groups()[1]])
    curve = {"offset": signature.offset, "median": middle, "scale": scale, "freedom": freedom}
    used = np.flatnonzero((weights != 0) | (np.nan_to_num(shift) != 0))
    row = {"gene": event.gene, "event": event.name, "call": call, "tumour_fpr": model.settings.tumour_fpr, **curve}
    return {
        "shift_model_events": as_columns("shift_model_events", [row]),
        "shift_model_weights": {
            "event": event.name,
            "feature": model.fit.features[used],
            "shift": shift[used],
            "score": weights[used],
        },
    }
