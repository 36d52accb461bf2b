"""The inner loop of binary recall, compiled by Numba.

Fields are kept up to date, one column of weights for each flip, and never summed anew. Even the
first fields are reached that way, from the nearest *anchor*: a state whose fields are known. The
choice of anchor changes the time taken and nothing else.

States are packed 64 units a word, with a bit set for -1. What is kept as a unit's field is less
by one while it is at -1, so a field of zero agrees with either value, and the unit should flip
just when the sign of that number differs from its own.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.binary.vectors import BLOCK, add_scaled, below, lowest, ones
from hopfab.golden.compiling import compiled, inlined
from hopfab.golden.outcome import Status

Array = NDArray[Any]

_SETTLED, _CYCLE, _LIMIT = int(Status.SETTLED), int(Status.CYCLE), int(Status.LIMIT)
_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)


@inlined
def _nearest(anchors: Array, state: Array) -> int:
    nearest, least = 0, BLOCK * len(state)
    for anchor in range(len(anchors)):
        distance = 0
        for word in range(len(state)):
            distance += ones(anchors[anchor, word] ^ state[word])
        if distance < least:
            nearest, least = anchor, distance
    return nearest


@inlined
def _follow(fields: Array, columns: Array, word: int, flipped: np.uint64, now: np.uint64) -> None:
    """Brings the fields up to date after units of one word have flipped, leaving it as ``now``."""
    while flipped:
        bit = lowest(flipped)
        value = 1 - 2 * np.int64(now >> np.uint64(bit) & _ONE)
        origin = (BLOCK * word + bit) * len(fields)
        for start in range(0, len(fields), BLOCK):
            add_scaled(fields, start, columns, origin + start, value)
        flipped &= flipped - _ONE


@compiled()
def settle(
    columns: Array,
    anchors: Array,
    anchor_fields: Array,
    fields: Array,
    held: Array,
    synchronous: bool,
    limit: int,
    states: Array,
    codes: Array,
    flips: Array,
    steps: Array,
) -> None:
    """Runs each row of ``states`` in place, and fills ``codes``, ``flips`` and ``steps``.

    A row of ``columns`` is the change in every field when one unit flips to +1. ``fields`` is
    scratch. ``held`` is packed, and may have no rows. ``states`` is read in whole blocks, so it
    must have one spare after it.
    """
    units, words = len(columns), anchors.shape[1]
    spare = np.uint64(BLOCK * words - units)
    state, flipped, before = np.empty((3, words), np.uint64)

    for row in range(len(states)):
        for word in range(words):
            state[word] = below(states, row * units + BLOCK * word, 0)
        state[words - 1] &= _ALL >> spare
        anchor = _nearest(anchors, state)
        for i in range(len(fields)):
            fields[i] = anchor_fields[anchor, i]
        for word in range(words):
            _follow(fields, columns, word, anchors[anchor, word] ^ state[word], state[word])

        code, total, step = _LIMIT, 0, 0
        while step < limit and code == _LIMIT:
            step += 1
            for word in range(words):
                ahead, now = ~held[row, word] if len(held) else _ALL, state[word]
                while True:
                    unstable = (below(fields, BLOCK * word, 0) ^ now) & ahead
                    if not unstable:
                        break
                    bit = unstable & (_NONE - unstable)
                    now, ahead = now ^ bit, ahead & (_NONE - bit - bit)
                    states[row, BLOCK * word + lowest(bit)] *= -1
                    if not synchronous:
                        _follow(fields, columns, word, bit, now)
                before[word], flipped[word], state[word] = flipped[word], state[word] ^ now, now

            # A step returns to where the one before began if it flips the same units back.
            count, undone = 0, step > 1
            for word in range(words):
                count += ones(flipped[word])
                undone &= flipped[word] == before[word]
                if synchronous:
                    _follow(fields, columns, word, flipped[word], state[word])
            code = _SETTLED if count == 0 else _CYCLE if undone else _LIMIT
            total += count
        codes[row], flips[row], steps[row] = code, total, step
