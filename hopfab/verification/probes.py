"""The probes that a verification draws: stored, corner-case, noisy and random."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import listing
from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import States, corrupt, random_states

_MOST_NOISE = 0.1  # of the units
_MOST_CORNERS = 256


@dataclass(frozen=True, eq=False)
class ProbeSet:
    """Probes for one network, and where each came from.

    Attributes:
        network: What they were drawn for.
        values: One a row.
        kinds: ``stored``, ``corner``, ``noisy`` or ``random``.
        sources: The pattern that a stored or noisy probe was made from; otherwise -1.
    """

    network: BinaryNetwork
    values: States
    kinds: NDArray[np.str_]
    sources: Integers

    def __len__(self) -> int:
        return len(self.values)

    def origin(self, row: int) -> str:
        """``pattern B``, ``B with 3 wrong``, ``corner`` or ``random``."""
        source = self.sources[row]
        if source < 0:
            return str(self.kinds[row])
        wrong = np.count_nonzero(self.values[row] != self.network.patterns[source])
        name = listing([self.network.names[source]])
        return f"{name} with {wrong} wrong" if wrong else f"pattern {name}"

    def describe(self, row: int) -> str:
        """``probe 17 (B with 3 wrong)``, counting from 0."""
        return f"probe {row} ({self.origin(row)})"


def draw(
    network: BinaryNetwork, count: int, rng: np.random.Generator, *, random_share: float = 0.25
) -> ProbeSet:
    """Exactly ``count`` probes.

    The patterns come first, in up to half of the places. Of the rest, ``random_share`` is random,
    up to a fifth are corner cases, and the others are patterns with up to a tenth of their units
    wrong.
    """
    patterns, units = network.patterns, network.units
    stored = np.arange(min(len(patterns), -(-count // 2)))
    rest = count - len(stored)
    corners = corner_probes(network, min(rest // 5, _MOST_CORNERS), rng)
    random = round(rest * random_share) if len(patterns) else rest - len(corners)
    # Noisy probes go on from the first pattern that has had no place yet.
    noisy = (len(stored) + np.arange(rest - len(corners) - random)) % max(len(patterns), 1)
    wrong = rng.integers(1, max(1, int(units * _MOST_NOISE)), size=len(noisy), endpoint=True)

    groups = {
        "stored": patterns[stored],
        "corner": corners,
        "noisy": corrupt(rng, patterns[noisy], wrong),
        "random": random_states(rng, random, units),
    }
    return ProbeSet(
        network,
        np.vstack(list(groups.values())),
        np.repeat(list(groups), [len(group) for group in groups.values()]),
        np.concatenate([stored, np.full(len(corners), -1), noisy, np.full(random, -1)]),
    )


def corner_probes(network: BinaryNetwork, count: int, rng: np.random.Generator) -> States:
    """By turns: a field of zero, the highest field, and the lowest, from the widest unit down."""
    widest = np.argsort(-network.reach, kind="stable")
    probes = np.empty((count, network.units), np.int8)
    for row in range(count):
        turn, sort = divmod(row, 3)
        unit = int(widest[turn % network.units])
        if sort == 0:
            probes[row] = tie(network, unit, rng)
        else:
            probes[row] = extreme(network, unit, 1 if sort == 1 else -1)
    return probes


def extreme(network: BinaryNetwork, unit: int, sign: int) -> States:
    """The state in which the field of ``unit`` is highest (``sign`` 1) or lowest (-1)."""
    return np.where(network.weights[unit] < 0, -sign, sign).astype(np.int8)


def tie(network: BinaryNetwork, first: int, rng: np.random.Generator) -> States:
    """A state in which a field is zero, or as near as greedy flips bring it.

    Flips change a field by even amounts, so this takes the next unit from ``first`` whose field
    is even.
    """
    state = random_states(rng, 1, network.units)[0]
    fields = network.fields(state)
    unit = (first + int(np.argmin(np.roll(fields % 2, -first)))) % network.units
    field, row = fields[unit], network.weights[unit].astype(np.int64)
    while True:
        after = field - 2 * row * state
        best = np.argmin(np.abs(after))
        if abs(after[best]) >= abs(field):
            return state
        field, state[best] = after[best], -state[best]
