"""The default rule: a network that holds every pattern, or the reason why there is none."""

import logging

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hopfab.golden.errors import InputError, listing
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.descent import descend

_MOST_LOAD = 4  # distinct patterns a unit; twice what any threshold unit holds of random ones
_THREADED_UNITS = 512
_AMPLE_BITS = 8  # more hold no more patterns


def trained(patterns: Patterns, bits: int, seed: int) -> BinaryNetwork:
    """A network in which every pattern is a strict fixed point that attracts its neighbours."""
    count, units = np.unique(patterns.values, axis=0).shape
    if count > _MOST_LOAD * units:
        problem = f"{count:,} different patterns are too many to train {units} units on"
        raise InputError(f"{problem}. {_fewer_patterns(patterns, bits, seed)}")

    network = _train(patterns, bits, seed)
    failed = [patterns.name(row) for row in np.flatnonzero(~_remembered(network)).tolist()]
    if not failed:
        return network
    problem = (
        f"At {bits} bits, training {units} units left {len(failed)} of the {len(patterns)} "
        f"patterns unstable or unable to mend a wrong bit: {listing(failed)}"
    )
    advice = _more_bits(patterns, bits, seed) or _fewer_patterns(patterns, bits, seed)
    raise InputError(f"{problem}. {advice}")


def resumed(start: BinaryNetwork, patterns: Patterns, seed: int) -> BinaryNetwork:
    """As `trained`, but from the weights of ``start``; and afresh only if that fails."""
    if len(np.unique(patterns.values, axis=0)) <= _MOST_LOAD * start.units:
        network = _train(patterns, start.bits, seed, start)
        if _remembered(network).all():
            return network
        logging.getLogger(__name__).info("The present weights lead nowhere; training afresh")
    return trained(patterns, start.bits, seed)


def _train(
    patterns: Patterns, bits: int, seed: int, start: BinaryNetwork | None = None
) -> BinaryNetwork:
    distinct = np.unique(patterns.values, axis=0)
    # On small products BLAS's threads gain nothing, and on a busy machine they cost severalfold.
    with threadpool_limits(1 if distinct.shape[1] < _THREADED_UNITS else None):
        weights, bias = descend(distinct, bits, np.random.default_rng(seed), start)
    return BinaryNetwork.of(weights, bias, bits=bits, patterns=patterns, rule="trained")


def _remembered(network: BinaryNetwork) -> NDArray[np.bool_]:
    """For each pattern, whether it is a strict fixed point in which most wrong units flip back.

    The first alone is no test of a memory: the identity matrix passes it for every state.
    """
    patterns = network.patterns
    # Inverting a unit takes twice its own weight from the field that should put it right.
    mended = patterns * network.fields(patterns) > 2 * network.weights.diagonal().astype(np.int64)

    # Where another pattern is as near to the damaged state, there is no right answer.
    clear = np.ones_like(mended)
    distinct = np.unique(patterns, axis=0).astype(np.float32)
    for row, pattern in enumerate(patterns):
        rivals = distinct[distinct @ pattern >= network.units - 4]
        clear[row] = (rivals == pattern).all(axis=0)

    stuck = np.sum(clear & ~mended, axis=1)
    return (network.margins > 0) & (stuck <= 1 + network.units // 4)


def _works(patterns: Patterns, bits: int, seed: int) -> bool:
    return bool(_remembered(_train(patterns, bits, seed)).all())


def _more_bits(patterns: Patterns, bits: int, seed: int) -> str | None:
    """Advice to widen the weights, if that has been tried and works."""
    for wider in (4, _AMPLE_BITS):
        if wider > bits and _works(patterns, wider, seed):
            return f"With {wider} bits it holds them all"
    return None


def _fewer_patterns(patterns: Patterns, bits: int, seed: int) -> str:
    """Advice to store only the first so many, which has been tried. One alone always works."""
    count = min(len(patterns), patterns.values.shape[1]) // 2
    while count > 1 and not _works(Patterns(patterns.values[:count]), bits, seed):
        count //= 2
    return f"It does hold the first {count}; share the patterns among several networks"
