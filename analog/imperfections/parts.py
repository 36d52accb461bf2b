"""The values that one circuit's parts really have."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hopfab.analog.crossbar import Crossbar
from hopfab.golden.fixed import Reals


@dataclass(frozen=True, eq=False, kw_only=True)
class Parts:
    """Every conductance is positive, or zero where nothing is fitted.

    Attributes:
        cell_siemens: The array: a row for each capacitor, and a pair of columns for each unit's
            true and inverted output. The last pair is the positive rail and the negative one.
        leak_siemens: From each capacitor to ground.
        gain_ratios: Each amplifier's gain over the one intended.
        offset_volts: Added to each amplifier's input.
        wire_ohms: Of a row or a column, from one crossing to the next.
    """

    cell_siemens: Reals
    leak_siemens: Reals
    gain_ratios: Reals
    offset_volts: Reals
    wire_ohms: float = 0.0

    @classmethod
    def of(cls, design: Crossbar) -> Self:
        """Parts that are just as designed."""
        signed = np.column_stack([design.weight_siemens, design.bias_siemens])
        return cls(
            cell_siemens=np.stack([signed, -signed], axis=-1).clip(min=0).reshape(design.units, -1),
            leak_siemens=design.leak_siemens,
            gain_ratios=np.ones(design.units),
            offset_volts=np.zeros(design.units),
        )


def net_siemens(cell_siemens: Reals) -> Reals:
    """Each pair of columns' difference: the weights, and then the bias."""
    return cell_siemens[:, ::2] - cell_siemens[:, 1::2]
