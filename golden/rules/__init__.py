"""Learning rules: from patterns to the weights and bias that the hardware holds."""

import numpy as np

from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.fixed import DEFAULT_BITS, check_bits
from hopfab.golden.network import BinaryNetwork, check_units
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules import textbook
from hopfab.golden.rules.trained import resumed, trained

_TEXTBOOK = {"hebb": textbook.hebb, "storkey": textbook.storkey, "projection": textbook.projection}

RULES = ("trained", *_TEXTBOOK)


def store(
    patterns: Patterns, rule: str = "trained", bits: int = DEFAULT_BITS, seed: int = 0
) -> BinaryNetwork:
    """A network that remembers ``patterns``, with symmetric weights of ``bits`` bits.

    ``trained`` makes every pattern a strict fixed point, or raises `InputError`. The other rules
    may lose patterns, which the network's ``lost`` names, and have no use for the seed.
    """
    if rule not in RULES:
        raise InputError(f"The rule is one of {', '.join(RULES)}, not {rule!r}")
    check_bits(bits)
    check_seed(seed)
    if not len(patterns):
        raise InputError("There are no patterns to store")
    if patterns.values.ndim != 2 or not np.isin(patterns.values, (-1, 1)).all():
        raise InputError("Each pattern must be a row of values that are +1 or -1")
    check_units(patterns.values.shape[1])

    if rule == "trained":
        return trained(patterns, bits, seed)
    weights = textbook.fit(_TEXTBOOK[rule](patterns.values), bits)
    return BinaryNetwork.of(weights, bits=bits, patterns=patterns, rule=rule)


def extend(network: BinaryNetwork, patterns: Patterns, seed: int = 0) -> BinaryNetwork:
    """A network that remembers ``patterns`` after those of ``network``, by its rule and width.

    ``trained`` resumes from the present weights. The other rules go back to the patterns, since
    the weights were rounded, and so give just what `store` gives for them all.
    """
    everything = network.stored.followed_by(patterns)
    if network.rule == "trained":
        return resumed(network, everything, seed)
    return store(everything, network.rule, network.bits, seed)
