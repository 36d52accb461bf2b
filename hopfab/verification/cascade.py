"""One run of a feed-forward circuit against the golden cascade, and its label against one pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.layered.crossbar import LayeredCrossbar
from hopfab.analog.layered.texts import printable
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.errors import listing
from hopfab.golden.fixed import Reals
from hopfab.verification.trajectory import Comparison, Reference

SETTLED_TOLERANCE = 1e-4
"""Of its swing, for each capacitor at the end. Time steps add no error to a circuit at rest."""


class CascadeReference(Reference):
    """Every start leads to the same end, so no neighbours are solved.

    A row is undecided if its label changes when the outputs' capacitors are off by
    `SETTLED_TOLERANCE`. Its voltages are still held to both tolerances.
    """

    def __init__(
        self,
        crossbar: LayeredCrossbar,
        probe: NDArray[Any],
        seconds: Reals,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(crossbar, probe, seconds, rng, pairs=0)
        self._layered, network = crossbar, crossbar.network
        one_pass = network.run(network.scaling.encode(probe))[-network.outputs :]
        self._winner = int(network.classes(one_pass))

        rested = self.golden.capacitor_volts[-1]
        own = int(network.classes(self._scores(rested)))
        favoured = np.arange(crossbar.units) == crossbar.units - network.outputs + own
        nudge = SETTLED_TOLERANCE * self._swing * np.where(favoured, 1, -1)
        nudged = self._scores(np.array([rested - nudge, rested + nudge]))
        self._near_tie = bool((network.classes(nudged) != own).any())

    def compare(self, run: Waveforms) -> Comparison:
        found = super().compare(run)
        difference = found.difference or self._settled_difference(run.capacitor_volts[-1])
        return Comparison(self._near_tie, found.error, difference)

    def final_difference(self, output_volts: Reals) -> str | None:
        network = self._layered.network
        winner = int(network.classes(self._layered.scores(output_volts)))
        if network.labels and winner != self._winner and not self._near_tie:
            got, wanted = (listing([network.labels[place]]) for place in (winner, self._winner))
            return f"the circuit settles on the label {got}, and one pass gives {wanted}"
        return super().final_difference(output_volts)

    def printed_difference(self, printed: str) -> str | None:
        labels = self._layered.network.labels
        if labels and not self._near_tie:
            line = f"label: {printable(labels[self._winner])}".strip()
            if line not in map(str.strip, printed.splitlines()):
                return f"the deck does not print `{line}`, which one pass gives"
        return None

    def _settled_difference(self, volts: Reals) -> str | None:
        wanted = self.golden.capacitor_volts[-1]
        wrong = np.flatnonzero(np.abs(volts - wanted) > SETTLED_TOLERANCE * self._swing)
        if not len(wrong):
            return None
        return (
            f"the capacitor of unit {wrong[0]} settles at {volts[wrong[0]]:.6g} V in ngspice and "
            f"at {wanted[wrong[0]]:.6g} V in the golden model"
        )

    def _scores(self, capacitor_volts: Reals) -> Reals:
        crossbar = self._layered
        outputs = crossbar.model.outputs(capacitor_volts / crossbar.potential_volts)
        return crossbar.scores(outputs * crossbar.scale.supply)
