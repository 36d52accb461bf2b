"""The AXI4-Stream and AXI4-Lite ports that every core has."""

import enum
from typing import Any

import numpy as np
from amaranth import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from numpy.typing import NDArray

WORD = 32
Words = NDArray[np.uint32]


Flags = data.StructLayout({"hold": 1, "learn": 1})
"""``tuser``, as it stands on a probe's first beat.

``hold``: the probe is followed by as many beats again, which mark the units to hold.
``learn``: this is a pattern to learn, and has no result.
"""

ProbeBeat = data.StructLayout({"data": WORD, "last": 1, "user": Flags})
ResultBeat = data.StructLayout({"data": WORD, "last": 1})

Trailer = data.StructLayout({"count": 30, "status": 2})
"""A result's last beat. It counts the flips of threshold units, or the steps of graded ones."""

SHORT = 3
"""The status of a probe that ``tlast`` cut short. The others are those of the golden model."""


class Response(enum.IntEnum):
    OKAY = 0
    SLVERR = 2


def field(words: NDArray[Any], layout: data.StructLayout, name: str) -> NDArray[np.int64]:
    """One field of a struct, from rows of words, lowest first."""
    word, offset = divmod(layout[name].offset, WORD)
    return words[..., word].astype(np.int64) >> offset & 2 ** layout[name].width - 1


def lite_signature(address_width: int) -> wiring.Signature:
    """AXI4-Lite, as its manager sees it."""
    return wiring.Signature(
        {
            "awaddr": Out(address_width),
            "awvalid": Out(1),
            "awready": In(1),
            "wdata": Out(WORD),
            "wstrb": Out(WORD // 8),
            "wvalid": Out(1),
            "wready": In(1),
            "bresp": In(2),
            "bvalid": In(1),
            "bready": Out(1),
            "araddr": Out(address_width),
            "arvalid": Out(1),
            "arready": In(1),
            "rdata": In(WORD),
            "rresp": In(2),
            "rvalid": In(1),
            "rready": Out(1),
        }
    )


def core_signature(address_width: int) -> wiring.Signature:
    """The ports of a core."""
    return wiring.Signature(
        {
            "probes": In(stream.Signature(ProbeBeat)),
            "results": Out(stream.Signature(ResultBeat)),
            "bus": In(lite_signature(address_width)),
        }
    )


def access_signature(address: Any) -> wiring.Signature:
    """One word read or written inside a core. All is held steady from ``valid`` until ``ready``."""
    return wiring.Signature(
        {
            "valid": Out(1),
            "write": Out(1),
            "address": Out(address),
            "wdata": Out(WORD),
            "ready": In(1),
            "rdata": In(WORD),
        }
    )


class LiteBridge(wiring.Component):
    """Turns AXI4-Lite transfers into accesses, one at a time, reads and writes by turns.

    An address that is not a multiple of four means the word that it lies in. A write of less than
    a whole word is refused.

    Members
    -------
    bus : In(AXI4-Lite)
    access : Out(access)
        Its address counts words.
    allowed : In(1)
        Whether the address and direction on ``access`` mean anything. If not, the answer is SLVERR
        and ``access.valid`` never rises.
    """

    def __init__(self, *, address_width: int) -> None:
        super().__init__(
            {
                "bus": In(lite_signature(address_width)),
                "access": Out(access_signature(address_width - 2)),
                "allowed": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bus, access = self.bus, self.access
        whole = Signal()
        response = Signal(2)
        m.d.comb += [bus.bresp.eq(response), bus.rresp.eq(response)]

        with m.FSM():
            with m.State("Idle"):
                with m.If(bus.awvalid & bus.wvalid & ~(bus.arvalid & access.write)):
                    m.d.sync += access.write.eq(1)
                    m.next = "Take"
                with m.Elif(bus.arvalid):
                    m.d.sync += access.write.eq(0)
                    m.next = "Take"

            with m.State("Take"):
                m.d.sync += access.wdata.eq(bus.wdata)
                with m.If(access.write):
                    m.d.comb += [bus.awready.eq(1), bus.wready.eq(1)]
                    m.d.sync += [access.address.eq(bus.awaddr[2:]), whole.eq(bus.wstrb.all())]
                with m.Else():
                    m.d.comb += bus.arready.eq(1)
                    m.d.sync += [access.address.eq(bus.araddr[2:]), whole.eq(1)]
                m.next = "Decode"

            with m.State("Decode"):
                m.d.sync += bus.rdata.eq(0)
                with m.If(self.allowed & whole):
                    m.d.sync += [access.valid.eq(1), response.eq(Response.OKAY)]
                    m.next = "Access"
                with m.Else():
                    m.d.sync += response.eq(Response.SLVERR)
                    m.next = "Answer"

            with m.State("Access"):
                m.d.sync += bus.rdata.eq(access.rdata)
                with m.If(access.ready):
                    m.d.sync += access.valid.eq(0)
                    m.next = "Answer"

            with m.State("Answer"):
                m.d.comb += [bus.bvalid.eq(access.write), bus.rvalid.eq(~access.write)]
                with m.If(bus.bvalid & bus.bready | bus.rvalid & bus.rready):
                    m.next = "Idle"
        return m


def flat_ports(core: Any) -> dict[str, tuple[wiring.Flow, Any]]:
    """A core's ports under the names that Verilog tools know, with their directions.

    It need not have a bus, and any plain ports keep their own names.
    """
    probes, results = core.probes, core.results
    ports = {
        "s_axis_tdata": (In, probes.p.data),
        "s_axis_tlast": (In, probes.p.last),
        "s_axis_tuser": (In, probes.p.user.as_value()),
        "s_axis_tvalid": (In, probes.valid),
        "s_axis_tready": (Out, probes.ready),
        "m_axis_tdata": (Out, results.p.data),
        "m_axis_tlast": (Out, results.p.last),
        "m_axis_tvalid": (Out, results.valid),
        "m_axis_tready": (In, results.ready),
    }
    for name, member in core.signature.members.items():
        if member.is_port:
            ports[name] = member.flow, getattr(core, name)
        elif name == "bus":
            for wire, lite in lite_signature(0).members.items():
                ports[f"s_axil_{wire}"] = lite.flow.flip(), getattr(core.bus, wire)
    return ports


def flat_signature(core: Any) -> wiring.Signature:
    """That of its `flat_ports`."""
    ports = flat_ports(core).items()
    return wiring.Signature({name: flow(len(inner)) for name, (flow, inner) in ports})


class Flat(wiring.Component):
    """A core with `flat_ports` for its members."""

    def __init__(self, core: wiring.Component) -> None:
        self._core = core
        super().__init__(flat_signature(core))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = self._core
        for name, (flow, inner) in flat_ports(self._core).items():
            outer = getattr(self, name)
            m.d.comb += inner.eq(outer) if flow == In else outer.eq(inner)
        return m
