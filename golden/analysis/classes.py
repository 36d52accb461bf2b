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
        """Such as ``A - B + 2 C``, or ``3 units from A``."""
        text = "".join(
            f" {'+' if factor > 0 else '-'} {f'{abs(factor)} ' * (abs(factor) > 1)}{name}"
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
    fits = (states @ np.linalg.pinv(reals)).round(9)

    def origin(state: States, overlaps: Reals, fit: Reals) -> Origin:
        signed = np.append(overlaps, -overlaps)
        near = np.argsort(-signed, kind="stable")[:_CANDIDATES]
        rows, signs = near % len(patterns), np.where(near < len(patterns), 1, -1)
        distance, terms = int(units - signed[near[0]]) // 2, {int(rows[0]): int(signs[0])}
        kind: Kind = "other" if distance else "pattern" if signs[0] > 0 else "inverse"
        if distance:
            trio = _trio(signs[:, None] * patterns[rows] != state)
            mixed = {int(rows[k]): int(signs[k]) for k in trio} or _weighted(patterns, state, fit)
            if mixed:
                kind, terms, distance = "mixture", mixed, 0
        return Origin(kind, {stored.name(row): terms[row] for row in sorted(terms)}, distance)

    return list(map(origin, states, states @ reals.T, fits))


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
