"""The player and a core, wired together."""

from typing import Any

from amaranth import ClockSignal, Instance, Module, ResetInserter
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.axi import flat_ports
from hopfab.hdl.sim.player import Event, Instruction, Player


class Bench(wiring.Component):
    """A `Player` that drives ``core``: an Amaranth core, or the name of a Verilog module."""

    def __init__(self, core: wiring.Component | str, *, address_width: int) -> None:
        self._core, self._address_width = core, address_width
        super().__init__(
            {
                "instruction": In(Instruction.size),
                "next": Out(1),
                "happened": Out(Event.size),
                "eventful": Out(1),
                "halt": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.player = player = Player(address_width=self._address_width)
        if isinstance(self._core, str):
            ports = flat_ports(player.core).items()
            m.submodules.core = Instance(
                self._core,
                ("i", "clk", ClockSignal()),
                ("i", "rst", player.reset),
                *(("i" if flow == In else "o", name, value) for name, (flow, value) in ports),
            )
        else:
            m.submodules.core = ResetInserter(player.reset)(self._core)
            wiring.connect(m, player.core, self._core)
        m.d.comb += [
            player.instruction.eq(self.instruction),
            self.next.eq(player.next),
            self.happened.eq(player.event),
            self.eventful.eq(player.eventful),
            self.halt.eq(player.halt),
        ]
        return m
