"""Learning rules: from patterns to the weights and bias that the hardware holds."""

from numbers import Integral

import numpy as np

from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.fixed import DEFAULT_BITS, check_bits
from hopfab.golden.network import BinaryNetwork, Network, check_units
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules import textbook
from hopfab.golden.rules.connections import most_inputs
from hopfab.golden.rules.trained import SPARSE, Training

_TEXTBOOK = {"hebb": textbook.hebb, "storkey": textbook.storkey, "projection": textbook.projection}

RULES = ("trained", *_TEXTBOOK)


def store(
    patterns: Patterns,
    rule: str = "trained",
    bits: int = DEFAULT_BITS,
    seed: int = 0,
    connections: int | None = None,
) -> BinaryNetwork:
    """A network that remembers ``patterns``, with symmetric weights of ``bits`` bits.

    ``trained`` makes every pattern a strict fixed point, or raises `InputError`. The other rules
    may lose patterns, which the network's ``lost`` names, and have no use for the seed.
    Only ``trained`` takes ``connections``, the most inputs that a unit may have.
    """
    check(patterns, rule, seed, connections)
    check_bits(bits)
    if rule == "trained":
        return Training(bits, seed, connections).store(patterns)
    weights = textbook.fit(_TEXTBOOK[rule](patterns.values), bits)
    return BinaryNetwork.of(weights, bits=bits, patterns=patterns, rule=rule)


def extend(
    network: BinaryNetwork, patterns: Patterns, seed: int = 0, connections: int | None = None
) -> BinaryNetwork:
    """A network that remembers ``patterns`` after those of ``network``, by its rule and width.

    ``trained`` resumes from the present weights. If its connections were limited, no unit gets
    more inputs than any has now, or than ``connections`` if that is given. The other rules go back
    to the patterns, since the weights were rounded, and so give just what `store` gives for all.
    """
    everything, rule = network.stored.followed_by(patterns), rule_of(network)
    if rule != "trained":
        return store(everything, rule, network.bits, seed, connections)
    if connections is None and network.rule == SPARSE:
        connections = max(most_inputs(network), 1)
    check(everything, rule, seed, connections)
    return Training(network.bits, seed, connections).resume(network, everything)


def rule_of(network: Network) -> str:
    """The name by which to ask for the rule that made ``network``."""
    return "trained" if network.rule == SPARSE else network.rule


def check(patterns: Patterns, rule: str, seed: int, connections: int | None) -> None:
    """Refuses what cannot be stored at any width."""
    if rule not in RULES:
        raise InputError(f"The rule is one of {', '.join(RULES)}, not {rule!r}")
    check_seed(seed)
    if connections is not None:
        if rule != "trained":
            raise InputError(
                f"--connections does not apply to --rule {rule}, but to --rule trained"
            )
        if not isinstance(connections, Integral) or connections < 1:
            raise InputError(f"--connections is a whole number from 1 up, not {connections!r}")
    if not len(patterns):
        raise InputError("There are no patterns to store")
    if patterns.values.ndim != 2 or not np.isin(patterns.values, (-1, 1)).all():
        raise InputError("Each pattern must be a row of values that are +1 or -1")
    check_units(patterns.values.shape[1])
