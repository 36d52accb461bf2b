"""The analog back end: recall in ngspice, and the SPICE files to take away."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog import deck
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections.sensitivity import sensitivity
from hopfab.analog.neurons import Neuron
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.parts import parts_list
from hopfab.analog.scale import Scale
from hopfab.analog.simulation import simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.errors import InputError
from hopfab.golden.network import Network
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.progress import progress

_log = logging.getLogger(__name__)


def files(
    network: Network, *, name: str = "hopfield", scale: Scale = Scale(), neuron: Neuron = Neuron()
) -> dict[str, str]:
    """The text of the subcircuit, of a deck that runs it, and of its parts list, by file name."""
    crossbar = Crossbar.of(network, scale, neuron)
    if (found := sensitivity(network)) and found.fragile:
        _log.warning("The circuit is fragile: %s", found)
    texts = deck.files(network, crossbar, Subcircuit.of(crossbar, name), *deck.example(network))
    return texts | {f"{name}_parts.csv": parts_list(crossbar)}


def recall(
    network: Network,
    probes: NDArray[Any],
    *,
    limit: int | None = None,
    scale: Scale = Scale(),
    neuron: Neuron = Neuron(),
) -> Recall:
    """Runs each row of ``probes`` through the subcircuit until it settles or time runs out.

    That is after ``limit`` time constants: by default 64, 256 for graded units, 128 for an
    anneal, or 24 for each layer. A probe on which ngspice fails gets the status ``failed``, and the
    others go on.
    """
    crossbar = Crossbar.of(network, scale, neuron).limited(limit)
    if crossbar.anneal and crossbar.limit_taus < (ramps := crossbar.anneal.corners[-1]):
        raise InputError(f"The anneal takes {ramps:g} time constants, more than --limit {limit}")
    states = np.zeros((len(probes), crossbar.state_size), network.patterns.dtype)
    codes, failures = np.empty(len(probes), np.uint8), {}
    for row, run in enumerate(_runs(crossbar, probes)):
        if isinstance(run, SimulationError):
            codes[row], failures[row] = Status.FAILED, str(run)
        else:
            states[row], codes[row] = crossbar.state(run), crossbar.status(run)
    return Recall(network, states, codes, failures=failures)


def waveforms(
    network: Network, probes: NDArray[Any], *, scale: Scale = Scale(), neuron: Neuron = Neuron()
) -> list[tuple[Waveforms, Waveforms]]:
    """For each probe, ngspice's waveforms and then the golden model's, at the same times."""
    crossbar = Crossbar.of(network, scale, neuron)
    pairs = []
    for row, run in enumerate(_runs(crossbar, probes)):
        if isinstance(run, SimulationError):
            raise SimulationError(f"Probe {row}: {run}")
        pairs.append((run, crossbar.expected(probes[row], run.seconds)))
    return pairs


def _runs(crossbar: Crossbar, probes: NDArray[Any]) -> Iterator[Waveforms | SimulationError]:
    crossbar.check_probes(probes)
    with simulate(crossbar, Subcircuit.of(crossbar), probes) as runs:
        yield from progress(runs, "ngspice", len(probes))
