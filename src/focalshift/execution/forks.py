"""Work that holds the GIL, side by side. Threads cannot speed it, and a fresh process would take as long to start as
it takes to run. So it is forked where that is safe, and otherwise done in turn.
"""

import gc
import multiprocessing
import os
import pickle
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, TypeVar

from focalshift.errors import FocalshiftError

Value = TypeVar("Value")
# Beyond this, each further process of a report spends more on loading fonts than it saves.
MOST_PROCESSES = 4


def can_fork(cores: int) -> bool:
    """Another thread may hold a lock that the fork would wait on for ever."""
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return cores > 1 and sys.platform == "linux" and alone


@contextmanager
def beside(task: Callable[[], Value], cores: int) -> Iterator[Callable[[], Value]]:
    """Start the task, and yield a function to call once for its value, which must be one that can be pickled."""
    if not can_fork(cores):
        yield task
        return
    readable, writable = os.pipe()
    with open(readable, "rb") as received, open(writable, "wb") as sent:  # noqa: PTH123
        fork = multiprocessing.get_context("fork").Process(target=_send, args=(task, received, sent), daemon=True)
        with warnings.catch_warnings():
            # The only other threads are the idle ones of Arrow and BLAS, which both handle a fork.
            warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
            fork.start()
        sent.close()
        try:
            yield lambda: _receive(received)
        finally:
            fork.kill()
            fork.join()


def _send(task: Callable[[], object], received: IO[bytes], sent: IO[bytes]) -> None:
    # With this end closed, a fork whose parent was killed cannot wait to be heard.
    received.close()
    with suppress(BrokenPipeError, KeyboardInterrupt), sent:
        try:
            answer = task(), None
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            answer = None, error
        pickle.dump(answer, sent, protocol=5)


def _receive(received: IO[bytes]) -> Any:
    try:
        value, error = pickle.load(received)
    except (EOFError, pickle.UnpicklingError):
        raise FocalshiftError("A process was killed, perhaps for lack of memory. Run again with --threads 1.") from None
    if error:
        raise error
    return value


@contextmanager
def _without_collection() -> Iterator[None]:
    """Figures make many objects and little garbage, and collecting in a fork would copy every page that it shares."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@_without_collection()
def run_all(tasks: Sequence[Callable[[], Any]], cores: int) -> list[Any]:
    """Each task's value, in order. This process and its forks each take the next, so put the longest first."""
    if not can_fork(cores):
        return [task() for task in tasks]
    taken = multiprocessing.get_context("fork").Value("i", 0)

    def take() -> int:
        with taken.get_lock():
            taken.value += 1
            return min(taken.value - 1, len(tasks))

    def work() -> dict[int, Any]:
        try:
            return {place: tasks[place]() for place in iter(take, len(tasks))}
        finally:
            taken.value = len(tasks)  # so that one's failure stops the others

    with ExitStack() as forks:
        shares = [forks.enter_context(beside(work, cores)) for _ in range(min(cores, MOST_PROCESSES) - 1)]
        values = work()
        for share in shares:
            values |= share()
    return [values[place] for place in range(len(tasks))]
