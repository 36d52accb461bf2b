"""The golden model's energy during a recall."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden import binary
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.network import BinaryNetwork, GradedNetwork
from hopfab.golden.network.graded import MATCH
from hopfab.golden.patterns import States
from hopfab.golden.schedule import Schedule

_ENERGY_SWEEPS = 16
_ENERGY_POINTS = 200
_ENERGY_TIMES = np.geomspace(1e-3, 32, 3 * _ENERGY_POINTS)  # fast modes and slow ones both show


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
