"""Corner cases: the probes that bring a field to zero, or to either end of its range."""

from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.network import (
    BinaryNetwork,
    DenseNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
)
from hopfab.golden.patterns import States, random_states

NEAR_RAIL = 0.95
"""The largest output of a graded unit that is drawn."""


@singledispatch
def corner_probes(network: Network, count: int, rng: np.random.Generator) -> NDArray[Any]:
    """So many, of the sorts that matter to this kind of network."""
    raise NotImplementedError(network.kind)


@corner_probes.register
def _of_binary(network: BinaryNetwork, count: int, rng: np.random.Generator) -> States:
    """By turns: a field of zero, the highest field, and the lowest, from the widest unit down."""
    widest = np.argsort(-network.reach, kind="stable")
    probes = np.empty((count, network.units), np.int8)
    for row in range(count):
        turn, sort = divmod(row, 3)
        unit = int(widest[turn % network.units])
        if sort == 0:
            probes[row] = tie(network, unit, rng)
        else:
            probes[row] = extreme(network, unit, 1 if sort == 1 else -1)
    return probes


@corner_probes.register
def _of_graded(network: GradedNetwork, count: int, rng: np.random.Generator) -> Reals:
    """The highest and lowest fields. Graded units have no ties."""
    return np.asarray(NEAR_RAIL * _by_turns(network.weights, count), np.float64)


@corner_probes.register
def _of_layers(network: LayeredNetwork, count: int, rng: np.random.Generator) -> Reals:
    """The highest and lowest sums of the first layer."""
    layer = network.layers[0]
    rows = np.pad(layer.weights, ((0, 0), (layer.first, network.inputs)))[:, : network.inputs]
    return extreme_rows(network, _by_turns(rows, count))


@corner_probes.register
def _of_dense(network: DenseNetwork, count: int, rng: np.random.Generator) -> States:
    """States half-way between two patterns."""
    if not len(network.patterns):
        return random_states(rng, count, network.units)
    ones, others = network.patterns[rng.integers(len(network.patterns), size=(2, count))]
    return np.where(np.cumsum(ones != others, axis=1) % 2, ones, others)


def extreme_rows(network: LayeredNetwork, signs: NDArray[Any]) -> Reals:
    """Raw rows with the lowest code where ``signs`` are negative, and elsewhere the highest."""
    scaling = network.scaling
    return scaling.decode(np.where(signs < 0, scaling.low, scaling.high))


def extreme(network: BinaryNetwork, unit: int, sign: int) -> States:
    """The state in which the field of ``unit`` is highest (``sign`` 1) or lowest (-1)."""
    return np.where(network.weights[unit] < 0, -sign, sign).astype(np.int8)


def tie(network: BinaryNetwork, first: int, rng: np.random.Generator) -> States:
    """A state in which a field is zero, or as near as greedy flips bring it.

    Flips change a field by even amounts, so this takes the next unit from ``first`` whose field
    is even.
    """
    state = random_states(rng, 1, network.units)[0]
    fields = network.fields(state)
    unit = (first + int(np.argmin(np.roll(fields % 2, -first)))) % network.units
    field, row = fields[unit], network.weights[unit].astype(np.int64)
    while True:
        after = field - 2 * row * state
        best = np.argmin(np.abs(after))
        if abs(after[best]) >= abs(field):
            return state
        field, state[best] = after[best], -state[best]


def _by_turns(weights: NDArray[Any], count: int) -> Integers:
    """The signs that give each row its highest sum and then its lowest, from the widest down."""
    widest = np.argsort(-np.abs(weights).sum(axis=1), kind="stable")
    rows = weights[np.resize(np.repeat(widest, 2), count)]
    return np.asarray(np.where(rows < 0, -1, 1) * (-1) ** np.arange(count)[:, None])
