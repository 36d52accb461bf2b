"""The dense core, put together."""

from typing import Any

import numpy as np
from amaranth import Module, ResetInserter, Signal
from amaranth.lib import wiring
from numpy.typing import NDArray

from hopfab.hdl.axi import WORD, Words, core_signature
from hopfab.hdl.dense.learner import Learner
from hopfab.hdl.dense.plan import DensePlan
from hopfab.hdl.dense.stepper import Stepper
from hopfab.hdl.dense.store import Store
from hopfab.hdl.framer import take_probe
from hopfab.hdl.shell import Shell


class DenseCore(wiring.Component):
    """A dense memory that powers up holding its patterns, and recalls as the golden model does.

    It works on one probe at a time, and both streams may stall at any beat. A driver's ``core()``
    makes the one for a network.

    Parameters
    ----------
    plan : DensePlan
    words : array
        For each slot, its pattern as beats.
    used : array
        For each slot, whether that pattern counts.

    Members
    -------
    probes : In(stream of ProbeBeat)
        Unit ``i`` is bit ``i % 32`` of beat ``i // 32``, and 1 means +1.
    results : Out(stream of ResultBeat)
        The final state, and then a `Trailer` with the count of flips.
    bus : In(AXI4-Lite)
        Registers and slots.
    """

    def __init__(self, plan: DensePlan, words: Words, used: NDArray[np.bool_]) -> None:
        self.plan, self._words, self._used = plan, words, used
        super().__init__(core_signature(plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan
        m.submodules.shell = shell = Shell(plan)
        m.submodules.store = store = Store(plan, self._words, self._used)
        frame, stepper = shell.frame, Stepper(plan)
        m.submodules.stepper = ResetInserter(~frame.recalling)(stepper)
        wiring.connect(m, wiring.flipped(self), shell.ports)
        wiring.connect(m, shell.memory, store.access)

        state = Signal(plan.units, reset_less=True)
        with m.If(stepper.move):
            m.d.sync += state.eq(state ^ stepper.change)
        take_probe(m, frame, state)

        m.d.comb += [
            stepper.start.eq(frame.arrived == plan.beats),
            stepper.state.eq(state),
            stepper.held.eq(shell.held),
            stepper.limit.eq(shell.limit.steps),
            stepper.patterns.eq(store.patterns),
            stepper.used.eq(store.used),
            store.row.eq(stepper.row),
            shell.steps.eq(stepper.steps),
            shell.ready.eq(1),
            frame.recalled.eq(stepper.finishing),
            frame.word.eq(state.word_select(frame.index, WORD)),
            frame.trailer.eq(stepper.trailer),
        ]

        if plan.learn:
            learner = Learner(plan)
            learner.join(m, frame, state, store.access)
            m.d.comb += shell.dropped.eq(learner.dropped)
        return m
