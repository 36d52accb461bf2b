"""Runs the recalls that a report shows. Each is bounded, so a report takes seconds at any size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hopfab.analog.scale import Scale
from hopfab.analog.waveforms import Waveforms
from hopfab.backends import spice
from hopfab.golden.binary import Schedule, recall
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import States, corrupt, random_states
from hopfab.golden.robustness import recall_rate
from hopfab.toolchain.errors import ToolError
from hopfab.verification.verdict import Verdict

_EXAMPLE_NOISE = (0.05, 0.10, 0.15, 0.20)
_NOISE_LEVELS = 20
_NOISE_WORK = 200_000  # units times trials, at each level
_ENERGY_SWEEPS = 16
_ENERGY_POINTS = 200
_ALL_ON_SPICE = 128  # units up to which ngspice runs every example
_ONE_ON_SPICE = 256  # and up to which it runs the first


@dataclass(frozen=True, eq=False)
class Example:
    """One probe, and what the golden model and the core make of it.

    Attributes:
        probe: Its values.
        source: The pattern that it was made from, or None if it is random.
        golden: Its result alone.
        rtl: The same on the core, or None if that gave no results.
        flips: Counts of flips, from 0, at which ``energies`` were taken.
    """

    probe: States
    source: int | None
    golden: Recall
    rtl: Recall | None
    flips: Integers
    energies: Reals

    @property
    def differs(self) -> bool:
        """Whether the core gave another state, status or number of flips than the golden model."""
        return self.rtl is not None and not all(
            np.array_equal(getattr(self.golden, part), getattr(self.rtl, part))
            for part in ("states", "codes", "flips")
        )


@dataclass(frozen=True, eq=False)
class Transient:
    """One probe in ngspice, beside the circuit's equations at the same times."""

    spice: Waveforms
    golden: Waveforms

    @property
    def error(self) -> Reals:
        """At each time, the worst error of any capacitor, as a share of its swing."""
        difference = np.abs(self.spice.capacitor_volts - self.golden.capacitor_volts)
        return (difference / self.golden.capacitor_swing).max(axis=1)

    def liveliest(self, count: int) -> list[int]:
        """Units that end high and low by turns: first those that change sign, then the widest."""
        volts = self.golden.capacitor_volts
        order = np.lexsort([-np.ptp(volts, axis=0), volts[0] * volts[-1] >= 0])
        high = volts[-1, order] > 0
        turns = np.where(high, high.cumsum(), (~high).cumsum())
        return sorted(order[turns.argsort(kind="stable")][:count].tolist())


@dataclass(frozen=True, eq=False)
class NoiseCurve:
    """The share of ``trials`` probes recalled exactly, for each number of ``wrong`` units."""

    wrong: Integers
    rates: Reals
    trials: int


@dataclass(frozen=True, eq=False)
class Findings:
    """All that was run for a report.

    Attributes:
        examples: A few probes.
        transients: The first examples in ngspice: all, one or none.
        notes: Why a back end ran fewer than all, a sentence for each.
        noise: None for a network without patterns.
    """

    examples: list[Example]
    transients: list[Transient]
    notes: list[str]
    noise: NoiseCurve | None


def gather(
    network: BinaryNetwork,
    verdict: Verdict,
    scale: Scale,
    rtl: Callable[[States], Recall],
    rng: np.random.Generator,
) -> Findings:
    """Draws a few probes, runs them on each back end, and measures recall against noise."""
    probes, sources = _draw(network, rng)
    golden = recall(network, probes)
    core, notes = _on_core(rtl, probes)
    transients, spice_notes = _on_circuit(network, verdict, probes, scale)
    examples = [
        Example(probe, source, _only(golden, row), core[row], *descent(network, probe))
        for row, (probe, source) in enumerate(zip(probes, sources, strict=True))
    ]
    noise = _noise_curve(network, rng) if len(network.patterns) else None
    return Findings(examples, transients, notes + spice_notes, noise)


def descent(network: BinaryNetwork, probe: States) -> tuple[Integers, Reals]:
    """Counts of flips, and the energy after each, through the first sweeps of a recall."""
    states = [probe]
    for sweeps in range(1, _ENERGY_SWEEPS + 1):
        result = recall(network, probe[None], Schedule(limit=sweeps))
        states.append(result.states[0])
        if result.status != ["limit"]:
            break
    # A sweep goes in unit order, so the differences between sweeps list the flips as they came.
    _, order = np.nonzero(np.diff(states, axis=0))
    flips = np.unique(np.linspace(0, len(order), _ENERGY_POINTS).round().astype(np.int64))
    inverted = np.array([np.bincount(order[:count], minlength=len(probe)) % 2 for count in flips])
    return flips, network.energy(np.where(inverted, -probe, probe))


def _draw(network: BinaryNetwork, rng: np.random.Generator) -> tuple[States, Sequence[int | None]]:
    """Patterns with more and more noise, or random states if there are no patterns."""
    count = len(_EXAMPLE_NOISE)
    if not len(network.patterns):
        return random_states(rng, count, network.units), [None] * count
    sources = np.resize(rng.permutation(len(network.patterns)), count)
    wrong = np.maximum(1, np.rint(network.units * np.array(_EXAMPLE_NOISE)).astype(np.int64))
    return corrupt(rng, network.patterns[sources], wrong), sources.tolist()


def _only(result: Recall, row: int) -> Recall:
    counts = (result.flips, result.steps, result.cycles)
    return Recall(
        result.network,
        result.states[[row]],
        result.codes[[row]],
        *(None if count is None else count[[row]] for count in counts),
    )


def _noise_curve(network: BinaryNetwork, rng: np.random.Generator) -> NoiseCurve:
    wrong = np.unique(np.linspace(0, network.units // 2, _NOISE_LEVELS + 1).round().astype(int))
    trials = int(np.clip(round(_NOISE_WORK / network.units, -2), 100, 2000))
    rates = [recall_rate(network, count, trials=trials, rng=rng) for count in wrong.tolist()]
    return NoiseCurve(wrong, np.array(rates), trials)


def _on_core(
    rtl: Callable[[States], Recall], probes: States
) -> tuple[Sequence[Recall | None], list[str]]:
    """A simulator that fails must not take with it the report that tells of the failure."""
    try:
        result = rtl(probes)
    except ToolError as error:
        return [None] * len(probes), [f"The core gave no results. {error}"]
    return [_only(result, row) for row in range(len(probes))], []


def _on_circuit(
    network: BinaryNetwork, verdict: Verdict, probes: States, scale: Scale
) -> tuple[list[Transient], list[str]]:
    if not any(check.on == "spice" for check in verdict.checks):
        return [], ["The circuit was not checked, so it was not run for this report either."]
    if network.units > _ONE_ON_SPICE:
        return [], [f"Above {_ONE_ON_SPICE} units, ngspice is too slow to run again for a report."]
    notes = []
    if network.units > _ALL_ON_SPICE:
        probes, notes = probes[:1], [f"Above {_ALL_ON_SPICE} units, ngspice runs the first only."]
    try:
        return [Transient(*pair) for pair in spice.waveforms(network, probes, scale=scale)], notes
    except ToolError as error:
        return [], [f"ngspice gave no results. {error}"]
