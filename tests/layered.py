"""Random layered networks, of every shape that the graded array takes."""

import numpy as np

from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling


def random_layers(seed, units, *, recurrent=False, skips=False, inputs=5, rows=12):
    """A layer of each of these ``units``. With ``skips`` each reads all before it."""
    rng = np.random.default_rng(seed)
    low, high, shift = ((0, 15, 4), (-8, 7, 2), (-1, 1, 0))[seed % 3]
    scaling = Scaling.of(rng.normal(size=inputs), rng.uniform(1, 9, inputs), low, high, shift)
    layers, first, stop = [], 0, inputs
    for unit in units:
        size, bits = int(rng.integers(2, 6)), int(rng.integers(3, 9))
        columns = stop - first + size * (recurrent and not layers)
        whole = rng.integers(1 - 2 ** (bits - 1), 2 ** (bits - 1), (size, columns + 1))
        layers.append(Layer.of(whole[:, 1:], whole[:, 0], unit, first=first, shift=bits - 1))
        first, stop = 0 if skips else stop, stop + size
    codes = rng.integers(low, high + 1, (3, rows // 3, inputs) if recurrent else (rows, inputs))
    labels = [f"class {place}" for place in range(size)]
    return LayeredNetwork.of(layers, scaling, labels, test_rows=scaling.decode(codes))


def real_outputs(network, rows):
    """In real arithmetic, which rounds nothing but the inputs."""
    values = network.run(network.scaling.encode(rows))
    return values[..., -network.outputs :].reshape(-1, network.outputs)
