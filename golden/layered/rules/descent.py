"""Gradient descent through the quantiser: how far each step goes, and when to stop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from numbers import Real
from typing import Literal

import numpy as np

from hopfab.golden.errors import InputError, is_within
from hopfab.golden.layered.rules.backprop import LOSSES, Loss, Model
from hopfab.golden.layered.rules.optimisers import Adam, Momentum
from hopfab.golden.layered.rules.rounding import Quantiser
from hopfab.golden.network.base import Array
from hopfab.golden.progress import progress

Method = Literal["adam", "momentum"]

MOST_EPOCHS = 1_000_000

_BATCH_ROWS, _LEAST_BATCHES = (32, 256), 6
_STRETCHES, _EPOCHS_A_DEAL = 4096, 5
_COOLING = 0.5
_RUNAWAY = 1e12
_ENOUGH = 0.035  # of the loss of guessing
_PROGRESS, _PATIENCE = 0.97, 200  # the loss must fall to this share in so many updates


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to descend. Whatever is None is chosen to suit the table.

    Attributes:
        method: ``momentum`` is Δw ← ε δ a + α Δw, with δ a averaged over a batch. ``adam`` also
            gives each weight a rate of its own.
        loss: The ``entropy`` of the softmax of linear outputs, or the ``squared`` error.
        batch: The rows between updates: 1 is by pattern, and ``all`` by epoch.
        rate: ε. It falls to nothing over the last third of the epochs.
        momentum: α.
        epochs: Passes over the table. Left out, until the loss is small or has stopped falling.
    """

    method: Method = "adam"
    loss: Loss = "entropy"
    batch: int | Literal["all"] | None = None
    rate: float | None = None
    momentum: float | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        if self.method not in ("adam", "momentum"):
            raise InputError(f"--method is adam or momentum, not {self.method!r}")
        if self.loss not in LOSSES:
            raise InputError(f"--loss is entropy or squared, not {self.loss!r}")
        if self.batch not in (None, "all") and not is_within(self.batch, 1, math.inf):
            raise InputError(f"--batch is a number of rows from 1 up, or all, not {self.batch!r}")
        if self.rate is not None and not (isinstance(self.rate, Real) and 0 < self.rate <= 100):
            raise InputError(f"--rate is above 0 and at most 100, not {self.rate!r}")
        if self.momentum is not None and not (
            isinstance(self.momentum, Real) and 0 <= self.momentum < 1
        ):
            raise InputError(f"--momentum is from 0 to below 1, not {self.momentum!r}")
        if self.epochs is not None and not is_within(self.epochs, 1, MOST_EPOCHS):
            raise InputError(f"--epochs is from 1 to {MOST_EPOCHS:,}, not {self.epochs!r}")

    def batches(self, rows: int) -> int:
        """The updates in an epoch."""
        size = self.batch or np.clip(rows / _LEAST_BATCHES, *_BATCH_ROWS)
        return 1 if size == "all" else math.ceil(rows / float(size))

    def optimiser(self, paces: Array, rows: int, steps: int) -> Adam | Momentum:
        """For parameters of these natural sizes, and so many sequences of so many steps."""
        momentum = self.momentum
        if self.method == "momentum":
            return Momentum((self.rate or 0.2) * paces**2, 0.9 if momentum is None else momentum)
        # Small batches are noisy, many of them go far, and a recurrent weight acts at every step.
        batches = self.batches(rows)
        care = min(_BATCH_ROWS[1] * batches / rows, 4) * max(batches / _LEAST_BATCHES, 1) ** 0.5
        rate = self.rate or 0.35 / math.sqrt(max(care, steps, 1))
        return Adam(rate * paces, 0.6 if momentum is None else momentum)


def descend(
    model: Model,
    quantiser: Quantiser,
    inputs: Array,
    targets: Array,
    *,
    paces: Array,
    noise: float,
    recipe: Recipe,
    rng: np.random.Generator,
) -> list[float]:
    """Trains the model, and gives the mean loss of each epoch.

    The gradient is taken at the rounded weights, and moves the real ones.

    Args:
        inputs, targets: (sequences, steps, values)
        paces: For each parameter, its natural size; or zero if it is frozen.
        noise: The standard deviation of what is added to each input.
    """
    rows, steps, _ = inputs.shape
    batches = recipe.batches(rows)
    optimiser = recipe.optimiser(paces, rows, steps)
    stream = _batches(inputs, targets, batches, noise, rng)

    curve: list[float] = []
    shares = _shares(curve, recipe, batches, _guessing(targets, recipe.loss))
    for start, end in progress(shares, "Training", recipe.epochs):
        if start == 1:
            quantiser.adapt()
        total = 0.0
        for index in range(batches):
            given, wanted = next(stream)
            loss, gradient = model.gradient(given, wanted, recipe.loss, quantiser.rounded())
            gradient /= given.shape[2] * steps
            share = start + (end - start) * index / batches
            model.parameters.flat += optimiser.change(gradient, share)
            total += loss
        if not total < math.inf or not np.abs(model.parameters.flat).max() < _RUNAWAY:
            raise InputError("The weights grew without bound; give a lower --rate")
        curve.append(total / (rows * steps))
    quantiser.clip()
    return curve


def _batches(
    inputs: Array, targets: Array, batches: int, noise: float, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Noisy inputs and their targets, without end, as (steps, values, sequences)."""
    # A batch takes a stretch of this, which is far quicker than drawing its own.
    jitter = rng.random(_STRETCHES + (len(inputs) // batches + 1) * inputs[0].size, np.float32)
    jitter = (jitter - 0.5) * (noise * math.sqrt(12))
    while True:
        dealt = [
            [np.ascontiguousarray(each[rows].transpose(1, 2, 0)) for each in (inputs, targets)]
            for rows in np.array_split(rng.permutation(len(inputs)), batches)
        ]
        for _ in range(_EPOCHS_A_DEAL):
            for index in rng.permutation(batches).tolist():
                (given, wanted), place = dealt[index], int(rng.random() * _STRETCHES)
                yield given + jitter[place : place + given.size].reshape(given.shape), wanted


def _guessing(targets: Array, loss: Loss) -> float:
    """The loss of a network that knows only how common each class is."""
    shares = targets.mean(axis=(0, 1), dtype=np.float64)
    if loss == "squared":
        return float(shares @ (1 - shares)) / 2
    return float(-shares @ np.log(shares + 1e-30))


def _shares(
    curve: list[float], recipe: Recipe, batches: int, guessing: float
) -> Iterator[tuple[float, float]]:
    """For each epoch, the share of the rate at its start and its end. Watches ``curve`` grow."""
    if recipe.epochs:
        cooling = -(-recipe.epochs // 3)
        yield from [(1.0, 1.0)] * (recipe.epochs - cooling)
    else:
        best, since = math.inf, 0
        for epoch in count(1):
            yield 1.0, 1.0
            if curve[-1] < _PROGRESS * best:
                best, since = curve[-1], epoch
            # Parity and its like lie on a plateau for long before anything is learned.
            patience = _PATIENCE * (10 if best > 0.85 * guessing else 1) / batches
            if curve[-1] < _ENOUGH * guessing or epoch - since > max(patience, since / 3, 2):
                break
        cooling = math.ceil(epoch * _COOLING)
    for left in range(cooling, 0, -1):
        yield left / cooling, (left - 1) / cooling
