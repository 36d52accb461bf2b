"""All of a core that is the same whatever its array: the streams, the bus and the registers."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.outcome import Status
from hopfab.hdl.axi import LiteBridge, access_signature, core_signature
from hopfab.hdl.framer import Framer, frame_signature, held_units
from hopfab.hdl.plan import Plan, Region
from hopfab.hdl.registers import DROPPED, LIMIT, MAGIC, MODE, SEED, STEPS, RegisterFile


class Shell(wiring.Component):
    """Stands between a core's ports and its array.

    Reading a register never waits. Any other transfer waits for the recall under way, and goes
    before the next probe.

    Members
    -------
    ports : the core's own
    frame : Out(frame)
        The probe and its result, word by word.
    held : Out(units)
        The units that this probe holds.
    memory : Out(access)
        To the list and the grid, at addresses that exist.
    mode, limit : Out(those registers)
    steps : In(that register)
        Read in the clock after ``frame.recalled``.
    ready : In(1)
        The array can take a probe.
    dropped : In(1)
        A pulse for that counter, if the plan has it.
    seed : Out(that register)
        Likewise.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        super().__init__(
            {
                "ports": Out(core_signature(plan.address_width)),
                "frame": Out(frame_signature(plan.beats)),
                "held": Out(plan.units),
                "memory": Out(access_signature(plan.address)),
                "mode": Out(MODE.layout),
                "limit": Out(LIMIT.layout),
                "steps": In(STEPS.layout),
                "ready": In(1),
                "dropped": In(1),
            }
            | ({"seed": Out(SEED.layout)} if SEED in plan.registers else {})
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, frame = self._plan, self.frame
        m.submodules.framer = framer = Framer(
            words=plan.beats, mask_words=plan.mask_beats, learn=plan.learn
        )
        m.submodules.bridge = bridge = LiteBridge(address_width=plan.address_width)
        m.submodules.registers = registers = RegisterFile(
            plan.registers, address_width=plan.address["offset"].width
        )
        wiring.connect(m, wiring.flipped(self.ports.probes), framer.probes)
        wiring.connect(m, wiring.flipped(self.ports.results), framer.results)
        wiring.connect(m, wiring.flipped(self.ports.bus), bridge.bus)
        wiring.connect(m, wiring.flipped(frame), framer.frame)

        held = held_units(m, framer, plan.units)
        finished = Signal()
        m.d.sync += finished.eq(frame.recalled)
        with m.If(finished):
            m.d.sync += registers.steps.eq(self.steps)
        m.d.comb += [
            self.held.eq(held),
            self.limit.eq(registers.limit),
            registers.id.eq(MAGIC),
            registers.shape.eq(plan.shape),
            registers.layout.eq(plan.layout),
            registers.recalls.eq(finished),
            registers.unsettled.eq(finished & (frame.trailer.status != Status.SETTLED)),
            framer.open.eq(self.ready & ~bridge.access.valid),
        ]
        if MODE in plan.registers:
            m.d.comb += self.mode.eq(registers.mode)
        if DROPPED in plan.registers:
            m.d.comb += registers.dropped.eq(self.dropped)
        if SEED in plan.registers:
            m.d.comb += [registers.seed.eq(finished), self.seed.eq(registers.counts[SEED])]
        self._route(m, bridge, registers, busy=framer.busy | finished)
        return m

    def _route(self, m: Module, bridge: LiteBridge, registers: RegisterFile, busy: Any) -> None:
        plan, access, memory = self._plan, bridge.access, self.memory
        address = plan.address(access.address)
        rows, words = plan.grid
        split = plan.grid_address["row"].offset
        with m.Switch(address.region):
            with m.Case(Region.REGISTERS):
                m.d.comb += bridge.allowed.eq(registers.allowed)
            if plan.loadable:
                with m.Case(Region.LIST):
                    m.d.comb += bridge.allowed.eq(address.offset < plan.entries)
                with m.Case(Region.GRID):
                    within = (address.offset[split:] < rows) & (address.offset[:split] < words)
                    m.d.comb += bridge.allowed.eq(within)

        waiting, to_registers = access.valid & ~access.ready, address.region == Region.REGISTERS
        m.d.sync += [
            registers.access.valid.eq(waiting & to_registers & ~(busy & access.write)),
            memory.valid.eq(waiting & ~to_registers & ~busy),
        ]
        for target, place in (registers.access, address.offset), (memory, address):
            m.d.comb += [
                target.write.eq(access.write),
                target.address.eq(place),
                target.wdata.eq(access.wdata),
            ]
        m.d.comb += [
            access.ready.eq(registers.access.ready | memory.valid & memory.ready),
            access.rdata.eq(Mux(registers.access.valid, registers.access.rdata, memory.rdata)),
        ]
