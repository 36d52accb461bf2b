"""One run of a circuit against the golden model's solution of the same equations.

Four neighbours of each probe are solved too, each starting `TOLERANCE` away on every capacitor.
If any ends elsewhere, the tolerance decides the outcome and the probe is undecided. Such a probe
is still held to the tolerance for as long as its neighbours stay with it.

The model of a real amplifier is not exact, so there a run may leave the tolerance once the
neighbours have. That probe is undecided too, though it must still end where they all do.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.fixed import Reals
from hopfab.golden.patterns import States, random_states

TOLERANCE = 0.01
"""Of a voltage's swing: for each capacitor throughout, and for each output at the end."""

REAL_TOLERANCE = 0.05
"""The same for a real amplifier, of which the model knows only two curves and a pole."""

PAIRS = 2
"""Of neighbours, on opposite sides of the probe."""

NEIGHBOUR_ACCURACY = 1e-5
"""Of solutions that need only be far within the tolerance."""

_PARTING = 5  # the growth of a nudge at which a neighbour has left the probe
_SAMPLES_PER_TAU = 4
_CATCHING_UP = 5  # lags after which an amplifier has followed its capacitor


def tolerance(crossbar: Crossbar) -> float:
    return REAL_TOLERANCE if crossbar.amplifier else TOLERANCE


@dataclass(frozen=True, eq=False)
class Comparison:
    """How one run stands to the golden model.

    Attributes:
        undecided: Whether the golden outcome changes within the tolerance.
        error: The largest error of a capacitor's voltage, as a share of its swing.
        difference: The first place at which the tolerance is broken, if there is one.
    """

    undecided: bool
    error: float
    difference: str | None


class Reference:
    """The golden solution for one probe, at the given times and on to the limit."""

    def __init__(
        self,
        crossbar: Crossbar,
        probe: NDArray[Any],
        seconds: Reals,
        rng: np.random.Generator,
        pairs: int = PAIRS,
    ) -> None:
        taus = crossbar.limit_taus
        later = np.linspace(0, taus * crossbar.scale.tau, taus * _SAMPLES_PER_TAU)
        seconds = np.append(seconds, later[later > seconds[-1]])
        crossbar, start = crossbar.driven(probe), crossbar.precharge(probe)
        self._crossbar, self._start = crossbar, start
        self._tolerance = tolerance(crossbar)
        self._output_volts = self._tolerance * 2 * crossbar.scale.supply
        self.golden = crossbar.golden(start, seconds)
        self._swing = crossbar.swing(self.golden)
        self.at_rest = crossbar.has_settled(self.golden)
        self.undecided, self._parting = False, len(seconds)
        if pairs:
            self._try_neighbours(random_states(rng, pairs, len(start)))

    def _try_neighbours(self, directions: States) -> None:
        """Finds whether the probe is undecided, and the step at which its neighbours part."""
        crossbar, start, seconds = self._crossbar, self._start, self.golden.seconds
        # An oscillation has no end to compare, so it is undecided once a smaller nudge has grown
        # to the tolerance.
        share = TOLERANCE if self.at_rest else TOLERANCE / _PARTING
        spans = self._swing
        if crossbar.graded:  # at a high gain, the whole probe is smaller than the later tolerance
            spans = spans.clip(max=2 * np.abs(start).max(initial=crossbar.signal_volts))
        nudges = share * spans * directions
        neighbours = [
            crossbar.golden(start + nudge, seconds, NEIGHBOUR_ACCURACY)
            for nudge in (*nudges, *-nudges)
        ]
        spread = np.max([self._errors(other).max(axis=1) for other in neighbours], axis=0)
        parted = np.flatnonzero(spread > _PARTING * share)
        if self.at_rest:
            self.undecided = not all(map(self._ends_alike, neighbours))
        else:
            self.undecided = bool(len(parted))
        self._parting = parted[0] if len(parted) else len(seconds)

    def compare(self, run: Waveforms) -> Comparison:
        """Judges a run whose times are the ones that this reference was given."""
        errors = self._errors(run)
        strays = bool(self._crossbar.amplifier) and (errors > self._tolerance).any()
        undecided = self.undecided or bool(strays and self._parting < len(errors))
        if undecided:
            errors = errors[: self._parting]
        difference = self._capacitor_difference(run, self.golden, errors) or (
            self.final_difference(run.output_volts[-1])
            if self.at_rest
            else self._curve_difference(run)
        )
        return Comparison(undecided, float(errors.max(initial=0)), difference)

    def final_difference(self, output_volts: Reals) -> str | None:
        """The first output that ends beyond the tolerance, if the golden model has a sure end."""
        wanted = self.golden.output_volts[-1]
        wrong = np.flatnonzero(np.abs(output_volts - wanted) > self._output_volts)
        if self.undecided or not self.at_rest or not len(wrong):
            return None
        return (
            f"at the end the output of unit {wrong[0]} is at {output_volts[wrong[0]]:.4g} V in "
            f"ngspice and at {wanted[wrong[0]]:.4g} V in the golden model"
        )

    def printed_difference(self, printed: str, output_volts: Reals) -> str | None:
        """What is wrong in a deck's words, beside the outputs' voltages."""
        return None

    def _capacitor_difference(self, run: Waveforms, wanted: Waveforms, errors: Reals) -> str | None:
        if not (errors > self._tolerance).any():
            return None
        step, unit = np.argwhere(errors > self._tolerance)[0]
        return (
            f"at {run.seconds[step]:.3g} s the capacitor of unit {unit} is at "
            f"{run.capacitor_volts[step, unit]:.4g} V in ngspice and at "
            f"{wanted.capacitor_volts[step, unit]:.4g} V in the golden model"
        )

    def _curve_difference(self, run: Waveforms) -> str | None:
        """Outputs that never rest are held to what their own capacitors should give."""
        crossbar = self._crossbar
        outputs = crossbar.outputs(run.capacitor_volts / crossbar.potential_volts, run.seconds)
        wanted = crossbar.scale.supply * outputs
        if crossbar.response:  # it may be anywhere on its way from what it gave a little earlier
            earlier = run.seconds - _CATCHING_UP * crossbar.response.lag_seconds
            firsts = np.searchsorted(run.seconds, earlier, "right")
            padded = np.vstack([np.zeros(crossbar.units), wanted])
            for step, first in enumerate(firsts):
                way = padded[first : step + 2]
                wanted[step] = run.output_volts[step].clip(way.min(axis=0), way.max(axis=0))
        wrong = np.argwhere(np.abs(run.output_volts - wanted) > self._output_volts)
        if not len(wrong):
            return None
        step, unit = wrong[0]
        return (
            f"at {run.seconds[step]:.3g} s the output of unit {unit} is at "
            f"{run.output_volts[step, unit]:.4g} V in ngspice, where its capacitor should give "
            f"{wanted[step, unit]:.4g} V"
        )

    def _errors(self, run: Waveforms) -> Reals:
        gaps = run.capacitor_volts - self.golden.capacitor_volts[: len(run.seconds)]
        return np.abs(gaps) / self._swing

    def _ends_alike(self, other: Waveforms) -> bool:
        gaps = np.abs(other.output_volts[-1] - self.golden.output_volts[-1])
        # A slow graded unit may still be creeping home; this near, it is a match already.
        return (self._crossbar.graded or other.at_rest()) and bool(gaps.max() <= self._output_volts)
