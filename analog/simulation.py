"""Probes through a subcircuit in ngspice: loaded once, and each run until it is at rest."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.deck import INSTANCE, bench, transient
from hopfab.analog.ngspice import Pool, SimulationError, Worker, complaint
from hopfab.analog.subcircuit import Subcircuit, capacitor_pins, number, output_pins
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.fixed import Reals
from hopfab.toolchain import program

_FIRST_TAUS = 16  # enough for most probes; the others run again, and longer each time
_LONGER = 4


@contextmanager
def simulate(
    crossbar: Crossbar, subcircuit: Subcircuit, probes: NDArray[Any]
) -> Iterator[Iterator[Waveforms | SimulationError]]:
    """Gives each probe's waveforms in turn, or the reason why it has none."""
    netlist = f"* hopfab\n{bench(crossbar, subcircuit.name)}{subcircuit.text}\n.end"
    with Pool(netlist, subcircuit.path and subcircuit.path.parent) as pool:
        yield pool.map(partial(_settle, crossbar), probes)


def run_deck(crossbar: Crossbar, subcircuit: Subcircuit, deck: str) -> Reals:
    """The outputs, in volts, that ``deck`` prints in plain ``ngspice -b``."""
    # A user's file is included where it lies, so that it finds the files that it includes.
    text = f'.include "{subcircuit.path}"\n' if subcircuit.path else subcircuit.text
    with tempfile.TemporaryDirectory(prefix="hopfab-") as folder:
        Path(folder, f"{subcircuit.name}.lib").write_text(text, encoding="utf-8")
        Path(folder, "deck.cir").write_text(deck, encoding="utf-8")
        try:
            run = subprocess.run(
                [program("ngspice"), "-b", "deck.cir"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_patience(crossbar),
            )
        except subprocess.TimeoutExpired as error:
            raise SimulationError(f"ngspice hung: no end in {error.timeout:.0f} s") from error
    outputs = re.findall(r"^out\d+ = ([-+.\deE]+)$", run.stdout, re.MULTILINE)
    if run.returncode or len(outputs) != crossbar.units:
        raise SimulationError(f"ngspice stopped early: {complaint(run.stderr.splitlines())}")
    return np.array(outputs, np.float64)


def _settle(crossbar: Crossbar, worker: Worker, probe: NDArray[Any]) -> Waveforms:
    taus = _FIRST_TAUS
    while taus < crossbar.limit_taus:
        if crossbar.has_settled(run := _run(crossbar, worker, probe, taus)):
            return run
        taus *= _LONGER
    return _run(crossbar, worker, probe, crossbar.limit_taus)


def _run(crossbar: Crossbar, worker: Worker, probe: NDArray[Any], taus: int) -> Waveforms:
    units = crossbar.units
    precharge = [
        f"alter c.x{INSTANCE}.c{unit} ic = {number(volts)}"
        for unit, volts in enumerate(crossbar.precharge(probe))
    ]
    said, columns = worker.run(
        [*precharge, transient(crossbar, taus)],
        ["time", *capacitor_pins(units), *output_pins(units)],
        _patience(crossbar),
    )
    if columns is None or columns[-1, 0] < 0.999 * taus * crossbar.scale.tau:
        raise SimulationError(f"ngspice stopped early: {complaint(said)}")
    if any(line.startswith("Error") for line in said) or not np.isfinite(columns).all():
        raise SimulationError(f"ngspice failed: {complaint(said)}")
    seconds, capacitors, outputs = np.split(columns, [1, 1 + units], axis=1)
    return Waveforms(seconds=seconds[:, 0], capacitor_volts=capacitors, output_volts=outputs)


def _patience(crossbar: Crossbar) -> float:
    """Seconds after which a run counts as hung. LU decomposition grows as the cube of the size."""
    return max(60, crossbar.limit_taus) * (1 + (crossbar.units / 64) ** 3)
