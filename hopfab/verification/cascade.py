"""One run of a feed-forward circuit against the golden cascade, and its label against one pass."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.layered.crossbar import LayeredCrossbar
from hopfab.analog.layered.texts import printable
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.errors import listing
from hopfab.golden.fixed import Reals
from hopfab.golden.layered.dynamics import recall
from hopfab.verification.trajectory import Comparison, Reference


class CascadeReference(Reference):
    """Every start leads to the same end, so no neighbours are solved.

    A row is undecided if its label changes when the outputs' capacitors are off by the tolerance.
    It is still held to the tolerance throughout.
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
        self._winner = int(network.classes(recall(network, probe[None]).states)[0])

        rested = self.golden.capacitor_volts[-1]
        own = int(network.classes(self._scores(rested)))
        favoured = np.arange(crossbar.units) == crossbar.units - network.outputs + own
        nudge = self._tolerance * self._swing * np.where(favoured, 1, -1)
        nudged = self._scores(np.array([rested - nudge, rested + nudge]))
        self._near_tie = bool((network.classes(nudged) != own).any())

    def compare(self, run: Waveforms) -> Comparison:
        return replace(super().compare(run), undecided=self._near_tie)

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

    def _scores(self, capacitor_volts: Reals) -> Reals:
        crossbar = self._layered
        outputs = crossbar.model.outputs(capacitor_volts / crossbar.potential_volts)
        return crossbar.scores(outputs * crossbar.scale.supply)
