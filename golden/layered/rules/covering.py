"""A small hidden layer of threshold units for one Boolean function.

Three constructions compete, and the one with the fewest units wins: units that count the inputs
that are high, as suits parity; an OR of units that each take some of the high rows; and the same
for the low rows. None is sure to be the smallest.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.threshold import demands, direction, rounded

_PATIENCE = 6  # rows that a growing unit may fail to take before it is left as it is


@dataclass(frozen=True, eq=False)
class Cover:
    """Hidden units, and the unit that reads them. In each row of weights the bias comes last."""

    hidden: Integers
    output: Integers


def cover(rows: Integers, wanted: Integers, most: int) -> Cover | None:
    """Units for a table in ±1 with both outputs and no clash; None if it takes over ``most``."""
    used = _support(rows, wanted)
    rows, first = np.unique(rows[:, used], axis=0, return_index=True)
    wanted = wanted[first]
    best = _counting(rows, wanted)
    for sign in 1, -1:
        limit = most if best is None else len(best.hidden) - 1
        if limit > 1 and (units := _alternatives(rows, sign * wanted, limit)) is not None:
            best = Cover(units, sign * np.append(np.ones(len(units), np.int64), len(units) - 1))
    if best is None:
        return None
    hidden = np.zeros((len(best.hidden), len(used) + 1), np.int64)
    hidden[:, np.append(used, True)] = best.hidden
    return Cover(hidden, best.output)


def _decides(keys: Integers, wanted: Integers) -> bool:
    """Whether rows with the same key have the same output."""
    return not np.isin(keys[wanted > 0], keys[wanted < 0]).any()


def _support(rows: Integers, wanted: Integers) -> NDArray[np.bool_]:
    """Inputs that suffice to tell the output."""
    places = 2 ** np.arange(rows.shape[1])
    for column in range(len(places)):
        fewer = np.where(np.arange(len(places)) == column, 0, places)
        if _decides(rows @ fewer, wanted):
            places = fewer
    return places > 0


def _counting(rows: Integers, wanted: Integers) -> Cover | None:
    """If the sum of the inputs tells the output, a unit for each sum at which that changes."""
    sums = rows.sum(axis=1)
    if not _decides(sums, wanted):
        return None
    levels, first = np.unique(sums, return_index=True)
    outputs = wanted[first]
    changes = np.flatnonzero(np.diff(outputs))
    ones = np.ones((len(changes), rows.shape[1]), np.int64)
    # The changes alternate, so the votes cancel in pairs and leave the output itself.
    output = np.append(outputs[changes + 1], (outputs[0] + outputs[-1]) // 2)
    return Cover(np.column_stack([ones, -1 - levels[changes]]), output)


def _alternatives(rows: Integers, wanted: Integers, most: int) -> Integers | None:
    """Units that are off on every low row, and of which one or more is on for each high row."""
    high, low = (demands(rows, wanted)[wanted == sign] for sign in (1, -1))
    units: list[Integers] = []
    left = high
    while len(left):
        # Later units take fewer rows, so there is little hope once the mean so far will not do.
        if len(units) >= most or len(units) * len(high) > 2 * most * (len(high) - len(left)):
            return None
        units.append(_grown(left, low))
        left = left[left @ units[-1] <= 0]
    taken = high @ np.transpose(units) > 0
    needed = np.ones(len(units), bool)
    for unit in range(len(units)):
        needed[unit] = False
        needed[unit] = not taken[:, needed].any(axis=1).all()
    return np.array(units)[needed]


def _grown(high: Integers, low: Integers) -> Integers:
    """A unit that takes one high row, and then those nearest to its plane while it can."""
    seed = high[0, :-1]
    weights: Reals = np.append(seed, 1.0 - len(seed))
    refused, stride = np.zeros(len(high), bool), 1
    while refused.sum() < _PATIENCE:
        fields = high @ weights
        taken = fields > 1 - 1e-4
        waiting = np.flatnonzero(~taken & ~refused)
        if not len(waiting):
            break
        tried = waiting[np.argsort(-fields[waiting].round(6), kind="stable")[:stride]]
        wider = direction(np.vstack([high[tried], high[taken], low]))
        if wider is not None:
            weights, stride = wider, 2 * len(tried)
        elif len(tried) > 1:
            stride = len(tried) // 2
        else:
            refused[tried] = True
    return rounded(weights, np.vstack([high[high @ weights > 1 - 1e-4], low]))
