"""The circuit of graded units, whose outputs are their values."""

import numpy as np

from hopfab.analog.cards import CURVES, number
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.kinds.base import (
    FIRST_STEP_TAUS,
    STEP_ERROR,
    Kind,
    Probe,
    charges,
    hopfield_words,
    state_in_rows,
)
from hopfab.analog.kinds.binary import UNITS_TO_A_WRONG_ONE, noisy_pattern
from hopfab.analog.kinds.sizing import sized
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.golden.network import GradedNetwork

_LIMIT_TAUS = 256
_LAPPING_STEP_ERROR = 3e-6  # units that may oscillate gather error in phase, lap by lap
# The smallest output that counts as a signal, and the largest that a capacitor must present
# without passing the rails.
_RANGE = np.array([0.1, 0.95])
_FADED = 0.9  # of a real pattern, in the probe that ships
_SHOW_OUTPUT = """\
  let output = volts[last] / {supply}
  echo -n "$&output \""""


class Graded(Kind[GradedNetwork]):
    """A probe is a row of outputs, and stands in the deck as such."""

    @staticmethod
    def design(network: GradedNetwork, scale: Scale, neuron: Neuron) -> Crossbar:
        model = network.model
        return sized(
            Crossbar,
            model,
            model.weights,
            model.potentials(_RANGE),
            scale,
            kind=network.kind,
            limit_taus=_LIMIT_TAUS,
            step_error=STEP_ERROR if model.symmetric else _LAPPING_STEP_ERROR,
        )

    @staticmethod
    def example(network: GradedNetwork, rng: np.random.Generator) -> tuple[Probe, str]:
        if not len(network.patterns):
            return rng.uniform(-_FADED, _FADED, network.units).round(3), "a random state"
        if network.level and network.units >= UNITS_TO_A_WRONG_ONE:
            return noisy_pattern(network, rng)
        row = int(np.argmax(network.holds))
        about = f"pattern {network.names[row]} times {_FADED}"
        return (_FADED * network.patterns[row]).round(6), about

    def header_words(self) -> dict[str, str]:
        return hopfield_words(
            f"for an output x in (-1, 1), to {self._charge()} V",
            f"is its value in (-1, 1) times {self.crossbar.scale.supply:g} V",
        )

    def probe_cards(self, probe: Probe) -> str:
        function = f".func charge(x) {{{self._charge()}}}\n"
        return function + charges(f"{{charge({output!r})}}" for output in probe.tolist())

    def answer(self, width: int) -> str:
        show = _SHOW_OUTPUT.format(supply=number(self.crossbar.scale.supply))
        return state_in_rows(self.crossbar.units, show, width)

    def first_step_taus(self, least: float) -> float:
        """Amplifiers start on their slopes, where a mode may be far faster than τ."""
        model = self.crossbar.model
        fastest = 1 + model.gain * float(np.abs(model.weights).sum(axis=1).max())
        return min(FIRST_STEP_TAUS, max(1 / fastest, least))

    def _charge(self) -> str:
        """The voltage on a capacitor that gives the output ``x``, as a share of the supply."""
        _, stretch, inverse = CURVES[self.crossbar.model.transfer]
        volts = self.crossbar.scale.supply / self.crossbar.gain / stretch
        return f"{number(volts)}*{inverse}({number(stretch)}*x)"
