"""The circuit of threshold units: amplifiers whose outputs end near a rail."""

from dataclasses import replace

import numpy as np

from hopfab.analog.cards import number
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.kinds.base import STEP_ERROR, Kind, Probe, charges, hopfield_words, state_in_rows
from hopfab.analog.kinds.sizing import sized
from hopfab.analog.neurons import Neuron, cmos, opamp
from hopfab.analog.neurons.measuring import measure
from hopfab.analog.scale import Scale
from hopfab.analog.tuning import continuous_model, probe_levels
from hopfab.golden.network import BinaryNetwork, GradedNetwork
from hopfab.golden.patterns import corrupt, random_states

UNITS_TO_A_WRONG_ONE = 20
"""In the probe that ships."""

_LIMIT_TAUS = 64
_SHOW_BIT = """\
  if volts[last] > 0
    echo -n 1
  else
    echo -n 0
  end"""


class Binary(Kind[BinaryNetwork]):
    """A probe is a charge of either sign, and a state is the rail that each output is near."""

    @staticmethod
    def design(network: BinaryNetwork, scale: Scale, neuron: Neuron) -> Crossbar:
        model = continuous_model(network)
        ideal = sized(
            Crossbar,
            model,
            model.weights,
            probe_levels(model),
            scale,
            precharged=True,
            kind=network.kind,
            limit_taus=_LIMIT_TAUS,
            step_error=STEP_ERROR,
        )
        return ideal if neuron.ideal else _around(ideal, neuron)

    @staticmethod
    def example(network: BinaryNetwork, rng: np.random.Generator) -> tuple[Probe, str]:
        if not len(network.patterns):
            return random_states(rng, 1, network.units)[0], "a random state"
        return noisy_pattern(network, rng)

    def header_words(self) -> dict[str, str]:
        supply, units = self.crossbar.scale.supply, self.crossbar.units
        volts = self.crossbar.precharge(np.ones(units))
        return hopfield_words(
            "positive for +1, negative for -1, "
            f"from {volts[0]:.4g} V on cap0 to {volts[-1]:.4g} V on cap{units - 1}",
            f"ends near +{supply:g} V or -{supply:g} V",
        )

    def probe_cards(self, probe: Probe) -> str:
        return charges(map(number, self.crossbar.precharge(probe)))

    def answer(self, width: int) -> str:
        return state_in_rows(self.crossbar.units, _SHOW_BIT, width)


def noisy_pattern(
    network: BinaryNetwork | GradedNetwork, rng: np.random.Generator
) -> tuple[Probe, str]:
    """The first pattern that is held, with a few units wrong; and that in words."""
    row, wrong = int(np.argmax(network.holds)), network.units // UNITS_TO_A_WRONG_ONE
    about = f"pattern {network.names[row]} with {wrong} wrong"
    return corrupt(rng, network.patterns[[row]], wrong)[0], about


def _around(ideal: Crossbar, neuron: Neuron) -> Crossbar:
    """The same resistors and capacitors, around an amplifier that could be built."""
    loads = np.hstack([ideal.weight_siemens, -ideal.weight_siemens]).clip(min=0).sum(axis=0)
    if neuron.kind == "opamp":
        amplifier = opamp.design(neuron, ideal.gain, ideal.scale.r_min)
    else:
        amplifier = cmos.design(neuron, loads.max())
    response = measure(amplifier, ideal.scale.supply, loads.mean())
    return replace(ideal, amplifier=amplifier, response=response)
