"""Evidence tables in PARADIGM's file format, in which a row is observed state, hidden state, probability."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from focalshift.errors import FocalshiftError
from focalshift.options import PathLike
from focalshift.pathway.formats.lines import numbered_lines

HEADING = re.compile(r">\s*child='(.*)'\s+edge1='-obs>'")
ROW = re.compile(r"([012])\s+([012])\s+((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


def format_tables(tables: Mapping[str, np.ndarray], passes: int, log_likelihood: float, digits: int) -> str:
    """The file's text, for tables indexed [hidden, observed]. With 17 digits they are read back exactly."""
    lines = [f"> em_iters={passes} logZ={log_likelihood:.{digits}g}"]
    for name, table in tables.items():
        lines.append(f"> child='{name}' edge1='-obs>'")
        lines += [f"{seen}\t{hidden}\t{chance:.{digits}g}" for (hidden, seen), chance in np.ndenumerate(table)]
    return "\n".join(lines) + "\n"


def read_tables(path: PathLike) -> dict[str, np.ndarray]:
    """Each table of the file by its name, indexed [hidden, observed]."""
    tables: dict[str, np.ndarray] = {}
    starts, table = {}, None
    for number, line in numbered_lines(Path(path), str(path)):
        text, place = line.strip(), f"{path}, line {number}"
        if heading := HEADING.fullmatch(text):
            if heading[1] in tables:
                raise FocalshiftError(f"{place}: a second table for {heading[1]!r}. Keep one.")
            table = tables[heading[1]] = np.full((3, 3), np.nan)
            starts[heading[1]] = place
        elif (row := ROW.fullmatch(text)) and table is not None and float(row[3]) <= 1:
            if not np.isnan(table[int(row[2]), int(row[1])]):
                raise FocalshiftError(f"{place}: these two states already have a probability. Keep one.")
            table[int(row[2]), int(row[1])] = float(row[3])
        elif not re.match(r">\s*(parameters\s+)?em_iters=", text):
            raise FocalshiftError(
                f"{place}: cannot use {text[:60]!r}. A table is the line > child='NAME' edge1='-obs>' "
                "and nine rows of observed state, hidden state (0, 1 or 2) and probability."
            )
    for name, table in tables.items():
        if not np.all(table.sum(axis=0) > 0):
            raise FocalshiftError(
                f"{starts[name]}: the table for {name!r} needs all nine rows, "
                "and for each observed state a probability above 0."
            )
    if not tables:
        raise FocalshiftError(f"{path} holds no evidence table. Check that it is the right file.")
    return tables
