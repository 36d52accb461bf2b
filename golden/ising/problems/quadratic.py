"""Problems that are a list of terms, each on one variable or two."""

from dataclasses import dataclass

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.problems.base import Problem, check_numbers, total
from hopfab.golden.patterns import States

MAX_VARIABLES = 2_000_000


def check_variables(count: float) -> None:
    if not 1 <= count <= MAX_VARIABLES:
        raise InputError(f"a problem has from 1 to {MAX_VARIABLES:,} variables, not {count:,.0f}")


@dataclass(frozen=True, eq=False, repr=False)
class Quadratic(Problem):
    """Term k joins ``rows[k]`` and ``columns[k]``, counted from 0. Terms on one pair add up."""

    variables: int
    rows: Integers
    columns: Integers
    weights: Reals

    def __post_init__(self) -> None:
        check_variables(self.variables)
        check_numbers(self.weights)
        for ends in self.rows, self.columns:
            if ends.shape != (len(self.weights),) or ends.dtype.kind != "i":
                raise InputError("each term needs two whole indices and a weight")
            if ((ends < 0) | (ends >= self.variables)).any():
                raise InputError(f"indices are from 0 to {self.variables - 1}")

    @property
    def units(self) -> int:
        return self.variables

    def _by_variable(self, ends: Integers, weights: Reals) -> Reals:
        return np.bincount(ends, weights, self.variables).astype(np.float64)


class MaxCut(Quadratic):
    """Part the nodes into +1 and -1, so that the edges between the parts weigh the most."""

    kind, measure, sign = "maxcut", "cut", -1

    def __str__(self) -> str:
        return f"Max-Cut, {self.variables:,} nodes, {len(self.weights):,} edges"

    def encode(self) -> Ising:
        # An edge adds w (1 - x_i x_j) / 2 to the cut.
        half = self.weights / 2
        return Ising.of(np.zeros(self.variables), self.rows, self.columns, half, -half.sum())

    def value(self, solution: Integers) -> float:
        return total(self.weights[solution[self.rows] != solution[self.columns]])


class Qubo(Quadratic):
    """Minimise Σ w y_i y_j over y in 0 and 1."""

    kind, measure = "qubo", "value"

    def __str__(self) -> str:
        return f"QUBO, {self.variables:,} variables, {len(self.weights):,} terms"

    def encode(self) -> Ising:
        # y_i y_j = (1 + x_i + x_j + x_i x_j) / 4, on the diagonal too.
        quarter = self.weights / 4
        fields = self._by_variable(self.rows, quarter) + self._by_variable(self.columns, quarter)
        return Ising.of(fields, self.rows, self.columns, quarter, quarter.sum())

    def decode(self, state: States) -> Integers:
        return (state > 0).astype(np.int64)

    def value(self, solution: Integers) -> float:
        return total(self.weights[solution[self.rows] * solution[self.columns] == 1])


@dataclass(frozen=True, eq=False, repr=False)
class Spins(Quadratic):
    """Minimise Σ h x_i + Σ J x_i x_j + offset over x in ±1. A term on one variable is its h."""

    kind, measure = "ising", "energy"

    offset: float = 0.0

    def __str__(self) -> str:
        return f"Ising, {self.variables:,} spins, {len(self.weights):,} terms"

    @classmethod
    def of(cls, ising: Ising) -> "Spins":
        """The problem whose value is this energy."""
        pairs, units = ising.weights.tocoo(), np.flatnonzero(ising.bias)
        upper = pairs.row < pairs.col
        rows, columns = np.r_[units, pairs.row[upper]], np.r_[units, pairs.col[upper]]
        weights = -np.r_[ising.bias[units], pairs.data[upper]].astype(np.float64)
        return cls(ising.units, rows, columns, weights, ising.offset)

    def encode(self) -> Ising:
        own = self.rows == self.columns
        fields = self._by_variable(self.rows[own], self.weights[own])
        pairs = self.rows[~own], self.columns[~own], self.weights[~own]
        return Ising.of(fields, *pairs, self.offset)

    def value(self, solution: Integers) -> float:
        partners = np.where(self.rows == self.columns, 1, solution[self.columns])
        return total(np.append(self.weights * solution[self.rows] * partners, self.offset))
