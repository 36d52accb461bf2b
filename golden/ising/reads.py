"""Many anneals of one length, with the state in which each ends: what a sampler returns."""

from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from hopfab.golden.fixed import Reals
from hopfab.golden.ising.cooling import freezing_range, schedule
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.metropolis import Words
from hopfab.golden.ising.replicas import REPLICAS, Halt, Replicas, unpack
from hopfab.golden.patterns import States
from hopfab.golden.threads import cores

_JOB = 10**7  # the least work that is worth handing to a thread


def default_sweeps(units: int) -> int:
    """About the length at which restarting begins to pay better than cooling more slowly."""
    return min(max(units // 3, 64), 1000)


def reads(
    ising: Ising,
    count: int,
    *,
    sweeps: int,
    seed: int,
    temperatures: tuple[float, float] | None = None,
    seconds: float | None = None,
) -> tuple[States, Reals, tuple[float, float]]:
    """The last states of ``count`` anneals, their energies, and the temperatures that were used.

    Args:
        temperatures: If given, they are followed and nothing else is done, so that the reads are
            fair samples. If not, each read descends to a local minimum, and where ``count`` leaves
            replicas to spare the worst are dropped.
        seconds: Then the anneals under way are cut short, and no more are begun.
    """
    replicas, halt = Replicas(ising), Halt()
    ends = temperatures or freezing_range(replicas)
    cooling = schedule(*ends, sweeps)
    batches = range(-(-count // REPLICAS))
    size = max(_JOB // (replicas.work * sweeps), 1)

    def run(first: int) -> list[tuple[Words, Reals]]:
        rng, results = np.random.default_rng([seed, first]), []
        for batch in batches[first : first + size]:
            if halt and batch:
                break
            states = replicas.random(rng)
            replicas.sweep(states, cooling, rng, halt)
            if temperatures is None:
                replicas.descend(states)
            results.append((states, replicas.energies(states)))
        return results

    if len(batches) <= size and seconds is None:
        results = run(0)
    else:
        replicas.load()
        with ThreadPoolExecutor(cores()) as pool:
            try:
                jobs = [pool.submit(run, first) for first in batches[::size]]
                wait(jobs, seconds)
            finally:
                halt.set()
        results = [result for job in jobs for result in job.result()]

    words, energies = np.stack([words for words, _ in results]), np.ravel([e for _, e in results])
    kept = np.arange(min(count, len(energies)))
    if temperatures is None:
        kept = np.sort(np.argsort(energies, kind="stable")[:count])
    return unpack(words, kept), energies[kept], ends
