"""The best of 40 anneals in ngspice, beside the best known value of each problem.

    python benchmarks/analog_annealing.py DATA [NAME ...] [--runs 40] [--seed 0]

DATA holds best_known.csv, and the files that it names; by default, biqmac/g05_60.0 to .9 are run.
The exit status is 1 if an answer is over 1% off, or if fewer than eight in ten are the best known.
"""

import argparse
import csv
import sys
from pathlib import Path

from common import processor_seconds

from hopfab.backends.spice_annealing import RUNS, anneal
from hopfab.golden.ising.search import Budget
from hopfab.readers.problems import read_problem

NAMES = [f"biqmac/g05_60.{number}" for number in range(10)]
MOST_GAP, LEAST_SHARE = 0.01, 0.8
ROUNDING = 1e-4  # of the values in best_known.csv


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with (options.data / "best_known.csv").open() as table:
        known = {row["file"]: float(row["value"]) for row in csv.DictReader(table)}

    print("| Problem | Best known | Found | First in run | Processor seconds a run |")
    print("|---|---|---|---|---|")
    gaps, hits = [], 0
    for name in options.names:
        problem, _ = read_problem(options.data / name)
        start = processor_seconds()
        found = anneal(problem.ising, Budget(runs=options.runs, seed=options.seed))
        seconds = (processor_seconds() - start) / options.runs
        solution = problem.decode(found.state)
        value = float("inf") if solution is None else problem.value(solution)
        gaps.append(abs(value / known[name] - 1))
        hits += abs(value - known[name]) < ROUNDING
        first = 1 + found.history[:, 1].argmin()
        print(f"| {name} | {known[name]:g} | {value:g} | {first} | {seconds:.2f} |", flush=True)
    print(f"{hits} of {len(gaps)} at the best known value; the worst is {max(gaps):.2%} off")
    return int(max(gaps) > MOST_GAP or hits < LEAST_SHARE * len(gaps))


if __name__ == "__main__":
    sys.exit(main())
