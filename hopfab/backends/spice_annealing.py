"""Optimisation on the analog circuit: the best of many anneals in ngspice."""

import itertools
import logging

import numpy as np

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.neurons import Neuron
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.scale import Scale
from hopfab.analog.simulation import HOPELESS_RUNS, simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.arguments import as_network
from hopfab.backends.tally import Batches, Tally, Validity
from hopfab.golden.errors import InputError
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget, Found
from hopfab.golden.network import of_energy
from hopfab.golden.patterns import random_states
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
    crossbar = Crossbar.of(as_network(of_energy(ising)), scale, neuron)
    runs = budget.runs or (None if budget.seconds else RUNS)
    tally = Tally(ising, budget.target, valid)
    interrupted = tally.follow(_batches(crossbar, runs, budget.seed), budget.seconds)
    last = round(tally.seconds / (crossbar.limit_taus * scale.tau))  # failed runs count
    return tally.found(Budget(runs=last, seed=budget.seed), interrupted)


def _batches(crossbar: Crossbar, runs: int | None, seed: int) -> Batches:
    """So many runs, or without end, one by one. Each is the same however many follow it."""
    rng, answered = np.random.default_rng(seed), False
    probes = (random_states(rng, 1, crossbar.units)[0] for _ in itertools.count())
    with simulate(crossbar, Subcircuit.of(crossbar), itertools.islice(probes, runs)) as results:
        for count, run in enumerate(progress(results, "ngspice", runs), 1):
            if not isinstance(run, SimulationError):
                answered = True
                yield [(crossbar.state(run), count * crossbar.limit_taus * crossbar.scale.tau)]
            elif not answered and count in (HOPELESS_RUNS, runs):
                raise SimulationError(f"No anneal has run to its end: {run}")
            else:
                _log.warning("Run %d gave no answer: %s", count, run)
                yield []
