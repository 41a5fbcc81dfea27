"""The events of a run, and the tumours of each."""

from functools import reduce

import numpy as np
import pandas as pd

from focalshift.cohort.cohort import Cohort
from focalshift.cohort.coverage import ASSAY_OF_KIND
from focalshift.errors import FocalshiftError
from focalshift.inputs.events import read_events
from focalshift.inputs.reading import some
from focalshift.shift.events.alterations import (
    AMPLIFIED,
    DELETED,
    FUSED,
    IN_TABLE,
    KINDS,
    MUTATED,
    Alterations,
    event_name,
)
from focalshift.shift.events.event import Event
from focalshift.shift.events.notation import CLASSES, RESIDUES, Term, parse
from focalshift.shift.settings import ShiftSettings

HOTSPOT_TUMOURS = 3
Kinds = tuple[str, ...]


def choose_events(
    cohort: Cohort, alterations: Alterations, settings: ShiftSettings, set_aside_by: Kinds
) -> list[Event]:
    """The events that were asked for, or else every gene with enough altered tumours; sorted by name."""
    if settings.genes or settings.events is not None:
        terms = [parse(text, cohort.genes.index) for text in settings.genes]
        _check_assayed({term.kind for halves in terms for half in halves for term in half}, cohort)
    else:
        given = [kinds for kinds in ([MUTATED], [AMPLIFIED, DELETED], [FUSED]) if _given(kinds[0], cohort)]
        kinds = given[0] if given else [MUTATED]
        _check_assayed(set(kinds), cohort)
        terms = [
            ([Term(gene, kind)], [])
            for kind in kinds
            for gene, tumours in alterations.carriers[kind].items()
            if len(tumours) >= settings.fewest_altered
        ]
    events = {event.name: event for event in (_event(*halves, alterations, set_aside_by) for halves in terms)}
    for event in _listed_events(cohort, alterations, settings, set_aside_by):
        if events.setdefault(event.name, event) is not event:
            raise FocalshiftError(f"{event.name} names an event in both genes and events. Rename it in the list.")
    return [events[name] for name in sorted(events)]


def _given(kind: str, cohort: Cohort) -> bool:
    sources = {MUTATED: [cohort.mutations], FUSED: [cohort.fusions]}.get(kind, [cohort.segments, cohort.copy_number])
    return any(source is not None for source in sources)


def _check_assayed(kinds: set[str], cohort: Cohort) -> None:
    """Expression that shares tumours with one assay and not with another only makes some events untestable."""
    inputs = {ASSAY_OF_KIND[IN_TABLE[kind]].replace("_", " "): kind for kind in sorted(kinds)}
    for name, kind in inputs.items():
        if not _given(kind, cohort):
            raise FocalshiftError(f"These events need {name} beside the expression. Give that, or a list of events.")
    tumours, expressed = cohort.samples.index, cohort.samples["has_expression"]
    if kinds and not any(expressed[cohort.coverage.tumours(assay)].any() for assay in ASSAY_OF_KIND.values()):
        raise FocalshiftError(
            f"The expression and the {' or '.join(inputs)} have no samples in common: the first has "
            f"{some(tumours[expressed])}, and the second {some(tumours[~expressed])}. Use the same names."
        )


def _event(terms: list[Term], against: list[Term], alterations: Alterations, set_aside_by: Kinds) -> Event:
    kinds = {term.kind for term in terms + against}
    compared = reduce(np.logical_and, (alterations.assayed(term.gene, term.kind) for term in terms + against))
    altered = alterations.mask(np.concatenate([_carriers(term, alterations) for term in terms]))
    genes = tuple(dict.fromkeys(term.gene for term in terms + against))
    if against:
        # A tumour of both classes speaks for neither.
        others = alterations.mask(np.concatenate([_carriers(term, alterations) for term in against]))
        compared = compared & (altered != others)
        altered, controls = altered & compared, others & compared
    else:
        controls = compared & ~altered & ~alterations.in_any_way(genes, {*set_aside_by, *kinds})
    name = "/".join("+".join(event_name(t.gene, t.qualifier) for t in half) for half in (terms, against) if half)
    return Event(name, genes, altered.nonzero()[0], controls, bool(kinds & {AMPLIFIED, DELETED}))


def _carriers(term: Term, alterations: Alterations) -> np.ndarray:
    if term.qualifier in KINDS:
        return alterations.of(term.gene, term.qualifier)
    variants = alterations.variants(term.gene)
    if term.qualifier in CLASSES:
        variants = variants[variants["effect"].isin(CLASSES[term.qualifier])]
    else:
        variants = _at_residues(variants[variants["alters"]], term)
    return variants["tumour"].to_numpy(int)


def _at_residues(variants: pd.DataFrame, term: Term) -> pd.DataFrame:
    if len(variants) and variants["residue"].isna().all():
        raise FocalshiftError(
            f"{term.gene}:{term.qualifier} needs protein changes, and the mutations of {term.gene} have none. "
            "Add a column such as HGVSp_Short."
        )
    if term.qualifier == "hotspot":
        variants = variants[variants["effect"].isin(["missense", "inframe"])]
        return variants[variants.groupby("residue")["tumour"].transform("nunique") >= HOTSPOT_TUMOURS]
    if span := RESIDUES.fullmatch(term.qualifier):
        return variants[variants["residue"].between(*sorted([int(span[1]), int(span[2] or span[1])]))]
    changes = variants["protein_change"].astype(str).str.upper().str.removeprefix("P.")
    return variants[changes == term.qualifier]


def _listed_events(
    cohort: Cohort, alterations: Alterations, settings: ShiftSettings, set_aside_by: Kinds
) -> list[Event]:
    """A user's list is taken to have been sought in every tumour."""
    if settings.events is None:
        return []
    events = []
    for (name, gene), rows in read_events(settings.events, cohort).groupby(["name", "gene"]):
        altered = alterations.tumours.isin(rows["sample"])
        controls = ~altered & ~alterations.in_any_way([gene], set_aside_by)
        events.append(Event(name, (gene,), np.flatnonzero(altered), controls))
    return events
