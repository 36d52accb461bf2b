"""Recall in a network of threshold units: the specification of the binary core.

A unit takes the sign of its field h = T x + I, and a field of zero leaves it as it is. A step is
one sweep from unit 0 (``async``), or one update of all units at once (``sync``).
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.batches import in_shares, pack
from hopfab.golden.binary.sweeps import settle
from hopfab.golden.binary.vectors import BLOCK, aligned
from hopfab.golden.fixed import largest
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import UNKNOWN, States
from hopfab.golden.schedule import Schedule

_THREAD_WORK = 2**18  # units times probes, below which a thread costs more than it saves
_MOST_ANCHORS = 512


def recall(
    network: BinaryNetwork,
    probes: States,
    schedule: Schedule = Schedule(),
    held: NDArray[np.bool_] | None = None,
) -> Recall:
    """Runs each row of ``probes`` to its end. Units marked in ``held`` keep their values."""
    count = len(probes)
    network.check_probes(probes)
    states = np.empty(probes.size + BLOCK, np.int8)[: probes.size].reshape(probes.shape)
    states[:] = probes
    holds = pack(np.zeros((0, network.units), np.bool_) if held is None else held)
    codes, flips, steps = np.empty(count, np.uint8), *np.empty((2, count), np.int64)
    operands = _operands(network)

    def run(rows: slice) -> None:
        results = states[rows], codes[rows], flips[rows], steps[rows]
        scratch = aligned(operands[-1][0])
        settle(
            *operands,
            scratch,
            holds[rows],
            schedule.update == "sync",
            int(schedule.limit),
            *results,
        )

    in_shares(run, count, states.size // _THREAD_WORK)
    return Recall(network, states, codes, flips, steps)


def fill_in(network: BinaryNetwork, cues: States) -> States:
    """Where a recall starts from cues with unknown entries.

    An unknown unit takes the sign of its field, or -1 for zero, while every unknown unit counts as
    its mean over the stored patterns.
    """
    known = cues != UNKNOWN
    count = max(len(network.patterns), 1)  # scaling by this keeps to whole numbers
    scaled = np.where(known, cues * np.int64(count), network.patterns.sum(axis=0))
    fields = network.fields(scaled) + (count - 1) * network.bias
    return np.where(known, cues, np.where(fields > 0, 1, -1)).astype(np.int8)


def learn(network: BinaryNetwork, patterns: States) -> BinaryNetwork:
    """The network after a core has learned ``patterns``, one by one.

    This is Hebb's rule with saturation. The diagonal, the bias and the list of stored patterns
    stay as they are.
    """
    weights, bound = network.weights.astype(np.int32), largest(network.bits)
    for pattern in patterns:
        weights = (weights + np.outer(pattern, pattern)).clip(-bound, bound)
    np.fill_diagonal(weights, network.weights.diagonal())
    return network.reweighted(weights, network.bias)


_Operands = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]
_prepared: WeakKeyDictionary[BinaryNetwork, _Operands] = WeakKeyDictionary()


def _operands(network: BinaryNetwork) -> _Operands:
    """Columns, anchors and the anchors' fields, in the narrowest types that cannot overflow."""
    if network not in _prepared:
        peak, reach = np.abs(network.weights).max(), network.reach.max()
        narrow, medium = peak < 2**6 and reach < 2**15, peak < 2**14 and reach < 2**31
        weight, field = ("i1", "i2") if narrow else ("i2", "i4") if medium else ("i4", "i8")
        padding = (0, 0), (0, -network.units % BLOCK)
        columns = aligned(np.pad(network.weights.T, padding).astype(weight, order="C"))
        columns *= 2
        columns[np.diag_indices(network.units)] += 1
        anchors = np.vstack([np.ones(network.units, np.int8), network.patterns[:_MOST_ANCHORS]])
        fields = np.pad(network.fields(anchors) - (anchors < 0), padding).astype(field, order="C")
        _prepared[network] = columns, pack(anchors < 0), fields
    return _prepared[network]
