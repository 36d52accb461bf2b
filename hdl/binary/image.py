"""A network as words on the bus: what is written to load it, and what reading it back gives."""

import enum
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import Integers
from hopfab.hdl.axi import Words
from hopfab.hdl.binary.plan import Plan


class Region(enum.IntEnum):
    REGISTERS = 0
    BIAS = 1
    WEIGHTS = 2

    def base(self, plan: Plan) -> int:
        """Its first address, in bytes."""
        return 4 * plan.address.const({"region": self}).as_bits()


def column_stride(plan: Plan) -> int:
    """Bytes from one column of weights to the next."""
    return 4 << plan.weight_address["column"].offset


@dataclass(frozen=True, eq=False)
class Image:
    """The words of one network.

    Attributes:
        plan: The core that they are for.
        bias: One word for each unit.
        weights: One row for each column of the matrix: all that one unit feeds, unit 0 lowest.
    """

    plan: Plan
    bias: Words
    weights: Words

    @classmethod
    def of(cls, plan: Plan, weights: NDArray[Any], bias: Integers) -> Self:
        slots = np.pad(weights.T, ((0, 0), (0, -plan.units % plan.per_word))).astype(np.uint32)
        slots = slots.reshape(plan.units, -1, plan.per_word) & np.uint32(2**plan.slot - 1)
        shifts = plan.slot * np.arange(plan.per_word, dtype=np.uint32)
        return cls(plan, bias.astype(np.uint32), np.bitwise_or.reduce(slots << shifts, axis=2))

    @property
    def words(self) -> Words:
        """All of them, the biases first."""
        return np.concatenate([self.bias, self.weights.ravel()])

    @property
    def addresses(self) -> Integers:
        """Where each of `words` goes, in bytes."""
        plan = self.plan
        columns = Region.WEIGHTS.base(plan) + column_stride(plan) * np.arange(plan.units)
        weights = columns[:, None] + 4 * np.arange(plan.column_words)
        return np.concatenate([Region.BIAS.base(plan) + 4 * np.arange(plan.units), weights.ravel()])
