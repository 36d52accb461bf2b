"""Cycles of any period, by Brent's method on many states at once.

A step depends on nothing but the state, so a state that comes back has closed a cycle.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from hopfab.golden.dynamics import recall
from hopfab.golden.network import Network
from hopfab.golden.patterns import States
from hopfab.golden.schedule import Schedule
from hopfab.golden.shares import Share

PATIENCE = 32
"""Times the limit: the most steps for which a state is followed."""


@dataclass(frozen=True, eq=False)
class Cycle:
    """States that follow each other for ever.

    Attributes:
        period: In steps.
        state: The first of them in dictionary order, with -1 before +1.
        basin: The random probes that end in it.
    """

    period: int
    state: States
    basin: Share


def follow(
    network: Network, states: States, schedule: Schedule, work: float
) -> Counter[tuple[int, bytes]]:
    """How many of ``states`` end in each orbit, by its period and its first state.

    A fixed point has period 1. A state is left out if it has not closed its orbit in time, or
    before ``work`` units have been updated in all.
    """
    ends: Counter[tuple[int, bytes]] = Counter()
    starts = Counter(map(bytes, states))
    now, numbers = as_states(list(starts), network.units), np.array(list(starts.values()))
    step, anchor, least, since = replace(schedule, limit=1), now, now, 0

    for steps in range(1, PATIENCE * schedule.limit + 1):
        if not len(now) or (work := work - now.size) < 0:
            break
        now, since = recall(network, now, step).states, since + 1
        earlier = np.take_along_axis(now < least, (now != least).argmax(axis=1)[:, None], axis=1)
        least = np.where(earlier, now, least)
        if (closed := (now == anchor).all(axis=1)).any():
            for state, number in zip(least[closed], numbers[closed].tolist(), strict=True):
                ends[since, bytes(state)] += number
            now, anchor, least, numbers = (a[~closed] for a in (now, anchor, least, numbers))
        if steps.bit_count() == 1:
            anchor, least, since = now, now, 0
    return ends


def as_states(rows: list[bytes], units: int) -> States:
    return np.frombuffer(b"".join(rows), np.int8).reshape(-1, units)
