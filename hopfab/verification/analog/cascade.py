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
from hopfab.verification.analog.trajectory import Comparison, Reference


class CascadeReference(Reference):
    """Every start leads to the same end, so no neighbours are solved.

    A row is undecided if the gap between its best scores is within the error that the run has on
    them. That error is measured against the model, so a model that is not one pass still fails.
    Its voltages are held to the tolerance either way.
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
        self._one_pass = network.run(network.scaling.encode(probe))[-network.outputs :]
        self._winner = int(network.classes(self._one_pass))

    def compare(self, run: Waveforms) -> Comparison:
        return replace(super().compare(run), undecided=self._near_tie(run.output_volts[-1]))

    def final_difference(self, output_volts: Reals) -> str | None:
        network = self._layered.network
        winner = int(network.classes(self._layered.scores(output_volts)))
        if network.labels and winner != self._winner and not self._near_tie(output_volts):
            got, wanted = (listing([network.labels[place]]) for place in (winner, self._winner))
            return f"the circuit settles on the label {got}, and one pass gives {wanted}"
        return super().final_difference(output_volts)

    def printed_difference(self, printed: str, output_volts: Reals) -> str | None:
        labels = self._layered.network.labels
        if labels and not self._near_tie(output_volts):
            line = f"label: {printable(labels[self._winner])}".strip()
            if line not in map(str.strip, printed.splitlines()):
                return f"the deck does not print `{line}`, which one pass gives"
        return None

    def _near_tie(self, output_volts: Reals) -> bool:
        """Whether errors of the size that these outputs have could change the label."""
        crossbar = self._layered
        errors = crossbar.scores(output_volts) - crossbar.scores(self.golden.output_volts[-1])
        nudge = np.abs(errors) * np.where(np.arange(len(errors)) == self._winner, 1, -1)
        nudged = self._one_pass + np.array([nudge, -nudge])
        return bool((crossbar.network.classes(nudged) != self._winner).any())
