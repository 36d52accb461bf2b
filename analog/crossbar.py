"""The values of a circuit's parts, what the model says that they do, and how a run is read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.neurons import Neuron
from hopfab.analog.neurons.amplifier import Amplifier
from hopfab.analog.neurons.measuring import Response
from hopfab.analog.scale import Scale
from hopfab.analog.waveforms import Waveforms
from hopfab.golden import support
from hopfab.golden.continuous.annealing import Anneal
from hopfab.golden.continuous.lagging import Curves, LaggingModel
from hopfab.golden.continuous.model import ACCURACY, ContinuousModel
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.network import Network
from hopfab.golden.network.base import check_each
from hopfab.golden.network.graded import MATCH
from hopfab.golden.outcome import Status
from hopfab.golden.schedule import Schedule

Resistor = tuple[str, str, str, float]
"""Its name, its two nodes, and its conductance in siemens."""

_HALF_RAIL = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Crossbar:
    """A circuit, and the equations that it is meant to follow.

    Attributes:
        kind: That of its network; `hopfab.analog.kinds` has what is particular to each.
        model: The equations, with R = C = 1.
        scale: The supply, the smallest resistor and the time constant.
        weight_siemens: From output ``j`` to capacitor ``i``; negative from the inverted output.
        bias_siemens: From the positive rail; negative from the other.
        leak_siemens: To ground.
        farads: Each capacitor.
        gain: Each amplifier's slope at zero, in volts per volt.
        potential_volts: A capacitor's voltage when the model's potential is 1.
        signal_volts: The size of a small signal on a capacitor, below which errors are absolute.
        probe_volts: The voltage, of either sign, from which each capacitor starts. None for graded
            units, whose probes are outputs.
        limit_taus: The longest run, in time constants.
        step_error: The error allowed in one time step, as a share of a capacitor's voltage.
        amplifier: Each unit's, as parts. None if it is ideal.
        response: What that amplifier does in ngspice, under the mean load of an output.
        anneal: The ramps of gain and noise, if it anneals.
    """

    kind: str
    model: ContinuousModel
    scale: Scale
    weight_siemens: Reals
    bias_siemens: Reals
    leak_siemens: Reals
    farads: float
    gain: float
    potential_volts: float
    signal_volts: float
    probe_volts: Reals | None
    limit_taus: int
    step_error: float
    amplifier: Amplifier | None = None
    response: Response | None = None
    anneal: Anneal | None = None

    @classmethod
    def of(cls, network: Network, scale: Scale = Scale(), neuron: Neuron = Neuron()) -> "Crossbar":
        """The circuit that holds the patterns of ``network``."""
        from hopfab.analog.kinds import KINDS  # which are made of this class

        support.require(network, "circuit" if neuron.ideal else "neurons")
        return KINDS[network.kind].design(network, scale, neuron)

    def limited(self, taus: int | None) -> Self:
        """One that gives up after so many time constants, if that is said."""
        return self if taus is None else replace(self, limit_taus=int(Schedule(limit=taus).limit))

    @cached_property
    def equations(self) -> ContinuousModel | LaggingModel:
        """The model, with a real amplifier's curves and pole in place of the ideal curve."""
        return self.model if self.response is None else self._lagging(self.response)

    def _lagging(self, response: Response) -> LaggingModel:
        weights, supply = self.model.weights, self.scale.supply
        siemens = self.farads / self.scale.tau * self.potential_volts / supply  # of a weight of 1
        return LaggingModel(
            feeds=np.hstack([weights, -weights]).clip(min=0),
            leaks=-np.eye(self.units),
            bias=self.model.bias,
            curves=Curves(
                inputs=response.input_volts / self.potential_volts,
                outputs=response.output_volts / supply,
                resistances=response.output_ohms * siemens,
                lags=response.lags_seconds / self.scale.tau,
                slew=response.slew_volts_per_second * self.scale.tau / supply,
                load=response.load_siemens / siemens,
            ),
            rail=supply / self.potential_volts,
        )

    @property
    def units(self) -> int:
        return len(self.leak_siemens)

    @property
    def inputs(self) -> int:
        """How many pins are driven with the probe."""
        return int(self.weight_siemens.shape[1]) - self.units

    @property
    def graded(self) -> bool:
        """Whether its states are the outputs themselves, and not the rails that they are near."""
        return self.probe_volts is None

    @property
    def state_size(self) -> int:
        return self.units

    def check_probes(self, probes: NDArray[Any]) -> None:
        """Refuses rows that it cannot be given."""
        if probes.shape[1:] != (self.units,):
            raise InputError(f"A probe has {self.units} values, not the shape {probes.shape[1:]}")
        if self.graded:
            check_each(probes, np.abs(probes) < 1, "Probes must lie in (-1, 1)")

    def resistors(self, unit: int) -> Iterator[Resistor]:
        """Those that feed and load one capacitor."""
        capacitor, row = f"cap{unit}", self.weight_siemens[unit]
        yield f"leak{unit}", "0", capacitor, self.leak_siemens[unit]
        if bias := self.bias_siemens[unit]:
            yield f"bias{unit}", "vdd" if bias > 0 else "vss", capacitor, abs(bias)
        for source in np.flatnonzero(row[: self.units]):
            side = "out" if row[source] > 0 else "inv"
            yield f"w{unit}_{source}", f"{side}{source}", capacitor, abs(row[source])
        for pin, siemens in enumerate(row[self.units :]):
            if siemens:
                side = "in" if siemens > 0 else "neg"
                yield f"w{unit}_in{pin}", f"{side}{pin}", capacitor, abs(siemens)

    def gain_and_offset(self, unit: int) -> tuple[float, float]:
        """Of one amplifier, as if it were ideal; the offset is in volts at its input."""
        return self.gain, 0.0

    def is_linear(self, unit: int) -> bool:
        """Whether one amplifier has a straight line in place of the curve."""
        return False

    def driven(self, probe: NDArray[Any]) -> Self:
        """The circuit whose `golden` run has ``probe`` on its input pins."""
        return self

    def expected(self, probe: NDArray[Any], seconds: Reals) -> Waveforms:
        """What the model says that the circuit does with one probe."""
        return self.driven(probe).golden(self.precharge(probe), seconds)

    def precharge(self, probes: NDArray[Any]) -> Reals:
        """The capacitors' voltages that present one probe, or rows of them."""
        if self.probe_volts is None:
            return self.model.potentials(probes) * self.potential_volts
        return probes * self.probe_volts

    def golden(
        self,
        start_volts: Reals,
        seconds: Reals,
        accuracy: float = ACCURACY,
        resume: tuple[float, Reals] | None = None,
    ) -> Waveforms:
        """What the model says that the circuit does. Parts enter only through a real amplifier.

        With ``resume``, a time and the capacitors' voltages then, the run goes on from there.
        """
        since, volts = resume or (0.0, start_volts)
        start, taus = volts / self.potential_volts, seconds / self.scale.tau
        potentials = self.trajectory(start, taus, accuracy, since / self.scale.tau, start_volts)
        return Waveforms(
            seconds=seconds,
            capacitor_volts=potentials * self.potential_volts,
            output_volts=self.outputs(potentials, seconds) * self.scale.supply,
        )

    def trajectory(
        self, start: Reals, taus: Reals, accuracy: float, since: float, start_volts: Reals
    ) -> Reals:
        """From the potentials ``start`` at time ``since``, in a run begun at ``start_volts``."""
        return self.equations.trajectory(start, taus - since, accuracy)

    def outputs(self, potentials: Reals, seconds: Reals) -> Reals:
        """What the amplifiers make of a row of potentials at each time."""
        return self.equations.outputs(potentials)

    @property
    def noise_amperes(self) -> float:
        """The amplitude of each sine in a noise source, at its strongest."""
        return 0.0

    def swing(self, run: Waveforms) -> Reals:
        """For each capacitor, the span between ± the most that it reaches, or a small signal."""
        return 2 * np.abs(run.capacitor_volts).max(axis=0, initial=self.signal_volts)

    def state(self, run: Waveforms) -> NDArray[Any]:
        """Where a run ended: in ±1, or the outputs v of graded units."""
        return run.output_volts[-1] / self.scale.supply if self.graded else run.rails()

    @property
    def reach(self) -> float:
        """How far an output may end from a pattern that is held, as a share of the supply."""
        return MATCH if self.graded else _HALF_RAIL

    def stray(self, run: Waveforms, pattern: NDArray[Any]) -> float:
        """How far the outputs ended from ``pattern``, as a share of `reach`."""
        return float(np.abs(run.output_volts[-1] / self.scale.supply - pattern).max()) / self.reach

    def status(self, run: Waveforms) -> Status:
        """How a run ended. Symmetric weights have an energy, which rules out an oscillation."""
        if self.has_settled(run):
            return Status.SETTLED
        cycles = not self.model.symmetric and run.oscillates(self.scale.supply)
        return Status.CYCLE if cycles else Status.LIMIT

    def has_settled(self, run: Waveforms) -> bool:
        """Whether a run came to rest, and not on a balance that any noise would tip."""
        if self.graded:
            still = run.has_arrived(self.model, self.potential_volts, self.scale.tau)
        else:
            still = run.at_rest()
        return still and self.equations.is_stable(run.capacitor_volts[-1] / self.potential_volts)
