"""A user's own matrix, as a network."""

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import DEFAULT_BITS, Reals, check_bits, quantise, width
from hopfab.golden.limits import MAX_BITS
from hopfab.golden.network import BinaryNetwork, check_shapes
from hopfab.golden.patterns import Patterns


def threshold_network(
    weights: Reals, bias: Reals | None, bits: int | None, patterns: Patterns | None
) -> BinaryNetwork:
    """Whole weights are kept as they are. Others are scaled, with the bias, and rounded."""
    bias = np.zeros(len(weights)) if bias is None else bias
    check_shapes(weights, bias)
    if bits is not None:
        check_bits(bits)

    needed = width(int(np.abs(weights).max()))
    if (weights != np.rint(weights)).any() or (bits and needed > MAX_BITS):
        bits = bits or DEFAULT_BITS
        return BinaryNetwork.of(*quantise(weights, bias, bits), bits=bits, patterns=patterns)
    if needed > MAX_BITS:
        raise InputError(f"These weights need {needed} bits; --bits {MAX_BITS} would round them")
    if bits and bits < needed:
        raise InputError(
            f"Whole weights are kept as they are, and these need {needed} bits, not {bits}"
        )

    # Tx has the parity of its row's sum. So of a fraction's two whole neighbours, the one that
    # makes the field odd gives every field the sign that the fraction gives it.
    floor = np.floor(bias)
    bias = np.where(bias == floor, bias, floor + (weights.sum(axis=1) + floor + 1) % 2)
    bits = bits or max(needed, DEFAULT_BITS)
    return BinaryNetwork.of(weights, bias, bits=bits, patterns=patterns)
