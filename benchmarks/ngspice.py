"""Speed and endurance in ngspice: against a plain PySpice script, at 256 units, and over time.

    python benchmarks/ngspice.py [endurance] [large] [speed]

The plain script builds a circuit for each probe, and runs 10 time constants in steps of a
hundredth at ngspice's own tolerances, on one core. hopfab's time includes writing the netlist and
starting its workers. It uses every core, and the targets are for two: `taskset -c 0,1`. Processor
time and memory include the workers'; memory is read from Linux's /proc. NGSPICE_LIBRARY_PATH
chooses another ngspice. The exit status is 1 if a target is missed.
"""

import argparse
import logging
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import memories, noisy, processor_seconds
from PySpice.Spice.Netlist import Circuit
from PySpice.Spice.NgSpice.Shared import NgSpiceShared

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.simulation import simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.analog.waveforms import Waveforms
from hopfab.backends import spice
from hopfab.golden.network import Network
from hopfab.golden.patterns import States
from hopfab.golden.threads import cores
from hopfab.toolchain import library

RACES = (64, 400, 5), (128, 60, 2)  # units, then the probes of hopfab and of the plain script
LEAST_SPEED_UP, MOST_ERROR = 25, 0.01
LARGE_UNITS, LARGE_PROBES, MOST_SECONDS, MOST_MEGABYTES = 256, 4, 5, 1000
LONG_UNITS, LONG_PROBES, WARM_PROBES, MOST_GROWTH = 32, 2000, 50, 0.1


@dataclass
class Cost:
    """Seconds for one probe, by the clock and of processor time."""

    wall: float = 0
    processor: float = 0

    def __str__(self) -> str:
        return f"{self.wall:.3g} s a probe ({self.processor:.3g} s of processor time)"


@contextmanager
def timed(probes: int) -> Iterator[Cost]:
    cost, wall, processor = Cost(), time.perf_counter(), processor_seconds()
    yield cost
    cost.wall = (time.perf_counter() - wall) / probes
    cost.processor = (processor_seconds() - processor) / probes


def megabytes(key: str) -> float:
    """A line of /proc's ``status``, summed over this process and its children."""
    kibibytes = 0
    for file in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # a process that has just ended
            status = dict(re.findall(r"^(\w+):\s+(\d+)", file.read_text(), re.MULTILINE))
            if str(os.getpid()) in (status["Pid"], status["PPid"]):
                kibibytes += int(status.get(key, 0))
    return kibibytes * 1024 / 1e6


def workload(units: int, probes: int) -> tuple[Network, States]:
    """A tenth as many patterns as units, and probes with a tenth of their units wrong."""
    network = memories(units, units // 10, "trained")
    return network, noisy(network, probes)[1]


def runs(crossbar: Crossbar, probes: States) -> Iterator[Waveforms]:
    """Each probe's waveforms, given while the workers still live."""
    with simulate(crossbar, Subcircuit.of(crossbar), probes) as results:
        for run in results:
            if isinstance(run, SimulationError):
                raise run
            yield run


def error(crossbar: Crossbar, probe: States, run: Waveforms) -> float:
    """The furthest that a capacitor strays from the golden model, as a share of its swing."""
    golden = crossbar.golden(crossbar.precharge(probe), run.seconds)
    return (np.abs(run.capacitor_volts - golden.capacitor_volts) / crossbar.swing(golden)).max()


def judge(figure: str, target: str, met: bool) -> bool:
    print(f"  {figure:<64}{'meets' if met else 'MISSES'} {target}", flush=True)
    return met


def judge_error(crossbar: Crossbar, probes: States, results: list[Waveforms]) -> bool:
    worst = max(error(crossbar, *pair) for pair in zip(probes, results, strict=True))
    return judge(
        f"largest error {worst:.2%} of the swing", f"{MOST_ERROR:.0%}", worst <= MOST_ERROR
    )


def find_ngspice() -> None:
    """Lets the plain script use the library that hopfab does."""
    NgSpiceShared.LIBRARY_PATH = library("ngspice")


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


def endurance() -> Iterator[bool]:
    print(f"{LONG_UNITS} units, {LONG_PROBES} probes in one process")
    network, probes = workload(LONG_UNITS, LONG_PROBES)
    first, *later = [
        megabytes("VmRSS")
        for count, _ in enumerate(runs(Crossbar.of(network), probes), 1)
        if count % WARM_PROBES == 0
    ]
    growth = max(later) / first - 1
    figure = f"memory grows by {growth:.1%}, from {first:.0f} MB after {WARM_PROBES} probes"
    yield judge(figure, f"{MOST_GROWTH:.0%}", growth < MOST_GROWTH)


def large() -> Iterator[bool]:
    print(f"{LARGE_UNITS} units, {LARGE_PROBES} probes")
    network, probes = workload(LARGE_UNITS, LARGE_PROBES)
    results = []
    with timed(len(probes)) as cost:
        crossbar = Crossbar.of(network)
        for run in runs(crossbar, probes):
            results.append(run)
            peak = megabytes("VmHWM")
    yield judge(str(cost), f"{MOST_SECONDS} s", cost.wall <= MOST_SECONDS)
    yield judge(f"memory peaks at {peak:.0f} MB", f"{MOST_MEGABYTES} MB", peak <= MOST_MEGABYTES)
    yield judge_error(crossbar, probes, results)


def speed() -> Iterator[bool]:
    for units, count, plain_count in RACES:
        print(f"{units} units, {count} probes")
        network, probes = workload(units, count)
        crossbar = Crossbar.of(network)
        with timed(plain_count) as theirs:
            plain_states = [plain(crossbar, probe) for probe in probes[:plain_count]]
        with timed(count) as ours:
            result = spice.recall(network, probes)
        print(f"  plain PySpice {theirs}\n  hopfab        {ours}")
        ratio, thrift = theirs.wall / ours.wall, theirs.processor / ours.processor
        figure = f"{ratio:.1f} times as fast ({thrift:.1f} in processor time)"
        yield judge(figure, f"{LEAST_SPEED_UP} times", ratio >= LEAST_SPEED_UP)
        same = (result.states[:plain_count] == plain_states).all(axis=1).sum()
        figure = f"{same} of {plain_count} plain states agree; {len(result.failures)} runs failed"
        yield judge(figure, "all; none", same == plain_count and not result.failures)
        yield judge_error(crossbar, probes, list(runs(crossbar, probes)))


def main() -> int:
    # Memory is measured first, since the plain script leaks it.
    parts = {part.__name__: part for part in (endurance, large, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"There is no part called {min(unknown)!r}")

    find_ngspice()
    logging.getLogger("PySpice").setLevel(logging.CRITICAL)
    print(f"ngspice {NgSpiceShared.new_instance().ngspice_version}, {cores()} cores")
    verdicts = [met for name, part in parts.items() if name in chosen for met in part()]
    return not all(verdicts)


if __name__ == "__main__":
    sys.exit(main())
