"""How well a network recalls from damaged probes: as measured, and as proved."""

import numpy as np

from hopfab.golden.binary.dynamics import recall
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import States, corrupt

_UNITS_AT_ONCE = 64


def recall_rate(
    network: BinaryNetwork, wrong: int, *, trials: int, rng: np.random.Generator
) -> float:
    """The share of probes with ``wrong`` inverted units that settle on exactly their pattern.

    There are ``trials`` probes in all, shared among the patterns as evenly as can be.
    """
    if not len(network.patterns):
        raise InputError("The network has no patterns to recall")
    if not 0 <= wrong <= network.units:
        raise InputError(f"A probe has from 0 to {network.units} wrong units, not {wrong!r}")
    if trials < 1:
        raise InputError(f"A rate needs at least 1 trial, not {trials!r}")
    wanted = network.patterns[np.resize(rng.permutation(len(network.patterns)), trials)]
    result = recall(network, corrupt(rng, wanted, wrong))
    return float(np.mean((result.states == wanted).all(axis=1) & (result.codes == Status.SETTLED)))


def radii(network: BinaryNetwork) -> list[int | None]:
    """For each pattern, the wrong units up to which recall is certain. None if it is not held.

    A wrong unit j takes 2 x_i T_ij x_j from the agreement of unit i's field with the pattern x.
    Within the radius the largest such losses turn no right unit, and leave no wrong one as it is.
    So one step mends the probe, in any order of updates. For one synchronous step that is tight.
    """
    agreements = network.patterns * network.fields(network.patterns)
    peaks = 2 * np.abs(network.weights).max(axis=1).astype(np.int64) + 1
    return [
        _radius(network, pattern, agreement, peaks) if agreement.min() >= 0 else None
        for pattern, agreement in zip(network.patterns, agreements, strict=True)
    ]


def _radius(network: BinaryNetwork, pattern: States, agreement: Integers, peaks: Integers) -> int:
    radius, sure = network.units, (agreement - 1) // peaks  # what each unit bears at the least
    weakest = np.argsort(sure, kind="stable")
    for first in range(0, network.units, _UNITS_AT_ONCE):
        units = weakest[first : first + _UNITS_AT_ONCE]
        if sure[units[0]] >= radius:
            break
        support = network.weights[units] * pattern * pattern[units, None]
        support[np.arange(len(units)), units] = 0
        worst = np.sort(support.clip(min=0), axis=1)[:, ::-1][:, :radius].astype(np.int64)
        left = agreement[units, None] - 2 * worst.cumsum(axis=1)
        own = network.weights[units, units, None].astype(np.int64)
        stays, mends = left >= 0, left + 2 * worst - 2 * own > 0
        radius = int((stays & mends).sum(axis=1).min())
    return radius
