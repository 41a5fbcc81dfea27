"""The text of a file, in blocks of whole lines."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from focalshift.errors import FocalshiftError
from focalshift.inputs.tables.limits import LIMITS, enforce

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
WORKBOOKS = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def unreadable(name: str, error: Exception) -> FocalshiftError:
    """The message for a file that the system or a library could not read."""
    if isinstance(error, FileNotFoundError):
        return FocalshiftError(f"{name} does not exist. Check the path.")
    if isinstance(error, PermissionError | IsADirectoryError | NotADirectoryError):
        return FocalshiftError(f"{name} cannot be read: {error.strerror}. Give a file that you may read.")
    return FocalshiftError(f"{name} is cut off, damaged or not what its name says ({error}). Copy or export it again.")


@contextmanager
def opening(source: Path | str, name: str, faults: tuple[type[Exception], ...] = DAMAGE) -> Iterator[None]:
    """Turn the `faults` of reading a file into a message."""
    try:
        if isinstance(source, Path) and source.is_file() and source.stat().st_size < 1024:
            _refuse_pointer(source, name)
        yield
    except FocalshiftError:
        raise
    except faults as error:
        raise unreadable(name, error) from error


def _refuse_pointer(path: Path, name: str) -> None:
    if path.read_bytes().startswith(b"version https://git-lfs"):
        raise FocalshiftError(
            f"{name} is a Git LFS pointer, not the data. Run `git lfs pull` in its repository, or download the file."
        )


def text_blocks(source: Path | str, name: str, size: int) -> Iterator[str]:
    """About `size` characters at a time, ending with a line. A `str` is the text itself."""
    total = 0
    with opening(source, name), io.StringIO(source, None) if isinstance(source, str) else _open(source, name) as stream:
        while block := stream.read(size):
            if "\0" in block[:200]:
                raise FocalshiftError(
                    f"{name} is not UTF-8 text. Save it as UTF-8 text or as .xlsx; or if it is compressed, "
                    f"end its name in {', '.join(OPENERS)} to match."
                )
            rest = stream.readline(LIMITS["characters in a line"] + 1)
            enforce("characters in a line", len(rest), name)
            enforce("bytes after decompression", total := total + len(block) + len(rest), name)
            yield block + rest


def _open(path: Path, name: str) -> Any:
    if path.name.lower().endswith(ARCHIVES):
        raise FocalshiftError(f"{name} is an archive. Unpack it and give the folder, or give a study to --study.")
    if path.is_fifo() or path.is_char_device():
        raise FocalshiftError(f"{name} is a pipe or a device, which cannot be read twice. Give a file.")
    # Python's own gzip is slower, and waits for the GIL after every few kilobytes.
    opener = OPENERS.get(path.suffix.lower(), open)
    stream = pa.input_stream(path, "gzip") if opener is gzip.open else opener(path, "rb")
    # A stray byte in a column that is never read must not stop the run; `cells.text` refuses it elsewhere.
    return io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
