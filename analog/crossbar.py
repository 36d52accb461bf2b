"""The values of a circuit's parts.

Weight T_ij is a conductance to capacitor i from amplifier j's true output, or from its inverted
output if the weight is negative. A bias is a conductance from one of the rails. All of them load
the capacitor, so each unit's leak is what is left of one common load 1/R. The capacitors then
carry the model's potentials divided by that load, and the amplifiers make it up in gain.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hopfab.analog.scale import Scale
from hopfab.analog.tuning import continuous_model, probe_levels
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.continuous import ACCURACY, ContinuousModel
from hopfab.golden.fixed import Reals
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import States

_LEAST_LEAK = 0.1  # of the heaviest row's conductance


@dataclass(frozen=True, eq=False, kw_only=True)
class Crossbar:
    """A circuit, and the equations that it is meant to follow.

    Attributes:
        model: The equations, with R = C = 1.
        scale: The supply, the smallest resistor and the time constant.
        weight_siemens: From output ``j`` to capacitor ``i``; negative from the inverted output.
        bias_siemens: From the positive rail; negative from the other.
        leak_siemens: To ground.
        farads: Each capacitor.
        gain: Each amplifier's slope at zero, in volts per volt.
        potential_volts: A capacitor's voltage when the model's potential is 1.
        probe_volts: The voltage, of either sign, from which each capacitor starts.
    """

    model: ContinuousModel
    scale: Scale
    weight_siemens: Reals
    bias_siemens: Reals
    leak_siemens: Reals
    farads: float
    gain: float
    potential_volts: float
    probe_volts: Reals

    @classmethod
    def of(cls, network: BinaryNetwork, scale: Scale = Scale()) -> Self:
        """The circuit that holds the patterns of ``network``."""
        model = continuous_model(network)
        weights, bias = np.abs(model.weights), np.abs(model.bias)
        rows = weights.sum(axis=1) + bias
        levels = probe_levels(model)
        load = (1 + _LEAST_LEAK) * max(rows.max(), levels.max())
        leaks = load - rows
        siemens = 1 / (scale.r_min * max(weights.max(), bias.max(), leaks.max()))
        return cls(
            model=model,
            scale=scale,
            weight_siemens=siemens * model.weights,
            bias_siemens=siemens * model.bias,
            leak_siemens=siemens * leaks,
            farads=scale.tau * siemens * load,
            gain=model.gain * load,
            potential_volts=scale.supply / load,
            probe_volts=levels * scale.supply / load,
        )

    @property
    def units(self) -> int:
        return len(self.probe_volts)

    def precharge(self, probes: States) -> Reals:
        """The capacitors' voltages that present one probe, or rows of them."""
        return probes * self.probe_volts

    def golden(self, start_volts: Reals, seconds: Reals, accuracy: float = ACCURACY) -> Waveforms:
        """What the model says that the circuit does. No part's value enters into it."""
        potentials = self.model.trajectory(
            start_volts / self.potential_volts, seconds / self.scale.tau, accuracy
        )
        return Waveforms(
            seconds=seconds,
            capacitor_volts=potentials * self.potential_volts,
            output_volts=self.model.outputs(potentials) * self.scale.supply,
        )

    def has_settled(self, waveforms: Waveforms) -> bool:
        """Whether a run came to rest, and not on a balance that any noise would tip."""
        return waveforms.at_rest() and self.model.is_stable(
            waveforms.capacitor_volts[-1] / self.potential_volts
        )
