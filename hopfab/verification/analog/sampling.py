"""How many probes a circuit is checked on: each is slow, so the first sample is small."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.neurons import Neuron
from hopfab.golden.continuous.model import is_symmetric
from hopfab.golden.network import (
    DenseNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
    StochasticNetwork,
)
from hopfab.verification.probes import TEST, ProbeSet, draw, random_probes

SECOND_SAMPLE = 4
"""Its size, in times the other probes of the first."""
LEAST_NOISY = 40
"""The fewest noisy probes on which a share of a few percent can be judged."""

_MOST_STORED = 128
_RANDOM_ROWS = 4  # these drive every input, as test rows may not
_RANDOM_SHARE = 0.1  # random probes take several times as long as noisy ones


def first_sample(
    network: Network, count: int | None, others: int, rng: np.random.Generator
) -> ProbeSet:
    """``count`` probes; or else the patterns and so many ``others``."""
    if isinstance(network, LayeredNetwork):
        tests = rng.permutation(network.test_rows)[: count or others]
        drawn = _of_kind(network, tests, TEST)
        return with_more_random(drawn, (count or others + _RANDOM_ROWS) - len(tests), rng)
    if count is not None:
        return draw(network, count, rng, random_share=_RANDOM_SHARE)
    stored = min(len(network.patterns), _MOST_STORED)
    ample = draw(network, stored + max(stored, others), rng, random_share=_RANDOM_SHARE)
    rows = np.append(np.arange(stored), np.linspace(stored, len(ample) - 1, others).astype(int))
    return _only(ample, rows)


def with_more_noisy(drawn: ProbeSet, others: int, rng: np.random.Generator) -> ProbeSet:
    """These probes, and then the second sample: noisy copies of the patterns that are held.

    For a layered network it is other test rows, as far as there are any.
    """
    network, count = drawn.network, max(SECOND_SAMPLE * others, LEAST_NOISY)
    if isinstance(network, LayeredNetwork):
        seen = {row.tobytes() for row in drawn.values}
        fresh = network.test_rows[[row.tobytes() not in seen for row in network.test_rows]]
        return _joined(drawn, _of_kind(network, rng.permutation(fresh)[:count], TEST))
    stored, held = len(network.patterns), int(network.holds.sum())
    ample = draw(network, 2 * stored * (1 + -(-count // held)), rng, random_share=0)
    return _joined(drawn, _only(ample, np.flatnonzero(of_held(ample, "noisy"))[:count]))


def with_more_random(drawn: ProbeSet, count: int, rng: np.random.Generator) -> ProbeSet:
    """These probes, and then ``count`` random ones."""
    network = drawn.network
    return _joined(drawn, _of_kind(network, random_probes(network, count, rng), "random"))


def of_held(drawn: ProbeSet, kind: str) -> NDArray[np.bool_]:
    """Probes of one kind. No circuit is asked for a pattern that the network itself has lost."""
    held = np.flatnonzero(drawn.network.holds)
    return np.isin(drawn.sources, held) & (drawn.kinds == kind)


def affordable(network: Network, neuron: Neuron) -> int:
    """How many probes, beside the patterns, are run by default."""
    assert not isinstance(network, DenseNetwork)  # which has no circuit
    if isinstance(network, LayeredNetwork):
        return int(np.clip(1e6 / sum(layer.weights.size for layer in network.layers), 8, 50))
    # A probe costs the more the larger the circuit is and the longer it moves: long if there is no
    # pattern to start near, and perhaps for ever if the weights are not symmetric.
    budget = 80e6 if len(network.patterns) else 10e6
    if isinstance(network, GradedNetwork):
        budget /= 3  # their slowest modes take that much longer to die away
    if not neuron.ideal:
        budget /= 4  # most of the unknowns and of the steps are then the amplifiers'
    most = 100 if is_symmetric(network.weights.astype(np.float64)) else 8
    if isinstance(network, StochasticNetwork):
        budget, most = budget / 8, 8  # an anneal moves for long, and each one tries every part
    return int(np.clip(budget / network.units**3, 4, most))


def _of_kind(network: Network, values: NDArray[Any], kind: str) -> ProbeSet:
    return ProbeSet(network, values, np.full(len(values), kind), np.full(len(values), -1))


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
