"""What the benchmarks share: clocks, inputs and tables."""

import os
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import hopfab
from hopfab.golden.network import Network
from hopfab.golden.patterns import States, corrupt, random_states


def processor_seconds() -> float:
    """Of this process and of the simulators that it has ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(
    job: Callable[[], Any], repeats: int = 1, clock: Callable[[], float] = time.process_time
) -> tuple[Any, float]:
    """What ``job`` gives, and the seconds of its quickest run."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        result = job()
        seconds.append(clock() - start)
    return result, min(seconds)


@contextmanager
def one_core() -> Iterator[None]:
    """Needs Linux."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        os.sched_setaffinity(0, cores)


def memories(units: int, count: int, rule: str, seed: int = 0, **options: Any) -> Network:
    """A network of ``count`` random patterns."""
    return hopfab.store(random_states(np.random.default_rng(seed), count, units), rule, **options)


def noisy(network: Network, count: int, wrong: int | None = None) -> tuple[States, States]:
    """Its patterns in turn, and probes of them with ``wrong`` units wrong: by default a tenth."""
    wanted = np.resize(np.sign(network.patterns).astype(np.int8), (count, network.units))
    wrong = round(network.units / 10) if wrong is None else wrong
    return wanted, corrupt(np.random.default_rng(1), wanted, wrong)


def heading(*cells: object) -> None:
    """Begins a table in Markdown."""
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
