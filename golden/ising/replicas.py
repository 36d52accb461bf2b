"""A problem in the narrowest whole numbers that hold it, annealed 64 replicas at a time."""

import functools
import math
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.binary.vectors import BLOCK
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.metropolis import GROUP, VARIATES, Rows, Words, add_support, sweep
from hopfab.golden.patterns import States

REPLICAS = BLOCK

# Each type, and what its fields stay below. The loops hold that as a single-precision float.
_WIDTHS: dict[type, int] = {np.int8: 2**7, np.int16: 2**15, np.int32: 2**30, np.int64: 2**62}
_EXACT_BITS = 44  # weights that need more than this are taken for real numbers
_RESTING = 16  # one visit in so many does nothing


class Halt:
    """Lets one thread end the sweeps of others."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.bool_)

    def __bool__(self) -> bool:
        return bool(self.flag[0])

    def set(self) -> None:
        self.flag[0] = True


class Replicas:
    """Anneals a problem. It holds no states, so threads can share it.

    Attributes:
        reach: The most that the other units can add to each unit's field.
        work: What a sweep costs, roughly in clock cycles.
    """

    def __init__(self, ising: Ising) -> None:
        self.ising = ising
        self.reach = _row_sums(ising, np.abs(ising.weights.data))
        self._step, kind, self._exact = _grid(ising, self.reach)
        self._most = _WIDTHS[kind]
        self._rows, self._bias = _rows(ising, self._step, kind)
        # Energies are always those of the problem as it was given.
        self._true = (self._rows, self._bias) if self._exact else _rows(ising, 1, np.float64)
        terms = len(self._rows.drops) + 12 * ising.units + VARIATES // 4
        self.work = terms * (1 + self._bias.itemsize) // 2

    def load(self) -> float:
        """Compiles the loops or reads them from the cache, and gives the seconds that took."""
        start, nothing = time.perf_counter(), np.zeros(0, np.uint64)
        self.descend(nothing)
        self.energies(nothing)
        return time.perf_counter() - start

    def random(self, rng: np.random.Generator) -> Words:
        return rng.bit_generator.random_raw(self.ising.units)

    def sweep(
        self, states: Words, schedule: Reals, rng: np.random.Generator, halt: Halt = Halt()
    ) -> None:
        """Moves ``states`` on by a sweep at each of the temperatures in ``schedule``."""
        scaled = np.minimum(schedule, self._step * 2.0**80) / self._step
        self._sweep(states, scaled, rng.bit_generator.random_raw(), halt)

    def descend(self, states: Words, sweeps: int = 256, halt: Halt = Halt()) -> None:
        """Flips units until no flip lowers the energy, for ``sweeps`` at most."""
        self._sweep(states, np.zeros(sweeps), 0, halt)

    def energies(self, states: Words) -> Reals:
        sums = np.zeros(REPLICAS)
        add_support(*self._true, states, sums)
        return self.ising.offset - sums * ((self._step if self._exact else 1) / 2)

    def _sweep(self, states: Words, schedule: Reals, seed: int, halt: Halt) -> None:
        bounds, most = np.empty(VARIATES, self._bias.dtype), self._most - 1.0
        sweep(self._rows, states, schedule, _variates(), bounds, most, np.uint64(seed), halt.flag)


def unpack(states: Words, replicas: NDArray[np.intp]) -> States:
    """A row in ±1 for each of ``replicas``, which are counted on through the rows of ``states``."""
    words = np.atleast_2d(states).astype("<u8", copy=False)
    octets = words.view(np.uint8).reshape(*words.shape, 8)
    batch, lane = np.divmod(replicas, REPLICAS)
    bits = octets[batch, :, lane // 8] >> (lane % 8).astype(np.uint8)[:, None] & 1
    return 1 - 2 * bits.view(np.int8)


@functools.cache
def _variates() -> NDArray[np.float32]:
    """The exponential distribution's quantiles, shuffled, among entries that forbid any flip.

    Without those, ties would always flip, and the walls between the domains of a ring would march
    round it in step and never meet. They leave the stationary distribution as it is.
    """
    places = VARIATES - BLOCK
    count = places - places // _RESTING
    values = np.full(places, -1e9)
    values[:count] = -np.log((np.arange(count) + 0.5) / count)
    return np.resize(np.random.default_rng(0).permutation(values), VARIATES).astype(np.float32)


def _row_sums(ising: Ising, values: Reals) -> Reals:
    """Of ``values``, which has an entry for each stored weight."""
    starts = ising.weights.indptr
    return np.add.reduceat(np.concatenate([values, [0]]), starts[:-1]) * (starts[1:] > starts[:-1])


def _grid(ising: Ising, reach: Reals) -> tuple[float, type, bool]:
    """The step in which to count weights, the type for fields, and whether nothing is rounded."""
    largest = float((reach + np.abs(ising.bias)).max(initial=0)) or 1.0
    if not 1e-250 < largest < 1e250:
        raise InputError(
            f"The weights and bias of a unit add up to {largest}. They must be finite, and the "
            "largest such sum between 1e-250 and 1e250."
        )
    ceiling = 2.0 ** math.frexp(largest)[1]
    fine = np.concatenate([ising.weights.data, ising.bias]) * (2**_EXACT_BITS / ceiling)
    whole = fine.astype(np.int64)
    if (whole == fine).all():
        used = int(np.bitwise_or.reduce(whole)) or 2**_EXACT_BITS
        step = (used & -used) * ceiling / 2**_EXACT_BITS
        return step, next(k for k, most in _WIDTHS.items() if largest / step < most - 1), True
    # 32 bits will do unless they leave a tenth of the numbers with fewer than ten.
    coarse = np.count_nonzero((fine != 0) & (np.abs(whole) < 2 ** (_EXACT_BITS - 19)))
    kind = np.int64 if 10 * coarse > np.count_nonzero(fine) else np.int32
    return 2 * ceiling / _WIDTHS[kind], kind, False


def _rows(ising: Ising, step: float, kind: type) -> tuple[Rows, NDArray[Any]]:
    """The weights and the bias, counted in ``step``s."""
    matrix = ising.weights
    weights, bias = matrix.data / step, ising.bias / step
    if kind is not np.float64:
        weights, bias = np.rint(weights).astype(np.int64), np.rint(bias).astype(np.int64)
    degrees = matrix.indptr[1:] - matrix.indptr[:-1]
    starts = np.zeros(ising.units + 1, np.intp)
    np.cumsum(degrees + -degrees % GROUP, out=starts[1:])
    places = np.arange(len(weights)) + np.repeat(starts[:-1] - matrix.indptr[:-1], degrees)
    neighbours, drops = np.zeros(starts[-1], np.uint32), np.zeros(starts[-1], kind)
    neighbours[places], drops[places] = matrix.indices, -2 * weights  # may wrap round; sums do not
    tops: NDArray[Any] = (bias + _row_sums(ising, weights)).astype(kind)
    return Rows(starts.astype(np.uint64), neighbours, drops, tops), bias.astype(kind)
