"""The default rule: a network that holds every pattern, or the reason why there is none."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hopfab.golden.errors import InputError, listing
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.descent import descend

_MOST_LOAD = 4  # distinct patterns a unit; twice what any threshold unit holds of random ones
_THREADED_UNITS = 512
AMPLE_BITS = 8  # more hold no more patterns

SPARSE = "trained sparse"
"""The ``rule`` of a network whose connections were limited, and stay so when it is added to."""

DENSE_ADVICE = "--rule dense holds any number of patterns, in a digital core"


@dataclass(frozen=True)
class Training:
    """The rule's settings.

    Attributes:
        bits: The width of a weight.
        seed: For the probes that it learns from.
        connections: The most inputs that a unit may have, its own output included.
    """

    bits: int
    seed: int
    connections: int | None = None

    def store(self, patterns: Patterns) -> BinaryNetwork:
        """A network in which every pattern is a strict fixed point that attracts its neighbours."""
        count, units = np.unique(patterns.values, axis=0).shape
        if _too_many(patterns):
            problem = f"{count:,} different patterns are too many to train {units} units on"
            raise InputError(f"{problem}. {self._fewer_patterns(patterns)}. {DENSE_ADVICE}")

        network = self._train(patterns)
        failed = [patterns.name(row) for row in np.flatnonzero(~_remembered(network)).tolist()]
        if not failed:
            return network
        limit = f" and --connections {self.connections}" if self.connections else ""
        problem = (
            f"At {self.bits} bits{limit}, training {units} units left {len(failed)} of the "
            f"{len(patterns)} patterns unstable or unable to mend a wrong bit: {listing(failed)}"
        )
        advice = self._more_connections(patterns) or self._more_bits(patterns)
        raise InputError(f"{problem}. {advice or self._fewer_patterns(patterns)}. {DENSE_ADVICE}")

    def resume(self, start: BinaryNetwork, patterns: Patterns) -> BinaryNetwork:
        """As `store`, but from the weights of ``start``; and afresh only if that fails."""
        if network := self.attempt(patterns, start):
            return network
        logging.getLogger(__name__).info("The present weights lead nowhere; training afresh")
        return self.store(patterns)

    def attempt(
        self, patterns: Patterns, start: BinaryNetwork | None = None
    ) -> BinaryNetwork | None:
        """A network that remembers every pattern, or None, with no search for advice."""
        if _too_many(patterns):
            return None
        network = self._train(patterns, start)
        return network if _remembered(network).all() else None

    def _train(self, patterns: Patterns, start: BinaryNetwork | None = None) -> BinaryNetwork:
        distinct, rng = np.unique(patterns.values, axis=0), np.random.default_rng(self.seed)
        # On small products BLAS's threads gain nothing, and on a busy machine cost severalfold.
        with threadpool_limits(1 if distinct.shape[1] < _THREADED_UNITS else None):
            weights, bias = descend(distinct, self.bits, rng, start, self.connections)
        rule = SPARSE if self.connections else "trained"
        return BinaryNetwork.of(weights, bias, bits=self.bits, patterns=patterns, rule=rule)

    def _more_connections(self, patterns: Patterns) -> str | None:
        """Advice to allow more inputs, if that has been tried and works."""
        inputs, units = self.connections, patterns.values.shape[1]
        while inputs and inputs < units:
            inputs = min(2 * inputs, units)
            if replace(self, connections=inputs).attempt(patterns):
                return f"With --connections {inputs} it holds them all"
        return None

    def _more_bits(self, patterns: Patterns) -> str | None:
        """Advice to widen the weights, if that has been tried and works."""
        for wider in (4, AMPLE_BITS):
            if wider > self.bits and replace(self, bits=wider).attempt(patterns):
                return f"With {wider} bits it holds them all"
        return None

    def _fewer_patterns(self, patterns: Patterns) -> str:
        """Advice to store only the first so many, which has been tried. One alone always works."""
        count = min(patterns.values.shape) // 2
        while count > 1 and not self.attempt(Patterns(patterns.values[:count])):
            count //= 2
        return f"It does hold the first {count}"


def _too_many(patterns: Patterns) -> bool:
    count, units = np.unique(patterns.values, axis=0).shape
    return bool(count > _MOST_LOAD * units)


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
