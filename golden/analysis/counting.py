"""The exact number of a network's fixed points, whatever its weights.

Unit i holds when T_ii + x_i (Σ_{j≠i} T_ij x_j + I_i) ≥ 0. Groups of units with no weight between
them are counted apart, and their counts multiplied.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.analysis.branching import branch
from hopfab.golden.batches import Packed, pack
from hopfab.golden.dynamics import recall
from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork, Network
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import States
from hopfab.golden.schedule import Schedule

ALWAYS_EXACT = 30
"""Connected units up to which the count takes no notice of its budget."""
MOST_LISTED = 4096
DEFAULT_BUDGET = 200_000_000

_TABLED = 10  # units; a table then has 128 KB
_HOPEFUL_INPUTS = 64
_LARGEST_GROUP = 256
_LARGEST_NETWORK = 8192  # Python refuses to print a count of many more digits
_STEPS_A_PRODUCT = 1 / 32


@dataclass(frozen=True, eq=False)
class Count:
    """How many fixed points there are, and the ``states`` themselves unless they are too many."""

    total: int
    states: States | None


def usual_budget(network: Network) -> int:
    """Less where a unit has so many inputs that a count ends soon, or as a rule never."""
    if isinstance(network, BinaryNetwork) and _most_inputs(network.weights) > _HOPEFUL_INPUTS:
        return DEFAULT_BUDGET // 10
    return DEFAULT_BUDGET


def count(network: Network, budget: int = DEFAULT_BUDGET) -> Count | None:
    """None if that would take more than ``budget`` steps for some group of units."""
    if not isinstance(network, BinaryNetwork):
        return _by_trial(network, budget)
    if network.units > _LARGEST_NETWORK:
        return None
    groups, counts = sorted(_groups(network.weights), key=len), []
    for group in groups:
        weights = network.weights[np.ix_(group, group)]
        if (part := _connected(weights, network.bias[group], budget)) is None:
            return None
        if not part.total:
            return Count(0, np.empty((0, network.units), np.int8))
        counts.append(part)

    total = math.prod(part.total for part in counts)
    if total > MOST_LISTED:
        return Count(total, None)
    states, rows = np.empty((total, network.units), np.int8), np.arange(total)
    for group, part in zip(groups, counts, strict=True):
        assert part.states is not None
        rows, choices = np.divmod(rows, part.total)
        states[:, group] = part.states[choices]
    return Count(total, states)


def _most_inputs(weights: NDArray[np.int16]) -> int:
    return int(np.count_nonzero(weights, axis=1).max())


def _groups(weights: NDArray[np.int16]) -> Iterator[Integers]:
    from scipy.sparse.csgraph import connected_components

    if _most_inputs(weights) > _LARGEST_GROUP:
        yield np.arange(len(weights))  # a graph of so many edges would be dear, and of no use
        return
    number, labels = connected_components(weights != 0, directed=False)
    yield from (np.flatnonzero(labels == label) for label in range(number))


def _connected(weights: NDArray[np.int16], bias: Integers, budget: int) -> Count | None:
    units = len(weights)
    if units > (_LARGEST_GROUP if budget else ALWAYS_EXACT):
        return None
    order = _order(weights, bias)
    columns = weights[np.ix_(order, order)].T.astype(np.int64, order="C")
    diagonal = columns.diagonal().copy()
    np.fill_diagonal(columns, 0)
    slack = np.abs(columns).sum(axis=0) - np.abs(columns).cumsum(axis=0) + np.abs(columns)

    blocks, found = np.zeros(units, np.int64), np.empty((MOST_LISTED, units), np.int8)
    steps = math.inf if units <= ALWAYS_EXACT else float(min(budget, 2**62))
    tables = _tables(columns[-_TABLED:])
    total = branch(columns, diagonal, bias[order], slack, *tables, steps, blocks, found)
    if total < 0:
        return None
    total += sum(number << units - depth for depth, number in enumerate(blocks.tolist()))
    return Count(total, found[:total, order.argsort()] if total <= MOST_LISTED else None)


def _order(weights: NDArray[np.int16], bias: Integers) -> Integers:
    """Next comes the unit most bound to those before it, so that fields are known early."""
    sizes = np.abs(weights).astype(np.float64)
    reach = sizes.sum(axis=1) + np.abs(bias) + 1
    bonds = sizes / reach[:, None]
    bonds = bonds + bonds.T
    pull, order = np.abs(bias) / reach + bonds.mean(axis=0), []
    for _ in weights:
        order.append(unit := pull.argmax())
        pull += bonds[unit]
        pull[unit] = -np.inf
    return np.array(order)


def _tables(columns: Integers) -> tuple[Integers, Packed, Packed]:
    """The ``sums``, ``tails`` and ``positive`` of `branch`, for the units with these columns."""
    states = _numbered(np.arange(2 ** len(columns)), len(columns))
    sums = np.ascontiguousarray((states @ columns).T)
    alone = pack(np.eye(len(states) + 1, len(states), dtype=np.bool_))
    ranked = np.pad(sums.argsort(axis=1), ((0, 0), (0, 1)), constant_values=len(states))
    tails = np.bitwise_or.accumulate(alone[ranked[:, ::-1]], axis=1)[:, ::-1]
    return np.sort(sums, axis=1), np.ascontiguousarray(tails), pack(states.T > 0)


def _numbered(numbers: Integers, units: int) -> States:
    """The states whose unit ``i`` is bit ``i`` of these."""
    return (2 * (numbers[:, None] >> np.arange(units) & 1) - 1).astype(np.int8)


def _by_trial(network: Network, budget: int) -> Count | None:
    """Without weights there are no bounds, so each state is given one step."""
    units, batch = network.units, 2**16
    if 2**units > budget / (units * (16 + len(network.patterns) * _STEPS_A_PRODUCT)):
        return None
    fixed = []
    for first in range(0, 2**units, batch):
        states = _numbered(np.arange(first, min(first + batch, 2**units)), units)
        fixed.append(states[recall(network, states, Schedule(limit=1)).codes == Status.SETTLED])
    total = sum(map(len, fixed))
    return Count(total, np.vstack(fixed) if total <= MOST_LISTED else None)
