"""Three ways to play a script to a core."""

import hashlib
import logging
import shutil
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from amaranth.lib import wiring
from amaranth.sim import Simulator as AmaranthSimulator

from hopfab.golden.progress import progress
from hopfab.golden.threads import cores
from hopfab.hdl.export.verilog import convert
from hopfab.hdl.sim.bench import Bench
from hopfab.hdl.sim.player import Event
from hopfab.hdl.sim.script import Log, Script
from hopfab.toolchain import cached_file, program, run

_EVENT_BYTES = Event.size // 8
_ALL = range(2**32)
_CLOCK_SECONDS = 10e-9


class Simulator:
    """Runs scripts on one core, each from power-up."""

    name: ClassVar[str]
    threads: ClassVar[int] = 1

    def run(self, script: Script, vcd: Path | None = None, clocks: range = _ALL) -> Log:
        """Saves waveforms in ``vcd``: of ``clocks`` at least, after which the run may end."""
        raise NotImplementedError

    def run_all(self, scripts: Sequence[Script]) -> list[Log]:
        pool = ThreadPoolExecutor(self.threads)
        try:
            logs = (pool.map if self.threads > 1 else map)(self.run, scripts)
            return list(progress(logs, self.name, len(scripts)))
        finally:
            pool.shutdown(cancel_futures=True)


class Builtin(Simulator):
    """Amaranth's own simulator, on the core itself. It is slow, and needs nothing installed."""

    name = "Amaranth's simulator"

    def __init__(self, core: wiring.Component) -> None:
        self._bench = Bench(core, address_width=len(core.bus.awaddr))
        # It compiles masks into decimal text, and those of a wide core pass Python's limit.
        digits = sys.get_int_max_str_digits()
        sys.set_int_max_str_digits(0)
        try:
            self._simulator = AmaranthSimulator(self._bench)
        finally:
            sys.set_int_max_str_digits(digits)
        self._simulator.add_clock(_CLOCK_SECONDS)
        self._simulator.add_testbench(self._play)
        self._instructions: list[int] = []
        self._events = bytearray()

    def run(self, script: Script, vcd: Path | None = None, clocks: range = _ALL) -> Log:
        if self._instructions:
            self._simulator.reset()
        self._instructions, self._events = script.instructions().tolist(), bytearray()
        if vcd is None:
            self._simulator.run()
        else:
            with self._simulator.write_vcd(str(vcd)):
                self._simulator.run()
        return Log.of(np.frombuffer(self._events, "<u4").reshape(-1, _EVENT_BYTES // 4))

    async def _play(self, context: Any) -> None:
        bench = self._bench
        watched = bench.next, bench.eventful, bench.happened, bench.halt
        for instruction in self._instructions:
            context.set(bench.instruction, instruction)
            taken = False
            while not taken:
                *_, taken, eventful, event, halt = await context.tick().sample(*watched)
                if eventful:
                    self._events += event.to_bytes(_EVENT_BYTES, "little")
                if halt:
                    return


class _OnVerilog(Simulator):
    """A program outside Python, which runs Verilog sources and reads the script from a file."""

    threads = cores()

    def __init__(self, sources: dict[str, bytes], *, top: str, address_width: int) -> None:
        templates = resources.files(__package__) / "templates"
        bench = convert(Bench(top, address_width=address_width), "hopfab_bench")
        # Ours come first, so that an error in a user's file is told of that file.
        self._sources = {
            "hopfab_bench.v": bench.encode(),
            "hopfab_harness.v": (templates / "harness.v").read_bytes(),
        } | sources

    def _command(self, *, waves: bool) -> list[str | Path]:
        raise NotImplementedError

    def _write_sources(self, folder: Path) -> None:
        for name, content in self._sources.items():
            (folder / name).write_bytes(content)

    def run(self, script: Script, vcd: Path | None = None, clocks: range = _ALL) -> Log:
        command = self._command(waves=vcd is not None)
        if vcd is not None:
            command += [f"+first={clocks[0]}", f"+last={clocks[-1]}"]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            lines = script.instructions().astype(">u8").tobytes().hex("\n", 8)
            (folder / "script.hex").write_text(lines + "\n")
            run(command, folder, what=self.name)
            text = (folder / "events.hex").read_bytes()
            if vcd is not None:
                shutil.copyfile(folder / "waves.vcd", vcd)

        known = text.translate(bytes.maketrans(b"xXzZ", b"0000"))
        rows = np.frombuffer(bytes.fromhex(known.decode()), ">u4").reshape(-1, _EVENT_BYTES // 4)
        changed = np.frombuffer(text, np.uint8) != np.frombuffer(known, np.uint8)
        return Log.of(rows[:, ::-1].astype(np.uint32), changed.reshape(-1, 2 * _EVENT_BYTES).any(1))


class Icarus(_OnVerilog):
    """Starts at once, and sees X and Z."""

    name = "Icarus Verilog"

    def __init__(self, sources: dict[str, bytes], *, top: str, address_width: int) -> None:
        super().__init__(sources, top=top, address_width=address_width)
        self._folder = tempfile.TemporaryDirectory()
        self._write_sources(Path(self._folder.name))
        self._compiled = compile_for_icarus(
            Path(self._folder.name), list(self._sources), "hopfab_harness"
        )

    def _command(self, *, waves: bool) -> list[str | Path]:
        return [program("vvp"), "-n", self._compiled]


def compile_for_icarus(folder: Path, sources: list[str], top: str) -> Path:
    """Gives the file for ``vvp`` to run."""
    options = "-g2005", "-s", top, "-o", "compiled.vvp"
    run([program("iverilog"), *options, *sources], folder, what=Icarus.name)
    return folder / "compiled.vvp"


class Verilator(_OnVerilog):
    """Takes some seconds to compile, once for each design, and is then by far the fastest."""

    name = "Verilator"

    def _command(self, *, waves: bool) -> list[str | Path]:
        verilator = program("verilator")
        options = [
            *("--cc", "--exe", "--build", "--top-module", "hopfab_harness", "-o", "simulation"),
            *("-Wno-fatal", "-Wno-lint", "-Wno-style", "--no-timing", "--x-assign", "fast"),
            # conda-forge's Verilator would look for conda's compiler on PATH.
            *("-MAKEFLAGS", "CXX=c++ LINK=c++ AR=ar OPT_FAST=-O1 OPT_GLOBAL=-O0"),
            *["--trace"] * waves,
        ]
        main = (resources.files(__package__) / "templates" / "harness.cpp").read_bytes()
        recipe = verilator, verilator.stat().st_mtime_ns, options, main, self._sources

        def build(folder: Path) -> Path:
            logging.getLogger(__name__).info("Compiling the Verilog with Verilator")
            self._write_sources(folder)
            (folder / "harness.cpp").write_bytes(main)
            jobs = "-j", str(self.threads)
            run([verilator, *options, *jobs, *self._sources, "harness.cpp"], folder, what=self.name)
            return folder / "obj_dir" / "simulation"

        return [cached_file("verilator", hashlib.sha256(repr(recipe).encode()).hexdigest(), build)]
