"""Takes a core's Verilog through Yosys and nextpnr."""

import json
import re
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from amaranth import Cat, ClockSignal, Instance, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.arithmetic import registered
from hopfab.hdl.export.verilog import convert
from hopfab.hdl.fpga.devices import ICE40, Device
from hopfab.toolchain import ToolError, run

_AIM_MHZ = 200  # beyond reach, so that nextpnr never stops trying
_MOST_TIMED_LUTS = 16_000  # beyond which placing for speed crowds the wires past routing
_USAGE = r"(\w+): +(\d+)/ *(\d+) +\d+%"


class Overfull(ToolError):
    """The device has too few cells of some kind. ``cells`` is the most needed of any kind."""

    def __init__(self, cells: int) -> None:
        super().__init__(f"The design needs {cells:,} cells, and does not fit")
        self.cells = cells


@dataclass(frozen=True)
class Area:
    """A core's cells after synthesis. A carry cell counts as the LUT4s that it takes."""

    luts: int
    ffs: int
    brams: int
    dsps: int


@dataclass(frozen=True)
class Timing:
    """A core's speed after routing, and the two ends of the path that sets it."""

    fmax_mhz: float
    critical_path: tuple[str, str]


class Jig(wiring.Component):
    """Puts a register on each of a core's ports, as a design around it would, behind two pins."""

    def __init__(self, top: str, ports: wiring.Signature) -> None:
        self._top, self._ports = top, ports
        super().__init__({"serial_in": In(1), "serial_out": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        ports = {"rst": (In, Signal())} | {
            name: (port.flow, Signal(port.shape, name=name))
            for name, port in self._ports.members.items()
        }
        m.submodules.core = Instance(
            self._top,
            ("i", "clk", ClockSignal()),
            *(("i" if flow == In else "o", name, value) for name, (flow, value) in ports.items()),
        )
        inputs, outputs = (Cat(v for flow, v in ports.values() if flow == way) for way in (In, Out))
        shifted, gathered = (Signal(len(wires), reset_less=True) for wires in (inputs, outputs))
        m.d.sync += [
            shifted.eq(Cat(self.serial_in, shifted)),
            gathered.eq(gathered << 1 ^ registered(m, outputs, name="caught")),
        ]
        m.d.comb += [inputs.eq(shifted), self.serial_out.eq(gathered[-1])]
        return m


def synthesise(
    verilog: bytes, top: str, ports: wiring.Signature, device: Device, folder: Path
) -> Area:
    """Leaves a netlist for `route` in ``folder``. The jig around the core is not counted.

    The module ``top`` has ``clk``, ``rst`` and those plain ``ports``.
    """
    family = device.family
    (folder / "core.v").write_bytes(verilog)
    (folder / "jig.v").write_text(convert(Jig(top, ports), "hopfab_jig"))
    script = [
        "read_verilog core.v jig.v",
        f"setattr -mod -set keep_hierarchy 1 {top}",
        f"synth_{family.name} -top hopfab_jig -json netlist.json" + " -dsp" * (family is ICE40),
        "tee -o cells.json stat -json",
    ]
    yowasp("yosys", ["-q", "-l", "yosys.log", "-p", "; ".join(script)], folder)
    modules = json.loads((folder / "cells.json").read_text())["modules"]
    cells: dict[str, int] = modules[f"\\{top}"]["num_cells_by_type"]

    def count(prefix: str) -> int:
        return sum(number for cell, number in cells.items() if cell.startswith(prefix))

    luts = sum(cells.get(cell, 0) * each for cell, each in family.luts.items())
    return Area(luts, count(family.ff), count(family.ram), count(family.dsp))


def route(device: Device, area: Area, folder: Path, seed: int) -> Timing:
    """Places and routes what `synthesise` left."""
    options = [
        *device.options.split(),
        *("--json", "netlist.json", "--report", "timing.json", "-q", "-l", "nextpnr.log"),
        *("--freq", str(_AIM_MHZ), "--timing-allow-fail", "--seed", str(seed + 1)),
        *["--no-tmdriv"] * (area.luts > _MOST_TIMED_LUTS),
    ]
    try:
        yowasp(f"nextpnr-{device.family.name}", options, folder)
    except ToolError as error:
        log = (folder / "nextpnr.log").read_text()
        usage = {cell: (int(used), int(of)) for cell, used, of in re.findall(_USAGE, log)}
        if any(used > of for used, of in usage.values()) or "utilisation limit" in log:
            raise Overfull(max(used for used, _ in usage.values())) from error
        raise
    report = json.loads((folder / "timing.json").read_text())
    (clock,) = report["fmax"].values()
    (path,) = (entry["path"] for entry in report["critical_paths"] if entry["from"] == entry["to"])
    ends = path[0]["to"]["cell"], path[-1]["to"]["cell"]
    # Yosys names a cell for the register nearest to it, and then for the cells on the way there.
    start, end = (re.split(r"_(?=[A-Z]{2})|\$", cell)[0].removeprefix("core.") for cell in ends)
    return Timing(clock["achieved"], (start, end))


def yowasp(tool: str, arguments: list[str], folder: Path) -> str:
    """Runs one of YoWASP's programs, which sees paths relative to ``folder`` only."""
    (entry,) = metadata.entry_points(group="console_scripts", name=f"yowasp-{tool}")
    code = f"from {entry.module} import {entry.attr} as main; main()"
    return run([sys.executable, "-P", "-c", code, *arguments], folder, what=tool)
