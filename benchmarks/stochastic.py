"""The stochastic core's time to the optimum of Max-Cut files, at 99% confidence.

    python benchmarks/stochastic.py DATA/biqmac/g05_100.0:1430 ... [--route]

Success and clocks are counted on the golden model. With --route, the first problem's core is placed
and routed on the ECP5-85F, and its figure comes from the Verilog in simulation, at that clock.
"""

import argparse
import math
from pathlib import Path

import numpy as np

import hopfab
from hopfab.backends.rtl import Design, driver
from hopfab.golden.ising.energy import Ising
from hopfab.golden.network import StochasticNetwork, of_energy
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import random_states
from hopfab.golden.schedule import Schedule


def max_cut(path: Path) -> Ising:
    """Its energy is minus the cut."""
    units = int(path.read_text().split()[0])
    first, second, weights = np.loadtxt(path, skiprows=1, unpack=True)
    return Ising.of(np.zeros(units), first - 1, second - 1, weights / 2, -weights.sum() / 2)


def clocks_to_target(ising: Ising, cut: float, runs: Recall, clocks: float) -> tuple[float, float]:
    """The share of runs that reach the cut, and the clocks for 99%: at least those of one run."""
    share = float(np.mean(ising.energy(runs.states) <= -cut))
    repeats = math.log(0.01) / math.log1p(-min(share, 0.99)) if share else math.inf
    return share, clocks * repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="+", metavar="FILE:CUT")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--sweeps", type=int, default=Schedule().limit)
    parser.add_argument("--route", action="store_true")
    options = parser.parse_args()
    schedule = Schedule(limit=options.sweeps)

    for index, problem in enumerate(options.problems):
        path, _, cut = problem.rpartition(":")
        ising = max_cut(Path(path))
        network = of_energy(ising)
        assert isinstance(network, StochasticNetwork)
        core = driver(network)
        probes = random_states(np.random.default_rng(0), options.runs, ising.units)
        golden = core.golden(probes, schedule)
        mean = core.usual_clocks(golden).mean()
        share, clocks = clocks_to_target(ising, float(cut), golden, mean)
        print(f"{path}: {share:.1%} of runs of {mean:,.0f} clocks; {clocks:,.0f} for 99%")

        if options.route and not index:
            runs = Design(core).recall(probes, schedule)
            assert runs.cycles is not None
            wrong = (core.result_beats(runs) != core.result_beats(golden)).any(axis=1).sum()
            _, clocks = clocks_to_target(ising, float(cut), runs, runs.cycles.mean())
            print(f"  in Verilog: {clocks:,.0f} clocks, {wrong} mismatches", flush=True)
            fit = hopfab.fit(network)
            print(f"  {fit}\n  {clocks / fit.fmax_mhz / 1000:.3f} ms to the target")


if __name__ == "__main__":
    main()
