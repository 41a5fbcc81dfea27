"""Cells as text and as numbers, however a spreadsheet spelled them."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from focalshift.errors import FocalshiftError

# A sheet may also use this word as a label, as for no therapy.
NONE = "None"
MISSING = (
    *("", ".", "NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "__UNKNOWN__"),
    *("[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]", "'--"),
)
BLANKS = ' \t\n"\0'
NO_NUMBER = ("-", "--", "?", "unknown", "Unknown")
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?(?i:inf|infinity|nan)"
DECIMAL = r"-?\d*\.?\d+(?:[eE][-+]?\d+)?"
_NUMBER_LIKE = re.compile(rf"[-+\u2212]?\d[\d.,\s]*([eE][-+]?\d+)?%?|{NUMBER}")

Place = Callable[[int], str]
"""Says where the cell with this position is, for a message."""


@lru_cache(maxsize=1 << 12, typed=True)
def key(name: object) -> str:
    """A column name or keyword without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def is_number(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell) is not None


def strings(column: pd.Series) -> pa.Array:
    array = pa.array(column.astype("string"), from_pandas=True).cast(pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def first_number(column: pd.Series, pattern: str = DECIMAL) -> np.ndarray:
    """The first match in each cell, as in `benign(0.02)` or `<1e-15`; NaN where there is none."""
    cells = strings(column)
    if (errors := pc.starts_with(cells, "#")).true_count:  # a spreadsheet's #DIV/0! is not 0
        cells = pc.if_else(errors, None, cells)
    found = pc.extract_regex(pc.replace_substring(cells, ",", "."), f"(?P<number>{pattern})")
    return np.asarray(pc.struct_field(found, "number").cast(pa.float64()), dtype=np.float64)


def shares(column: pd.Series) -> np.ndarray:
    """As `first_number`, with 5% as 0.05."""
    return first_number(column) / np.where(is_percent(column), 100, 1)


def is_percent(column: pd.Series) -> np.ndarray:
    return np.asarray(pc.ends_with(strings(column), "%").fill_null(False))


def counts(column: pd.Series) -> np.ndarray:
    """Counts of reads or markers, which no analysis needs: what is not a number is missing."""
    cells = strings(column)
    if pc.all(pc.ascii_is_decimal(cells), min_count=0).as_py():
        return np.asarray(cells.cast(pa.float64()))
    grouped = _matches(cells, r"[1-9]\d{0,2}([ ,.]\d{3})+")
    return first_number(pc.if_else(grouped, pc.replace_substring_regex(cells, r"\D", ""), cells).to_pandas())


def text(cells: pa.Array, place: Place, *, labels: bool = False) -> pa.Array:
    """Trimmed text, null where missing. Among `labels` that are words, None is one too."""
    trimmed = _trimmed(cells.cast(pa.large_string()), place)
    given = _without(trimmed, (*MISSING, NONE))
    if labels and not all(is_number(cell) or cell in NO_NUMBER for cell in given.drop_null().unique().to_pylist()):
        return _without(trimmed, MISSING)
    return given


def _trimmed(cells: pa.Array, place: Place) -> pa.Array:
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return pc.ascii_trim(cells, BLANKS)
    if (undecoded := pc.index(pc.match_substring(cells, "\ufffd"), True).as_py()) >= 0:
        raise FocalshiftError(
            f"{place(undecoded)}: {cells[undecoded].as_py()!r} is not UTF-8 text. Save the file as UTF-8."
        )
    cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[\u2010-\u2015\u2212]", "-")
    return pc.utf8_trim(cells, BLANKS + "\ufeff\u200b")


def looks_cut(cells: pa.Array) -> bool:
    """Whether the last cell begins another, or is shorter than a quarter of the others. A sentence is not judged."""
    *others, last = (cell or "" for cell in pc.ascii_ltrim(cells, "-").to_pylist())
    if " " in last.strip():
        return False
    if not others or len(last) < np.quantile(list(map(len, others)), 0.75, method="higher"):
        return True
    return last != "" and any(cell.startswith(last) and cell != last for cell in others)


def numbers(
    cells: pa.Array, place: Place, *, whole: bool = False, fault: Callable[[int, str], None] | None = None
) -> np.ndarray:
    """Floats, NaN where missing. The cells have a decimal point or a decimal comma, whichever fits them best.

    A cell that is no number is an error, or else is missing and told to `fault` with its position.
    """
    if (plain := plain_numbers(cells, whole=whole)) is not None:
        return plain
    given = _without(text(cells, place), NO_NUMBER)
    spellings = _spelled(given, ",", ".", whole), _spelled(given, ".", ",", whole)
    (values, wrong), (other, also_wrong) = sorted(spellings, key=lambda spelling: spelling[1].sum())
    complaint = f"is not a {'whole ' * whole}number. Correct it, or write NA if it is not known."
    if not also_wrong.any() and (pc.any(pc.match_substring(given, ",")).as_py() or _grouped_by_points(given, values)):
        wrong, fault = (values < other) | (values > other), None
        complaint = "may mark decimals or thousands. Save the numbers with a decimal point and no thousands marks."
    for at in np.flatnonzero(wrong).tolist():
        message = f"{place(at)}: {str(given[at])[:60]!r} {complaint}"
        if fault is None:
            raise FocalshiftError(message)
        fault(at, message)
    return np.where(wrong, np.nan, np.floor(values) if whole else values)


def plain_numbers(cells: pa.Array, *, whole: bool = False) -> np.ndarray | None:
    """As `numbers`, if every cell is written as a program would write it."""
    with suppress(pa.ArrowInvalid):
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if not ((whole or _grouped_by_points(cells, values)) and _fractional(values).any()):
            return np.floor(values) if whole else values
    return None


def _spelled(cells: pa.Array, thousands: str, point: str, whole: bool) -> tuple[np.ndarray, np.ndarray]:
    """The values if these are the marks, and which cells then make no number."""
    digits = rf"(\d+|[1-9]\d{{0,2}}([{thousands} ]\d{{3}})+)([{point}]\d*)?|[{point}]\d+"
    fitting = pc.if_else(_matches(cells, rf"[-+]?(({digits})([eE][-+]?\d+)?|(?i:inf|infinity|nan))"), cells, None)
    plain = pc.replace_substring(pc.replace_substring_regex(fitting, f"[{thousands} ]", ""), point, ".")
    values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values, np.asarray(pc.and_(cells.is_valid(), fitting.is_null())) | (whole & _fractional(values))


def _grouped_by_points(cells: pa.Array, values: np.ndarray) -> bool:
    """Counts such as 653 and 4.782 stay below 1,000 and have either no decimals or three."""
    if pa.types.is_floating(cells.type) or not 40 < np.fmax.reduce(values, initial=0) < 1000:
        return False
    return pc.any(_matches(cells, r"\d{2,3}")).as_py() and pc.all(_matches(cells, r"\d+|[1-9]\d*\.\d{3}")).as_py()


def _fractional(values: np.ndarray) -> np.ndarray:
    """Past 1,000 a point groups no thousands, and a position may be the midpoint of two bases, as PureCN's are."""
    return ((np.floor(values) < values) & (values < 1000)) | (np.abs(values) > 2**53)


def _without(cells: pa.Array, words: tuple[str, ...]) -> pa.Array:
    listed = pc.is_in(cells, pa.array(words, cells.type))
    return pc.if_else(listed, None, cells) if listed.true_count else cells


def _matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")
