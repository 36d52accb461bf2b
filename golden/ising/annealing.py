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
from dataclasses import dataclass

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.ising.cooling import freezing_range, schedule
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.replicas import Halt, Replicas, unpack
from hopfab.golden.ising.search import Budget, Found
from hopfab.golden.patterns import States
from hopfab.golden.threads import cores

_FIRST = 8  # sweeps
_MARGIN = 0.9  # the share of the time left that the last anneal is planned to take

# Where neither time nor sweeps are limited, work is: a second of one core does about 4e9.
_LEAST_WORK, _MOST_WORK, _WORK_FOR_TARGET = 2 * 10**8, 2 * 10**10, 2 * 10**11
_CONFIRMATIONS = 24  # so many anneals that end on the best energy are then enough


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
    return _Search(ising, budget, temperatures).run()


@dataclass(frozen=True)
class _Anneal:
    """The best replica of one anneal, and the search's sweeps up to its end."""

    energy: float
    state: States
    sweeps: int
    seconds_a_sweep: float


class _Search:
    def __init__(self, ising: Ising, budget: Budget, ends: tuple[float, float] | None) -> None:
        self.ising, self.budget, self.halt = ising, budget, Halt()
        self.start = time.perf_counter()
        self.replicas = Replicas(ising)
        self.start += self.replicas.load()
        self.ends = ends or freezing_range(self.replicas)
        self.open_ended = budget.seconds is None and budget.sweeps is None
        self.plan = self._plan()
        # The first anneal is short and never abandoned, so that there is always an answer.
        self.best = self.latest = self._anneal(*next(self.plan))
        self.history = [(self.seconds, self.best.energy)]
        self.confirmations = 0

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.start

    @property
    def seconds_left(self) -> float:
        return (self.budget.seconds or math.inf) - self.seconds

    def run(self) -> Found:
        interrupted = False
        pending: deque[Future[_Anneal]] = deque()
        with ThreadPoolExecutor(workers := cores()) as pool:
            try:
                while self.seconds_left > 0 and not self._content():
                    starting = itertools.islice(self.plan, workers - len(pending))
                    pending.extend(pool.submit(self._anneal, *job) for job in starting)
                    if not pending:
                        break
                    if wait([pending[0]], min(self.seconds_left, 0.1)).done:
                        self._record(pending.popleft().result())
            except KeyboardInterrupt:
                interrupted = True
            finally:
                self.halt.set()
        best, seconds = self.best, self.seconds
        return Found(
            state=best.state,
            energy=best.energy,
            repeat=Budget(sweeps=best.sweeps, seed=self.budget.seed),
            seconds=seconds,
            history=np.array([*self.history, (seconds, best.energy)]),
            interrupted=interrupted,
        )

    def _plan(self) -> Iterator[tuple[int, int]]:
        """The sweeps before each anneal, and its own. The last takes all that are left."""
        work = _MOST_WORK if self.budget.target is None else _WORK_FOR_TARGET
        total = self.budget.sweeps or math.inf
        if self.open_ended:
            total = max(work // self.replicas.work, 16 * _FIRST)
        before, series = 0, []
        for length, following in itertools.pairwise(_lengths(self.ising.units)):
            left = total - before
            if before and self.budget.seconds:
                left = min(left, max(self._sweeps_in_time(), length))
            series.append((before, length))
            if left < length + following:
                yield before, int(left)
                break
            yield before, length
            before += length
        if self.budget.seconds and self.budget.sweeps is None:
            yield from self._encores(series, int(left))

    def _encores(self, series: list[tuple[int, int]], last: int) -> Iterator[tuple[int, int]]:
        """Ever shorter anneals, for the time that is over.

        Each is one with which some budget of sweeps ends the series, so that it can be repeated.
        """
        while (last := min(last - 1, int(self._sweeps_in_time()))) > _FIRST:
            before, length = max(entry for entry in series if entry[1] <= last)
            if length < last:
                yield before, last

    def _sweeps_in_time(self) -> float:
        return _MARGIN * self.seconds_left / self.latest.seconds_a_sweep

    def _anneal(self, before: int, sweeps: int) -> _Anneal:
        replicas, rng = self.replicas, np.random.default_rng([self.budget.seed, before])
        states, start = replicas.random(rng), time.perf_counter()
        replicas.sweep(states, schedule(*self.ends, sweeps), rng, self.halt)
        seconds = time.perf_counter() - start
        replicas.descend(states, max(sweeps, _FIRST), self.halt)
        energies = replicas.energies(states)
        (state,) = unpack(states, np.argmin(energies, keepdims=True))
        return _Anneal(float(energies.min()), state, before + sweeps, seconds / sweeps)

    def _record(self, latest: _Anneal) -> None:
        self.latest = latest
        if not self._reaches(self.best.energy, latest.energy):
            self.best, self.confirmations = latest, 0
            self.history.append((self.seconds, latest.energy))
        elif self._reaches(latest.energy, self.best.energy):
            self.confirmations += 1

    def _content(self) -> bool:
        if self.budget.target is not None:
            return self._reaches(self.best.energy, self.budget.target)
        tried = self.latest.sweeps * self.replicas.work >= _LEAST_WORK
        return self.open_ended and tried and self.confirmations >= _CONFIRMATIONS

    def _reaches(self, energy: float, goal: float) -> bool:
        """But for the rounding of a sum."""
        return energy <= goal + 1e-14 * (abs(goal) + abs(self.ising.offset))


def _lengths(units: int) -> Iterator[int]:
    """Sweeps for each anneal: doubling up to half the number of units, then growing evenly.

    A large problem so spends most of its budget on one anneal, and a small one restarts often.
    """
    length = _FIRST
    while True:
        yield length
        length += min(length, max(units // 2, _FIRST))
