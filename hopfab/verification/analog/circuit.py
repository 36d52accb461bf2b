"""The analog circuit against the golden model: how many probes are run, and the verdict."""

from collections import Counter
from pathlib import Path

import numpy as np

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.neurons import Neuron
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.scale import Scale
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.errors import listing
from hopfab.golden.network import LayeredNetwork, Network
from hopfab.golden.outcome import Status
from hopfab.verification.analog import sampling
from hopfab.verification.analog.trial import Finding, Trial
from hopfab.verification.probes import TEST, ProbeSet
from hopfab.verification.verdict import Check
from hopfab.workers import HERE, Spread

_MOST_UNDECIDED = 0.05  # of the noisy probes, or the test rows


def check_circuit(
    network: Network,
    *,
    probes: int | None = None,
    seed: int = 0,
    scale: Scale = Scale(),
    neuron: Neuron = Neuron(),
    name: str = "hopfield",
    subckt: Path | None = None,
    kind: type[Trial] | None = None,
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


def _all_undecided(findings: dict[int, Finding]) -> bool:
    return all(finding.comparison.undecided for finding in findings.values())


def _too_many_undecided(drawn: ProbeSet, findings: dict[int, Finding]) -> str | None:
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


def _shortfalls(drawn: ProbeSet, findings: dict[int, Finding]) -> list[str]:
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
