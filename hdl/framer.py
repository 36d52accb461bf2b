"""The stream protocol: what a probe and a result look like on the wire."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.axi import SHORT, WORD, Flags, ProbeBeat, ResultBeat, Trailer


class Framer(wiring.Component):
    """Takes a probe in, waits for the core, and sends the state and a trailer out.

    Beats are counted, so ``tlast`` may be left low, or close a packet of many probes. A probe that
    it cuts short is answered by a trailer alone, and the next beat starts a new probe. No output
    depends on an input of either stream in the same clock.

    Members
    -------
    probes : In(stream of ProbeBeat)
    results : Out(stream of ResultBeat)
    open : In(1)
        A new probe may start.
    index : Out(range(words))
        The word that is being received or sent.
    first, state_word, mask_word : Out(1)
        The beat on ``probes`` is taken, and is: a probe's first, of its state, of its mask.
    arrived : Out(range(words + 1))
        How many words of the state may be used. The last waits for the mask, if there is one.
    recalling : Out(1)
        From the clock after a probe's first beat until its result's last.
    learning : Out(1)
        A pattern to learn has arrived whole.
    busy : Out(1)
        From the clock after a first beat until ``done``.
    done : In(1)
        The recall or the learning is over.
    word : In(32)
        Word ``index`` of the state.
    trailer : In(Trailer)
    """

    def __init__(self, *, words: int, mask_words: int, learn: bool) -> None:
        self._words, self._mask_words, self._learn = words, mask_words, learn
        super().__init__(
            {
                "probes": In(stream.Signature(ProbeBeat)),
                "results": Out(stream.Signature(ResultBeat)),
                "open": In(1),
                "index": Out(range(max(words, 2))),
                "first": Out(1),
                "state_word": Out(1),
                "mask_word": Out(1),
                "arrived": Out(range(words + 1)),
                "recalling": Out(1),
                "learning": Out(1),
                "busy": Out(1),
                "done": In(1),
                "word": In(WORD),
                "trailer": In(Trailer),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        probes, results, index = self.probes, self.results, self.index
        kept = Signal(Flags)
        flags = Signal(Flags)
        m.d.comb += flags.eq(kept)

        def advance(final: Any) -> None:
            m.d.sync += index.eq(Mux(final, 0, index + 1))

        def cut_short() -> None:
            m.d.sync += [index.eq(0), self.recalling.eq(0)]
            m.next = "Short"

        def complete() -> None:
            m.d.sync += self.arrived.eq(self._words)
            m.next = "Work"

        def take_state_word() -> None:
            final = index == self._words - 1
            m.d.comb += self.state_word.eq(1)
            advance(final)
            with m.If(final & ~flags.hold):
                complete()
            with m.Elif(probes.p.last):
                cut_short()
            with m.Elif(final):
                m.next = "Mask"
            with m.Else():
                m.d.sync += self.arrived.eq(index + 1)
                m.next = "State"

        def finish() -> None:
            m.d.sync += [self.arrived.eq(0), self.recalling.eq(0)]
            m.next = "Idle"

        with m.FSM():
            with m.State("Idle"):
                m.d.comb += probes.ready.eq(self.open)
                with m.If(probes.valid & probes.ready):
                    m.d.comb += self.first.eq(1)
                    with m.If(probes.p.user.hold):
                        m.d.comb += flags.hold.eq(1)
                    with m.Else():
                        m.d.comb += flags.hold.eq(0)
                    m.d.comb += flags.learn.eq(probes.p.user.learn if self._learn else 0)
                    m.d.sync += [kept.eq(flags), self.recalling.eq(~flags.learn)]
                    take_state_word()

            with m.State("State"):
                m.d.comb += [probes.ready.eq(1), self.busy.eq(1)]
                with m.If(probes.valid):
                    take_state_word()

            with m.State("Mask"):
                m.d.comb += [probes.ready.eq(1), self.busy.eq(1)]
                with m.If(probes.valid):
                    m.d.comb += self.mask_word.eq(1)
                    advance(final := index == self._mask_words - 1)
                    with m.If(final):
                        complete()
                    with m.Elif(probes.p.last):
                        cut_short()

            with m.State("Work"):
                m.d.comb += [self.busy.eq(1), self.learning.eq(kept.learn)]
                with m.If(self.done & kept.learn):
                    finish()
                with m.Elif(self.done):
                    m.next = "Send"

            with m.State("Send"):
                m.d.comb += [results.valid.eq(1), results.p.data.eq(self.word)]
                with m.If(results.ready):
                    advance(final := index == self._words - 1)
                    with m.If(final):
                        m.next = "Trailer"

            for state, trailer in (
                ("Trailer", self.trailer),
                ("Short", Trailer.const({"status": SHORT})),
            ):
                with m.State(state):
                    m.d.comb += [
                        results.valid.eq(1),
                        results.p.last.eq(1),
                        results.p.data.eq(trailer),
                    ]
                    with m.If(results.ready):
                        finish()
        return m
