"""Cascaded activation: net(t) = k Σ w a(t) + (1 - k) net(t - 1).

Each unit averages its input over time, so an answer builds up instead of arriving at once. The
network starts at rest under an all-zero input, and settles to the result of one pass.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import ACTIVATIONS

RATE_SHIFT = 3
"""Unless another is given, k is 2^-this; in the graded array it always is."""

_REST = 1e-6  # of the largest net input: how near each must be to what feeds it


@dataclass(frozen=True, eq=False)
class BuildUp:
    """How the outputs went.

    Attributes:
        outputs: By step, row and output unit. Step 0 is the rest before the row came.
        settled: Whether every row came to rest within the limit.
        decided: For each row, the step from which its label stayed as it ended.
    """

    outputs: Reals
    settled: bool
    decided: Integers


def cascade(
    network: LayeredNetwork, rows: ArrayLike, *, rate: float = 2**-RATE_SHIFT, limit: int = 4096
) -> BuildUp:
    """Shows each raw row to the network at rest, with k = ``rate``, for at most ``limit`` steps."""
    if network.recurrent:
        raise InputError("A build-up is of a feed-forward network, and this one is recurrent")
    if not 0 < rate <= 1 or not 1 <= limit <= MAX_STEPS:
        raise InputError(
            f"The rate is above 0 and up to 1, and the limit from 1 to {MAX_STEPS}; "
            f"not {rate!r} and {limit!r}"
        )
    network.check_probes(rows := np.atleast_2d(np.asarray(rows, np.float64)))
    values = np.tile(network.run(np.zeros(network.inputs)), (len(rows), 1))
    nets = [layer.net(values) for layer in network.layers]
    history = [values[:, -network.outputs :].copy()]
    values[:, : network.inputs] = network.scaling.encode(rows) / 2**network.scaling.shift

    settled = False
    while not settled and len(history) <= limit:
        settled = True
        for layer, span, net in zip(network.layers, network.spans, nets, strict=True):
            gap = (target := layer.net(values)) - net
            near = np.abs(gap) <= _REST * np.abs(target).max(initial=1)
            # The last of the way is taken at once: a threshold's input may end on its very edge.
            net[:] = np.where(near, target, net + rate * gap)
            values[:, span] = ACTIVATIONS[layer.unit](net)
            settled &= bool(near.all())
        history.append(values[:, -network.outputs :].copy())

    classes = network.classes(outputs := np.array(history))
    steps = np.arange(1, len(history) + 1)[:, None]
    return BuildUp(outputs, settled, (steps * (classes != classes[-1])).max(axis=0))
