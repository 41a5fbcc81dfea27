"""Work that holds the GIL, side by side. Threads cannot speed it, and a fresh process would take as long to start as
it takes to run. So it is forked where that is safe, and otherwise done in turn.
"""

import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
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
PR_SET_PDEATHSIG = 1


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
        fork = multiprocessing.get_context("fork").Process(target=_send, args=(task, sent, os.getpid()), daemon=True)
        # A system that is strict about memory may refuse the fork.
        with warnings.catch_warnings(), suppress(OSError):
            # The only other threads are the idle ones of Arrow and BLAS, which both handle a fork.
            warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
            fork.start()
        sent.close()
        if fork.pid is None:
            yield task
            return
        try:
            yield lambda: _receive(received)
        finally:
            fork.kill()
            fork.join()


def _send(task: Callable[[], object], sent: IO[bytes], parent: int) -> None:
    # A fork that outlived a killed parent would go on writing into the result folder.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    with suppress(KeyboardInterrupt), sent:
        try:
            answer: tuple[object, ...] = task(), None, None
        except Exception as error:
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
            # Pickling drops the context, which is where a full disk shows.
            answer = None, error, error.__context__ if isinstance(error.__context__, OSError) else None
        pickle.dump(answer, sent, protocol=5)


def _receive(received: IO[bytes]) -> Any:
    try:
        value, error, context = pickle.load(received)
    except (EOFError, pickle.UnpicklingError):
        raise FocalshiftError("A process was killed, perhaps for lack of memory. Ask for more.") from None
    if error:
        error.__context__ = context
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
