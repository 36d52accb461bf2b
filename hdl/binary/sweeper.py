"""The order of flips: exactly that of the textbook sweep, at one flip a tick.

A flip takes several ticks to show in the fields, and in most recalls it does not change which unit
is next. So the sweeper does not wait. It *guesses* the next flip from the fields as they last
stood, and checks each guess once the flips before it have arrived. After a wrong guess it flips
that unit and all later guesses back, and goes on from the last right one.
"""

import enum
from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.outcome import Status
from hopfab.hdl.arithmetic import delayed, pieces, registered
from hopfab.hdl.axi import WORD
from hopfab.hdl.binary.engine import Op, command_layout
from hopfab.hdl.binary.picker import Picker
from hopfab.hdl.binary.plan import BinaryPlan

_GATHERED = 32  # bits that are brought down to one in a tick


class Guess(enum.Enum):
    """What a command claims."""

    NONE = 0
    FLIP = 1
    """Its unit is the next that disagrees with its field."""
    END = 2
    """No later unit does."""


class Sweeper(wiring.Component):
    """Runs one recall, from its reset on. Its clock is the engine's tick.

    Members
    -------
    arrived : In(range(beats + 1))
        How many words of ``state`` have come.
    state, held, signs : In(units)
    synchronous : In(1)
    limit : In(16)
    command : Out(command)
    landing : Out(command)
        The command that the next tick's signs will show. If it is a flip, ``state`` must show it
        then too.
    finishing : Out(1)
        This is the recall's last tick. From the next on, the three below hold its outcome.
    status : Out(2)
    flips : Out(range(units * 65535 + 1))
    steps : Out(16)
    """

    def __init__(self, plan: BinaryPlan, *, latency: int) -> None:
        self._plan, self._latency = plan, latency
        super().__init__(
            {
                "arrived": In(range(plan.beats + 1)),
                "state": In(plan.units),
                "held": In(plan.units),
                "signs": In(plan.units),
                "synchronous": In(1),
                "limit": In(range(MAX_STEPS + 1)),
                "command": Out(command_layout(plan)),
                "landing": Out(command_layout(plan)),
                "finishing": Out(1),
                "status": Out(2),
                "flips": Out(range(plan.units * MAX_STEPS + 1)),
                "steps": Out(range(MAX_STEPS + 1), init=1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, latency, state = self._plan, self._latency, self.state

        def gathered(name: str, bits: Value) -> Value:
            """Whether any of ``bits`` was set a tick ago."""
            return registered(m, Cat(p.any() for p in pieces(bits, _GATHERED)), name=name).any()

        unstable, last_step, step_before = (
            Signal(plan.units, name=name, reset_less=True)
            for name in ("unstable", "last_step", "step_before")
        )
        m.submodules.picker = picker = Picker(units=plan.units)
        ahead = picker.ahead
        # The units ahead of the guesses that have proved right: where to go on after a wrong one.
        resume = Signal(plan.units, reset_less=True)
        guess = Signal(Guess)
        moved_on, changed, new_step = Signal(), Signal(), Signal(init=1)

        # A command's age counts from its issue. At `latency` it is checked, and then judged.
        judged = latency + 1
        commands = delayed(m, self.command, judged + 1, name="command")
        guesses = delayed(m, guess, judged + 1, name="guess")
        _, *aheads = delayed(m, ahead, judged + 2, name="ahead", reset_less=True)
        m.d.comb += self.landing.eq(commands[latency - 1])

        # `unstable` is a tick behind the fields, so here it is as this guess should have found it.
        after, before = aheads[latency], aheads[latency + 1]
        faulty = gathered("faulty", (before & ~after)[:-1] & (unstable ^ after[1:]))
        # The first guess after a drain was made on fields that were up to date.
        wrong = faulty & (guesses[judged + 1] != Guess.NONE)

        # The state is final two ticks before the end of its step is judged.
        moved = gathered("moved", state ^ step_before)
        returned = registered(m, ~moved & (self.steps != 1), name="returned")
        at_limit = registered(m, self.steps >= self.limit, name="at_limit")
        calm = ~gathered("restless", unstable)

        def issue(op: Op, unit: Any, values: Any) -> None:
            command = self.command
            m.d.sync += [command.op.eq(op), command.unit.eq(unit), command.values.eq(values)]

        def finish(status: Status) -> None:
            m.d.comb += self.finishing.eq(1)
            m.d.sync += self.status.eq(status)
            m.next = "Done"

        m.d.sync += [self.command.op.eq(Op.KEEP), guess.eq(Guess.NONE)]
        with m.FSM() as fsm:
            with m.State("Load"):
                chunks = -(-plan.units // plan.stride)
                chunk = Signal(range(chunks))
                with m.If(chunk // (WORD // plan.stride) < self.arrived):
                    issue(Op.LOAD, chunk * plan.stride, state.word_select(chunk, plan.stride))
                    m.d.sync += chunk.eq(chunk + 1)
                    with m.If(chunk == chunks - 1):
                        m.next = "Drain"

            with m.State("Drain"):
                m.d.sync += new_step.eq(0)
                with m.If(new_step):
                    m.d.sync += [last_step.eq(state), step_before.eq(last_step)]
                with m.Elif(guesses[-1] == Guess.FLIP):
                    issue(Op.FLIP, commands[-1].unit, ~commands[-1].values)
                landed = Cat(command.op == Op.KEEP for command in commands[:latency]).all()
                undone = Cat(guess == Guess.NONE for guess in guesses[:-1]).all()
                with m.If(landed & undone & (guesses[-1] != Guess.FLIP)):
                    m.next = "Sweep"

            with m.State("Sweep"):
                with m.If(moved_on & ahead[-1]):
                    issue(Op.FLIP, picker.unit, ~(picker.passed & state).any())
                    m.d.sync += guess.eq(Guess.FLIP)
                with m.Elif(moved_on):
                    m.d.sync += guess.eq(Guess.END)

                with m.If(guesses[judged] != Guess.NONE):
                    with m.If(wrong):
                        m.next = "Drain"
                    with m.Elif(guesses[judged] == Guess.FLIP):
                        m.d.sync += [self.flips.eq(self.flips + 1), changed.eq(1)]
                    with m.Elif(~changed):
                        finish(Status.SETTLED)
                    with m.Elif(returned):
                        finish(Status.CYCLE)
                    with m.Elif(at_limit):
                        finish(Status.LIMIT)
                    with m.Else():
                        m.d.sync += [self.steps.eq(self.steps + 1), changed.eq(0), new_step.eq(1)]
                        m.next = "Drain"
                        with m.If(calm):  # that step would change nothing
                            finish(Status.SETTLED)

            with m.State("Done"):
                pass

        sweeping = fsm.ongoing("Sweep")
        m.d.comb += [picker.run.eq(sweeping), picker.candidates.eq(unstable & resume)]
        m.d.sync += moved_on.eq(sweeping & ahead[-1])
        with m.If(new_step):
            m.d.sync += resume.eq(-1)
        with m.Elif(sweeping & (guesses[judged] != Guess.NONE)):
            m.d.sync += resume.eq(aheads[judged + 1])
        # A synchronous step is a sweep that keeps to the fields with which it began.
        with m.If(~(self.synchronous & sweeping)):
            m.d.sync += unstable.eq(~self.held & ~(state ^ self.signs))
        return m
