"""The weights and biases, in block RAM."""

from typing import Any

import numpy as np
from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from hopfab.golden.fixed import largest
from hopfab.golden.network import BinaryNetwork
from hopfab.hdl.arithmetic import delayed, extended, pieces, saturate, times
from hopfab.hdl.axi import access_signature
from hopfab.hdl.binary.image import Region
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.contents import memory_words

FETCH_LATENCY = 3


def fetch_signature(plan: Plan) -> wiring.Signature:
    """Reads one part of a column: the weights from unit ``column`` to ``lanes`` units, and their
    biases. They come ``FETCH_LATENCY`` clocks later, unless ``taken`` was high.

    ``written`` pulses when the store changes.
    """
    return wiring.Signature(
        {
            "column": Out(range(plan.units)),
            "part": Out(range(plan.passes)),
            "weights": In(data.ArrayLayout(signed(plan.bits), plan.lanes)),
            "biases": In(data.ArrayLayout(signed(plan.bias_bits), plan.lanes)),
            "taken": In(1),
            "written": In(1),
        }
    )


class Store(wiring.Component):
    """Holds the network from power-up on. A reset leaves it as it is.

    Members
    -------
    fetch : In(fetch)
    access : In(access)
        One bus word, in five clocks. Values are saturated as they are written.
    """

    def __init__(self, plan: Plan, network: BinaryNetwork) -> None:
        self._plan, self._network = plan, network
        super().__init__(
            {"fetch": In(fetch_signature(plan)), "access": In(access_signature(plan.address))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, fetch, access = self._plan, self.fetch, self.access
        spare = plan.passes * plan.lanes - plan.units
        columns = np.pad(self._network.weights.T, ((0, 0), (0, spare)))

        is_bias = access.address.region == Region.BIAS
        unit = access.address.offset[: ceil_log2(plan.units)]
        place = plan.weight_address(access.address.offset[: plan.weight_address.size])
        word_bits, lane_bits = ceil_log2(plan.lanes // plan.per_word), ceil_log2(plan.lanes)

        # The clocks of an access: find the row, read or write it, wait, pick the word, answer.
        begins = Signal()
        _, touches, waits, picks, answers = delayed(m, begins, FETCH_LATENCY + 1, name="access")
        m.d.comb += [
            begins.eq(access.valid & ~touches & ~waits & ~picks & ~answers),
            access.ready.eq(answers),
            fetch.taken.eq(access.valid),
            fetch.written.eq(touches & access.write),
        ]
        column = Mux(access.valid, place.column, fetch.column)
        part = Mux(access.valid, place.word[word_bits:], fetch.part)

        def bank(name: str, values: Any, bits: int, row: Any, select: Any, word: Any) -> Any:
            """A memory with ``lanes`` values a row, written ``word`` by ``word``. Gives the row."""
            rows = memory_words(values.reshape(-1, plan.lanes), bits)
            m.submodules[name] = ram = memory.Memory(
                shape=plan.lanes * bits, depth=max(len(rows), 2), init=rows
            )
            read, write = ram.read_port(), ram.write_port(granularity=len(word))
            address = Signal.like(read.addr, name=f"{name}_row", reset_less=True)
            incoming = Signal(len(word), name=f"{name}_incoming", reset_less=True)
            m.d.sync += [address.eq(row), incoming.eq(word)]
            m.d.comb += [
                read.addr.eq(address),
                read.en.eq(~fetch.written),  # or synthesis would have to order the two
                write.addr.eq(address),
                write.data.eq(incoming.replicate(len(write.en))),
            ]
            with m.If(fetch.written & (is_bias == (name == "biases"))):
                m.d.comb += write.en.eq(1 << select)
            fetched = delayed(m, read.data, 1, name=name, reset_less=True)[-1]
            m.d.comb += getattr(fetch, name).eq(fetched)
            return fetched.word_select(select, len(word))

        weights = bank(
            "weights",
            columns,
            plan.bits,
            times(column, plan.passes) + part,
            place.word[:word_bits],
            self._incoming_weights(place.word),
        )
        bias = bank(
            "biases",
            np.pad(self._network.bias, (0, spare)),
            plan.bias_bits,
            Mux(access.valid, unit[lane_bits:], fetch.part),
            unit[:lane_bits],
            saturate(access.wdata.as_signed(), largest(plan.bias_bits))[: plan.bias_bits],
        )
        slots = Cat(extended(weight, plan.slot) for weight in pieces(weights, plan.bits))
        with m.If(picks & ~access.write):
            m.d.sync += access.rdata.eq(Mux(is_bias, bias.as_signed(), slots))
        return m

    def _incoming_weights(self, word: Any) -> Any:
        """The word being written, saturated, and with zeros in the slots past the last unit."""
        plan, weights = self._plan, []
        for index, slot in enumerate(pieces(self.access.wdata, plan.slot)):
            weight = saturate(slot.as_signed(), largest(plan.bits))
            if (plan.column_words - 1) * plan.per_word + index >= plan.units:
                weight = Mux(word == plan.column_words - 1, 0, weight)
            weights.append(weight[: plan.bits])
        return Cat(weights)
