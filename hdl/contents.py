"""Arrays of numbers as the initial contents of memories."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def memory_words(rows: NDArray[Any], bits: int) -> list[int]:
    """Each row as one integer: entries of ``bits`` bits in two's complement, the first lowest."""
    planes = np.empty((*rows.shape, bits), np.uint8)
    for bit in range(bits):
        planes[..., bit] = rows >> bit & 1
    packed = np.packbits(planes.reshape(len(rows), -1), axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]
