"""Batches of probes and of partial cues, for a dense memory."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.batches import Packed, in_shares, pack, unpack
from hopfab.golden.binary.vectors import BLOCK, aligned
from hopfab.golden.dense.voting import Memory, complete, settle
from hopfab.golden.network import DenseNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import UNKNOWN, States
from hopfab.golden.schedule import Schedule

_THREAD_WORK = 2**21  # words compared, below which a thread costs more than it saves


def recall(
    network: DenseNetwork,
    probes: States,
    schedule: Schedule = Schedule(),
    held: NDArray[np.bool_] | None = None,
) -> Recall:
    """Runs each row of ``probes`` to its end. Units marked in ``held`` keep their values.

    All units move at once, whichever update the schedule names.
    """
    network.check_probes(probes)
    count, planes, states = len(probes), _planes(network), pack(probes > 0)
    holds = states[:0] if held is None else pack(held)
    codes, flips, steps = np.empty(count, np.uint8), *np.empty((2, count), np.int64)

    def run(rows: slice) -> None:
        results = states[rows], codes[rows], flips[rows], steps[rows]
        settle(Memory.of(planes, len(network.patterns)), int(schedule.limit), holds[rows], *results)

    in_shares(run, count, count * planes.size // _THREAD_WORK)
    return Recall(network, unpack(states, network.units), codes, flips, steps)


def fill_in(network: DenseNetwork, cues: States) -> States:
    """Where a recall starts from cues with unknown entries.

    An unknown unit takes the sign of its field, or -1 for zero, while distances are counted on the
    known units alone.
    """
    planes, known, states = _planes(network), pack(cues != UNKNOWN), pack(cues > 0)
    threads = len(cues) * planes.size // _THREAD_WORK

    def run(rows: slice) -> None:
        complete(Memory.of(planes, len(network.patterns)), known[rows], states[rows])

    in_shares(run, len(cues), threads)
    return unpack(states, network.units)


_prepared: WeakKeyDictionary[DenseNetwork, Packed] = WeakKeyDictionary()


def _planes(network: DenseNetwork) -> Packed:
    """The patterns word by word, so that one vector instruction compares many of them."""
    if network not in _prepared:
        padding = (0, 0), (0, -len(network.patterns) % BLOCK)
        _prepared[network] = aligned(np.pad(pack(network.patterns > 0).T, padding, "edge"))
    return _prepared[network]
