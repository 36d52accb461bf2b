"""The mixed-signal back end: the controller in Amaranth's simulator, in lock-step with ngspice.

At each edge the controller samples the comparators. Then its outputs set the switches, and ngspice
runs on to the next edge.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from amaranth.sim import Simulator

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.frontend import CLOCKS_PER_TAU, Bits, FrontEnd, Transient
from hopfab.analog.neurons import Neuron
from hopfab.analog.ngspice.pool import Pool, SimulationError, Worker
from hopfab.analog.scale import Scale
from hopfab.analog.subcircuit import Subcircuit
from hopfab.analog.waveforms import Waveforms
from hopfab.golden import support
from hopfab.golden.network import Network
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.patterns import States
from hopfab.golden.progress import progress
from hopfab.hdl.axi import Trailer, Words
from hopfab.hdl.controller import Controller, Timing
from hopfab.hdl.driver import Held, pack_bits, unpack_states
from hopfab.hdl.export.files import controller_verilog

_LOAD_TAUS = 2
_LINGERING_TAUS = 32  # half of the usual limit
_SPARE_CLOCKS = 8  # between the phases of a recall
_BATCH = 16  # probes that follow each other in one transient, which ngspice keeps whole


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace(Waveforms):
    """One recall, from the probe's first beat to the result's last.

    As waveforms it is the free run: from the array's release to the controller's decision.

    Attributes:
        state, status, steps: The result, as it came off the stream. A step is a clock of free run.
        taking, sending: For each clock, whether a beat passed on either stream.
        closed: For each clock and unit, the switch.
        high, low, railed: The comparators at the end of each clock.
        throughout: The array's voltages in all of those clocks.
    """

    state: States
    status: Status
    steps: int
    taking: Bits
    sending: Bits
    closed: Bits
    high: Bits
    low: Bits
    railed: Bits
    throughout: Waveforms


@dataclass(frozen=True, eq=False)
class System:
    """An array, the switches and comparators round it, and the timing of its controller."""

    network: Network
    front: FrontEnd
    subcircuit: Subcircuit
    timing: Timing

    @classmethod
    def of(
        cls,
        network: Network,
        *,
        scale: Scale = Scale(),
        neuron: Neuron = Neuron(),
        limit: int | None = None,
    ) -> Self:
        """The one for the subcircuit that ships, which gives up after ``limit`` time constants."""
        support.require(network, "mixed")
        crossbar = Crossbar.of(network, scale, neuron).limited(limit)
        return cls.around(network, crossbar, Subcircuit.of(crossbar))

    @classmethod
    def around(cls, network: Network, crossbar: Crossbar, subcircuit: Subcircuit) -> Self:
        """The one that would ship with ``crossbar``, wired to any subcircuit."""
        front = FrontEnd(crossbar)
        timing = Timing(
            load=CLOCKS_PER_TAU * _LOAD_TAUS,
            steady=math.ceil(CLOCKS_PER_TAU * front.silent_taus),
            lingering=CLOCKS_PER_TAU * _LINGERING_TAUS,
            limit=CLOCKS_PER_TAU * crossbar.limit_taus,
        )
        return cls(network, front, subcircuit, timing)

    def controller(self) -> Controller:
        return Controller(units=self.network.units, timing=self.timing)

    def files(self, name: str) -> dict[str, str]:
        """The controller's Verilog and the front end's SPICE, by their file names."""
        module = f"{name}_controller"
        return {
            f"{module}.v": controller_verilog(self.controller(), module, self.front.wiring()),
            f"{name}_frontend.inc": self.front.file(),
        }

    def recall(self, probes: States, held: Held = None) -> Recall:
        """Runs each probe. One on which ngspice fails gets the status ``failed``."""
        states, codes = np.zeros_like(probes), np.full(len(probes), Status.FAILED, np.uint8)
        steps, cycles = np.zeros((2, len(probes)), np.int64)
        failures = {}
        with self.simulate(probes, held) as traces:
            for row, trace in enumerate(progress(traces, "ngspice", len(probes))):
                if isinstance(trace, SimulationError):
                    failures[row] = str(trace)
                else:
                    states[row], codes[row] = trace.state, trace.status
                    steps[row], cycles[row] = trace.steps, len(trace.closed)
        return Recall(self.network, states, codes, steps=steps, cycles=cycles, failures=failures)

    def trace(self, probes: States, held: Held = None) -> Trace:
        """That of the first probe, from power-up."""
        with self.simulate(probes[:1], None if held is None else held[:1]) as (trace,):
            if isinstance(trace, SimulationError):
                raise trace
        return trace

    @contextmanager
    def simulate(
        self, probes: States, held: Held = None
    ) -> Iterator[Iterator[Trace | SimulationError]]:
        """Gives each probe's trace in turn, or the reason why its batch has none."""
        packets = pack_bits(probes > 0)
        if held is not None:
            packets = np.hstack([packets, pack_bits(held)])
        batches = [packets[first : first + _BATCH] for first in range(0, len(packets), _BATCH)]
        path = self.subcircuit.path
        with Pool(self.front.netlist(self.subcircuit), path and path.parent) as pool:
            answers = pool.map(partial(_cosimulate, self), batches)
            yield (
                answer if isinstance(answer, SimulationError) else answer[row]
                for batch, answer in zip(batches, answers, strict=True)
                for row in range(len(batch))
            )


def _cosimulate(system: System, worker: Worker, packets: Words) -> list[Trace]:
    """Sends each packet, and takes its result, without a stall."""
    controller, timing = system.controller(), system.timing
    probes, results, units = controller.probes, controller.results, controller.units
    patience = timing.load + timing.limit + 3 * controller.beats + _SPARE_CLOCKS
    array = Transient(system.front, worker, patience * len(packets))
    traces: list[Trace] = []

    async def recall(ctx: Any, beats: list[int]) -> Trace:
        ctx.set(probes.p.user.hold, len(beats) > controller.beats)
        start = array.clocks
        answer: list[int] = []
        history: list[tuple[bool, bool, Bits, Bits, Bits, bool]] = []
        while len(answer) <= controller.beats:
            if len(history) == patience:
                raise SimulationError(f"the controller gave no result in {patience} clocks")
            ctx.set(probes.valid, bool(beats))
            ctx.set(probes.p.data, beats[0] if beats else 0)
            closed = _bits(ctx.get(controller.closed), units)
            high, low, railed = array.clock(closed, _bits(ctx.get(controller.positive), units))
            ctx.set(controller.high, _number(high))
            ctx.set(controller.low, _number(low))
            ctx.set(controller.railed, railed)
            if taking := bool(beats and ctx.get(probes.ready)):
                del beats[0]
            if sending := bool(ctx.get(results.valid)):
                answer.append(ctx.get(results.p.data))
            history.append((taking, sending, closed, high, low, railed))
            await ctx.tick()

        signals = map(np.array, zip(*history, strict=True))
        names = "taking", "sending", "closed", "high", "low", "railed"
        named = dict(zip(names, signals, strict=True))
        trailer = Trailer.from_bits(answer.pop())
        release = start + int(named["closed"].all(axis=1).argmax()) + timing.load
        return Trace(
            state=unpack_states(np.array([answer], np.uint32), units)[0],
            status=Status(trailer.status),
            steps=trailer.count,
            throughout=array.waveforms(start, array.clocks),
            **vars(array.waveforms(release, release + trailer.count)),
            **named,
        )

    async def host(ctx: Any) -> None:
        ctx.set(results.ready, 1)
        for beats in packets.tolist():
            traces.append(await recall(ctx, beats))

    simulator = Simulator(controller)
    simulator.add_clock(1e-6)  # only the edges count; time is ngspice's
    simulator.add_testbench(host)
    simulator.run()
    return traces


def _bits(number: int, units: int) -> Bits:
    return np.array([number >> unit & 1 for unit in range(units)], np.bool_)


def _number(bits: Bits) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
