"""What a state is to the stored patterns: one of them, an inverse, a mixture, or none of these."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.fixed import Reals
from hopfab.golden.patterns import Patterns, States
from hopfab.golden.threads import one_thread

Kind = Literal["pattern", "inverse", "mixture", "other"]
Terms = dict[int, int]
"""A whole coefficient for each of some patterns' rows."""

_CANDIDATES = 32  # the nearest patterns and inverses, among which every three are tried
_MOST_MIXED = 7


@dataclass(frozen=True)
class Origin:
    """A state's class.

    Attributes:
        kind: A ``mixture`` is exactly the sign of a sum of patterns, with no tie on any unit.
        terms: Each pattern's coefficient in that sum, by name. For ``other``, the nearest pattern
            or inverse, if there is any.
        distance: The units on which the state differs from the sign of that sum.
    """

    kind: Kind
    terms: dict[str, int]
    distance: int | None = 0

    def __str__(self) -> str:
        """Such as ``A - B + 2×C``, or ``3 units from A``. A number as a name is ``#7``."""
        text = "".join(
            (" + " if factor > 0 else " - ")
            + f"{abs(factor)}×" * (abs(factor) > 1)
            + "#" * name.isdigit()
            + name
            for name, factor in self.terms.items()
        )
        text = "-" * text.startswith(" -") + text[3:]
        if self.distance:
            return f"{self.distance} unit{'s' * (self.distance > 1)} from {text}"
        return text


@one_thread
def classify(stored: Patterns, states: States) -> list[Origin]:
    if not len(stored):
        return [Origin("other", {}, None)] * len(states)
    patterns, units = stored.values, states.shape[1]
    reals = patterns.astype(np.float64)
    # Where patterns are alike, least squares tells their parts apart and overlaps do not.
    fitting = np.linalg.pinv(reals)
    exact: dict[bytes, Origin] = {}
    for row, pattern in enumerate(patterns):
        exact.setdefault(bytes(pattern), Origin("pattern", {stored.name(row): 1}))
    for row, pattern in enumerate(patterns):
        exact.setdefault(bytes(-pattern), Origin("inverse", {stored.name(row): -1}))

    def spurious(state: States) -> Origin:
        overlaps = np.outer([1, -1], reals @ state).ravel()
        near = np.argsort(-overlaps, kind="stable")[:_CANDIDATES]
        rows, signs = near % len(patterns), np.where(near < len(patterns), 1, -1)
        trio = _trio(signs[:, None] * patterns[rows] != state)
        terms = {int(rows[k]): int(signs[k]) for k in trio}
        if terms := terms or _weighted(patterns, state, (state @ fitting).round(9)):
            return Origin("mixture", {stored.name(row): terms[row] for row in sorted(terms)})
        distance = int(units - overlaps[near[0]]) // 2
        return Origin("other", {stored.name(rows[0]): int(signs[0])}, distance)

    return [exact.get(bytes(state)) or spurious(state) for state in states.astype(np.int8)]


def _trio(wrong: NDArray[np.bool_]) -> list[int]:
    """Three rows, no two of which are wrong on the same unit. Their majority is then right."""
    counts = wrong.astype(np.float32)
    apart = counts @ counts.T == 0
    for first, second in np.argwhere(apart & (apart @ apart))[:1]:
        return [first, second, int(np.argmax(apart[first] & apart[second]))]
    return []


def _weighted(patterns: States, state: States, fit: Reals) -> Terms:
    """The simplest of a few roundings of the largest terms of ``fit`` whose sign is the state."""
    rows = np.argsort(-np.abs(fit), kind="stable")[: min(_MOST_MIXED, np.count_nonzero(fit))]
    if len(rows) < 4:
        return {}
    leading = np.tri(len(rows))[3:] * fit[rows]
    ratios = leading / np.abs(fit[rows[3:], None])
    # Taking signs exaggerates the larger terms, which the root undoes.
    signs = np.sign(ratios)
    trials = np.rint(np.hstack([signs, signs * np.abs(ratios) ** 0.5, ratios]))
    trials = trials.reshape(-1, len(rows))
    for factors in trials[(trials @ patterns[rows] * state > 0).all(axis=1)][:1]:
        return {int(row): int(factor) for row, factor in zip(rows, factors, strict=True) if factor}
    return {}
