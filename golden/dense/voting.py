"""The inner loops of dense recall, on packed states."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hopfab.golden.batches import Packed
from hopfab.golden.binary.vectors import ones
from hopfab.golden.fixed import Integers
from hopfab.golden.outcome import Status

VOTES = 16, 4, 1
"""Of a pattern that is as near as the nearest, one unit farther, and two."""

LEADER_VOTE = 2 * VOTES[0]

_SETTLED, _LIMIT = int(Status.SETTLED), int(Status.LIMIT)
_RUN = 64  # patterns that are passed over together if none of them votes

_Counts = NDArray[np.int32]


@njit(cache=True, nogil=True)
def _measure(planes: Packed, state: Packed, known: Packed, distances: _Counts) -> int:
    """Fills in each pattern's distance on the ``known`` units, and gives the least."""
    distances[:] = 0
    for word in range(len(state)):
        plane, bits, mask = planes[word], state[word], known[word]
        for row in range(len(distances)):
            distances[row] += ones((plane[row] ^ bits) & mask)
    least = np.int32(2**30)
    for row in range(len(distances)):
        least = min(least, distances[row])
    return int(least)


@njit(cache=True, nogil=True)
def _find_voters(distances: _Counts, least: int, voters: _Counts) -> int:
    """Lists the patterns that have a vote, and gives their number."""
    count, bound = 0, np.int32(least + len(VOTES))
    for first in range(0, len(distances), _RUN):
        run, near = distances[first : first + _RUN], False
        for row in range(len(run)):
            near |= run[row] < bound
        if near:
            for row in range(len(run)):
                voters[count] = first + row
                count += run[row] < bound
    return count


@njit(cache=True, nogil=True)
def _elect(
    planes: Packed, word: int, bits: np.uint64, voters: _Counts, distances: _Counts, least: int
) -> np.uint64:
    """One word of the next state, which is ``bits`` where the field is zero."""
    ayes, total, led = np.zeros(64, np.int64), 0, False
    for row in voters:
        vote = VOTES[distances[row] - least]
        if distances[row] == least and not led:
            vote, led = LEADER_VOTE, True
        total += vote
        pattern = planes[word, row]
        for unit in range(64):
            ayes[unit] += vote * np.int64(pattern >> np.uint64(unit) & np.uint64(1))
    above = below = np.uint64(0)
    for unit in range(64):
        above |= np.uint64(2 * ayes[unit] > total) << np.uint64(unit)
        below |= np.uint64(2 * ayes[unit] < total) << np.uint64(unit)
    return (bits | above) & ~below


@njit(cache=True, nogil=True)
def complete(planes: Packed, known: Packed, states: Packed) -> None:
    """Sets the unknown units of each state by one vote, in which only the known ones count."""
    distances, voters = np.empty(planes.shape[1], np.int32), np.empty(planes.shape[1], np.int32)
    for probe in range(len(states)):
        state = states[probe]
        least = _measure(planes, state, known[probe], distances)
        count = _find_voters(distances, least, voters)
        for word in range(len(state)):
            elected = _elect(planes, word, state[word], voters[:count], distances, least)
            state[word] |= elected & ~known[probe, word]


@njit(cache=True, nogil=True)
def settle(
    planes: Packed,
    limit: int,
    held: Packed,
    states: Packed,
    codes: NDArray[np.uint8],
    flips: Integers,
    steps: Integers,
) -> None:
    """Runs each state to its end, in place. Row ``w`` of ``planes`` is word ``w`` of each pattern.

    ``held`` has a row for each state, or none at all.
    """
    words, patterns = planes.shape
    distances, voters = np.empty(patterns, np.int32), np.empty(patterns, np.int32)
    everywhere = ~np.zeros(words, np.uint64)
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
            for word in range(words):
                if count == 1:
                    elected = planes[word, voters[0]]
                else:
                    elected = _elect(planes, word, state[word], voters[:count], distances, least)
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
