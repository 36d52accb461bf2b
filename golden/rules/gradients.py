"""What training asks of a network, as the directions in which its weights and bias should move.

States are columns here, so that a block of units is contiguous. Every matrix product is of whole
numbers, in a type that holds the sums exactly, so no result depends on the order in which BLAS
adds. To that end an *error*, the rise wanted in a field, is rounded to 1/`_FULL` of a full one.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

_FULL = 64
_MOST_ERROR = 8 * _FULL
_MOST_PRESSURE = 32

_PROBES = 256
_SWEEPS = 2
_BLOCKS = 4  # a sweep updates this many blocks of units in turn, each all at once
_HOPELESS = 4.0  # a probe that ends with this many full errors counts half
_RECALLED = 0.87  # noise is steered so that this share of probes comes back
_MOST_NOISE = 0.35


def exact_type(patterns: int, units: int, top: int) -> type[np.floating[Any]]:
    """The narrowest type in which all products here are exact, for weights within ±``top``."""
    terms = max(units * top, _PROBES * _SWEEPS, patterns)
    return np.float32 if terms * _MOST_ERROR < 2**24 else np.float64


@dataclass(frozen=True)
class Pull:
    """Minus the gradient of a loss, with respect to each weight and each bias."""

    weights: Floats
    bias: Floats

    def __add__(self, other: Self) -> "Pull":
        return Pull(self.weights + other.weights, self.bias + other.bias)


class Holding:
    """Asks that each unit of each pattern agree with its field by ``margin``.

    One that stays far short presses harder at every step, like a Lagrange multiplier, until it
    outweighs whatever keeps it there.
    """

    def __init__(self, patterns: Floats, margin: float) -> None:
        self._patterns = patterns
        self._margin = margin
        self._pressure = np.ones_like(patterns)

    def pull(self, margins: Floats) -> Pull:
        """``margins`` is each unit's value times its field, for each pattern."""
        self._pressure *= np.where(margins < self._margin / 4, np.float32(1.1), np.float32(0.99))
        self._pressure.clip(1, _MOST_PRESSURE, out=self._pressure)
        errors = self._pressure * _shortfall(margins, self._margin) * self._patterns
        errors = np.rint(errors * (_MOST_ERROR / _MOST_PRESSURE))
        return Pull(errors @ self._patterns.T, errors.sum(axis=1))


class Recalling:
    """Asks that noisy probes reach the nearest pattern, by ``margin``, within two sweeps.

    The sweeps are run with true threshold units. On the way back each unit is given the slope of
    a sigmoid as wide as the margin, so an early flip is judged by what it leads to.
    """

    def __init__(self, patterns: Floats, margin: float, rng: np.random.Generator) -> None:
        self._patterns = patterns
        self._margin = margin
        self._rng = rng
        self._noise = 0.1
        edges = sorted({len(patterns) * block // _BLOCKS for block in range(_BLOCKS + 1)})
        self._blocks = [slice(*ends) for ends in pairwise(edges)]

    def pull(self, weights: Floats, bias: Floats) -> Pull:
        """Draws fresh probes, runs them, and traces their errors back."""
        states, wanted = self._draw()
        history = [self._sweep(weights, bias, states) for _ in range(_SWEEPS)]
        self._steer(float(np.mean((states == wanted).all(axis=0))))

        # Recall is exact or it is not, so a near miss is worth more than a probe that is lost.
        _, last_fields = history[-1]
        shortfall = _shortfall(last_fields * wanted, self._margin)
        worth = _FULL / (1 + np.sum(shortfall**2, axis=0) / _HOPELESS)
        direct = shortfall * worth * wanted

        pull = Pull(np.zeros_like(weights), np.zeros_like(bias))
        blame = np.zeros_like(states)  # the rise wanted in each unit's value
        for before, fields in reversed(history):
            slopes = _slope(fields, self._margin)
            for block in reversed(self._blocks):
                errors = np.rint(direct[block] + blame[block] * slopes[block])
                errors.clip(-_MOST_ERROR, _MOST_ERROR, out=errors)
                states[block], direct[block], blame[block] = before[block], 0, 0
                blame += weights[block].T @ errors
                pull.weights[block] += errors @ states.T
                pull.bias[block] += errors.sum(axis=1)
        return pull

    def _draw(self) -> tuple[Floats, Floats]:
        """Probes, each with its own share of noise, and the pattern nearest to each."""
        units, count = self._patterns.shape
        probes = self._patterns.take(self._rng.integers(count, size=_PROBES), axis=1)
        noise = self._noise * self._rng.uniform(0.25, 1, _PROBES).astype(np.float32)
        probes *= 1 - 2 * (self._rng.random((units, _PROBES), np.float32) < noise).view(np.int8)
        return probes, self._patterns.take((probes.T @ self._patterns).argmax(axis=1), axis=1)

    def _sweep(self, weights: Floats, bias: Floats, states: Floats) -> tuple[Floats, Floats]:
        """Updates ``states`` in place. Returns what they were, and the field that each unit saw."""
        before, fields = states.copy(), np.empty_like(states)
        for block in self._blocks:
            fields[block] = weights[block] @ states + bias[block, None]
            states[block] = np.sign(2 * fields[block] + states[block])  # zero keeps the value
        return before, fields

    def _steer(self, recalled: float) -> None:
        """Keeps the noise at the edge of the basins, where there is most to learn."""
        least = min(4 / len(self._patterns), 0.05)
        noise = self._noise * (1 + (recalled - _RECALLED) / 4)
        self._noise = min(max(noise, least), _MOST_NOISE)


def _shortfall(margins: Floats, wanted: float) -> Floats:
    """The slope of a Huber hinge loss: 0 at the wanted margin and above, 1 at zero and below."""
    return (1 - margins / wanted).clip(0, 1)


def _slope(fields: Floats, width: float) -> Floats:
    """The slope of h / √(width² + h²). Unlike tanh's, it rounds alike on every machine."""
    square = width**2 + fields**2
    return width**2 / (square * np.sqrt(square))
