"""The stochastic core, put together."""

from typing import Any

from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring

from hopfab.golden.network import StochasticNetwork
from hopfab.golden.outcome import Status
from hopfab.hdl.arithmetic import delayed
from hopfab.hdl.axi import WORD, core_signature
from hopfab.hdl.binary.store import Store
from hopfab.hdl.framer import take_probe
from hopfab.hdl.plan import Region
from hopfab.hdl.shell import Shell
from hopfab.hdl.stochastic.cooling import Cooling
from hopfab.hdl.stochastic.noise import Noise
from hopfab.hdl.stochastic.plan import StochasticPlan
from hopfab.hdl.stochastic.record import Record
from hopfab.hdl.stochastic.ring import Ring


class StochasticCore(wiring.Component):
    """An Ising machine that powers up holding ``network``, and runs as the golden model does.

    It works on one probe at a time, and both streams may stall at any beat.

    Members
    -------
    probes : In(stream of ProbeBeat)
        The state to start from.
    results : Out(stream of ResultBeat)
        The lowest state or the last, and then a `Trailer` with the count of flips.
    bus : In(AXI4-Lite)
        Registers, biases, schedule and weights.
    """

    def __init__(self, network: StochasticNetwork) -> None:
        self.network, self.plan = network, StochasticPlan.holding(network)
        super().__init__(core_signature(self.plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan
        m.submodules.shell = shell = Shell(plan)
        m.submodules.store = store = Store(plan, self.network)
        m.submodules.cooling = cooling = Cooling(plan, self.network)
        m.submodules.noise = noise = Noise(plan)
        frame, ring, record = shell.frame, Ring(plan), Record(plan)

        # The ring waits for the first noise.
        waiting = [Signal(name=f"waiting_{age}", init=1) for age in range(noise.LATENCY + 1)]
        for flag, earlier in zip(waiting, [frame.arrived != plan.beats, *waiting], strict=False):
            m.d.sync += flag.eq(earlier | ~frame.recalling)
        m.submodules.ring = ResetInserter(waiting[-1])(ring)
        m.submodules.record = ResetInserter(waiting[-1])(record)
        wiring.connect(m, wiring.flipped(self), shell.ports)
        wiring.connect(m, ring.fetch, store.fetch)
        self._route(m, shell.memory, store.access, cooling.access)

        result = Signal(plan.units, reset_less=True)
        with m.If(record.keep):
            m.d.sync += result.eq(ring.state)
        take_probe(m, frame, result)

        ends = Signal()
        _, ended = delayed(m, cooling.done, 1, name="done")
        m.d.comb += [
            noise.run.eq(~waiting[0]),
            noise.seed.eq(shell.seed),
            noise.temperature.eq(cooling.temperature),
            ring.probe.eq(result),
            ring.held.eq(shell.held),
            ring.noise.eq(noise.values),
            cooling.run.eq(~waiting[-1]),
            cooling.limit.eq(shell.limit.steps),
            cooling.swept.eq(ring.turn.leads & ring.turn.ends),
            record.best.eq(cooling.best),
            record.done.eq(cooling.done),
            record.turn.eq(ring.turn),
            record.field.eq(ring.field),
            ends.eq(cooling.done & ~ended),
            shell.steps.eq(cooling.steps),
            shell.ready.eq(1),
            # The turn before the last may yet prove to be the best.
            frame.recalled.eq(delayed(m, ends, record.LATENCY - 2, name="ends")[-1]),
            frame.word.eq(result.word_select(frame.index, WORD)),
            frame.trailer.count.eq(record.flips),
            frame.trailer.status.eq(Status.LIMIT),
        ]
        return m

    def _route(self, m: Module, access: Any, store: Any, cooling: Any) -> None:
        """Sends an access to the schedule or the store. Its address came a clock before it."""
        address, units = access.address, self.plan.units
        scheduled = Signal(reset_less=True)
        m.d.sync += [
            scheduled.eq((address.region == Region.LIST) & (address.offset >= units)),
            cooling.address.eq(address.offset - units),
        ]
        for target, chosen in (store, ~scheduled), (cooling, scheduled):
            m.d.comb += [
                target.valid.eq(access.valid & chosen),
                target.write.eq(access.write),
                target.wdata.eq(access.wdata),
            ]
        m.d.comb += [
            store.address.eq(address),
            access.ready.eq(store.ready | cooling.ready),
            access.rdata.eq(Mux(scheduled, cooling.rdata, store.rdata)),
        ]
