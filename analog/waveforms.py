"""A circuit's voltages over time, and what is read from them."""

from dataclasses import dataclass

import numpy as np

from hopfab.golden.continuous.model import ContinuousModel
from hopfab.golden.fixed import Reals
from hopfab.golden.graded.dynamics import REST, oscillates
from hopfab.golden.patterns import States

QUIET_SHARE = 0.25
"""The last part of a run, in which nothing may move if the circuit is to count as at rest."""
QUIET_DRIFT = 1e-3
"""The share of its swing by which a voltage at rest may still move."""

_SAMPLES = 512  # of the second half of a run that may oscillate


@dataclass(frozen=True, eq=False, kw_only=True)
class Waveforms:
    """One run. The voltages have a row for each time and a column for each unit."""

    seconds: Reals
    capacitor_volts: Reals
    output_volts: Reals

    def at_rest(self) -> bool:
        """Whether every voltage stood still for the last part of the run."""
        first = self.step_before(QUIET_SHARE * self.seconds[-1])
        return all(
            (np.ptp(volts[first:], axis=0) <= QUIET_DRIFT * _swing(volts)).all()
            for volts in (self.capacitor_volts, self.output_volts)
        )

    def has_arrived(self, model: ContinuousModel, potential_volts: float, tau: float) -> bool:
        """Whether graded units rest. Slowness is not enough, since a slow mode creeps a long way.

        The way still to go is the speed of the last time constant over the Jacobian. That takes
        no equilibrium from the model, so a circuit whose parts are a little off may rest too.
        """
        first = self.step_before(tau)
        late = self.capacitor_volts[first:] / potential_volts
        if model.distance(np.ptp(late, axis=0), late[-1]) > REST:
            return False
        rates = (late[-1] - late[0]) * tau / (self.seconds[-1] - self.seconds[first])
        try:
            way = np.linalg.solve(model.jacobian(late[-1]), rates)
        except np.linalg.LinAlgError:
            return False
        return bool(model.distance(way, late[-1]) <= REST)

    def step_before(self, seconds: float) -> int:
        """The last step that lies at least so long before the end, or else the first."""
        return max(int(np.searchsorted(self.seconds, self.seconds[-1] - seconds, "right")) - 1, 0)

    def oscillates(self, supply: float) -> bool:
        """Whether the outputs swing to and fro through the second half of the run."""
        moments = np.linspace(self.seconds[-1] / 2, self.seconds[-1], _SAMPLES)
        outputs = [np.interp(moments, self.seconds, volts) for volts in self.output_volts.T]
        return oscillates(np.transpose(outputs) / supply)

    def rails(self) -> States:
        """The rail that each output was last near, as a comparator with hysteresis reads it.

        So a unit whose field is zero, and whose output fades, stays as it was.
        """
        near = np.abs(self.output_volts) >= _swing(self.output_volts) / 4
        last = len(near) - 1 - near[::-1].argmax(axis=0)
        return np.where(self.output_volts[last, np.arange(len(last))] > 0, 1, -1).astype(np.int8)


def _swing(volts: Reals) -> Reals:
    return 2 * np.abs(volts).max(axis=0)
