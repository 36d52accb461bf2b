"""Anneals a tour in rounds, at the least penalty that still gives tours.

The penalty is the barrier between one tour and the next, so the lower it is, the better they get;
but below some value, which depends on the cities, the lowest state leaves one out. So it is
lowered after each round that ends on a tour, and raised after each that does not.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hopfab.golden.ising.annealing import anneal
from hopfab.golden.ising.problems.tours import Tour
from hopfab.golden.ising.search import Budget, Found

_EASING, _TIGHTENING, _UNTIL_A_TOUR = 0.88, 1.1, 1.7  # factors of the penalty
_FIRST, _GROWTH, _LONGEST = 32, 1.4, 32  # sweeps; a ratio; sweeps for each unit
_WORK = 3 * 10**9  # without a budget: weights times sweeps, for some seconds of one core
_CONFIRMATIONS = 10  # without a budget, so many rounds that end on the best length are enough


def anneal_tour(tour: Tour, budget: Budget) -> Found:
    """The shortest tour of any round. If there was none, the state is not a tour."""
    open_ended = budget.seconds is None and budget.sweeps is None
    total = max(_WORK // (4 * tour.cities**3), 8 * _FIRST) if open_ended else budget.sweeps
    seeds = np.random.default_rng(budget.seed)
    best: Found | None = None
    history: list[tuple[float, float]] = []
    shortest, confirmations, spent, seconds, interrupted = math.inf, 0, 0, 0.0, False
    try:
        for sweeps in _rounds(tour.units, total):
            began, ising = time.perf_counter(), tour.ising
            took = time.perf_counter() - began
            left = budget.seconds and max(budget.seconds - seconds - took, 1e-3)
            share = Budget(seconds=left, sweeps=sweeps, seed=int(seeds.integers(2**63)))
            found = anneal(ising, share, tour.temperatures)
            took += found.seconds
            order = tour.decode(found.state)
            length = math.inf if order is None else tour.value(order)
            if best is None or length < shortest:
                repeat = Budget(sweeps=spent + (found.repeat.sweeps or 0), seed=budget.seed)
                best, shortest, confirmations = replace(found, repeat=repeat), length, 0
                history += [(seconds + took, length)] * (order is not None)
            confirmations += order is not None and length == shortest
            spent, seconds, interrupted = spent + sweeps, seconds + took, found.interrupted
            # A round that the clock cut short must be the last, or --sweeps could not repeat it.
            if interrupted or seconds + took / 2 >= (budget.seconds or math.inf):
                break
            if budget.target is not None and shortest <= budget.target:
                break
            if budget.target is None and open_ended and confirmations >= _CONFIRMATIONS:
                break
            step = _EASING if order is not None else _TIGHTENING if history else _UNTIL_A_TOUR
            tour = replace(tour, strictness=tour.strictness * step)
    except KeyboardInterrupt:
        if best is None:
            raise
        interrupted = True
    assert best is not None
    curve = np.array([*history, (seconds, history[-1][1] if history else best.energy)])
    return replace(best, seconds=seconds, history=curve, interrupted=interrupted)


def _rounds(units: int, total: int | None) -> Iterator[int]:
    """The sweeps of each: few at first, while the penalty finds its level."""
    sweeps, left = _FIRST, total or math.inf
    while left > 0:
        yield int(min(sweeps, left))
        left -= sweeps
        sweeps = min(round(sweeps * _GROWTH), _LONGEST * units)
