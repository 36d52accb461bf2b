"""From a saved network to a bitstream for the iCEBreaker."""

import json
import logging
import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

import click
from amaranth import Elaboratable, Module
from amaranth.lib import io
from amaranth_boards.icebreaker import ICEBreakerPlatform

import hopfab
from hopfab.cli.running import Answer, answering

from .gateware import SerialMemory
from .protocol import BAUD

TOOLS = {"YOSYS": "yosys", "NEXTPNR_ICE40": "nextpnr-ice40", "ICEPACK": "icepack"}
"""The variables by which Amaranth finds each tool."""


class Top(Elaboratable):
    """Puts ``core`` on the board's first UART."""

    def __init__(self, core: hopfab.BinaryCore) -> None:
        self._core = core

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        divisor = round(platform.default_clk_frequency / BAUD)
        pins = platform.request("uart", 0, dir="-")
        m.submodules.memory = memory = SerialMemory(self._core, divisor=divisor)
        m.submodules.rx = rx = io.Buffer("i", pins.rx)
        m.submodules.tx = tx = io.Buffer("o", pins.tx)
        m.d.comb += [memory.rx.eq(rx.i), tx.o.eq(memory.tx)]
        return m


@click.command()
@click.argument("net", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), default="build/board")
@click.option("--lanes", default=8, show_default=True, help="Weights added in a clock.")
@answering
def main(net: Path, output: Path, lanes: int) -> Answer:
    """Build a bitstream that powers up holding NET."""
    core = hopfab.BinaryCore(hopfab.load(net), lanes=lanes)
    bitstream = output / "top.bin"
    bitstream.unlink(missing_ok=True)  # a build that fails must not leave an older one to flash

    logging.getLogger("hopfab").info("Building a core of %s", core.plan)
    scripts = Path(sysconfig.get_path("scripts"))
    yowasp = {variable: str(scripts / f"yowasp-{tool}") for variable, tool in TOOLS.items()}
    plan = ICEBreakerPlatform().prepare(Top(core), nextpnr_opts="--report top.report.json")
    try:
        plan.execute_local(output, env=yowasp | dict(os.environ))
    except subprocess.CalledProcessError as error:
        raise hopfab.ToolError(
            f"The build failed; its logs are in {output}. "
            f"`hopfab fit {net} --device up5k --lanes {lanes}` tells whether the core fits"
        ) from error

    report = json.loads((output / "top.report.json").read_text())
    cells, brams = (report["utilization"][kind] for kind in ("ICESTORM_LC", "ICESTORM_RAM"))
    (clock,) = report["fmax"].values()
    facts = {"cells": cells["used"], "brams": brams["used"], "fmax_mhz": clock["achieved"]}
    lines = [
        f"area   {cells['used']:,} of {cells['available']:,} logic cells, "
        f"{brams['used']} of {brams['available']} block RAMs",
        f"clock  {clock['constraint']:.0f} MHz, of at most {clock['achieved']:.1f}",
        f"Wrote {bitstream}",
    ]
    return Answer(facts, lines)


if __name__ == "__main__":
    main()
