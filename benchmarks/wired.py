"""Wired layers beside da4ml's, and wired memories, on an ECP5-85F.

    python benchmarks/wired.py layer INPUTS UNITS [--input-bits B] [--seed S] [--no-route]
    python benchmarks/wired.py memory UNITS PATTERNS [--seed S] [--no-route]

A layer has random 4-bit weights and gives its sums. Both sides have a register after each adder,
and pass through the same Yosys and nextpnr. A memory holds random patterns in trained ternary
weights, and its probes have a tenth of their units wrong.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

import hopfab
from hopfab.golden.fixed import Integers
from hopfab.golden.patterns import corrupt, random_states
from hopfab.hdl.fpga import flow
from hopfab.hdl.fpga.devices import DEVICES
from hopfab.hdl.wired.layer import WiredLayer
from hopfab.hdl.wired.memory import WiredMemory

DEVICE = DEVICES["ecp5-85f"]
WRAPPER = """
module top (input clk, input rst, input [{0}-1:0] inputs, output [{1}-1:0] outputs);
  peer peer (.clk(clk), .model_inp(inputs), .model_out(outputs));
endmodule
"""


def measure(name: str, verilog: str, ports: wiring.Signature, route: bool) -> tuple[int, float]:
    started, mhz = time.monotonic(), float("nan")
    with tempfile.TemporaryDirectory() as scratch:
        area = flow.synthesise(verilog.encode(), "top", ports, DEVICE, Path(scratch))
        if route:
            mhz = flow.route(DEVICE, area, Path(scratch), 0).fmax_mhz
    seconds = time.monotonic() - started
    print(f"{name}: {area.luts} LUTs, {area.ffs} FFs, {mhz:.1f} MHz ({seconds:.0f} s)", flush=True)
    return area.luts, mhz


def da4ml(weights: Integers, top: int) -> tuple[str, wiring.Signature, int]:
    """Its Verilog for inputs from 0 to ``top``, that module's ports, and its latency."""
    from da4ml.codegen import RTLModel
    from da4ml.trace import FixedVariableArray, HWConfig, comb_trace, to_pipeline
    from da4ml.types import minimal_kif

    ones = np.ones(weights.shape[1])
    inputs = FixedVariableArray.from_lhs(0 * ones, top * ones, ones, HWConfig(1, -1, 1))
    pipeline = to_pipeline(comb_trace(inputs, inputs @ weights.T.astype(float)), 1, verbose=False)
    with tempfile.TemporaryDirectory() as scratch:
        RTLModel(pipeline, "peer", scratch).write()
        source = Path(scratch, "src")
        files = [source / "peer.v", *source.glob("peer_stage*.v")]
        files += [source / "static" / name for name in ("shift_adder.v", "negative.v")]
        text = "\n".join(file.read_text() for file in files)
    sides = pipeline.inp_qint, pipeline.out_qint
    widths = [sum(sum(minimal_kif(each)) for each in side) for side in sides]
    ports = wiring.Signature({"inputs": In(widths[0]), "outputs": Out(widths[1])})
    return text + WRAPPER.format(*widths), ports, len(pipeline.solutions) + 1


def layer(inputs: int, units: int, input_bits: int, seed: int, route: bool) -> None:
    weights = np.random.default_rng(seed).integers(-7, 8, (units, inputs))
    ours = WiredLayer(weights, ranges=range(2**input_bits), threshold=False)
    measure(f"hopfab, {ours.latency} clocks", ours.verilog("top"), ours.signature, route)
    verilog, ports, latency = da4ml(weights, 2**input_bits - 1)
    measure(f"da4ml, {latency} clocks", verilog, ports, route)


def memory(units: int, patterns: int, seed: int, route: bool) -> None:
    rng = np.random.default_rng(seed)
    network = hopfab.store(random_states(rng, patterns, units), bits=2)
    probes = corrupt(rng, np.resize(network.patterns, (256, units)), round(units / 10))
    steps = hopfab.recall(network, probes, update="sync").steps
    assert steps is not None
    bare, clocks = WiredMemory(network), 1 + steps.mean()
    print(f"{np.count_nonzero(network.weights)} weights; {clocks:.2f} clocks, loading included")
    luts, mhz = measure("the bare memory", bare.verilog("top"), bare.signature, route)
    if route:
        print(f"  {luts * clocks / mhz:.1f} LUT µs", flush=True)
        fit = hopfab.fit(network, core="wired")
        print(f"the core: {fit.luts} LUTs, {fit.fmax_mhz:.1f} MHz, {fit.cycles:.2f} clocks")
        print(f"  {fit.luts * fit.recall_us:.1f} LUT µs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["layer", "memory"])
    parser.add_argument("sizes", type=int, nargs=2)
    parser.add_argument("--input-bits", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-route", dest="route", action="store_false")
    given = parser.parse_args()
    if given.kind == "layer":
        layer(*given.sizes, given.input_bits, given.seed, given.route)
    else:
        memory(*given.sizes, given.seed, given.route)
