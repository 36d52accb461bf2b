"""A search on the stochastic core, in simulation, checked against the golden model as it goes."""

from dataclasses import replace

import numpy as np

from hopfab.arguments import as_network
from hopfab.backends.rtl import Design, driver
from hopfab.backends.tally import Batches, Tally, Validity
from hopfab.golden.errors import InputError
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget, Found
from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.network import of_energy
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import States, random_states
from hopfab.golden.schedule import Schedule
from hopfab.toolchain import ToolError

CLOCK_HZ = 100e6
"""At which simulated time is counted. `fit` tells what a core really reaches."""
RUNS = 32
"""Those of a budget that sets no end."""
MOST_RUNS_TO_TARGET = 1_024
"""For a target alone, since it may be out of reach."""

_BATCH_UNIT_CLOCKS = 2**24  # between two looks at the time: about a second of Verilator


def anneal(
    ising: Ising,
    budget: Budget,
    *,
    bits: int | None = None,
    temperatures: tuple[float, float] | None = None,
    valid: Validity | None = None,
) -> Found:
    """Anneals from one random state after another, and gives the best that is ``valid``.

    ``budget.sweeps`` are those of each run. A result that is not the golden model's, to the flip,
    raises `ToolError`.
    """
    if (budget.sweeps or 0) > MAX_STEPS:
        raise InputError(f"--sweeps is at most {MAX_STEPS:,} on rtl; --runs makes more anneals")
    design = Design(driver(as_network(of_energy(ising, bits, temperatures))))
    schedule = Schedule(limit=budget.sweeps or Schedule().limit, seed=budget.seed)
    unbounded = RUNS if budget.target is None else MOST_RUNS_TO_TARGET
    most = budget.runs or (np.inf if budget.seconds else unbounded)

    def starts(first: int, count: int) -> States:
        generators = (np.random.default_rng([budget.seed, first + run]) for run in range(count))
        return np.vstack([random_states(rng, 1, ising.units) for rng in generators])

    clocks = int(design.driver.usual_clocks(design.driver.golden(starts(0, 1), schedule))[0])
    design.simulator(clocks * int(min(most, MOST_RUNS_TO_TARGET)))  # compiled before time counts
    batch = int(np.clip(_BATCH_UNIT_CLOCKS // (clocks * ising.units), 1, MOST_RUNS_TO_TARGET))

    def batches() -> Batches:
        done = spent = 0
        while done < most:
            probes = starts(done, int(min(batch, most - done)))
            result = _checked(design, probes, schedule.after(done))
            assert result.cycles is not None
            ends = spent + result.cycles.astype(np.int64).cumsum()
            yield list(zip(result.states, (ends / CLOCK_HZ).tolist(), strict=True))
            done, spent = done + len(probes), int(ends[-1])

    tally = Tally(ising, budget.target, valid)
    interrupted = tally.follow(batches(), budget.seconds)
    repeat = replace(budget, seconds=None, sweeps=schedule.limit, runs=len(tally))
    return tally.found(repeat, interrupted)


def _checked(design: Design, probes: States, schedule: Schedule) -> Recall:
    core, result = design.driver, design.recall(probes, schedule)
    for where in core.differences(result, core.golden(probes, schedule)):
        if where:
            raise ToolError(f"The core differs from the golden model: {where}")
    return result
