"""How many probes a circuit is checked on: each is slow, so the first sample is small."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import with_circuit
from hopfab.analog.neurons import Neuron
from hopfab.golden.continuous.model import is_symmetric
from hopfab.golden.network import GradedNetwork, Network, StochasticNetwork
from hopfab.verification.probes import ProbeSet, draw, random_probes

SECOND_SAMPLE = 4
"""Its size, in times the other probes of the first."""
LEAST_NOISY = 40
"""The fewest noisy probes on which a share of a few percent can be judged."""

_MOST_STORED = 128
_RANDOM_SHARE = 0.1  # random probes take several times as long as noisy ones


def first_sample(
    network: Network, count: int | None, others: int, rng: np.random.Generator
) -> ProbeSet:
    """``count`` probes; or else the patterns and so many ``others``."""
    if count is not None:
        return draw(network, count, rng, random_share=_RANDOM_SHARE)
    stored = min(len(network.patterns), _MOST_STORED)
    ample = draw(network, stored + max(stored, others), rng, random_share=_RANDOM_SHARE)
    rows = np.append(np.arange(stored), np.linspace(stored, len(ample) - 1, others).astype(int))
    return _only(ample, rows)


def with_more_noisy(drawn: ProbeSet, others: int, rng: np.random.Generator) -> ProbeSet:
    """These probes, and then the second sample: noisy copies of the patterns that are held."""
    network, count = drawn.network, max(SECOND_SAMPLE * others, LEAST_NOISY)
    stored, held = len(network.patterns), int(network.holds.sum())
    ample = draw(network, 2 * stored * (1 + -(-count // held)), rng, random_share=0)
    return _joined(drawn, _only(ample, np.flatnonzero(of_held(ample, "noisy"))[:count]))


def with_more_random(drawn: ProbeSet, count: int, rng: np.random.Generator) -> ProbeSet:
    """These probes, and then ``count`` random ones."""
    network = drawn.network
    values = random_probes(network, count, rng)
    return _joined(drawn, ProbeSet(network, values, np.full(count, "random"), np.full(count, -1)))


def of_held(drawn: ProbeSet, kind: str) -> NDArray[np.bool_]:
    """Probes of one kind. No circuit is asked for a pattern that the network itself has lost."""
    held = np.flatnonzero(drawn.network.holds)
    return np.isin(drawn.sources, held) & (drawn.kinds == kind)


def affordable(network: Network, neuron: Neuron) -> int:
    """How many probes, beside the patterns, are run by default."""
    # A probe costs the more the larger the circuit is and the longer it moves: long if there is no
    # pattern to start near, and perhaps for ever if the weights are not symmetric.
    budget = 80e6 if len(network.patterns) else 10e6
    if isinstance(network, GradedNetwork):
        budget /= 3  # their slowest modes take that much longer to die away
    if not neuron.ideal:
        budget /= 4  # most of the unknowns and of the steps are then the amplifiers'
    most = 100 if is_symmetric(with_circuit(network).weights.astype(np.float64)) else 8
    if isinstance(network, StochasticNetwork):
        budget, most = budget / 8, 8  # an anneal moves for long, and each one tries every part
    return int(np.clip(budget / network.units**3, 4, most))


def _only(drawn: ProbeSet, rows: NDArray[np.intp]) -> ProbeSet:
    return replace(
        drawn, values=drawn.values[rows], kinds=drawn.kinds[rows], sources=drawn.sources[rows]
    )


def _joined(first: ProbeSet, second: ProbeSet) -> ProbeSet:
    return ProbeSet(
        first.network,
        np.vstack([first.values, second.values]),
        np.append(first.kinds, second.kinds),
        np.append(first.sources, second.sources),
    )
