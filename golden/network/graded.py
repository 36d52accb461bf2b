"""A network of graded units."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.continuous import TRANSFERS, ContinuousModel
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.network.base import BaseNetwork, check_each, check_shapes, described, frozen
from hopfab.golden.patterns import Patterns

DEFAULT_GAIN = 1.4

MATCH = 0.02
"""A state matches a pattern if it is this near to it on every unit."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GradedNetwork(BaseNetwork):
    """Units with outputs v in (-1, 1) that follow du/dt = T v - u + I, v = g(λu).

    Its weights and bias are the real T and I. Patterns, probes and states are outputs.

    Attributes:
        unit: The curve g: ``atan`` or ``tanh``.
        gain: λ.
        level: The output that stands for +1, if the patterns were given in ±1 or as pictures.
    """

    kind: ClassVar[str] = "graded"

    unit: str
    gain: float
    level: float | None

    @classmethod
    def of(
        cls,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        unit: str = "atan",
        gain: float = DEFAULT_GAIN,
        level: float | None = None,
        patterns: Patterns | None = None,
        rule: str = "imported",
    ) -> Self:
        """A network with exactly these numbers."""
        if unit not in TRANSFERS:
            raise InputError(f"A graded unit is {' or '.join(TRANSFERS)}, not {unit!r}")
        check_gain(gain)
        if level is not None and not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, not {level!r}")
        weights = np.asarray(weights)
        bias = np.zeros(weights.shape[:1]) if bias is None else np.asarray(bias)
        check_shapes(weights, bias)
        check_each(weights, np.isfinite(weights), "The weights must be finite")
        check_each(bias, np.isfinite(bias), "The biases must be finite")
        if patterns is not None:
            check_each(patterns.values, np.abs(patterns.values) < 1, "Patterns must lie in (-1, 1)")
        return cls(
            weights=frozen(weights, np.float64),
            bias=frozen(bias, np.float64),
            unit=unit,
            gain=float(gain),
            level=level and float(level),
            rule=rule,
            **described(patterns, len(weights), np.float64),
        )

    def __str__(self) -> str:
        return f"{self.units} {self.unit} units, gain {self.gain:g}, {self.rule}"

    @cached_property
    def model(self) -> ContinuousModel:
        """Its equations."""
        transfer = TRANSFERS[self.unit]
        return ContinuousModel(
            weights=self.weights, bias=self.bias, gain=self.gain, transfer=transfer
        )

    @cached_property
    def lost(self) -> tuple[str, ...]:
        """The names of the patterns that no stable equilibrium matches."""
        model, lost = self.model, []
        for name, pattern in zip(self.names, self.patterns, strict=True):
            rest = model.equilibrium_near(model.potentials(pattern))
            if (
                rest is None
                or not _alike(model.outputs(rest), pattern)
                or not model.is_stable(rest)
            ):
                lost.append(name)
        return tuple(lost)

    def matches(self, states: Reals) -> list[str | None]:
        """For each state, the name of the nearest pattern, if that is near enough."""
        nearest, least = np.full(len(states), -1), np.full(len(states), np.nextafter(MATCH, 1))
        for row, pattern in enumerate(self.patterns):
            distance = np.abs(states - pattern).max(axis=1)
            nearest[distance < least] = row
            least = np.minimum(least, distance)
        return [self.names[row] if row >= 0 else None for row in nearest.tolist()]


def check_gain(gain: float) -> None:
    if not isinstance(gain, Real) or not 1e-6 <= float(gain) <= 1e6:
        raise InputError(f"The gain is from 1e-6 to 1e6, not {gain!r}")


def _alike(state: Reals, pattern: Reals) -> bool:
    return bool(np.abs(state - pattern).max() <= MATCH)
