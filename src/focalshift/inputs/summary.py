"""What was read, matched and repaired: as an object fit for JSON, and in words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from focalshift.cohort.coverage import PANEL_COLUMNS
from focalshift.inputs.reading import Reading, assay_column, some
from focalshift.inputs.samples.matching import NORMAL, RELATED, SHEET, Match
from focalshift.inputs.samples.names import barcode, normals_among

ASSAYS = ("segments", "mutations", "fusions", "expression", "copy-number", "protein", "activity")
INPUTS = (*ASSAYS, SHEET, "panel", "annotation")
MOST_NAMED = 10
# Of the smaller of two inputs.
LEAST_IN_COMMON = 0.5


def summarise(
    readings: Mapping[str, Reading], samples: pd.DataFrame, match: Match, facts: dict[str, Any]
) -> dict[str, Any]:
    ordered = [readings[kind] for kind in INPUTS if kind in readings]
    members = {kind: _members(kind, samples, match) for kind in (*ASSAYS, SHEET) if kind in readings}
    for kind, own in members.items():
        readings[kind].facts["samples"] = len(own)
    warnings = [warning for reading in ordered for warning in reading.warnings]
    warnings += [*_left_out(ordered), *_related(facts["related"])]
    problems = [problem for reading in ordered for problem in reading.problems]
    overlap = []
    for first, second in combinations(members, 2):
        overlap.append({"inputs": [first, second], "samples": len(members[first] & members[second])})
        warnings += _few_in_common(first, second, members) if second != SHEET else []
    assays = {kind: own for kind, own in members.items() if kind != SHEET}
    problems += _pooled_mutations(readings, assays)
    unmatched = {
        kind: sorted(own.difference(*(others for other, others in assays.items() if other != kind)))
        for kind, own in assays.items()
        if len(assays) > 1
    }
    if SHEET in readings:
        listed = members[SHEET].intersection(samples.index)
        readings[SHEET].repair("tumours that are not on the sheet, kept", len(samples) - len(listed))
        further = (name for each in facts["related"] for name in each["left_out"])
        if len(samples) and not listed and members[SHEET].isdisjoint(further):
            problems.append(
                f"{readings[SHEET].name} lists none of the tumours: it has {some(members[SHEET], 2)}, "
                f"and they are {some(samples.index, 2)}. Use the same names."
            )
    if not members.keys() - {SHEET}:
        problems.append("There is nothing to analyse. Give --segments, --mutations, --expression or --study.")
    flagged = samples["flag"][samples["flag"] != ""]
    return {
        **{reading.kind: reading.describe() for reading in ordered},
        "tumours": len(samples),
        **facts,
        "overlap": overlap,
        "unmatched": {kind: names for kind, names in unmatched.items() if names},
        "left_out": [
            {"input": reading.kind, "sample": name, "reason": reason}
            for reading in ordered
            for name, reason in sorted(reading.left_out.items())
        ],
        "flagged": [{"sample": name, "flag": flag} for name, flag in flagged.items()],
        "repairs": [
            {"input": reading.kind, "repair": repair, "count": count}
            for reading in ordered
            for repair, count in sorted(reading.repairs.items())
        ],
        "warnings": warnings,
        "problems": problems,
    }


def _members(kind: str, samples: pd.DataFrame, match: Match) -> set[str]:
    column = assay_column(kind)
    return set(samples.index[samples[column]] if column in samples else match.tumours[kind].values())


def _pooled_mutations(readings: Mapping[str, Reading], assays: Mapping[str, set[str]]) -> list[str]:
    """Callers name every tumour Tumor, so calls that were merged look like one tumour that no other input has."""
    others = set().union(*(own for kind, own in assays.items() if kind != "mutations"))
    if len(own := assays.get("mutations", set())) != 1 or len(others) < 2 or own <= others:
        return []
    return [
        f"{readings['mutations'].name} has all its mutations under one name, which no other input has. If it holds "
        "several tumours, name each in its sample column; if one, give it the name that it has in the other inputs."
    ]


def _left_out(readings: list[Reading]) -> Iterator[str]:
    """A normal goes without a warning only if its barcode says so, or if its name does in the expression."""
    by_reason: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for reading in readings:
        for name, reason in reading.left_out.items():
            usual = reason == NORMAL and (barcode(name) or reading.kind == "expression") and normals_among([name])
            if not usual and not reason.startswith(RELATED):
                by_reason[reason].add((reading.kind, name))
    for reason, pairs in sorted(by_reason.items()):
        kinds, names = map(set, zip(*pairs, strict=True))
        remedy = " If one is a tumour, write no in a column `normal` of --samples." * (reason == NORMAL)
        yield (
            f"Left out of the {' and '.join(sorted(kinds))} ({reason}): {some(names, MOST_NAMED)}."
            f"{_where_all(len(names))}{remedy}"
        )


def _where_all(count: int) -> str:
    return " All are under left_out in run.json and check --json." * (count > MOST_NAMED)


def _related(related: list[dict[str, Any]]) -> list[str]:
    pairs = [f"{name} (for {each['kept']})" for each in related for name in each["left_out"]]
    message = (
        f"Some tumours are one patient's, by the {' or '.join(sorted({each['by'] for each in related}))} that they "
        f"share, and a patient counts once. Left out: {some(pairs, MOST_NAMED)}.{_where_all(len(pairs))} "
        "To keep one, write yes in a column `independent` of --samples."
    )
    return [message] * bool(related)


def _few_in_common(first: str, second: str, members: Mapping[str, set[str]]) -> list[str]:
    own, other = members[first], members[second]
    shared = len(own & other)
    if shared >= LEAST_IN_COMMON * min(len(own), len(other)):
        return []
    count = f"only {shared:,} of their {len(own):,} and {len(other):,} tumours" if shared else "no sample"
    return [
        f"The {first} and the {second} have {count} in common: one has {some(own - other, 2)}, the "
        f"other {some(other - own, 2)}. If they are the same patients, link them in --samples."
    ]


def describe(summary: Mapping[str, Any]) -> str:
    """The summary as lines of plain text."""
    lines = []
    for kind in INPUTS:
        if kind in summary:
            lines.append(f"{kind.capitalize()}: {_facts(summary[kind])}")
            own = (repair for repair in summary["repairs"] if repair["input"] == kind)
            lines += [f"  {repair['count']:>9,}  {repair['repair']}" for repair in own]
            if unknown := summary[kind].get("unknown_names"):
                commonest = sorted(unknown.items(), key=lambda each: (-each[1], each[0]))[:MOST_NAMED]
                lines.append(
                    "  Not known as genes: " + ", ".join(f"{name[:40]} ({rows:,})" for name, rows in commonest)
                )
    if summary["build"]["name"]:
        lines.append(f"Build: {summary['build']['name']} ({summary['build']['how']})")
    lines.append(f"Tumours: {summary['tumours']:,}")
    lines += [f"  {pair['samples']:>9,}  in both {' and '.join(pair['inputs'])}" for pair in summary["overlap"]]
    lines += [
        f"  {len(names):>9,}  only in the {kind}: {some(names)}" for kind, names in summary.get("unmatched", {}).items()
    ]
    if names := summary.get("mutations", {}).get("tumour_only"):
        lines.append(f"  {len(names):>9,}  without a matched normal: {some(names)}")
    lines += map(_panel, summary.get("panels", []))
    if flagged := summary["flagged"]:
        lines.append("Flagged: " + some((f"{each['sample']} ({each['flag']})" for each in flagged), MOST_NAMED))
    lines += [f"Warning: {warning}" for warning in summary["warnings"]]
    lines += [f"Cannot be analysed: {problem}" for problem in summary["problems"]]
    return "".join(char if char.isprintable() or char == "\n" else "?" for char in "\n".join(lines))


def _panel(panel: Mapping[str, Any]) -> str:
    uses = (f"{assay.replace('_', ' ')} of {panel[assay]:,} tumours" for assay in PANEL_COLUMNS if panel[assay])
    return f"Panel {panel['name']}: {panel['genes']:,} genes ({panel['source']}); {', '.join(uses)}"


def _facts(read: Mapping[str, Any]) -> str:
    facts = [read["format"], f"{read['rows_read']:,} rows"]
    if len(read["files"]) > 1:
        facts[-1] += f" in {len(read['files']):,} files"
    if "samples" in read:
        facts.append(f"{read['samples']:,} tumour{'s' * (read['samples'] != 1)}")
    if "genes" in read:
        facts.append(f"{read['genes']:,} genes")
    if "gene_match_rate" in read:
        facts[-1] += f" ({read['gene_match_rate']:.1%} of names known)"
    facts += [f"{name} {read[name]}" for name in ("scale", "build") if read.get(name)]
    return "; ".join(facts)
