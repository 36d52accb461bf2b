"""The designs that no other beats in area, time and recall at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from hopfab.studies.table import Row, grouped, is_seed

QUALITIES = "recall", "accuracy", "matched"

# These set the task, and a design is not better for having had an easier one.
_CONDITIONS = {
    "store.patterns",
    "train.data",
    "train.test",
    "train.holdout",
    "train.test_every",
    "recall.noise",
    "recall.probes",
    "recall.held",
}


@dataclass(frozen=True, eq=False)
class Design:
    """Points that differ only in their seeds, and the means of their figures."""

    rows: list[Row]
    luts: float
    recall_us: float
    quality: float


@dataclass(frozen=True)
class Contest:
    """The ``designs`` that were measured under the same ``conditions``, and their ``front``."""

    conditions: Row
    designs: list[Design]
    front: list[Design]


def quality_in(rows: Sequence[Row]) -> str | None:
    """The column that stands for recall."""
    return next((name for name in QUALITIES if any(name in row for row in rows)), None)


def contests(rows: Sequence[Row], axes: Sequence[str]) -> list[Contest]:
    """Among the points that were fitted and passed. Without a recall, of area and time alone."""
    quality, found = quality_in(rows), []
    conditions = [axis for axis in axes if axis in _CONDITIONS]
    fitted = (row for row in rows if "luts" in row and row["passed"])
    for values, rivals in grouped(fitted, conditions).items():
        designs = [
            Design(
                same,
                fmean(row["luts"] for row in same),
                fmean(row["recall_us"] for row in same),
                fmean(row[quality] for row in same) if quality else 1.0,
            )
            for same in grouped(rivals, [axis for axis in axes if not is_seed(axis)]).values()
        ]
        found.append(Contest(dict(zip(conditions, values, strict=True)), designs, front(designs)))
    return found


def front(designs: Sequence[Design]) -> list[Design]:
    costs = np.array([(each.luts, each.recall_us, -each.quality) for each in designs])
    return [
        design
        for design, own in zip(designs, costs, strict=True)
        if not ((costs <= own).all(axis=1) & (costs < own).any(axis=1)).any()
    ]
