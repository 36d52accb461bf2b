"""The time, power and energy of one recall, from ngspice's voltages and currents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog import deck
from hopfab.analog.cards import output_pins
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.kinds import kind_of
from hopfab.analog.ngspice.tabulating import tabulate
from hopfab.analog.simulation import patience
from hopfab.analog.subcircuit import Subcircuit
from hopfab.golden.fixed import Reals

SETTLING_BAND = 0.01
"""Of the outputs' swing: how near its last value each must stay."""


@dataclass(frozen=True, kw_only=True)
class Cost:
    """What one recall takes, from the moment when the charged capacitors are let go.

    Attributes:
        settling_seconds: Until the last output has come within `SETTLING_BAND` for good.
        joules: Drawn until then.
        resting_watts: Drawn for as long as the result is held.
    """

    settling_seconds: float
    joules: float
    resting_watts: float

    @property
    def watts(self) -> float:
        """The mean while it settles."""
        return self.joules / self.settling_seconds


def cost(crossbar: Crossbar, probe: NDArray[Any], seconds: float) -> Cost:
    """Runs ``probe`` for so many ``seconds``, within which it must come to rest."""
    times, outputs, watts = _run(crossbar, probe, seconds)
    away = np.abs(outputs - outputs[-1]).max(axis=1) / (2 * crossbar.scale.supply)
    settled = times[0]
    if len(outside := np.flatnonzero(away > SETTLING_BAND)):
        steps = [outside[-1] + 1, outside[-1]]
        settled = np.interp(SETTLING_BAND, away[steps], times[steps])
    moments = np.concatenate([[0], times[times < settled], [settled]])
    return Cost(
        settling_seconds=float(settled),
        joules=float(np.trapezoid(np.interp(moments, times, watts), moments)),
        resting_watts=float(watts[-1]),
    )


def _run(crossbar: Crossbar, probe: NDArray[Any], seconds: float) -> tuple[Reals, Reals, Reals]:
    """The times, the outputs' voltages, and the power that all the sources give."""
    subcircuit, units = Subcircuit.of(crossbar), range(crossbar.units)
    sources = {"v(vdd)": "vdd#branch", "v(vss)": "vss#branch"}
    if not crossbar.amplifier:  # an ideal one is a source of its own, and takes nothing from a rail
        inside = f"x{deck.INSTANCE}"
        sources |= {f"v(out{unit})": f"b.{inside}.bout{unit}#branch" for unit in units}
        sources |= {f"v({inside}.inv{unit})": f"b.{inside}.binv{unit}#branch" for unit in units}
    outputs = [f"v({pin})" for pin in output_pins(crossbar.units)]
    saved = "".join(f".save {volts} {amperes}\n" for volts, amperes in sources.items())
    table = tabulate(
        deck.bench(crossbar, subcircuit.name)
        + saved
        + kind_of(crossbar).probe_cards(probe)
        + subcircuit.text,
        deck.transient(crossbar, seconds / crossbar.scale.tau),
        [*outputs, *sources, *sources.values()],
        patience(crossbar),
    )
    times, output_volts, rest = np.hsplit(table, [1, 1 + crossbar.units])
    volts, amperes = np.hsplit(rest, 2)
    return times[:, 0], output_volts, -(volts * amperes).sum(axis=1)
