"""All that is measured of one network, in the golden model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.analysis import separation
from hopfab.golden.analysis.damage import MOST_UNITS, DamageCurve, fail_soft
from hopfab.golden.analysis.landscape import Landscape
from hopfab.golden.analysis.noise import NoiseCurve, noise_curve
from hopfab.golden.analysis.trials import affordable
from hopfab.golden.binary import robustness
from hopfab.golden.dynamics import recall
from hopfab.golden.errors import InputError
from hopfab.golden.graded.equilibria import Equilibria
from hopfab.golden.network import (
    BinaryNetwork,
    DenseNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
)
from hopfab.golden.outcome import Status
from hopfab.golden.schedule import Schedule
from hopfab.golden.shares import Share

_STAND_INS = 16
_NEAR_RAIL = 0.95
_INSIDE = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Memory:
    """One pattern's standing.

    Attributes:
        name: The pattern's.
        held: Whether recall stays in it.
        margin: For threshold units, the least by which a unit's field agrees with it.
        radius: For units in ±1, if it is held: any probe with so many wrong units is recalled.
        recall: The share of its probes that were recalled at each level of noise, if it had any.
    """

    name: str
    held: bool
    margin: int | None
    radius: int | None
    recall: list[float] | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Resilience:
    """How well a network keeps its memories. Without any, there is nothing in it.

    Attributes:
        memories: One for each pattern.
        noise: Their recall against noise.
        damage: Against cuts and against upsets, if it has weights and is not too large.
        unmeasured: If there are memories but no ``damage``, why not.
    """

    memories: tuple[Memory, ...] = ()
    noise: NoiseCurve | None = None
    damage: tuple[DamageCurve, ...] = ()
    unmeasured: str | None = None


def resilience(
    network: Network, rng: np.random.Generator, schedule: Schedule = Schedule(), effort: float = 1
) -> Resilience:
    if isinstance(network, LayeredNetwork) or not (count := len(network.patterns)):
        return Resilience()
    noise = noise_curve(network, rng, schedule, effort)
    margins = network.margins.tolist() if isinstance(network, BinaryNetwork) else [None] * count
    proved = _radii(network)
    rates = [None if rate is None else rate.tolist() for rate in map(noise.rates_of, range(count))]
    memories = tuple(map(Memory, network.names, network.holds.tolist(), margins, proved, rates))
    found = Resilience(memories=memories, noise=noise)
    if isinstance(network, DenseNetwork):
        return replace(found, unmeasured="it is measured on weights, and this network has none")
    if network.units > (most := MOST_UNITS[network.kind]):
        return replace(found, unmeasured=f"it is measured up to {most:,} units")
    try:
        return replace(found, damage=fail_soft(network, rng, schedule, effort))
    except InputError as refusal:  # of fixed point, which not every graded network fits
        return replace(found, unmeasured=f"no core can hold these weights. {refusal}")


def _radii(network: BinaryNetwork | DenseNetwork | GradedNetwork) -> list[int | None]:
    if isinstance(network, GradedNetwork):
        return [None] * len(network.patterns)
    if isinstance(network, DenseNetwork):
        return separation.radii(network)
    return robustness.radii(network)


def with_memories(network: Network, found: Landscape | Equilibria) -> Network:
    """If it has no patterns, the first of its stable states stand in, named by their places."""
    if len(network.patterns):
        return network
    if isinstance(found, Landscape):
        states: list[NDArray[Any]] = [point.state for point in found.points[:_STAND_INS]]
    else:
        states = [point.state.clip(-_INSIDE, _INSIDE) for point in found.stable[:_STAND_INS]]
    names = tuple(f"#{place}" for place in range(len(states)))
    return replace(network, patterns=np.array(states), names=names) if states else network


def oscillating(
    network: GradedNetwork, rng: np.random.Generator, schedule: Schedule
) -> Share | None:
    """The random probes that end in an oscillation. With symmetric weights, none can."""
    if network.model.symmetric:
        return None
    shape = affordable(network, 2e8, 8, 64), network.units
    result = recall(network, rng.uniform(-_NEAR_RAIL, _NEAR_RAIL, shape), schedule)
    return Share.of((result.codes == Status.CYCLE).tolist())
