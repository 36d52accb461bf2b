"""The weights and biases of a binary core."""

from typing import Any

import numpy as np
from amaranth import Cat, Module, Mux, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from hopfab.golden.fixed import largest
from hopfab.golden.network import BinaryNetwork
from hopfab.hdl.arithmetic import extended, pieces, saturate, times
from hopfab.hdl.axi import access_signature
from hopfab.hdl.bank import Bank
from hopfab.hdl.binary.plan import BinaryPlan
from hopfab.hdl.plan import Region


def fetch_signature(plan: BinaryPlan) -> wiring.Signature:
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
    """Holds the network from power-up on.

    Members
    -------
    fetch : In(fetch)
    access : In(access)
        One bus word. Values are saturated as they are written.
    """

    def __init__(self, plan: BinaryPlan, network: BinaryNetwork) -> None:
        self._plan, self._network = plan, network
        super().__init__(
            {"fetch": In(fetch_signature(plan)), "access": In(access_signature(plan.address))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        plan, fetch, access = self._plan, self.fetch, self.access
        spare = plan.passes * plan.lanes - plan.units
        columns = np.pad(self._network.weights.T, ((0, 0), (0, spare))).reshape(-1, plan.lanes)
        bias = np.pad(self._network.bias, (0, spare)).reshape(-1, plan.lanes)
        m.submodules.weights = weights = Bank(columns, bits=plan.bits, per_word=plan.per_word)
        m.submodules.biases = biases = Bank(bias, bits=plan.bias_bits)

        place = plan.grid_address(access.address.offset[: plan.grid_address.size])
        word_bits = ceil_log2(plan.lanes // plan.per_word)
        column = Mux(access.valid, place.row, fetch.column)
        part = Mux(access.valid, place.word[word_bits:], fetch.part)
        m.d.comb += [
            weights.row.eq(times(column, plan.passes) + part),
            weights.access.address.row.eq(weights.row),
            weights.access.address.word.eq(place.word),
            weights.access.wdata.eq(self._incoming_weights(place.word)),
            biases.row.eq(fetch.part),
            biases.access.address.eq(access.address.offset),
            biases.access.wdata.eq(saturate(access.wdata.as_signed(), largest(plan.bias_bits))),
            fetch.weights.eq(weights.contents),
            fetch.biases.eq(biases.contents),
            fetch.taken.eq(access.valid),
            fetch.written.eq(weights.written | biases.written),
        ]

        stored = pieces(weights.access.rdata[: plan.per_word * plan.bits], plan.bits)
        with m.If(access.address.region == Region.BIAS):
            biases.serve(m, access)
            m.d.comb += access.rdata.eq(biases.access.rdata[: plan.bias_bits].as_signed())
        with m.Else():
            weights.serve(m, access)
            m.d.comb += access.rdata.eq(Cat(extended(weight, plan.slot) for weight in stored))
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
