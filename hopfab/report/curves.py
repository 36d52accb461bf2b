"""The golden model's curves: recall against noise, and energy during a recall."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden import binary
from hopfab.golden.binary.robustness import recall_rate
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.graded import dynamics
from hopfab.golden.network import BinaryNetwork, GradedNetwork, Network
from hopfab.golden.network.graded import MATCH
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import States, corrupt
from hopfab.golden.schedule import Schedule

_NOISE_LEVELS = 20
_NOISE_WORK = 200_000  # units times trials, at each level
_GRADED_NOISE_WORK = 2e8  # units cubed times trials, since each rest is proved stable
_NEAR_RAIL = 0.95
_ENERGY_SWEEPS = 16
_ENERGY_POINTS = 200
_ENERGY_TIMES = np.geomspace(1e-3, 32, 3 * _ENERGY_POINTS)  # fast modes and slow ones both show


@dataclass(frozen=True, eq=False)
class NoiseCurve:
    """The share of ``trials`` probes that are recalled, at each level of noise.

    A level is a number of wrong units if it is whole, and else the most that an output is off.
    """

    levels: NDArray[Any]
    rates: Reals
    trials: int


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


def noise_curve(network: Network, rng: np.random.Generator) -> NoiseCurve:
    """From no noise to so much that a probe says little of its pattern."""
    if isinstance(network, BinaryNetwork):
        levels = np.unique(noise_levels(network, np.linspace(0, 0.5, _NOISE_LEVELS + 1)))
        trials = int(np.clip(round(_NOISE_WORK / network.units, -2), 100, 2000))
        rates = [recall_rate(network, wrong, trials=trials, rng=rng) for wrong in levels.tolist()]
    else:
        levels = np.unique(noise_levels(network, np.linspace(0, 0.5, _NOISE_LEVELS // 2 + 1)))
        trials = int(np.clip(_GRADED_NOISE_WORK / network.units**3, 8, 100))
        rates = [_match_rate(network, np.full(trials, level), rng) for level in levels]
    return NoiseCurve(levels, np.array(rates), trials)


def _match_rate(network: GradedNetwork, levels: NDArray[Any], rng: np.random.Generator) -> float:
    wanted = network.patterns[np.resize(rng.permutation(len(network.patterns)), len(levels))]
    result = dynamics.recall(network, noisy(wanted, levels, rng))
    near = np.abs(result.states - wanted).max(axis=1) <= MATCH
    return float(np.mean(near & (result.codes == Status.SETTLED)))


def descent(network: Network, probe: NDArray[Any]) -> tuple[Integers | Reals, Reals]:
    """Counts of flips or of time constants, and the energy at each, as a recall begins."""
    if isinstance(network, BinaryNetwork):
        return _flip_by_flip(network, probe)
    model = network.model
    times = _ENERGY_TIMES if model.symmetric else _ENERGY_TIMES / 4  # many laps would blur
    potentials = model.trajectory(model.potentials(probe), times)
    away = np.abs(model.outputs(potentials) - model.outputs(potentials[-1])).max(axis=1)
    shown = np.flatnonzero(away > MATCH / 2).max(initial=len(away) // 2) + 2
    return times[:shown], model.energy(potentials[:shown])


def _flip_by_flip(network: BinaryNetwork, probe: States) -> tuple[Integers, Reals]:
    states = [probe]
    for sweeps in range(1, _ENERGY_SWEEPS + 1):
        result = binary.recall(network, probe[None], Schedule(limit=sweeps))
        states.append(result.states[0])
        if result.status != ["limit"]:
            break
    # A sweep goes in unit order, so the differences between sweeps list the flips as they came.
    _, order = np.nonzero(np.diff(states, axis=0))
    flips = np.unique(np.linspace(0, len(order), _ENERGY_POINTS).round().astype(np.int64))
    inverted = np.array([np.bincount(order[:count], minlength=len(probe)) % 2 for count in flips])
    return flips, network.energy(np.where(inverted, -probe, probe))
