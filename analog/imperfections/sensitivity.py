"""How far imperfect resistors move the states that a graded circuit stores, to first order.

A resistor that is off by a share δ adds δ times its own current to its capacitor. The equilibrium
then moves by the inverse of the Jacobian times those currents.
"""

from dataclasses import dataclass

import numpy as np

from hopfab.analog.crossbar import Crossbar
from hopfab.golden.errors import listing
from hopfab.golden.fixed import Reals
from hopfab.golden.network import GradedNetwork, Network
from hopfab.golden.network.graded import MATCH

RESISTOR_TOLERANCE = 0.01

_DEVIATIONS = 2  # one circuit in twenty lies beyond
_WORK = 1e10  # patterns times units cubed, past which only some patterns are examined


@dataclass(frozen=True)
class Sensitivity:
    """The pattern that resistors within `RESISTOR_TOLERANCE` move most, and by how much in v."""

    pattern: str
    shift: float

    @property
    def fragile(self) -> bool:
        """Whether it would then no longer match."""
        return self.shift > MATCH

    def __str__(self) -> str:
        return (
            f"{RESISTOR_TOLERANCE:.0%} resistors may move pattern {listing([self.pattern])} by "
            f"{self.shift:.2g}, where a match allows {MATCH:g}"
        ) + self.fragile * f"; it needs {100 * RESISTOR_TOLERANCE * MATCH / self.shift:.2g}% parts"


def sensitivity(network: Network) -> Sensitivity | None:
    """None unless a graded pattern is held. The outputs of a binary one rest at the rails."""
    if not isinstance(network, GradedNetwork) or not network.holds.any():
        return None
    rows, crossbar = np.flatnonzero(network.holds), Crossbar.of(network)
    rows = rows[:: int(1 + len(rows) // max(_WORK / network.units**3, 1))]
    spreads = [spread(crossbar, network.patterns[row], RESISTOR_TOLERANCE).max() for row in rows]
    return Sensitivity(network.names[rows[np.argmax(spreads)]], _DEVIATIONS * float(max(spreads)))


def spread(crossbar: Crossbar, outputs: Reals, tolerance: float) -> Reals:
    """Each output's standard deviation at one equilibrium, with resistors uniform within ±."""
    model, supply = crossbar.model, crossbar.scale.supply
    potentials = model.potentials(outputs)
    siemens = np.column_stack(
        [crossbar.weight_siemens, crossbar.bias_siemens, crossbar.leak_siemens]
    )
    source_volts = supply * np.append(outputs, [1, 0])
    capacitor_volts = crossbar.potential_volts * potentials[:, None]
    amperes = siemens * source_volts - np.abs(siemens) * capacitor_volts
    rates = amperes * crossbar.scale.tau / crossbar.farads / crossbar.potential_volts
    variances = np.square(tolerance * rates).sum(axis=1) / 3
    response = np.linalg.inv(model.jacobian(potentials))
    return model.slopes(potentials) * np.sqrt(np.square(response) @ variances)
