"""Makes networks: from patterns, or from a user's weights."""

import logging

from hopfab.golden import rules
from hopfab.golden.errors import listing
from hopfab.golden.fixed import DEFAULT_BITS
from hopfab.golden.importing import threshold_network
from hopfab.golden.network import Network
from hopfab.readers import Source, read_matrix, read_patterns, read_vector


def store(
    patterns: Source, rule: str = "trained", bits: int = DEFAULT_BITS, *, seed: int = 0
) -> Network:
    """A network that remembers ``patterns``: files, folders, or rows in ±1 or 0/1.

    The rule ``trained`` makes every pattern a strict fixed point, or raises `InputError`.
    ``hebb``, ``storkey`` and ``projection`` may lose some, which the network's ``lost`` names.
    """
    network = rules.store(read_patterns(patterns), rule, bits, seed)
    if network.lost:
        logging.getLogger(__name__).warning(
            "Rule %s at %d bits loses %d of %d patterns: %s",
            *(rule, bits, len(network.lost), len(network.patterns), listing(network.lost, most=32)),
        )
    return network


def import_weights(
    weights: Source,
    bias: Source | None = None,
    *,
    bits: int | None = None,
    patterns: Source | None = None,
) -> Network:
    """A network of threshold units with the given numbers. Row ``i`` feeds unit ``i``.

    Whole weights are kept as they are, in as many bits as they need and at least 4. Real weights
    are scaled to fill ``bits`` bits, the bias with them, and rounded. ``patterns`` are the states
    that the network is meant to hold: results are matched with them, and checks start from them.
    """
    return threshold_network(
        read_matrix(weights),
        None if bias is None else read_vector(bias),
        bits,
        None if patterns is None else read_patterns(patterns),
    )
