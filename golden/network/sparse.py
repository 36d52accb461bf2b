"""A problem too large for a matrix, which can be saved and solved but not built."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.errors import InputError
from hopfab.golden.network.base import Array, check_each, described, frozen
from hopfab.golden.network.posed import PosedNetwork
from hopfab.golden.patterns import Patterns

if TYPE_CHECKING:
    from hopfab.golden.ising.energy import Ising
    from hopfab.golden.ising.problems import Problem

MOST_UNITS_IN_A_MATRIX = 4_096


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SparseNetwork(PosedNetwork):
    """Real weights, with each pair of units listed once.

    Attributes:
        pairs: Two rows: the units at either end of each weight.
        couplings: Those weights.
        bias: Added to each unit's field.
        offset: The constant in the problem's energy.
    """

    kind: ClassVar[str] = "sparse"

    pairs: Array
    couplings: Array
    bias: Array
    offset: float

    @classmethod
    def of(
        cls,
        pairs: ArrayLike,
        couplings: ArrayLike,
        bias: ArrayLike,
        offset: float = 0.0,
        *,
        patterns: Patterns | None = None,
        rule: str = "problem",
        problem: "Problem | None" = None,
    ) -> Self:
        """A network with exactly these numbers."""
        ends, values, bias = np.asarray(pairs), np.asarray(couplings), np.asarray(bias)
        if bias.ndim != 1 or values.ndim != 1 or ends.shape != (2, len(values)):
            raise InputError("There must be a row of biases, and two units for each weight")
        check_each(ends, (ends >= 0) & (ends < len(bias)), f"Units are from 0 to {len(bias) - 1}")
        for numbers in values, bias, np.array([offset]):
            check_each(numbers, np.isfinite(numbers), "The weights and biases must be finite")
        return cls(
            pairs=frozen(ends, np.int32),
            couplings=frozen(values, np.float64),
            bias=frozen(bias, np.float64),
            offset=float(offset),
            rule=rule,
            problem=problem,
            **described(patterns, len(bias), np.int8),
        )

    def __str__(self) -> str:
        return f"{self.units} units, {len(self.couplings)} weights, {self.rule}"

    @cached_property
    def ising(self) -> "Ising":
        """The problem, exactly."""
        from hopfab.golden.ising.energy import Ising

        return Ising.of(-self.bias, self.pairs[0], self.pairs[1], -self.couplings, self.offset)

    def refusal(self) -> InputError:
        """What every back end says of it."""
        return InputError(
            f"This problem of {self.units:,} units is kept sparse, as are all of more than "
            f"{MOST_UNITS_IN_A_MATRIX:,}, and no core or circuit holds it; `hopfab solve` anneals "
            "it in software"
        )
