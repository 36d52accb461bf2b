"""Where a graded core keeps its units' outputs."""

from typing import Any

from amaranth import Module, Mux, signed
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.arithmetic import registered
from hopfab.hdl.graded.plan import GradedPlan


def write_signature(plan: GradedPlan) -> wiring.Signature:
    """One unit's output, on its way to be kept."""
    return wiring.Signature(
        {"valid": Out(1), "unit": Out(range(plan.units)), "output": Out(signed(plan.output_bits))}
    )


class Outputs(wiring.Component):
    """Two banks, so that a step can read the last one's outputs while it writes its own.

    Members
    -------
    probe : In(write)
        Goes into both banks, so that units which are held need no copying.
    update : In(write)
    target : In(1)
        The bank for that.
    bank : In(1)
    unit : In(range(units))
    output : Out(signed(output_bits))
        That unit's in that bank, a clock later.
    """

    def __init__(self, plan: GradedPlan) -> None:
        self._units = plan.units
        super().__init__(
            {
                "probe": In(write_signature(plan)),
                "update": In(write_signature(plan)),
                "target": In(1),
                "bank": In(1),
                "unit": In(range(plan.units)),
                "output": Out(signed(plan.output_bits)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        probe, update, found = self.probe, self.update, []
        for bank in range(2):
            # Nothing is read while it is being written, which synthesis cannot see for itself.
            m.submodules[f"bank_{bank}"] = ram = memory.Memory(
                shape=self.output.shape(), depth=self._units, init=[], attrs={"no_rw_check": 1}
            )
            read, write = ram.read_port(), ram.write_port()
            m.d.comb += [
                read.addr.eq(self.unit),
                write.en.eq(probe.valid | update.valid & (self.target == bank)),
                write.addr.eq(Mux(probe.valid, probe.unit, update.unit)),
                write.data.eq(Mux(probe.valid, probe.output, update.output)),
            ]
            found.append(read.data)
        m.d.comb += self.output.eq(Mux(registered(m, self.bank, name="asked"), found[1], found[0]))
        return m
