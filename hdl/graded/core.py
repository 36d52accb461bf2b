"""The graded core, put together."""

from typing import Any

import numpy as np
from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring

from hopfab.golden.fixed import Integers, largest
from hopfab.golden.graded.fixed_point import FixedPoint
from hopfab.golden.graded.sizing import DEFAULT_ACCURACY, fixed_point
from hopfab.golden.network import GradedNetwork
from hopfab.hdl.arithmetic import delayed, registered, saturate
from hopfab.hdl.axi import core_signature
from hopfab.hdl.bank import FETCH_LATENCY, Bank
from hopfab.hdl.graded.lanes import Lanes
from hopfab.hdl.graded.outputs import Outputs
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
    plan : GradedPlan, optional
        Its shape, if that has been worked out already.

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
        plan: GradedPlan | None = None,
    ) -> None:
        self.array = network if isinstance(network, FixedPoint) else fixed_point(network, accuracy)
        self.plan = plan or GradedPlan.of(self.array, lanes=lanes)
        super().__init__(core_signature(self.plan.address_width))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self.plan
        m.submodules.shell = shell = Shell(plan)
        wiring.connect(m, wiring.flipped(self), shell.ports)
        frame = shell.frame

        running, sending = Signal(), Signal()
        sequencer = Sequencer(plan)
        m.submodules.sequencer = ResetInserter(~running)(sequencer)
        m.submodules.lanes = lanes = Lanes(plan)
        m.submodules.updater = updater = Updater(plan, self.array)
        m.submodules.outputs = outputs = Outputs(plan)
        m.submodules.weights = weights = Bank(weight_rows(plan, self.array.weights), bits=plan.bits)
        m.submodules.biases = biases = Bank(self.array.bias[:, None], bits=plan.bias_bits)
        self._serve_bus(m, shell.memory, weights, biases)

        # A probe comes in.
        m.d.sync += running.eq(frame.recalling & (frame.arrived == plan.beats))
        for probe in updater.probe, outputs.probe:
            m.d.comb += [
                probe.valid.eq(frame.in_state),
                probe.unit.eq(frame.index),
                probe.output.eq(frame.beat[-plan.output_bits :]),
            ]

        # A column's weights and its unit's output meet at the lanes.
        issued = delayed(m, sequencer.issue, FETCH_LATENCY - 1, name="issued")[-1]
        closes = delayed(m, sequencer.closes, FETCH_LATENCY, name="closes")
        m.d.sync += lanes.output.eq(Mux(issued, registered(m, outputs.output, name="output"), 0))
        m.d.comb += [
            weights.row.eq(sequencer.row),
            outputs.bank.eq(sequencer.bank),
            outputs.unit.eq(Mux(sending | sequencer.finishing, frame.next_index, sequencer.column)),
            lanes.weights.eq(weights.contents),
            lanes.closes.eq(closes[-1]),
            lanes.clear.eq(~running),
        ]

        # A pass's first unit sets off in time to meet its field in the updater.
        update = updater.update
        free = ~shell.held.bit_select(update.unit, 1)
        m.d.comb += [
            updater.rewind.eq(~running),
            updater.closes.eq(closes[FETCH_LATENCY + Lanes.LATENCY - Updater.FIELD_AGE - 1]),
            biases.row.eq(updater.unit),
            updater.bias.eq(biases.contents),
            updater.field.eq(lanes.field),
            outputs.target.eq(sequencer.target),
            outputs.update.valid.eq(update.valid & free),
            outputs.update.unit.eq(update.unit),
            outputs.update.output.eq(update.output),
            sequencer.updated.eq(update.valid),
            sequencer.moved.eq(updater.moved & free),
            sequencer.limit.eq(shell.limit),
        ]

        # The result goes out.
        m.d.sync += sending.eq(frame.recalling & (sending | sequencer.finishing))
        m.d.comb += [
            frame.recalled.eq(sequencer.finishing),
            frame.word.eq(outputs.output.shift_left(plan.beat_shift)),
            frame.trailer.count.eq(sequencer.steps),
            frame.trailer.status.eq(sequencer.status),
            shell.steps.eq(sequencer.steps >> plan.formats.step_shift),
            shell.ready.eq(1),
        ]
        return m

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
