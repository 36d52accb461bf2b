"""The graded core, put together."""

from typing import Any

import numpy as np
from amaranth import Module, Mux, ResetInserter, Signal, signed
from amaranth.lib import memory, wiring

from hopfab.golden.fixed import Integers, largest
from hopfab.golden.graded.fixed_point import FixedPoint
from hopfab.golden.graded.sizing import DEFAULT_ACCURACY, fixed_point
from hopfab.golden.network import GradedNetwork
from hopfab.hdl.arithmetic import delayed, registered, saturate
from hopfab.hdl.axi import WORD, core_signature
from hopfab.hdl.bank import FETCH_LATENCY, Bank
from hopfab.hdl.graded.lanes import Lanes
from hopfab.hdl.graded.plan import GradedPlan
from hopfab.hdl.graded.sequencer import Sequencer
from hopfab.hdl.graded.updater import Updater
from hopfab.hdl.plan import Region
from hopfab.hdl.shell import Shell


def weight_rows(plan: GradedPlan, weights: Integers) -> Integers:
    """The weights as the core stores them: for each pass and each of its columns, one a lane."""
    padded = np.pad(weights[plan.inputs :], ((0, -(plan.units - plan.inputs) % plan.lanes), (0, 0)))
    passes = padded.reshape(-1, plan.lanes, plan.units)
    return np.vstack([rows[:, used].T for rows, used in zip(passes, plan.columns, strict=True)])


class GradedCore(wiring.Component):
    """Runs u ← u + k (T g(u) + I - u) in fixed point, until every unit is at rest.

    Parameters
    ----------
    network : GradedNetwork or FixedPoint
        What it powers up holding.
    lanes : int, optional
        The most multipliers to use.
    accuracy : float
        How near to the real equations it is to come to rest, unless its formats are given.

    Members
    -------
    probes : In(stream of ProbeBeat)
        One beat for each unit: its output times 2^31.
    results : Out(stream of ResultBeat)
        The final outputs in the same form, and then a `Trailer` with the count of steps.
    bus : In(AXI4-Lite)
    """

    def __init__(
        self,
        network: GradedNetwork | FixedPoint,
        *,
        lanes: int | None = None,
        accuracy: float = DEFAULT_ACCURACY,
    ) -> None:
        self.array = network if isinstance(network, FixedPoint) else fixed_point(network, accuracy)
        self.plan = GradedPlan.of(self.array, lanes=lanes)
        super().__init__(core_signature(self.plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan
        m.submodules.shell = shell = Shell(plan)
        wiring.connect(m, wiring.flipped(self), shell.ports)
        frame = shell.frame

        running = Signal()
        m.d.sync += running.eq(frame.recalling & (frame.arrived == plan.beats))
        sequencer, updater = Sequencer(plan), Updater(plan, self.array)
        m.submodules.sequencer = ResetInserter(~running)(sequencer)
        m.submodules.updater = updater
        m.submodules.lanes = lanes = Lanes(plan)
        m.submodules.weights = weights = Bank(weight_rows(plan, self.array.weights), bits=plan.bits)
        m.submodules.biases = biases = Bank(self.array.bias[:, None], bits=plan.bias_bits)
        self._serve_bus(m, shell.memory, weights, biases)

        # A column's weights and output meet at the lanes, and its pass's first unit sets off so
        # as to meet its field in the updater.
        closes = delayed(m, sequencer.closes, FETCH_LATENCY, name="closes")
        self._count_off(
            m, closes[FETCH_LATENCY + Lanes.LATENCY - Updater.FIELD_AGE - 1], updater, running
        )
        free = Signal()
        m.d.comb += free.eq(~shell.held.bit_select(updater.done_unit, 1))
        incoming = frame.beat[-plan.output_bits :]
        output = self._keep_outputs(m, frame, incoming, sequencer, updater, free)
        issued = delayed(m, sequencer.issue, FETCH_LATENCY - 1, name="issued")[-1]
        m.d.sync += lanes.output.eq(Mux(issued, registered(m, output, name="output"), 0))
        m.d.comb += [
            weights.row.eq(sequencer.row),
            lanes.weights.eq(weights.contents),
            lanes.closes.eq(closes[-1]),
            lanes.clear.eq(~running),
            biases.row.eq(updater.unit),
            updater.bias.eq(biases.contents),
            updater.field.eq(lanes.field),
            updater.start.eq(frame.in_state),
            updater.start_unit.eq(frame.index),
            updater.start_output.eq(incoming),
            sequencer.updated.eq(updater.done),
            sequencer.moved.eq(updater.moved & free),
            sequencer.limit.eq(shell.limit),
            shell.steps.eq(sequencer.steps >> plan.formats.step_shift),
            shell.ready.eq(1),
            frame.recalled.eq(sequencer.finishing),
            frame.word.eq(output.shift_left(WORD - plan.output_bits)),
            frame.trailer.count.eq(sequencer.steps),
            frame.trailer.status.eq(sequencer.status),
        ]
        return m

    def _count_off(self, m: Module, closes: Any, updater: Updater, running: Any) -> None:
        """After ``closes``, gives the updater each unit of that pass in turn."""
        plan, unit = self.plan, updater.unit
        left = Signal(range(plan.lanes))
        last = unit == plan.units - 1
        with m.If(updater.valid):
            m.d.sync += [unit.eq(Mux(last, plan.inputs, unit + 1)), left.eq(left - 1)]
            with m.If(last | (left == 0)):
                m.d.sync += updater.valid.eq(0)
        with m.If(closes):
            m.d.sync += [updater.valid.eq(1), left.eq(plan.lanes - 1)]
        with m.If(~running):
            m.d.sync += unit.eq(plan.inputs)

    def _keep_outputs(
        self,
        m: Module,
        frame: Any,
        incoming: Any,
        sequencer: Sequencer,
        updater: Updater,
        free: Any,
    ) -> Any:
        """The two banks. A probe goes into both, so that units which are held need no copying.

        Gives the output that was asked for a clock ago, by the sequencer or for the result.
        """
        sending = Signal()
        m.d.sync += sending.eq(frame.recalling & (sending | sequencer.finishing))
        outputs = []
        for bank in range(2):
            m.submodules[f"outputs_{bank}"] = ram = memory.Memory(
                shape=signed(self.plan.output_bits),
                depth=self.plan.units,
                init=[],
                attrs={"no_rw_check": 1},
            )
            read, write = ram.read_port(), ram.write_port()
            m.d.comb += [
                read.addr.eq(
                    Mux(sending | sequencer.finishing, frame.next_index, sequencer.column)
                ),
                write.en.eq(frame.in_state | updater.done & free & (sequencer.target == bank)),
                write.addr.eq(Mux(frame.in_state, frame.index, updater.done_unit)),
                write.data.eq(Mux(frame.in_state, incoming, updater.output)),
            ]
            outputs.append(read.data)
        output = Signal(signed(self.plan.output_bits))
        m.d.comb += output.eq(Mux(registered(m, sequencer.bank, name="bank"), *reversed(outputs)))
        return output

    def _serve_bus(self, m: Module, access: Any, weights: Bank, biases: Bank) -> None:
        """Each weight and bias is one signed word, which is saturated as it is written."""
        plan = self.plan
        for bank, region, bits in (
            (weights, Region.WEIGHTS, plan.bits),
            (biases, Region.BIAS, plan.bias_bits),
        ):
            m.d.comb += [
                bank.access.address.eq(access.address.offset),
                bank.access.wdata.eq(saturate(access.wdata.as_signed(), largest(bits))),
            ]
            with m.If(access.address.region == region):
                bank.serve(m, access)
                m.d.comb += access.rdata.eq(bank.access.rdata[:bits].as_signed())
