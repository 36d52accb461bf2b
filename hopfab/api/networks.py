"""Makes networks: from patterns, or from a user's weights."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from hopfab.arguments import PathLike, as_network, refuse
from hopfab.golden import rules
from hopfab.golden.continuous.model import TRANSFERS
from hopfab.golden.errors import InputError, check_seed, listing
from hopfab.golden.fixed import DEFAULT_BITS
from hopfab.golden.network import (
    BinaryNetwork,
    DenseNetwork,
    GradedNetwork,
    LayeredNetwork,
    Network,
)
from hopfab.golden.network.graded import DEFAULT_GAIN, check_level
from hopfab.golden.network.importing import threshold_network
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules import michel
from hopfab.golden.rules.refusal import UnstorableError
from hopfab.readers import Source, read_matrix, read_outputs, read_patterns, read_vector

if TYPE_CHECKING:
    from hopfab.golden.rules.widths import Trial

RULES = *rules.RULES, "dense", "michel"
UNITS = "threshold", *TRANSFERS

_RULES_OF_KIND = {"binary": rules.RULES, "dense": ["dense"], "graded": ["michel"]}

_log = logging.getLogger(__name__)


def store(
    patterns: Source,
    rule: str | None = None,
    bits: int | Literal["auto"] | None = None,
    *,
    onto: Network | PathLike | None = None,
    connections: int | None = None,
    recall: float | None = None,
    noise: float | None = None,
    on_trial: "Callable[[Trial], object] | None" = None,
    gain: float | None = None,
    alpha: float | None = None,
    level: float | None = None,
    nearest: bool = False,
    seed: int = 0,
) -> Network:
    """A network that remembers ``patterns``.

    Args:
        patterns: Files, folders, or rows in ±1 or 0/1. For ``michel``, also reals in (-1, 1).
        rule: ``trained``, the default, and ``michel``, for graded units, hold every pattern or
            raise `InputError`. ``hebb``, ``storkey`` and ``projection`` may lose some, which the
            network's ``lost`` names. ``dense`` keeps the patterns themselves, and so holds any.
        bits: The width of a weight, for threshold units. Left out, 4. With ``auto``, the fewest
            that hold every pattern and meet ``recall``.
        onto: A network, or its file, whose memories come first. Its rule and settings hold.
        connections: For ``trained``, the most inputs that a unit may have, its own included.
        recall: For ``auto``, the share of noisy probes that must come back. Left out, 0.95.
        noise: For ``auto``, the share of wrong units in those probes. Left out, 0.1.
        on_trial: For ``auto``, is told what each width gave.
        gain: For ``michel``, λ. Left out, 1.4.
        alpha: For ``michel``, α. Left out, the least that serves well.
        level: For ``michel``, the output that stands for +1 in pictures and rows of bits.
        nearest: For ``michel``, if the vectors cannot be stored, take the nearest set that can.
        seed: For ``trained`` and ``auto``.
    """
    check_seed(seed)
    if rule is not None and rule not in RULES:
        raise InputError(f"The rule is one of {', '.join(RULES)}, not {rule!r}")
    if onto is not None:
        onto = _extensible(onto, rule=rule, bits=bits, gain=gain, level=level)
    rule = rules.rule_of(onto) if onto else rule or "trained"

    if bits != "auto":
        refuse("is for --bits auto", recall=recall, noise=noise)
    if rule != "trained":
        refuse(f"does not apply to --rule {rule}, but to --rule trained", connections=connections)
    if rule == "michel" and not isinstance(onto, BinaryNetwork | DenseNetwork):
        refuse("does not apply to --rule michel, whose weights are real", bits=bits)
        return _store_graded(patterns, onto, gain, alpha, level, nearest)
    others = {"gain": gain, "alpha": alpha, "level": level, "nearest": nearest}
    refuse(f"does not apply to --rule {rule}, but to --rule michel", **others)
    if rule == "dense":
        refuse("does not apply to --rule dense, which has no weights", bits=bits)
        new = read_patterns(patterns)
        return DenseNetwork.of(onto.stored.followed_by(new) if onto else new)

    held_before = set(onto.names) - set(onto.lost) if onto else set()
    if isinstance(onto, BinaryNetwork):
        network = rules.extend(onto, read_patterns(patterns), seed, connections)
    elif bits == "auto":
        from hopfab.golden.rules.widths import Goal, narrowest

        goal = Goal(
            Goal.recall if recall is None else recall, Goal.noise if noise is None else noise
        )
        network = narrowest(read_patterns(patterns), rule, goal, seed, connections, on_trial)
    else:
        bits = DEFAULT_BITS if bits is None else bits
        network = rules.store(read_patterns(patterns), rule, bits, seed, connections)
    _tell_of_losses(network, held_before)
    return network


def _extensible(
    onto: Network | PathLike, **settings: object
) -> BinaryNetwork | DenseNetwork | GradedNetwork:
    """The network to add to, if a rule made it and none of the given settings differs from it."""
    network = as_network(onto)
    if isinstance(network, LayeredNetwork):
        raise InputError(
            "A layered network has no patterns to add to; `hopfab train --start` trains it on"
        )
    rule = rules.rule_of(network)
    if rule not in _RULES_OF_KIND.get(network.kind, ()):
        raise InputError(
            f"The network's weights were {network.rule}, so there is no rule by which to add to "
            "them; store all the patterns afresh"
        )
    for name, value in settings.items():
        own = rule if name == "rule" else getattr(network, name, value)
        if value is not None and own != value:
            made = f"without --{name}" if own is None else f"with --{name} {own}"
            raise InputError(
                f"--{name} {value} conflicts with the network, which was made {made}; "
                "leave it out, or store all the patterns afresh"
            )
    return network


def _store_graded(
    patterns: Source,
    onto: GradedNetwork | None,
    gain: float | None,
    alpha: float | None,
    level: float | None,
    nearest: bool,
) -> GradedNetwork:
    check_level(level)
    scale = onto.level if onto else level or michel.LEVEL
    vectors, scaled = read_outputs(patterns, scale)

    def make(vectors: Patterns) -> GradedNetwork:
        if onto:
            return michel.extend(onto, vectors, alpha)
        steepness = DEFAULT_GAIN if gain is None else gain
        return michel.synthesise(vectors, steepness, alpha, scale if scaled else level)

    try:
        return make(vectors)
    except UnstorableError as refusal:
        if not (nearest and refusal.nearest):
            raise
        _log.warning("Taking the nearest set found, which moves values by up to %.2g", refusal.move)
        return make(refusal.nearest)


def _tell_of_losses(network: BinaryNetwork, held_before: set[str]) -> None:
    if lost := network.lost:
        _log.warning(
            "Rule %s at %d bits loses %d of %d patterns: %s",
            *(network.rule, network.bits, len(lost), len(network.patterns), listing(lost, most=32)),
        )
    if forgotten := [name for name in lost if name in held_before]:
        _log.warning("Until now the network held %s", listing(forgotten, most=32))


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
        refuse(
            "does not apply to threshold units, but to --unit atan or tanh", gain=gain, level=level
        )
        states = None if patterns is None else read_patterns(patterns)
        return threshold_network(matrix, vector, bits, states)
    refuse(f"does not apply to --unit {unit}, whose weights are real", bits=bits)
    check_level(level)
    return GradedNetwork.of(
        matrix,
        vector,
        unit=unit,
        gain=DEFAULT_GAIN if gain is None else gain,
        level=level,
        patterns=None if patterns is None else read_outputs(patterns, level)[0],
    )
