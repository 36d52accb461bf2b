"""One layer of units, with its weights in the wiring."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from amaranth import Cat, Const, Module, Shape, Signal, Value
from numpy.typing import ArrayLike

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.hdl.arithmetic import pieces, registered, widened
from hopfab.hdl.wired.bare import Pipeline
from hopfab.hdl.wired.sums import Adder, Node, Term
from hopfab.hdl.wired.trees import Trees

_MOST_WEIGHT, _MOST_BIAS = 2**20 - 1, 2**48


class DelayLine:
    """Item ``k`` is a signal as it was ``k`` clocks ago. Registers are made as they are needed."""

    def __init__(self, m: Module, signal: Signal) -> None:
        self._m, self._taps = m, [signal]

    def __getitem__(self, age: int) -> Signal:
        taps = self._taps
        while len(taps) <= age:
            taps.append(registered(self._m, taps[-1], name=f"{taps[0].name}_{len(taps)}"))
        return taps[age]


class WiredLayer(Pipeline):
    """Works out ``weights @ inputs + bias``, or only whether that is at least zero.

    It needs neither a reset nor an enable. Unit ``i`` stays within ``output_ranges[i]``.

    Parameters
    ----------
    weights, bias : whole numbers
        Row ``i`` feeds unit ``i``.
    ranges : range, or one for each input
        The values that the inputs take. For any others the outputs mean nothing.
    threshold : bool
        Whether a unit's output is one bit, set if its sum is at least zero, or the sum itself.
    pipelined : bool
        Whether a register follows each table and adder. If not, ``latency`` is 0.
    """

    def __init__(
        self,
        weights: ArrayLike,
        bias: ArrayLike = 0,
        *,
        ranges: range | Sequence[range] = range(2),
        threshold: bool = True,
        pipelined: bool = True,
    ) -> None:
        weights = _whole(weights, _MOST_WEIGHT, "weights")
        if weights.ndim != 2 or not weights.size:
            raise InputError(f"The weights are a row for each unit, not the shape {weights.shape}")
        units, inputs = weights.shape
        ranges = [ranges] * inputs if isinstance(ranges, range) else ranges
        if np.shape(bias) not in ((), (units,)) or len(ranges) != inputs or not all(ranges):
            raise InputError(f"These weights take {units} biases and {inputs} ranges, none empty")

        self.trees = trees = Trees.of(weights, ranges)
        self._threshold, self._pipelined = threshold, pipelined
        biases = np.broadcast_to(_whole(bias, _MOST_BIAS, "biases"), units).tolist()
        self._constants = [
            bias - (root.factor * root.node.offset if root else 0)
            for root, bias in zip(trees.roots, biases, strict=True)
        ]
        outputs = [
            range(2) if threshold else _range(root, constant)
            for root, constant in zip(trees.roots, self._constants, strict=True)
        ]
        self.luts, self.ffs = trees.luts, trees.ffs * pipelined
        super().__init__(list(ranges), outputs, latency=(trees.depth + 1) * pipelined)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        domain = "sync" if self._pipelined else "comb"
        lines: dict[Node, DelayLine] = {}

        def stage(value: Value, shape: Shape, name: str) -> Signal:
            signal = Signal(shape, name=name, reset_less=True)
            m.d[domain] += signal.eq(value)
            return signal

        def at(node: Node, depth: int) -> Value:
            return lines[node][(depth - node.depth) * self._pipelined]

        slots = pieces(self.inputs, self.input_shape.width)
        for index, (node, slot) in enumerate(zip(self.trees.inputs, slots, strict=True)):
            lines[node] = DelayLine(m, Signal(node.shape, name=f"input{index}"))
            m.d.comb += lines[node][0].eq(slot)
        for index, node in enumerate(self.trees.nodes):
            if isinstance(node, Adder):
                base, other = at(node.base, node.depth - 1), at(node.other.node, node.depth - 1)
                value = _added(base, other, node)
            else:
                value = _looked_up([at(self.trees.inputs[i], 0) for i in node.weights], node)
            lines[node] = DelayLine(m, stage(value, node.shape, f"sum{index}"))

        outputs = []
        for unit, root in enumerate(self.trees.roots):
            constant = self._constants[unit]
            if root is None:
                value = Const(constant >= 0 if self._threshold else constant)
            else:
                finish = _decided if self._threshold else _biased
                value = finish(at(root.node, self.trees.depth), root, constant)
            outputs.append(stage(value, self.output_shape, f"unit{unit}"))
        m.d.comb += self.outputs.eq(Cat(outputs))
        return m


def _whole(values: ArrayLike, most: int, name: str) -> Integers:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or not np.all((array % 1 == 0) & (abs(array) <= most)):
        raise InputError(f"The {name} must be whole numbers within ±{most:,}")
    return array.astype(np.int64)


def _range(root: Term | None, constant: int) -> range:
    ends = (root.factor * root.node.low, root.factor * root.node.high) if root else (0,)
    return range(min(ends) + constant, max(ends) + constant + 1)


def _added(base: Value, other: Value, node: Adder) -> Value:
    bits, shift = node.shape.width, node.other.shift
    base, other = widened(base, max(bits, shift)), widened(other, max(bits - shift, 0))
    return Cat(base[:shift], base[shift:] + other if node.other.sign > 0 else base[shift:] - other)


def _looked_up(bits: list[Value], table: Node) -> Value:
    entries = [table.offset]
    for weight in table.weights.values():
        entries += [entry + weight for entry in entries]
    address = Cat(bits)
    columns = (
        sum((entry >> bit & 1) << row for row, entry in enumerate(entries))
        for bit in range(table.shape.width)
    )
    return Cat(Const(column, len(entries)).bit_select(address, 1) for column in columns)


def _biased(value: Value, root: Term, constant: int) -> Value:
    value = value.shift_left(root.shift)
    return constant - value if root.sign < 0 else value + constant if constant else value


def _decided(value: Value, root: Term, constant: int) -> Value:
    if root.sign > 0:
        return at_least(value, -(constant >> root.shift))
    return ~at_least(value, (constant >> root.shift) + 1)


def at_least(value: Value, bound: int) -> Value:
    """``value >= bound`` as gates, which take a third of the LUTs that a carry chain does."""
    if value.shape().signed:
        value, bound = Cat(value[:-1], ~value[-1]), bound + (1 << len(value) - 1)
    if not 0 < bound < 1 << len(value):
        return Const(bound <= 0)
    result = Const(1)
    for place, bit in enumerate(value):
        result = bit & result if bound >> place & 1 else bit | result
    return result
