"""Seconds for a probe in ngspice: hopfab against a plain PySpice script on the same circuit.

    python benchmarks/ngspice.py [--units 64] [--probes 100]

The plain script builds a circuit for each probe, and runs 10 time constants in steps of a
hundredth at ngspice's own tolerances, on one core. hopfab's time includes writing the netlist and
starting its workers; it uses every core, so pin the script with `taskset -c 0` to compare one with
one. The exit status is 1 if hopfab is not ten times faster, or its error is over 1%.
"""

import argparse
import logging
import sys
import time

import numpy as np
from PySpice.Spice.Netlist import Circuit
from PySpice.Spice.NgSpice.Shared import NgSpiceShared

from hopfab.analog.crossbar import Crossbar
from hopfab.backends import spice
from hopfab.golden.patterns import Patterns, States, corrupt, random_states
from hopfab.golden.rules import store
from hopfab.toolchain import library

PLAIN_PROBES = 5
TARGET = 10


def plain(crossbar: Crossbar, probe: States) -> States:
    """One recall, written as a first script would be."""
    circuit, supply, tau = Circuit("plain"), crossbar.scale.supply, crossbar.scale.tau
    for i in range(crossbar.units):
        circuit.C(i, f"u{i}", circuit.gnd, crossbar.farads)
        load = crossbar.leak_siemens[i] + abs(crossbar.bias_siemens[i])
        circuit.R(f"leak{i}", f"u{i}", circuit.gnd, 1 / load)
        circuit.I(i, circuit.gnd, f"u{i}", supply * crossbar.bias_siemens[i])
        curve = f"{supply}*tanh({crossbar.gain / supply}*v(u{i}))"
        circuit.B(i, f"p{i}", circuit.gnd, voltage_expression=curve)
        circuit.VCVS(i, f"n{i}", circuit.gnd, f"p{i}", circuit.gnd, -1)
        for j, siemens in enumerate(crossbar.weight_siemens[i]):
            if siemens:
                source = f"p{j}" if siemens > 0 else f"n{j}"
                circuit.R(f"{i}_{j}", source, f"u{i}", 1 / abs(siemens))
    simulator = circuit.simulator()
    simulator.initial_condition(**{f"u{i}": u for i, u in enumerate(crossbar.precharge(probe))})
    analysis = simulator.transient(tau / 100, 10 * tau, use_initial_condition=True)
    return np.sign([float(analysis[f"p{i}"][-1]) for i in range(crossbar.units)]).astype(np.int8)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--units", type=int, default=64)
    parser.add_argument("--probes", type=int, default=100)
    options = parser.parse_args()

    rng, tenth = np.random.default_rng(0), max(options.units // 10, 1)
    network = store(Patterns(random_states(rng, tenth, options.units)))
    probes = corrupt(rng, network.patterns[np.arange(options.probes) % tenth], tenth)
    crossbar = Crossbar.of(network)
    NgSpiceShared.LIBRARY_PATH = library("ngspice")
    logging.getLogger("PySpice").setLevel(logging.CRITICAL)
    version = NgSpiceShared.new_instance().ngspice_version

    start = time.perf_counter()
    theirs = [plain(crossbar, probe) for probe in probes[:PLAIN_PROBES]]
    plain_seconds = (time.perf_counter() - start) / len(theirs)
    start = time.perf_counter()
    ours = spice.recall(network, probes).states
    seconds = (time.perf_counter() - start) / len(ours)

    agree = np.array_equal(theirs, ours[:PLAIN_PROBES])
    error = max(
        (np.abs(run.capacitor_volts - golden.capacitor_volts) / crossbar.swing(golden)).max()
        for run, golden in spice.waveforms(network, probes)
    )
    print(f"ngspice {version}, {network.units} units, {tenth} patterns, {tenth} units wrong")
    print(f"plain PySpice  {plain_seconds:.4f} s a probe")
    print(f"hopfab         {seconds:.4f} s a probe, {plain_seconds / seconds:.1f} times faster")
    print(f"largest error  {error:.2%} of the swing; the states {'agree' if agree else 'differ'}")
    return not (agree and error <= 0.01 and plain_seconds >= TARGET * seconds)


if __name__ == "__main__":
    sys.exit(main())
