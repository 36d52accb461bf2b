"""Whether an imperfect circuit holds its patterns, by the golden model.

Most patterns in most circuits are far from being lost, which a bound shows without integrating.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.imperfections.circuit import ImperfectCrossbar
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.continuous.lagging import LaggingModel
from hopfab.golden.fixed import Reals
from hopfab.golden.outcome import Status

_ACCURACY = 1e-5
_FIRST_TAUS, _LONGER = 16, 4
_SAMPLES_PER_TAU = 8


@dataclass(frozen=True)
class Ending:
    """How a run ended.

    Attributes:
        status: Whether it settled.
        stray: Its outputs' greatest distance from the pattern, over the most that is allowed.
    """

    status: Status
    stray: float

    @classmethod
    def of(cls, circuit: Crossbar, run: Waveforms, pattern: NDArray[Any]) -> "Ending":
        return cls(circuit.status(run), circuit.stray(run, pattern))

    @property
    def held(self) -> bool:
        return self.status is Status.SETTLED and self.stray <= 1


@dataclass(frozen=True)
class Holding:
    """What one circuit does with its patterns.

    Attributes:
        held: Whether it holds them all.
        weakest: The row of the pattern that it loses, or else of the one that it holds least well.
        margin: That pattern's: 1 in a perfect circuit, and about 0 where it is lost.
        oscillates: Whether that pattern gives way to an oscillation.
    """

    held: bool
    weakest: int
    margin: float
    oscillates: bool = False


def holding(design: Crossbar, circuit: ImperfectCrossbar, patterns: NDArray[Any]) -> Holding:
    """Takes the patterns from the weakest on, and stops at the first that is lost."""
    margins, sure = (
        _graded(circuit, patterns) if design.graded else _binary(design, circuit, patterns)
    )
    order = np.argsort(margins, kind="stable")
    for row in order[~sure[order]].tolist():
        if not (end := ending(circuit, patterns[row], patterns[row])).held:
            return Holding(False, row, float(margins[row]), end.status is Status.CYCLE)
    return Holding(True, int(order[0]), float(margins[order[0]]))


def ending(circuit: Crossbar, probe: NDArray[Any], pattern: NDArray[Any]) -> Ending:
    """Integrates from ``probe``, and for longer each time, until it settles or time runs out."""
    taus, start = _FIRST_TAUS, circuit.precharge(probe)
    while True:
        taus = min(taus, circuit.limit_taus)
        seconds = np.linspace(0, taus * circuit.scale.tau, taus * _SAMPLES_PER_TAU)
        end = Ending.of(circuit, circuit.golden(start, seconds, _ACCURACY), pattern)
        if end.status is Status.SETTLED or taus == circuit.limit_taus:
            return end
        taus *= _LONGER


def _binary(
    design: Crossbar, circuit: ImperfectCrossbar, patterns: NDArray[Any]
) -> tuple[Reals, NDArray[np.bool_]]:
    """Each pattern's least field over the design's, and whether it is sure to be held."""
    states, model = patterns.astype(np.float64), circuit.model
    designed = states * (states @ design.model.weights.T + design.model.bias)
    margins = (states * model.targets(states)).min(axis=1) / (abs(designed.min()) or 1)
    starts = circuit.precharge(states) / circuit.potential_volts
    real = circuit.equations if isinstance(circuit.equations, LaggingModel) else None
    return margins, model.traps(states, starts, circuit.reach, real)


def _graded(circuit: ImperfectCrossbar, patterns: Reals) -> tuple[Reals, NDArray[np.bool_]]:
    """What each pattern's shift leaves of a match, and whether a stable equilibrium matches it."""
    model = circuit.model
    margins, sure = np.full(len(patterns), -np.inf), np.zeros(len(patterns), np.bool_)
    for row, pattern in enumerate(patterns):
        if (rest := model.equilibrium_near(model.potentials(pattern))) is not None:
            margins[row] = 1 - np.abs(model.outputs(rest) - pattern).max() / circuit.reach
            sure[row] = margins[row] >= 0 and model.is_stable(rest)
    return margins, sure
