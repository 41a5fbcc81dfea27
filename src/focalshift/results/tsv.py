"""Tables as tab-separated text that reads back to the same values."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pandas.api import types

from focalshift.errors import FocalshiftError

ARROW_TYPES = {"text": pa.large_string(), "integer": pa.int64(), "boolean": pa.bool_(), "single": pa.float32()}
Layout = dict[str, list[int]]
# So many cells are turned into text at a time.
BLOCK = 1 << 19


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


def write_table(table: pd.DataFrame, path: Path) -> Layout:
    """Write a plain table, whose text may also be categorical.

    Returns which columns are of each type but float64, for `read_table`.
    """
    arrow = pa.Table.from_pandas(table, preserve_index=False, nthreads=1)
    header = io.StringIO()
    csv.writer(header, delimiter="\t", lineterminator="\n").writerow(table.columns)
    # Quotes get in the way of cut and awk, so they are used only where some text holds a tab or a quote.
    for quoting in ("none", "needed"):
        with pa.OSFile(str(path), "wb") as file:
            file.write(header.getvalue().encode())
            options = pa.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style=quoting, batch_size=BLOCK)
            try:
                for block in _blocks(arrow):
                    pa.csv.write_csv(block, file, options)
                break
            except pa.ArrowInvalid:
                if quoting == "needed":
                    raise
    layout: Layout = {}
    for position, dtype in enumerate(table.dtypes):
        if kind := _kind(dtype):
            layout.setdefault(kind, []).append(position)
    return layout


def _blocks(table: pa.Table) -> Iterator[pa.RecordBatch]:
    # After an empty chunk, which pandas leaves when it joins tables, Arrow's writer puts out stale memory.
    return filter(len, table.to_batches(BLOCK // max(table.num_columns, 1) + 1))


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
