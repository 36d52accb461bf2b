"""How firmly the synthesis holds each vector, and the α that this takes.

A vector's *rate* is how fast its slowest disturbance dies away, in units of 1/RC. With
D = diag(s'(a)) it is the least ρ at which (1 - ρ) D - T is singular, so it is positive just when
J = D - T is positive definite. It rises with α, towards a limit below 1 that the vectors set.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous.model import ATAN
from hopfab.golden.fixed import Reals
from hopfab.golden.rules.span import Span

LEAST_RATE = 1e-6
"""Anything slower counts as unstable: it would not settle in any run."""

MOST_LOOP = 1e9
"""The most that α times the gain may be. Past it, rounding in T would move the equilibria."""

_SHARE = 0.5  # of its limit, the rate that the chosen α gives each vector
_LEAST_LOOP = 7.0  # α times the gain, below which basins narrow
_CONTRAST = 3.0  # α over T's mean eigenvalue in the span, likewise
_ROUND = [float(f"{lead}e{decade}") for decade in range(-6, 16) for lead in (1, 1.5, 2, 3, 5, 7)]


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

    @cached_property
    def limits(self) -> Reals:
        """For each vector the rate that no α betters, or else a lower bound that is ample."""
        limits = self._bounds.copy()
        for rows, slopes in self._kinds(limits < _SHARE):
            limits[rows] = self._limit(slopes)
        return limits

    def unstable(self, alpha: float) -> list[int]:
        """The rows that this α leaves unstable."""
        kinds = self._kinds(self._bounds < LEAST_RATE)
        failed = (rows for rows, slopes in kinds if not self._reaches(LEAST_RATE, slopes, alpha))
        return sorted(row for rows in failed for row in rows)

    @cached_property
    def least_alpha(self) -> float:
        """The least round α that gives wide basins, and each vector half of its limiting rate."""
        floor = max(_LEAST_LOOP / self._gain, _CONTRAST * self._mean) * (1 - 1e-9)
        rounds = [alpha for alpha in _ROUND if alpha * self._gain <= MOST_LOOP]
        ladder = [alpha for alpha in rounds if alpha >= floor] or rounds[-1:]
        for rows, slopes in self._kinds(self._bounds < _SHARE):
            wanted = _SHARE * self.limits[rows[0]]
            while len(ladder) > 1 and not self._reaches(wanted, slopes, ladder[0]):
                del ladder[0]
        return ladder[0]

    @cached_property
    def _mean(self) -> float:
        """Of T's eigenvalues within the span."""
        return float(np.vdot(self._span.basis, self._span.images)) / max(len(self._span), 1)

    @cached_property
    def _bounds(self) -> Reals:
        """Lower bounds on the rates, at any α; exact if all values are ±c.

        Where T stretches the span evenly, the mean is its largest eigenvalue. What is uneven can
        add at most twice its norm.
        """
        uneven = np.linalg.norm(self._span.images - self._mean * self._span.basis)
        softest = stiffness(np.abs(self._vectors).min(axis=1), self._gain)
        return 1 - (self._mean + 2 * uneven) / softest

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
