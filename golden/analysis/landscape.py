"""Where binary units can end: their fixed points and cycles, and the basin of each."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

import numpy as np

from hopfab.golden.analysis import counting
from hopfab.golden.analysis.classes import Kind, Origin, classify
from hopfab.golden.analysis.cycles import PATIENCE, Cycle, as_states, follow
from hopfab.golden.analysis.trials import affordable
from hopfab.golden.dynamics import recall
from hopfab.golden.network import BinaryNetwork, Network
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import States, random_states
from hopfab.golden.schedule import Schedule
from hopfab.golden.shares import Share

_FEWEST_PROBES = 100
_PROBE_WORK = 2e8
_FOLLOWING_WORK = 4e5  # units updated, for each step of the limit


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """A state in which no unit disagrees with its field.

    Attributes:
        state: In ±1.
        origin: What it is to the stored patterns.
        energy: -½ xᵀTx - Iᵀx, or None for a network without weights.
        basin: The random probes that end in it.
    """

    state: States
    origin: Origin
    energy: float | None
    basin: Share


@dataclass(frozen=True, eq=False, kw_only=True)
class Landscape:
    """The outcome of a survey.

    Attributes:
        fixed_points: How many there are if ``exact``, and else how many were found.
        exact: Whether all were counted.
        points: All of them if they were counted and are few; else those that were found. Patterns
            come first, then the widest basins, then the lowest energies.
        cycles: Those in which a random probe ended, the widest basins first.
        endings: The random probes that ended in each class of fixed point, in a ``cycle``, or
            ``unfinished``.
    """

    fixed_points: int
    exact: bool
    points: tuple[FixedPoint, ...]
    cycles: tuple[Cycle, ...]
    endings: dict[str, Share]

    @property
    def complete(self) -> bool:
        """Whether ``points`` has every fixed point."""
        return self.exact and len(self.points) == self.fixed_points

    @property
    def classes(self) -> dict[str, int]:
        """How many of ``points`` are of each class."""
        kinds = Counter(point.origin.kind for point in self.points)
        return {kind: kinds[kind] for kind in get_args(Kind)}

    @property
    def spurious(self) -> Share:
        """The random probes that settle on anything but a pattern, inverses included."""
        count = sum(self.endings[kind].count for kind in get_args(Kind) if kind != "pattern")
        return Share(count, self.endings["pattern"].trials)


def survey(
    network: Network,
    rng: np.random.Generator,
    schedule: Schedule = Schedule(),
    *,
    budget: int | None = None,
    probes: int | None = None,
    effort: float = 1,
) -> Landscape:
    """Counts the fixed points if it can, and runs random probes. ``effort`` scales the defaults."""
    units = network.units
    counted = counting.count(
        network, int(effort * counting.usual_budget(network)) if budget is None else budget
    )
    probes = probes or _enough_probes(network, rng, schedule, effort)
    result = recall(network, random_states(rng, probes, units), schedule)
    settled = result.codes == Status.SETTLED
    work = effort * _FOLLOWING_WORK * schedule.limit
    orbits = follow(network, result.states[~settled], schedule, work)

    basins = Counter(map(bytes, result.states[settled]))
    basins.update({state: number for (period, state), number in orbits.items() if period == 1})
    known = counted.states if counted and counted.states is not None else _fixed_memories(network)
    basins.update(dict.fromkeys(map(bytes, known), 0))
    points = _described(network, basins, probes)
    cycles = tuple(
        Cycle(period, np.frombuffer(state, np.int8), Share(number, probes))
        for (period, state), number in orbits.most_common()
        if period > 1
    )

    ends = dict.fromkeys(get_args(Kind), 0) | {"cycle": sum(c.basin.count for c in cycles)}
    for point in points:
        ends[point.origin.kind] += point.basin.count
    ends["unfinished"] = probes - sum(ends.values())
    return Landscape(
        fixed_points=counted.total if counted else len(points),
        exact=counted is not None,
        points=points,
        cycles=cycles,
        endings={ending: Share(number, probes) for ending, number in ends.items()},
    )


def _enough_probes(
    network: Network, rng: np.random.Generator, schedule: Schedule, effort: float
) -> int:
    """Fewer where a trial shows that probes wander, so that each can be followed to its end."""
    most = affordable(network, effort * _PROBE_WORK, _FEWEST_PROBES, int(effort * 10_000))
    trial = recall(network, random_states(rng, _FEWEST_PROBES, network.units), schedule)
    if not (wandering := np.count_nonzero(trial.codes == Status.LIMIT)):
        return most
    followed = effort * _FOLLOWING_WORK / (PATIENCE * network.units)
    return min(_FEWEST_PROBES * max(int(followed / wandering), 1), most)


def _fixed_memories(network: Network) -> States:
    """The patterns and inverses that are fixed points, which a sample might miss."""
    states = np.vstack([network.patterns, -network.patterns])
    return states[recall(network, states, Schedule(limit=1)).codes == Status.SETTLED]


def _described(network: Network, basins: Counter[bytes], probes: int) -> tuple[FixedPoint, ...]:
    states = as_states(sorted(basins), network.units)
    energies = [None] * len(states)
    if isinstance(network, BinaryNetwork):
        energies = (network.energy(states) + 0).tolist()  # which makes -0 into 0
    origins = classify(network.stored, states)
    points = [
        FixedPoint(state, origin, energy, Share(basins[bytes(state)], probes))
        for state, origin, energy in zip(states, origins, energies, strict=True)
    ]
    points.sort(key=lambda p: (p.origin.kind != "pattern", -p.basin.count, p.energy or 0))
    return tuple(points)
