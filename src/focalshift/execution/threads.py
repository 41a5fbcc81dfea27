"""Files, and the blocks of a table or a matrix, on several threads. Arrow and NumPy release the GIL.

No thread outlives its call, so that the process can fork afterwards.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# Each thread holds a block in memory, and more would mostly wait for the one that hands out the blocks.
MOST_THREADS = 4


def side_by_side(tasks: Mapping[str, Callable[[], Value]], threads: int) -> dict[str, Value]:
    """Each task's value. The last, which should be the longest, starts first. Errors come in the tasks' order."""
    if threads == 1:
        return {name: task() for name, task in tasks.items()}
    pool = ThreadPoolExecutor(threads)
    try:
        futures = {name: pool.submit(tasks[name]) for name in reversed(list(tasks))}
        return {name: futures[name].result() for name in tasks}
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(work: Callable[[Item], Value], items: Iterable[Item], threads: int) -> Generator[Value, None, None]:
    """As `map`. An item is taken only when a thread is free, so the caller counts as one of the `threads`."""
    if threads == 1:
        yield from map(work, items)
        return
    threads = min(threads, MOST_THREADS)
    started: deque[Future[Value]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) == threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
