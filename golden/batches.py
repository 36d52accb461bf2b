"""Batches of states as compiled loops take them: packed into words, and shared among the cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.threads import cores

Packed = NDArray[np.uint64]


def pack(rows: NDArray[np.bool_]) -> Packed:
    """Unit ``i`` as bit ``i % 64`` of word ``i // 64``."""
    count, units = rows.shape
    whole = np.zeros((count, units + -units % 64), np.bool_)  # NumPy packs one long row fastest
    whole[:, :units] = rows
    return np.packbits(whole, bitorder="little").view("<u8").reshape(count, whole.shape[1] // 64)


def unpack(words: NDArray[np.unsignedinteger[Any]], units: int) -> NDArray[np.int8]:
    """Packed rows, in words of any width, as ±1, a set bit being +1."""
    bits = np.unpackbits(words.view(np.uint8), axis=1, count=units, bitorder="little")
    bits += bits
    bits -= 1
    return bits.view(np.int8)


def in_shares(run: Callable[[slice], None], count: int, most_threads: int) -> None:
    """Calls ``run`` on slices that cover ``count`` rows, each in a thread of its own."""
    threads = min(cores(), most_threads, count)
    if threads < 2:
        run(slice(None))
        return
    share = -(-count // threads)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(run, [slice(row, row + share) for row in range(0, count, share)]))
