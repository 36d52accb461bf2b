"""What joins the array to clocked logic, and a transient that stops at every edge of the clock.

Each capacitor has a switch to a source of the probe's voltage. Each output has two comparators,
which tell when it is near either rail. One more signal, from the capacitors, tells when every
amplifier is so deep in saturation that the array cannot be creeping.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySpice.Spice.Netlist import Circuit

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.deck import bench
from hopfab.analog.ngspice.pool import SimulationError, Worker, complaint
from hopfab.analog.subcircuit import Subcircuit, capacitor_pins, fold, number, output_pins
from hopfab.analog.waveforms import Waveforms
from hopfab.golden.fixed import Reals

Bits = NDArray[np.bool_]

CLOCKS_PER_TAU = 2

_THRESHOLD = 0.5  # of a rail
_ON, _OFF = 1e-3, 1e6  # a switch's resistance, over that of all else on its capacitor
_SPARE_TAUS = 2
_HUNG_SECONDS = 300  # for one clock, or for loading the netlist
_EARLY = 1e-4  # of a clock: the rounding error allowed in the time of an edge

_WIRING = """\
The analog side, for the subcircuit that `hopfab spice` writes with the same options:
clk          Its period is {period:.4g} s.
closed[i]    Joins cap<i> to its source, through {ohms:.3g} ohms or less.
positive[i]  The sign of that source, whose size rises evenly from {first:.4g} V on cap0 to
             {last:.4g} V on the last.
high[i]      From a comparator: out<i> is above +{threshold:.4g} V. It need not be synchronous.
low[i]       Likewise: out<i> is below -{threshold:.4g} V.
railed       Likewise: every capacitor is beyond +{railed:.4g} V or -{railed:.4g} V.
"""


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """The switches and comparators round an array of binary units."""

    crossbar: Crossbar

    @property
    def period(self) -> float:
        """Of the clock, in seconds."""
        return self.crossbar.scale.tau / CLOCKS_PER_TAU

    @property
    def threshold_volts(self) -> float:
        return _THRESHOLD * self.crossbar.scale.supply

    @property
    def railed_volts(self) -> float:
        """On a capacitor: beyond this the slope λ sech²(λu) keeps the loop gain under ½."""
        model = self.crossbar.model
        steepest = max(model.gain * np.abs(model.weights).sum(axis=1).max(), 1)
        return math.acosh(math.sqrt(2 * steepest)) / model.gain * self.crossbar.potential_volts

    @property
    def source_volts(self) -> Reals:
        return self.crossbar.precharge(np.ones(self.crossbar.units))

    @property
    def load_ohms(self) -> float:
        """All that loads a capacitor while its switch is open."""
        return self.crossbar.scale.tau / self.crossbar.farads

    @property
    def silent_taus(self) -> float:
        """How long the array may move without a comparator showing it.

        Behind railed outputs a capacitor nears its field as exp(-t/τ). By this time the widest
        gap has shrunk well below the input that an amplifier needs to leave its rail.
        """
        crossbar, model = self.crossbar, self.crossbar.model
        fields = np.abs(model.weights).sum(axis=1) + np.abs(model.bias)
        widest = (fields + self.source_volts / crossbar.potential_volts).max()
        return math.log(model.gain * widest) + _SPARE_TAUS

    def wiring(self) -> str:
        """In words, what the controller's ports are to be joined to."""
        return _WIRING.format(
            period=self.period,
            ohms=_ON * self.load_ohms,
            first=self.source_volts[0],
            last=self.source_volts[-1],
            threshold=self.threshold_volts,
            railed=self.railed_volts,
        )

    def netlist(self, subcircuit: Subcircuit) -> str:
        """``subcircuit`` on its bench, with every switch open."""
        parts, threshold = Circuit("front end"), number(self.threshold_volts)
        # This drives nothing. Its corners make ngspice take a time point at every edge.
        corners = " ".join(f"{clocks * self.period!r}" for clocks in (1, 1, 1, 4))
        parts.V("edges", "edges", 0, f"pulse(0 1 0 {corners})")
        for unit in range(self.crossbar.units):
            source, closed = f"source{unit}", f"closed{unit}"
            parts.V(source, source, 0, 0)
            parts.V(closed, closed, 0, 0)
            parts.S(unit, source, f"cap{unit}", closed, 0, model="loader")
            for node, sign in (f"high{unit}", ""), (f"low{unit}", "-"):
                parts.B(node, node, 0, voltage_expression=f"u({sign}v(out{unit})-{threshold})")
        pins, least = capacitor_pins(self.crossbar.units), number(self.railed_volts)
        astray = " + ".join(f"u({least}-abs(v({pin})))" for pin in pins)
        parts.B("railed", "railed", 0, voltage_expression=f"u(0.5 - ({astray}))")
        on, off = number(_ON * self.load_ohms), number(_OFF * self.load_ohms)
        cards = [
            *map(str, parts.elements),
            f".model loader sw vt=0.5 ron={on} roff={off}",
            ".save " + " ".join(f"v({node})" for node in _comparators(self.crossbar.units)),
        ]
        around = bench(self.crossbar, subcircuit.name) + fold("\n".join(cards))
        return f"* hopfab\n{around}{subcircuit.text}\n.end"


class Transient:
    """One run from power-up, of at most ``clocks``, in a worker with the front end's netlist."""

    def __init__(self, front: FrontEnd, worker: Worker, clocks: int) -> None:
        units, period = front.crossbar.units, number(front.period)
        self._front, self._worker, self._source_volts = front, worker, front.source_volts
        self._vectors = ["time", *capacitor_pins(units), *output_pins(units), *_comparators(units)]
        self._sources = [f"v{kind}{unit}" for kind in ("source", "closed") for unit in range(units)]
        self._volts = np.full(2 * units, np.nan)
        self._start = f"tran {period} {number((clocks + 1) * front.period)} 0 {period} uic"
        self._stretches: list[Reals] = []
        self._rows = 0

    @property
    def clocks(self) -> int:
        """How many have passed."""
        return len(self._stretches)

    def clock(self, closed: Bits, positive: Bits) -> tuple[Bits, Bits, bool]:
        """Sets the switches and sources, runs to the next edge, and reads high, low and railed."""
        volts = np.append(np.where(positive, self._source_volts, -self._source_volts), closed)
        edge = (self.clocks + 1 - _EARLY) * self._front.period
        commands = [
            *(
                f"alter {self._sources[index]} dc = {number(volts[index])}"
                for index in np.flatnonzero(volts != self._volts)
            ),
            "resume" if self.clocks else self._start,
        ]
        said, rows = self._worker.run(
            commands, self._vectors, _HUNG_SECONDS, edge, since=self._rows
        )
        if rows is None or not len(rows) or rows[-1, 0] < edge or not np.isfinite(rows).all():
            raise SimulationError(f"ngspice stopped early: {complaint(said)}")
        self._stretches.append(rows)
        self._volts, self._rows = volts, self._rows + len(rows)
        high, low, (railed,) = np.split(rows[-1, 1 + 2 * len(closed) :] > 0.5, [len(closed), -1])
        return high, low, bool(railed)

    def waveforms(self, first: int, last: int) -> Waveforms:
        """What happened from edge ``first``, which becomes time 0, to edge ``last``."""
        rows, units = np.vstack(self._stretches[first:last]), self._front.crossbar.units
        return Waveforms(
            seconds=rows[:, 0] - first * self._front.period,
            capacitor_volts=rows[:, 1 : 1 + units],
            output_volts=rows[:, 1 + units : 1 + 2 * units],
        )


def _comparators(units: int) -> list[str]:
    return [*(f"{side}{unit}" for side in ("high", "low") for unit in range(units)), "railed"]
