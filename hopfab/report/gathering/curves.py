"""The golden model's energy during a recall, and after anneals of growing length."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden import binary
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.ising.problems import Problem
from hopfab.golden.network import BinaryNetwork, GradedNetwork, StochasticNetwork
from hopfab.golden.network.graded import MATCH
from hopfab.golden.patterns import States, random_states
from hopfab.golden.schedule import Schedule
from hopfab.golden.stochastic.dynamics import recall

_ENERGY_SWEEPS = 16
_ENERGY_POINTS = 200
_ENERGY_TIMES = np.geomspace(1e-3, 32, 3 * _ENERGY_POINTS)  # fast modes and slow ones both show
_RUNS, _SHORTEST, _LONGEST = 8, 4, 10  # of each length; and sweeps, as powers of two
_WORK = 2**28  # units squared, times sweeps


@dataclass(frozen=True, eq=False)
class Trials:
    """Anneals as the core runs them.

    Attributes:
        sweeps: Their lengths.
        energies: For each length, a row of results.
        state: The best result. One that is a solution is better than any that is not.
    """

    sweeps: list[int]
    energies: Reals
    state: States


def trials(network: StochasticNetwork, problem: Problem, rng: np.random.Generator) -> Trials:
    affordable = max((_WORK // network.units**2).bit_length() - 1, _SHORTEST + 1)
    sweeps = [2**power for power in range(_SHORTEST, min(affordable, _LONGEST) + 1)]
    states = np.vstack(
        [
            recall(network, random_states(rng, _RUNS, network.units), Schedule(limit=limit)).states
            for limit in sweeps
        ]
    )
    energies = problem.ising.energy(states)
    invalid = np.array([problem.decode(state) is None for state in states])
    best = np.lexsort((energies, invalid))[0]
    return Trials(sweeps, energies.reshape(-1, _RUNS), states[best])


def descent(
    network: BinaryNetwork | GradedNetwork, probe: NDArray[Any]
) -> tuple[Integers | Reals, Reals]:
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
