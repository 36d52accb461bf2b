"""Logistic noise, in the whole numbers that hardware makes it from.

A unit that becomes +1 just when h + ⌊τL/2⌋ ≥ 0, for a standard logistic L, does so with probability
1 / (1 + exp(-2h/τ)). The rounding costs nothing, since h is whole.

One L takes a `Sample` of 16 random bits from xoroshiro128+. Besides a sign they spell a
floating-point number u in (0, 1), and a table holds the magnitude that L exceeds with probability
u. So even a rare flip has its probability to within 0.5%, plus 2^-16.
"""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.compiling import compiled, inlined
from hopfab.golden.fixed import Integers
from hopfab.golden.network.stochastic import FRACTION_BITS

Array = NDArray[Any]

MANTISSA_BITS = EXPONENT_BITS = 7
SAMPLE = {"spare": 1, "mantissa": MANTISSA_BITS, "exponent": EXPONENT_BITS, "negative": 1}
"""From bit 0 up. The generator's lowest bit is its weakest, so that is the one left over."""
SAMPLE_BITS = sum(SAMPLE.values())
SAMPLES = 64 // SAMPLE_BITS
"""In one output of a generator."""

ROTATION, SHIFT, SECOND_ROTATION = 24, 16, 37

MAGNITUDE_BITS, _MAGNITUDE_FRACTION = 16, 13
PRODUCT_FRACTION = _MAGNITUDE_FRACTION + FRACTION_BITS
"""The bits below the point, in a magnitude times a temperature."""


def magnitudes() -> Integers:
    """|L| / 2, with a row for each count of leading zeros in the exponent, and a column for each
    mantissa."""
    zeros = np.arange(EXPONENT_BITS + 1)[:, None]
    fraction = (np.arange(2**MANTISSA_BITS) + 0.5) / 2**MANTISSA_BITS
    u = np.where(zeros < EXPONENT_BITS, (1 + fraction) / 2, fraction) / 2.0**zeros
    return np.rint(np.log(2 / u - 1) / 2 * 2**_MAGNITUDE_FRACTION).astype(np.int64)


def by_sample() -> Integers:
    """`magnitudes`, for each value of a sample's mantissa and exponent together."""
    zeros = [EXPONENT_BITS - exponent.bit_length() for exponent in range(2**EXPONENT_BITS)]
    return magnitudes()[zeros].ravel()


def origins(samples: int) -> NDArray[np.uint64]:
    """Two arbitrary words for each generator that so many samples a clock need.

    A generator starts from these, with the seed XORed into both halves of the first.
    """
    digest = hashlib.shake_128(b"hopfab").digest(16 * -(-samples // SAMPLES))
    return np.frombuffer(digest, "<u8").reshape(-1, 2).copy()


@inlined
def _rotated(word: np.uint64, bits: int) -> np.uint64:
    return word << np.uint64(bits) | word >> np.uint64(64 - bits)


@compiled(forceinline=True)
def fill(noise: Array, generators: Array, table: Array, temperature: int) -> None:
    """Steps each generator once, and sets ``noise`` to ⌊τL/2⌋ for as many samples as it holds."""
    for index in range(len(generators)):
        first, second = generators[index, 0], generators[index, 1]
        output, mixed = np.int64(first + second), first ^ second
        generators[index, 0] = _rotated(first, ROTATION) ^ mixed ^ mixed << np.uint64(SHIFT)
        generators[index, 1] = _rotated(mixed, SECOND_ROTATION)
        for place in range(SAMPLES * index, min(SAMPLES * (index + 1), len(noise))):
            magnitude = table[output >> 1 & len(table) - 1] * temperature >> PRODUCT_FRACTION
            noise[place] = magnitude ^ -(output >> SAMPLE_BITS - 1 & 1)
            output >>= SAMPLE_BITS
