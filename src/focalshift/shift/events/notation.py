"""How an event is written, such as NFE2L2+KEAP1 or TP53:truncating/missense."""

import re
from dataclasses import dataclass

import pandas as pd

from focalshift.cohort.cohort import EFFECTS, TRUNCATING
from focalshift.errors import FocalshiftError, did_you_mean
from focalshift.inputs.genes.symbols import resolve_genes
from focalshift.shift.events.alterations import KINDS, MUTATED

CLASSES = {effect: (effect,) for effect in EFFECTS} | {"truncating": TRUNCATING}
KEYWORDS = (*KINDS, "hotspot", *CLASSES)
RESIDUES = re.compile(r"[A-Z]?(\d+)(?:-[A-Z]?(\d+))?")
CHANGE = re.compile(r"[A-Z]\d+\S+")


@dataclass(frozen=True)
class Term:
    """One gene, and one of KEYWORDS, a residue, a range of residues or a protein change."""

    gene: str
    qualifier: str

    @property
    def kind(self) -> str:
        return self.qualifier if self.qualifier in KINDS else MUTATED


def parse(text: str, genes: pd.Index) -> tuple[list[Term], list[Term]]:
    """The terms of `TERM+TERM`, and those after a slash, which make the controls."""
    halves: list[list[Term]] = []
    gene = ""
    for half in text.split("/"):
        halves.append([])
        for part in half.split("+"):
            typed, colon, qualifier = (piece.strip() for piece in part.partition(":"))
            if gene and not colon and typed.lower() in KEYWORDS:
                qualifier = typed
            elif not typed or len(halves) > 2:
                raise FocalshiftError(
                    f"{text!r} is not an event. Write it as TP53, NFE2L2+KEAP1 or TP53:truncating/missense."
                )
            else:
                gene = typed if typed in genes else resolve_genes([typed], genes)[0]
                qualifier = qualifier if colon else MUTATED
            halves[-1].append(Term(gene, _qualifier(qualifier, text)))
    return halves[0], halves[1] if len(halves) > 1 else []


def _qualifier(typed: str, text: str) -> str:
    if typed.lower() in KEYWORDS:
        return typed.lower()
    change = typed.upper().removeprefix("P.")
    if RESIDUES.fullmatch(change) or CHANGE.fullmatch(change):
        return change
    raise FocalshiftError(
        f"In the event {text!r}, {typed!r} is not a kind of alteration.{did_you_mean(typed, KEYWORDS)} "
        f"Give a residue (R175), a range (24-34), a change (V600E) or one of {', '.join(KEYWORDS)}."
    )
