"""An analysis's tasks, on threads or on a cluster, and kept for resuming."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from focalshift.execution.checkpoints import Checkpoints
from focalshift.execution.forks import beside, can_fork
from focalshift.progress import log, track

Shared = TypeVar("Shared")
Key = TypeVar("Key")
Value = TypeVar("Value")


class Executor:
    """Runs tasks on threads. `meanwhile` is work that is due later and is cached, to be done while a fork is busy."""

    def __init__(self, threads: int = 1, checkpoints: Checkpoints | None = None) -> None:
        self.threads = threads
        self.meanwhile: list[Callable[[], object]] = []
        self._checkpoints = checkpoints

    def map(self, step: str, task: Callable[[Shared, Key], Value], shared: Shared, keys: Sequence[Key]) -> list[Value]:
        """`task(shared, key)` for each key, in order.

        `step` names the work for users and is unique within a run. `task` is a module-level function of its
        arguments alone, and they and its value can be pickled. A key's `repr` identifies its task.
        """
        values = self._checkpoints.load(step, list(keys)) if self._checkpoints else {}
        if values:
            log.info("%s: resuming after %d of %d tasks", step, len(values), len(keys))
        waiting = {position: key for position, key in enumerate(keys) if position not in values}
        with closing(self._finished(task, shared, waiting)) as finished:
            for position, value in track(finished, step, len(waiting)):
                values[position] = value
                if self._checkpoints:
                    self._checkpoints.save(step, keys[position], value)
        return [values[position] for position in range(len(keys))]

    @contextmanager
    def beside(self, task: Callable[[], Value]) -> Iterator[Callable[[], Value]]:
        """One task on this machine, as `forks.beside`. It takes a core from `map`, and is not kept for resuming."""
        lent = int(can_fork(self.threads))
        with beside(task, self.threads) as value:

            def awaited() -> Value:
                while lent and self.meanwhile:
                    self.meanwhile.pop(0)()
                return value()

            self.threads -= lent
            try:
                yield awaited
            finally:
                self.threads += lent

    def close(self) -> None:
        """Threads hold nothing between steps."""

    def _finished(
        self, task: Callable[[Any, Any], Any], shared: object, keys: dict[int, Any]
    ) -> Generator[tuple[int, Any], None, None]:
        """Each task's position and value, as it finishes."""
        pool = ThreadPoolExecutor(self.threads)
        try:
            positions = {pool.submit(task, shared, key): position for position, key in keys.items()}
            for future in as_completed(positions):
                yield positions[future], future.result()
        finally:
            pool.shutdown(cancel_futures=True)
