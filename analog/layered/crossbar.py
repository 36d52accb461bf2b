"""The values of the parts of a feed-forward circuit."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.waveforms import QUIET_DRIFT, QUIET_SHARE, Waveforms
from hopfab.golden.continuous.feedforward import FeedForwardModel, largest_code
from hopfab.golden.fixed import Reals
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.base import check_each

LAYER_TAUS = 12
"""In which a layer comes within 1e-5 of where the layers before it send it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class LayeredCrossbar(Crossbar):
    """A probe is a raw row, which is held on the input pins while the capacitors start empty.

    Its units are the network's after the inputs. ``weight_siemens`` has a column for each of those
    units, and then one for each input.
    """

    model: FeedForwardModel
    network: LayeredNetwork

    @property
    def state_size(self) -> int:
        return self.network.outputs

    def check_probes(self, probes: NDArray[Any]) -> None:
        self.network.check_probes(probes)
        check_each(probes, np.isfinite(probes), "Probes must be finite")

    @property
    def code_volts(self) -> float:
        """On an input pin, for a code of 1."""
        return self.scale.supply / largest_code(self.network)

    def input_volts(self, probe: NDArray[Any]) -> Reals:
        return np.asarray(self.network.scaling.encode(probe) * self.code_volts, np.float64)

    def driven(self, probe: NDArray[Any]) -> Self:
        return replace(self, model=self.model.driven(self.input_volts(probe) / self.scale.supply))

    def precharge(self, probes: NDArray[Any]) -> Reals:
        return np.zeros((*probes.shape[:-1], self.units))

    def gain_and_offset(self, unit: int) -> tuple[float, float]:
        return self.gain * self.model.gains[unit], 0.0

    def is_linear(self, unit: int) -> bool:
        return bool(self.model.linear[unit])

    def state(self, run: Waveforms) -> Reals:
        return self.scores(run.output_volts[-1])

    def scores(self, output_volts: Reals) -> Reals:
        """The network's outputs, from the voltages of all the amplifiers."""
        return self.model.values(output_volts / self.scale.supply)[..., -self.network.outputs :]

    def has_settled(self, run: Waveforms) -> bool:
        """A threshold unit may flip on a drift too small to see, so each layer gets its time."""
        end = run.seconds[-1]
        late = run.capacitor_volts[run.step_before(QUIET_SHARE * end) :]
        still = (np.ptp(late, axis=0) <= QUIET_DRIFT * self.swing(run)).all()
        return bool(still and end >= LAYER_TAUS * len(self.network.layers) * self.scale.tau)
