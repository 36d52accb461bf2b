"""A search on the stochastic core, in simulation, checked against the golden model as it goes."""

import time
from dataclasses import replace

import numpy as np

from hopfab.arguments import as_network
from hopfab.backends.rtl import Design, driver
from hopfab.backends.tally import Tally, Validity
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
    deadline = time.monotonic() + (budget.seconds or np.inf)

    runs, spent, interrupted = Tally(ising, budget.target, valid), 0, False
    try:
        while not runs or (len(runs) < most and not runs.reached and time.monotonic() < deadline):
            probes = starts(len(runs), int(min(batch, most - len(runs))))
            result = _checked(design, probes, schedule.after(len(runs)))
            assert result.cycles is not None
            for state, cycles in zip(result.states, result.cycles.tolist(), strict=True):
                spent += cycles
                runs.add(state, spent / CLOCK_HZ)
                if runs.reached:
                    break
    except KeyboardInterrupt:
        if not runs:
            raise
        interrupted = True
    repeat = replace(budget, seconds=None, sweeps=schedule.limit, runs=len(runs))
    return runs.found(repeat, interrupted)


def _checked(design: Design, probes: States, schedule: Schedule) -> Recall:
    core = design.driver
    result = design.recall(probes, schedule)
    beats = core.result_beats(result), core.result_beats(core.golden(probes, schedule))
    for got, golden in zip(*beats, strict=True):
        if (got != golden).any():
            where = core.first_difference(got, golden)
            raise ToolError(f"The core differs from the golden model: {where}")
    return result
