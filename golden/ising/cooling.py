"""The temperatures between which a problem freezes, read from its local minima.

The weights alone cannot tell: under a one-hot penalty they are huge, and all but cancel. What a
flip costs in a local minimum can, for any kind of problem.
"""

import math

import numpy as np

from hopfab.golden.fixed import Reals
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.replicas import Replicas, unpack

_MINIMA = 8
_SETTLING = 8  # sweeps, after which few units are left to flip
_MELTING = 0.29  # the hot end, as a share of the root mean square cost of a flip
_FROZEN = 2e-4  # at the cold end, about this share of visits go uphill
_LINEAR = 50  # the widest ratio of temperatures that is crossed in even steps


def temperatures(ising: Ising) -> tuple[float, float]:
    """The hot and the cold end of an anneal: τ, at which states follow exp(-E/τ)."""
    return freezing_range(Replicas(ising))


def freezing_range(replicas: Replicas) -> tuple[float, float]:
    """``temperatures``, for a problem that is ready to be annealed."""
    ising, states = replicas.ising, replicas.random(np.random.default_rng(0))
    replicas.descend(states, _SETTLING)
    minima = unpack(states, np.arange(_MINIMA)).T
    # A unit whose bias outweighs all its neighbours has nothing to decide.
    pull = replicas.reach
    free = np.abs(ising.bias) < pull
    if not free.any():
        free, pull = ising.bias != 0, np.abs(ising.bias)
    costs = 2 * np.abs(ising.weights @ minima + ising.bias[:, None])[free]
    uphill = np.sort(costs[costs > 1e-12 * pull[free, None]])
    if not len(uphill):
        return 1.0, 1.0
    hot = _MELTING * uphill[-1] * np.sqrt(((uphill / uphill[-1]) ** 2).sum() / costs.size)
    # If a share s of flips cost ΔE or less, at least s exp(-ΔE/τ) of visits go uphill.
    exponents = np.log(np.arange(1, len(uphill) + 1) / (costs.size * _FROZEN))
    cold = 1 / max((exponents / uphill).max(), 2 / hot)
    return float(hot), float(cold)


def schedule(hot: float, cold: float, sweeps: int) -> Reals:
    """A temperature for each sweep, ending on ``cold``.

    It falls in even steps, which leaves most sweeps where a glass freezes. Over a wide range it is
    a root of τ that does, so that weights of a far smaller scale are annealed too.
    """
    root = max(math.log(hot, _LINEAR) - math.log(cold, _LINEAR), 1)
    return np.linspace(cold ** (1 / root), hot ** (1 / root), sweeps)[::-1] ** root
