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
from hopfab.backends.tally import Tally, Validity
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
    ising: Ising,
    budget: Budget,
    *,
    scale: Scale = Scale(),
    neuron: Neuron = Neuron(),
    valid: Validity | None = None,
) -> Found:
    """The lowest of the ``valid`` states that the outputs show at the end of each run.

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
    crossbar = Crossbar.of(as_network(of_energy(ising)), scale, neuron)
    runs = budget.runs or (None if budget.seconds else RUNS)

    tally, last, interrupted = Tally(ising, budget.target, valid), 0, False
    try:
        with closing(_answers(crossbar, runs, budget.seed)) as answers:
            for run, state in enumerate(answers, 1):
                if isinstance(state, SimulationError):
                    if not tally and run in (HOPELESS_RUNS, runs):
                        raise SimulationError(f"No anneal has run to its end: {state}")
                    _log.warning("Run %d gave no answer: %s", run, state)
                else:
                    last = run
                    tally.add(state, run * crossbar.limit_taus * scale.tau)
                if tally.reached or (tally and time.monotonic() >= deadline):
                    break
    except KeyboardInterrupt:
        if not tally:
            raise
        interrupted = True
    return tally.found(Budget(runs=last, seed=budget.seed), interrupted)


def _answers(
    crossbar: Crossbar, runs: int | None, seed: int
) -> Generator[States | SimulationError, None, None]:
    """Of so many runs, or without end. Each is the same however many follow it."""
    rng = np.random.default_rng(seed)
    probes = (random_states(rng, 1, crossbar.units)[0] for _ in itertools.count())
    with simulate(crossbar, Subcircuit.of(crossbar), itertools.islice(probes, runs)) as results:
        for run in progress(results, "ngspice", runs):
            yield run if isinstance(run, SimulationError) else crossbar.state(run)
