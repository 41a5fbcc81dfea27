"""The evidence for a gene's gain or loss of function, in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

VERDICTS = {"gain": "gain of function", "loss": "loss of function", "none": "no call", "untestable": "untestable"}
BASES = {
    "targets": "the expression of its targets",
    "transcript": "its own transcript",
    "resemblance": "how its tumours resemble those with more or less of the gene",
}
FURTHER = {
    "z_transcript": "Beyond its copy number and the subtypes, its transcript has z = {0.z_transcript:+.2f}.",
    "z_resemblance": "Resemblance to controls with more of the gene: z = {0.z_resemblance:+.2f}.",
    "footprint_q_value": (
        "Any footprint on other genes, beyond the cohort's principal components: "
        "p = {0.footprint_p_value:.2g}, q = {0.footprint_q_value:.2g}."
    ),
    "tumour_auroc": "Its signature tells held-out altered tumours from controls with an AUROC of {0.tumour_auroc:.2f}.",
}
ACTS_LIKE = {
    "truncating": "the truncating mutations",
    "other": "the gene's other mutations",
    "both": "both the truncating mutations and the others",
    "neither": "none of the gene's other mutations",
}
SHOWN = 5


def explain(gene: str, tables: Mapping[str, pd.DataFrame]) -> str:
    """A paragraph for each event of the gene, from the tables of one result."""
    shift = tables["shift"]
    events = shift[(shift["gene"] == gene) | (shift["event"] == gene)]
    if events.empty:
        return (
            f"{gene} was not tested for gain or loss: it was not asked for, or too few tumours with expression have "
            f"it mutated. Run shift with --genes {gene} to see which."
        )
    return "\n\n".join("\n".join(_lines(row, tables)) for row in events.itertuples())


def _lines(row: Any, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    """A result of format 1 has the shift alone, whose p-value is then the event's."""
    verdict = f"{row.event}: {VERDICTS[row.call]}" + (f"; {row.reason}." if row.reason else ".")
    if row.call == "untestable" and not getattr(row, "acts", False):
        return [verdict]
    tested = f": p = {row.p_value:.2g}, q = {row.q_value:.2g}" if pd.notna(row.p_value) else ""
    lines = [f"{row.n_altered} altered tumours against {row.n_controls} controls{tested}."]
    if basis := getattr(row, "basis", ""):
        lines.append(f"The call rests on {' and '.join(BASES[name] for name in basis.split(','))}.")
    if pd.notna(row.m_sep):
        lines += [*_shift(row), *_adjustments(row), *_neighbours(row, tables["shift_neighbours"])]
    else:
        lines.append(f"There is no shift: {row.reason_pathway}.")
    if pd.notna(row.own_expression):
        lines.append(f"Its own expression differs by {row.own_expression:+.2f} (p = {row.own_expression_p_value:.2g}).")
    lines += [text.format(row) for name, text in FURTHER.items() if pd.notna(getattr(row, name, None))]
    if getattr(row, "footprint_genes", ""):
        lines.append(f"The genes that move most: {row.footprint_genes}.")
    if pd.notna(row.n_called):
        lines.append(
            f"Tumours called: {row.n_called:.0f} of the {row.n_altered} altered. Controls that look like them: "
            f"{row.n_lookalikes:.0f}, with {row.expected_lookalikes:.1f} expected by chance."
        )
    if "shift_variants" in tables:
        variants = tables["shift_variants"][tables["shift_variants"]["event"] == row.event]
        lines += [
            f"{own.variant} ({own.n_altered} tumours) acts like {ACTS_LIKE[str(own.acts_like)]}."
            for own in variants[variants["acts_like"] != "undecided"].itertuples()
        ]
    if row.n_unconverged > 0:
        lines.append(
            f"Inference did not settle in {row.n_unconverged:.0f} tumours. They have no call of their own, "
            "and m_sep rests on their approximate shifts."
        )
    return [verdict, *(f"  {line}" for line in lines)]


def _shift(row: Any) -> list[str]:
    call = getattr(row, "call_pathway", "")
    alone = call and f", p = {row.p_value_pathway:.2g}; alone, {VERDICTS[call]}"
    return [
        f"The shift: m_sep {row.m_sep:.2f}{alone}.",
        f"Effect {row.effect:+.2f} standard deviations (95% interval {row.effect_low:+.2f} to {row.effect_high:+.2f}).",
    ]


def _adjustments(row: Any) -> list[str]:
    if pd.isna(row.inflation):
        return [f"The p-value is from {row.n_nulls:.0f} random neighbourhoods."]
    lines = [
        f"The event moves other regulators' targets {row.inflation:.2f} times as far as chance would, "
        "and the shift's p-value allows for that.",
        f"Without covariates m_sep is {row.crude_m_sep:.2f}.",
    ]
    if pd.notna(row.m_sep_beyond_axes):
        lines[-1] += f" With the principal components removed it is {row.m_sep_beyond_axes:.2f}."
    if row.covariates:
        lines.append(f"Columns of the sample sheet that were adjusted for: {row.covariates}.")
    if row.co_drivers:
        lines.append(f"Other alterations that move this shift, and were adjusted for: {row.co_drivers}.")
    return lines


def _neighbours(row: Any, neighbours: pd.DataFrame) -> list[str]:
    own = neighbours[neighbours["event"] == row.event]
    if own.empty:
        return [f"Leading targets, of {row.n_targets:.0f}: {row.leading_targets or 'none'}."]
    lines = []
    for side, count in ("target", row.n_targets), ("regulator", row.n_regulators):
        shown = [_neighbour(neighbour) for neighbour in own[own["side"] == side].head(SHOWN).itertuples()]
        if shown:
            lines.append(f"Leading {side}s, of {count:.0f}: {'; '.join(shown)}.")
    return lines


def _neighbour(row: Any) -> str:
    action = {"target": ("induced", "repressed"), "regulator": ("activates", "inhibits")}[row.side][int(row.sign < 0)]
    return f"{row.neighbour} {row.difference:+.2f} ({action}{f' through {row.via}' if row.via else ''})"
