"""A layer that learns a labelled table by the perceptron or the delta rule, a unit at a time."""

from typing import Literal

import numpy as np

from hopfab.golden.fixed import largest
from hopfab.golden.layered.rules import perceptron
from hopfab.golden.layered.rules.learning import Examples
from hopfab.golden.network import Layer, LayeredNetwork, Scaling


def learn(
    examples: Examples,
    scaling: Scaling,
    rule: Literal["perceptron", "delta"],
    *,
    bits: int,
    epochs: int = perceptron.EPOCHS,
) -> LayeredNetwork:
    """Two labels take one threshold unit. With more, each has a score against all the rest."""
    codes, classes = scaling.encode(examples.flat), examples.classes.ravel()
    centre, level = np.rint(codes.mean(axis=0)).astype(np.int64), -(-scaling.high // 2)
    # Beside inputs of this size, a bias that is a weight on +1 alone would hardly move.
    rows = np.column_stack([codes - centre, np.full(len(codes), level)])
    single = len(examples.labels) == 2
    places = [1] if single else range(len(examples.labels))
    unit = perceptron.perceptron if rule == "perceptron" else perceptron.delta
    runs = [unit(rows, np.where(classes == place, 1, -1), epochs) for place in places]

    learned = np.array([run.weights for run in runs], np.float64)
    weights, bias = learned[:, :-2], learned[:, -2] * level + learned[:, -1]
    # Scores can be compared once each has the same spread.
    spreads = (rows[:, :-1] @ weights.T).std(axis=0)
    scales = 1 / np.where(spreads, spreads, 1)
    scales *= largest(bits) / (np.abs(weights * scales[:, None]).max() or 1)
    whole = np.rint(weights * scales[:, None])
    bias = np.rint(bias * scales) - whole @ centre
    layer = Layer.of(whole, bias, "threshold" if single else "linear")
    longest = max(len(run.curve) for run in runs)
    curve = np.mean([np.pad(run.curve, (0, longest - len(run.curve)), "edge") for run in runs], 0)
    return LayeredNetwork.of([layer], scaling, examples.labels, curve=curve, rule=rule)
