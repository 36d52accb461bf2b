"""A wide memory that the bus can reach."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out
from numpy.typing import NDArray

from hopfab.hdl.arithmetic import delayed, pieces, registered
from hopfab.hdl.axi import access_signature
from hopfab.hdl.contents import memory_words

FETCH_LATENCY = 3

_MOST_PICKED = 16  # words from which one is picked in a clock


class Bank(wiring.Component):
    """Rows of numbers in RAM, there from power-up on. A reset leaves them as they are.

    Parameters
    ----------
    rows : array
        The first contents.
    bits : int
        The width of a number.
    per_word : int
        The numbers in one access.

    Members
    -------
    row : In(range(len(rows)))
    contents : Out(numbers in a row * bits)
        That row, ``FETCH_LATENCY`` clocks later, unless an access was under way.
    access : In(access)
        One word of one row, in its lowest bits, in five clocks, or six if the row is long.
    written : Out(1)
        The contents change in this clock.
    """

    def __init__(self, rows: NDArray[Any], *, bits: int, per_word: int = 1) -> None:
        self._rows, self._bits, self._word_bits = rows, bits, per_word * bits
        self.address = data.StructLayout(
            {"word": range(rows.shape[1] // per_word), "row": range(len(rows))}
        )
        super().__init__(
            {
                "row": In(range(len(rows))),
                "contents": Out(rows.shape[1] * bits),
                "access": In(access_signature(self.address)),
                "written": Out(1),
            }
        )

    def serve(self, m: Module, access: Any) -> None:
        """Joins the handshake of ``access`` to this bank's. The address and data are left over."""
        m.d.comb += [
            self.access.valid.eq(access.valid),
            self.access.write.eq(access.write),
            access.ready.eq(self.access.ready),
        ]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        access = self.access
        m.submodules.ram = ram = memory.Memory(
            shape=len(self.contents),
            depth=max(len(self._rows), 2),
            init=memory_words(self._rows, self._bits),
        )
        read, write = ram.read_port(), ram.write_port(granularity=self._word_bits)

        # The clocks of an access: take the row, read or write it, wait, pick the word, answer.
        begins = Signal()
        long = len(write.en) > _MOST_PICKED
        _, touches, *waits, picks, answers = delayed(
            m, begins, FETCH_LATENCY + 1 + long, name="access"
        )
        row = Signal.like(read.addr, reset_less=True)
        incoming = Signal(self._word_bits, reset_less=True)
        m.d.sync += [
            row.eq(Mux(access.valid, access.address.row, self.row)),
            incoming.eq(access.wdata),
        ]
        m.d.comb += [
            begins.eq(access.valid & ~Cat(touches, *waits, picks, answers).any()),
            access.ready.eq(answers),
            self.written.eq(touches & access.write),
            read.addr.eq(row),
            read.en.eq(~self.written),  # or synthesis would have to order the two
            write.addr.eq(row),
            write.data.eq(incoming.replicate(len(write.en))),
            write.en.eq(self.written << access.address.word),
            self.contents.eq(registered(m, read.data, name="fetched")),
        ]
        words, word = self.contents, access.address.word
        if long:
            near = (
                part.word_select(word[:3], self._word_bits)
                for part in pieces(words, 8 * self._word_bits)
            )
            words, word = registered(m, Cat(near), name="near"), word[3:]
        with m.If(picks & ~access.write):
            m.d.sync += access.rdata.eq(words.word_select(word, self._word_bits))
        return m
