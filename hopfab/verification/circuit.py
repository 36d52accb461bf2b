"""The analog circuit in ngspice against the golden model."""

import re
from collections import Counter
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
from hopfab.analog.neurons import Neuron
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.scale import Scale
from hopfab.analog.simulation import HOPELESS_RUNS, run_deck, simulate
from hopfab.analog.subcircuit import Subcircuit, capacitor_pins, output_pins
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.errors import InputError, listing
from hopfab.golden.fixed import Reals
from hopfab.golden.network import LayeredNetwork, Network
from hopfab.golden.outcome import Status
from hopfab.golden.progress import progress
from hopfab.verification import sampling
from hopfab.verification.annealed import AnnealReference
from hopfab.verification.cascade import CascadeReference
from hopfab.verification.probes import TEST, ProbeSet
from hopfab.verification.trajectory import PAIRS, Comparison, Reference
from hopfab.verification.verdict import Check, Mismatch
from hopfab.workers import HERE, Spread

_MOST_UNDECIDED = 0.05  # of the noisy probes, or the test rows
_CLOSER_LOOKS = (3e-6, PAIRS), (3e-8, 8 * PAIRS)  # the step error, and pairs of neighbours

_README = """\
{name}: {where}

probe.csv                the probe, for `hopfab recall NET probe.csv --on spice`
{circuit}.cir, .lib      a deck that replays it: `ngspice -b {circuit}.cir`
ngspice.csv, golden.csv  the waveforms of the run and of the model, at the same times
"""


def check_circuit(
    network: Network,
    *,
    probes: int | None = None,
    seed: int = 0,
    scale: Scale = Scale(),
    neuron: Neuron = Neuron(),
    name: str = "hopfield",
    subckt: Path | None = None,
    kind: "type[Trial] | None" = None,
    spread: Spread = HERE,
) -> Check:
    """Runs ``probes`` probes through the subcircuit that ships, or ``subckt``, and then its deck.

    By default the number of probes falls as the circuit grows, and the scale and the neuron are
    those that the header of ``subckt`` states. Another ``kind`` of trial drives it another way.
    """
    edited = Subcircuit.read(subckt, name) if subckt else None
    if edited and scale == Scale():
        scale = edited.stated_scale() or scale
    if edited and neuron.ideal:
        neuron = edited.stated_neuron()
    crossbar = Crossbar.of(network, scale, neuron)
    subcircuit = edited or Subcircuit.of(crossbar, name)
    trial = (kind or Trial)(network, crossbar, subcircuit, seed)
    others, rng = sampling.affordable(network, neuron), np.random.default_rng(seed)
    drawn = sampling.first_sample(network, probes, others, rng)

    findings, problems = trial.run(drawn, spread)
    # Two of twenty is no measure of a share near 5%, so a default sample that is over it grows.
    if probes is None and not problems and _too_many_undecided(drawn, findings):
        first, drawn = len(drawn), sampling.with_more_noisy(drawn, others, rng)
        more, problems = trial.run(drawn, spread, first)
        findings |= more
    # Nor do a few undecided probes show that a network has no others.
    for _ in range(sampling.SECOND_SAMPLE):
        if probes is None and not problems and _all_undecided(findings):
            first, drawn = len(drawn), sampling.with_more_random(drawn, others, rng)
            more, problems = trial.run(drawn, spread, first)
            findings |= more
    mismatches = [
        trial.mismatch(drawn.describe(row), where, drawn.values[row], finding.run)
        for row, finding in findings.items()
        if (where := finding.comparison.difference)
    ]
    if not problems:
        problems += _shortfalls(drawn, findings)
        try:
            mismatches += trial.run_shipped_deck()
        except SimulationError as error:
            problems.append(f"{subcircuit.name}.cir: {error}")

    comparisons = [finding.comparison for finding in findings.values()]
    exercised = Counter(str(drawn.kinds[row]) for row in findings)
    exercised.update("oscillating" for found in findings.values() if found.status is Status.CYCLE)
    exercised.update("rerun with finer steps" for finding in findings.values() if finding.rerun)
    return Check(
        on=trial.on,
        what=trial.what.format(file=subckt.name if subckt else f"{name}.lib"),
        probes=len(findings),
        mismatches=len(mismatches),
        first=mismatches[0] if mismatches else None,
        problems=tuple(problems),
        undecided=sum(comparison.undecided for comparison in comparisons),
        max_error=max((comparison.error for comparison in comparisons), default=None),
        exercised=dict(exercised),
    )


@dataclass(frozen=True, eq=False)
class _Finding:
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
    ) -> tuple[dict[int, _Finding], list[str]]:
        """The findings by row, from row ``first``, and the reasons why other probes have none."""
        findings: dict[int, _Finding] = {}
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
    ) -> Generator[_Finding | SimulationError, None, None]:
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

    def _judge(self, row: int, probe: NDArray[Any], run: Waveforms, pairs: int = PAIRS) -> _Finding:
        kind = AnnealReference if self.crossbar.anneal else Reference
        comparison = self.compare(self._reference(row, probe, run.seconds, pairs, kind), run)
        status = self.status(run)
        may_hold = status is Status.SETTLED and not self.crossbar.inputs
        return _Finding(
            comparison,
            run if comparison.difference else None,
            status,
            held=may_hold and self.crossbar.stray(run, probe) <= 1,
        )

    def _look_closer(self, row: int, probe: NDArray[Any], finding: _Finding) -> _Finding:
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


def _all_undecided(findings: dict[int, _Finding]) -> bool:
    return all(finding.comparison.undecided for finding in findings.values())


def _too_many_undecided(drawn: ProbeSet, findings: dict[int, _Finding]) -> str | None:
    """What to say if over the allowed share of the noisy probes is undecided."""
    noisy = np.flatnonzero(sampling.of_held(drawn, "noisy") | (drawn.kinds == TEST))
    doubtful = sum(findings[row].comparison.undecided for row in noisy.tolist())
    if doubtful <= _MOST_UNDECIDED * len(noisy):
        return None
    if isinstance(drawn.network, LayeredNetwork):
        return (
            f"{doubtful} of {len(noisy)} test rows lie within the circuit's error of a tie "
            f"between labels, which is over {_MOST_UNDECIDED:.0%}; more --probes would tell "
            "whether that is chance, and more hidden units or bits may widen the margins"
        )
    few = len(noisy) < sampling.LEAST_NOISY
    return (
        f"{doubtful} of {len(noisy)} noisy probes lie within the tolerance of a basin's edge, "
        f"which is over {_MOST_UNDECIDED:.0%}; "
        + "more --probes would tell whether that is chance, and " * few
        + "fewer patterns would widen the basins"
    )


def _shortfalls(drawn: ProbeSet, findings: dict[int, _Finding]) -> list[str]:
    """What fails a check although every run agrees with the model."""
    undecided = np.array([finding.comparison.undecided for finding in findings.values()])
    held = np.array([finding.held for finding in findings.values()])
    stored = sampling.of_held(drawn, "stored")

    problems = []
    for rows, sentence in (
        (stored & ~held, "The circuit loses patterns that the network holds"),
        (stored & undecided, "Patterns lie within the tolerance of their basin's edge"),
    ):
        if rows.any():
            names = [drawn.network.names[source] for source in drawn.sources[rows]]
            problems.append(f"{sentence}: {listing(names)}")
    if too_many := _too_many_undecided(drawn, findings):
        problems.append(too_many)
    elif _all_undecided(findings) and isinstance(drawn.network, LayeredNetwork):
        problems.append("Every probe is undecided: its scores lie within their error of a tie")
    elif _all_undecided(findings):
        problems.append(
            "Every probe is undecided: this network's course changes within the tolerance, as "
            "it does when asymmetric weights make it chaotic, or an anneal meets close choices"
        )
    return problems


def _save(path: Path, run: Waveforms) -> None:
    units = run.output_volts.shape[1]
    header = ",".join(["seconds", *capacitor_pins(units), *output_pins(units)])
    table = np.column_stack([run.seconds, run.capacitor_volts, run.output_volts])
    np.savetxt(path, table, fmt="%.9g", delimiter=",", header=header, comments="")
