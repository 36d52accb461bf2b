"""Proves that a fault cannot be seen at a core's ports, from power-up and in any number of clocks.

A miter of two whole cores is too much for ABC. So here the two share each register, and it is part
of the claim that both would give it the same next value. A register for which that cannot be shown
gets a copy of its own, and the proof starts again. Once every claim holds, the shared registers are
equal by induction, and so this miter behaves as the whole one does.
"""

import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from amaranth import Cat, ClockSignal, Instance, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.axi import core_signature, flat_ports
from hopfab.toolchain import program, run

FAULT_BITS = 16
_MOST_CLAIMS = 128  # beyond this, latches are claimed in groups, as ABC is slow with many outputs
_MOST_GIVEN_UP = 100


class Environment(wiring.Component):
    """Drives the Verilog module ``top`` in any way that AXI allows.

    A transfer that is offered stays as it is until it is taken, and none is offered in a reset.

    Members
    -------
    fault : In(FAULT_BITS)
        The number of the fault that is switched on, or 0.
    reset : In(1)
    free : In(as wide as the core's other inputs)
    seen : Out(as wide as its outputs)
        Every ``valid`` and ``ready``, and each payload while it is valid.
    """

    def __init__(self, top: str, address_width: int) -> None:
        self._top, self._core = top, core_signature(address_width).create()
        free, seen = (len(self._wires(flow)) for flow in (In, Out))
        super().__init__(
            {"fault": In(FAULT_BITS), "reset": In(1), "free": In(free), "seen": Out(seen)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        probes, results, bus = self._core.probes, self._core.results, self._core.bus
        ports = flat_ports(self._core).items()
        m.submodules.core = Instance(
            self._top,
            ("i", "clk", ClockSignal()),
            ("i", "rst", self.reset),
            ("i", "fault", self.fault),
            *(("i" if flow == In else "o", name, value) for name, (flow, value) in ports),
        )
        requests = [
            (probes.valid, probes.ready, probes.p.as_value()),
            (bus.awvalid, bus.awready, bus.awaddr),
            (bus.wvalid, bus.wready, Cat(bus.wdata, bus.wstrb)),
            (bus.arvalid, bus.arready, bus.araddr),
        ]
        answers = [
            (results.valid, results.p.as_value()),
            (bus.bvalid, bus.bresp),
            (bus.rvalid, Cat(bus.rdata, bus.rresp)),
        ]

        m.d.comb += self._wires(In).eq(self.free)
        for valid, ready, payload in requests:
            waiting, offered = Signal(reset_less=True), Signal(len(payload), reset_less=True)
            m.d.sync += [waiting.eq(valid & ~ready), offered.eq(payload)]
            with m.If(self.reset):
                m.d.comb += valid.eq(0)
            with m.Elif(waiting):
                m.d.comb += [valid.eq(1), payload.eq(offered)]
        offers = (Cat(valid, Mux(valid, payload, 0)) for valid, payload in answers)
        m.d.comb += self.seen.eq(Cat(*offers, *(ready for _, ready, _ in requests)))
        return m

    def _wires(self, way: wiring.Flow) -> Any:
        return Cat(value for flow, value in flat_ports(self._core).values() if flow == way)


@dataclass(frozen=True)
class Graph:
    """An `Environment` with its core, in AIGER's terms.

    Variable 0 is false, and the inputs, the latches and the AND gates follow. A literal is twice a
    variable, and one more for its inverse. Every latch starts at 0. What lies past the end of a
    memory is an input with no name.
    """

    inputs: list[str]
    nexts: list[int]
    outputs: list[int]
    gates: list[list[int]]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads what Yosys's ``write_aiger -ascii -zinit -symbols`` wrote."""
        lines = iter(text.split() for text in path.read_text().splitlines())
        counts = [int(word) for word in next(lines)[2:6]]
        inputs, latches, outputs, gates = (
            [[int(word) for word in line] for line in islice(lines, count)] for count in counts
        )
        names = dict(line[:2] for line in lines if len(line) > 1)
        return cls(
            inputs=[names.get(f"i{index}", "") for index in range(len(inputs))],
            nexts=[latch[1] for latch in latches],
            outputs=[output[0] for output in outputs],
            gates=[gate[1:] for gate in gates],
        )


class Miter:
    """The core without a fault and with one. Only the latches in ``apart`` are there twice.

    Attributes:
        suspects: The shared latches whose two next values are not the very same gate, in groups.
    """

    def __init__(self, graph: Graph, fault: int, apart: list[int]) -> None:
        self._graph = graph
        self._gates: dict[tuple[int, int], int] = {}
        first_latch = 1 + len(graph.inputs)
        self._first_gate = first_latch + len(graph.nexts) + len(apart)
        literals = range(2 * first_latch, 2 * self._first_gate, 2)
        shared, own = literals[: len(graph.nexts)], literals[len(graph.nexts) :]
        copies = dict(zip(apart, own, strict=True))

        good_nexts, good_outputs = self._core(0, list(shared))
        latches = [copies.get(latch, literal) for latch, literal in enumerate(shared)]
        nexts, outputs = self._core(fault, latches)
        suspects = [
            latch
            for latch, literal in enumerate(nexts)
            if latch not in copies and literal != good_nexts[latch]
        ]
        size = 1 + len(suspects) // _MOST_CLAIMS
        self.suspects = [suspects[start : start + size] for start in range(0, len(suspects), size)]

        self._nexts = good_nexts + [nexts[latch] for latch in apart]
        self._outputs = [
            *(self._differ((good_nexts[n], nexts[n]) for n in group) for group in self.suspects),
            self._differ(zip(good_outputs, outputs, strict=True)),
        ]

    def aiger(self) -> bytes:
        """An output rises on a difference: one for each group of suspects, then the ports."""
        counts = [len(part) for part in (self._graph.inputs, self._nexts, self._outputs)]
        header = " ".join(map(str, ["aig", self._first_gate + len(self._gates) - 1, *counts]))
        lines = [f"{header} {len(self._gates)}", *self._nexts, *self._outputs]
        content = bytearray("".join(f"{line}\n" for line in lines).encode())
        for (low, high), literal in self._gates.items():
            for delta in literal - high, high - low:
                while delta >= 0x80:
                    content.append(0x80 | delta & 0x7F)
                    delta >>= 7
                content.append(delta)
        return bytes(content)

    def _core(self, fault: int, latches: list[int]) -> tuple[list[int], list[int]]:
        """Adds one core. Gives its latches' next values, and its outputs."""
        graph = self._graph
        switches = {f"fault[{bit}]": fault >> bit & 1 for bit in range(FAULT_BITS)}
        inputs = [switches.get(name, 2 * index) for index, name in enumerate(graph.inputs, 1)]
        variables = [0, *inputs, *latches]

        def translated(literals: list[int]) -> list[int]:
            return [variables[literal >> 1] ^ literal & 1 for literal in literals]

        for operands in graph.gates:
            variables.append(self._and(*translated(operands)))
        return translated(graph.nexts), translated(graph.outputs)

    def _and(self, a: int, b: int) -> int:
        low, high = (a, b) if a < b else (b, a)
        if low in (0, high ^ 1):
            return 0
        if low in (1, high):
            return high
        return self._gates.setdefault((low, high), 2 * (self._first_gate + len(self._gates)))

    def _differ(self, pairs: Iterable[tuple[int, int]]) -> int:
        same = 1
        for a, b in pairs:
            same = self._and(same, self._and(self._and(a, b ^ 1) ^ 1, self._and(a ^ 1, b) ^ 1))
        return same ^ 1


def proved_equivalent(graph: Graph, fault: int, *, milliseconds: int) -> bool:
    """False if the fault can be seen, or if so many ``milliseconds`` a claim find no proof."""
    apart: list[int] = []
    given_up = 0
    while given_up < _MOST_GIVEN_UP:
        miter = Miter(graph, fault, apart)
        claims = dict(enumerate(miter.suspects))
        proved = _never_rise(miter.aiger(), milliseconds)
        if proved == {*claims, len(claims)}:
            return True
        doubted = [latches for claim, latches in claims.items() if claim not in proved]
        if not doubted:
            break
        apart += chain.from_iterable(doubted)
        given_up += len(doubted)
    return False


def _never_rise(aiger: bytes, milliseconds: int) -> set[int]:
    """The outputs for which ABC's property-directed reachability finds an inductive invariant."""
    script = f"read miter.aig; scleanup; pdr -a -H {milliseconds}"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "miter.aig").write_bytes(aiger)
        said = run([program("yosys-abc"), "-s", "-c", script], Path(scratch), what="ABC")
    return {int(output) for output in re.findall(r"Proved output (\d+)", said)}
