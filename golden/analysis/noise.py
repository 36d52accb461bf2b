"""Recall against noise, pattern by pattern, and which patterns are taken for which."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.analysis.trials import affordable, recalled
from hopfab.golden.dynamics import recall
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.network import GradedNetwork, Network
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import corrupt
from hopfab.golden.schedule import Schedule
from hopfab.golden.shares import Share

CONFUSING = 0.25
"""The share of noise up to which confusions count. With more, a probe says too little."""

_WORK = 2e8  # at each level
_NEAR_RAIL = 0.95


@dataclass(frozen=True)
class Confusion:
    """The ``share`` of the noisy copies of ``pattern`` that settled on the one ``taken_for``."""

    pattern: str
    taken_for: str
    share: Share


@dataclass(frozen=True, eq=False)
class NoiseCurve:
    """Probes made from the patterns, at each level of noise.

    Attributes:
        levels: Numbers of wrong units if they are whole, and else the most that an output is off.
        tried: For each pattern, its probes at a level. Among very many patterns some have none.
        recalled: For each level and pattern, how many of them settled on it.
        confusions: Up to `CONFUSING` noise, the commonest first.
    """

    levels: NDArray[Any]
    tried: Integers
    recalled: Integers
    confusions: tuple[Confusion, ...]

    @property
    def trials(self) -> int:
        """The probes at each level."""
        return int(self.tried.sum())

    @property
    def rates(self) -> Reals:
        """The share of them that is recalled."""
        return self.recalled.sum(axis=1) / self.trials

    def rates_of(self, row: int) -> Reals | None:
        """The same for one pattern, if it was tried."""
        return self.recalled[:, row] / self.tried[row] if self.tried[row] else None


def noise_levels(network: Network, shares: Reals) -> Integers | Reals:
    """Shares of the units, to be inverted; or for real patterns, shares of an output's range."""
    if isinstance(network, GradedNetwork) and network.level is None:
        return 2 * shares
    return np.rint(network.units * shares).astype(np.int64)


def noisy(patterns: NDArray[Any], levels: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    """Each of ``patterns`` with its own level of noise."""
    if levels.dtype.kind == "i":
        return corrupt(rng, patterns, levels)
    edge = np.maximum(np.abs(patterns), _NEAR_RAIL)
    return (patterns + levels[:, None] * rng.uniform(-1, 1, patterns.shape)).clip(-edge, edge)


def sources(network: Network, count: int, rng: np.random.Generator) -> Integers:
    """So many rows of the patterns, shared among them as evenly as can be."""
    return np.resize(rng.permutation(len(network.patterns)), count)


def noise_curve(
    network: Network, rng: np.random.Generator, schedule: Schedule = Schedule(), effort: float = 1
) -> NoiseCurve:
    """From no noise to so much that a probe says little of its pattern."""
    if isinstance(network, GradedNetwork):
        steps, trials = 10, affordable(network, _WORK, 8, 100)
    else:
        steps, trials = 20, affordable(network, effort * _WORK, 100, int(effort * 10_000))
    levels = np.unique(noise_levels(network, np.linspace(0, 0.5, steps + 1)))
    mild = levels <= noise_levels(network, np.array(CONFUSING))
    rows, names = sources(network, trials, rng), network.names
    wanted, tried = network.patterns[rows], np.bincount(rows, minlength=len(names))

    counts, mistakes = [], Counter[tuple[int, str]]()
    for level, counted in zip(levels, mild, strict=True):
        result = recall(network, noisy(wanted, np.full(trials, level), rng), schedule)
        right = recalled(result, wanted)
        counts.append(np.bincount(rows[right], minlength=len(names)))
        astray = ~right & (result.codes == Status.SETTLED) & counted
        ends = zip(rows[astray].tolist(), network.matches(result.states[astray]), strict=True)
        mistakes.update((row, name) for row, name in ends if name is not None)
    confusions = [
        Confusion(names[row], name, Share(number, int(tried[row] * mild.sum())))
        for (row, name), number in sorted(mistakes.items())
    ]
    confusions.sort(key=lambda confusion: -confusion.share.value)
    return NoiseCurve(levels, tried, np.array(counts), tuple(confusions))
