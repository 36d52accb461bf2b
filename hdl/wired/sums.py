"""The nodes of an adder graph. Each knows what it computes, and so its exact range."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from amaranth import Shape
from amaranth.utils import bits_for


@dataclass(frozen=True, eq=False)
class Node:
    """A weighted sum of the inputs, plus a constant.

    Attributes:
        weights: By input.
        low, high: The least and the most that it can be. Both are reached.
        depth: Tables and adders on the longest way to it, itself included.
    """

    weights: Mapping[int, int]
    offset: int
    low: int
    high: int
    depth: int

    @property
    def shape(self) -> Shape:
        return Shape(width(self.low, self.high), self.low < 0)


class Term(NamedTuple):
    """A node times ±2^``shift``, which takes no logic."""

    node: Node
    shift: int = 0
    sign: int = 1

    @property
    def factor(self) -> int:
        return self.sign << self.shift

    @property
    def span(self) -> int:
        return self.node.high - self.node.low << self.shift


@dataclass(frozen=True, eq=False)
class Table(Node):
    """A sum of so few one-bit inputs that each of its bits is one LUT."""


@dataclass(frozen=True, eq=False)
class Adder(Node):
    """``base + other``. The bits of ``base`` below the other's shift pass it by."""

    base: Node
    other: Term


class Graph:
    """Makes nodes, and never the same one twice.

    Attributes:
        inputs: Each takes the values of its range.
        nodes: The tables and adders, each after those that it reads.
    """

    def __init__(self, ranges: Sequence[range]) -> None:
        self.inputs = [Node({i: 1}, 0, each[0], each[-1], 0) for i, each in enumerate(ranges)]
        self.nodes: dict[object, Node] = {}

    def table(self, weights: Mapping[int, int]) -> Term:
        """These inputs' sum, raised so that it starts at 0."""
        shift = min(map(trailing_zeros, weights.values()))
        odd = {index: weight >> shift for index, weight in weights.items()}
        low, high = self._range(odd)
        table = Table(odd, -low, 0, high - low, 1)
        return Term(self.nodes.setdefault(frozenset(odd.items()), table), shift)

    def add(self, one: Term, another: Term) -> Term:
        """Their sum. Its sign is left to whatever reads it, since that subtracts for free."""
        base, other = ordered(one, another)
        key = base.node, other
        if key not in self.nodes:
            weights = dict(base.node.weights)
            for index, weight in other.node.weights.items():
                weights[index] = weights.get(index, 0) + other.factor * weight
            offset = base.node.offset + other.factor * other.node.offset
            low, high = self._range(weights)
            depth = max(base.node.depth, other.node.depth) + 1
            self.nodes[key] = Adder(weights, offset, low + offset, high + offset, depth, *key)
        return base._replace(node=self.nodes[key])

    def _range(self, weights: Mapping[int, int]) -> tuple[int, int]:
        ends = [(w * self.inputs[i].low, w * self.inputs[i].high) for i, w in weights.items()]
        return sum(map(min, ends)), sum(map(max, ends))


def ordered(one: Term, another: Term) -> tuple[Term, Term]:
    """The term of the lower shift, and the other as a multiple of that one's factor."""
    base, other = sorted((one, another), key=lambda term: (term.shift, -term.sign))
    return base, Term(other.node, other.shift - base.shift, other.sign * base.sign)


def width(low: int, high: int) -> int:
    """The bits that hold every value from ``low`` to ``high``."""
    return max(bits_for(low), bits_for(high, require_sign_bit=low < 0))


def adder_luts(bits: int) -> int:
    """A carry cell adds two bits, and takes two LUTs even for one."""
    return bits + bits % 2


def trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1
