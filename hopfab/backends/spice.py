"""The analog back end: recall in ngspice, and the SPICE files to take away."""

from collections.abc import Iterator

import numpy as np

from hopfab.analog import deck
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.ngspice import SimulationError
from hopfab.analog.scale import Scale
from hopfab.analog.simulation import simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.patterns import States
from hopfab.golden.progress import progress


def files(
    network: BinaryNetwork, *, name: str = "hopfield", scale: Scale = Scale()
) -> dict[str, str]:
    """The text of ``{name}.lib``, the subcircuit, and of ``{name}.cir``, a deck that runs it."""
    crossbar = Crossbar.of(network, scale)
    return deck.files(network, crossbar, Subcircuit.of(crossbar, name), *deck.example(network))


def recall(network: BinaryNetwork, probes: States, *, scale: Scale = Scale()) -> Recall:
    """Runs each row of ``probes`` through the subcircuit until it settles or time runs out."""
    crossbar = Crossbar.of(network, scale)
    states, codes = np.empty(probes.shape, np.int8), np.empty(len(probes), np.uint8)
    for row, run in enumerate(_runs(crossbar, probes)):
        states[row] = run.state()
        codes[row] = Status.SETTLED if crossbar.has_settled(run) else Status.LIMIT
    return Recall(network, states, codes)


def waveforms(
    network: BinaryNetwork, probes: States, *, scale: Scale = Scale()
) -> list[tuple[Waveforms, Waveforms]]:
    """For each probe, ngspice's waveforms and then the golden model's, at the same times."""
    crossbar = Crossbar.of(network, scale)
    return [
        (run, crossbar.golden(crossbar.precharge(probe), run.seconds))
        for probe, run in zip(probes, _runs(crossbar, probes), strict=True)
    ]


def _runs(crossbar: Crossbar, probes: States) -> Iterator[Waveforms]:
    if probes.shape[1:] != (crossbar.units,):
        raise InputError(f"A probe has {crossbar.units} values, not the shape {probes.shape[1:]}")
    with simulate(crossbar, Subcircuit.of(crossbar), probes) as runs:
        for row, run in enumerate(progress(runs, "ngspice", len(probes))):
            if isinstance(run, SimulationError):
                raise SimulationError(f"Probe {row}: {run}")
            yield run
