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
    firsts = iter(batches[::size])  # shared, so each goes to whichever thread is free
    done: dict[int, tuple[Words, Reals]] = {}

    def work() -> None:
        for first in firsts:
            rng = np.random.default_rng([seed, first])
            for batch in batches[first : first + size]:
                if halt and batch:
                    return
                states = replicas.random(rng)
                replicas.sweep(states, cooling, rng, halt)
                if temperatures is None:
                    replicas.descend(states)
                done[batch] = states, replicas.energies(states)

    if len(batches) <= size and seconds is None:
        work()
    else:
        replicas.load()
        with ThreadPoolExecutor(workers := cores()) as pool:
            try:
                jobs = [pool.submit(work) for _ in range(workers)]
                wait(jobs, seconds)
            finally:
                halt.set()
        for job in jobs:
            job.result()  # raises what the thread did

    words, energies = map(np.array, zip(*(done[batch] for batch in sorted(done)), strict=True))
    energies = energies.ravel()
    kept = np.arange(min(count, len(energies)))
    if temperatures is None:
        kept = np.sort(np.argsort(energies, kind="stable")[:count])
    return unpack(words, kept), energies[kept], ends
