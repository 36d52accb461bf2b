"""The inner loop of binary recall, compiled by Numba.

Fields are kept up to date, one column of weights for each flip, and never summed anew. Even the
first fields are reached that way, from the nearest *anchor*: a state whose fields are known. The
choice of anchor changes the time taken and nothing else.
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from hopfab.golden.outcome import Status

ALIGNMENT = 64
"""Columns are padded to a multiple of this, so that loops over them are whole vectors."""

Array = NDArray[Any]

_SETTLED, _CYCLE, _LIMIT = int(Status.SETTLED), int(Status.CYCLE), int(Status.LIMIT)
_ONE = np.uint64(1)


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _c, builder, _s, args: builder.ctpop(args[0])


@njit(inline="always")
def _lowest(word: np.uint64) -> int:
    """The position of the lowest set bit."""
    return _popcount(~word & (word - _ONE))


@njit(inline="always")
def _nearest(anchors: Array, probes: Array, probe: int) -> int:
    nearest, least = 0, 64 * anchors.shape[1]
    for anchor in range(len(anchors)):
        distance = 0
        for word in range(anchors.shape[1]):
            distance += _popcount(anchors[anchor, word] ^ probes[probe, word])
        if distance < least:
            nearest, least = anchor, distance
    return nearest


@njit(inline="always")
def _follow(fields: Array, columns: Array, unit: int, value: int) -> None:
    """Brings the fields up to date after ``unit`` has flipped to ``value``."""
    change = 2 * value
    for i in range(len(fields)):
        fields[i] += change * columns[unit, i]


@njit(cache=True, nogil=True)
def settle(
    columns: Array,
    anchors: Array,
    anchor_fields: Array,
    probes: Array,
    free: Array,
    synchronous: bool,
    limit: int,
    states: Array,
    codes: Array,
    flips: Array,
    steps: Array,
) -> None:
    """Runs each row of ``states`` in place, and fills ``codes``, ``flips`` and ``steps``.

    ``anchors``, ``probes`` (the same rows as ``states``) and ``free`` are packed 64 units a word.
    If ``free`` has no rows, every unit may flip.
    """
    units = len(columns)
    fields = np.empty_like(anchor_fields[0])
    flipped = np.empty((2, units), np.int64)  # the units that this step and the last one flipped

    for row in range(len(states)):
        anchor = _nearest(anchors, probes, row)
        for i in range(len(fields)):
            fields[i] = anchor_fields[anchor, i]
        for word in range(probes.shape[1]):
            differing = anchors[anchor, word] ^ probes[row, word]
            while differing:
                unit = 64 * word + _lowest(differing)
                _follow(fields, columns, unit, states[row, unit])
                differing &= differing - _ONE

        code, total, step, before = _LIMIT, 0, 0, 0
        while step < limit and code == _LIMIT:
            step += 1
            now, count = step & 1, 0
            for unit in range(units):
                if states[row, unit] * fields[unit] >= 0:
                    continue
                if len(free) and not free[row, unit >> 6] >> np.uint64(unit & 63) & _ONE:
                    continue
                states[row, unit] = -states[row, unit]
                flipped[now, count] = unit
                count += 1
                if not synchronous:
                    _follow(fields, columns, unit, states[row, unit])
            if synchronous:
                for k in range(count):
                    _follow(fields, columns, flipped[now, k], states[row, flipped[now, k]])

            # A step returns to where the one before began if it flips the same units back.
            undone = count == before
            for k in range(count if undone else 0):
                undone &= flipped[0, k] == flipped[1, k]
            code = _SETTLED if count == 0 else _CYCLE if undone else _LIMIT
            total, before = total + count, count
        codes[row], flips[row], steps[row] = code, total, step
