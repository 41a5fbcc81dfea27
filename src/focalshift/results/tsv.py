"""Tables as tab-separated text that reads back to the same values."""

import csv
import io
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pandas.api import types

from focalshift.errors import FocalshiftError
from focalshift.execution.threads import in_order

ARROW_TYPES = {"text": pa.large_string(), "integer": pa.int64(), "boolean": pa.bool_(), "single": pa.float32()}
Layout = dict[str, list[int]]
Blocks = Generator[pa.Buffer, None, None]
# So many cells are turned into text at a time.
BLOCK = 1 << 17


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """The table as it will read back: missing text is empty, and there are no categories."""
    text = [name for name, dtype in table.dtypes.items() if not types.is_numeric_dtype(dtype)]
    table = table.reset_index(drop=True).rename_axis(columns=None)
    for name in text:
        table[name] = _as_text(table[name])
    return table


def _as_text(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = pd.Series([*map(str, column.cat.categories.tolist()), ""], dtype=str)
        return labels.take(column.cat.codes.to_numpy()).set_axis(column.index)
    values = column if isinstance(column.dtype, pd.StringDtype) else column.astype(object)
    return (values.where(values.notna(), "") if values.hasnans else values).astype(str)


def write_table(table: pd.DataFrame, path: Path, threads: int = 1) -> Layout:
    """Write a plain table, whose text may also be categorical.

    Returns which columns are of each type but float64, for `read_table`.
    """
    kinds = [_kind(dtype) for dtype in table.dtypes]
    header = io.StringIO()
    csv.writer(header, delimiter="\t", lineterminator="\n").writerow(table.columns)

    def write(blocks: Blocks) -> None:
        with path.open("wb") as file, closing(blocks):
            file.write(header.getvalue().encode())
            file.writelines(blocks)

    # Quotes get in the way of cut and awk, so they are used only where some text holds a tab or a quote.
    try:
        is_matrix = kinds[:1] == ["text"] and set(kinds[1:]) == {"single"}
        write(_matrix_blocks(table, threads) if is_matrix else _blocks(table, "none", threads))
    except pa.ArrowInvalid:
        write(_blocks(table, "needed", threads))
    return {kind: [at for at, own in enumerate(kinds) if own == kind] for kind in dict.fromkeys(kinds) if kind}


def _blocks(table: pd.DataFrame, quoting: str, threads: int) -> Blocks:
    arrow = pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
    # After an empty chunk, which pandas leaves when it joins tables, Arrow's writer puts out stale memory.
    batches = filter(len, arrow.to_batches(BLOCK // max(arrow.num_columns, 1) + 1))
    return in_order(lambda batch: _lines(batch, quoting), batches, threads)


def _lines(batch: pa.RecordBatch, quoting: str) -> pa.Buffer:
    text = pa.BufferOutputStream()
    options = pa.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style=quoting, batch_size=BLOCK)
    pa.csv.write_csv(batch, text, options)
    return text.getvalue()


def _matrix_blocks(table: pd.DataFrame, threads: int) -> Blocks:
    """As `_blocks` without quotes, but row by row: Arrow's columns would be a copy, and each has a cost in a block."""
    labels = _lines(pa.record_batch([pa.array(table.iloc[:, 0].tolist(), pa.string())], ["label"]), "none")
    names = pa.array(labels.to_pybytes().decode().split("\n")[:-1], pa.string())
    values = table.iloc[:, 1:].to_numpy()
    width = values.shape[1]
    step = BLOCK // width + 1

    def lines(start: int) -> pa.Buffer:
        cells = pa.array(values[start : start + step].ravel(), from_pandas=True).cast(pa.string()).fill_null("")
        rows = pc.binary_join(pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width), cells), "\t")
        text = pc.binary_join_element_wise(names[start : start + step], "\t", rows, "\n", "")
        return text.buffers()[2][: pc.sum(pc.binary_length(text)).as_py()]

    return in_order(lines, range(0, len(values), step), threads)


def read_table(path: Path, layout: Layout) -> pd.DataFrame:
    """Types come from the record, so that a sample named 007 or NA keeps its name."""
    try:
        with path.open(encoding="utf-8", newline="") as file:
            names = next(csv.reader(file, delimiter="\t"))
        declared = {names[position]: ARROW_TYPES[kind] for kind in layout for position in layout[kind]}
        return pa.csv.read_csv(
            path,
            parse_options=pa.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
            convert_options=pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float64()) | declared),
        ).to_pandas()
    except (OSError, ValueError, IndexError, StopIteration) as error:
        raise FocalshiftError(f"{path} is not as focalshift wrote it: {error}") from error


def _kind(dtype: object) -> str | None:
    if types.is_bool_dtype(dtype):
        return "boolean"
    if types.is_integer_dtype(dtype):
        return "integer"
    if types.is_float_dtype(dtype):
        return "single" if dtype == "float32" else None
    return "text"
