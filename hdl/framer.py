"""The stream protocol: what a probe and a result look like on the wire."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from hopfab.hdl.arithmetic import pieces
from hopfab.hdl.axi import SHORT, WORD, Flags, ProbeBeat, ResultBeat, Trailer


def frame_signature(words: int) -> wiring.Signature:
    """A probe and its result, as the framer offers them to an array.

    Members
    -------
    index : Out(range(words))
        The word that is being received or sent.
    next_index : Out(range(words))
        The one that is to be sent in the next clock.
    in_state : Out(1)
    beat : Out(32)
        The next beat is that word of a state. The array may keep whatever is on ``beat`` meanwhile,
        since the beat itself is the last thing that it will keep.
    arrived : Out(range(words + 1))
        How many words of the state may be used. The last waits for the mask, if there is one.
    recalling : Out(1)
        From the clock after a probe's first beat until its result's last.
    learning : Out(1)
        A pattern to learn has arrived whole.
    recalled, learned : In(1)
        The work is over.
    word : In(32)
        Word ``index`` of the result.
    trailer : In(Trailer)
    """
    return wiring.Signature(
        {
            "index": Out(range(max(words, 2))),
            "next_index": Out(range(max(words, 2))),
            "in_state": Out(1),
            "beat": Out(WORD),
            "arrived": Out(range(words + 1)),
            "recalling": Out(1),
            "learning": Out(1),
            "recalled": In(1),
            "learned": In(1),
            "word": In(WORD),
            "trailer": In(Trailer),
        }
    )


class Framer(wiring.Component):
    """Takes a probe in, waits for the array, and sends the state and a trailer out.

    Beats are counted, so ``tlast`` may be left low, or close a packet of many probes. A probe that
    it cuts short is answered by a trailer alone, and the next beat starts a new probe. No output
    on a stream depends on an input of either in the same clock.

    Members
    -------
    probes : In(stream of ProbeBeat)
    results : Out(stream of ResultBeat)
    frame : Out(frame)
    open : In(1)
        A new probe may start.
    idle, in_mask : Out(1)
        The next beat is a probe's first; or word ``index`` of its mask.
    busy : Out(1)
        From the clock after a first beat until the work is over.
    """

    def __init__(self, *, words: int, mask_words: int, learn: bool) -> None:
        self._words, self._mask_words, self._learn = words, mask_words, learn
        super().__init__(
            {
                "probes": In(stream.Signature(ProbeBeat)),
                "results": Out(stream.Signature(ResultBeat)),
                "frame": Out(frame_signature(words)),
                "open": In(1),
                "idle": Out(1),
                "in_mask": Out(1),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        probes, results, frame, index = self.probes, self.results, self.frame, self.frame.index
        m.d.comb += frame.beat.eq(probes.p.data)
        kept = Signal(Flags)
        flags = Signal(Flags)
        with m.If(~self.idle):
            m.d.comb += flags.eq(kept)
        with m.Else():
            m.d.comb += flags.eq(probes.p.user)
        if not self._learn:
            m.d.comb += flags.learn.eq(0)

        def advance(final: Any) -> None:
            m.d.sync += index.eq(Mux(final, 0, index + 1))

        def cut_short() -> None:
            m.d.sync += [index.eq(0), frame.recalling.eq(0)]
            m.next = "Short"

        def complete() -> None:
            m.d.sync += frame.arrived.eq(self._words)
            m.next = "Recall"
            with m.If(flags.learn):
                m.next = "Learn"

        def take_state_word() -> None:
            final = index == self._words - 1
            advance(final)
            with m.If(final & ~flags.hold):
                complete()
            with m.Elif(probes.p.last):
                cut_short()
            with m.Elif(final):
                m.next = "Mask"
            with m.Else():
                m.d.sync += frame.arrived.eq(index + 1)
                m.next = "State"

        def finish() -> None:
            m.d.sync += [frame.arrived.eq(0), frame.recalling.eq(0)]
            m.next = "Idle"

        with m.FSM():
            with m.State("Idle"):
                m.d.comb += [probes.ready.eq(self.open), self.idle.eq(1), frame.in_state.eq(1)]
                with m.If(probes.valid & probes.ready):
                    m.d.sync += [kept.eq(flags), frame.recalling.eq(~flags.learn)]
                    take_state_word()

            with m.State("State"):
                m.d.comb += [probes.ready.eq(1), self.busy.eq(1), frame.in_state.eq(1)]
                with m.If(probes.valid):
                    take_state_word()

            with m.State("Mask"):
                m.d.comb += [probes.ready.eq(1), self.busy.eq(1), self.in_mask.eq(1)]
                with m.If(probes.valid):
                    advance(final := index == self._mask_words - 1)
                    with m.If(final):
                        complete()
                    with m.Elif(probes.p.last):
                        cut_short()

            with m.State("Learn"):
                m.d.comb += [self.busy.eq(1), frame.learning.eq(1)]
                with m.If(frame.learned):
                    finish()

            with m.State("Recall"):
                m.d.comb += self.busy.eq(1)
                with m.If(frame.recalled):
                    m.next = "Send"

            with m.State("Send"):
                m.d.comb += [results.valid.eq(1), results.p.data.eq(frame.word)]
                m.d.comb += frame.next_index.eq(index + results.ready)
                with m.If(results.ready):
                    advance(final := index == self._words - 1)
                    with m.If(final):
                        m.next = "Trailer"

            for state, trailer in (
                ("Trailer", frame.trailer),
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


def held_units(m: Module, framer: Framer, units: int) -> Signal:
    """A register with a bit set for each unit that the probe under way holds."""
    held = Signal(units, reset_less=True)
    for index, word in enumerate(pieces(held, WORD)):
        with m.If(framer.idle):
            m.d.sync += word.eq(0)
        with m.Elif(framer.in_mask & (framer.frame.index == index)):
            m.d.sync += word.eq(framer.frame.beat)
    return held


def take_probe(m: Module, frame: Any, state: Signal) -> None:
    """Loads ``state`` with each beat of a probe, whatever it has been assigned so far."""
    for index, values in enumerate(pieces(state, WORD)):
        with m.If(frame.in_state & (frame.index == index)):
            m.d.sync += values.eq(frame.beat)
