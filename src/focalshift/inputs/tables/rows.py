"""Which lines of delimited text are rows."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from focalshift.inputs.tables.layout import NO_ROW, Layout
from focalshift.inputs.tables.limits import enforce
from focalshift.inputs.tables.text import text_blocks

LARGEST_BLOCK = 1 << 25
_NO_ROW = re.compile(NO_ROW)
_TOTALS = re.compile(rb'(?i)"?(grand )?total"?[\t,;]')
# A line that begins with one of these bytes, quoted or not, is neither a comment nor empty.
_BEGINS_A_ROW = np.array([bytes([byte]).isalnum() for byte in range(256)])


class Rows(NamedTuple):
    """The `text` of the rows in one block, and the numbers of their `lines`.

    `headers` are the lines that hold the header, and `unended` is the file's last line if nothing ends it.
    """

    text: bytes
    lines: np.ndarray
    headers: list[int]
    unended: int | None


def row_blocks(source: Path | str, name: str, layout: Layout, size: int, *, headed: bool) -> Iterator[Rows]:
    """About `size` characters at a time, without titles, headers, comments, empty rows and a last row of totals."""
    before, header = 0, layout.text.encode() if headed else None
    for block, last in _blocks(source, name, size):
        ended = block.endswith(b"\n")
        text = block if ended else block + b"\n"
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        starts, lines = np.append(0, ends[:-1] + 1), np.arange(len(ends)) + before + 1
        enforce("rows", before := before + len(lines), name)
        is_row, headers = lines >= layout.line, []
        for at in np.flatnonzero(is_row & _doubtful(text, starts, ends, header)).tolist():
            line = text[starts[at] : ends[at]]
            is_row[at] = line != header and not _NO_ROW.fullmatch(line.decode())
            if line == header:
                headers.append(int(lines[at]))
        if last and len(rows := np.flatnonzero(is_row)) and _TOTALS.match(text, starts[rows[-1]]):
            is_row[rows[-1]] = False
        runs = np.flatnonzero(np.diff(is_row, prepend=False, append=False)).reshape(-1, 2)
        text = b"".join(text[starts[first] : ends[stop - 1] + 1] for first, stop in runs.tolist())
        yield Rows(text, lines[is_row], headers, None if ended else before)


def _doubtful(text: bytes, starts: np.ndarray, ends: np.ndarray, header: bytes | None) -> np.ndarray:
    """The few lines that may be no row, by their first and last bytes."""
    codes = np.frombuffer(text, np.uint8)
    first = codes[starts]
    doubtful = ~_BEGINS_A_ROW[codes[starts + (first == ord('"'))]]
    if header:
        doubtful |= (ends - starts == len(header)) & (first == header[0]) & (codes[ends - 1] == header[-1])
    return doubtful


def _blocks(source: Path | str, name: str, size: int) -> Iterator[tuple[bytes, bool]]:
    """Each block, and whether it is the last.

    None ends inside quotes, and none is a short remainder, whose few numbers would not show their decimal mark.
    """
    held: list[bytes] = []
    quotes = 0
    for text in text_blocks(source, name, size):
        if held and len(text) >= size and (quotes % 2 == 0 or len(held) * size >= LARGEST_BLOCK):
            yield b"".join(held), False
            held, quotes = [], 0
        held.append(text.encode())
        quotes += text.count('"') if '"' in text else 0
    yield b"".join(held), True
