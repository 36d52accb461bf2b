"""Why the synthesis cannot store a set of vectors, and what it could store instead."""

import csv
import io
from enum import Enum

import numpy as np

from hopfab.golden.errors import InputError, listing
from hopfab.golden.fixed import Reals
from hopfab.golden.patterns import Patterns
from hopfab.golden.rules.nearest import EDGE, merged

_MOST_PRINTED = 1000  # values


class Fault(Enum):
    """What keeps a vector from being a stable equilibrium."""

    EXTREME = f"a value lies beyond ±{EDGE}, too near ±1 to compute with"
    ASYMMETRIC = "no symmetric weights give an equilibrium there and at the vectors before"
    DEPENDENT = "linearly dependent on the vectors before, whose weights give no equilibrium there"
    UNSTABLE = "an equilibrium, but no alpha makes it stable beside the other vectors"


Faults = dict[int, Fault]
"""By row."""


class UnstorableError(InputError):
    """No network that the synthesis makes holds all the vectors.

    Attributes:
        faults: The reason, by the name of each vector that fails.
        nearest: The nearest vectors found that do store, in place of those given; or None.
        move: The most by which one of their values differs from that given.
    """

    def __init__(self, vectors: Patterns, faults: Faults, near: Reals | None, kept: int) -> None:
        """``near`` stands for all the ``vectors``, the first ``kept`` of them stored already."""
        self.faults = {vectors.name(row): fault for row, fault in faults.items()}
        lines = [f"{len(faults)} of the {len(vectors)} vectors cannot be stored."]
        for fault in Fault:
            if names := [name for name, found in self.faults.items() if found is fault]:
                lines.append(f"  {listing(names)}: {fault.value}")

        self.nearest: Patterns | None = None
        self.move = 0.0
        if kept:
            lines.append("Storing all of them afresh lets the earlier ones move too.")
        if near is None:
            lines.append("While those stay as they are, nothing was found that can be added")
        else:
            self.nearest = Patterns(near[kept:], vectors.names[kept:], vectors.shape)
            self.move = float(np.abs(near - vectors.values).max())
            merging = " but makes some of them alike" * bool(merged(vectors.values, near))
            lines.append(
                f"The nearest set found that can be {'added' if kept else 'stored'} moves no value "
                f"by more than {self.move:.2g}{merging}, and --nearest takes it"
                + _table(self.nearest)
            )
        super().__init__("\n".join(lines))


def _table(vectors: Patterns) -> str:
    """The end of a sentence: the vectors as CSV that reads back exactly, if they are few."""
    if vectors.values.size > _MOST_PRINTED:
        return ""
    rows = vectors.values.tolist()
    if vectors.names:
        header = ["name", *(f"v{unit}" for unit in range(len(rows[0])))]
        rows = [header, *([name, *row] for name, row in zip(vectors.names, rows, strict=True))]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return ":\n" + text.getvalue().rstrip()
