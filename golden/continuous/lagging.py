"""Hopfield's continuous network with measured amplifiers: two curves behind one pole.

    du/dt = M y + L u + I,    lag(w) × dw/dt = k (u + o) - w

y is every true output and then every inverted one, and M holds the conductances from those. An
output is its curve at w, less what its own resistance drops, and w is held back where the output
would pass its slew rate. Time is in units of RC. With mirrored curves, no resistance and no lag,
this is `ContinuousModel`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.continuous.model import ACCURACY, integrate, timeless
from hopfab.golden.fixed import Reals

_TABLE_ACCURACY = 1e-4  # any finer would only trace the corners between the curves' points
_LEAST_LAG = 1e-4


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves:
    """One amplifier, under a given load to ground.

    Attributes:
        inputs: The rising w at which the rest is known.
        outputs: The true and the inverted output, as two rows.
        resistances: Of those two outputs, with the load beside them.
        lags: The time constant of the pole. It is shorter at a rail than on the slope.
        slew: The fastest that an output can move.
        load: The conductance that they were taken under.
    """

    inputs: Reals
    outputs: Reals
    resistances: Reals
    lags: Reals
    slew: float
    load: float

    @cached_property
    def slopes(self) -> Reals:
        return np.gradient(self.outputs, self.inputs, axis=1)

    def at(self, table: Reals, inputs: Reals) -> Reals:
        """Both rows of a table, one after the other along the last axis."""
        return np.concatenate([np.interp(inputs, self.inputs, row) for row in table], axis=-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class LaggingModel:
    """The equations of one network.

    Attributes:
        feeds: M, none of it negative. Row ``i`` feeds unit ``i``.
        leaks: L: minus each capacitor's load on the diagonal, and any crosstalk beside it.
        bias: I.
        curves: Every unit's amplifier.
        rail: The potential u of a capacitor that is at the rail, where y is 1.
        gain_ratios: k.
        offsets: o.
    """

    feeds: Reals
    leaks: Reals
    bias: Reals
    curves: Curves
    rail: float
    gain_ratios: Reals | float = 1.0
    offsets: Reals | float = 0.0

    def outputs(self, potentials: Reals) -> Reals:
        """The true outputs, once they have caught up with these ``potentials``."""
        return self._both(potentials, self._inputs(potentials))[..., : len(self.bias)]

    def rates(self, state: Reals) -> Reals:
        """The derivative of u and then w, in one vector."""
        potentials, lagged = state.reshape(2, -1)
        charging = self.feeds @ self._both(potentials, lagged) + self.leaks @ potentials + self.bias
        following = self._poles(lagged) * (self._inputs(potentials) - lagged)
        slopes = np.interp(lagged, self.curves.inputs, self.curves.slopes[0])
        following /= np.hypot(1, following * slopes / self.curves.slew)
        return np.concatenate([charging, following])

    def jacobian(self, state: Reals) -> Reals:
        """The derivative of `rates` where w has caught up, with the slopes of the given load."""
        lagged = state.reshape(2, -1)[1]
        true, inverted = np.hsplit(self.feeds * self.curves.at(self.curves.slopes, lagged), 2)
        poles = np.diag(self._poles(lagged))
        return np.block([[self.leaks, true + inverted], [poles * self.gain_ratios, -poles]])

    def is_stable(self, potentials: Reals) -> bool:
        """Whether small disturbances die away at this one equilibrium."""
        jacobian = self.jacobian(np.append(potentials, self._inputs(potentials)))
        # With a loop gain under 1, as when every amplifier is at a rail, no lag can upset it.
        loops = np.abs(np.hsplit(jacobian[: len(potentials)], 2)[1] * self.gain_ratios).sum(axis=1)
        if (loops < -self.leaks.sum(axis=1)).all():
            return True
        return bool(np.linalg.eigvals(jacobian).real.max() < 0)

    def trajectory(self, start: ArrayLike, times: Reals, accuracy: float = ACCURACY) -> Reals:
        """The potentials at each of the rising ``times``, from ``start`` and w = 0 at time 0."""
        state = np.concatenate([start, np.zeros_like(self.bias)])
        accuracy, gain = max(accuracy, _TABLE_ACCURACY), self.curves.slopes[0].max()
        states = integrate(*timeless(self.rates, self.jacobian), state, times, accuracy, gain)
        return states[:, : len(self.bias)]

    def worst_beyond(self, floors: Reals) -> tuple[Reals, Reals]:
        """The most droop and the steepest slope of either output, once |u + o| passes a floor."""
        sizes, droops, slopes = self._envelope
        inputs = self.gain_ratios * floors
        return np.interp(inputs, sizes, droops), self.gain_ratios * np.interp(inputs, sizes, slopes)

    def _inputs(self, potentials: Reals) -> Reals:
        return self.gain_ratios * (potentials + self.offsets)

    def _both(self, potentials: Reals, lagged: Reals) -> Reals:
        """y: each output is a source behind its resistance, loaded by the capacitors it feeds."""
        curves = self.curves
        resistances = curves.at(curves.resistances, lagged)
        sources = curves.at(curves.outputs, lagged)
        sources += resistances * (potentials @ self.feeds) / self.rail
        return sources / (1 + resistances * self._excess_loads)

    def _poles(self, lagged: Reals) -> Reals:
        return 1 / np.interp(lagged, self.curves.inputs, self.curves.lags).clip(min=_LEAST_LAG)

    @cached_property
    def _excess_loads(self) -> Reals:
        return self.feeds.sum(axis=0) - self.curves.load

    @cached_property
    def _envelope(self) -> tuple[Reals, Reals, Reals]:
        """Rising |w|, and the worst from each on, with every capacitor at the far rail."""
        curves, load = self.curves, self.feeds.sum(axis=0).max()
        reached = curves.outputs * np.sign(curves.inputs) * [[1], [-1]]
        droops = 1 - reached + 2 * load * curves.resistances
        inward = np.argsort(-np.abs(curves.inputs))
        droops, slopes = (
            np.maximum.accumulate(table.max(axis=0)[inward])[::-1]
            for table in (droops, np.abs(curves.slopes))
        )
        return np.abs(curves.inputs[inward[::-1]]), droops, slopes
