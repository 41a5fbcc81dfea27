"""The report's parts side by side. They are pure Python, which threads cannot speed, and a fresh process would take
as long to start as they take to run. So they are forked where that is safe, and otherwise run in turn.
"""

import gc
import multiprocessing
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

# Beyond this, each further process spends more on loading fonts than it saves.
MOST_PROCESSES = 4
_inherited: list[Callable[[], dict[int, Any]]] = []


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
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    if cores == 1 or sys.platform != "linux" or not alone:
        return [task() for task in tasks]
    context, forks = multiprocessing.get_context("fork"), min(cores, MOST_PROCESSES) - 1
    taken = context.Value("i", 0)

    def take() -> int:
        with taken.get_lock():
            taken.value += 1
            return min(taken.value - 1, len(tasks))

    def work() -> dict[int, Any]:
        try:
            return {place: tasks[place]() for place in iter(take, len(tasks))}
        finally:
            taken.value = len(tasks)  # so that one's failure stops the others

    with ProcessPoolExecutor(forks, context, _inherited.append, (work,)) as pool:
        with warnings.catch_warnings():
            # The only other threads are the idle ones of Arrow and BLAS, which both handle a fork.
            warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
            shares = [pool.submit(_work_in_fork) for _ in range(forks)]
        values = work()
        for share in shares:
            values |= share.result()
    return [values[place] for place in range(len(tasks))]


def _work_in_fork() -> dict[int, Any]:
    return _inherited[-1]()
