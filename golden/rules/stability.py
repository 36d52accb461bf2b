"""How firmly the synthesis holds each vector, and the α that this takes.

A vector's *rate* is how fast its slowest disturbance dies away, in units of 1/RC. With
D = diag(s'(a)) it is the least ρ at which (1 - ρ) D - T is singular, so it is positive just when
J = D - T is positive definite. It rises with α, towards a limit below 1 that the vectors set.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous import ATAN
from hopfab.golden.fixed import Reals
from hopfab.golden.rules.span import Span

LEAST_RATE = 1e-6
"""Anything slower counts as unstable: it would not settle in any run."""

_SHARE = 0.5  # of its limit, the rate that the chosen α gives each vector
_LEAST_LOOP = 7.0  # α times the gain, below which basins narrow
_CONTRAST = 3.0  # α over T's mean eigenvalue in the span, likewise
_ROUND = 1, 1.5, 2, 3, 5, 7
_DECADES = range(-7, 40)


def potentials(outputs: Reals, gain: float) -> Reals:
    """s(a), the potential at which a unit gives the output a."""
    return ATAN.inverse(outputs) / gain


def stiffness(outputs: Reals, gain: float) -> Reals:
    """s'(a)."""
    return 1 / (gain * ATAN.slope(ATAN.inverse(outputs)))


class Stability:
    """The rates of ``vectors``, which ``span`` makes equilibria.

    T is -α plus a matrix of low rank, so no N × N problem is solved. Most often one bound
    serves for all the vectors.
    """

    def __init__(self, span: Span, vectors: Reals, gain: float) -> None:
        self._span, self._vectors, self._gain = span, vectors, gain

    def limits(self) -> Reals:
        """For each vector the rate that no α betters, or else a lower bound that is ample."""
        limits = 1 - self._inside / self._softest
        for rows, slopes in self._kinds(limits < _SHARE):
            limits[rows] = self._limit(slopes)
        return limits

    def unstable(self, alpha: float) -> list[int]:
        """The rows that this α leaves unstable."""
        kinds = self._kinds(self._bounds(alpha) < LEAST_RATE)
        failed = (rows for rows, slopes in kinds if not self._reaches(LEAST_RATE, slopes, alpha))
        return sorted(row for rows in failed for row in rows)

    def least_alpha(self) -> float:
        """The least round α that gives wide basins, and each vector half of its limiting rate."""
        mean = np.trace(self._span.block) / max(len(self._span), 1)
        floor = max(_LEAST_LOOP / self._gain, _CONTRAST * mean) * (1 - 1e-9)
        rounds = (float(f"{digits}e{decade}") for decade in _DECADES for digits in _ROUND)
        ladder = (alpha for alpha in rounds if alpha >= floor)
        alpha = next(ladder)
        for _, slopes in self._kinds(self._bounds(alpha) < _SHARE):
            wanted = _SHARE * self._limit(slopes)
            while not self._reaches(wanted, slopes, alpha) and (larger := next(ladder, None)):
                alpha = larger
        return alpha

    def _bounds(self, alpha: float) -> Reals:
        """Lower bounds on the rates: no eigenvalue of T tops [[inside, across], [across, -α]]'s."""
        block, images = self._span.block, self._span.images
        across = np.sqrt(max(np.vdot(images, images) - np.vdot(block, block), 0))
        top = (self._inside - alpha) / 2 + np.hypot((self._inside + alpha) / 2, across)
        return 1 - top / self._softest

    @cached_property
    def _inside(self) -> float:
        """Gershgorin's bound on T's eigenvalues within the span."""
        return float(np.abs(self._span.block).sum(axis=1).max(initial=0))

    @cached_property
    def _softest(self) -> Reals:
        return stiffness(np.abs(self._vectors).min(axis=1), self._gain)

    def _kinds(self, chosen: NDArray[np.bool_]) -> Iterator[tuple[list[int], Reals]]:
        """The chosen rows, grouped by their D: those that differ only in sign share it."""
        kinds: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(chosen).tolist():
            kinds.setdefault(np.abs(self._vectors[row]).tobytes(), []).append(row)
        for rows in kinds.values():
            yield rows, stiffness(self._vectors[rows[0]], self._gain)

    def _limit(self, slopes: Reals) -> float:
        """The rate as α grows without end, which confines the state to the span."""
        triangle = np.linalg.qr((self._span.basis * np.sqrt(slopes)).T, mode="r")
        inverse = np.linalg.inv(triangle)
        return 1 - float(np.linalg.eigvalsh(inverse.T @ self._span.block @ inverse)[-1])

    def _reaches(self, rate: float, slopes: Reals, alpha: float) -> bool:
        """Whether (1 - ρ) D + α outweighs T's part of low rank, Σ (q zᵀ + z qᵀ)."""
        factors = np.vstack([self._span.basis, self._span.partners(alpha)])
        triangle = np.linalg.qr((factors / np.sqrt((1 - rate) * slopes + alpha)).T, mode="r")
        directions, partners = np.hsplit(triangle, 2)
        half = directions @ partners.T
        return bool(np.linalg.eigvalsh(half + half.T)[-1] < 1)
