"""The values of a circuit's parts.

Weight T_ij is a conductance to capacitor i from amplifier j's true output, or from its inverted
output if the weight is negative. A bias is a conductance from one of the rails. All of them load
the capacitor, so each unit's leak is what is left of one common load 1/R. The capacitors then
carry the model's potentials divided by that load, and the amplifiers make it up in gain.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.annealing import seed_of
from hopfab.analog.neurons import Neuron, cmos, opamp
from hopfab.analog.neurons.amplifier import Amplifier
from hopfab.analog.neurons.measuring import Response, measure
from hopfab.analog.scale import Scale
from hopfab.analog.tuning import continuous_model, probe_levels, with_keepers
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.continuous.annealing import Anneal
from hopfab.golden.continuous.lagging import Curves, LaggingModel
from hopfab.golden.continuous.model import ACCURACY, ContinuousModel
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.graded.dynamics import REST
from hopfab.golden.network import (
    BinaryNetwork,
    DenseNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
    StochasticNetwork,
)
from hopfab.golden.network.graded import MATCH
from hopfab.golden.outcome import Status

Resistor = tuple[str, str, str, float]
"""Its name, its two nodes, and its conductance in siemens."""

_LEAST_LEAK = 0.1  # of the heaviest row's conductance
_HALF_RAIL = 0.5
_BINARY_TAUS, _GRADED_TAUS, _ANNEAL_TAUS = 64, 256, 128
STEP_ERROR = 1e-4
_LAPPING_STEP_ERROR = 3e-6  # graded units that may oscillate gather error in phase, lap by lap
# Of graded outputs: the smallest that counts as a signal, and the largest that a capacitor must
# present without passing the rails.
_GRADED_RANGE = np.array([0.1, 0.95])


def with_circuit(network: Network) -> BinaryNetwork | GradedNetwork | LayeredNetwork:
    """The network, if it is of a kind that a crossbar can hold."""
    if isinstance(network, DenseNetwork):
        raise InputError(
            "A dense memory keeps patterns in place of weights, so it has no crossbar circuit; "
            "`hopfab verilog` and --on rtl give its core, and --rule trained gives a circuit"
        )
    if isinstance(network, StochasticNetwork) and (len(network.patterns) or not network.best):
        raise InputError(
            "A circuit can anneal a problem, but cannot keep a temperature or recall under one; "
            "use --on golden or --on rtl"
        )
    if isinstance(network, LayeredNetwork) and network.recurrent:
        raise InputError(
            "A recurrent network keeps its units' values from one row to the next, which a circuit "
            "without a clock cannot; `hopfab verilog` and --on rtl give its core"
        )
    return network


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
        signal_volts: The size of a small signal on a capacitor, below which errors are absolute.
        probe_volts: The voltage, of either sign, from which each capacitor starts. None for graded
            units, whose probes are outputs.
        limit_taus: The longest run, in time constants.
        step_error: The error allowed in one time step, as a share of a capacitor's voltage.
        amplifier: Each unit's, as parts. None if it is ideal.
        response: What that amplifier does in ngspice, under the mean load of an output.
        anneal: The ramps of gain and noise, if it anneals. ``gain`` is then the last one.
    """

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
        network = with_circuit(network)
        if isinstance(network, LayeredNetwork):
            from hopfab.analog.layered.crossbar import LayeredCrossbar

            return LayeredCrossbar.of_layers(network, scale, neuron)
        anneals = isinstance(network, StochasticNetwork)
        if binary := isinstance(network, BinaryNetwork):
            model = continuous_model(network)
            model = with_keepers(model) if anneals else model
            levels = probe_levels(model)
        else:
            model = network.model
            levels = model.potentials(_GRADED_RANGE)
        ideal = cls.sized(
            model,
            model.weights,
            levels,
            scale,
            precharged=binary,
            limit_taus=_BINARY_TAUS if binary else _GRADED_TAUS,
            step_error=STEP_ERROR if binary or model.symmetric else _LAPPING_STEP_ERROR,
        )
        if anneals:
            ideal = replace(ideal, anneal=Anneal.of(model), limit_taus=_ANNEAL_TAUS)
        return ideal if neuron.ideal else ideal._with(neuron)

    @classmethod
    def sized(
        cls,
        model: ContinuousModel,
        feeds: Reals,
        levels: Reals,
        scale: Scale,
        *,
        precharged: bool = False,
        **rest: Any,
    ) -> Self:
        """Resistors for the weights ``feeds``, with room for the potentials ``levels``.

        If it is ``precharged``, those are the ones from which its units start.
        """
        weights, bias = np.abs(feeds), np.abs(model.bias)
        rows = weights.sum(axis=1) + bias
        load = (1 + _LEAST_LEAK) * max(rows.max(), levels.max())
        leaks = load - rows
        siemens = 1 / (scale.r_min * max(weights.max(), bias.max(), leaks.max()))
        return cls(
            model=model,
            scale=scale,
            weight_siemens=siemens * feeds,
            bias_siemens=siemens * model.bias,
            leak_siemens=siemens * leaks,
            farads=scale.tau * siemens * load,
            gain=model.gain * load,
            potential_volts=scale.supply / load,
            signal_volts=levels.min() * scale.supply / load,
            probe_volts=levels * scale.supply / load if precharged else None,
            **rest,
        )

    def _with(self, neuron: Neuron) -> Self:
        """The same resistors and capacitors, around an amplifier that could be built."""
        if self.graded:
            raise InputError(
                "A graded network's states are set by the exact curve of its units, which "
                f"--neuron {neuron.kind} does not have; use --neuron ideal, or a binary rule"
            )
        if self.anneal:
            raise InputError(
                f"Annealing needs a gain that a pin controls, which --neuron {neuron.kind} does "
                "not have; use --neuron ideal"
            )
        loads = np.hstack([self.weight_siemens, -self.weight_siemens]).clip(min=0).sum(axis=0)
        if neuron.kind == "opamp":
            amplifier = opamp.design(neuron, self.gain, self.scale.r_min)
        else:
            amplifier = cmos.design(neuron, loads.max())
        response = measure(amplifier, self.scale.supply, loads.mean())
        return replace(self, amplifier=amplifier, response=response)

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

    def input_volts(self, probe: NDArray[Any]) -> Reals:
        """The input pins' voltages that present one probe."""
        return np.zeros(self.inputs)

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
        since /= self.scale.tau
        if self.anneal:
            potentials = self.anneal.trajectory(start, taus, seed_of(start_volts), accuracy, since)
        else:
            potentials = self.equations.trajectory(start, taus - since, accuracy)
        return Waveforms(
            seconds=seconds,
            capacitor_volts=potentials * self.potential_volts,
            output_volts=self.outputs(potentials, seconds) * self.scale.supply,
        )

    def outputs(self, potentials: Reals, seconds: Reals) -> Reals:
        """What the amplifiers make of a row of potentials at each time."""
        if self.anneal:
            return self.anneal.outputs(potentials, seconds / self.scale.tau)
        return self.equations.outputs(potentials)

    @property
    def noise_amperes(self) -> float:
        """The amplitude of each sine in a noise source, at its strongest."""
        potential = self.anneal.amplitude if self.anneal else 0.0
        return potential * self.potential_volts * self.farads / self.scale.tau

    def swing(self, run: Waveforms) -> Reals:
        """For each capacitor, the span between ± the most that it reaches, or a small signal."""
        return 2 * np.abs(run.capacitor_volts).max(axis=0, initial=self.signal_volts)

    def state(self, run: Waveforms) -> NDArray[Any]:
        """Where a run ended: in ±1, or the outputs v of graded units."""
        if self.anneal:  # as its deck reads it
            return np.where(run.output_volts[-1] > 0, 1, -1).astype(np.int8)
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
        still = self._has_arrived(run) if self.graded else run.at_rest()
        return still and self.equations.is_stable(run.capacitor_volts[-1] / self.potential_volts)

    def _has_arrived(self, run: Waveforms) -> bool:
        """Slowness is not rest, since a slow mode creeps a long way.

        The way still to go is the speed of the last time constant over the Jacobian. That takes
        no equilibrium from the model, so a circuit whose parts are a little off may rest too.
        """
        first = run.step_before(self.scale.tau)
        late = run.capacitor_volts[first:] / self.potential_volts
        if self.model.distance(np.ptp(late, axis=0), late[-1]) > REST:
            return False
        rates = (late[-1] - late[0]) * self.scale.tau / (run.seconds[-1] - run.seconds[first])
        try:
            way = np.linalg.solve(self.model.jacobian(late[-1]), rates)
        except np.linalg.LinAlgError:
            return False
        return bool(self.model.distance(way, late[-1]) <= REST)
