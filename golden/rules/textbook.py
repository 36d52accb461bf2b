"""The rules that are formulas. Each gives a symmetric matrix with a zero diagonal, and no bias.

BLAS adds in an order that depends on its threads, so it is given only whole numbers, whose sums
are exact. Other products go through ``einsum``, which does not call it.
"""

import numpy as np

from hopfab.golden.fixed import Integers, Reals, largest
from hopfab.golden.patterns import States
from hopfab.golden.progress import progress

_DEPENDENT = 1e-7  # a pattern this near the span of the earlier ones lies in it
_GRID = 2.0**26  # the finest for unit vectors whose products are exact in a double
_SCALES = 2 ** (np.arange(33) / 8)  # tried in rounding, as multiples of the one that clips nothing


def hebb(patterns: States) -> Reals:
    """T = Σ x xᵀ."""
    rows = patterns.astype(np.float64)
    return _without_diagonal(rows.T @ rows)


def storkey(patterns: States) -> Reals:
    """For each pattern in turn, ΔT_ij = (x_i x_j - x_i h_ji - h_ij x_j) / N.

    h_ij is the field at unit i from every unit but i and j.
    """
    units = patterns.shape[1]
    weights = np.zeros((units, units))
    for pattern in progress(patterns, "Storing"):
        # With h_ij = h_i - T_ij x_j, the change is (x xᵀ - x hᵀ - h xᵀ + 2T) / N.
        field = np.einsum("ij,j->i", weights, pattern)
        half = np.outer(pattern, pattern / 2 - field) + weights
        weights += _without_diagonal(half + half.T) / units
    return weights


def projection(patterns: States) -> Reals:
    """T = X⁺X, the orthogonal projection onto the span of the patterns."""
    units = patterns.shape[1]
    basis = _orthonormal(patterns)
    if len(basis) == units:  # the identity, which has nothing off its diagonal
        return np.zeros((units, units))
    whole = np.rint(basis * _GRID)
    weights = _without_diagonal(whole.T @ whole / _GRID**2)
    weights[np.abs(weights) < np.sqrt(units) / _GRID] = 0  # no more than the grid's own error
    return weights


def fit(weights: Reals, bits: int) -> Integers:
    """Whole numbers of ``bits`` bits: the weights themselves if they fit, or else a multiple.

    Of the scales tried, the one is taken whose result is nearest in direction to the weights. At
    a few bits that clips the largest, where making room for them would round most others to zero.
    """
    top, peak = largest(bits), np.abs(weights).max()
    if peak <= top and np.array_equal(weights, np.rint(weights)):
        return weights.astype(np.int64)

    def rounded(values: Reals, scale: float) -> Reals:
        return np.rint(values * (scale * top / peak)).clip(-top, top)

    values, counts = np.unique(weights, return_counts=True)

    def alignment(scale: float) -> float:
        whole = rounded(values, scale)
        return np.sum(counts * whole * values) / np.sqrt(np.sum(counts * whole**2))

    return rounded(weights, max(_SCALES, key=alignment)).astype(np.int64)


def _orthonormal(patterns: States) -> Reals:
    """A basis of the patterns' span, by Gram-Schmidt."""
    units = patterns.shape[1]
    basis, rank = np.empty((min(patterns.shape), units)), 0
    for pattern in progress(patterns, "Storing"):
        rest = pattern.astype(np.float64)
        for _ in range(2):  # the second pass removes the rounding error of the first
            rest -= np.einsum("k,ki->i", np.einsum("ki,i->k", basis[:rank], rest), basis[:rank])
        length = np.sqrt(np.sum(rest**2))
        if length > _DEPENDENT:
            basis[rank] = rest / length
            rank += 1
        if rank == units:
            break
    return basis[:rank]


def _without_diagonal(weights: Reals) -> Reals:
    np.fill_diagonal(weights, 0)
    return weights
