"""The feed-forward circuit. Its values and its texts are in `hopfab.analog.layered`."""

from typing import ClassVar

import numpy as np

from hopfab.analog.cards import input_pins, number
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.kinds.base import STEP_ERROR, Kind, Probe
from hopfab.analog.kinds.sizing import sized
from hopfab.analog.layered import texts
from hopfab.analog.layered.crossbar import LAYER_TAUS, LayeredCrossbar
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.golden.continuous.feedforward import FeedForwardModel
from hopfab.golden.network import LayeredNetwork

_SMALL_SIGNAL = 1 / 32  # of the most that a layer's resistors can give


class Layered(Kind[LayeredNetwork]):
    """A probe is a raw row on the input pins, and the answer is a label."""

    holder: ClassVar[str] = "each Vin card has a raw value first"

    crossbar: LayeredCrossbar

    @staticmethod
    def design(network: LayeredNetwork, scale: Scale, neuron: Neuron) -> Crossbar:
        model = FeedForwardModel.of(network)
        return sized(
            LayeredCrossbar,
            model,
            np.hstack([model.weights, model.input_weights]),
            np.array([_SMALL_SIGNAL]),
            scale,
            kind=network.kind,
            limit_taus=2 * LAYER_TAUS * len(network.layers),
            step_error=STEP_ERROR,
            network=network,
        )

    @staticmethod
    def example(network: LayeredNetwork, rng: np.random.Generator) -> tuple[Probe, str]:
        if len(network.test_rows):
            return network.test_rows[0], "the first test row"
        return network.scaling.random_rows(1, rng)[0], "a random row"

    def header_words(self) -> dict[str, str]:
        return texts.header_words(self.crossbar)

    def probe_cards(self, probe: Probe) -> str:
        return texts.input_cards(self.crossbar, probe)

    def answer(self, width: int) -> str:
        return texts.answer(self.crossbar)

    def driven_pins(self) -> list[str]:
        return input_pins(self.crossbar.inputs)

    def probe_sources(self, probe: Probe | None = None) -> dict[str, str]:
        crossbar = self.crossbar
        volts = np.zeros(crossbar.inputs) if probe is None else crossbar.input_volts(probe)
        return dict(zip(self.driven_pins(), map(number, volts), strict=True))

    def first_step_taus(self, least: float) -> float:
        """From empty capacitors, an amplifier of high gain switches at once."""
        return max(100 * self.crossbar.step_error, least)
