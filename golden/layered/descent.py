"""Gradient descent through the quantiser: how far each step goes, and when to stop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from numbers import Integral, Real
from typing import Literal

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.layered.backprop import LOSSES, Loss, Model
from hopfab.golden.layered.rounding import Quantiser
from hopfab.golden.network.base import Array
from hopfab.golden.progress import progress

Method = Literal["adam", "momentum"]

MOST_EPOCHS = 1_000_000

T = dict(batch=128, rate=0.03, enough=0.1, cool=0.5, decay=0.0, patience=150, b2=0.99, noise=0.0)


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
    momentum: float = 0.9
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
        if not (isinstance(self.momentum, Real) and 0 <= self.momentum < 1):
            raise InputError(f"--momentum is from 0 to below 1, not {self.momentum!r}")
        if self.epochs is not None and not is_within(self.epochs, 1, MOST_EPOCHS):
            raise InputError(f"--epochs is from 1 to {MOST_EPOCHS:,}, not {self.epochs!r}")


def is_within(value: object, least: int, most: float) -> bool:
    """Whether it is a whole number in that range."""
    return isinstance(value, Integral) and least <= int(value) <= most


class Momentum:
    """Δw ← -ε ∂E/∂w + α Δw"""

    def __init__(self, rates: Array, momentum: float) -> None:
        self._rates, self._momentum, self._change = rates, momentum, np.zeros_like(rates)

    def change(self, gradient: Array, share: float) -> Array:
        """What to add to the parameters, at this ``share`` of the full rate."""
        self._change *= self._momentum
        self._change -= share * self._rates * gradient
        return self._change


class Adam:
    """Kingma and Ba's: the gradient's running mean, over its running root mean square."""

    def __init__(self, rates: Array, momentum: float) -> None:
        self._rates, self._momentum, self._updates = rates, momentum, 0
        self._sum, self._squares = np.zeros_like(rates), np.zeros_like(rates)

    def change(self, gradient: Array, share: float) -> Array:
        self._updates += 1
        memory = T["b2"]
        self._sum *= self._momentum
        self._sum += gradient + 1e-20  # which keeps it from the slow, subnormal numbers
        self._squares *= memory
        self._squares += gradient * gradient + 1e-14
        share *= (1 - self._momentum) / (1 - self._momentum**self._updates)
        share *= math.sqrt((1 - memory**self._updates) / (1 - memory))
        return np.asarray(-share * self._rates * self._sum / np.sqrt(self._squares))


def descend(
    model: Model,
    quantiser: Quantiser,
    inputs: Array,
    targets: Array,
    *,
    paces: Array,
    recipe: Recipe,
    rng: np.random.Generator,
) -> list[float]:
    """Trains the model, and gives the mean loss of each epoch.

    The gradient is taken at the rounded weights, and moves the real ones.

    Args:
        inputs, targets: (sequences, steps, values)
        paces: For each parameter, its natural size; or zero if it is frozen.
    """
    rows, steps, _ = inputs.shape
    batch = rows if recipe.batch == "all" else recipe.batch or T["batch"]
    batches = -(-rows // int(batch))
    optimiser: Adam | Momentum
    if recipe.method == "adam":
        optimiser = Adam((recipe.rate or T["rate"]) * paces, recipe.momentum)
    else:
        optimiser = Momentum((recipe.rate or 0.1) * paces**2, recipe.momentum)

    curve: list[float] = []
    for start, end in progress(_shares(curve, recipe, batches), "Training", recipe.epochs):
        if start == 1:
            quantiser.adapt()
        order, total = rng.permutation(rows), 0.0
        for index in range(batches):
            chosen = order[index::batches]
            given, wanted = (each.take(chosen, 0).transpose(1, 2, 0) for each in (inputs, targets))
            loss, gradient = model.gradient(
                given, np.ascontiguousarray(wanted), recipe.loss, quantiser.rounded()
            )
            gradient /= len(chosen) * steps
            share = start + (end - start) * index / batches
            if T["decay"]:
                model.parameters.flat *= 1 - share * T["decay"]
            model.parameters.flat += optimiser.change(gradient, share)
            total += loss
        curve.append(total / (rows * steps))
    return curve


def _shares(curve: list[float], recipe: Recipe, batches: int) -> Iterator[tuple[float, float]]:
    """For each epoch, the share of the rate at its start and its end. Watches ``curve`` grow."""
    if recipe.epochs:
        cooling = -(-recipe.epochs // 3)
        yield from [(1.0, 1.0)] * (recipe.epochs - cooling)
    else:
        best, when = math.inf, 0
        for epoch in count(1):
            yield 1.0, 1.0
            if curve[-1] < 0.97 * best:
                best, when = curve[-1], epoch
            if curve[-1] < T["enough"] or epoch - when > max(3, T["patience"] / batches, when / 3):
                break
        cooling = math.ceil(epoch * T["cool"])
    for left in range(cooling, 0, -1):
        yield left / cooling, (left - 1) / cooling
