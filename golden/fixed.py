"""Whole numbers of a given width: ranges, and rounding into them."""

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_BITS, MIN_BITS

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]

DEFAULT_BITS = 4


def largest(bits: int) -> int:
    """The largest magnitude in ``bits`` bits. The range is symmetric, so 2 bits are ternary."""
    return 2 ** (bits - 1) - 1


def width(magnitude: int) -> int:
    """The fewest bits, and at least two, that hold ±``magnitude``."""
    return max(int(magnitude).bit_length() + 1, MIN_BITS)


def decisive_bias(units: int, bits: int) -> int:
    """The least bias that outweighs any weights. No network needs a larger one."""
    return units * largest(bits) + 1


def check_bits(bits: int) -> None:
    """Refuses a width of weights that no core has."""
    if not isinstance(bits, int | np.integer) or not MIN_BITS <= bits <= MAX_BITS:
        raise InputError(f"Weights have from {MIN_BITS} to {MAX_BITS} bits, not {bits!r}")


def quantise(weights: Reals, bias: Reals, bits: int) -> tuple[Integers, Integers]:
    """Rounds both on one scale, on which the largest weight just fills ``bits`` bits.

    A bias that outweighs all of its unit's weights decides alone, so it is cut to the least that
    still does.
    """
    scale = largest(bits) / (np.abs(weights).max() or np.abs(bias).max() or 1.0)
    decisive = decisive_bias(len(weights), bits)
    return (
        np.rint(weights * scale).astype(np.int64),
        np.rint(bias * scale).clip(-decisive, decisive).astype(np.int64),
    )
