"""Finds the sums of two terms that several units have in common.

A unit is a list of coefficients, one for each node, and costs an adder for each digit that they
have as sums of ±2^k. Most numbers have several shortest such forms (3 is 2 + 1 and 4 - 1), so none
is chosen beforehand: a digit is *available* if taking it away leaves fewer. The pair of available
digits that saves the most becomes a node, until no pair serves two units.
"""

import heapq
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from hopfab.golden.compiling import compiled
from hopfab.golden.fixed import Integers
from hopfab.hdl.wired.sums import Graph, Node, Term, trailing_zeros

_OVERHEAD = 2  # LUTs that an adder takes beyond the bits that it does away with


def share(graph: Graph, inputs: Sequence[Node], weights: Integers) -> list[list[Term]]:
    """For each row of ``weights``, terms that add up to its product with ``inputs``."""
    pool = _Pool(weights)
    for node, column in zip(inputs, weights.T.tolist(), strict=True):
        pool.append(node, {unit: weight for unit, weight in enumerate(column) if weight})

    # What a pair saves hardly ever grows, so an old figure serves as a bound until its turn comes.
    queue = [(-np.inf, index) for index in range(len(inputs))]
    while queue:
        _, first = heapq.heappop(queue)
        saving, second, shift, sign = pool.best_partner(first)
        if saving <= 0:
            continue
        if not queue or -saving <= queue[0][0]:
            heapq.heappush(queue, (-np.inf, len(pool.nodes)))
            pool.join(graph, first, second, shift, sign)
        heapq.heappush(queue, (-saving, first))

    terms: list[list[Term]] = [[] for _ in weights]
    for node, coefficients in zip(pool.nodes, pool.coefficients, strict=True):
        for unit, coefficient in coefficients.items():
            terms[unit] += (Term(node, *digit) for digit in _digits(coefficient))
    return terms


class _Pool:
    """The nodes so far, with each one's coefficient and available digits in every unit."""

    def __init__(self, weights: Integers) -> None:
        self.nodes: list[Node] = []
        self.coefficients: list[dict[int, int]] = []
        self._reach = int(np.abs(weights).max()).bit_length()
        most = weights.shape[1] + sum(map(_length, weights.ravel().tolist())) // 2
        self._available = np.zeros((len(weights), most, 2), np.int32)
        self._spans = np.zeros(most)

    def append(self, node: Node, coefficients: dict[int, int]) -> None:
        self._spans[len(self.nodes)] = np.log2(node.high - node.low + 1)
        self.nodes.append(node)
        self.coefficients.append({})
        for unit, coefficient in coefficients.items():
            self._change(len(self.nodes) - 1, unit, coefficient)

    def best_partner(self, first: int) -> tuple[float, int, int, int]:
        """The saving, and the node, shift and sign of what is best added to ``first``."""
        units = np.fromiter(self.coefficients[first], np.int64)
        spans = self._spans[: len(self.nodes)]
        return _best_partner(self._available, spans, units, first, self._reach)

    def join(self, graph: Graph, first: int, second: int, shift: int, sign: int) -> None:
        """Makes that sum a node, and uses it wherever it takes the place of two digits."""
        one = Term(self.nodes[first], max(-shift, 0))
        another = Term(self.nodes[second], max(shift, 0), sign)
        total, uses = graph.add(one, another), dict[int, int]()
        for unit in list(self.coefficients[first]):
            for times in (sign << k for k in range(self._reach + 1) for sign in (1, -1)):
                parts = (first, times * one.factor), (second, times * another.factor)
                if all(_shortens(self.coefficients[n].get(unit, 0), part) for n, part in parts):
                    for node, part in parts:
                        self._change(node, unit, -part)
                    uses[unit] = uses.get(unit, 0) + times * total.sign
        self.append(total.node, uses)

    def _change(self, node: int, unit: int, by: int) -> None:
        if coefficient := self.coefficients[node].pop(unit, 0) + by:
            self.coefficients[node][unit] = coefficient
        self._available[unit, node] = _available(coefficient), _available(-coefficient)


@compiled()
def _best_partner(
    available: Integers, spans: Integers, units: Integers, first: int, reach: int
) -> tuple[float, int, int, int]:
    uses = np.zeros((len(spans), 2 * reach + 1, 2), np.int32)
    for unit in units:
        plus, minus = available[unit, first, 0], available[unit, first, 1]
        for second in range(len(spans)):
            up, down = available[unit, second, 0], available[unit, second, 1]
            if up | down and second != first:
                for place in range(2 * reach + 1):
                    raised, lowered = plus << place >> reach, minus << place >> reach
                    uses[second, place, 0] += (raised & up | lowered & down) != 0
                    uses[second, place, 1] += (raised & down | lowered & up) != 0
    best = 0.0, 0, 0, 0
    for second in range(len(spans)):
        for place in range(2 * reach + 1):
            for opposed in range(2):
                if uses[second, place, opposed] > 1:
                    shift = place - reach
                    overlap = min(spans[first], spans[second] + shift) - max(shift, 0)
                    saving = (uses[second, place, opposed] - 1) * (overlap + _OVERHEAD)
                    if saving > best[0]:
                        best = saving, second, shift, 1 - 2 * opposed
    return best


def _length(value: int) -> int:
    """The fewest digits of ±2^k that add up to ``value``."""
    return (abs(value) ^ 3 * abs(value)).bit_count()


def _shortens(value: int, digit: int) -> bool:
    return _length(value - digit) < _length(value)


@cache
def _available(value: int) -> int:
    """Bit k is set if +2^k is a digit of some shortest form of ``value``."""
    return sum(1 << k for k in range(value.bit_length() + 1) if _shortens(value, 1 << k))


def _digits(value: int) -> Iterator[tuple[int, int]]:
    """The shifts and signs of one shortest form, with the lowest top digit."""
    while value:
        shift = trailing_zeros(value)
        sign = 1 if value > 0 else -1
        sign = sign if _shortens(value, sign << shift) else -sign
        yield shift, sign
        value -= sign << shift
