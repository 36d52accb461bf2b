"""Probes through one subcircuit in ngspice, each judged against the golden model."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hopfab.analog import deck
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.layered.crossbar import LayeredCrossbar
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.simulation import HOPELESS_RUNS, run_deck, simulate
from hopfab.analog.subcircuit import Subcircuit, capacitor_pins, output_pins
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.golden.network import Network
from hopfab.golden.outcome import Status
from hopfab.golden.progress import progress
from hopfab.verification.analog.annealed import AnnealReference
from hopfab.verification.analog.cascade import CascadeReference
from hopfab.verification.analog.trajectory import PAIRS, Comparison, Reference
from hopfab.verification.probes import ProbeSet
from hopfab.verification.verdict import Mismatch
from hopfab.workers import HERE, Spread

_CLOSER_LOOKS = (3e-6, PAIRS), (3e-8, 8 * PAIRS)  # the step error, and pairs of neighbours

_README = """\
{name}: {where}

probe.csv                the probe, for `hopfab recall NET probe.csv --on spice`
{circuit}.cir, .lib      a deck that replays it: `ngspice -b {circuit}.cir`
ngspice.csv, golden.csv  the waveforms of the run and of the model, at the same times
"""


@dataclass(frozen=True, eq=False)
class Finding:
    """What one probe showed."""

    comparison: Comparison
    run: Waveforms | None  # if it differs from the model
    status: Status
    held: bool  # it settled where it began: a match, or for binary units near the same rails
    rerun: bool = False


@dataclass(frozen=True, eq=False)
class Trial:
    """One subcircuit, and the circuit that it should be."""

    on: ClassVar[str] = "spice"
    what: ClassVar[str] = "{file} and its deck in ngspice"

    network: Network
    crossbar: Crossbar
    subcircuit: Subcircuit
    seed: int

    def simulate(
        self, crossbar: Crossbar, probes: NDArray[Any]
    ) -> AbstractContextManager[Iterator[Waveforms | SimulationError]]:
        return simulate(crossbar, self.subcircuit, probes)

    def compare(self, reference: Reference, run: Waveforms) -> Comparison:
        return reference.compare(run)

    def status(self, run: Waveforms) -> Status:
        return self.crossbar.status(run)

    def run(
        self, drawn: ProbeSet, spread: Spread = HERE, first: int = 0
    ) -> tuple[dict[int, Finding], list[str]]:
        """The findings by row, from row ``first``, and the reasons why other probes have none."""
        findings: dict[int, Finding] = {}
        failures: list[str] = []
        faulty = False
        probes = list(enumerate(drawn.values))[first:]
        trial = self if spread is HERE else self._portable()
        with closing(spread(trial._first_looks, probes)) as looks:
            for row, finding in enumerate(progress(looks, "ngspice", len(probes)), first):
                if isinstance(finding, SimulationError):
                    failures.append(f"{drawn.describe(row)}: {finding}")
                    if len(failures) == HOPELESS_RUNS and not (first or findings):
                        failures.append("No probe has run, so no more were tried")
                        break
                    continue
                if finding.comparison.difference and not faulty:
                    finding = self._look_closer(row, drawn.values[row], finding)
                    faulty = bool(finding.comparison.difference)
                findings[row] = finding
        return findings, failures

    def _portable(self) -> "Trial":
        """The same for a worker, which has none of our files."""
        if re.search(r"(?im)^[ \t]*\.(inc|lib)", self.subcircuit.text):
            raise InputError(
                "The subcircuit includes another file, which a scheduler's workers do not have; "
                "give --subckt a copy with that file's text in it, or leave out --scheduler"
            )
        return replace(self, subcircuit=replace(self.subcircuit, path=None))

    def _first_looks(
        self, probes: Sequence[tuple[int, NDArray[Any]]]
    ) -> Generator[Finding | SimulationError, None, None]:
        with self.simulate(self.crossbar, np.array([probe for _, probe in probes])) as runs:
            for (row, probe), run in zip(probes, runs, strict=True):
                yield run if isinstance(run, SimulationError) else self._judge(row, probe, run)

    def run_shipped_deck(self) -> list[Mismatch]:
        """Runs the deck in the plain program, and compares the outputs that it prints."""
        probe, about = deck.example(self.network)
        name = f"{self.subcircuit.name}.cir"
        files = deck.files(self.network, self.crossbar, self.subcircuit, probe, about)
        outputs, printed = run_deck(self.crossbar, self.subcircuit, files[name])
        reference = self._reference(0, probe, np.zeros(1))
        where = reference.final_difference(outputs) or reference.printed_difference(
            printed, outputs
        )
        if where and self.crossbar.anneal and self._ends_soundly(probe, outputs):
            return []
        return [self.mismatch(name, where, probe, None)] if where else []

    def _ends_soundly(self, probe: NDArray[Any], outputs: Reals) -> bool:
        """Whether an anneal that keeps to the tolerance ends on the same sides as ``outputs``."""
        with self.simulate(self.crossbar, probe[None]) as (run,):
            if isinstance(run, SimulationError):
                raise run
        same = np.array_equal(run.output_volts[-1] > 0, outputs > 0)
        return same and not self._judge(0, probe, run).comparison.difference

    def _reference(
        self,
        row: int,
        probe: NDArray[Any],
        seconds: Reals,
        pairs: int = PAIRS,
        kind: type[Reference] = Reference,
    ) -> Reference:
        rng = np.random.default_rng([self.seed, row])  # the same wherever the probe is judged
        if isinstance(self.crossbar, LayeredCrossbar):
            return CascadeReference(self.crossbar, probe, seconds, rng)
        return kind(self.crossbar, probe, seconds, rng, pairs)

    def _judge(self, row: int, probe: NDArray[Any], run: Waveforms, pairs: int = PAIRS) -> Finding:
        kind = AnnealReference if self.crossbar.anneal else Reference
        comparison = self.compare(self._reference(row, probe, run.seconds, pairs, kind), run)
        status = self.status(run)
        may_hold = status is Status.SETTLED and not self.crossbar.inputs
        return Finding(
            comparison,
            run if comparison.difference else None,
            status,
            held=may_hold and self.crossbar.stray(run, probe) <= 1,
        )

    def _look_closer(self, row: int, probe: NDArray[Any], finding: Finding) -> Finding:
        """Finer steps remove the simulator's own error, and leave a fault of the circuit."""
        # The finest are far below the error of a real amplifier's model.
        for step_error, pairs in _CLOSER_LOOKS[: 1 if self.crossbar.amplifier else None]:
            finer = replace(self.crossbar, step_error=step_error)
            with self.simulate(finer, probe[None]) as (run,):
                if isinstance(run, SimulationError):
                    break
            finding = replace(self._judge(row, probe, run, pairs), rerun=True)
            if not finding.comparison.difference:
                break
        return finding

    def mismatch(
        self, name: str, where: str, probe: NDArray[Any], run: Waveforms | None
    ) -> Mismatch:
        return Mismatch(name, where, probe, partial(self.leave, name, where, probe, run))

    def leave(
        self, name: str, where: str, probe: NDArray[Any], run: Waveforms | None, folder: Path
    ) -> None:
        files = deck.files(self.network, self.crossbar, self.subcircuit, probe, name)
        files["README"] = _README.format(name=name, where=where, circuit=self.subcircuit.name)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        np.savetxt(folder / "probe.csv", [probe], fmt="%s", delimiter=",")
        if run:
            golden = self.crossbar.expected(probe, run.seconds)
            _save(folder / "ngspice.csv", run)
            _save(folder / "golden.csv", golden)


def _save(path: Path, run: Waveforms) -> None:
    units = run.output_volts.shape[1]
    header = ",".join(["seconds", *capacitor_pins(units), *output_pins(units)])
    table = np.column_stack([run.seconds, run.capacitor_volts, run.output_volts])
    np.savetxt(path, table, fmt="%.9g", delimiter=",", header=header, comments="")
