"""An energy, as a network that hardware can hold."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals, check_bits, largest, quantise, width
from hopfab.golden.limits import MAX_BIAS, MAX_BITS
from hopfab.golden.network.sparse import MOST_UNITS_IN_A_MATRIX, SparseNetwork
from hopfab.golden.network.stochastic import FRACTION_BITS, HOTTEST, STAGES, StochasticNetwork

if TYPE_CHECKING:
    from hopfab.golden.ising.energy import Ising
    from hopfab.golden.ising.problems import Problem

REAL_BITS = 8
"""The width to which real weights are rounded, unless another is asked for."""

_FINEST = 16  # whole numbers in a problem come here as halves or quarters
_LEFT_OUT = 1 / 8  # of an anneal in software, at each end


def of_problem(problem: "Problem", bits: int | None = None) -> StochasticNetwork | SparseNetwork:
    """As `of_energy`, for a network that keeps the problem's own numbers."""
    return replace(of_energy(problem.ising, bits, problem.temperatures), problem=problem)


def of_energy(
    ising: "Ising", bits: int | None = None, temperatures: tuple[float, float] | None = None
) -> StochasticNetwork | SparseNetwork:
    """The network that anneals ``ising``; a sparse one if it has too many units for a matrix.

    Args:
        ising: The problem.
        bits: The width of a weight. Left out, whole weights get the fewest that hold them exactly.
            Weights that do not fit are scaled and rounded, and the bias with them.
        temperatures: The first and the last, in the problem's units. Left out, they come from it.
    """
    if bits is not None:
        check_bits(bits)
    if ising.units > MOST_UNITS_IN_A_MATRIX:
        entries = ising.weights.tocoo()
        upper = entries.row < entries.col
        pairs = entries.row[upper], entries.col[upper]
        return SparseNetwork.of(pairs, entries.data[upper], ising.bias, ising.offset)

    weights, peak = ising.weights.toarray(), np.abs(ising.weights.data).max(initial=0)
    scale = _to_whole(np.append(ising.weights.data, ising.bias))
    needed = width(round(peak * scale))
    if scale and needed <= (bits or MAX_BITS) and np.abs(ising.bias).max() * scale <= MAX_BIAS:
        bits, whole = bits or needed, (np.rint(weights * scale), np.rint(ising.bias * scale))
    else:
        bits = bits or (MAX_BITS if scale else REAL_BITS)
        whole = quantise(weights, ising.bias, bits)
        scale = largest(bits) / (peak or np.abs(ising.bias).max())

    schedule = _cooling(ising, temperatures) * scale * 2**FRACTION_BITS
    words = np.rint(schedule).clip(0, HOTTEST).astype(np.int64)
    return StochasticNetwork.of(*whole, bits=bits, schedule=words, scale=scale, offset=ising.offset)


def _to_whole(values: Reals) -> float:
    """The least factor that makes all of these whole, or 0 if they are real."""
    fine = values * _FINEST
    if (fine != np.rint(fine)).any() or np.abs(fine).max() >= 2**53:
        return 0.0
    return _FINEST / (int(np.gcd.reduce(fine.astype(np.int64))) or _FINEST)


def _cooling(ising: "Ising", temperatures: tuple[float, float] | None) -> Reals:
    if temperatures is None:
        from hopfab.golden.ising import cooling

        # The core pays for each flip while it is hot, and needs no frost to keep its best state.
        hot, cold = cooling.temperatures(ising)
        margin = (hot / cold) ** _LEFT_OUT
        temperatures = hot / margin, cold * margin
    hot, cold = temperatures
    if not 0 < cold <= hot < math.inf:
        raise InputError(f"The temperatures must fall, and stay above 0; not {hot} to {cold}")
    return np.geomspace(hot, cold, STAGES)
