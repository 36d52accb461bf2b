"""The analog circuit in ngspice against the golden model."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hopfab.analog import deck
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.ngspice import SimulationError
from hopfab.analog.scale import Scale
from hopfab.analog.simulation import run_deck, simulate
from hopfab.analog.subcircuit import Subcircuit, capacitor_pins, output_pins
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.errors import listing
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import States
from hopfab.golden.progress import progress
from hopfab.verification.probes import ProbeSet, draw
from hopfab.verification.trajectory import PAIRS, Comparison, Reference
from hopfab.verification.verdict import Check, Mismatch

_MOST_UNDECIDED = 0.05  # of the noisy probes
_SECOND_SAMPLE = 4  # times the other probes of the first
_LEAST_SECOND = 40
_MOST_STORED = 128
_MOST_FAILED_RUNS = 4
_RANDOM_SHARE = 0.1  # random probes take several times as long as noisy ones
_CLOSER_LOOKS = (3e-6, PAIRS), (3e-8, 8 * PAIRS)  # the step error, and pairs of neighbours

_README = """\
{name}: {where}

probe.csv                the probe, for `hopfab recall NET probe.csv --on spice`
{circuit}.cir, .lib      a deck that replays it: `ngspice -b {circuit}.cir`
ngspice.csv, golden.csv  the waveforms of the run and of the model, at the same times
"""


def check_circuit(
    network: BinaryNetwork,
    *,
    probes: int | None = None,
    seed: int = 0,
    scale: Scale = Scale(),
    name: str = "hopfield",
    subckt: Path | None = None,
) -> Check:
    """Runs ``probes`` probes through the subcircuit that ships, or ``subckt``, and then its deck.

    By default the number of probes falls as the circuit grows, and the scale is the one that the
    header of ``subckt`` states.
    """
    edited = Subcircuit.read(subckt, name) if subckt else None
    if edited and scale == Scale():
        scale = edited.stated_scale() or scale
    crossbar = Crossbar.of(network, scale)
    subcircuit = edited or Subcircuit.of(crossbar, name)
    trial = _Trial(network, crossbar, subcircuit, np.random.default_rng(seed))
    drawn = _draw(network, probes, trial.rng)

    findings, problems = trial.run(drawn)
    # Two of twenty is no measure of a share near 5%, so a default sample that is over it grows.
    if probes is None and not problems and _too_many_undecided(drawn, findings):
        first, drawn = len(drawn), _with_more_noisy(drawn, trial.rng)
        more, problems = trial.run(drawn, first)
        findings |= more
    mismatches = [finding.mismatch for finding in findings.values() if finding.mismatch]
    if not problems:
        problems += _shortfalls(drawn, findings)
        try:
            mismatches += trial.run_shipped_deck()
        except SimulationError as error:
            problems.append(f"{subcircuit.name}.cir: {error}")

    comparisons = [finding.comparison for finding in findings.values()]
    exercised = Counter(str(drawn.kinds[row]) for row in findings)
    exercised.update("rerun with finer steps" for finding in findings.values() if finding.rerun)
    return Check(
        on="spice",
        what=f"{subckt.name if subckt else f'{name}.lib'} and its deck in ngspice",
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
    mismatch: Mismatch | None
    held: bool  # every output settled near the rail at which it began
    rerun: bool = False


@dataclass(frozen=True, eq=False)
class _Trial:
    """One subcircuit, and the circuit that it should be."""

    network: BinaryNetwork
    crossbar: Crossbar
    subcircuit: Subcircuit
    rng: np.random.Generator

    def run(self, drawn: ProbeSet, first: int = 0) -> tuple[dict[int, _Finding], list[str]]:
        """The findings by row, from row ``first``, and the reasons why other probes have none."""
        findings: dict[int, _Finding] = {}
        failures: list[str] = []
        faulty = False
        with simulate(self.crossbar, self.subcircuit, drawn.values[first:]) as runs:
            for row, run in enumerate(progress(runs, "ngspice", len(drawn) - first), first):
                name, probe = drawn.describe(row), drawn.values[row]
                if isinstance(run, SimulationError):
                    failures.append(f"{name}: {run}")
                    if len(failures) == _MOST_FAILED_RUNS:
                        break
                    continue
                finding = self._judge(name, probe, run)
                if finding.mismatch and not faulty:
                    finding = self._look_closer(name, probe, finding)
                    faulty = bool(finding.mismatch)
                findings[row] = finding
        return findings, failures

    def run_shipped_deck(self) -> list[Mismatch]:
        """Runs the deck in the plain program, and compares the outputs that it prints."""
        probe, about = deck.example(self.network)
        name = f"{self.subcircuit.name}.cir"
        files = deck.files(self.network, self.crossbar, self.subcircuit, probe, about)
        outputs = run_deck(self.crossbar, self.subcircuit, files[name])
        where = Reference(self.crossbar, probe, np.zeros(1), self.rng).final_difference(outputs)
        return [self._mismatch(name, where, probe, None)] if where else []

    def _judge(self, name: str, probe: States, run: Waveforms, pairs: int = PAIRS) -> _Finding:
        comparison = Reference(self.crossbar, probe, run.seconds, self.rng, pairs).compare(run)
        where, half_rail = comparison.difference, self.crossbar.scale.supply / 2
        return _Finding(
            comparison,
            self._mismatch(name, where, probe, run) if where else None,
            held=run.at_rest() and (run.output_volts[-1] * probe).min() > half_rail,
        )

    def _look_closer(self, name: str, probe: States, finding: _Finding) -> _Finding:
        """Finer steps remove the simulator's own error, and leave a fault of the circuit."""
        for step_error, pairs in _CLOSER_LOOKS:
            with simulate(self.crossbar, self.subcircuit, probe[None], step_error) as (run,):
                if isinstance(run, SimulationError):
                    break
            finding = replace(self._judge(name, probe, run, pairs), rerun=True)
            if not finding.mismatch:
                break
        return finding

    def _mismatch(self, name: str, where: str, probe: States, run: Waveforms | None) -> Mismatch:
        return Mismatch(name, where, probe, partial(self._leave, name, where, probe, run))

    def _leave(
        self, name: str, where: str, probe: States, run: Waveforms | None, folder: Path
    ) -> None:
        files = deck.files(self.network, self.crossbar, self.subcircuit, probe, name)
        files["README"] = _README.format(name=name, where=where, circuit=self.subcircuit.name)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        np.savetxt(folder / "probe.csv", [probe], fmt="%d", delimiter=",")
        if run:
            golden = self.crossbar.golden(self.crossbar.precharge(probe), run.seconds)
            _save(folder / "ngspice.csv", run)
            _save(folder / "golden.csv", golden)


def _draw(network: BinaryNetwork, count: int | None, rng: np.random.Generator) -> ProbeSet:
    """``count`` probes; or else the patterns, and as many others as the circuit's size allows."""
    if count is not None:
        return draw(network, count, rng, random_share=_RANDOM_SHARE)
    stored, others = min(len(network.patterns), _MOST_STORED), _affordable(network)
    ample = draw(network, stored + max(stored, others), rng, random_share=_RANDOM_SHARE)
    rows = np.append(np.arange(stored), np.linspace(stored, len(ample) - 1, others).astype(int))
    return replace(
        ample, values=ample.values[rows], kinds=ample.kinds[rows], sources=ample.sources[rows]
    )


def _affordable(network: BinaryNetwork) -> int:
    """How many probes, beside the patterns, are run by default."""
    # A probe costs the more the larger the circuit is and the longer it moves: long if there is no
    # pattern to start near, and perhaps for ever if the weights are not symmetric.
    budget = 80e6 if len(network.patterns) else 10e6
    most = 100 if np.array_equal(network.weights, network.weights.T) else 8
    return int(np.clip(budget / network.units**3, 4, most))


def _with_more_noisy(drawn: ProbeSet, rng: np.random.Generator) -> ProbeSet:
    """These probes, and then the second sample: noisy copies of the patterns that are held."""
    network, count = drawn.network, max(_SECOND_SAMPLE * _affordable(drawn.network), _LEAST_SECOND)
    stored, held = len(network.patterns), int(np.sum(network.margins >= 0))
    ample = draw(network, 2 * stored * (1 + -(-count // held)), rng, random_share=0)
    rows = np.flatnonzero(_of_held(ample, "noisy"))[:count]
    return ProbeSet(
        network,
        np.vstack([drawn.values, ample.values[rows]]),
        np.append(drawn.kinds, ample.kinds[rows]),
        np.append(drawn.sources, ample.sources[rows]),
    )


def _of_held(drawn: ProbeSet, kind: str) -> NDArray[np.bool_]:
    """Probes of one kind. No circuit is asked for a pattern that the network itself has lost."""
    held = np.flatnonzero(drawn.network.margins >= 0)
    return np.isin(drawn.sources, held) & (drawn.kinds == kind)


def _too_many_undecided(drawn: ProbeSet, findings: dict[int, _Finding]) -> str | None:
    """What to say if over the allowed share of the noisy probes is undecided."""
    noisy = np.flatnonzero(_of_held(drawn, "noisy")).tolist()
    doubtful = sum(findings[row].comparison.undecided for row in noisy)
    if doubtful <= _MOST_UNDECIDED * len(noisy):
        return None
    few = len(noisy) < _LEAST_SECOND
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
    stored = _of_held(drawn, "stored")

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
    elif undecided.all():
        problems.append(
            "Every probe is undecided: this network's course changes within the tolerance, as "
            "it does when asymmetric weights make it chaotic"
        )
    return problems


def _save(path: Path, run: Waveforms) -> None:
    units = run.output_volts.shape[1]
    header = ",".join(["seconds", *capacitor_pins(units), *output_pins(units)])
    table = np.column_stack([run.seconds, run.capacitor_volts, run.output_volts])
    np.savetxt(path, table, fmt="%.9g", delimiter=",", header=header, comments="")
