"""The digital back end: recall on a core, and the Verilog files to take away."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np

from hopfab.arguments import DEFAULT_NAME
from hopfab.backends.cores import driver as driver
from hopfab.golden.errors import InputError
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule
from hopfab.hdl.driver import Array, Driver, Held
from hopfab.hdl.export import files
from hopfab.hdl.sim.script import Log, Script
from hopfab.hdl.sim.simulators import Builtin, Icarus, Simulator, Verilator
from hopfab.toolchain import ToolError
from hopfab.verification.probes import draw

SIMULATORS = ("amaranth", "icarus", "verilator")

# Up to these, a simulator is done in about the time that Verilator takes to compile.
_BUILTIN_UNIT_CLOCKS = 6_000_000
_ICARUS_CLOCKS = 100_000
_TESTBENCH_UNIT_CLOCKS = 600_000
_SHARD_CLOCKS = 2**20  # of one run of a simulator; runs share the cores


class Design:
    """A core, and ways to run it. Each is made when it is first needed, and once.

    With ``verilog``, those files stand in for the core that hopfab would write.
    """

    def __init__(
        self,
        driver: Driver,
        *,
        name: str | None = None,
        verilog: Sequence[Path] = (),
        simulator: str | None = None,
    ) -> None:
        if simulator not in (None, *SIMULATORS):
            raise InputError(f"The simulator is one of {', '.join(SIMULATORS)}, not {simulator!r}")
        if verilog and simulator == "amaranth":
            raise InputError("Amaranth's simulator cannot run Verilog; icarus or verilator can")
        self.driver, self.plan, self.verilog = driver, driver.plan, tuple(verilog)
        self._choice = simulator
        self._simulators: dict[str, Simulator] = {}
        self.name = name or (self._top_module() if verilog else DEFAULT_NAME)

    @cached_property
    def sources(self) -> dict[str, bytes]:
        """The Verilog that simulators compile, under names that any tool accepts."""
        if not self.verilog:
            return {f"{self.name}.v": files.core_verilog(self.driver, self.name).encode()}
        return {
            re.sub(r"[^\w.]", "_", f"{number}_{path.name}", flags=re.ASCII): path.read_bytes()
            for number, path in enumerate(self.verilog, 1)
        }

    @cached_property
    def testbench(self) -> str:
        """Patterns and other probes, then some cut off early; as many as Icarus runs in seconds."""
        network, rng = self.driver.network, np.random.default_rng(0)
        count = int(np.clip(2 * len(network.patterns), 24, 64))
        batches = []
        for schedule, share in (Schedule(), count), (Schedule(update="sync", limit=2), count // 4):
            drawn = draw(network, share, rng)
            result = self.driver.golden(drawn.values, schedule)
            work = self.driver.usual_clocks(result) * network.units
            cheapest = np.argsort(work, kind="stable")
            affordable = max(np.sum(work[cheapest].cumsum() <= _TESTBENCH_UNIT_CLOCKS), 1)
            rows = np.sort(cheapest[:affordable])
            origins = [drawn.origin(row) for row in rows]
            batches.append(files.Batch(schedule, origins, drawn.values[rows]))
        return files.testbench(self.driver, self.name, batches)

    def files(self) -> dict[str, str]:
        """Everything that ``hopfab verilog`` writes."""
        return {
            f"{self.name}.v": self.sources[f"{self.name}.v"].decode(),
            f"{self.name}_tb.v": self.testbench,
        } | files.companions(self.driver, self.name)

    def simulator(self, clocks: int, *, on_verilog: bool = False) -> Simulator:
        """The one that was asked for, or else the one that will be done with ``clocks`` first."""
        choice = self._choice or ("verilator" if "verilator" in self._simulators else None)
        if choice is None and (on_verilog or self.verilog):
            choice = "icarus" if clocks <= _ICARUS_CLOCKS else "verilator"
        elif choice is None:
            work = clocks * (self.plan.bulk + 96)
            choice = "amaranth" if work <= _BUILTIN_UNIT_CLOCKS else "verilator"

        if choice not in self._simulators:
            if choice == "amaranth":
                self._simulators[choice] = Builtin(self.driver.core())
            else:
                kind = Icarus if choice == "icarus" else Verilator
                width = self.plan.address_width
                self._simulators[choice] = kind(self.sources, top=self.name, address_width=width)
        return self._simulators[choice]

    def recall(
        self,
        probes: Array,
        schedule: Schedule = Schedule(),
        held: Held = None,
        *,
        load: bool = False,
        vcd: Path | None = None,
    ) -> Recall:
        """Sends the probes one after another, without a stall, and reads the results."""
        plan, image = self.plan, self.driver.image() if load else None
        if load and not plan.loadable:
            raise InputError("--load needs --core array; a wired core's weights are its wiring")
        expected = self.driver.golden(probes, schedule, held)
        clocks = int(self.driver.usual_clocks(expected).sum())
        simulator = self.simulator(clocks + (0 if image is None else 20 * len(image)))
        # A user's core may be wrong, so it gets far longer than the right answers need.
        patience = 1024 * self.driver.most_clocks(expected)

        def script(packets: Array, earlier: int = 0) -> Script:
            script = Script(patience=patience)
            if image is not None:
                script.write(plan.image_addresses, image)
            words = self.driver.settings(schedule.after(earlier))
            if words != self.driver.settings(Schedule()):
                for register, word in words.items():
                    script.write(register.offset, word)
            script.send(packets, hold=held is not None)
            return script

        packets = self.driver.packets(probes, held)
        if vcd:
            return self._results([simulator.run(script(packets), vcd)])
        parts = self.driver.split(packets, shards(clocks, len(probes)))
        starts = accumulate(map(len, parts), initial=0)
        return self._results(simulator.run_all(list(map(script, parts, starts))))

    def _results(self, logs: Sequence[Log]) -> Recall:
        length = self.plan.beats + 1
        for log in logs:
            if log.fault:
                raise ToolError(f"The simulation failed: {log.fault}")
            if len(log.beats) != len(log.starts) * length:
                raise ToolError(f"The core's results are not {length} beats each")
        spans = np.concatenate([log.beat_clocks[length - 1 :: length] - log.starts for log in logs])
        beats = np.concatenate([log.beats for log in logs]).reshape(-1, length)
        return self.driver.results(beats, cycles=spans % 2**32 + 1)

    def _top_module(self) -> str:
        """The first module with a core's ports."""
        for text in self.sources.values():
            if found := re.search(rb"(?m)^\s*module\s+(\w+)\s*[#(][^;]*\bs_axis_tdata\b", text):
                return found[1].decode()
        raise InputError(f"{self.verilog[0]}: no module in it has the port s_axis_tdata")


def shards(clocks: int, probes: int) -> int:
    """Into how many runs of a simulator to split a job."""
    return int(np.clip(clocks // _SHARD_CLOCKS, 1, probes))
