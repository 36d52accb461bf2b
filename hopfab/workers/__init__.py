"""Runs jobs in other processes, through `concurrent.futures`.

`local` starts processes on this machine, `cluster` joins a Dask scheduler, and `parcels` carries
files to workers, which share no disk with the caller.
"""

import operator
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from hopfab.golden.errors import InputError, is_within
from hopfab.golden.threads import cores, one_thread
from hopfab.toolchain import ToolError

T = TypeVar("T")

Spread: TypeAlias = Callable[..., Generator[Any, None, None]]
"""``spread(function, items)`` yields what the generator ``function(items)`` does, in its order."""

HERE: Spread = operator.call

_MOST_WORKERS = 1024
_SHARES_A_WORKER = 4  # so that a slow share, or a lost one, holds up little
_turn = threading.Lock()


class WorkerDied(ToolError):
    """A job's process ended under it."""


@dataclass(frozen=True)
class Workers:
    """An executor, how many jobs it runs at once, and its error for a worker's death."""

    executor: Executor
    count: int
    death: type[Exception] = BrokenExecutor

    def submit(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        return self.executor.submit(_alone, job, *arguments)

    def result(self, future: Future[T]) -> T:
        try:
            return future.result()
        except self.death as error:
            raise WorkerDied("The worker died, perhaps for lack of memory") from error
        except CancelledError as error:
            raise ToolError("The scheduler went away before the work was done") from error

    def spread(
        self, function: Callable[[Sequence[Any]], Iterable[T]], items: Sequence[Any]
    ) -> Generator[T, None, None]:
        """A `Spread`. What ``function`` gives for an item must not depend on the other items."""
        size = -(-len(items) // (_SHARES_A_WORKER * self.count)) or 1
        shares = (items[start : start + size] for start in range(0, len(items), size))
        futures = [self.submit(_listed, function, share) for share in shares]
        try:
            for future in futures:
                yield from self.result(future)
        finally:
            for future in futures:
                future.cancel()


def hire(count: int | None, scheduler: str | None) -> AbstractContextManager[Workers]:
    """The workers of a Dask ``scheduler``; or so many local processes, by default one a core."""
    if scheduler is not None:
        from hopfab.workers.cluster import joined

        if count is not None:
            raise InputError("--workers is for local processes; a scheduler has its own workers")
        return joined(scheduler)
    from hopfab.workers.local import started

    if count is not None and not is_within(count, 1, _MOST_WORKERS):
        raise InputError(f"--workers is from 1 to {_MOST_WORKERS:,}, not {count!r}")
    return started(count or cores())


@contextmanager
def spreading(scheduler: str | None) -> Iterator[Spread]:
    """Spreads work over a scheduler's workers, or without one keeps it in this process."""
    if scheduler is None:
        yield HERE
        return
    with hire(None, scheduler) as workers:
        yield workers.spread


def _alone(job: Callable[..., T], *arguments: Any) -> T:
    """Jobs take turns in a worker that has several threads, as BLAS's limit is the process's."""
    with _turn:
        return one_thread(job)(*arguments)


def _listed(function: Callable[[Sequence[Any]], Iterable[T]], share: Sequence[Any]) -> list[T]:
    return list(function(share))
