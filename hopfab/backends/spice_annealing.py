"""Optimisation on the analog circuit: the best of many anneals in ngspice."""

import itertools
import logging
import math
import time
from collections.abc import Generator
from contextlib import closing

import numpy as np

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.neurons import Neuron
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.scale import Scale
from hopfab.analog.simulation import HOPELESS_RUNS, simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.arguments import as_network
from hopfab.golden.errors import InputError
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget, Found
from hopfab.golden.network import of_energy
from hopfab.golden.patterns import States, random_states
from hopfab.golden.progress import progress

RUNS = 40
MOST_UNITS = 512

_log = logging.getLogger(__name__)


def anneal(
    ising: Ising, budget: Budget, *, scale: Scale = Scale(), neuron: Neuron = Neuron()
) -> Found:
    """The lowest of the states that the outputs show at the end of each run.

    Without ``runs`` or ``seconds`` it makes `RUNS`. The clock is read after each run. One on which
    ngspice fails is logged, and the others go on.
    """
    if budget.sweeps is not None:
        raise InputError("A circuit moves in continuous time, and has no --sweeps; give --runs")
    if ising.units > MOST_UNITS:
        raise InputError(
            f"ngspice anneals up to {MOST_UNITS} units, not {ising.units:,}; use --on golden"
        )
    deadline = time.monotonic() + (budget.seconds or math.inf)
    target = -math.inf if budget.target is None else budget.target
    crossbar = Crossbar.of(as_network(of_energy(ising)), scale, neuron)
    runs = budget.runs or (None if budget.seconds else RUNS)

    ends: dict[int, tuple[float, States]] = {}  # by the run's number
    interrupted = False
    try:
        with closing(_answers(crossbar, runs, budget.seed)) as answers:
            for run, state in enumerate(answers, 1):
                if isinstance(state, SimulationError):
                    if not ends and run in (HOPELESS_RUNS, runs):
                        raise SimulationError(f"No anneal has run to its end: {state}")
                    _log.warning("Run %d gave no answer: %s", run, state)
                else:
                    ends[run] = float(ising.energy(state)), state
                    if ends[run][0] <= target:
                        break
                if ends and time.monotonic() >= deadline:
                    break
    except KeyboardInterrupt:
        if not ends:
            raise
        interrupted = True

    energies, states = zip(*ends.values(), strict=True)
    seconds = np.array(list(ends)) * crossbar.limit_taus * scale.tau
    return Found(
        state=states[np.argmin(energies)],
        energy=min(energies),
        repeat=Budget(runs=max(ends), seed=budget.seed),
        seconds=float(seconds[-1]),
        history=np.column_stack([seconds, np.minimum.accumulate(energies)]),
        interrupted=interrupted,
    )


def _answers(
    crossbar: Crossbar, runs: int | None, seed: int
) -> Generator[States | SimulationError, None, None]:
    """Of so many runs, or without end. Each is the same however many follow it."""
    rng = np.random.default_rng(seed)
    probes = (random_states(rng, 1, crossbar.units)[0] for _ in itertools.count())
    with simulate(crossbar, Subcircuit.of(crossbar), itertools.islice(probes, runs)) as results:
        for run in progress(results, "ngspice", runs):
            yield run if isinstance(run, SimulationError) else crossbar.state(run)
