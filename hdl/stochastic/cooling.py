"""The schedule, and where in it a run stands."""

from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.network import StochasticNetwork
from hopfab.golden.network.stochastic import STAGES
from hopfab.hdl.arithmetic import delayed, registered
from hopfab.hdl.axi import access_signature
from hopfab.hdl.stochastic.plan import StochasticPlan


class Cooling(wiring.Component):
    """Counts sweeps, and spreads the stages of the schedule evenly over ``limit`` of them.

    Members
    -------
    run : In(1)
        While low, it goes back to the start.
    limit : In(16)
    swept : In(1)
        A sweep has ended. There are at least four clocks between two.
    done : Out(1)
        From the clock after the last has.
    steps : Out(16)
    temperature : Out(temperature_bits)
        It follows ``swept`` by three clocks.
    best : Out(1)
        The word after the temperatures.
    access : In(access)
        To those words, between runs. A temperature is saturated as it is written.
    """

    def __init__(self, plan: StochasticPlan, network: StochasticNetwork) -> None:
        self._network = network
        super().__init__(
            {
                "run": In(1),
                "limit": In(range(MAX_STEPS + 1)),
                "swept": In(1),
                "done": Out(1),
                "steps": Out(range(MAX_STEPS + 1), init=1),
                "temperature": Out(plan.temperature_bits),
                "best": Out(1),
                "access": In(access_signature(range(STAGES + 1))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._serve(m, self._count(m))
        return m

    def _count(self, m: Module) -> Signal:
        """The stage: ⌊sweeps * STAGES / limit⌋, by Bresenham's method, and at most one a sweep."""
        stage, remainder = Signal(range(STAGES)), Signal.like(self.limit)
        excess = Signal(signed(len(self.limit) + 2), reset_less=True)
        stride = registered(m, STAGES - self.limit, name="stride")
        last = registered(m, self.steps >= self.limit, name="last")
        m.d.sync += excess.eq(remainder + stride)
        with m.If(~self.run):
            m.d.sync += [stage.eq(0), remainder.eq(0), self.steps.eq(1), self.done.eq(0)]
        with m.Elif(self.swept & last):
            m.d.sync += self.done.eq(1)
        with m.Elif(self.swept):
            m.d.sync += [
                self.steps.eq(self.steps + 1),
                stage.eq(stage + ~excess[-1]),
                remainder.eq(Mux(excess[-1], remainder + STAGES, excess)),
            ]
        return stage

    def _serve(self, m: Module, stage: Signal) -> None:
        access, bits = self.access, len(self.temperature)
        m.submodules.schedule = schedule = memory.Memory(
            shape=bits, depth=STAGES, init=self._network.schedule.tolist()
        )
        read, write = schedule.read_port(), schedule.write_port()
        best = Signal(init=self._network.best, reset_less=True)  # it outlives a reset, as they do

        begins = Signal()
        _, touches, answers = delayed(m, begins, 2, name="access")
        writes, of_best = touches & access.write, access.address == STAGES
        with m.If(writes & of_best):
            m.d.sync += best.eq(access.wdata.any())
        m.d.comb += [
            begins.eq(access.valid & ~touches & ~answers),
            read.addr.eq(Mux(access.valid, access.address, stage)),
            write.addr.eq(access.address),
            write.data.eq(Mux(access.wdata[bits:].any(), -1, access.wdata)),
            write.en.eq(writes & ~of_best),
            access.ready.eq(answers),
            access.rdata.eq(Mux(of_best, best, self.temperature)),
            self.temperature.eq(registered(m, read.data, name="stage_temperature")),
            self.best.eq(best),
        ]
