"""The continuous network while its gain rises and its noise fades.

du/dt = T v - u + I + a(t) n(t + t₀),    v = g(λ r(t) u)

Each unit's n is a sum of sines at frequencies of its own. That is smooth, so a simulator takes long
steps, and any two solvers can be given exactly the same. A run's seed chooses t₀.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hopfab.golden.continuous.model import ACCURACY, ContinuousModel, integrate
from hopfab.golden.fixed import Reals

EPOCHS = 1e5
"""t₀ for a seed of 1, in time constants."""

# Gains and noise are measured against T's top eigenvalue: below a gain of its inverse, the energy
# has only one minimum, whatever the biases.
_FIRST_GAIN, _FROZEN_GAIN = 0.9, 10.0
_NOISE = 0.25
_COOLING_TAUS, _QUENCH_TAUS = 80, 6
_CORNERS = 9  # of the straight pieces that stand for a geometric rise
_TONES = 2
_SLOWEST, _FASTEST = 0.25, 1.0  # radians a time constant; a capacitor would smooth faster ones away


@dataclass(frozen=True, eq=False, kw_only=True)
class Anneal:
    """A model with R = C = 1, and the ramps that lead to it. They are straight between corners.

    Attributes:
        model: The equations once the ramps have ended.
        corners: Their times.
        gains: r at each, which ends at 1.
        noises: a at each, which falls from 1 to 0.
        amplitude: Of each sine in n.
        frequencies: Of the sines, in radians a time constant: a row for each unit.
    """

    model: ContinuousModel
    corners: Reals
    gains: Reals
    noises: Reals
    amplitude: float
    frequencies: Reals

    @classmethod
    def of(cls, model: ContinuousModel) -> Self:
        """The schedule for a model whose weights are whole numbers, apart from the diagonal."""
        couplings = model.weights - np.diag(model.weights.diagonal())
        top = float(f"{max(np.linalg.eigvalsh(couplings)[-1], 1):.4g}")  # the same on any BLAS
        cooling = np.linspace(0, _COOLING_TAUS, _CORNERS)
        gains = np.geomspace(_FIRST_GAIN, _FROZEN_GAIN, _CORNERS) / (top * model.gain)
        tones = np.random.default_rng(0).uniform(_SLOWEST, _FASTEST, (len(couplings), _TONES))
        return cls(
            model=model,
            corners=np.append(cooling, _COOLING_TAUS + _QUENCH_TAUS),
            gains=np.append(gains.clip(max=1), 1),
            noises=np.append(1 - cooling / _COOLING_TAUS, 0),
            amplitude=_NOISE * top,
            frequencies=tones.round(5),  # so that a netlist holds them exactly
        )

    def outputs(self, potentials: Reals, times: Reals) -> Reals:
        """v, for a row of potentials at each time."""
        return self.model.outputs(np.interp(times, self.corners, self.gains)[:, None] * potentials)

    def trajectory(
        self, start: Reals, times: Reals, seed: float, accuracy: float = ACCURACY, since: float = 0
    ) -> Reals:
        """The potentials at each of ``times``, from ``start`` at the time ``since``."""
        model, epoch = self.model, EPOCHS * seed
        phases = (self.frequencies * epoch) % (2 * np.pi)

        def rates(potentials: Reals, time: float) -> Reals:
            gain = np.interp(time, self.corners, self.gains)
            level = self.amplitude * np.interp(time, self.corners, self.noises)
            noise = level * np.sin(self.frequencies * time + phases).sum(axis=1)
            fields = model.weights @ model.outputs(gain * potentials) + model.bias
            return fields + noise - potentials

        def jacobian(potentials: Reals, time: float) -> Reals:
            gain = np.interp(time, self.corners, self.gains)
            return model.weights * (gain * model.slopes(gain * potentials)) - np.eye(len(start))

        return integrate(rates, jacobian, start, times, accuracy, model.gain * self.gains[0], since)
