"""The travelling salesman, in Hopfield and Tank's encoding."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.problems.base import Problem, check_numbers, total
from hopfab.golden.ising.problems.quadratic import Qubo
from hopfab.golden.patterns import States

MAX_CITIES = 128  # whose square is the most units of a network

_HOT, _COLD = 0.35, 0.1  # in penalties
_BALANCING_STEPS = 30


def check_cities(count: float) -> None:
    if not 3 <= count <= MAX_CITIES:
        raise InputError(f"a tour has from 3 to {MAX_CITIES} cities, not {count:,.0f}")


@dataclass(frozen=True, eq=False, repr=False)
class Tour(Problem):
    """Visit every city once and come back, by the shortest way.

    Unit ``city * cities + stop`` is +1 if that city is visited at that stop.

    Attributes:
        distances: Row i has those from city i. The diagonal is not used.
        places: Where to draw each city, if that is known.
        strictness: The penalty, as a share of the range of the distances after tolls. An empty stop
            saves about that much at most and costs twice the penalty, so a half is borderline.
    """

    kind, measure = "tour", "length"

    distances: Reals
    places: Reals | None = None
    strictness: float = 0.6

    def __post_init__(self) -> None:
        check_cities(self.cities)
        check_numbers(self.distances)
        if self.distances.shape != (self.cities,) * 2:
            raise InputError(f"the distances must be square, not {self.distances.shape}")
        if self.places is not None and self.places.shape != (self.cities, 2):
            raise InputError(f"each city needs two coordinates, not the shape {self.places.shape}")

    def __str__(self) -> str:
        return f"Tour, {self.cities} cities"

    @classmethod
    def through(cls, places: Reals) -> "Tour":
        """Along straight lines between these rows of coordinates."""
        check_cities(len(places))
        check_numbers(places)
        return cls(np.linalg.norm(places[:, None] - places, axis=-1), places[:, :2])

    @property
    def cities(self) -> int:
        return len(self.distances)

    @property
    def units(self) -> int:
        return self.cities**2

    @cached_property
    def _reduced(self) -> tuple[Reals, float]:
        """The distances less a toll for each city, and the sum of tolls that every tour pays.

        Tolls change no tour's rank. They bring each city's two nearest to about zero, so that a
        remote city is no more worth leaving out than another, and a small penalty serves for all.
        """
        legs = self.distances + np.diag(np.full(self.cities, np.inf))
        tolls = np.zeros(self.cities)
        for _ in range(_BALANCING_STEPS):
            left = np.minimum(legs, legs.T) - tolls - tolls[:, None]
            tolls += np.sort(left)[:, :2].mean(axis=1) / 2
        reduced = self.distances - tolls - tolls[:, None]
        np.fill_diagonal(reduced, 0)
        return reduced, 2 * float(tolls.sum())

    @property
    def penalty(self) -> float:
        """What it costs to leave a stop empty, and as much again to leave a city out."""
        return self.strictness * (float(np.ptp(self._reduced[0])) or 1.0)

    @property
    def temperatures(self) -> tuple[float, float]:
        return _HOT * self.penalty, _COLD * self.penalty

    def encode(self) -> Ising:
        # E = Σ d y[i, s] y[j, s + 1] + A Σ_i (Σ_s y - 1)² + A Σ_s (Σ_i y - 1)², where y² = y.
        (reduced, tolls), count, penalty = self._reduced, self.cities, self.penalty
        same, following = np.eye(count), np.roll(np.eye(count), 1, axis=1)
        clashes = penalty * (1 - 2 * same)
        terms = sparse.coo_array(
            sparse.kron(reduced, following, "csr")
            + sparse.kron(same, clashes, "csr")
            + sparse.kron(clashes, same, "csr")
        )
        ising = Qubo(self.units, terms.row, terms.col, terms.data).encode()
        return Ising(ising.weights, ising.bias, ising.offset + 2 * count * penalty + tolls)

    def decode(self, state: States) -> Integers | None:
        """The cities in order, counted from 1 and starting with the first."""
        visits = state.reshape(self.cities, self.cities) > 0
        if (visits.sum(axis=0) != 1).any() or (visits.sum(axis=1) != 1).any():
            return None
        order = visits.argmax(axis=0)
        return np.roll(order, -order.argmin()) + 1

    def value(self, solution: Integers) -> float:
        return total(self.distances[solution - 1, np.roll(solution, -1) - 1])
