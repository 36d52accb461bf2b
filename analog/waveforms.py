"""A circuit's voltages over time, and what is read from them."""

from dataclasses import dataclass

import numpy as np

from hopfab.golden.fixed import Reals
from hopfab.golden.patterns import States

QUIET_SHARE = 0.25
"""The last part of a run, in which nothing may move if the circuit is to count as at rest."""
QUIET_DRIFT = 1e-3
"""The share of its swing by which a voltage at rest may still move."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Waveforms:
    """One run. The voltages have a row for each time and a column for each unit."""

    seconds: Reals
    capacitor_volts: Reals
    output_volts: Reals

    @property
    def capacitor_swing(self) -> Reals:
        """For each capacitor, the span between plus and minus the most that it reaches."""
        return _swing(self.capacitor_volts)

    def at_rest(self) -> bool:
        """Whether every voltage stood still for the last part of the run."""
        first = np.searchsorted(self.seconds, (1 - QUIET_SHARE) * self.seconds[-1], "right") - 1
        return all(
            (np.ptp(volts[first:], axis=0) <= QUIET_DRIFT * _swing(volts)).all()
            for volts in (self.capacitor_volts, self.output_volts)
        )

    def state(self) -> States:
        """The rail that each output was last near, as a comparator with hysteresis reads it.

        So a unit whose field is zero, and whose output fades, stays as it was.
        """
        near = np.abs(self.output_volts) >= _swing(self.output_volts) / 4
        last = len(near) - 1 - near[::-1].argmax(axis=0)
        return np.where(self.output_volts[last, np.arange(len(last))] > 0, 1, -1).astype(np.int8)


def _swing(volts: Reals) -> Reals:
    return 2 * np.abs(volts).max(axis=0)
