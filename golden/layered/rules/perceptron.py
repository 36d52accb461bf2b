"""One threshold unit learns by Δw = η (target - output) x, with its bias as a weight on +1."""

from dataclasses import dataclass

import numpy as np

from hopfab.golden.compiling import compiled
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.threshold import demands, rounded

EPOCHS = 2000


@dataclass(frozen=True, eq=False)
class Learned:
    """Where a rule ended.

    Attributes:
        weights: Whole numbers, with the bias last.
        curve: The rule's own error in each epoch.
        wrong: The rows whose field is zero or has the wrong sign.
    """

    weights: Integers
    curve: Reals
    wrong: int


def perceptron(rows: Integers, wanted: Integers, epochs: int = EPOCHS) -> Learned:
    """The output is the field's sign, and η is ½, so the weights stay whole.

    Given epochs enough, it learns any threshold function. Its error is the share of rows on which
    it erred.
    """
    signed = demands(rows, wanted)
    weights = np.zeros(signed.shape[1], np.int64)
    mistakes: list[int] = []
    # In the order of a truth table, long runs of like rows undo one another.
    shuffled = np.random.default_rng(0).permutation(signed)
    while len(mistakes) < epochs and mistakes[-1:] != [0]:
        mistakes.append(_correct(weights, shuffled))
    return _ended(weights // (np.gcd.reduce(weights) or 1), np.divide(mistakes, len(rows)), signed)


def delta(rows: Integers, wanted: Integers, epochs: int = EPOCHS) -> Learned:
    """The output is the field itself, and the changes of an epoch are made together.

    It descends the mean squared error, and stops once every sign is right. The least error need
    not have them right, so it misses some threshold functions.
    """
    signed = demands(rows, wanted)
    rate = 0.5 / np.linalg.eigvalsh(signed.T @ signed / len(rows))[-1]
    weights, curve = np.zeros(signed.shape[1]), [1.0]
    fields = signed @ weights
    while len(curve) <= epochs:
        change = rate * (1 - fields) @ signed / len(rows)
        weights += change
        fields = signed @ weights
        curve.append(float(np.mean(np.square(1 - fields))))
        if fields.min() > 1e-9:
            return _ended(rounded(weights / fields.min(), signed), np.array(curve), signed)
        if np.abs(change).max() < 1e-9:
            break
    return _ended(np.rint(weights * 2**12).astype(np.int64), np.array(curve), signed)


def _ended(weights: Integers, curve: Reals, signed: Integers) -> Learned:
    return Learned(weights, curve, int(np.count_nonzero(signed @ weights <= 0)))


@compiled()
def _correct(weights: Integers, signed: Integers) -> int:
    mistakes = 0
    for row in signed:
        field = 0
        for column in range(len(row)):
            field += row[column] * weights[column]
        if field <= 0:
            weights += row
            mistakes += 1
    return mistakes
