"""Probes through a subcircuit in ngspice: loaded once, and each run until it is at rest."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.cards import capacitor_pins, number, output_pins
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.deck import INSTANCE, bench, transient
from hopfab.analog.kinds import kind_of
from hopfab.analog.ngspice.pool import Pool, SimulationError, Worker, batch, complaint
from hopfab.analog.subcircuit import Subcircuit
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.fixed import Reals

HOPELESS_RUNS = 4
"""So many failures before any success mean that the netlist itself is broken."""

# A run pauses now and then to see whether it has settled. Its length sets its longest step, so one
# that gets to its end starts again, and longer.
_FIRST_RUN_TAUS, _LONGER = 64, 4
_FIRST_PAUSE_TAUS, _LATER = 12, 1.5  # a flip takes over 9 time constants to count as at rest
_LAST_PAUSE = 0.75  # of a run


@contextmanager
def simulate(
    crossbar: Crossbar, subcircuit: Subcircuit, probes: Iterable[NDArray[Any]]
) -> Iterator[Iterator[Waveforms | SimulationError]]:
    """Gives each probe's waveforms in turn, or the reason why it has none."""
    idle = (f"V{pin} {pin} 0 {volts}\n" for pin, volts in kind_of(crossbar).probe_sources().items())
    cards = bench(crossbar, subcircuit.name) + "".join(idle)
    netlist = f"* hopfab\n{cards}{subcircuit.text}\n.end"
    with Pool(netlist, subcircuit.path and subcircuit.path.parent) as pool:
        yield pool.map(partial(_settle, crossbar), probes)


def run_deck(crossbar: Crossbar, subcircuit: Subcircuit, deck: str) -> tuple[Reals, str]:
    """The outputs, in volts, that ``deck`` prints in plain ``ngspice -b``; and all its words."""
    # A user's file is included where it lies, so that it finds the files that it includes.
    text = f'.include "{subcircuit.path}"\n' if subcircuit.path else subcircuit.text
    with tempfile.TemporaryDirectory(prefix="hopfab-") as folder:
        Path(folder, f"{subcircuit.name}.lib").write_text(text, encoding="utf-8")
        Path(folder, "deck.cir").write_text(deck, encoding="utf-8")
        run = batch(Path(folder, "deck.cir"), patience(crossbar))
    outputs = re.findall(r"^out\d+ = ([-+.\deE]+)$", run.stdout, re.MULTILINE)
    if run.returncode or len(outputs) != crossbar.units:
        raise SimulationError(f"ngspice stopped early: {complaint(run.stderr.splitlines())}")
    return np.array(outputs, np.float64), run.stdout


def _settle(crossbar: Crossbar, worker: Worker, probe: NDArray[Any]) -> Waveforms:
    for run in _ever_longer(crossbar, worker, probe):
        if crossbar.has_settled(run):
            break
    return run


def _ever_longer(crossbar: Crossbar, worker: Worker, probe: NDArray[Any]) -> Iterator[Waveforms]:
    """A probe's waveforms from the start to each pause, and at last to the limit."""
    precharge = [
        f"alter c.x{INSTANCE}.c{unit} ic = {number(volts)}"
        for unit, volts in enumerate(crossbar.precharge(probe))
    ]
    precharge += [
        f"alter v{pin} dc = {volts}"
        for pin, volts in kind_of(crossbar).probe_sources(probe).items()
    ]
    if crossbar.anneal:  # it may seem to rest while its ramps still run
        commands = [*precharge, transient(crossbar, crossbar.limit_taus)]
        yield _advance(crossbar, worker, commands, crossbar.limit_taus, pause=False)
        return
    taus, pause = 0, float(_FIRST_PAUSE_TAUS)
    while taus < crossbar.limit_taus:
        taus = min(max(_LONGER * taus, _FIRST_RUN_TAUS), crossbar.limit_taus)
        commands = [*precharge, transient(crossbar, taus)]
        while pause <= _LAST_PAUSE * taus:
            yield _advance(crossbar, worker, commands, pause, pause=True)
            commands, pause = ["resume"], _LATER * pause
        yield _advance(crossbar, worker, commands, taus, pause=False)
        pause = _LATER * taus


def _advance(
    crossbar: Crossbar, worker: Worker, commands: list[str], taus: float, *, pause: bool
) -> Waveforms:
    """The waveforms after ``commands``, which must get as far as ``taus``."""
    units, end = crossbar.units, taus * crossbar.scale.tau
    vectors = ["time", *capacitor_pins(units), *output_pins(units)]
    said, columns = worker.run(commands, vectors, patience(crossbar), end if pause else None)
    if columns is None or columns[-1, 0] < 0.999 * end:
        raise SimulationError(f"ngspice stopped early: {complaint(said)}")
    if any(line.startswith("Error") for line in said) or not np.isfinite(columns).all():
        raise SimulationError(f"ngspice failed: {complaint(said)}")
    seconds, capacitors, outputs = np.split(columns, [1, 1 + units], axis=1)
    return Waveforms(seconds=seconds[:, 0], capacitor_volts=capacitors, output_volts=outputs)


def patience(crossbar: Crossbar) -> float:
    """Seconds after which a run counts as hung. LU decomposition grows as the cube of the size."""
    return max(60, crossbar.limit_taus) * (1 + (crossbar.units / 64) ** 3)
