"""Simulated annealing with restarts that grow longer, on every core.

A search is a fixed series of anneals, each of 64 replicas and with a seed of its own. Cores take
them in turn and their results are read in order, so a budget only decides where the series ends.
"""

import itertools
import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.ising.cooling import freezing_range, schedule
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.replicas import DESCENT, Replicas, unpack
from hopfab.golden.ising.search import Budget, Found
from hopfab.golden.patterns import States
from hopfab.golden.threads import cores

_FIRST = 8  # sweeps
_WORK = 2 * 10**10  # without a budget: some seconds of one core
_WORK_FOR_TARGET = 10 * _WORK
_CONFIRMATIONS = 24  # without a budget, so many anneals that end on the best energy are enough
_MARGIN = 0.9  # the share of the time left that the last anneal is planned to take


@dataclass(frozen=True)
class _Anneal:
    """The best replica of one anneal."""

    sweeps: int
    seconds: float
    energy: float
    state: States


@dataclass
class _Record:
    """The anneals so far."""

    best: _Anneal
    start: float
    sweeps: int = 0
    sweeps_to_best: int = 0
    confirmations: int = 0
    pace: float = math.inf  # seconds a sweep
    history: list[tuple[float, float]] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.start

    def add(self, latest: _Anneal) -> None:
        self.sweeps += latest.sweeps
        self.pace = latest.seconds / latest.sweeps
        if not self.history or not _reaches(self.best.energy, latest.energy):
            self.best, self.sweeps_to_best, self.confirmations = latest, self.sweeps, 0
            self.history.append((self.seconds, latest.energy))
        self.confirmations += _reaches(latest.energy, self.best.energy)


def anneal(
    ising: Ising, budget: Budget = Budget(), temperatures: tuple[float, float] | None = None
) -> Found:
    """The lowest state found within ``budget``, or by Ctrl-C.

    Args:
        temperatures: The hot and the cold end of each anneal. They follow from the problem
            unless they are given.
    """
    if temperatures is not None and not 0 < temperatures[1] <= temperatures[0] < math.inf:
        raise InputError(f"Temperatures are a hot and a cold one above 0, not {temperatures!r}")
    start = time.perf_counter()
    replicas = Replicas(ising)
    start += replicas.load()
    ends = temperatures or freezing_range(replicas)

    def run(number: int, sweeps: int) -> _Anneal:
        began, rng = time.perf_counter(), np.random.default_rng([budget.seed, number])
        states = replicas.random(rng)
        replicas.sweep(states, np.append(schedule(*ends, sweeps), DESCENT), rng)
        energies = replicas.energies(states)
        (state,) = unpack(states, np.argmin(energies, keepdims=True))
        return _Anneal(sweeps, time.perf_counter() - began, float(energies.min()), state)

    open_ended = budget.seconds is None and budget.sweeps is None
    work = _WORK if budget.target is None else _WORK_FOR_TARGET
    total = max(work // replicas.work, 8 * _FIRST) if open_ended else budget.sweeps or math.inf
    deadline = start + (budget.seconds or math.inf)

    def in_time() -> float:
        return _MARGIN * (deadline - time.perf_counter()) / record.pace

    def enough() -> bool:
        if budget.target is not None:
            return _reaches(record.best.energy, budget.target)
        return open_ended and record.confirmations >= _CONFIRMATIONS

    def lengths() -> Iterator[int]:
        """An anneal takes all that is left if the next would not fit after it."""
        left = total
        for length, following in itertools.pairwise(_series(ising.units)):
            room = min(left, in_time()) if left < total and budget.seconds else left
            if room < length + following and (room >= length or length == _FIRST):
                yield int(room)
                return
            yield length
            left -= length

    # The first anneal is short and never abandoned, so that there is always an answer.
    jobs = enumerate(lengths())
    first = run(*next(jobs))
    record = _Record(first, start)
    record.add(first)
    interrupted = False
    pending: deque[Future[_Anneal]] = deque()
    with ThreadPoolExecutor(workers := cores()) as pool:
        try:
            while not enough() and time.perf_counter() < deadline:
                starting = itertools.islice(jobs, workers - len(pending))
                pending.extend(pool.submit(run, *job) for job in starting)
                if not pending:
                    break
                if wait([pending[0]], min(deadline - time.perf_counter(), 0.5)).done:
                    record.add(pending.popleft().result())
        except KeyboardInterrupt:
            interrupted = True
        finally:
            replicas.halt[0] = True
    seconds = record.seconds
    return Found(
        state=record.best.state,
        energy=record.best.energy,
        repeat=Budget(sweeps=record.sweeps_to_best, seed=budget.seed),
        seconds=seconds,
        history=np.array([*record.history, (seconds, record.best.energy)]),
        interrupted=interrupted,
    )


def _series(units: int) -> Iterator[int]:
    """Sweeps for each anneal: doubling up to about the number of units, then growing evenly.

    A large problem so spends most of its budget on one anneal, and a small one restarts often.
    """
    length = _FIRST
    while True:
        yield length
        length += min(length, max(units // 2, _FIRST))


def _reaches(energy: float, goal: float) -> bool:
    return energy <= goal + 1e-13 * abs(goal)
