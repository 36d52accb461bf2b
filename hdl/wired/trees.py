"""A constant matrix as a graph of tables and adders."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hopfab.golden.fixed import Integers
from hopfab.hdl.wired.sharing import share
from hopfab.hdl.wired.sums import (
    Adder,
    Graph,
    Node,
    Term,
    adder_luts,
    ordered,
    trailing_zeros,
    width,
)

LUT_INPUTS = 4

_BLOCK = 128  # inputs and units among which sums are shared, so that time grows as the matrix does
_CHOICE = 12  # of the next smallest terms, for the smallest to be added to


@dataclass(frozen=True, eq=False)
class Trees:
    """The product of a matrix with its inputs.

    Attributes:
        inputs, nodes: As in `Graph`.
        roots: Each row's sum, but for the node's offset; or None, if its weights are all 0.
    """

    inputs: list[Node]
    nodes: list[Node]
    roots: list[Term | None]

    @classmethod
    def of(cls, weights: Integers, ranges: Sequence[range]) -> Self:
        """One-bit inputs go through tables, and wider ones through shared sums."""
        graph = Graph(ranges)
        narrow = np.array([each == range(2) for each in ranges])
        terms = [_tables(graph, row) for row in (weights * narrow).tolist()]
        wide = np.flatnonzero(~narrow)
        for top in range(0, len(weights), _BLOCK):
            for left in range(0, len(wide), _BLOCK):
                columns = wide[left : left + _BLOCK]
                inputs = [graph.inputs[column] for column in columns]
                shared = share(graph, inputs, weights[top : top + _BLOCK, columns])
                for unit, some in enumerate(shared, top):
                    terms[unit] += some
        roots = [_tree(graph, some) for some in terms]
        return cls(graph.inputs, list(graph.nodes.values()), roots)

    @property
    def depth(self) -> int:
        return max((root.node.depth for root in self.roots if root), default=0)

    @property
    def luts(self) -> int:
        """As foreseen without synthesis."""
        return sum(
            adder_luts(max(node.shape.width - node.other.shift, 0))
            if isinstance(node, Adder)
            else node.shape.width
            for node in self.nodes
        )

    @property
    def ffs(self) -> int:
        """Likewise, with a register after each node and for each clock that it must wait."""
        needed = {root.node: self.depth for root in self.roots if root}
        for node in self.nodes:
            for read in (node.base, node.other.node) if isinstance(node, Adder) else ():
                needed[read] = max(needed.get(read, 0), node.depth - 1)
        return sum(
            node.shape.width * (until - max(node.depth - 1, 0)) for node, until in needed.items()
        )


def _tables(graph: Graph, row: list[int]) -> list[Term]:
    """Weights that are alike share a table, since it then has the fewest bits."""
    used = [(index, weight) for index, weight in enumerate(row) if weight]
    used.sort(key=lambda pair: (trailing_zeros(pair[1]), abs(pair[1])))
    starts = range(0, len(used), LUT_INPUTS)
    return [graph.table(dict(used[start : start + LUT_INPUTS])) for start in starts]


def _tree(graph: Graph, terms: list[Term]) -> Term | None:
    """Adds the smallest terms first, as Huffman would, each to the one that suits it best."""
    terms = sorted(terms, key=_span)
    while len(terms) > 1:
        smallest = terms.pop(0)
        partner = min(terms[:_CHOICE], key=lambda other: _waste(smallest, other))
        terms.remove(partner)
        bisect.insort(terms, graph.add(smallest, partner), key=_span)
    return terms[0] if terms else None


def _span(term: Term) -> int:
    return term.span


def _waste(one: Term, another: Term) -> float:
    """The LUTs of their adder, less the bits that it does away with."""
    (base, *_), other = ordered(one, another)
    ends = other.factor * other.node.low, other.factor * other.node.high
    bits = width(base.low + min(ends), base.high + max(ends))
    removed = base.shape.width + other.node.shape.width - bits
    waiting = abs(base.depth - other.node.depth)  # clocks, for which one must be kept in flip-flops
    return adder_luts(bits - other.shift) - removed + waiting / 4
