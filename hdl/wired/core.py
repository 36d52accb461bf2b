"""The wired core of a binary network."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring

from hopfab.golden.outcome import Status
from hopfab.hdl.arithmetic import registered
from hopfab.hdl.axi import WORD, core_signature
from hopfab.hdl.framer import take_probe
from hopfab.hdl.shell import Shell
from hopfab.hdl.wired.layer import WiredLayer
from hopfab.hdl.wired.plan import WiredPlan


class MemoryCore(wiring.Component):
    """A memory's `sweep` behind the binary core's ports, with one synchronous step a clock.

    A step is judged in the clock after it, beside the sums for the next, so that judging does not
    lengthen the loop.
    """

    def __init__(self, sweep: WiredLayer, plan: WiredPlan) -> None:
        self._sweep, self.plan = sweep, plan
        super().__init__(core_signature(plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan
        m.submodules.shell = shell = Shell(plan)
        m.submodules.sweep = sweep = self._sweep
        wiring.connect(m, wiring.flipped(self), shell.ports)

        frame, steps = shell.frame, shell.steps.count
        state, flipped, before = (
            Signal(plan.units, name=name, reset_less=True)
            for name in ("state", "flipped", "before")
        )
        started, stepped, stepping = Signal(), Signal(), Signal()
        arrived = frame.arrived == plan.beats
        settled, cycle = ~flipped.any(), flipped == before  # a cycle flips the same units back
        m.d.comb += [
            sweep.inputs.eq(state),
            frame.recalled.eq(stepped & (settled | cycle | (steps >= shell.limit.steps))),
            stepping.eq(arrived & ~started | stepped & ~frame.recalled),
            frame.word.eq(state.word_select(frame.index, WORD)),
            shell.ready.eq(1),
        ]

        flipping = (sweep.outputs ^ state) & ~shell.held
        m.d.sync += [started.eq(arrived), stepped.eq(stepping), flipped.eq(flipping)]
        m.d.sync += before.eq(Mux(stepped, flipped, 0))
        with m.If(stepping):
            m.d.sync += [state.eq(state ^ flipping), steps.eq(steps + 1)]
        with m.If(stepped):
            status = Mux(settled, Status.SETTLED, Mux(cycle, Status.CYCLE, Status.LIMIT))
            m.d.sync += frame.trailer.status.eq(status)
        take_probe(m, frame, state)

        # The last step's flips are added while the state is being sent.
        m.submodules.ones = ones = WiredLayer([[1] * plan.units], threshold=False, pipelined=False)
        m.d.comb += ones.inputs.eq(flipped)
        flips = frame.trailer.count
        m.d.sync += flips.eq(flips + registered(m, Mux(stepped, ones.outputs, 0), name="flips"))
        with m.If(~arrived):
            m.d.sync += [steps.eq(0), flips.eq(0)]
        return m
