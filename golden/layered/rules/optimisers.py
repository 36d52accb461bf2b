"""From a gradient to a change of the weights."""

import math

import numpy as np

from hopfab.golden.network.base import Array

_MEMORY = 0.99  # of Adam's mean square


class Momentum:
    """Δw ← -ε ∂E/∂w + α Δw"""

    def __init__(self, rates: Array, momentum: float) -> None:
        self._rates, self._momentum, self._change = rates, momentum, np.zeros_like(rates)

    def change(self, gradient: Array, share: float) -> Array:
        """What to add to the parameters, at this ``share`` of the full rate."""
        self._change *= self._momentum
        self._change -= share * self._rates * gradient
        return self._change


class Adam:
    """Kingma and Ba's: the gradient's running mean, over its running root mean square."""

    def __init__(self, rates: Array, momentum: float) -> None:
        self._rates, self._momentum, self._updates = rates, momentum, 0
        self._sum, self._squares = np.zeros_like(rates), np.zeros_like(rates)

    def change(self, gradient: Array, share: float) -> Array:
        self._updates += 1
        self._sum *= self._momentum
        self._sum += gradient + 1e-20  # which keeps it from the slow, subnormal numbers
        self._squares *= _MEMORY
        self._squares += gradient * gradient + 1e-14
        share *= (1 - self._momentum) / (1 - self._momentum**self._updates)
        share *= math.sqrt((1 - _MEMORY**self._updates) / (1 - _MEMORY))
        return np.asarray(-share * self._rates * self._sum / np.sqrt(self._squares))
