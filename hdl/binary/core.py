"""The binary core, put together."""

from typing import Any

from amaranth import EnableInserter, Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring

from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Status
from hopfab.hdl.arithmetic import pieces
from hopfab.hdl.axi import WORD, LiteBridge, core_signature
from hopfab.hdl.binary.columns import Columns
from hopfab.hdl.binary.fields import Op
from hopfab.hdl.binary.image import Region
from hopfab.hdl.binary.learner import Learner
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.binary.store import Store
from hopfab.hdl.binary.sweeper import Sweeper
from hopfab.hdl.binary.tables import Tables
from hopfab.hdl.framer import Framer
from hopfab.hdl.registers import MAGIC, SHAPE, RegisterFile


class BinaryCore(wiring.Component):
    """A Hopfield memory that powers up holding ``network``, and recalls as the golden model does.

    It works on one probe at a time, and both streams may stall at any beat.

    Parameters
    ----------
    network : BinaryNetwork
    lanes : int, optional
        Weights added in a clock. Fewer make a smaller core; left out, it is the fastest.
    learn : bool
        Whether it learns the patterns that come with the ``learn`` flag.

    Members
    -------
    probes : In(stream of ProbeBeat)
        Unit ``i`` is bit ``i % 32`` of beat ``i // 32``, and 1 means +1.
    results : Out(stream of ResultBeat)
        The final state, and then a `Trailer`.
    bus : In(AXI4-Lite)
        Registers, biases and weights. Reading a register never waits; anything else waits for the
        recall under way, and goes before the next.
    """

    def __init__(
        self, network: BinaryNetwork, *, lanes: int | None = None, learn: bool = False
    ) -> None:
        self.network = network
        self.plan = Plan.of(network, lanes=lanes, learn=learn)
        super().__init__(core_signature(self.plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan

        m.submodules.framer = framer = Framer(
            words=plan.beats, mask_words=plan.beats, learn=plan.learn
        )
        m.submodules.store = store = Store(plan, self.network)
        m.submodules.engine = engine = Tables(plan, self.network) if plan.tables else Columns(plan)
        m.submodules.registers = registers = RegisterFile(
            address_width=plan.address["offset"].width
        )
        sweeper = Sweeper(plan, latency=engine.latency)
        m.submodules.sweeper = ResetInserter(~framer.recalling)(
            EnableInserter(engine.tick)(sweeper)
        )
        wiring.connect(m, wiring.flipped(self.probes), framer.probes)
        wiring.connect(m, wiring.flipped(self.results), framer.results)
        wiring.connect(m, engine.fetch, store.fetch)

        state, held = self._keep_units(m, framer, sweeper.landing, engine.tick)
        finishing = sweeper.finishing & engine.tick
        m.d.comb += [
            sweeper.arrived.eq(framer.arrived),
            sweeper.state.eq(state),
            sweeper.held.eq(held),
            sweeper.signs.eq(engine.signs),
            sweeper.synchronous.eq(registers.mode.synchronous),
            sweeper.limit.eq(registers.limit.steps),
            engine.running.eq(framer.recalling),
            engine.command.eq(sweeper.command),
            framer.recalled.eq(finishing),
            framer.word.eq(state.word_select(framer.index, WORD)),
            framer.trailer.flips.eq(sweeper.flips),
            framer.trailer.status.eq(sweeper.status),
        ]

        finished = Signal()
        m.d.sync += finished.eq(finishing)
        with m.If(finished):
            m.d.sync += registers.steps.count.eq(sweeper.steps)
        m.d.comb += [
            registers.id.magic.eq(MAGIC),
            registers.shape.eq(shape_word(plan)),
            registers.recalls.eq(finished),
            registers.unsettled.eq(finished & (sweeper.status != Status.SETTLED)),
        ]

        requested = self._serve_bus(m, registers, store, busy=framer.busy | finished)
        m.d.comb += framer.open.eq(engine.ready & ~requested)

        if plan.learn:
            m.submodules.learner = learner = Learner(plan)
            m.d.comb += [
                learner.pattern.eq(state),
                learner.learning.eq(framer.learning),
                framer.learned.eq(learner.done),
                learner.access.rdata.eq(store.access.rdata),
            ]
            with m.If(framer.learning):
                m.d.comb += _request(store.access, learner.access, learner.access.address)
                m.d.comb += [
                    store.access.valid.eq(learner.access.valid),
                    learner.access.ready.eq(store.access.ready),
                ]
        return m

    def _keep_units(self, m: Module, framer: Framer, landing: Any, tick: Any) -> tuple[Any, Any]:
        """The registers that hold each unit's value, and whether it is held."""
        state = Signal(self.plan.units, reset_less=True)
        held = Signal(self.plan.units, reset_less=True)
        beat = self.probes.p.data
        flip = tick & (landing.op == Op.FLIP)
        flipped_word, flipped_bit = landing.unit // WORD, 1 << landing.unit % WORD
        words = zip(pieces(state, WORD), pieces(held, WORD), strict=True)
        for index, (values, holds) in enumerate(words):
            with m.If(framer.in_state & (framer.index == index)):
                m.d.sync += values.eq(beat)
            with m.Elif(flip & (flipped_word == index)):
                m.d.sync += values.eq(values ^ flipped_bit)
            with m.If(framer.idle):
                m.d.sync += holds.eq(0)
            with m.Elif(framer.in_mask & (framer.index == index)):
                m.d.sync += holds.eq(beat)
        return state, held

    def _serve_bus(self, m: Module, registers: RegisterFile, store: Store, busy: Any) -> Any:
        """Routes the bus by region. Gives a signal that is high while a transfer has the core."""
        plan = self.plan
        m.submodules.bridge = bridge = LiteBridge(address_width=plan.address_width)
        wiring.connect(m, wiring.flipped(self.bus), bridge.bus)
        access, address = bridge.access, plan.address(bridge.access.address)
        place = plan.weight_address(address.offset[: plan.weight_address.size])

        with m.Switch(address.region):
            with m.Case(Region.REGISTERS):
                m.d.comb += bridge.allowed.eq(registers.allowed)
            with m.Case(Region.BIAS):
                m.d.comb += bridge.allowed.eq(address.offset < plan.units)
            with m.Case(Region.WEIGHTS):
                column = address.offset[len(place.word) :]
                m.d.comb += bridge.allowed.eq(
                    (column < plan.units) & (place.word < plan.column_words)
                )

        to_registers = address.region == Region.REGISTERS
        waiting = access.valid & ~access.ready
        for_registers, for_store = Signal(), Signal()
        m.d.sync += [
            for_registers.eq(waiting & to_registers & ~(busy & access.write)),
            for_store.eq(waiting & ~to_registers & ~busy),
        ]
        m.d.comb += _request(registers.access, access, address.offset)
        m.d.comb += _request(store.access, access, address)
        m.d.comb += [
            registers.access.valid.eq(for_registers),
            store.access.valid.eq(for_store),
            access.ready.eq(registers.access.ready | for_store & store.access.ready),
            access.rdata.eq(Mux(for_registers, registers.access.rdata, store.access.rdata)),
        ]
        return access.valid


def shape_word(plan: Plan) -> int:
    """What the core's ``shape`` register reads as."""
    return SHAPE.word(units=plan.units, bits=plan.bits, bias_bits=plan.bias_bits, learn=plan.learn)


def _request(target: Any, source: Any, address: Any) -> list[Any]:
    return [
        target.write.eq(source.write),
        target.address.eq(address),
        target.wdata.eq(source.wdata),
    ]
