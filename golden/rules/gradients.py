"""What training asks of a network, as the directions in which its weights and bias should move.

States are columns here, so that a block of units is contiguous. Every matrix product is of whole
numbers, in a type that holds the sums exactly, so no result depends on the order in which BLAS
adds. To that end an *error*, the rise wanted in a field, is rounded to 1/`_FULL` of a full one,
and a value between -1 and +1 to 1/`_GRAIN`.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.patterns import random_states

Floats = NDArray[np.floating[Any]]

_FULL = 64
_MOST_ERROR = 8 * _FULL
_MOST_PRESSURE = 32
_GRAIN = 16

_PROBES = 256
_SWEEPS = 2
_BLOCKS = 4  # a sweep updates this many blocks of units in turn, each all at once
_SOFTNESS = 0.6  # the width of a soft unit's sigmoid, as a share of the margin
_HOPELESS = 4.0  # a probe that ends with this many full errors counts half
_MOST_NOISE = 0.35

_DREAMS = 64
_UNLEARNING = 32 * _FULL  # the errors of one spurious state, in all
_WAVERING = 0.3  # a unit whose field is within this share of the margin is easy to turn


def exact_type(patterns: int, units: int, top: int) -> type[np.floating[Any]]:
    """The narrowest type in which all products here are exact, for weights within ±``top``."""
    terms = max(units * top, _PROBES * _SWEEPS * _GRAIN, patterns)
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

    The sweeps are run with soft units, sigmoids of their fields. Errors are traced back along
    their slopes, so an early flip is judged by what it leads to.
    """

    def __init__(self, patterns: Floats, margin: float, rng: np.random.Generator) -> None:
        self._patterns = patterns
        self._margin = margin
        self._rng = rng
        self._noise = 0.1
        self._blocks = _blocks(len(patterns))

    def pull(self, weights: Floats, bias: Floats) -> Pull:
        """Draws fresh probes, runs them, and traces their errors back."""
        states, wanted = self._draw()
        history = [self._sweep(weights, bias, states) for _ in range(_SWEEPS)]
        self._steer(float(np.mean((states * wanted > 0).all(axis=0))))

        # Recall is exact or it is not, so a near miss is worth more than a probe that is lost.
        _, last_fields, _ = history[-1]
        shortfall = _shortfall(last_fields * wanted, self._margin)
        worth = _FULL / (1 + np.sum(shortfall**2, axis=0) / _HOPELESS)
        direct = shortfall * worth * wanted

        pull = Pull(np.zeros_like(weights), np.zeros_like(bias))
        blame = np.zeros_like(states)  # the rise wanted in each unit's value
        for before, _, slopes in reversed(history):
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
        noise = self._noise * self._rng.uniform(0.4, 1, _PROBES).astype(np.float32)
        probes *= 1 - 2 * (self._rng.random((units, _PROBES), np.float32) < noise).view(np.int8)
        return probes, _nearest(self._patterns, probes)

    def _sweep(self, weights: Floats, bias: Floats, states: Floats) -> tuple[Floats, ...]:
        """Updates ``states`` in place. Returns what they were, and each unit's field and slope."""
        before, fields, slopes = states.copy(), np.empty_like(states), np.empty_like(states)
        for block in self._blocks:
            fields[block] = weights[block] @ states + bias[block, None]
            values, slopes[block] = _sigmoid(fields[block], _SOFTNESS * self._margin)
            states[block] = np.rint(values * _GRAIN) / _GRAIN
        return before, fields, slopes

    def _steer(self, recalled: float) -> None:
        """Keeps the noise at the edge of the basins, where there is most to learn.

        Narrow basins are pushed hardest. To push wide ones so would cost recall near the patterns.
        """
        wanted = min(0.55 + 2 * self._noise, 0.9)
        least = min(4 / len(self._patterns), 0.05)
        noise = self._noise * (1 + (recalled - wanted) / 4)
        self._noise = min(max(noise, least), _MOST_NOISE)


class Unlearning:
    """Asks that spurious states give way, towards the nearest pattern.

    *Dreams* start at random and take one sweep at each step. One that comes to rest is judged, and
    starts again. A single unit that turns is enough to undo a fixed point, so the error goes to
    those wrong units that are nearest to turning.

    Where hardly a dream finds a pattern, spurious states are too many to undo, and trying would
    only cost margin. So the pull is in proportion to the share that do.
    """

    def __init__(self, patterns: Floats, margin: float, rng: np.random.Generator) -> None:
        self._patterns = patterns
        self._margin = margin
        self._rng = rng
        self._blocks = _blocks(len(patterns))
        self._dreams = self._draw(_DREAMS)
        self._found = 0.0

    def pull(self, weights: Floats, bias: Floats) -> Pull:
        """Moves the dreams on, and pushes at those that rest in no pattern."""
        dreams, before, fields = self._dreams, self._dreams.copy(), np.empty_like(self._dreams)
        for block in self._blocks:
            fields[block] = weights[block] @ dreams + bias[block, None]
            dreams[block] = np.sign(2 * fields[block] + dreams[block])  # zero keeps the value
        resting = (dreams == before).all(axis=0)
        ends = dreams[:, resting]
        dreams[:, resting] = self._draw(ends.shape[1])

        wrong = ends != _nearest(self._patterns, ends)
        spurious = wrong.any(axis=0)
        self._found += float(np.sum(~spurious - self._found)) / (4 * _DREAMS)
        ease = wrong * _sigmoid(fields[:, resting], _WAVERING * self._margin)[1]
        shares = ease / np.where(spurious, ease.sum(axis=0), 1)
        errors = np.rint(-_UNLEARNING * self._found * shares * ends)
        return Pull(errors @ ends.T, errors.sum(axis=1))

    def _draw(self, count: int) -> Floats:
        states = random_states(self._rng, len(self._patterns), count)
        return states.astype(self._patterns.dtype)


def _blocks(units: int) -> list[slice]:
    edges = sorted({units * block // _BLOCKS for block in range(_BLOCKS + 1)})
    return [slice(*ends) for ends in pairwise(edges)]


def _nearest(patterns: Floats, states: Floats) -> Floats:
    return patterns.take((states.T @ patterns).argmax(axis=1), axis=1)


def _shortfall(margins: Floats, wanted: float) -> Floats:
    """The slope of a Huber hinge loss: 0 at the wanted margin and above, 1 at zero and below."""
    return (1 - margins / wanted).clip(0, 1)


def _sigmoid(fields: Floats, width: float) -> tuple[Floats, Floats]:
    """h / √(width² + h²), and its slope. Unlike tanh, it rounds alike on every machine."""
    square = width**2 + fields**2
    root = np.sqrt(square)
    return fields / root, width**2 / (square * root)
