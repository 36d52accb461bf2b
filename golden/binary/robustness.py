"""How well a network recalls from damaged probes."""

import numpy as np

from hopfab.golden.binary.dynamics import recall
from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import corrupt


def recall_rate(
    network: BinaryNetwork, wrong: int, *, trials: int, rng: np.random.Generator
) -> float:
    """The share of probes with ``wrong`` inverted units that settle on exactly their pattern.

    There are ``trials`` probes in all, shared among the patterns as evenly as can be.
    """
    if not len(network.patterns):
        raise InputError("The network has no patterns to recall")
    if not 0 <= wrong <= network.units:
        raise InputError(f"A probe has from 0 to {network.units} wrong units, not {wrong!r}")
    if trials < 1:
        raise InputError(f"A rate needs at least 1 trial, not {trials!r}")
    wanted = network.patterns[np.resize(rng.permutation(len(network.patterns)), trials)]
    result = recall(network, corrupt(rng, wanted, wrong))
    return float(np.mean((result.states == wanted).all(axis=1) & (result.codes == Status.SETTLED)))
