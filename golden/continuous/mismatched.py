"""The continuous network as it comes out of a factory, with no two units alike.

C du/dt = T v - u/R + X u + I,    v = g(λk(u + o))
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.continuous.lagging import LaggingModel
from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals

_PROMPT = 0.1  # the longest lag, in time constants, that counts as catching up
_FLOOR = 0.7  # of an input at rest; the rest is room for the other outputs to droop


@dataclass(frozen=True, eq=False, kw_only=True)
class MismatchedModel(ContinuousModel):
    """T is asymmetric as a rule, so `energy` says nothing of it.

    Attributes:
        gain_ratios: k, each amplifier's gain over λ.
        offsets: o, added to each amplifier's input.
        crosstalk: X, the conductances by which wires join one unit's input to another's.
    """

    gain_ratios: Reals
    offsets: Reals
    crosstalk: Reals | None = None

    def outputs(self, potentials: Reals) -> Reals:
        return super().outputs(self.gain_ratios * (potentials + self.offsets))

    def potentials(self, outputs: Reals) -> Reals:
        return super().potentials(outputs) / self.gain_ratios - self.offsets

    def slopes(self, potentials: Reals) -> Reals:
        return self.gain_ratios * super().slopes(self.gain_ratios * (potentials + self.offsets))

    def rates(self, potentials: Reals) -> Reals:
        rates = super().rates(potentials)
        if self.crosstalk is not None:
            rates += potentials @ self.crosstalk.T / self.capacitance
        return rates

    def jacobian(self, potentials: Reals) -> Reals:
        jacobian = super().jacobian(potentials)
        if self.crosstalk is not None:
            jacobian += self.crosstalk / np.reshape(self.capacitance, (-1, 1))
        return jacobian

    def is_stable(self, potentials: Reals) -> bool:
        if self.crosstalk is None:
            return super().is_stable(potentials)
        return bool(np.linalg.eigvals(self.jacobian(potentials)).real.max() < 0)

    def targets(self, outputs: Reals) -> Reals:
        """The inputs u + o that the amplifiers would come to, if the outputs stayed as they are."""
        return (outputs @ self.weights.T + self.bias) * self.resistance + self.offsets

    def traps(
        self, states: Reals, starts: Reals, reach: float, real: LaggingModel | None = None
    ) -> NDArray[np.bool_]:
        """For each state in ±1, whether its start is sure to settle with outputs within ``reach``.

        Give each amplifier's input a floor, on its state's side. Above the floors the outputs
        droop little, and so the fields lose little. If they still point inwards, no floor is ever
        crossed; and if the loop gain there is below 1, everything comes to rest. With ``real``
        amplifiers, the argument needs them to catch up before a capacitor has moved far.
        """
        targets = states * self.targets(states)
        floors = np.minimum(_FLOOR * targets, states * (starts + self.offsets))
        if real is None:
            edges, sizes = states * floors - self.offsets, np.abs(self.weights).T
            droops, slopes = 1 - states * self.outputs(edges), self.slopes(edges)
        elif real.curves.lags.max() <= _PROMPT:
            droops, slopes = real.worst_beyond(floors)
            sizes = np.add(*np.vsplit(real.feeds.T, 2))
        else:
            return np.zeros(len(states), np.bool_)
        losses, loops = droops @ sizes, slopes @ sizes
        if self.crosstalk is not None:
            # No potential outgrows both its start and what its own sources can give.
            cross = self.crosstalk.sum(axis=1)
            most = (sizes.sum(axis=0) + np.abs(self.bias)) / (1 / self.resistance - cross)
            losses, loops = losses + cross * max(most.max(), np.abs(starts).max()), loops + cross
        inwards = targets - losses * self.resistance > floors
        sure = inwards & (droops <= reach) & (loops * self.resistance < 1)
        return np.logical_and.reduce(sure, axis=1)
