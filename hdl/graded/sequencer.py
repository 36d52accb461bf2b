"""The order of a graded core's work, and the end of it."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.outcome import Status
from hopfab.hdl.graded.plan import GradedPlan


class Sequencer(wiring.Component):
    """Issues the columns of each pass, one a clock, and step after step. It runs from its reset.

    Outputs are kept in two banks, of which a step reads one and writes the other. A step starts
    while the last is still being written, and each of its columns waits only for its own unit.

    Members
    -------
    issue : Out(1)
    column : Out(range(units))
    row : Out(range(rows))
        Where that column's weights for this pass are.
    closes : Out(1)
        This column is the last of its pass.
    bank : Out(1)
        The one to read. Once the recall is over, the one that holds the result.
    target : Out(1)
        The one to write.
    updated, moved : In(1)
        The next unit's output is being written; and that unit was not at rest.
    limit : In(16)
        In time constants.
    finishing : Out(1)
        The recall is over. From now on, the two below hold its outcome.
    status : Out(2)
    steps : Out(16 + step_shift)
    """

    def __init__(self, plan: GradedPlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "row": Out(range(plan.rows)),
                "issue": Out(1),
                "column": Out(range(plan.units)),
                "closes": Out(1),
                "bank": Out(1),
                "target": Out(1, init=1),
                "updated": In(1),
                "moved": In(1),
                "limit": In(range(MAX_STEPS + 1)),
                "finishing": Out(1),
                "status": Out(2),
                "steps": Out(range((MAX_STEPS << plan.formats.step_shift) + 1)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan = self._plan

        layout = data.StructLayout({"column": range(plan.units), "closes": 1, "final": 1})
        entries = [
            {"column": column, "closes": column == columns[-1]}
            for columns in plan.columns
            for column in columns
        ]
        entries[-1]["final"] = True
        m.submodules.program = program = memory.Memory(
            shape=layout, depth=max(plan.rows, 2), init=entries
        )
        read = program.read_port()

        # Two entries are fetched ahead, so that a wait never reaches back to the memory's output.
        entry, fetched, loaded = Signal(layout), Signal(), Signal()
        m.d.comb += read.en.eq(~loaded | self.issue)
        with m.If(read.en):
            m.d.sync += [
                read.addr.eq(Mux(read.addr == plan.rows - 1, 0, read.addr + 1)),
                fetched.eq(1),
                loaded.eq(fetched),
                entry.eq(read.data),
            ]

        written = Signal(range(plan.units), init=plan.inputs)  # the next unit to be
        draining = Signal(range(plan.lanes))  # clocks until the last pass has left the lanes
        over = Signal()
        caught_up = self.bank != self.target
        with m.If(entry.closes):
            m.d.comb += self.issue.eq(loaded & caught_up & (draining == 0) & ~over)
        with m.Else():
            m.d.comb += self.issue.eq(loaded & (caught_up | (entry.column < written)))
        m.d.comb += [self.column.eq(entry.column), self.closes.eq(self.issue & entry.closes)]

        with m.If(self.closes):
            m.d.sync += draining.eq(plan.lanes - 1)
        with m.Elif(draining != 0):
            m.d.sync += draining.eq(draining - 1)
        with m.If(self.issue):
            m.d.sync += self.row.eq(Mux(entry.final, 0, self.row + 1))
            with m.If(entry.final):
                m.d.sync += self.bank.eq(~self.bank)

        restless, at_limit = Signal(), Signal()
        last_step = Signal.like(self.steps, reset_less=True)
        m.d.sync += [
            last_step.eq((Mux(self.limit == 0, 1, self.limit) << plan.formats.step_shift) - 1),
            at_limit.eq(self.steps == last_step),
            self.finishing.eq(0),
        ]
        with m.If(self.updated):
            m.d.sync += [written.eq(written + 1), restless.eq(restless | self.moved)]
            with m.If(written == plan.units - 1):
                goes_on = restless | self.moved
                m.d.sync += [
                    written.eq(plan.inputs),
                    restless.eq(0),
                    self.target.eq(~self.target),
                    self.steps.eq(self.steps + 1),
                    self.status.eq(Mux(goes_on, Status.LIMIT, Status.SETTLED)),
                    over.eq(~goes_on | at_limit),
                    self.finishing.eq(~goes_on | at_limit),
                ]
        return m
