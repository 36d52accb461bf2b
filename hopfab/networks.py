"""Makes networks: from patterns, or from a user's weights."""

import logging

from hopfab.golden import rules
from hopfab.golden.continuous import TRANSFERS
from hopfab.golden.errors import InputError, listing
from hopfab.golden.fixed import DEFAULT_BITS
from hopfab.golden.importing import threshold_network
from hopfab.golden.network import GradedNetwork, Network
from hopfab.golden.network.graded import DEFAULT_GAIN
from hopfab.golden.rules import michel
from hopfab.readers import Source, read_matrix, read_outputs, read_patterns, read_vector

UNITS = "threshold", *TRANSFERS


def store(
    patterns: Source,
    rule: str = "trained",
    bits: int | None = None,
    *,
    gain: float | None = None,
    alpha: float | None = None,
    level: float | None = None,
    seed: int = 0,
) -> Network:
    """A network that remembers ``patterns``: files, folders, or rows in ±1 or 0/1.

    The rule ``trained`` makes every pattern a strict fixed point, or raises `InputError`.
    ``hebb``, ``storkey`` and ``projection`` may lose some, which the network's ``lost`` names.
    """
    if rule == "michel":
        _refuse("--rule michel, whose weights are real", bits=bits)
        vectors, scaled = read_outputs(patterns, level or michel.LEVEL)
        gain = DEFAULT_GAIN if gain is None else gain
        return michel.synthesise(vectors, gain, alpha, (level or michel.LEVEL) if scaled else level)
    _refuse(f"--rule {rule}, but to --rule michel", gain=gain, alpha=alpha, level=level)
    bits = DEFAULT_BITS if bits is None else bits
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
    unit: str = "threshold",
    bits: int | None = None,
    gain: float | None = None,
    level: float | None = None,
    patterns: Source | None = None,
) -> Network:
    """A network with the given numbers. Row ``i`` feeds unit ``i``.

    Args:
        weights: A square matrix.
        bias: One value for each unit.
        unit: ``threshold``, or the curve of graded units: ``atan`` or ``tanh``, with R = C = 1.
        bits: For threshold units. Whole weights are kept as they are, in as many bits as they
            need and at least 4. Real ones are scaled to fill it, the bias with them, and rounded.
        gain: For graded units, λ. Left out, 1.4.
        level: For graded units, the output that stands for +1 in pictures and rows of bits.
        patterns: The states that the network is meant to hold. Results are matched with them,
            and checks start from them.
    """
    if unit not in UNITS:
        raise InputError(f"The unit is one of {', '.join(UNITS)}, not {unit!r}")
    matrix, vector = read_matrix(weights), None if bias is None else read_vector(bias)
    if unit == "threshold":
        _refuse("threshold units, but to --unit atan or tanh", gain=gain, level=level)
        states = None if patterns is None else read_patterns(patterns)
        return threshold_network(matrix, vector, bits, states)
    _refuse(f"--unit {unit}, whose weights are real", bits=bits)
    return GradedNetwork.of(
        matrix,
        vector,
        unit=unit,
        gain=DEFAULT_GAIN if gain is None else gain,
        level=level,
        patterns=None if patterns is None else read_outputs(patterns, level)[0],
    )


def _refuse(choice: str, **options: object) -> None:
    """Refuses any option that was given, since ``choice`` would leave it without effect."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name} does not apply to {choice}")
