"""One workbook of the main tables, in which text stays text: SEPT2 is no date, and =1+1 no formula."""

import math
from collections.abc import Iterator
from datetime import datetime
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from focalshift.plot import findings
from focalshift.results.results import Results

# A workbook is for reading. Longer tables are cut, and say so. Of those in order of strength, only the head is read.
MOST_CELLS = 120_000
HEADS = {
    "ranking": 2000,
    "drivers": 250,
    "mutcomfocal": 250,
    "pairs": 500,
    "shift_footprints": 500,
    "shift_neighbours": 500,
}
WHOLE = """patients peaks arms fusions driver_model regions agreement
shift shift_variants shift_lookalikes shift_footprints shift_neighbours shift_validation shift_sweep shift_impact
placed_shift pairs groups group_scores survival atlas_frequencies pathways pathway_pairs pathway_groups pathway_survival
activity_entities activity_significance activity_samples cohort_samples"""
# The format requires a date; a fixed one keeps the bytes the same.
CREATED = datetime(2000, 1, 1)


def write_workbook(results: Results, path: Path) -> None:
    """The first sheet lists the others, and how much of its table each holds."""
    sheets, contents = {}, []
    for name, source, table, rows in _tables(results):
        sheets[name] = table.head(HEADS.get(name, MOST_CELLS // table.shape[1]))
        held = "all" if len(sheets[name]) == len(table) else f"the first {len(sheets[name]):,} of"
        contents.append((name, f"{source}.tsv", f"{held} {len(table):,} {rows}"))
    program = results.record["program"]
    contents.append(("", "", f"Made by {program['name']} {program['version']}"))
    if results.record["simulated"]:
        contents.insert(0, ("", "", "This cohort is simulated"))
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": CREATED})
        for name, table in {"contents": pd.DataFrame(contents, columns=["sheet", "from", "holds"]), **sheets}.items():
            _fill(book, name, table)


def _tables(results: Results) -> Iterator[tuple[str, str, pd.DataFrame, str]]:
    """Each sheet's name, its table's name, its rows, and what they are."""
    tables = results.tables
    if "drivers" in tables:
        yield "ranking", "drivers", results.drivers[["gene", "rank", "q_value", "role"]], "ranked genes"
        yield "drivers", "drivers", results.drivers, "ranked genes, with their evidence"
        scores = results.mutcomfocal.sort_values("all", ascending=False, kind="stable")
        yield "mutcomfocal", "mutcomfocal", scores, "genes, by the paper's score"
    if findings.has_calls(results):
        rows = results.alterations[results.alterations.call == "driver"]
        yield "alterations", "alterations", rows, "alterations called drivers"
    elif "drivers" in tables:
        rows = results.alterations[results.alterations.gene.isin(findings.called_genes(results).gene)]
        yield "alterations", "alterations", rows, "alterations of the leading genes"
    for name in WHOLE.split():
        if name in tables:
            yield name, name, tables[name], "rows"
    if "shift_samples" in tables:
        events, rows = findings.events(results), results.shift_samples
        rows = rows[rows.altered & rows.event.isin(events.event[~events.verdict.isin(["none", "untestable"])])]
        yield "shift_samples", "shift_samples", rows, "rows of altered tumours, for the events that show an effect"


def _fill(book: xlsxwriter.Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    text, heading = (
        book.add_format({"num_format": "@"}),
        book.add_format({"num_format": "@", "bold": True, "bottom": 1}),
    )
    for column, (title, values) in enumerate(table.items()):
        textual = not pd.api.types.is_numeric_dtype(values)
        longest = max(map(len, map(str, values.tolist())), default=8) if textual else 8
        sheet.set_column(column, column, min(max(longest, len(title) + 2) + 2, 60), text if textual else None)
        _write_text(sheet, 0, column, title, heading)
        for row, value in compress(enumerate(values.tolist(), 1), values.notna().tolist()):
            if isinstance(value, str):
                _write_text(sheet, row, column, value, text)
            elif isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif math.isfinite(value):
                sheet.write_number(row, column, value)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)


def _write_text(sheet: Any, row: int, column: int, value: str, look: Any) -> None:
    if value.startswith("<r>") and value.endswith("</r>"):  # write_string would take this for its own markup
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], look)
    elif value:
        sheet.write_string(row, column, value, look)
