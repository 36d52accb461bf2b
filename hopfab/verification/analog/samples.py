"""Imperfect circuits in ngspice, against what the golden model said of them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections.holding import Ending, Holding
from hopfab.analog.imperfections.kinds import Wires
from hopfab.analog.imperfections.lot import Lot
from hopfab.analog.ngspice.pool import SimulationError
from hopfab.analog.simulation import simulate
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.progress import progress
from hopfab.verification.analog.trajectory import Comparison, Reference

_STEP_ERRORS = 3e-6, 3e-8  # of the runs that follow one that disagrees
_MOST_WIRED_UNITS = 64
_TOO_CLOSE = 0.05  # to the edge of a match, as a share of it, for two solvers to agree on the side


@dataclass(frozen=True)
class CrossCheck:
    """What ngspice made of some of the samples.

    Attributes:
        samples: Their numbers.
        probes: How many runs were compared.
        undecided: Runs whose outcome changes within the tolerance.
        max_error: The largest error of a capacitor's voltage, as a share of its swing.
        disagreements: Each names a sample and a probe. Runs that ngspice gave up are among them.
    """

    samples: tuple[int, ...]
    probes: int
    undecided: int
    max_error: float
    disagreements: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.disagreements and self.undecided < self.probes


def chosen(holdings: Sequence[Holding], count: int) -> list[int]:
    """The samples nearest the edge for one half, and for the other the first that were drawn."""
    marginal = np.argsort([abs(found.margin) for found in holdings], kind="stable")
    order = [*marginal[: (count + 1) // 2].tolist(), *range(len(holdings))]
    return list(dict.fromkeys(order))[:count]


def cross_check(
    lot: Lot, holdings: Sequence[Holding], names: Sequence[str], noisy: NDArray[Any], count: int
) -> CrossCheck:
    """Runs ``count`` samples, each from its weakest pattern and from one of the ``noisy`` probes.

    Both must follow the golden trajectory, and the pattern must be held or lost as was said.
    """
    rng, samples = np.random.default_rng(lot.seed), chosen(holdings, count)
    if lot.design.units > _MOST_WIRED_UNITS and Wires in map(type, lot.imperfections):
        logging.getLogger(__name__).warning("ngspice is slow on so many wires; --spice 0 skips it")
    comparisons: list[Comparison] = []
    disagreements = []
    for sample in progress(samples, "ngspice"):
        circuit, found = lot.circuit(sample), holdings[sample]
        probes = np.array([lot.patterns[found.weakest], noisy[sample % len(noisy)]])
        try:
            pair = _compare_finely(circuit, probes, found.held, rng)
        except SimulationError as error:
            disagreements.append(f"sample {sample}: {error}")
            continue
        comparisons += pair
        disagreements += [
            f"sample {sample}, {probe}: {one.difference}"
            for probe, one in zip((f"pattern {names[found.weakest]}", "noisy"), pair, strict=True)
            if one.difference
        ]
    return CrossCheck(
        samples=tuple(samples),
        probes=len(comparisons),
        undecided=sum(one.undecided for one in comparisons),
        max_error=max((one.error for one in comparisons), default=0.0),
        disagreements=tuple(disagreements),
    )


def _compare_finely(
    circuit: Crossbar, probes: NDArray[Any], held: bool, rng: np.random.Generator
) -> list[Comparison]:
    """Finer steps remove the simulator's own error, and leave a true disagreement."""
    for step_error in circuit.step_error, *(e for e in _STEP_ERRORS if e < circuit.step_error):
        pair = _compare(replace(circuit, step_error=step_error), probes, held, rng)
        if not any(one.difference for one in pair):
            break
    return pair


def _compare(
    circuit: Crossbar, probes: NDArray[Any], held: bool, rng: np.random.Generator
) -> list[Comparison]:
    """The first probe is a pattern, of which the golden model said whether it is ``held``."""
    runs = []
    with simulate(circuit, Subcircuit.of(circuit), probes) as results:
        for run in results:
            if isinstance(run, SimulationError):
                raise run
            runs.append(run)
    stored, other = (
        Reference(circuit, probe, run.seconds, rng).compare(run)
        for probe, run in zip(probes, runs, strict=True)
    )
    end = Ending.of(circuit, runs[0], probes[0])
    if end.held != held and not stored.difference and not stored.undecided:
        if abs(end.stray - 1) <= _TOO_CLOSE:
            stored = replace(stored, undecided=True)
        else:
            spice, golden = ("holds", "loses") if end.held else ("loses", "holds")
            stored = replace(stored, difference=f"ngspice {spice} it, the golden model {golden} it")
    return [stored, other]
