"""Runs the recalls that a report shows. Each is bounded, so a report takes seconds at any size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.cost import Cost, cost
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections.sensitivity import Sensitivity, sensitivity
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.analog.waveforms import Waveforms
from hopfab.api.analysing import MOST_DRAWN_UNITS
from hopfab.backends import spice
from hopfab.golden.analysis.landscape import Landscape, survey
from hopfab.golden.analysis.noise import noise_levels, noisy, sources
from hopfab.golden.analysis.study import Resilience, resilience
from hopfab.golden.dynamics import recall
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.graded.equilibria import Equilibria, search
from hopfab.golden.network import BinaryNetwork, DenseNetwork, GradedNetwork, Network
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.schedule import Schedule
from hopfab.report.gathering.curves import descent
from hopfab.toolchain.errors import ToolError
from hopfab.verification.probes import ProbeSet, random_probes
from hopfab.verification.verdict import Verdict

Core = Callable[[NDArray[Any]], Recall]
"""Runs rows of probes on the digital core."""

_EXAMPLE_NOISE = np.array([0.05, 0.10, 0.15, 0.20])
_EFFORT = 0.2  # of what `analyze` spends
_MOST_COUNTED = 40  # units beyond which a brief count has no hope
_ALL_ON_SPICE = 128  # units up to which ngspice runs every example
_ONE_ON_SPICE = 256  # and up to which it runs the first


@dataclass(frozen=True, eq=False)
class Example:
    """One probe, and what the golden model and the core make of it.

    Attributes:
        label: What it is, in a few words.
        probe: Its values.
        wanted: The pattern that it was made from, or if it is random, its golden result.
        golden: Its result alone.
        rtl: The same on the core, or None if that gave no results.
        moments: Counts of flips, or of time constants, at which ``energies`` were taken. A dense
            memory has neither.
    """

    label: str
    probe: NDArray[Any]
    wanted: NDArray[Any]
    golden: Recall
    rtl: Recall | None
    moments: Integers | Reals | None
    energies: Reals | None

    @property
    def differs(self) -> bool:
        """Whether a binary core gave another state, status or number of flips than golden."""
        return (
            self.rtl is not None
            and not isinstance(self.golden.network, GradedNetwork)
            and not all(
                np.array_equal(getattr(self.golden, part), getattr(self.rtl, part))
                for part in ("states", "codes", "flips")
            )
        )

    @property
    def comparable(self) -> bool:
        """Whether the core has an end that can be measured against the golden one."""
        return self.rtl is not None and self.rests_with(self.rtl.codes[0])

    def rests_with(self, status: int) -> bool:
        """Whether the golden model settled, and a back end with this status did too."""
        return bool(self.golden.codes[0] == status == Status.SETTLED)

    def offsets(self, state: Reals) -> Reals:
        """How far each output of ``state`` lies above the golden result."""
        return state - self.golden.states[0]


@dataclass(frozen=True, eq=False)
class Transient:
    """One probe in ngspice, beside the circuit's equations at the same times.

    Only the first of a report has its ``cost``, and only if it settled.
    """

    crossbar: Crossbar
    spice: Waveforms
    golden: Waveforms
    cost: Cost | None

    @property
    def state(self) -> NDArray[Any]:
        return self.crossbar.state(self.spice)

    @property
    def status(self) -> Status:
        return self.crossbar.status(self.spice)

    @property
    def error(self) -> Reals:
        """At each time, the worst error of any capacitor, as a share of its swing."""
        difference = np.abs(self.spice.capacitor_volts - self.golden.capacitor_volts)
        return (difference / self.crossbar.swing(self.golden)).max(axis=1)

    def liveliest(self, count: int) -> list[int]:
        """Units that end high and low by turns: first those that change sign, then the widest."""
        volts = self.golden.capacitor_volts
        order = np.lexsort([-np.ptp(volts, axis=0), volts[0] * volts[-1] >= 0])
        high = volts[-1, order] > 0
        turns = np.where(high, high.cumsum(), (~high).cumsum())
        return sorted(order[turns.argsort(kind="stable")][:count].tolist())


@dataclass(frozen=True, eq=False)
class Findings:
    """All that was run for a report.

    Attributes:
        examples: A few probes.
        transients: The first examples in ngspice: all, one or none.
        notes: Why a back end ran fewer than all, a sentence for each.
        landscape: The fixed points and cycles of units in ±1.
        resilience: Recall against noise and damage.
        sensitivity: To resistors, if the network holds graded patterns.
        equilibria: Of a graded network that is small enough to draw.
    """

    examples: list[Example]
    transients: list[Transient]
    notes: list[str]
    landscape: Landscape | None
    resilience: Resilience
    sensitivity: Sensitivity | None
    equilibria: Equilibria | None

    @property
    def core_differs(self) -> bool:
        return any(example.differs for example in self.examples)


def gather(
    network: BinaryNetwork | DenseNetwork | GradedNetwork,
    verdict: Verdict,
    scale: Scale,
    neuron: Neuron,
    rtl: Core,
    rng: np.random.Generator,
    schedule: Schedule,
) -> Findings:
    """Draws a few probes, runs them on each back end, and analyses the network briefly."""
    drawn, equilibria, landscape = _draw(network, rng), None, None
    golden = recall(network, drawn.values, schedule)
    if isinstance(network, GradedNetwork):
        equilibria = search(network) if network.units <= MOST_DRAWN_UNITS else None
    else:
        budget = None if network.units <= _MOST_COUNTED else 0
        landscape = survey(network, rng, schedule, budget=budget, effort=_EFFORT)
    core, notes = on_core(rtl, drawn.values)
    transients, spice_notes = on_circuit(network, verdict, drawn.values, scale, neuron)
    examples = [
        Example(
            f"Pattern {drawn.origin(row)}" if source >= 0 else "A random state",
            probe,
            network.patterns[source] if source >= 0 else golden.states[row],
            _only(golden, row),
            core[row],
            *((None, None) if isinstance(network, DenseNetwork) else descent(network, probe)),
        )
        for row, (probe, source) in enumerate(zip(drawn.values, drawn.sources, strict=True))
    ]
    return Findings(
        examples,
        transients,
        notes + spice_notes,
        landscape,
        resilience(network, rng, schedule, effort=_EFFORT),
        sensitivity(network),
        equilibria,
    )


def _draw(network: Network, rng: np.random.Generator) -> ProbeSet:
    """Patterns with more and more noise, or random states if there are no patterns."""
    count = len(_EXAMPLE_NOISE)
    if not len(network.patterns):
        probes = random_probes(network, count, rng)
        return ProbeSet(network, probes, np.full(count, "random"), np.full(count, -1))
    rows = sources(network, count, rng)
    levels = noise_levels(network, _EXAMPLE_NOISE)
    probes = noisy(network.patterns[rows], np.where(levels, levels, 1), rng)
    return ProbeSet(network, probes, np.full(count, "noisy"), rows)


def _only(result: Recall, row: int) -> Recall:
    counts = (result.flips, result.steps, result.cycles)
    return Recall(
        result.network,
        result.states[[row]],
        result.codes[[row]],
        *(None if count is None else count[[row]] for count in counts),
    )


def on_core(rtl: Core, probes: NDArray[Any]) -> tuple[Sequence[Recall | None], list[str]]:
    """A simulator that fails must not take with it the report that tells of the failure."""
    try:
        result = rtl(probes)
    except ToolError as error:
        return [None] * len(probes), [f"The core gave no results. {error}"]
    return [_only(result, row) for row in range(len(probes))], []


def on_circuit(
    network: Network, verdict: Verdict, probes: NDArray[Any], scale: Scale, neuron: Neuron
) -> tuple[list[Transient], list[str]]:
    """As many of the probes as ngspice runs in seconds, and why it ran no more."""
    if isinstance(network, DenseNetwork):
        return [], []
    if not any(check.on == "spice" for check in verdict.checks):
        return [], ["The circuit was not checked, so it was not run for this report either."]
    units = network.units - getattr(network, "inputs", 0)
    if units > _ONE_ON_SPICE:
        return [], [f"Above {_ONE_ON_SPICE} units, ngspice is too slow to run again for a report."]
    notes = []
    if units > _ALL_ON_SPICE:
        probes, notes = probes[:1], [f"Above {_ALL_ON_SPICE} units, ngspice runs the first only."]
    crossbar = Crossbar.of(network, scale, neuron)
    try:
        (first, golden), *others = spice.waveforms(network, probes, scale=scale, neuron=neuron)
        spent = (
            cost(crossbar, probes[0], first.seconds[-1]) if crossbar.has_settled(first) else None
        )
    except ToolError as error:
        return [], [f"ngspice gave no results. {error}"]
    rest = [Transient(crossbar, *pair, None) for pair in others]
    return [Transient(crossbar, first, golden, spent), *rest], notes
