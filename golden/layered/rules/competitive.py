"""Competitive learning: the unit nearest to a row wins it, and moves towards it.

Units are prototypes p. The nearest has the highest p·x - |p|²/2, so they make one linear layer, and
the readout is winner-take-all.
"""

from collections.abc import Sequence

import numpy as np

from hopfab.golden.compiling import compiled
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals, check_bits, largest
from hopfab.golden.limits import MAX_UNITS
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import MOST_SHIFT, Layer, Scaling

EPOCHS, BITS = 30, 8

_FIRST_RATE, _LAST_RATE = 0.2, 0.002


def compete(
    rows: Reals,
    scaling: Scaling,
    units: int,
    rng: np.random.Generator,
    *,
    classes: Integers | None = None,
    labels: Sequence[str] = (),
    bits: int = BITS,
    epochs: int = EPOCHS,
) -> LayeredNetwork:
    """A layer of ``units`` prototypes of the raw ``rows``, each of which wins some of them.

    With ``classes``, which are places among ``labels``, a unit takes the commonest label of the
    rows that it wins, so the network's labels may repeat; each is there at least once. Without,
    the units are labelled by number. The curve is the mean squared distance to the winner.
    """
    check_bits(bits)
    codes = scaling.encode(rows)
    points = codes / 2**scaling.shift
    least, most = max(len(labels), 2), min(len(np.unique(codes, axis=0)), MAX_UNITS - len(scaling))
    if not least <= units <= most:
        raise InputError(
            f"Competition takes at least {least} units here, and at most {most:,}, not {units:,}: "
            "each label needs a unit, and each unit a row of its own"
        )
    if epochs < 1:
        raise InputError(f"Training takes at least 1 epoch, not {epochs}")
    prototypes, curve = _spread(points, units, rng), []
    for rate in np.geomspace(_FIRST_RATE, _LAST_RATE, epochs):
        curve.append(_epoch(prototypes, points, rng.permutation(len(points)), rate))
        _revive(prototypes, points)
    layer = _readout(prototypes, points.mean(axis=0), bits)
    names = list(map(str, range(units)))
    if classes is not None:
        names = [labels[each] for each in _elect(layer.net(points), classes, len(labels))]
    return LayeredNetwork.of([layer], scaling, names, curve=curve, rule="competitive")


def _distances(points: Reals, prototype: Reals) -> Reals:
    return np.asarray(np.square(points - prototype).sum(axis=1))


def _spread(points: Reals, units: int, rng: np.random.Generator) -> Reals:
    """Rows, each drawn with odds that grow as the square of its distance from those before."""
    chosen = [points[rng.integers(len(points))]]
    nearest = _distances(points, chosen[0])
    while len(chosen) < units:
        chosen.append(points[rng.choice(len(points), p=nearest / nearest.sum())])
        nearest = np.minimum(nearest, _distances(points, chosen[-1]))
    return np.array(chosen)


@compiled()
def _epoch(prototypes: Reals, points: Reals, order: Integers, rate: float) -> float:
    total = 0.0
    for row in order:
        winner, least = 0, np.inf
        for unit in range(len(prototypes)):
            distance = 0.0
            for column in range(points.shape[1]):
                distance += (points[row, column] - prototypes[unit, column]) ** 2
            if distance < least:
                winner, least = unit, distance
        for column in range(points.shape[1]):
            prototypes[winner, column] += rate * (points[row, column] - prototypes[winner, column])
        total += least
    return total / len(order)


def _revive(prototypes: Reals, points: Reals) -> None:
    """Moves each unit that wins nothing onto the row that is furthest from its winner."""
    for _ in prototypes:
        winners = (points @ prototypes.T - np.square(prototypes).sum(axis=1) / 2).argmax(axis=1)
        dead = np.setdiff1d(np.arange(len(prototypes)), winners)
        if not len(dead):
            return
        prototypes[dead[0]] = points[_distances(points, prototypes[winners]).argmax()]


def _readout(prototypes: Reals, centre: Reals, bits: int) -> Layer:
    """Scores about ``centre``, where weights are small; the bias is that of the rounded weights."""
    offsets = prototypes - centre
    scale = largest(bits) / np.abs(offsets).max()
    weights = np.rint(offsets * scale)
    bias = -weights @ centre - np.square(weights).sum(axis=1) / (2 * scale)
    # A shift changes no winner; this one keeps every score of a row near the rows within ±1.
    shift = int(
        np.clip(np.ceil(np.log2(scale * np.square(offsets).sum(axis=1).max())), 0, MOST_SHIFT)
    )
    return Layer.of(weights.astype(np.int64), np.rint(bias).astype(np.int64), "linear", shift=shift)


def _elect(scores: Reals, classes: Integers, labels: int) -> Integers:
    """The class of each unit that gets most rows right, while leaving no class without a unit."""
    from scipy.optimize import linear_sum_assignment

    votes = np.zeros((scores.shape[1], labels))
    np.add.at(votes, (scores.argmax(axis=1), classes), 1)
    elected: Integers = votes.argmax(axis=1)
    units, needy = linear_sum_assignment(votes.max(axis=1, keepdims=True) - votes)
    elected[units] = needy
    return elected
