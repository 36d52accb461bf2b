"""A network of threshold units."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden.fixed import Integers, check_bits, largest
from hopfab.golden.limits import MAX_BIAS
from hopfab.golden.network.base import (
    Array,
    TwoStateNetwork,
    check_shapes,
    check_signs,
    check_whole,
    described,
    frozen,
)
from hopfab.golden.patterns import Patterns


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BinaryNetwork(TwoStateNetwork):
    """Threshold units with states ±1. Its weights and bias are the integers that hardware holds.

    Attributes:
        weights: Row ``i`` feeds unit ``i``.
        bias: Added to each unit's field.
        bits: The width of a weight; weights lie within ±(2^(bits-1) - 1).
    """

    kind: ClassVar[str] = "binary"

    weights: Array
    bias: Array
    bits: int

    @classmethod
    def of(
        cls,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        bits: int,
        patterns: Patterns | None = None,
        rule: str = "imported",
    ) -> Self:
        """A network with exactly these whole numbers."""
        check_bits(bits)
        weights = np.asarray(weights)
        bias = np.zeros(weights.shape[:1]) if bias is None else np.asarray(bias)
        check_shapes(weights, bias)
        check_whole(weights, largest(bits), f"At {bits} bits the weights")
        check_whole(bias, MAX_BIAS, "The biases")
        if patterns is not None:
            check_signs(patterns)
        return cls(
            weights=frozen(weights, np.int16),
            bias=frozen(bias, np.int64),
            bits=int(bits),
            rule=rule,
            **described(patterns, len(weights), np.int8),
        )

    def reweighted(self, weights: ArrayLike, bias: ArrayLike) -> Self:
        """This network with other numbers, of the same width, and all else as it is."""
        return self.of(weights, bias, bits=self.bits, patterns=self.stored, rule=self.rule)

    def __str__(self) -> str:
        return f"{self.units} units, {self.bits}-bit weights, {self.rule}"

    @cached_property
    def reach(self) -> Integers:
        """For each unit, the largest magnitude that its field can have."""
        return np.abs(self.weights).sum(axis=1, dtype=np.int64) + np.abs(self.bias)

    def fields(self, states: ArrayLike) -> Integers:
        """h = T x + I, for one state or for rows of them."""
        # BLAS has no integer product, and doubles are exact far beyond any field.
        return (np.asarray(states, np.float64) @ self.weights.T).astype(np.int64) + self.bias

    def energy(self, states: ArrayLike) -> NDArray[np.float64]:
        """E = -½ xᵀTx - Iᵀx, for one state or for rows of them."""
        return -0.5 * np.sum(np.asarray(states) * (self.fields(states) + self.bias), axis=-1)

    @cached_property
    def margins(self) -> Integers:
        """For each pattern, the least by which a unit's field agrees with it.

        Above zero the pattern is a strict fixed point. At zero it is held by a tie.
        """
        return (self.patterns * self.fields(self.patterns)).min(axis=1)

    @property
    def holds(self) -> NDArray[np.bool_]:
        return self.margins >= 0
