"""What the learners of all cores have: they take a pattern, and write the store as the bus does."""

from typing import Any, Generic, TypeVar

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.axi import access_signature
from hopfab.hdl.plan import Plan

P = TypeVar("P", bound=Plan)


class BaseLearner(wiring.Component, Generic[P]):
    """Each kind of core that learns gives it its logic.

    Members
    -------
    pattern : In(units)
    learning : In(1)
        High until ``done``.
    done : Out(1)
    access : Out(access)
    """

    def __init__(self, plan: P, **members: wiring.Member) -> None:
        self._plan = plan
        super().__init__(
            {
                "pattern": In(plan.units),
                "learning": In(1),
                "done": Out(1),
                "access": Out(access_signature(plan.address)),
                **members,
            }
        )

    def join(self, m: Module, frame: Any, state: Signal, access: Any) -> None:
        """Adds it to a core, in which it takes the store's ``access`` over while it learns."""
        m.submodules.learner = self
        m.d.comb += [
            self.pattern.eq(state),
            self.learning.eq(frame.learning),
            frame.learned.eq(self.done),
        ]
        with m.If(frame.learning):
            wiring.connect(m, self.access, access)
