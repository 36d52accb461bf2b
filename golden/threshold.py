"""Whether a truth table is a threshold function, and with which small integer weights.

A unit gives sign(w·x + bias) for inputs x of ±1. To ask that no field be zero or of the wrong sign
is to ask y (w·x + bias) ≥ 1 of every row, so the answer is that of a linear program.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals

MAX_INPUTS = 16

_BATCH = 128  # rows that join the program at a time: few of a long table ever matter
_MOST_NODES = 200  # of branch and bound; a count, so that the answer does not depend on the clock
_OPTIMAL, _INFEASIBLE = 0, 2


@dataclass(frozen=True)
class Gate:
    """A unit that gives sign(weights·x + bias), with no zero field on the rows that it was given.

    Attributes:
        smallest: Whether the search showed that no integers have a smaller sum of magnitudes.
    """

    weights: tuple[int, ...]
    bias: int
    smallest: bool


def corners(inputs: int) -> Integers:
    """A truth table's inputs as ±1, counting up from all -1, with the first as the highest bit."""
    return 2 * (np.arange(2**inputs)[:, None] >> np.arange(inputs)[::-1] & 1) - 1


def realize(outputs: ArrayLike, inputs: ArrayLike | None = None) -> Gate | None:
    """The gate that has this truth table, or None if it is not a threshold function.

    A gate is checked on every row in integers. None is the verdict of HiGHS, in floating point.

    Args:
        outputs: One for each row, as ±1 or 0/1.
        inputs: The rows, as ±1 or 0/1; the gate is for ±1 either way. Rows that are left out may
            give anything. By default they are all there, in the order of `corners`.
    """
    wanted = _signs(outputs, "outputs", dimensions=1)
    rows = None if inputs is None else _signs(inputs, "inputs", dimensions=2)
    width = len(wanted).bit_length() - 1 if rows is None else rows.shape[1]
    if width > MAX_INPUTS:
        raise InputError(f"A truth table has at most {MAX_INPUTS} inputs, not {width}")
    if rows is None:
        rows = corners(width)
    if len(rows) != len(wanted):
        raise InputError(
            f"A truth table needs one output for each of its {len(rows)} rows, not {len(wanted)}"
        )
    found = separate(demands(rows, wanted))
    if found is None:
        return None
    weights, smallest = found
    return Gate(tuple(weights[:-1].tolist()), int(weights[-1]), smallest)


def demands(rows: Integers, wanted: Integers) -> Integers:
    """The rows y (x, 1), whose products with the weights and then the bias must be positive."""
    return wanted[:, None] * np.column_stack([rows, np.ones_like(wanted)])


def direction(rows: Integers, active: NDArray[np.bool_] | None = None) -> Reals | None:
    """Reals w with ``rows @ w ≥ 1``, or None if there are none."""
    status, real = _solve(rows, _sample(rows) if active is None else active, whole=False)
    if real is None and status != _INFEASIBLE:
        raise ArithmeticError(f"HiGHS could not solve a linear program: status {status}")
    return real


def rounded(real: Reals, rows: Integers) -> Integers:
    """The first rounded multiple of a `direction` that keeps ``rows @ w > 0``."""
    # Rounding moves a field by at most half the number of weights, so the last scale must work.
    scaled = (np.rint(scale * real).astype(np.int64) for scale in range(1, len(real) + 2))
    return next(weights for weights in scaled if (rows @ weights > 0).all())


def separate(rows: Integers) -> tuple[Integers, bool] | None:
    """Small integers w with ``rows @ w > 0``, and whether they are the smallest; None if none.

    The smallest have the least sum of magnitudes.
    """
    real = direction(rows, active := _sample(rows))
    if real is None:
        return None
    weights = rounded(real, rows)
    if np.abs(weights).sum() < np.abs(real).sum() + 0.5:
        return weights, True
    status, whole = _solve(rows, active, whole=True)
    if whole is None or np.abs(whole).sum() > np.abs(weights).sum():
        return weights, False
    return whole.astype(np.int64), status == _OPTIMAL


def _sample(rows: Integers) -> NDArray[np.bool_]:
    return np.arange(len(rows)) % -(-len(rows) // _BATCH) == 0


def _solve(rows: Integers, active: NDArray[np.bool_], *, whole: bool) -> tuple[int, Reals | None]:
    """Minimises Σ|w| with ``rows @ w ≥ 1``, adding to ``active`` the rows that prove to matter."""
    from scipy.optimize import milp

    while True:
        # w is the difference of two vectors that are not negative, so Σ|w| is their sum.
        result = milp(
            np.ones(2 * rows.shape[1]),
            constraints=(np.hstack([rows[active], -rows[active]]), 1, np.inf),
            integrality=int(whole),
            options={"presolve": whole, "node_limit": _MOST_NODES, "mip_rel_gap": 0},
        )
        if result.x is None:
            return result.status, None
        weights = np.subtract(*np.split(np.rint(result.x) if whole else result.x, 2))
        fields = rows @ weights
        broken = np.flatnonzero(fields < 1 - 1e-4)
        if not len(broken):
            return result.status, weights
        broken = broken[~active[broken]]
        if not len(broken):  # the solver's tolerance let a row through
            return result.status, None
        active[broken[np.argsort(fields[broken], kind="stable")[:_BATCH]]] = True


def _signs(values: ArrayLike, what: str, dimensions: int) -> Integers:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"A truth table's {what} have rows of different lengths") from error
    if array.ndim != dimensions or not array.size:
        shape = "a list" if dimensions == 1 else "a list of rows"
        raise InputError(f"A truth table's {what} are {shape}, not of shape {array.shape}")
    if not any(np.isin(array, (low, 1)).all() for low in (-1, 0)):
        raise InputError(f"A truth table's {what} are all ±1, or all 0 or 1")
    return np.where(array == 1, 1, -1)
