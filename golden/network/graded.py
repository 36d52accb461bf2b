"""A network of graded units."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden.continuous.model import TRANSFERS, ContinuousModel
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.network.base import BaseNetwork, check_each, check_shapes, described, frozen
from hopfab.golden.patterns import Patterns

DEFAULT_GAIN = 1.4

MATCH = 0.02
"""A state matches a pattern if it is this near to it on every unit."""

_LARGEST = 1e12  # beside more, a unit's own leak would be lost in rounding
_AT_REST = 1e-9  # a pattern whose potentials drift this little is an equilibrium as it stands


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GradedNetwork(BaseNetwork):
    """Units with outputs v in (-1, 1) that follow du/dt = T v - u + I, v = g(λu).

    Its weights and bias are the real T and I. Patterns, probes and states are outputs.

    Attributes:
        weights: Row ``i`` feeds unit ``i``.
        bias: Added to each unit's field.
        unit: The curve g: ``atan`` or ``tanh``.
        gain: λ.
        level: The output that stands for +1, if the patterns were given in ±1 or as pictures.
        alpha: If it was synthesised, T is -α outside the span of the patterns' differences.
        alpha_given: Whether that was asked for, and so stays when patterns are added.
        basis: Orthonormal rows q that span those differences, kept for adding patterns.
        images: T q for each of them.
    """

    kind: ClassVar[str] = "graded"

    weights: Reals
    bias: Reals
    unit: str
    gain: float
    level: float | None
    alpha: float | None
    alpha_given: bool
    basis: Reals | None
    images: Reals | None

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
        alpha: float | None = None,
        alpha_given: bool = False,
        basis: ArrayLike | None = None,
        images: ArrayLike | None = None,
    ) -> Self:
        """A network with exactly these numbers."""
        if unit not in TRANSFERS:
            raise InputError(f"A graded unit is {' or '.join(TRANSFERS)}, not {unit!r}")
        check_gain(gain)
        check_level(level)
        weights = np.asarray(weights)
        bias = np.zeros(weights.shape[:1]) if bias is None else np.asarray(bias)
        check_shapes(weights, bias)
        for values, what in (weights, "weights"), (bias, "biases"):
            if not -_LARGEST <= values.min() <= values.max() <= _LARGEST:
                demand = f"The {what} must be finite, and within ±{_LARGEST:g}"
                check_each(values, np.abs(values) <= _LARGEST, demand)
        if patterns is not None:
            check_each(patterns.values, np.abs(patterns.values) < 1, "Patterns must lie in (-1, 1)")
        basis, images = _checked_span(basis, images, len(weights))
        return cls(
            weights=frozen(weights, np.float64),
            bias=frozen(bias, np.float64),
            unit=unit,
            gain=float(gain),
            level=level and float(level),
            rule=rule,
            alpha=None if alpha is None else float(alpha),
            alpha_given=bool(alpha_given),
            basis=basis,
            images=images,
            **described(patterns, len(weights), np.float64),
        )

    def __str__(self) -> str:
        alpha = "" if self.alpha is None else f", alpha {self.alpha:g}"
        return f"{self.units} {self.unit} units, gain {self.gain:g}{alpha}, {self.rule}"

    @cached_property
    def model(self) -> ContinuousModel:
        """Its equations."""
        transfer = TRANSFERS[self.unit]
        return ContinuousModel(
            weights=self.weights, bias=self.bias, gain=self.gain, transfer=transfer
        )

    @cached_property
    def holds(self) -> NDArray[np.bool_]:
        """For each pattern, whether a stable equilibrium matches it."""
        model = self.model
        starts = model.potentials(self.patterns)
        resting = model.distance(model.rates(starts), starts) <= _AT_REST
        # With T symmetric, steeper units are less stable. So if the network is stable with each
        # unit at the steepest that any pattern has it, that one test serves for them all.
        certain = resting & (
            resting.any()
            and model.symmetric
            and model.is_stable(np.abs(starts[resting]).min(axis=0))
        )

        def held(row: int) -> bool:
            rest = starts[row] if resting[row] else model.equilibrium_near(starts[row])
            if rest is None or np.abs(model.outputs(rest) - self.patterns[row]).max() > MATCH:
                return False
            return model.is_stable(rest)

        return np.array([sure or held(row) for row, sure in enumerate(certain)], np.bool_)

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


def check_level(level: float | None) -> None:
    if level is not None and not (isinstance(level, Real) and 0 < float(level) < 1):
        raise InputError(f"The level must lie between 0 and 1, not {level!r}")


def _checked_span(
    basis: ArrayLike | None, images: ArrayLike | None, units: int
) -> tuple[Reals, Reals] | tuple[None, None]:
    if basis is None and images is None:
        return None, None
    basis, images = (frozen(np.asarray(rows), np.float64) for rows in (basis, images))
    if basis.shape != images.shape or basis.shape[1:] != (units,):
        raise InputError(f"The basis and its images must be as many rows of {units} values")
    for rows in basis, images:
        check_each(rows, np.isfinite(rows), "The basis and its images must be finite")
    return basis, images
