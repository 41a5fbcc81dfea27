"""The one reader of users' tables: delimited text, plain or compressed, xlsx, Parquet and DataFrames.

Columns are found by alias, whatever their letter case and punctuation. Titles above the header, comments,
empty rows, repeated headers and a last row of totals are passed over.
"""

import os
import re
import threading
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from focalshift.errors import FocalshiftError
from focalshift.execution.threads import in_order
from focalshift.inputs.reading import Reading, few, no_rows
from focalshift.inputs.tables import cells
from focalshift.inputs.tables.cells import key
from focalshift.inputs.tables.layout import PREVIEW_LINES, Layout, find_layout, split
from focalshift.inputs.tables.limits import enforce
from focalshift.inputs.tables.rows import LARGEST_BLOCK, Rows, row_blocks
from focalshift.inputs.tables.text import PARQUET, WORKBOOKS, opening, text_blocks
from focalshift.options import Source

Aliases = Mapping[str, Sequence[str]]
"""For each column wanted, the names that it may have, best first."""
Block = tuple[np.ndarray, list[pa.Array]]

GENE = ("hugo_symbol", "gene_symbol", "symbol", "gene_name", "hgnc_symbol", "gene", "genes")
SAMPLE = ("tumor_sample_barcode", "sample", "sample_id", "sample_name", "samples", "tumor_sample", "tumour_sample")
PATIENT = ("patient", "patient_id", "case", "case_id", "donor", "donor_id", "participant", "individual")
CHROM = ("chromosome", "chrom", "chr", "contig", "seqnames", "chromosome_name")
START = ("start", "loc.start", "start_position", "start_pos", "start.bp", "chrom_start", "seg_start", "begin")
END = ("end", "loc.end", "end_position", "end_pos", "end.bp", "chrom_end", "seg_end", "stop")

NOTHING = frozenset((*cells.MISSING, cells.NONE, *cells.NO_NUMBER))
QUOTED_BREAK = re.compile(rb'"(?<![^\t\n]")[^"\t\n]*\n[^"\t]*"')
QUOTED_CELL = re.compile(r'(?<![^\t])"[^"]*"(?![^\t])')
# A block that fits the processor's cache is parsed twice as fast, but every column has a cost in every block.
BLOCK, COLUMNS_IN_A_BLOCK = 1 << 20, 128
MOST_FAULTS = 100_000
# The filters of warnings belong to the whole process, so one thread at a time may change them.
_FILTERS = threading.Lock()


class ValueBlock(NamedTuple):
    """The `cells` of a matrix's columns, laid end to end, and their `values` if all are plain numbers."""

    lines: np.ndarray
    labels: list[list[str | None]]
    cells: pa.Array
    values: np.ndarray | None


@dataclass(frozen=True)
class Table:
    """A table whose header has been found. Its rows are read on demand, a block at a time."""

    name: str
    source: Path | str | pd.DataFrame
    layout: Layout
    columns: list[str]
    headed: bool = True
    headers: set[int] = field(default_factory=set)
    """The lines at which reading has met the header: more than one where files were joined."""
    cuts: set[int] = field(default_factory=set)
    """The last line, if nothing ends it and a cell that was read looks cut off there."""
    faults: dict[int, str] | None = None
    """In a tolerant table, what is wrong with each line that reading has set aside."""
    threads: int = 1

    @cached_property
    def keys(self) -> list[str]:
        return [key(column) for column in self.columns]

    def find(self, aliases: Iterable[str]) -> int | None:
        """The position of the column with the first alias that any has."""
        return next((self.keys.index(alias) for alias in map(key, aliases) if alias in self.keys), None)

    def _position(self, aliases: Sequence[str]) -> int | None:
        """A column that is asked for by its very name is not taken for a like one, as P1_1 would be for P11."""
        exact = len(aliases) == 1 and aliases[0] in self.columns
        return self.columns.index(aliases[0]) if exact else self.find(aliases)

    def has(self, *names: str) -> bool:
        return all(key(name) in self.keys for name in names)

    def preview(self, position: int) -> list[str]:
        """The first cells of a column, without the missing ones."""
        column = (row[position] for row in self.layout.rows if position < len(row))
        return [cell for cell in column if cell not in NOTHING]

    def without_header(self, names: Sequence[str]) -> "Table":
        """The same table, with what was taken for its header as the first row."""
        return replace(self, columns=[*names, *[""] * (len(self.columns) - len(names))], headed=False)

    def renamed(self, columns: list[str]) -> "Table":
        return replace(self, columns=columns)

    def tolerant(self) -> "Table":
        """The same table, whose bad rows do not stop the reading. End with `report_faults`."""
        return replace(self, faults={})

    def fault(self, line: int, message: str) -> None:
        if self.faults is None or len(self.faults) > MOST_FAULTS:
            raise FocalshiftError(message)
        self.faults.setdefault(int(line), message)

    def report_faults(self, rows: int, reading: Reading) -> None:
        """Name the rows that were set aside. More than a few among `rows` are a fault of the file, not of a row."""
        if not self.faults:
            return
        first, *others = sorted(self.faults)
        if not few(len(self.faults), rows):
            raise FocalshiftError(self.faults[first])
        reading.repair("faulty rows or cells set aside", len(self.faults))
        more = f" Likewise {', '.join(map(str, others[:10]))}{', ...' * (len(others) > 10)}." if others else ""
        reading.warnings.append(f"Set aside: {self.faults[first]}{more}")

    def place(self, line: int) -> str:
        return f"{self.name}, {'row' if isinstance(self.source, pd.DataFrame) else 'line'} {line}"

    def read(
        self,
        aliases: Aliases,
        *,
        required: Collection[str] = (),
        numbers: Collection[str] = (),
        whole: Collection[str] = (),
        labels: Collection[str] = (),
        ragged: bool = False,
    ) -> pd.DataFrame:
        """The columns that are there, as text or floats, indexed by line number.

        Columns of `labels` keep the word None. `ragged` lets a row leave out its last cells.
        """
        found = {name: at for name, names in aliases.items() if (at := self._position(names)) is not None}
        for name in required:
            if name not in found:
                raise self.lacks(name, aliases[name])
        positions = sorted(set(found.values()))
        numbered, blocks = zip(*self.blocks(positions, ragged=ragged), strict=True)
        lines, columns = np.concatenate(numbered), {}
        for at in positions:
            array = pa.concat_arrays([block.pop(0) for block in blocks])
            for name in (name for name in found if found[name] == at):
                if name in numbers or name in whole:
                    columns[name] = np.array(self.numbers(array, lines, [at], whole=name in whole))
                else:
                    columns[name] = cells.text(array, self.places(lines, [at]), labels=name in labels).to_pandas().array
        return pd.DataFrame({name: columns[name] for name in found}, index=lines, copy=False)

    def numbers(self, array: pa.Array, lines: np.ndarray, positions: Sequence[int], whole: bool = False) -> np.ndarray:
        """The cells of these columns, laid end to end, as floats."""
        place = self.places(lines, positions)
        return cells.numbers(array, place, whole=whole, fault=lambda n, why: self.fault(lines[n % len(lines)], why))

    def places(self, lines: np.ndarray, positions: Sequence[int]) -> cells.Place:
        """For the cells of these columns, laid end to end."""
        return lambda n: f"{self.place(lines[n % len(lines)])}, column {self.columns[positions[n // len(lines)]]}"

    def lacks(self, what: str, aliases: Sequence[str]) -> FocalshiftError:
        shown = ", ".join(column[:30] for column in self.columns[:12]) + ", ..." * (len(self.columns) > 12)
        return FocalshiftError(
            f"{self.name} has no {what} column. Name one {' or '.join(aliases[:3])}; its columns are {shown}."
        )

    def refuse(self, wrong: pd.Series, message: str, values: pd.Series | None = None) -> None:
        """Stop at, or set aside, the lines where `wrong` holds; a line's value stands for {} in the message."""
        for at in np.flatnonzero(wrong).tolist():
            value = "" if values is None else repr(values.iloc[[at]].tolist()[0])[:80]
            self.fault(wrong.index[at], f"{self.place(wrong.index[at])}: {message.replace('{}', value)}")

    def require(self, column: pd.Series) -> None:
        """Refuse the lines that leave this column empty."""
        self.refuse(column.isna(), f"the {column.name} is missing. Fill it in or remove the row.")

    def blocks(self, positions: Sequence[int], *, ragged: bool = False) -> Iterator[Block]:
        """Line numbers, and the cells of these columns. There is always a first block."""
        return (parse() for parse in self._unparsed(positions, ragged))

    def value_blocks(self, labels: Sequence[int], positions: Sequence[int]) -> Iterator[ValueBlock]:
        """A matrix's blocks, with the columns of `labels` as text and those of `positions` as numbers."""

        def converted(parse: Callable[[], Block]) -> ValueBlock:
            lines, arrays = parse()
            named = zip(labels, arrays, strict=False)
            names = [cells.text(array, self.places(lines, [at])).to_pylist() for at, array in named]
            arrays = arrays[len(labels) :]
            if isinstance(self.source, pd.DataFrame) and len({array.type for array in arrays}) > 1:
                arrays = [array.cast(pa.large_string()) for array in arrays]
            given = pa.concat_arrays(arrays)
            return ValueBlock(lines, names, given, cells.plain_numbers(given))

        return in_order(converted, self._unparsed([*labels, *positions], ragged=False), self.threads)

    def _unparsed(self, positions: Sequence[int], ragged: bool) -> Iterator[Callable[[], Block]]:
        if isinstance(self.source, pd.DataFrame):
            columns, step = [self.source.iloc[:, at] for at in positions], LARGEST_BLOCK // 4 // len(positions) + 1
            for start in range(0, max(len(self.source), 1), step):
                yield partial(_frame_block, [column.iloc[start : start + step] for column in columns], start)
            return
        size = min(BLOCK * (len(positions) // COLUMNS_IN_A_BLOCK + 1), LARGEST_BLOCK)
        options = csv.ConvertOptions(
            column_types=dict.fromkeys(map(str, positions), pa.large_string()),
            include_columns=list(map(str, positions)),
            null_values=cells.MISSING,
            strings_can_be_null=True,
        )
        for rows in row_blocks(self.source, self.name, self.layout, size, headed=self.headed):
            self.headers.update(rows.headers)
            yield partial(self._parse, rows, options, ragged)

    def _parse(self, rows: Rows, options: csv.ConvertOptions, ragged: bool) -> Block:
        text, lines, mark, uneven = rows.text or b"\n", rows.lines, self.layout.separator, []

        def keep_aside(row: Any) -> str:
            uneven.append(row)
            return "skip"

        if mark == " ":
            text = "\n".join(" ".join(line.split()) for line in text.decode().split("\n")).encode()
        elif mark == "\t" and b'"' in text:
            # MAF and VCF know no quoting, and old ones have stray marks; spreadsheets quote line breaks.
            text = QUOTED_BREAK.sub(lambda cell: cell[0].replace(b"\n", b" "), text)
        names = list(map(str, range(len(self.columns))))
        parsed = csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(use_threads=False, block_size=len(text), column_names=names),
            csv.ParseOptions(delimiter=mark, quote_char=mark != "\t" and '"', invalid_row_handler=keep_aside),
            options,
        )
        if len(parsed) + len(uneven) < len(lines):
            lines = self._first_lines(rows, len(parsed) + len(uneven))
        if uneven:
            odd = np.array([row.number - 1 for row in uneven])
            evened = [
                self._evened(row.text, line, ragged, line == rows.unended)
                for row, line in zip(uneven, lines[odd], strict=True)
            ]
            more = pa.table([[row[int(at)] for row in evened] for at in parsed.column_names], schema=parsed.schema)
            order = np.argsort(np.append(np.delete(lines, odd), lines[odd]))
            parsed = pa.concat_tables([parsed, more]).take(order)
        arrays = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in parsed.columns]
        read = options.include_columns
        if rows.unended in lines[-1:] and names[-1] in read and cells.looks_cut(arrays[read.index(names[-1])]):
            self.cuts.add(int(lines[-1]))
        return lines, arrays

    def _first_lines(self, rows: Rows, count: int) -> np.ndarray:
        """The line on which each of `count` rows begins, where some have a line break between quotes."""
        odd = pd.Series([line.count(b'"') % 2 for line in rows.text.split(b"\n")[:-1]], rows.lines)
        if self.layout.separator != "\t" and odd.sum() % 2:
            replace(self, faults=None).refuse(odd == 1, "a quotation mark is never closed. Remove it.")
        begun = rows.lines[(odd.cumsum() - odd) % 2 == 0]
        return begun if len(begun) == count else rows.lines[:count]

    def _evened(self, line: str, number: int, ragged: bool, cut: bool) -> list[str | None]:
        row, width = split(line, self.layout.separator, self.name), len(self.columns)
        if len(row) > width:  # a spreadsheet quotes a cell that holds a tab
            spaced = QUOTED_CELL.sub(lambda cell: cell[0].replace("\t", " "), line)
            row = split(spaced, self.layout.separator, self.name)
        if any(row[width:]) or ((cut or not ragged) and any(self.columns[len(row) :])):
            message = f"{self.place(number)} has {len(row)} cells where the table has {width}: {line[:60]!r}."
            if cut and len(row) < width:
                raise FocalshiftError(f"{message} The file looks cut off; copy it again.")
            self.fault(number, f"{message} Mend the row.")
            return [None] * width
        return [None if cell in cells.MISSING else cell for cell in row] + [None] * (width - len(row))


def _frame_block(columns: list[pd.Series], start: int) -> Block:
    return np.arange(len(columns[0])) + start + 1, list(map(_arrow, columns))


def _arrow(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "fiu":
        return pa.array(column.to_numpy(dtype=np.float64, na_value=np.nan), from_pandas=True)
    return cells.strings(column)


def open_table(source: Source, known: Iterable[str] = (), *, name: str | None = None) -> Table:
    """Find a table's header, helped by the column names that are `known`."""
    if not isinstance(source, str | os.PathLike):
        return _from_frame(source, name or "The table")
    path, name = Path(source).expanduser(), name or str(source)
    suffix, names = path.suffix.lower(), set(map(key, known))
    if suffix not in (*PARQUET, *WORKBOOKS):
        return _from_text(path, name, names)
    with opening(path, name, (Exception,)), _FILTERS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles
        if suffix in PARQUET:
            return _from_frame(pd.read_parquet(path), name)
        with zipfile.ZipFile(path) as book:
            enforce("bytes in a workbook", sum(member.file_size for member in book.infolist()), name)
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, engine="openpyxl").values()
    texts = [sheet.to_csv(sep="\t", header=False, index=False) for sheet in sheets if len(sheet)] or [""]
    tables = [_from_text(text, name, names) for text in texts]
    return max(tables, key=lambda table: (bool(table.layout.known), len(table.layout.rows) * len(table.columns)))


def _from_text(source: Path | str, name: str, known: set[str]) -> Table:
    layout = find_layout(text_blocks(source, name, 1 << 16), name, known)
    columns = layout.header
    longer = [row for row in layout.rows if len(row) == len(columns) + 1]
    if 2 * len(longer) > len(layout.rows):
        # R leaves the column of row names out of the header; other writers end each row with a separator.
        columns = ["", *columns] if any(row[-1] for row in longer) else [*columns, ""]
    return Table(name, source, layout, columns)


def _from_frame(frame: Any, name: str) -> Table:
    if not isinstance(frame, pd.DataFrame):
        raise FocalshiftError(f"{name} is a {type(frame).__name__}. Give a path or a pandas DataFrame.")
    enforce("rows", len(frame), name)
    enforce("columns", frame.shape[1], name)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        labels = frame.index.to_frame(index=False).set_axis([level or "" for level in frame.index.names], axis=1)
        frame = pd.concat([labels, frame.reset_index(drop=True)], axis=1)
    columns = [str(column).strip() for column in frame.columns]
    first = frame.head(PREVIEW_LINES).to_numpy(dtype=object)
    rows = np.where(pd.isna(first), "", first).astype(str).tolist()
    return Table(name, frame, Layout("\t", 0, "", columns, rows, [], 0), columns)


def read_table(
    source: Source,
    aliases: Aliases,
    *,
    optional: Collection[str] = (),
    numbers: Collection[str] = (),
    whole: Collection[str] = (),
) -> pd.DataFrame:
    """The named columns of a user's table, indexed by line number.

    Every row must fill the columns that are not `optional`; an optional column may be absent.
    """
    table = open_table(source, all_names(aliases))
    required = [name for name in aliases if name not in optional]
    frame = table.read(aliases, required=required, numbers=numbers, whole=whole, ragged=True).dropna(how="all")
    if frame.empty:
        raise no_rows(table.name)
    for name in required:
        table.require(frame[name])
    return frame


def all_names(aliases: Aliases) -> list[str]:
    return [name for names in aliases.values() for name in names]
