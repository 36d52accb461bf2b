"""The binary core, put together."""

from typing import Any

from amaranth import EnableInserter, Module, ResetInserter, Signal
from amaranth.lib import wiring

from hopfab.golden.network import BinaryNetwork
from hopfab.hdl.arithmetic import pieces
from hopfab.hdl.axi import WORD, core_signature
from hopfab.hdl.binary.columns import Columns
from hopfab.hdl.binary.engine import Op
from hopfab.hdl.binary.learner import Learner
from hopfab.hdl.binary.plan import BinaryPlan
from hopfab.hdl.binary.store import Store
from hopfab.hdl.binary.sweeper import Sweeper
from hopfab.hdl.binary.tables import Tables
from hopfab.hdl.shell import Shell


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
        The final state, and then a `Trailer` with the count of flips.
    bus : In(AXI4-Lite)
        Registers, biases and weights.
    """

    def __init__(
        self, network: BinaryNetwork, *, lanes: int | None = None, learn: bool = False
    ) -> None:
        self.network = network
        self.plan = BinaryPlan.of(network, lanes=lanes, learn=learn)
        super().__init__(core_signature(self.plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan
        m.submodules.shell = shell = Shell(plan)
        m.submodules.store = store = Store(plan, self.network)
        m.submodules.engine = engine = Tables(plan, self.network) if plan.tables else Columns(plan)
        frame, sweeper = shell.frame, Sweeper(plan, latency=engine.latency)
        m.submodules.sweeper = ResetInserter(~frame.recalling)(EnableInserter(engine.tick)(sweeper))
        wiring.connect(m, wiring.flipped(self), shell.ports)
        wiring.connect(m, shell.memory, store.access)
        wiring.connect(m, engine.fetch, store.fetch)

        state = self._keep_state(m, frame, sweeper.landing, engine.tick)
        m.d.comb += [
            sweeper.arrived.eq(frame.arrived),
            sweeper.state.eq(state),
            sweeper.held.eq(shell.held),
            sweeper.signs.eq(engine.signs),
            sweeper.synchronous.eq(shell.mode.synchronous),
            sweeper.limit.eq(shell.limit.steps),
            engine.running.eq(frame.recalling),
            engine.command.eq(sweeper.command),
            shell.steps.eq(sweeper.steps),
            shell.ready.eq(engine.ready),
            frame.recalled.eq(sweeper.finishing & engine.tick),
            frame.word.eq(state.word_select(frame.index, WORD)),
            frame.trailer.count.eq(sweeper.flips),
            frame.trailer.status.eq(sweeper.status),
        ]

        if plan.learn:
            Learner(plan).join(m, frame, state, store.access)
        return m

    def _keep_state(self, m: Module, frame: Any, landing: Any, tick: Any) -> Signal:
        """The register of the units' values, which takes a probe and then each flip."""
        state = Signal(self.plan.units, reset_less=True)
        flip = tick & (landing.op == Op.FLIP)
        flipped_word, flipped_bit = landing.unit // WORD, 1 << landing.unit % WORD
        for index, values in enumerate(pieces(state, WORD)):
            with m.If(frame.in_state & (frame.index == index)):
                m.d.sync += values.eq(frame.beat)
            with m.Elif(flip & (flipped_word == index)):
                m.d.sync += values.eq(values ^ flipped_bit)
        return state
