"""The digital back end: recall on the core, and the Verilog files to take away."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hopfab.arguments import DEFAULT_NAME
from hopfab.golden import binary
from hopfab.golden.binary import Schedule
from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.patterns import States
from hopfab.hdl.binary import driver
from hopfab.hdl.binary.core import BinaryCore
from hopfab.hdl.binary.image import Image
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.export import files
from hopfab.hdl.sim.script import Script
from hopfab.hdl.sim.simulators import Builtin, Icarus, Simulator, Verilator
from hopfab.verification.probes import draw

SIMULATORS = ("amaranth", "icarus", "verilator")
SHARD = 8192
"""The most probes in one run of a simulator. Runs share the cores."""

# Up to these, a simulator is done in about the time that Verilator takes to compile.
_BUILTIN_UNIT_CLOCKS = 6_000_000
_ICARUS_CLOCKS = 100_000
_TESTBENCH_UNIT_CLOCKS = 600_000


class Design:
    """A network's core, and ways to run it. Each is made when it is first needed, and once.

    With ``verilog``, those files stand in for the core that hopfab would write.
    """

    def __init__(
        self,
        network: BinaryNetwork,
        *,
        name: str | None = None,
        lanes: int | None = None,
        learn: bool = False,
        verilog: Sequence[Path] = (),
        simulator: str | None = None,
    ) -> None:
        if simulator not in (None, *SIMULATORS):
            raise InputError(f"The simulator is one of {', '.join(SIMULATORS)}, not {simulator!r}")
        if verilog and simulator == "amaranth":
            raise InputError("Amaranth's simulator cannot run Verilog; icarus or verilator can")
        self.network, self.verilog, self.lanes = network, tuple(verilog), lanes
        self.plan = Plan.of(network, lanes=lanes, learn=learn)
        self._choice = simulator
        self._simulators: dict[str, Simulator] = {}
        self.name = name or (self._top_module() if verilog else DEFAULT_NAME)

    @cached_property
    def sources(self) -> dict[str, bytes]:
        """The Verilog that simulators compile, under names that any tool accepts."""
        if not self.verilog:
            return {f"{self.name}.v": files.core_verilog(self._core(), self.name).encode()}
        return {
            re.sub(r"[^\w.]", "_", f"{number}_{path.name}", flags=re.ASCII): path.read_bytes()
            for number, path in enumerate(self.verilog, 1)
        }

    @cached_property
    def testbench(self) -> str:
        """Patterns and other probes in both update orders, as many as Icarus runs in seconds."""
        network, rng = self.network, np.random.default_rng(0)
        wanted = int(np.clip(2 * len(network.patterns), 24, 64))
        batches = []
        for schedule, count in (
            (Schedule(), wanted),
            (Schedule(update="sync", limit=8), wanted // 4),
        ):
            drawn = draw(network, count, rng)
            result = binary.recall(network, drawn.values, schedule)
            assert result.flips is not None and result.steps is not None
            work = driver.usual_clocks(self.plan, result) * network.units
            rows = np.arange(count)[:: min(-(-work // _TESTBENCH_UNIT_CLOCKS), count // 2)]
            outcomes = result.states, map(Status, result.codes), result.flips, result.steps
            cases = list(zip(map(drawn.origin, range(count)), drawn.values, *outcomes, strict=True))
            batches.append((schedule, [files.Case(*cases[row]) for row in rows]))
        return files.testbench(self.plan, self.name, batches)

    def files(self) -> dict[str, str]:
        """Everything that ``hopfab verilog`` writes."""
        return {
            f"{self.name}.v": self.sources[f"{self.name}.v"].decode(),
            f"{self.name}_tb.v": self.testbench,
        } | files.companions(self.plan, self.network, self.name)

    def simulator(self, clocks: int, *, on_verilog: bool = False) -> Simulator:
        """The one that was asked for, or else the one that will be done with ``clocks`` first."""
        choice = self._choice or ("verilator" if "verilator" in self._simulators else None)
        if choice is None and (on_verilog or self.verilog):
            choice = "icarus" if clocks <= _ICARUS_CLOCKS else "verilator"
        elif choice is None:
            work = clocks * (self.plan.units + 96)
            choice = "amaranth" if work <= _BUILTIN_UNIT_CLOCKS else "verilator"

        if choice not in self._simulators:
            if choice == "amaranth":
                self._simulators[choice] = Builtin(self._core())
            else:
                kind = Icarus if choice == "icarus" else Verilator
                width = self.plan.address_width
                self._simulators[choice] = kind(self.sources, top=self.name, address_width=width)
        return self._simulators[choice]

    def recall(
        self,
        probes: States,
        schedule: Schedule = Schedule(),
        held: NDArray[np.bool_] | None = None,
        *,
        load: bool = False,
        vcd: Path | None = None,
    ) -> Recall:
        """Sends the probes one after another, and reads the results off the stream."""
        expected = binary.recall(self.network, probes, schedule, held)
        image = Image.of(self.plan, self.network.weights, self.network.bias) if load else None
        clocks = driver.usual_clocks(self.plan, expected) + (20 * len(image.words) if image else 0)
        simulator = self.simulator(clocks)

        def script(rows: slice) -> Script:
            holds = None if held is None else held[rows]
            return driver.recall_script(self.plan, probes[rows], schedule, holds, image)

        if vcd:
            logs = [simulator.run(script(slice(None)), vcd)]
        else:
            shards = range(0, len(probes), SHARD)
            logs = simulator.run_all([script(slice(row, row + SHARD)) for row in shards])
        return driver.read_results(self.plan, self.network, logs)

    def _core(self) -> BinaryCore:
        return BinaryCore(self.network, lanes=self.lanes, learn=self.plan.learn)

    def _top_module(self) -> str:
        """The first module with a core's ports."""
        for text in self.sources.values():
            if found := re.search(rb"(?m)^\s*module\s+(\w+)\s*[#(][^;]*\bs_axis_tdata\b", text):
                return found[1].decode()
        raise InputError(f"{self.verilog[0]}: no module in it has the port s_axis_tdata")
