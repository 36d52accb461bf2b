"""The circuit that anneals: a binary one with three control pins, and noise sources."""

import zlib
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.cards import number
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.kinds.base import STEP_ERROR, Probe
from hopfab.analog.kinds.binary import Binary
from hopfab.analog.kinds.sizing import sized
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.analog.tuning import continuous_model, probe_levels, with_keepers
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.continuous.annealing import EPOCHS, Anneal
from hopfab.golden.fixed import Reals
from hopfab.golden.network import BinaryNetwork

_LIMIT_TAUS = 128
_SEEDS = 1_000_000
_CONTROLS = """\
*   gain   sets every amplifier's gain in proportion: all at +{supply:g} V. To anneal, raise it.
*   noise   sets the noise likewise. To anneal, lower it from +{supply:g} V to 0.
*   seed   any steady voltage up to +{supply:g} V. Each gives other noise, and so another anneal.
"""
_SOURCES = """\
*   Bnoisei   its noise: a current, the sum of sines at frequencies of its own.
*   Rwi_i   a weak feedback, which holds it at a rail when its field is zero.
"""


@dataclass(frozen=True, eq=False, kw_only=True)
class AnnealingCrossbar(Crossbar):
    """Its ``gain`` is the last of the ramp."""

    anneal: Anneal

    def trajectory(
        self, start: Reals, taus: Reals, accuracy: float, since: float, start_volts: Reals
    ) -> Reals:
        return self.anneal.trajectory(start, taus, _seed_of(start_volts), accuracy, since)

    def outputs(self, potentials: Reals, seconds: Reals) -> Reals:
        return self.anneal.outputs(potentials, seconds / self.scale.tau)

    @property
    def noise_amperes(self) -> float:
        return self.anneal.amplitude * self.potential_volts * self.farads / self.scale.tau

    def state(self, run: Waveforms) -> NDArray[Any]:
        """The signs of the last outputs, as its deck reads them."""
        return np.where(run.output_volts[-1] > 0, 1, -1).astype(np.int8)


class Annealing(Binary):
    """A probe also chooses the noise."""

    run: ClassVar[str] = "anneal"
    advice: ClassVar[str] = " Change Vseed for another anneal."

    crossbar: AnnealingCrossbar

    @staticmethod
    def design(network: BinaryNetwork, scale: Scale, neuron: Neuron) -> Crossbar:
        model = with_keepers(continuous_model(network))
        return sized(
            AnnealingCrossbar,
            model,
            model.weights,
            probe_levels(model),
            scale,
            precharged=True,
            kind=network.kind,
            limit_taus=_LIMIT_TAUS,
            step_error=STEP_ERROR,
            anneal=Anneal.of(model),
        )

    def header_words(self) -> dict[str, str]:
        controls = _CONTROLS.format(supply=self.crossbar.scale.supply)
        return super().header_words() | {"controls": controls, "sources": _SOURCES}

    def probe_cards(self, probe: Probe) -> str:
        return super().probe_cards(probe) + f"Vseed seed 0 {self.probe_sources(probe)['seed']}\n"

    def driven_pins(self) -> list[str]:
        return ["gain", "noise", "seed"]

    def probe_sources(self, probe: Probe | None = None) -> dict[str, str]:
        """With every digit, since it is a long way round each sine."""
        share = 0 if probe is None else _seed_of(self.crossbar.precharge(probe))
        return {"seed": f"{share * self.crossbar.scale.supply:.15g}"}

    def ramps(self) -> dict[str, str]:
        anneal, scale = self.crossbar.anneal, self.crossbar.scale

        def through(shares: Reals) -> str:
            corners = np.column_stack([anneal.corners * scale.tau, shares * scale.supply])
            return f"pwl({' '.join(map(number, corners.flat))})"

        return {"gain": through(anneal.gains), "noise": through(anneal.noises)}

    def slope(self, value: float) -> str:
        return f"{number(value / self.crossbar.scale.supply)}*v(gain)"

    def noise(self, unit: int) -> str:
        crossbar, supply, tau = self.crossbar, self.crossbar.scale.supply, self.crossbar.scale.tau
        moment = f"(time/{number(tau)}+{number(EPOCHS)}*v(seed)/{number(supply)})"
        sines = (f"sin({number(each)}*{moment})" for each in crossbar.anneal.frequencies[unit])
        return f"{number(crossbar.noise_amperes / supply)}*v(noise)*({' + '.join(sines)})"


def _seed_of(start_volts: Reals) -> float:
    """The seed pin's share of the supply, which the signs of a probe choose.

    At its first gain the circuit forgets where it began, so only other noise gives another answer.
    """
    return (1 + zlib.crc32(np.packbits(start_volts > 0).tobytes()) % _SEEDS) / _SEEDS
