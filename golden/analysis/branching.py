"""The inner loop of the exact count, compiled by Numba: branch and bound, met by tables.

The first units are set one by one. A branch ends when some unit cannot agree with its field however
the rest are set, or when every unit must. The last few units are never branched on: for each unit,
a table holds the set of their states that give it at least so much field, a bit for each state. One
AND for each unit then tests all of those states at once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.binary.vectors import lowest, ones
from hopfab.golden.compiling import compiled, inlined

Array = NDArray[Any]

_FIRST_LOOK = 1 / 32  # of the budget, after which a search must show progress to go on
_HOPE = 16  # how much quicker than its start the rest of a search may turn out


@compiled()
def branch(
    columns: Array,
    diagonal: Array,
    bias: Array,
    slack: Array,
    sums: Array,
    tails: Array,
    positive: Array,
    budget: float,
    blocks: Array,
    found: Array,
) -> int:
    """The number of fixed points outside ``blocks``, or -1 if they are beyond the ``budget``.

    Args:
        columns: Row ``j`` is what unit ``j`` adds to the other units' fields.
        diagonal, bias: For each unit.
        slack: For each depth and unit, the most that the units not yet set can add.
        sums: For each unit, what each state of the tabled units adds, rising.
        tails: For each unit and place in its ``sums``, the states from there on.
        positive: For each tabled unit, the states in which it is +1.
        budget: The most steps, each of which is about 32 additions.
        blocks: Is given, for each depth, the branches that hold nothing but fixed points.
        found: Is given the fixed points, as far as it has room. A block would not fit in it.
    """
    units, words = len(columns), tails.shape[2]
    branched = units - len(positive)
    fields, state = np.empty((branched + 1, units), np.int64), np.zeros(units, np.int64)
    alive = np.empty(words, np.uint64)
    for i in range(units):
        fields[0, i] = bias[i]
    depth, count, steps, done = 0, 0, 0, 0.0

    while True:
        steps += 1 + units // 32
        worst = best = 0
        for i in range(depth):
            agreement = diagonal[i] + state[i] * fields[depth, i]
            worst = min(worst, agreement - slack[depth, i])
            best = min(best, agreement + slack[depth, i])
        for i in range(depth, units if best == 0 else 0):
            worst = min(worst, diagonal[i] - abs(fields[depth, i]) - slack[depth, i])
            best = min(best, diagonal[i] + abs(fields[depth, i]) + slack[depth, i])

        if best < 0:
            pass
        elif worst == 0 and 2.0 ** (units - depth) > len(found):
            blocks[depth] += 1
        elif depth < branched:
            state[depth] = 1
            for i in range(units):
                fields[depth + 1, i] = fields[depth, i] + columns[depth, i]
            depth += 1
            continue
        else:
            for word in range(words):
                alive[word] = tails[0, 0, word]
            for i in range(units):
                steps += 1
                # At +1 the tabled units must add enough, and at -1 not too much.
                field, left = fields[depth, i], np.uint64(0)
                enough = _place(sums, i, -diagonal[i] - field) if state[i] >= 0 else 0
                excess = _place(sums, i, diagonal[i] - field + 1) if state[i] <= 0 else 0
                for word in range(words):
                    high, low = tails[i, enough, word], ~tails[i, excess, word]
                    if i < branched:
                        alive[word] &= high if state[i] > 0 else low
                    else:
                        up = positive[i - branched, word]
                        alive[word] &= up & high | ~up & low
                    left |= alive[word]
                if not left:
                    break
            for word in range(words):
                left = alive[word]
                while left and count < len(found):
                    tabled = 64 * word + lowest(left)
                    for i in range(units):
                        bit = tabled >> max(i - branched, 0) & 1
                        found[count, i] = state[i] if i < branched else 2 * bit - 1
                    count, left = count + 1, left & left - np.uint64(1)
                count += ones(left)

        done += 0.5**depth
        while depth and state[depth - 1] < 0:
            depth -= 1
        if not depth:
            return count
        if steps > budget * min(1.0, _FIRST_LOOK + _HOPE * done):
            return -1
        state[depth - 1] = -1
        for i in range(units):
            fields[depth, i] = fields[depth - 1, i] - columns[depth - 1, i]


@inlined
def _place(sums: Array, unit: int, value: int) -> int:
    """How many of a unit's sums are below ``value``. Their number is a power of two."""
    place, half = 0, sums.shape[1] // 2
    while half:
        place += half * (sums[unit, place + half - 1] < value)
        half //= 2
    return place + (sums[unit, place] < value)
