"""What a circuit that anneals has beside the crossbar: three control pins, and noise sources."""

import zlib

import numpy as np

from hopfab.golden.fixed import Reals

CONTROL_PINS = "gain", "noise", "seed"

_SEEDS = 1_000_000


def seed_of(start_volts: Reals) -> float:
    """The seed pin's share of the supply, which the signs of a probe choose.

    At its first gain the circuit forgets where it began, so only other noise gives another answer.
    """
    return (1 + zlib.crc32(np.packbits(start_volts > 0).tobytes()) % _SEEDS) / _SEEDS
