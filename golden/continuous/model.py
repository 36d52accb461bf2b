"""Hopfield's continuous network, integrated by SciPy: the specification of the analog circuit.

C du/dt = T v - u/R + I,    v = g(λu)
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden.fixed import Reals

ACCURACY = 1e-9

OfStateAndTime = Callable[[Reals, float], Reals]

_MOST_STEPS = 10_000_000
_NEWTON_STEPS = 40
_NEWTON_DONE = 1e-6
_NEWTON_SHARES = 0.5 ** np.arange(10)[:, None]


@dataclass(frozen=True)
class Transfer:
    """An amplifier's curve g: odd, increasing, onto (-1, 1), with a slope of 1 at zero.

    Its slope falls on either side of zero.

    Attributes:
        output: g(z).
        slope: g'(z).
        area: The integral of g's inverse from 0 to g(z).
        inverse: The z of an output.
    """

    output: Callable[[Reals], Reals]
    slope: Callable[[Reals], Reals]
    area: Callable[[Reals], Reals]
    inverse: Callable[[Reals], Reals]


TANH = Transfer(
    output=np.tanh,
    slope=lambda z: np.cosh(np.clip(z, -300, 300)) ** -2,  # 1 - tanh² rounds to 0 from z = 19
    area=lambda z: z * np.tanh(z) - np.logaddexp(z, -z) + np.log(2),
    inverse=np.arctanh,
)
ATAN = Transfer(
    output=lambda z: 2 / np.pi * np.arctan(np.pi / 2 * z),
    slope=lambda z: 1 / (1 + (np.pi / 2 * z) ** 2),
    area=lambda z: 2 / np.pi**2 * np.log1p((np.pi / 2 * z) ** 2),
    inverse=lambda v: 2 / np.pi * np.tan(np.pi / 2 * v),
)
TRANSFERS = {"atan": ATAN, "tanh": TANH}


@dataclass(frozen=True, eq=False, kw_only=True)
class ContinuousModel:
    """The equations of one network. Methods take one vector of potentials u, or rows of them.

    Attributes:
        weights: T. Row ``i`` feeds unit ``i``.
        bias: I.
        gain: λ.
        transfer: g.
        resistance: R, everything that loads a unit's input; one for all, or one for each.
        capacitance: C, likewise.
    """

    weights: Reals
    bias: Reals
    gain: float
    transfer: Transfer = TANH
    resistance: float | Reals = 1.0
    capacitance: float | Reals = 1.0

    def outputs(self, potentials: Reals) -> Reals:
        """v."""
        return self.transfer.output(self.gain * potentials)

    def potentials(self, outputs: Reals) -> Reals:
        """The u that gives v."""
        return self.transfer.inverse(outputs) / self.gain

    def rates(self, potentials: Reals) -> Reals:
        """du/dt."""
        rates = self.outputs(potentials) @ self.weights.T
        rates += self.bias
        rates -= _divided(potentials, self.resistance)
        return _divided(rates, self.capacitance)

    def energy(self, potentials: Reals) -> Reals:
        """E = -½ vᵀTv - Iᵀv + Σ ∫g⁻¹/(λR), which never rises if T is symmetric."""
        outputs = self.outputs(potentials)
        stored = self.transfer.area(self.gain * potentials) / (self.gain * self.resistance)
        return np.sum(stored - outputs * (outputs @ self.weights.T / 2 + self.bias), axis=-1)

    def slopes(self, potentials: Reals) -> Reals:
        """dv/du."""
        return self.gain * self.transfer.slope(self.gain * potentials)

    def jacobian(self, potentials: Reals) -> Reals:
        """The derivative of `rates`."""
        coupling = self.weights * self.slopes(potentials)[..., None, :]
        np.einsum("...ii->...i", coupling)[...] -= 1 / self.resistance
        coupling /= np.reshape(self.capacitance, (-1, 1))
        return coupling

    @cached_property
    def symmetric(self) -> bool:
        """Whether T is, to rounding error. The energy then never rises."""
        return is_symmetric(self.weights)

    def holding(self, held: NDArray[np.bool_], potentials: Reals) -> Self:
        """The equations of the other units, while those ``held`` stay at their ``potentials``."""
        free = ~held
        return replace(
            self,
            weights=self.weights[np.ix_(free, free)],
            bias=(self.bias + self.weights @ (held * self.outputs(potentials)))[free],
            resistance=np.broadcast_to(self.resistance, free.shape)[free],
            capacitance=np.broadcast_to(self.capacitance, free.shape)[free],
        )

    def is_stable(self, potentials: Reals) -> bool:
        """Whether small disturbances die away at this one equilibrium."""
        # Scaled so, the Jacobian keeps its stability, and is symmetric if T is.
        roots = np.sqrt(self.slopes(potentials))
        scaled = roots[:, None] * self.weights * roots - np.eye(len(roots)) / self.resistance
        try:
            np.linalg.cholesky(-scaled - scaled.T)
        except np.linalg.LinAlgError:
            if self.symmetric:
                return False
            return bool(np.linalg.eigvals(self.jacobian(potentials)).real.max() < 0)
        return True

    def equilibrium_near(self, potentials: Reals) -> Reals | None:
        """The one that Newton's method finds from this one point, stable or not, if it does."""
        rates = self.rates(potentials)
        for _ in range(_NEWTON_STEPS):
            if not rates.any():
                return potentials
            try:
                step = np.linalg.solve(self.jacobian(potentials), rates).astype(float)
            except np.linalg.LinAlgError:
                break
            # Each step squares the error, so what is left is far below this.
            if self.distance(step, potentials) <= _NEWTON_DONE:
                return potentials - step
            # A whole step overshoots where an amplifier saturates.
            tries = potentials - _NEWTON_SHARES * step
            tried = self.rates(tries)
            better = np.linalg.norm(tried, axis=1) < np.linalg.norm(rates)
            if not better.any():
                break
            potentials, rates = tries[better.argmax()], tried[better.argmax()]
        return None

    def distance(self, change: Reals, potentials: Reals) -> Reals:
        """The largest ``change`` of a unit, relative to its u or, near zero, to 1/λ."""
        return (np.abs(change) / (np.abs(potentials) + 1 / self.gain)).max(axis=-1)

    def trajectory(self, start: ArrayLike, times: Reals, accuracy: float = ACCURACY) -> Reals:
        """The potentials at each of the rising ``times``, one row each, from ``start`` at 0.

        ``accuracy`` bounds each step's error, relative to u or, near zero, to 1/λ.
        """
        return integrate(*timeless(self.rates, self.jacobian), start, times, accuracy, self.gain)


def timeless(
    rates: Callable[[Reals], Reals], jacobian: Callable[[Reals], Reals]
) -> tuple[OfStateAndTime, OfStateAndTime]:
    """Equations that time does not enter, as `integrate` takes them."""
    return lambda state, _: rates(state), lambda state, _: jacobian(state)


def integrate(
    rates: OfStateAndTime,
    jacobian: OfStateAndTime,
    start: ArrayLike,
    times: Reals,
    accuracy: float,
    gain: float,
    since: float = 0,
) -> Reals:
    """The state at each of ``times``. Near zero, ``accuracy`` is relative to 1/``gain``."""
    from scipy.integrate import ODEintWarning, odeint

    # LSODA, since an amplifier that rests on its slope makes the equations stiff.
    with warnings.catch_warnings(action="error", category=ODEintWarning):
        return odeint(
            rates,
            start,
            np.append(since, times),
            Dfun=jacobian,
            rtol=accuracy,
            atol=accuracy / gain,
            mxstep=_MOST_STEPS,
        )[1:]


def _divided(values: Reals, divisor: float | Reals) -> Reals:
    """Spares a pass over a batch when the divisor is 1, as it mostly is."""
    return values if isinstance(divisor, float) and divisor == 1 else values / divisor


def is_symmetric(matrix: Reals) -> bool:
    """Whether it is, to rounding error."""
    return bool(np.abs(matrix - matrix.T).max() <= 1e-12 * np.abs(matrix).max())
