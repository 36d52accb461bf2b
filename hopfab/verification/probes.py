"""The probes that a verification draws: stored or test rows, corner-case, noisy and random."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import listing
from hopfab.golden.fixed import Integers
from hopfab.golden.network import (
    GradedNetwork,
    LayeredNetwork,
    Network,
)
from hopfab.golden.patterns import corrupt, random_states
from hopfab.verification.corners import NEAR_RAIL, corner_probes

TEST = "test row"
"""The kind of probe that a layered network was tested on."""

_MOST_NOISE = 0.1  # of the units; or for real patterns, on each output
_MOST_CORNERS = 256


@dataclass(frozen=True, eq=False)
class ProbeSet:
    """Probes for one network, and where each came from.

    Attributes:
        network: What they were drawn for.
        values: One a row.
        kinds: ``stored``, ``corner``, ``noisy``, ``random`` or `TEST`.
        sources: The pattern that a stored or noisy probe was made from, or which test row it is;
            otherwise -1.
    """

    network: Network
    values: NDArray[Any]
    kinds: NDArray[np.str_]
    sources: Integers

    def __len__(self) -> int:
        return len(self.values)

    def origin(self, row: int) -> str:
        """``pattern B``, ``B with 3 wrong``, ``test row 7``, ``corner`` or ``random``."""
        source = self.sources[row]
        if source < 0:
            return str(self.kinds[row])
        if self.kinds[row] == TEST:
            return f"{TEST} {source}"
        name = listing([self.network.names[source]])
        errors = np.abs(self.values[row] - self.network.patterns[source])
        if not errors.any():
            return f"pattern {name}"
        if _has_real_patterns(self.network):
            return f"{name} up to {errors.max():.2g} off"
        return f"{name} with {np.count_nonzero(errors)} wrong"

    def describe(self, row: int) -> str:
        """``probe 17 (B with 3 wrong)``, counting from 0."""
        return f"probe {row} ({self.origin(row)})"


def draw(
    network: Network, count: int, rng: np.random.Generator, *, random_share: float = 0.25
) -> ProbeSet:
    """Exactly ``count`` probes.

    The patterns come first, in up to half of the places. Of the rest, ``random_share`` is random,
    up to a fifth are corner cases, and the others are patterns with up to a tenth of their units
    wrong, or if they are real, with each output up to a tenth off.

    A layered network's test rows come first: all of them, if there is room.
    """
    if isinstance(network, LayeredNetwork):
        return _draw_rows(network, count, rng)
    patterns = network.patterns
    stored = np.arange(min(len(patterns), -(-count // 2)))
    rest = count - len(stored)
    corners = corner_probes(network, min(rest // 5, _MOST_CORNERS), rng)
    random = round(rest * random_share) if len(patterns) else rest - len(corners)
    # Noisy probes go on from the first pattern that has had no place yet.
    noisy = (len(stored) + np.arange(rest - len(corners) - random)) % max(len(patterns), 1)

    groups = {
        "stored": patterns[stored],
        "corner": corners,
        "noisy": disturbed(network, patterns[noisy], rng),
        "random": random_probes(network, random, rng),
    }
    return ProbeSet(
        network,
        np.vstack(list(groups.values())),
        np.repeat(list(groups), [len(group) for group in groups.values()]),
        np.concatenate([stored, np.full(len(corners), -1), noisy, np.full(random, -1)]),
    )


def _draw_rows(network: LayeredNetwork, count: int, rng: np.random.Generator) -> ProbeSet:
    """Single rows; a recurrent network takes those of one batch as a sequence."""
    tests = network.test_rows.reshape(-1, network.inputs)
    tests = tests if count >= len(tests) else tests[: count - count // 4]
    rest = count - len(tests)
    corners = corner_probes(network, min(rest // 2, _MOST_CORNERS), rng)
    random = random_probes(network, rest - len(corners), rng)
    return ProbeSet(
        network,
        np.vstack([tests, corners, random]),
        np.repeat([TEST, "corner", "random"], [len(tests), len(corners), len(random)]),
        np.append(np.arange(len(tests)), np.full(rest, -1)),
    )


def random_probes(network: Network, count: int, rng: np.random.Generator) -> NDArray[Any]:
    if isinstance(network, LayeredNetwork):
        return network.scaling.random_rows(count, rng)
    if isinstance(network, GradedNetwork):
        return rng.uniform(-NEAR_RAIL, NEAR_RAIL, (count, network.units))
    return random_states(rng, count, network.units)


def disturbed(network: Network, patterns: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    if _has_real_patterns(network):
        # The noise shrinks toward a rail, so that no output passes it.
        room = np.minimum(_MOST_NOISE, (1 - np.abs(patterns)) / 2)
        return patterns + room * rng.uniform(-1, 1, patterns.shape)
    most = max(1, int(network.units * _MOST_NOISE))
    return corrupt(rng, patterns, rng.integers(1, most, size=len(patterns), endpoint=True))


def _has_real_patterns(network: Network) -> bool:
    return isinstance(network, GradedNetwork) and network.level is None
