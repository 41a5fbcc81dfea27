"""The result folder: written whole or not at all, and never over a file that is not ours.

The folder may hold the user's own files, so it cannot be swapped as one. New files are written under
`.focalshift/staging`; renaming that to `ready` is the one step that commits them, and whoever next opens the
folder finishes moving them in.
"""

import errno
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from focalshift.errors import FocalshiftError
from focalshift.execution.memory import release_unused
from focalshift.options import PathLike
from focalshift.results.migration import migrated
from focalshift.results.results import FORMAT_VERSION, Results
from focalshift.results.tsv import read_table, write_table

RECORD = "run.json"
REPORT = "report.html"
WORK = ".focalshift"
Decorate = Callable[[Results, Path], None]


def open_results(folder: PathLike) -> Results:
    """Read a result folder, whole."""
    return migrated(_as_written(folder))


def _as_written(folder: PathLike) -> Results:
    path = Path(folder).expanduser()
    if (path / WORK / "ready").exists():
        with claimed(path):
            pass
    record = _read_record(path)
    if record is None:
        raise FocalshiftError(f"{path} is not a result folder: it has no {RECORD}.")
    layouts = record.pop("layouts")
    del record["files"]
    return Results({name: read_table(path / f"{name}.tsv", layout) for name, layout in layouts.items()}, record)


def redecorate(folder: PathLike, decorate: Decorate) -> Path:
    """Write a result's derived files again, leaving its tables as they are."""
    with claimed(folder) as place:
        results = _as_written(place.path)
        place.publish(results, set(results.tables), lambda written, path: decorate(migrated(written), path))
        return place.path


class ResultFolder:
    """A folder that this process alone may write; see `claimed`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tasks = path / WORK / "tasks"
        self._staging, self._ready = path / WORK / "staging", path / WORK / "ready"
        self._move_in()
        self.earlier = _read_record(path)

    def publish(self, results: Results, unchanged: set[str], decorate: Decorate | None, threads: int = 1) -> None:
        """Replace the folder's result. Tables named in `unchanged` stay as they are; `decorate` adds files."""
        shutil.rmtree(self._staging, ignore_errors=True)
        self._staging.mkdir()
        earlier = self.earlier or {"layouts": {}, "files": []}
        layouts = {
            name: earlier["layouts"][name]
            if name in unchanged
            else write_table(table, self._staging / f"{name}.tsv", threads)
            for name, table in results.tables.items()
        }
        release_unused()  # the report needs the memory
        if decorate:
            decorate(results, self._staging)
        files = sorted([*_files(self._staging), *(f"{name}.tsv" for name in unchanged)])
        for name in files:
            self._check_place(name, ours=name in earlier["files"])
        record = results.record | {"files": files, "layouts": layouts}
        (self._staging / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
        self._staging.rename(self._ready)
        self._move_in()

    def _check_place(self, name: str, *, ours: bool) -> None:
        """Whatever would stop a file from moving in must stop the result before any has."""
        target = self.path / name
        folders = [self.path / parent for parent in Path(name).parents[:-1]]
        in_the_way = [folder for folder in folders if os.path.lexists(folder) and not folder.is_dir()]
        if in_the_way or target.is_dir() or (os.path.lexists(target) and not ours):
            raise FocalshiftError(
                f"{[*in_the_way, target][0]} exists and was not written by focalshift. "
                "Move it, or choose another folder."
            )
        nearest = next((folder for folder in folders if folder.exists()), self.path)
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise FocalshiftError(f"{nearest} may not be written to. Allow it, or choose another folder.")

    def _move_in(self) -> None:
        """Finish a committed result. The record goes last, so that this can be cut short and done again."""
        if record := _read_record(self._ready):
            earlier = _read_record(self.path) or {"files": []}
            for name in set(earlier["files"]) - set(record["files"]):
                if (self.path / name).is_file():
                    (self.path / name).unlink()
                _remove_if_empty(*(self.path / parent for parent in Path(name).parents[:-1]))
            for name in sorted(_files(self._ready), key=lambda name: name == RECORD):
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self._ready / name, self.path / name)  # a linked folder may be on another disk
        shutil.rmtree(self._ready, ignore_errors=True)


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Name the place when its disk is full, which the system's own error leaves out."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and getattr(cause, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
            cause = cause.__context__  # writers of workbooks and figures wrap it in errors of their own
        if not isinstance(cause, OSError):
            raise
        raise FocalshiftError(
            f"The disk is full: {cause.filename or path} could not be written ({cause.strerror}). "
            "Free some space, or choose another place."
        ) from error


@contextmanager
def claimed(folder: PathLike) -> Iterator[ResultFolder]:
    """Lock a folder for writing. If nothing comes to be written, it is left as it was found."""
    with writing(folder), _locked(Path(folder).expanduser()) as place:
        yield place


@contextmanager
def _locked(path: Path) -> Iterator[ResultFolder]:
    if path.exists() and not path.is_dir():
        raise FocalshiftError(f"{path} is a file. The result needs a folder.")
    work = path / WORK
    created = [folder for folder in (work, *work.parents) if not folder.exists()]
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise FocalshiftError(f"Another run is writing to {path}. Wait for it, or choose another folder.") from None
    try:
        yield ResultFolder(path)
    finally:
        shutil.rmtree(work / "staging", ignore_errors=True)
        _remove_if_empty(*work.glob("tasks/*"), work / "tasks")
        with suppress(OSError):  # Windows cannot delete a held lock, and deletes it on release
            (work / "lock").unlink()
        lock.release()
        _remove_if_empty(work, *created)


def _read_record(folder: Path) -> dict[str, Any] | None:
    path = folder / RECORD
    if not path.exists():
        return None
    try:
        record = json.loads(path.read_bytes())
        newer = record["format_version"] > FORMAT_VERSION
        names = [] if newer else [Path(name) for name in (*record["files"], *record["layouts"])]
    except (ValueError, KeyError, TypeError) as error:
        raise FocalshiftError(f"{path} is damaged, or was not written by focalshift.") from error
    if newer:
        raise FocalshiftError(f"{path} was written by a later focalshift. Upgrade to open it.")
    if any(name.is_absolute() or ".." in name.parts for name in names):
        raise FocalshiftError(f"{path} is damaged: it lists a file outside its folder.")
    return record


def _files(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def _remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
