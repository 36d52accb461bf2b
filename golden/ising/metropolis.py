"""The annealer's inner loops: Metropolis sweeps of 64 replicas at once.

A unit's state is one word, with a bit set for each replica in which it is -1. Its field is summed
afresh at every visit: among 64 replicas some flip nearly always occurs, so stored fields would
need as many additions, and far more memory.

A flip costs ΔE = 2xh, and is made if xh is at most τ/2 times an exponential variate. The variates
are a table, scaled once a sweep, from which each visit reads 64 at a random place.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.compiling import compiled, inlined
from hopfab.golden.fixed import Reals
from hopfab.golden.ising.lanes import add_to, at_most, negated, only, plus

Words = NDArray[np.uint64]

GROUP = 4  # terms that are summed side by side

_PLACE_BITS = 12
_PLACE_SHIFT = np.uint64(64 - _PLACE_BITS)
VARIATES = 2**_PLACE_BITS + 64

_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's
_EVERY = np.uint64(2**64 - 1)


class Rows(NamedTuple):
    """A unit's field is its ``top``, plus the ``drops`` of those ``neighbours`` that are -1.

    Its terms begin at its entry of ``starts``, and are padded with zeros to whole groups.
    """

    starts: NDArray[np.uint64]
    neighbours: NDArray[np.uint32]
    drops: NDArray[Any]
    tops: NDArray[Any]


@inlined
def _stability(rows: Rows, states: Words, unit: int) -> Any:
    """xh, in each replica."""
    starts, neighbours, drops, tops = rows
    a = only(_EVERY, tops[unit])
    b = c = d = only(0, tops[unit])
    term: Any  # unsigned, so that no index is tested for being negative
    for term in range(starts[unit], starts[unit + 1], np.uint64(GROUP)):
        a = plus(a, only(states[neighbours[term]], drops[term]))
        term += np.uint64(1)
        b = plus(b, only(states[neighbours[term]], drops[term]))
        term += np.uint64(1)
        c = plus(c, only(states[neighbours[term]], drops[term]))
        term += np.uint64(1)
        d = plus(d, only(states[neighbours[term]], drops[term]))
    return negated(states[unit], plus(plus(a, b), plus(c, d)))


@compiled(_nrt=False)
def sweep(
    rows: Rows,
    states: Words,
    schedule: Reals,
    variates: NDArray[np.float32],
    bounds: NDArray[Any],
    most: float,
    chance: np.uint64,
    halt: NDArray[np.bool_],
) -> None:
    """Sweeps once at each temperature. At zero only descent is allowed, and rest ends the run.

    Args:
        bounds: Room for the scaled variates, which are kept within ±``most``.
        chance: The state of a linear congruential generator.
        halt: Another thread sets its entry to end the run.
    """
    highest = np.float32(most)
    for temperature in schedule:
        if halt[0]:
            return
        scale, shift = np.float32(temperature / 2), np.float32(temperature == 0)
        for place in range(VARIATES):
            bound = variates[place] * scale - shift
            bound = bound if bound < highest else highest
            bounds[place] = bound if bound > -highest else -highest
        moved = np.uint64(0)
        for unit in range(len(states)):
            chance = chance * _MULTIPLIER + _INCREMENT
            flips = at_most(_stability(rows, states, unit), bounds, chance >> _PLACE_SHIFT)
            states[unit] ^= flips
            moved |= flips
        if temperature == 0 and not moved:
            return


@compiled(_nrt=False)
def add_support(rows: Rows, bias: NDArray[Any], states: Words, sums: Reals) -> None:
    """Adds Σ x(h + I), which is -2E, to each replica's entry of ``sums``."""
    for unit in range(len(states)):
        add_to(sums, 0, _stability(rows, states, unit))
        if bias[unit]:
            add_to(sums, 0, negated(states[unit], only(_EVERY, bias[unit])))
