"""The annealer against dwave-samplers and openjij, and against the best known values.

python benchmarks/annealing.py [race | tune | known | large]

race   Time to target through dimod, on one core: our defaults, and each peer's best schedule.
tune   A step each way from those schedules, to look for better ones. It takes some minutes.
known  Every Biq Mac file for a second and every G-set file for ten, or until its best known value.
large  A sparse graph of 100,000 nodes for five seconds.

HOPFAB_DATA names the folder of public data. Only `large` and the limits use the wall clock.
"""

import argparse
import csv
import itertools
import math
import os
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import dimod
import numpy as np
from common import one_core

import hopfab
from hopfab.golden.fixed import Reals
from hopfab.golden.ising.annealing import anneal
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget
from hopfab.readers.problems import read_problem

CUTS = {"gset/G1.txt": 11613, "gset/G22.txt": 13346, "biqmac/g05_100.0": 1430}

Sample = Callable[..., dimod.SampleSet]


class Schedule(NamedTuple):
    """From β = ``hot`` to ``cold``, in even steps of τ to the ``power``."""

    sweeps: int
    hot: float
    cold: float
    power: float = 1

    def betas(self) -> Reals:
        ends = self.hot**-self.power, self.cold**-self.power
        return np.linspace(*ends, self.sweeps) ** (-1 / self.power)

    def neighbours(self) -> Iterator["Schedule"]:
        for way in -1, 1:
            yield self._replace(sweeps=round(self.sweeps * 2**way))
            yield self._replace(hot=round(self.hot * 1.25**way, 2))
            yield self._replace(cold=round(self.cold * 1.6**way, 2))
            yield self._replace(power=self.power + 0.9 * way)


BEST = {
    ("dwave-samplers", "gset/G1.txt"): Schedule(400, 0.36, 4, 1.5),
    ("dwave-samplers", "gset/G22.txt"): Schedule(800, 0.55, 5.6),
    ("dwave-samplers", "biqmac/g05_100.0"): Schedule(64, 0.55, 4.8),
    ("openjij", "gset/G1.txt"): Schedule(400, 0.36, 4, 1.5),
    ("openjij", "gset/G22.txt"): Schedule(800, 0.55, 4.5),
    ("openjij", "biqmac/g05_100.0"): Schedule(96, 0.5, 4.8),
}


def dwave(schedule: Schedule) -> Sample:
    from dwave.samplers import SimulatedAnnealingSampler

    sample = SimulatedAnnealingSampler().sample
    return partial(sample, beta_schedule_type="custom", beta_schedule=schedule.betas())


def openjij(schedule: Schedule) -> Sample:
    from openjij import SASampler

    betas = [[beta, 1] for beta in schedule.betas()]
    # Given a seed, it would make every read the same.
    return lambda bqm, num_reads, seed: SASampler().sample(bqm, schedule=betas, num_reads=num_reads)


PEERS = {"dwave-samplers": dwave, "openjij": openjij}


def problem(name: str) -> Any:
    return read_problem(Path(os.environ["HOPFAB_DATA"], name))[0]


def model(name: str) -> dimod.BinaryQuadraticModel:
    """Its energy is minus the cut."""
    graph = problem(name)
    edges = graph.rows, graph.columns, graph.weights / 2
    linear, offset = np.zeros(graph.variables), -graph.weights.sum() / 2
    return dimod.BinaryQuadraticModel.from_numpy_vectors(linear, edges, offset, dimod.SPIN)


class Timing(NamedTuple):
    """To reach a cut with 99% confidence.

    Attributes:
        among_many: Milliseconds for the reads that it takes, as a share of large calls.
        alone: For one call that makes just those reads, with all its setting up.
        hits: The reads that reached the cut in measuring this.
    """

    among_many: float
    alone: float
    hits: int

    def __str__(self) -> str:
        return f"{self.among_many:.3g}, {self.alone:.3g} ({self.hits})"


def to_target(sample: Sample, name: str, seconds: float) -> Timing:
    bqm, seeds = model(name), itertools.count()

    def call(reads: int) -> tuple[float, int]:
        start = time.process_time()
        energies = sample(bqm, num_reads=reads, seed=next(seeds)).record.energy
        return time.process_time() - start, np.sum(energies <= -CUTS[name])

    call(1)
    spent, reads, hits, batch = 0.0, 0, 0, 64
    while spent < seconds:
        took, reached = call(batch)
        spent, reads, hits = spent + took, reads + batch, hits + reached
        batch *= 2 if took < seconds / 8 else 1
    if not hits:
        return Timing(math.inf, math.inf, 0)
    tries = math.log(0.01) / math.log1p(-min(hits / reads, 0.99))
    alone = np.median([call(min(math.ceil(tries), reads))[0] for _ in range(5)])
    return Timing(1e3 * spent / reads * tries, 1e3 * alone, hits)


def race() -> None:
    print("Milliseconds among many reads, and in a call alone (hits)\n")
    print(f"| Cut | hopfab | {' | '.join(PEERS)} | Times shorter |\n" + "|---" * 5 + "|")
    for name, cut in CUTS.items():
        ours = to_target(hopfab.Sampler().sample, name, 2)
        peers = [to_target(make(BEST[peer, name]), name, 7) for peer, make in PEERS.items()]
        many, alone, _ = np.min(peers, axis=0) / ours
        cells = " | ".join(map(str, [ours, *peers]))
        print(f"| {Path(name).name} ≥ {cut} | {cells} | {many:.0f}, {alone:.1f} |")


def tune() -> None:
    """Tries a step up and down in each setting, from the best schedule so far."""
    for (peer, name), best in BEST.items():
        for schedule in best, *best.neighbours():
            timing = to_target(PEERS[peer](schedule), name, 2)
            print(f"{peer}, {name}, {schedule}: {timing}", flush=True)


def known() -> None:
    with Path(os.environ["HOPFAB_DATA"], "best_known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(("gset", "biqmac"))]
    print("| File | Best known | Found | Processor seconds |\n" + "|---" * 4 + "|")
    for row in rows:
        posed, best = problem(row["file"]), float(row["value"])
        budget = Budget(seconds=10 if "gset" in row["file"] else 1, target=posed.sign * best)
        start = time.process_time()
        value = posed.value(posed.decode(anneal(posed.ising, budget).state))
        print(f"| {row['file']} | {best:.0f} | {value} | {time.process_time() - start:.3f} |")


def large() -> None:
    nodes, rng = 100_000, np.random.default_rng(0)
    ends = rng.integers(nodes, size=(2, 5 * nodes))
    for kind, weights in (
        ("±1", rng.choice([-1, 1], 5 * nodes)),
        ("real", rng.normal(size=5 * nodes)),
    ):
        found = anneal(Ising.of(np.zeros(nodes), *ends, weights), Budget(seconds=5))
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{kind} weights: {found.energy / nodes:.4f} a node after {found.repeat.sweeps} sweeps,"
            f" in {found.seconds:.2f} s and {megabytes:.0f} MB"
        )


def main() -> None:
    modes = {mode.__name__: mode for mode in (race, tune, known, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", nargs="?", choices=modes, default="race")
    mode = parser.parse_args().mode
    with one_core() if mode in ("race", "tune") else nullcontext():
        modes[mode]()


if __name__ == "__main__":
    main()
