"""The graded core for a layered network, which takes its inputs alone and gives its outputs."""

import zlib
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

from amaranth import Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import memory, wiring

from hopfab.golden.layered.fixed import FixedLayers
from hopfab.hdl.axi import core_signature
from hopfab.hdl.graded.core import GradedCore
from hopfab.hdl.graded.plan import GradedPlan


@dataclass(frozen=True, kw_only=True)
class LayeredPlan(GradedPlan):
    """Its ``inputs`` are those of the network, and then the context units.

    Attributes:
        code_shape: That of an input's code.
        code_shift: An input unit's output is its code times 2^this.
        carried: For each context unit, the unit whose output of the row before it holds.
        points: For each output, the bits below its point. The outputs are the last units.
    """

    code_shape: Shape
    code_shift: int
    carried: tuple[int, ...]
    points: tuple[int, ...]

    @classmethod
    def holding(cls, fixed: FixedLayers, *, lanes: int | None = None) -> Self:
        scaling = fixed.network.scaling
        return cls.of(
            fixed.array,
            lanes=lanes,
            code_shape=Shape(scaling.bits, scaling.signed),
            code_shift=fixed.code_shift,
            carried=tuple(fixed.carried.tolist()),
            points=tuple(fixed.fractions[-fixed.network.outputs :].tolist()),
        )

    def __str__(self) -> str:
        shift = self.formats.step_shift
        return (
            f"{self.codes} inputs and {self.units - self.inputs} graded units"
            f"{', recurrent' * bool(self.carried)}, {self.bits}-bit weights, "
            f"{f'a cascade with k = 1/{2**shift}' if shift else 'one pass'}, {self.lanes} lanes"
        )

    @property
    def codes(self) -> int:
        """In a row."""
        return self.inputs - len(self.carried)

    @property
    def probe_beats(self) -> int:
        return self.codes + bool(self.carried)

    @property
    def beats(self) -> int:
        return len(self.points)

    @property
    def beat_shift(self) -> int:
        return 0

    @property
    def mask_beats(self) -> int:
        return 0

    @cached_property
    def inner(self) -> GradedPlan:
        """That of the array within, whose digest of what cannot be loaded covers the rest too."""
        shared = {field.name: getattr(self, field.name) for field in fields(GradedPlan)}
        return replace(GradedPlan(**shared), curves=zlib.crc32(repr(self).encode()))

    @cached_property
    def layout(self) -> int:
        return self.inner.layout


class LayeredCore(wiring.Component):
    """A `GradedCore` that runs a layered network. No unit can be held, so ``tuser`` is ignored.

    It completes each row to a state of the array, and passes on only the outputs of the result.

    Parameters
    ----------
    fixed : FixedLayers
        What it powers up holding.
    lanes : int, optional
        The most multipliers to use.

    Members
    -------
    probes : In(stream of ProbeBeat)
        One beat for each input, with its code in the lowest bits. For a recurrent network one more
        follows: 0 if this row starts a sequence, or 1 to go on from the state of the row before.
    results : Out(stream of ResultBeat)
        One signed beat for each output, and then a `Trailer` with the count of steps.
    bus : In(AXI4-Lite)
    """

    def __init__(self, fixed: FixedLayers, *, lanes: int | None = None) -> None:
        self._fixed, self.plan = fixed, LayeredPlan.holding(fixed, lanes=lanes)
        super().__init__(core_signature(self.plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan
        m.submodules.array = array = GradedCore(self._fixed.array, plan=plan.inner)
        wiring.connect(m, wiring.flipped(self.bus), array.bus)

        # What each unit starts from: its output at rest, or for a context unit the one it carries.
        m.submodules.starts = starts = memory.Memory(
            shape=signed(plan.output_bits),
            depth=plan.units,
            init=self._fixed.rest.tolist(),
            attrs={"no_rw_check": 1},
        )
        self._complete(m, array.probes, starts.read_port())
        unit, output = self._select(m, array.results)
        if plan.carried:
            write = starts.write_port()
            m.d.comb += write.data.eq(output)
            for context, source in enumerate(plan.carried, plan.codes):
                with m.If(unit == source):
                    m.d.comb += [write.addr.eq(context), write.en.eq(1)]
        return m

    def _complete(self, m: Module, state: Any, start: Any) -> None:
        """Sends a row's codes on as a ``state`` of the array, and then the others' ``start``."""
        plan, row = self.plan, self.probes
        unit = Signal(range(plan.units))
        goes_on, last = Signal(name="goes_on"), Signal(name="last")
        code = Signal(plan.code_shape)
        output = Signal(signed(plan.output_bits))
        m.d.comb += [
            code.eq(row.p.data),
            state.p.data.eq(output.shift_left(plan.inner.beat_shift)),
            state.p.last.eq(last),
            start.addr.eq(unit + (state.valid & state.ready)),
        ]
        with m.If(state.valid & state.ready):
            m.d.sync += unit.eq(Mux(last, 0, unit + 1))

        with m.FSM():
            with m.State("Codes"):
                final = unit == plan.codes - 1
                m.d.comb += [
                    state.valid.eq(row.valid),
                    row.ready.eq(state.ready),
                    output.eq(code.shift_left(plan.code_shift)),
                    last.eq(row.p.last & (unit != plan.probe_beats - 1)),  # cut short
                ]
                with m.If(row.valid & row.ready & final & ~last):
                    m.next = "Flag" if plan.carried else "Starts"

            if plan.carried:
                with m.State("Flag"):
                    m.d.comb += row.ready.eq(1)
                    m.d.sync += goes_on.eq(row.p.data[0])
                    with m.If(row.valid):
                        m.next = "Starts"

            with m.State("Starts"):
                m.d.comb += [
                    state.valid.eq(1),
                    output.eq(Mux(goes_on | (unit >= plan.inputs), start.data, 0)),
                    last.eq(unit == plan.units - 1),
                ]
                with m.If(state.ready & last):
                    m.next = "Codes"

    def _select(self, m: Module, state: Any) -> tuple[Value, Value]:
        """Passes on the end of a ``state``. Gives each unit in turn, and its output."""
        plan, result = self.plan, self.results
        unit = Signal(range(plan.units + 1))
        output = state.p.data[plan.inner.beat_shift :].as_signed()
        wanted = state.p.last | (unit >= plan.units - plan.beats)
        m.d.comb += [
            result.valid.eq(state.valid & wanted),
            result.p.data.eq(Mux(state.p.last, state.p.data, output)),
            result.p.last.eq(state.p.last),
            state.ready.eq(result.ready | ~wanted),
        ]
        with m.If(state.valid & state.ready):
            m.d.sync += unit.eq(Mux(state.p.last, 0, unit + 1))
        return unit, output
