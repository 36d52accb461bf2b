"""The synthesis of Michel, Li and Porod: real vectors as stable states of graded units."""

import numpy as np

from hopfab.golden.errors import InputError, listing
from hopfab.golden.network.graded import DEFAULT_GAIN, GradedNetwork, check_gain
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.span import Span
from hopfab.golden.rules.stability import LEAST_RATE, Stability, potentials

LEVEL = 0.75
"""The output that stands for +1. Lower settles more slowly; higher needs a larger α."""


def synthesise(
    vectors: Patterns,
    gain: float = DEFAULT_GAIN,
    alpha: float | None = None,
    level: float | None = None,
) -> GradedNetwork:
    """A network in which every vector is a stable equilibrium."""
    check_gain(gain)
    values = vectors.values
    targets = potentials(values, gain)
    span = Span.of(values[1:] - values[0], targets[1:] - targets[0])
    stability = Stability(span, values, gain)
    missed = np.abs(span.image(values - values[0]) - targets + targets[0]).max(axis=1) > 1e-9
    rows = np.flatnonzero(missed | (stability.limits() < LEAST_RATE)).tolist()
    if not rows:
        alpha = alpha or stability.least_alpha()
        rows = stability.unstable(alpha)
    if rows:
        raise InputError(f"No stable state can be made of {listing(list(map(vectors.name, rows)))}")
    weights = span.weights(alpha)
    bias = targets[0] - weights @ values[0]
    return GradedNetwork.of(weights, bias, gain=gain, level=level, patterns=vectors, rule="michel")
