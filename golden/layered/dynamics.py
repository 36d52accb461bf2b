"""Golden recall of a layered network: one pass for each row, in the arithmetic of its core."""

import numpy as np

from hopfab.golden.layered.fixed import FixedLayers
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.base import Array
from hopfab.golden.outcome import Recall, Status


def recall(network: LayeredNetwork, probes: Array) -> Recall:
    """The outputs for each raw row. A recurrent network gives them for each step, in order."""
    if not network.exact:
        return FixedLayers.of(network).recall(probes)
    network.check_probes(probes)
    values = network.run(network.scaling.encode(probes))
    states = values[..., -network.outputs :].reshape(-1, network.outputs)
    return Recall(network, states, np.full(len(states), Status.SETTLED, np.uint8))
