"""Which unit a report draws, and which of its resistors there is room for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hopfab.analog.crossbar import Crossbar
from hopfab.analog.neurons.amplifier import Part

_MOST_DRAWN = 5


@dataclass(frozen=True, kw_only=True)
class Schematic:
    """The unit with the most weights.

    Attributes:
        unit: Its number.
        leak: Its resistor to ground.
        drawn: Its bias, if it has one, and its first weights.
        others: The weights that are left out.
    """

    unit: int
    leak: Part
    drawn: list[Part]
    others: list[Part]

    @classmethod
    def of(cls, crossbar: Crossbar) -> Self:
        unit = int(np.count_nonzero(crossbar.weight_siemens, axis=1).argmax())
        leak, *feeding = (
            Part(f"R{name}", (one, other), 1 / siemens)
            for name, one, other, siemens in crossbar.resistors(unit)
        )
        return cls(unit=unit, leak=leak, drawn=feeding[:_MOST_DRAWN], others=feeding[_MOST_DRAWN:])
