"""Counts the fixed points of m orthogonal patterns by threshold logic, for any number of units.

With T = Σ a aᵀ, diagonal kept, a unit's field is Σ (a·x) aᵢ. So a fixed point with no zero field is
x = sign(Σ w a) for some weights w: a threshold function f of the m bits that the patterns have at
each unit, which are a *corner* of the m-cube. If every corner, taken with its opposite, occurs
equally often, the overlaps a·x are in proportion to f's Chow parameters, Σ f(c) c. Then x is fixed
just when those, used as weights, give f again, and the number of units drops out.

Permuting or negating patterns changes none of this, so one function stands for its whole class.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.golden.progress import progress
from hopfab.golden.threshold import corners, separate

MAX_PATTERNS = 8

_MOST_EVALUATED = 100  # patterns whose bounds a refusal gives in figures


@dataclass(frozen=True)
class MixtureClass:
    """The states sign(Σ w a) that differ only by permuting and negating the patterns.

    Attributes:
        weights: The smallest integers w that give one of them, in falling order.
        chow: That state's overlaps with the patterns, at 2^(m-1) units.
        size: How many states there are.
        fixed: Whether they are fixed points, with no zero field.
    """

    weights: tuple[int, ...]
    chow: tuple[int, ...]
    size: int
    fixed: bool


@dataclass(frozen=True)
class Census:
    """Every class of states that might be fixed points of ``patterns`` orthogonal patterns."""

    patterns: int
    classes: tuple[MixtureClass, ...]

    @property
    def fixed_points(self) -> int:
        """Those with no zero field, the patterns and their inverses among them."""
        return sum(each.size for each in self.classes if each.fixed)

    @property
    def orthants(self) -> int:
        """Those that the patterns' span meets: an upper bound, as each has one state."""
        return sum(each.size for each in self.classes)

    @property
    def odd_mixtures(self) -> int:
        """Majorities of an odd number of patterns or inverses: a lower bound, as all are fixed."""
        return _odd_mixtures(self.patterns)


def census(m: int) -> Census:
    """Counts the fixed points of Hebb's rule, diagonal kept, for ``m`` orthogonal patterns.

    It holds for any multiple of 2^(m-1) units, if each combination of the patterns' signs, taken
    with its opposite, occurs equally often. States with a zero field are not counted.
    """
    if isinstance(m, bool) or not isinstance(m, Integral) or m < 1:
        raise InputError(f"A census is of 1 to {MAX_PATTERNS} patterns, not {m!r}")
    m = int(m)
    if m > MAX_PATTERNS:
        raise InputError(
            f"An exact census is of at most {MAX_PATTERNS} patterns. With {m}, {_bounds(m)}"
        )
    classes = map(_class_of, progress(list(_candidates(m)), "Classes"))
    return Census(m, tuple(sorted(classes, key=lambda each: (sum(each.weights), each.weights))))


def _candidates(m: int) -> Iterator[Integers]:
    """The corners at which f is +1, for each f that weights w₁ ≥ … ≥ wₘ ≥ 0 might give.

    Such an f is +1 at one of any two opposite corners. And where it is +1, it is so at each corner
    *above*, one with no partial sum smaller, since that has no smaller field. This tries both ways
    of settling each pair that those two laws leave open, so it misses no threshold function.
    """
    cube = corners(m)
    sums = cube.cumsum(axis=1)
    above = [(sums >= own).all(axis=1) for own in sums]

    # The cube read backwards is the cube negated.
    pending = [np.zeros(len(cube), bool)]
    while pending:
        positive = pending.pop()
        if (positive & positive[::-1]).any():
            continue
        undecided = np.flatnonzero(~(positive | positive[::-1]))
        if len(undecided):
            pending += [positive | above[corner] for corner in undecided[[0, -1]]]
        else:
            yield cube[positive]


def _class_of(positive: Integers) -> MixtureClass:
    # Up to 8 patterns every candidate turns out to have weights, which are checked in integers.
    # So the count never rests on a floating-point verdict that there are none.
    found = separate(positive)
    if found is None:
        raise ArithmeticError("A candidate has no weights, so the census would be unproved")
    chow = positive.sum(axis=0)
    return MixtureClass(
        weights=tuple(sorted(found[0].tolist(), reverse=True)),
        chow=tuple(chow.tolist()),
        size=_arrangements(chow.tolist()),
        fixed=bool((positive @ chow > 0).all()),
    )


def _arrangements(chow: list[int]) -> int:
    """The vectors that permuting and negating gives. By Chow's theorem each is one function."""
    repeats = math.prod(map(math.factorial, Counter(chow).values()))
    return math.factorial(len(chow)) // repeats * 2 ** sum(map(bool, chow))


def _odd_mixtures(m: int) -> int:
    return (3**m - (-1) ** m) // 2


def _most_orthants(m: int) -> int:
    """Schläfli's bound on the regions into which 2^(m-1) planes through the origin cut m-space."""
    return 2 * sum(math.comb(2 ** (m - 1) - 1, k) for k in range(m))


def _bounds(m: int) -> str:
    if m <= _MOST_EVALUATED:
        least, most = _figure(_odd_mixtures(m)), _figure(_most_orthants(m))
    else:
        least, most = f"(3^{m} {'+' if m % 2 else '-'} 1)/2", f"2^({m}^2)"
    return (
        f"the fixed points number at least {least} (the odd mixtures) "
        f"and at most {most} (a bound on the orthants that the patterns' span meets)"
    )


def _figure(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"about {Decimal(count):.2e}"
