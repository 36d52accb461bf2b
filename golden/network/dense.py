"""A dense associative memory, which keeps its patterns in place of a matrix."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.golden.network.base import TwoStateNetwork, check_signs, check_units, described
from hopfab.golden.patterns import Patterns


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DenseNetwork(TwoStateNetwork):
    """Units with states ±1, on which the patterns nearest to the state vote.

    `hopfab.golden.dense` has the equations.
    """

    kind: ClassVar[str] = "dense"

    @classmethod
    def of(cls, patterns: Patterns, *, rule: str = "dense") -> Self:
        """A memory of exactly these patterns. Of two that are equally near, the earlier wins."""
        if patterns.values.ndim != 2:
            raise InputError(f"The patterns must be rows, not of shape {patterns.values.shape}")
        units = patterns.values.shape[1]
        check_units(units)
        check_signs(patterns)
        return cls(rule=rule, **described(patterns, units, np.int8))

    def only(self, rows: Integers) -> Self:
        """A memory of these of its patterns, in this order."""
        names = tuple(self.names[row] for row in rows.tolist())
        return self.of(Patterns(self.patterns[rows], names, self.shape), rule=self.rule)

    def __str__(self) -> str:
        return f"{self.units} units, {self.rule}"

    @property
    def holds(self) -> NDArray[np.bool_]:
        """All of them: a state that equals a pattern stays, whatever the others are."""
        return np.ones(len(self.patterns), np.bool_)
