"""The two general systems of which Hopfield's circuit is a case, with functions of your own.

Each function takes an array whose last axis runs over the units, and acts on each entry alone; so
``lambda x: rates - x`` gives every unit a rate of its own.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.continuous.model import ACCURACY, is_symmetric
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.network.base import check_each, check_shapes

Function = Callable[[Reals], Reals]

_NUDGE = 1e-5  # of a central difference
_ROUNDING = 1e-9


class MichelLiPorod:
    """dx/dt = -H(x) (-T x + S(x) - I), for x in (-1, 1)ᴺ.

    Args:
        weights: T, symmetric.
        bias: I.
        s: Odd and increasing on (-1, 1), without bound at the ends. S applies it to each unit.
        h: H, symmetric and positive definite: a matrix, or a function of one state that gives
            one. Left out, the identity.
    """

    def __init__(
        self,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        s: Function,
        h: ArrayLike | Function | None = None,
    ) -> None:
        self.weights = _symmetric(weights, "T")
        units = len(self.weights)
        self.bias = np.zeros(units) if bias is None else np.array(bias, float)
        check_shapes(self.weights, self.bias)
        check_each(self.bias, np.isfinite(self.bias), "I must be finite")
        self.s = s
        self._h = np.eye(units) if h is None else h

        values = s(np.linspace(-0.999, 0.999, 201)[:, None].repeat(units, axis=1))
        if not (np.diff(values, axis=0) > 0).all():
            raise InputError("s must increase throughout (-1, 1)")
        if not np.allclose(values, -values[::-1]):
            raise InputError("s must be odd: s(-x) = -s(x)")
        self.h(np.zeros(units))

    def h(self, state: Reals) -> Reals:
        """H at one state."""
        matrix = _symmetric(self._h(state) if callable(self._h) else self._h, "H")
        if matrix.shape != self.weights.shape:
            raise InputError(f"H must have the shape {self.weights.shape}, not {matrix.shape}")
        if (least := np.linalg.eigvalsh(matrix)[0]) <= 0:
            raise InputError(
                f"H must be positive definite, but at {state} it has the eigenvalue {least:g}"
            )
        return matrix

    def gradient(self, states: ArrayLike) -> Reals:
        """The energy's, -T x + S(x) - I, which is zero at an equilibrium whatever H is."""
        states = self._inside(states)
        return self.s(states) - states @ self.weights - self.bias

    def hessian(self, state: ArrayLike) -> Reals:
        """J = diag(s') - T at one state. An equilibrium is stable if it is positive definite."""
        state = self._inside(state)
        nudge = _NUDGE * (1 - np.abs(state))
        return np.diag((self.s(state + nudge) - self.s(state - nudge)) / (2 * nudge)) - self.weights

    def rates(self, state: ArrayLike) -> Reals:
        """dx/dt at one state."""
        return -self.h(self._inside(state)) @ self.gradient(state)

    def energy(self, states: ArrayLike) -> Reals:
        """E = -½ xᵀTx + Σ ∫₀ˣ s - xᵀI, for one state or for rows of them."""
        x = self._inside(states)
        stored = _integral(lambda share: x * self.s(share * x))
        return np.sum(stored - x * (x @ self.weights / 2 + self.bias), axis=-1)

    def trajectory(self, start: ArrayLike, times: ArrayLike) -> Reals:
        """The states at each of the rising ``times``, one row each, from ``start`` at 0."""

        def rates(unbounded: Reals) -> Reals:
            if np.abs(state := np.tanh(unbounded)).max() == 1:
                raise InputError("The state reached ±1; s must grow fast enough to keep it inside")
            return self.rates(state) * np.cosh(unbounded) ** 2

        # In artanh x, no trial step can leave the cube.
        return np.tanh(_solution(rates, np.arctanh(self._inside(start)), times))

    def _inside(self, states: ArrayLike) -> Reals:
        states = _states(states, len(self.weights))
        check_each(states, np.abs(states) < 1, "A state must lie in (-1, 1)")
        return states


class CohenGrossberg:
    """dxᵢ/dt = aᵢ(xᵢ) [bᵢ(xᵢ) - Σⱼ cᵢⱼ dⱼ(xⱼ)].

    Args:
        a: Amplification, never negative where the system goes.
        b: Self-signal.
        c: The symmetric matrix of competition; a positive entry inhibits.
        d: Signal to the others, never decreasing where the system goes.
    """

    def __init__(self, *, a: Function, b: Function, c: ArrayLike, d: Function) -> None:
        self.a, self.b, self.c, self.d = a, b, _symmetric(c, "c"), d

    def rates(self, states: ArrayLike) -> Reals:
        """dx/dt, for one state or for rows of them."""
        x = _states(states, len(self.c))
        return self.a(x) * (self.b(x) - self.d(x) @ self.c)

    def energy(self, states: ArrayLike) -> Reals:
        """V = -Σ ∫₀ˣ b d' + ½ dᵀc d, for one state or for rows of them."""
        x = _states(states, len(self.c))
        own = _integral(lambda share: self.b(share * x) * self._stretch(share * x) / share)
        return np.sum(self.d(x) * (self.d(x) @ self.c) / 2 - own, axis=-1)

    def trajectory(self, start: ArrayLike, times: ArrayLike) -> Reals:
        """The states at each of the rising ``times``, one row each, from ``start`` at 0."""
        start = _states(start, len(self.c))
        self._check_admissible(start)
        states = _solution(self.rates, start, times)
        self._check_admissible(states)
        return states

    def _stretch(self, x: Reals) -> Reals:
        """x d'(x), found without asking for d on the other side of zero."""
        return (self.d(x * (1 + _NUDGE)) - self.d(x * (1 - _NUDGE))) / (2 * _NUDGE)

    def _check_admissible(self, x: Reals) -> None:
        for good, demand in (
            (self.a(x) >= -_ROUNDING, "a must not be negative"),
            (self._stretch(x) * np.sign(x) >= -_ROUNDING, "d must not decrease"),
        ):
            if len(bad := np.argwhere(~np.broadcast_to(good, x.shape))):
                raise InputError(f"{demand}, but fails that at x[{bad[0, -1]}] = {x[*bad[0]]:g}")


def _symmetric(matrix: ArrayLike, name: str) -> Reals:
    matrix = np.array(matrix, float)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"{name} must be a square matrix, not of the shape {matrix.shape}")
    check_each(matrix, np.isfinite(matrix), f"{name} must be finite")
    if not is_symmetric(matrix):
        raise InputError(f"{name} must be symmetric, or the system has no energy")
    return matrix


def _states(states: ArrayLike, units: int) -> Reals:
    states = np.asarray(states, float)
    if states.shape[-1:] != (units,):
        raise InputError(f"A state has {units} values, not the shape {states.shape}")
    check_each(states, np.isfinite(states), "A state must be finite")
    return states


def _integral(integrand: Callable[[float], Reals]) -> Reals:
    """From 0 to 1."""
    from scipy.integrate import quad_vec

    return quad_vec(integrand, 0, 1, epsabs=ACCURACY, epsrel=ACCURACY, norm="max", limit=200)[0]


def _solution(rates: Function, start: Reals, times: ArrayLike) -> Reals:
    from scipy.integrate import solve_ivp

    times = np.asarray(times, float)
    if start.ndim != 1:
        raise InputError(f"A trajectory starts from one state, not from the shape {start.shape}")
    rising = times.ndim == 1 and times.size and times[0] >= 0 and (np.diff(times) > 0).all()
    if not rising or not 0 < times[-1] < np.inf:
        raise InputError("The times must be a list that rises, from 0 or later")

    def finite_rates(time: float, state: Reals) -> Reals:
        if not np.isfinite(result := rates(state)).all():
            raise InputError(f"The rates are not finite at time {time:g}")
        return result

    with np.errstate(over="ignore"):
        solution = solve_ivp(
            finite_rates, (0, times[-1]), start, "LSODA", times, rtol=ACCURACY, atol=ACCURACY**1.5
        )
    if not solution.success:
        raise InputError(f"The system cannot be followed to time {times[-1]:g}: {solution.message}")
    return solution.y.T
