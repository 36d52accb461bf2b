"""One anneal of a circuit against the golden model, which gets the same ramps and the same noise.

An anneal passes through choices so close that any error may tip one. So a run that leaves the
tolerance is judged again in short legs, each solved from ngspice's own voltages. A fault pushes all
the time, and breaks the tolerance within a leg. If no leg does, then errors within the tolerance
have changed the course, and the probe is undecided.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from hopfab.analog.waveforms import Waveforms
from hopfab.verification.analog.trajectory import NEIGHBOUR_ACCURACY, Comparison, Reference

_LEG_TAUS = 2  # in which a wrong current shows 86% of its effect


class AnnealReference(Reference):
    """The golden anneal for one probe."""

    def compare(self, run: Waveforms) -> Comparison:
        if off_curve := self._curve_difference(run):
            return Comparison(False, float(self._errors(run).max()), off_curve)
        whole = super().compare(run)
        if not (whole.difference or whole.undecided):
            return whole
        legs = self._in_legs(run)
        errors = np.abs(run.capacitor_volts - legs.capacitor_volts) / self._swing
        fault = self._capacitor_difference(run, legs, errors)
        return Comparison(not fault, float(errors.max()), fault)

    def _in_legs(self, run: Waveforms) -> Waveforms:
        """The run, with the capacitors where the model takes them from the start of each leg."""
        seconds, volts = run.seconds, run.capacitor_volts
        legs = seconds // (_LEG_TAUS * self._crossbar.scale.tau)
        starts = np.unique(legs, return_index=True)[1]
        wanted = [self.golden.capacitor_volts[:1]]
        for first, last in pairwise(np.union1d(starts, [len(seconds) - 1])):
            times, resume = seconds[first + 1 : last + 1], (seconds[first], volts[first])
            leg = self._crossbar.golden(self._start, times, NEIGHBOUR_ACCURACY, resume)
            wanted.append(leg.capacitor_volts)
        return replace(run, capacitor_volts=np.vstack(wanted))
