"""The tables through which the graded array's one g gives each layer its own kind of unit.

Threshold and linear units come out exact: a step is a table whose segments are one place of a
sum wide, and a line is its own chords.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hopfab.golden.fixed import Integers
from hopfab.golden.network.layers import ACTIVATIONS, Unit

FRACTION = 8
"""The bits below the point of an output that is not exact."""

_HALF_BITS = 5  # a table has 2^this segments on either side of zero
_FLAT_BITS = {"logistic": 3, "tanh": 2}  # from a net input of 2^this on, no output changes


@dataclass(frozen=True)
class Curve:
    """A layer's g.

    Attributes:
        unit: Its kind.
        point: The bits below the point of its sums.
        reach: The largest that they can be, as a whole number.
    """

    unit: Unit
    point: int
    reach: int

    def bound(self, fraction: int) -> int:
        """For linear units, an output beyond the end of the last segment that they reach."""
        return (self.reach * 17 // 16 >> self.point - fraction) + 2

    @property
    def segment_shift(self) -> int:
        """That of the table which suits it."""
        if self.unit == "threshold":
            return 0
        linear = self.unit == "linear"
        span = self.reach.bit_length() if linear else self.point + _FLAT_BITS[self.unit]
        return max(min(span, self.reach.bit_length()) - _HALF_BITS, 0)

    def outputs(self, sums: Integers, fraction: int) -> Integers:
        if self.unit == "linear":
            return sums >> self.point - fraction
        if self.unit == "threshold":
            return np.asarray(ACTIVATIONS[self.unit](sums))
        net = sums / 2**self.point
        return np.asarray(np.rint(ACTIVATIONS[self.unit](net) * 2**fraction), np.int64)


def tables(
    curves: Sequence[Curve], fractions: Sequence[int], most: int
) -> tuple[tuple[int, ...], Integers]:
    """The nested tables' segment shifts; and for each curve and table, outputs up to ±``most``."""
    wanted = sorted({curve.segment_shift for curve in curves})
    shifts = wanted[:1]
    for shift in wanted[1:]:
        # A table's two middle segments cut across every bend, so the one before must cover them.
        shifts += [*range(shifts[-1] + _HALF_BITS, shift, _HALF_BITS), shift]
    knots = np.arange(-(2**_HALF_BITS), 2**_HALF_BITS + 1) << np.array(shifts)[:, None]
    outputs = [c.outputs(knots, f) for c, f in zip(curves, fractions, strict=True)]
    return tuple(shifts), np.clip(outputs, -most, most)
