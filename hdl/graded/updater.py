"""From a unit's field to its new potential and output. One pipeline serves all units in turn."""

from typing import Any

import numpy as np
from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.graded.fixed_point import FixedPoint
from hopfab.hdl.arithmetic import delayed, extended, registered
from hopfab.hdl.bank import FETCH_LATENCY
from hopfab.hdl.graded.outputs import write_signature
from hopfab.hdl.graded.plan import GradedPlan


class Updater(wiring.Component):
    """Keeps the potentials. Takes the units of a pass one a clock, and gives their new outputs.

    Members
    -------
    probe : In(write)
        Sets a unit's potential to the one that gives this output.
    rewind : In(1)
        The next pass is a step's first.
    closes : In(1)
        A pass's units are to be taken, from the next clock on.
    unit : Out(range(units))
        The one that is taken.
    bias : In(signed(bias_bits))
        Its bias, ``FETCH_LATENCY`` clocks later.
    field : In(signed(field_bits))
        Its T v, ``FIELD_AGE`` clocks after ``unit``.
    update : Out(write)
        Its output, ``LATENCY`` clocks after ``unit``.
    moved : Out(1)
        With that: it was not at rest.
    """

    FIELD_AGE = FETCH_LATENCY + 1
    LATENCY = FIELD_AGE + 7

    def __init__(self, plan: GradedPlan, array: FixedPoint) -> None:
        self._plan, self._array = plan, array
        super().__init__(
            {
                "probe": In(write_signature(plan)),
                "rewind": In(1),
                "closes": In(1),
                "unit": Out(range(plan.units)),
                "bias": In(signed(plan.bias_bits)),
                "field": In(signed(plan.field_bits)),
                "update": Out(write_signature(plan)),
                "moved": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, formats = self._plan, self._plan.formats
        valid = delayed(m, self._count_off(m), self.LATENCY, name="valid")
        unit = delayed(m, self.unit, self.LATENCY, name="unit", reset_less=True)

        m.submodules.potentials = potentials = memory.Memory(
            shape=signed(plan.potential_bits), depth=plan.units, init=[], attrs={"no_rw_check": 1}
        )
        read, write = potentials.read_port(), potentials.write_port()
        m.d.comb += read.addr.eq(unit[FETCH_LATENCY - 2])
        _, old, _, still_old = delayed(m, read.data, 3, name="potential", reset_less=True)

        # The half step goes into the bits below the bias, which are otherwise zero.
        bias = self.bias.shift_left(formats.step_shift) | formats.half_step
        error = registered(m, self.field + registered(m, bias - old, name="drive"), name="error")
        new = (still_old + (error >> formats.step_shift))[: plan.potential_bits].as_signed()
        new = registered(m, new, name="new")
        moved = registered(m, ~_fits(error, formats.rest_shift + 1), name="moved")
        age = self.FIELD_AGE + 2

        starting, start_unit, start_potential = self._start(m)
        m.d.comb += [
            write.en.eq(starting | valid[age]),
            write.addr.eq(Mux(starting, start_unit, unit[age])),
            write.data.eq(Mux(starting, start_potential.shift_left(formats.step_shift), new)),
            self.update.output.eq(self._curve(m, new, unit[age])),
            self.update.valid.eq(valid[-1]),
            self.update.unit.eq(unit[-1]),
            self.moved.eq(delayed(m, moved, self.LATENCY - age, name="moved", reset_less=True)[-1]),
        ]
        return m

    def _count_off(self, m: Module) -> Signal:
        """Steps ``unit`` through each pass. Gives a signal that is high while it does."""
        plan, unit = self._plan, self.unit
        valid, left = Signal(), Signal(range(plan.lanes))
        last = unit == plan.units - 1
        with m.If(valid):
            m.d.sync += [unit.eq(Mux(last, plan.inputs, unit + 1)), left.eq(left - 1)]
            m.d.sync += valid.eq(~last & (left != 0))
        with m.If(self.closes):
            m.d.sync += [valid.eq(1), left.eq(plan.lanes - 1)]
        with m.If(self.rewind):
            m.d.sync += unit.eq(plan.inputs)
        return valid

    def _start(self, m: Module) -> tuple[Value, Value, Value]:
        """The table of starts. Gives whether, where and what to write, two clocks later."""
        array = self._array
        m.submodules.starts = table = memory.Memory(
            shape=signed(self._plan.bias_bits),
            depth=array.starts.size,
            init=array.starts.ravel().tolist(),
        )
        read = table.read_port()
        if array.starts.ndim == 1:
            m.d.comb += read.addr.eq(self.probe.unit)
        else:
            place = _from_lowest(self.probe.output[-array.start_bits :])
            m.d.comb += read.addr.eq(Cat(place, self._block(self.probe.unit)))
        return (
            delayed(m, self.probe.valid, 2, name="start")[-1],
            delayed(m, self.probe.unit, 2, name="start_unit", reset_less=True)[-1],
            registered(m, read.data, name="start_potential"),
        )

    def _curve(self, m: Module, potential: Value, unit: Value) -> Value:
        """g, five clocks later: find the segment, look it up, wait for it, multiply, add."""
        array, formats = self._array, self._plan.formats
        blend, place_bits = formats.blend_bits, array.table_bits + formats.blend_bits
        layout = data.StructLayout({"low": signed(self._plan.output_bits), "rise": blend})
        split = layout["rise"].offset
        segments = array.curves[..., :-1] % 2**split | np.diff(array.curves) << split
        m.submodules.curves = tables = memory.Memory(
            shape=layout.size, depth=segments.size, init=segments.ravel().tolist()
        )
        read = tables.read_port()

        # Beyond the coarsest table, g is saturated. Within a finer one, that has the last word.
        count = len(formats.segment_shifts)
        place = Signal(place_bits, reset_less=True)
        table = Signal(range(count * len(array.blocks)), reset_less=True)
        first = self._block(unit, each=count)
        m.d.sync += [place.eq((~potential[-1]).replicate(place_bits)), table.eq(first + count - 1)]
        for index, shift in reversed(list(enumerate(formats.segment_shifts))):
            scaled = potential.shift_right(formats.unseen_bits).shift_right(shift - blend)
            with m.If(_fits(scaled, place_bits)):
                m.d.sync += place.eq(_from_lowest(extended(scaled, place_bits)))
                m.d.sync += table.eq(first + index)
        m.d.comb += read.addr.eq(Cat(place[blend:], table))

        segment = layout(registered(m, read.data, name="segment"))
        along = delayed(m, place[:blend], 2, name="along", reset_less=True)[-1]
        climb = registered(m, segment.rise * along, name="climb")
        return registered(m, registered(m, segment.low, name="low") + climb[blend:], name="curve")

    def _block(self, unit: Value, *, each: int = 1) -> Value:
        """The number of a unit's block, times ``each``."""
        block = Value.cast(0)
        ends = self._array.inputs + np.cumsum(self._array.blocks[:-1], dtype=int)
        for index, end in enumerate(ends.tolist(), 1):
            block = Mux(unit >= end, index * each, block)
        return block


def _fits(value: Value, bits: int) -> Value:
    """Whether a signed value needs no more than ``bits`` bits."""
    top = extended(value, max(len(value), bits))[bits - 1 :]
    return top.all() | ~top.any()


def _from_lowest(value: Value) -> Value:
    """A signed value's place among all of its width, counted from the lowest."""
    return Cat(value[:-1], ~value[-1])
