"""Hopfield's continuous network with measured amplifiers: two curves behind one pole.

    du/dt = T⁺ p(w) + T⁻ n(w) - u + I,    lag × dw/dt = u - w

T⁺ and T⁻ are the magnitudes of the positive and the negative weights, p is the true output and n
the inverted one. Time is in units of RC. With n = -p and no lag, this is `ContinuousModel`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.continuous.model import ACCURACY, integrate
from hopfab.golden.fixed import Reals

_TABLE_ACCURACY = 1e-6  # any finer would only trace the corners between the curves' points
_LEAST_LAG = 1e-5


@dataclass(frozen=True, eq=False, kw_only=True)
class LaggingModel:
    """The equations of one network.

    Attributes:
        weights: T. Row ``i`` feeds unit ``i``.
        bias: I.
        inputs: The rising w at which the curves are known.
        curves: p and n at those, as two rows, under the mean load of an output.
        sags: What each further such load adds to them.
        excess: How many further loads each true output has, and each inverted one: two rows.
        lag: The time constant of the pole.
    """

    weights: Reals
    bias: Reals
    inputs: Reals
    curves: Reals
    sags: Reals
    excess: Reals
    lag: float

    def outputs(self, potentials: Reals) -> Reals:
        """The true outputs, once they have caught up with these ``potentials``."""
        return self._side(0, potentials)

    def rates(self, state: Reals) -> Reals:
        """The derivative of u and then w, in one vector."""
        potentials, lagged = state.reshape(2, -1)
        outputs = np.concatenate([self._side(side, lagged) for side in (0, 1)])
        fields = self._magnitudes @ outputs + self.bias
        return np.concatenate([fields - potentials, self._pole * (potentials - lagged)])

    def jacobian(self, state: Reals) -> Reals:
        """The derivative of `rates`, with the slopes of the mean load."""
        lagged, one = state.reshape(2, -1)[1], np.eye(len(self.bias))
        slopes = np.concatenate([np.interp(lagged, self.inputs, slope) for slope in self._slopes])
        true, inverted = np.hsplit(self._magnitudes * slopes, 2)
        return np.block([[-one, true + inverted], [self._pole * one, -self._pole * one]])

    def is_stable(self, potentials: Reals) -> bool:
        """Whether small disturbances die away at this one equilibrium."""
        jacobian, units = self.jacobian(np.tile(potentials, 2)), len(potentials)
        # With a loop gain under 1, as when every amplifier is at a rail, no lag can upset it.
        if np.abs(jacobian[:units, units:]).sum(axis=1).max() < 1:
            return True
        return bool(np.linalg.eigvals(jacobian).real.max() < 0)

    def trajectory(self, start: ArrayLike, times: Reals, accuracy: float = ACCURACY) -> Reals:
        """The potentials at each of the rising ``times``, from ``start`` and w = 0 at time 0."""
        state = np.concatenate([start, np.zeros_like(self.bias)])
        accuracy, gain = max(accuracy, _TABLE_ACCURACY), self._slopes[0].max()
        states = integrate(self.rates, self.jacobian, state, times, accuracy, gain)
        return states[:, : len(self.bias)]

    def _side(self, side: int, lagged: Reals) -> Reals:
        """p or n, each under its own load."""
        sag = self.excess[side] * np.interp(lagged, self.inputs, self.sags[side])
        return np.interp(lagged, self.inputs, self.curves[side]) + sag

    @property
    def _pole(self) -> float:
        return 1 / max(self.lag, _LEAST_LAG)

    @cached_property
    def _magnitudes(self) -> Reals:
        return np.hstack([self.weights.clip(min=0), (-self.weights).clip(min=0)])

    @cached_property
    def _slopes(self) -> Reals:
        return np.gradient(self.curves, self.inputs, axis=1)
