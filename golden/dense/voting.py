"""The inner loops of dense recall, on packed states."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.batches import Packed
from hopfab.golden.binary.vectors import BLOCK, below, count_differences, lowest, ones
from hopfab.golden.compiling import compiled, inlined
from hopfab.golden.fixed import Integers
from hopfab.golden.outcome import Status

VOTES = 16, 4, 1
"""Of a pattern that is as near as the nearest, one unit farther, and two."""

LEADER_VOTE = 2 * VOTES[0]

_SETTLED, _LIMIT = int(Status.SETTLED), int(Status.LIMIT)

_Counts = NDArray[np.int32]


class Memory(NamedTuple):
    """The patterns, and room for one thread to work in.

    Attributes:
        planes: Row ``w`` is word ``w`` of each pattern. Copies of the last fill the last block.
        everywhere: A state's words, with every bit set.
        distances: One for each column of ``planes``.
        voters: One for each pattern.
        ayes: One for each unit of a word.
    """

    planes: Packed
    everywhere: Packed
    distances: _Counts
    voters: _Counts
    ayes: _Counts

    @classmethod
    def of(cls, planes: Packed, patterns: int) -> Self:
        room = (np.zeros(size, np.int32) for size in (planes.shape[1], patterns, BLOCK))
        return cls(planes, ~np.zeros(len(planes), np.uint64), *room)


@inlined
def _measure(planes: Packed, state: Packed, known: Packed, distances: _Counts) -> int:
    """Fills in each pattern's distance on the ``known`` units, and gives the least."""
    least, places = BLOCK * len(state), len(distances)
    for first in range(0, places, BLOCK):
        nearest = 0
        for word in range(len(state)):
            origin, bits, mask = word * places + first, state[word], known[word]
            nearest = count_differences(distances, first, planes, origin, bits, mask, word > 0)
        least = min(least, nearest)
    return least


@inlined
def _find_voters(distances: _Counts, least: int, voters: _Counts) -> int:
    """Lists the patterns that have a vote, and gives their number."""
    count = 0
    for first in range(0, len(voters), BLOCK):
        near = below(distances, first, least + len(VOTES))
        while near and first + lowest(near) < len(voters):
            voters[count] = first + lowest(near)
            count, near = count + 1, near & (near - np.uint64(1))
    return count


@inlined
def _elect(
    plane: Packed, bits: np.uint64, voters: _Counts, distances: _Counts, least: int, ayes: _Counts
) -> np.uint64:
    """One word of the next state, which is ``bits`` where the field is zero."""
    total, led = 0, False
    for unit in range(64):
        ayes[unit] = 0
    for row in voters:
        vote = VOTES[distances[row] - least]
        if distances[row] == least and not led:
            vote, led = LEADER_VOTE, True
        total += vote
        pattern = plane[row]
        for unit in range(64):
            ayes[unit] += vote * np.int64(pattern >> np.uint64(unit) & np.uint64(1))
    above = under = np.uint64(0)
    for unit in range(64):
        above |= np.uint64(2 * ayes[unit] > total) << np.uint64(unit)
        under |= np.uint64(2 * ayes[unit] < total) << np.uint64(unit)
    return (bits | above) & ~under


@compiled(_nrt=False)
def complete(memory: Memory, known: Packed, states: Packed) -> None:
    """Sets the unknown units of each state by one vote, in which only the known ones count."""
    planes, _, distances, voters, ayes = memory
    for probe in range(len(states)):
        state = states[probe]
        least = _measure(planes, state, known[probe], distances)
        count = _find_voters(distances, least, voters)
        for word in range(len(state)):
            elected = _elect(planes[word], state[word], voters[:count], distances, least, ayes)
            state[word] |= elected & ~known[probe, word]


@compiled(_nrt=False)
def settle(
    memory: Memory,
    limit: int,
    held: Packed,
    states: Packed,
    codes: NDArray[np.uint8],
    flips: Integers,
    steps: Integers,
) -> None:
    """Runs each state to its end, in place. ``held`` has a row for each, or none at all."""
    planes, everywhere, distances, voters, ayes = memory
    for probe in range(len(states)):
        state, on_pattern = states[probe], False
        codes[probe], flips[probe] = _LIMIT, 0
        for step in range(1, limit + 1):
            steps[probe] = step
            least = 0 if on_pattern else _measure(planes, state, everywhere, distances)
            if least == 0:
                codes[probe] = _SETTLED
                break
            count = _find_voters(distances, least, voters)
            flipped, on_pattern = 0, count == 1
            for word in range(len(state)):
                if count == 1:
                    elected = planes[word, voters[0]]
                else:
                    elected = _elect(
                        planes[word], state[word], voters[:count], distances, least, ayes
                    )
                change = elected ^ state[word]
                if len(held):
                    change &= ~held[probe, word]
                state[word] ^= change
                flipped += ones(change)
                on_pattern &= state[word] == elected
            flips[probe] += flipped
            if not flipped:
                codes[probe] = _SETTLED
                break
