"""Fail-soft: recall as connections are cut, and as the bits of weights are upset.

The damage is done to the whole numbers that a core holds, so a core can be loaded with it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.analysis.noise import noise_levels, noisy, sources
from hopfab.golden.analysis.trials import recalled
from hopfab.golden.dynamics import recall
from hopfab.golden.fixed import Integers, largest
from hopfab.golden.graded.sizing import fixed_point
from hopfab.golden.network import BinaryNetwork, GradedNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule

Array = NDArray[Any]
Fault = Literal["cut", "upset"]

MOST_UNITS = {"binary": 2048, "graded": 256}
"""For each kind of network that has weights, the largest that is tried."""

_NOISE = 0.05
_SHARES: dict[tuple[str, Fault], tuple[float, ...]] = {
    ("binary", "cut"): (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    ("binary", "upset"): (0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3),
    ("graded", "cut"): (0, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6),
    ("graded", "upset"): (0, 1e-5, 3e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3),
}
_COPY_WORK = 1e6  # weights in all the damaged copies of one level
_GRADED_WORK = 3e9  # products at one level
_STEP_OVERHEAD = 4e5  # products that take as long as NumPy's calls for one graded step


@dataclass(frozen=True, eq=False)
class Sample:
    """One damaged copy of the weights, with the probes that it was given."""

    faults: int
    weights: Array
    probes: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class DamageCurve:
    """The share of probes that are recalled, as faults grow in number.

    Attributes:
        fault: ``cut`` zeroes a weight between two units, in one direction. ``upset`` inverts one
            bit of any weight.
        sites: How many such weights or bits there are.
        faults: How many were hit, at each level. The levels end where nothing is recalled.
        rates: At each of them.
        copies, probes: At a level, the damaged networks, and the probes for each.
        noise: The level of noise in those probes.
        schedule: How they ran.
        sample: A copy from the level at which recall is nearest to half.
    """

    fault: Fault
    sites: int
    faults: tuple[int, ...]
    rates: tuple[float, ...]
    copies: int
    probes: int
    noise: float
    schedule: Schedule
    sample: Sample

    @property
    def shares(self) -> list[float]:
        """Of the sites, at each level."""
        return [faults / max(self.sites, 1) for faults in self.faults]


def cut(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """A copy that lacks so many of its connections."""
    damaged = weights.copy()
    damaged.flat[rng.choice(_connections(weights), count, replace=False, shuffle=False)] = 0
    return damaged


def upset(weights: Array, bits: int, count: int, rng: np.random.Generator) -> Integers:
    """A copy with so many bits inverted, in two's complement.

    The one code below a weight's range is saturated, as a core does when it is loaded.
    """
    hit = rng.choice(weights.size * bits, count, replace=False, shuffle=False)
    masks = np.bincount(hit // bits, 2.0 ** (hit % bits), weights.size).astype(np.int64)
    half = 1 << bits - 1
    offset = (weights.astype(np.int64) + half) ^ masks.reshape(weights.shape)
    return np.maximum(offset - half, -largest(bits))


def _connections(weights: Array) -> Integers:
    return np.flatnonzero((weights != 0) & ~np.eye(len(weights), dtype=np.bool_))


@dataclass(frozen=True)
class _Rig:
    """The numbers in a core, a way to run probes on others, and how much of that is affordable."""

    weights: Array
    bits: int
    run: Callable[[Array, Array], Recall]
    schedule: Schedule
    copies: int
    probes: int


def _binary_rig(network: BinaryNetwork, schedule: Schedule, effort: float) -> _Rig:
    def run(weights: Array, probes: Array) -> Recall:
        return recall(network.reweighted(weights, network.bias), probes, schedule)

    copies = int(np.clip(effort * _COPY_WORK / network.units**2, 1, 32 * effort))
    return _Rig(network.weights, network.bits, run, schedule, copies, 64)


def _graded_rig(network: GradedNetwork, schedule: Schedule, effort: float, trial: Array) -> _Rig:
    """A damaged array has twice as long as the sound one takes over the probes of ``trial``."""
    array = fixed_point(network)
    steps = 2 * int(array.run(array.encode(trial), schedule.limit).steps.max())
    limit = min((steps >> array.formats.step_shift) + 1, schedule.limit)

    def run(weights: Array, probes: Array) -> Recall:
        ends = replace(array, weights=weights).run(array.encode(probes), limit)
        outputs = array.decode(ends.outputs)
        # Where outputs stand for bits, it is their signs that are read.
        states = network.level * np.sign(outputs) if network.level else outputs
        return Recall(network, states, ends.codes)

    work = steps * (_STEP_OVERHEAD + len(trial) * network.units**2)
    copies = int(np.clip(effort * _GRADED_WORK / work, 1, 8 * effort**0.5))
    bits = array.formats.weight_bits
    return _Rig(array.weights, bits, run, Schedule(limit=limit), copies, len(trial))


def fail_soft(
    network: BinaryNetwork | GradedNetwork,
    rng: np.random.Generator,
    schedule: Schedule = Schedule(),
    effort: float = 1,
) -> tuple[DamageCurve, DamageCurve]:
    """For cuts and for upsets, on probes with a little noise."""
    noise = noise_levels(network, np.array(_NOISE))

    def draw(count: int) -> tuple[Array, Array]:
        wanted = network.patterns[sources(network, count, rng)]
        return wanted, noisy(wanted, np.full(count, noise), rng)

    if isinstance(network, BinaryNetwork):
        rig = _binary_rig(network, schedule, effort)
    else:
        rig = _graded_rig(network, schedule, effort, draw(16)[1])

    def measure(fault: Fault, count: int) -> tuple[float, Sample]:
        right = []
        for _ in range(rig.copies):
            wanted, probes = draw(rig.probes)
            if fault == "cut":
                weights = cut(rig.weights, count, rng)
            else:
                weights = upset(rig.weights, rig.bits, count, rng)
            right.append(recalled(rig.run(weights, probes), wanted))
        return float(np.mean(right)), Sample(count, weights, probes)

    def curve(fault: Fault, sites: int) -> DamageCurve:
        levels: list[tuple[float, Sample]] = []
        for count in sorted({round(sites * share) for share in _SHARES[network.kind, fault]}):
            levels.append(measure(fault, count))
            if count and not levels[-1][0]:
                break
        _, telling = min(levels[1:] or levels, key=lambda level: abs(level[0] - 0.5))
        return DamageCurve(
            fault=fault,
            sites=sites,
            faults=tuple(sample.faults for _, sample in levels),
            rates=tuple(rate for rate, _ in levels),
            copies=rig.copies,
            probes=rig.probes,
            noise=noise.item(),
            schedule=rig.schedule,
            sample=telling,
        )

    bits = rig.weights.size * rig.bits
    return curve("cut", len(_connections(rig.weights))), curve("upset", bits)
