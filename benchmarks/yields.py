"""Seconds for one imperfect circuit: the golden model against ngspice. And the error with wires.

    python benchmarks/yields.py PATTERNS [--samples 1000] [--tolerance 0.05]

A sample in ngspice is one netlist and a run from every pattern, on every core. A sample on the
golden model is charged its share of the whole estimate, with the noisy probes, on one core. The
exit status is 1 if the command's work takes over 60 ms a sample, if the golden model is not 50
times faster, if the two disagree, or if the error with 2.5 Ω wires at 32 units is over 1%.
"""

import argparse
import sys
import time

import numpy as np

import hopfab
from hopfab.analog.imperfections.holding import Ending
from hopfab.analog.imperfections.kinds import Wires
from hopfab.analog.imperfections.lot import Lot
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.simulation import simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.patterns import random_states

SPICE_SAMPLES = 3
MOST_SECONDS, LEAST_RATIO, MOST_ERROR = 0.06, 50, 0.01


def held_in_ngspice(lot: Lot, sample: int) -> bool:
    circuit = lot.circuit(sample)
    with simulate(circuit, Subcircuit.of(circuit), lot.patterns) as runs:
        held = [
            not isinstance(run, SimulationError) and Ending.of(circuit, run, pattern).held
            for run, pattern in zip(runs, lot.patterns, strict=True)
        ]
    return all(held)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns")
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--tolerance", type=float, default=0.05)
    options = vars(parser.parse_args())
    network, samples = hopfab.store(options.pop("patterns")), options["samples"]

    start = time.perf_counter()
    found = hopfab.estimate_yield(network, **options)
    whole = time.perf_counter() - start
    start = time.perf_counter()
    hopfab.estimate_yield(network, spice=0, **options)
    golden = (time.perf_counter() - start) / samples
    start = time.perf_counter()
    verdicts = [held_in_ngspice(found.lot, sample) for sample in range(SPICE_SAMPLES)]
    spice = (time.perf_counter() - start) / SPICE_SAMPLES
    agree = found.passed and verdicts == [one.held for one in found.lot.holdings(SPICE_SAMPLES)]

    wired = hopfab.store(random_states(np.random.default_rng(0), 4, 32))
    check = hopfab.estimate_yield(wired, imperfections=[Wires(2.5)], samples=2, spice=2).spice
    assert check is not None

    print(f"{network}, {found.lot}: {found.held}")
    print(f"yield, with its check  {whole:.1f} s")
    print(f"ngspice                {spice:.3f} s a sample; it {'agrees' if agree else 'disagrees'}")
    print(f"golden                 {golden:.4f} s a sample, {spice / golden:.0f} times faster")
    print(f"2.5 Ω wires, 32 units  largest error {check.max_error:.2%} of the swing")
    fast = whole <= MOST_SECONDS * samples and spice >= LEAST_RATIO * golden
    return not (fast and agree and check.passed and check.max_error <= MOST_ERROR)


if __name__ == "__main__":
    sys.exit(main())
