"""What the player is told, and what it reports, as arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden.fixed import Integers
from hopfab.hdl.axi import WORD, Words, field
from hopfab.hdl.sim.player import BeatArgument, Do, Event, Instruction, Pace

_LINGER = 64  # clocks to wait at the end, for anything that should not come


class Script:
    """Transfers for one core, from a reset on.

    Each waits until those of another kind before it have been taken or answered, but not for any
    result, unless `fence` says so.
    """

    def __init__(self, *, patience: int) -> None:
        """``patience`` is the most clocks for which the core may keep the player waiting."""
        self._blocks: list[NDArray[np.uint64]] = []
        self._last = Do.FENCE
        self._pace = {"idle": 0, "stall": 0, "patience": 0}
        self._results = 0
        self.reset()
        self.pace(patience=patience)

    def pace(
        self, *, idle: int | None = None, stall: int | None = None, patience: int | None = None
    ) -> None:
        """Changes how often, in sixteenths, the player holds back and stalls; or its patience."""
        given = {"idle": idle, "stall": stall, "patience": patience and int(patience).bit_length()}
        self._pace |= {name: value for name, value in given.items() if value is not None}
        self._add(Do.PACE, Pace.const(self._pace).as_bits())

    def send(
        self,
        packets: Words,
        *,
        hold: bool = False,
        learn: bool = False,
        last: bool = True,
        answered: bool = True,
    ) -> None:
        """Sends each row as a probe, closed by ``tlast`` if ``last``."""
        beat = np.arange(packets.shape[1])
        arguments = [
            BeatArgument.const(
                {
                    "first": bool(index == 0 and answered),
                    "last": bool(last and index == beat[-1]),
                    # The flags count on the first beat alone, so the others carry their opposite.
                    "user": {"hold": hold != bool(index), "learn": learn != bool(index)},
                }
            ).as_bits()
            for index in beat
        ]
        self._transfer(Do.BEAT, packets, arguments)
        self._results += len(packets) * answered

    def write(self, addresses: ArrayLike, words: ArrayLike, *, whole: bool = True) -> None:
        """Unless ``whole``, a word's lowest four bits are also its strobes."""
        self._transfer(Do.WRITE if whole else Do.WRITE_PART, words, np.asarray(addresses) // 4)

    def read(self, addresses: ArrayLike) -> None:
        self._transfer(Do.READ, 0, np.asarray(addresses) // 4)

    def overlap(self) -> None:
        """Lets the next transfer start while the last is under way."""
        self._last = Do.FENCE

    def fence(self, clocks: int = 0) -> None:
        """Waits for every result so far, and then for ``clocks`` more."""
        self._add(Do.FENCE, self._results, clocks)
        self._last = Do.FENCE

    def reset(self, *, after: int = 0) -> None:
        """Resets the core ``after`` so many clocks, whatever is under way."""
        self._add(Do.RESET, 0, after)

    def instructions(self) -> NDArray[np.uint64]:
        """All of it, with an end."""
        end = _encode(Do.FENCE, self._results, _LINGER), _encode(Do.STOP, 0, 0)
        return np.concatenate([*self._blocks, *end])

    def _transfer(self, do: Do, words: ArrayLike, arguments: ArrayLike) -> None:
        if self._last not in (do, Do.FENCE):
            self._add(Do.FENCE, 0)
        self._add(do, words, arguments)
        self._last = do

    def _add(self, do: Do, words: ArrayLike, arguments: ArrayLike = 0) -> None:
        self._blocks.append(_encode(do, words, arguments))


def _encode(do: Do, words: ArrayLike, arguments: ArrayLike) -> NDArray[np.uint64]:
    argument = np.asarray(arguments, np.uint64) << Instruction["argument"].offset
    word = np.asarray(words).astype(np.uint32)
    return np.ravel(np.uint64(do << Instruction["do"].offset) | argument | word)


@dataclass(frozen=True, eq=False)
class Log:
    """What a core did.

    Attributes:
        starts: The clock in which each answered probe's first beat was taken.
        beats: Every beat of every result: its data, with ``tlast`` as bit 32.
        beat_clocks: When each was taken.
        writes: The response to each write.
        reads: For each read, its data, with the response from bit 32 up.
        fault: Why the run cannot be trusted, if it cannot.
        events: All that the player reported, with the clocks, as rows of words.
    """

    starts: Integers
    beats: Integers
    beat_clocks: Integers
    writes: Integers
    reads: Integers
    fault: str | None
    events: Words

    @classmethod
    def of(cls, events: Words, unknown: NDArray[np.bool_] | None = None) -> Self:
        """Reads rows of `Event`; ``unknown`` marks those in which a simulator saw X or Z."""

        def column(name: str, where: str | None = None) -> Integers:
            rows = events if where is None else events[column(where) == 1]
            return field(rows, Event, name)

        faults = {
            "drove X or Z": np.zeros(len(events)) if unknown is None else unknown,
            "changed or withdrew a transfer before it was taken": column("unsteady"),
            "stopped answering; the driver gave up": column("stuck"),
        }
        found = [(np.argmax(rows), text) for text, rows in faults.items() if rows.any()]
        fault = None if column("stopped").any() else "the simulation ended before its script"
        if found:
            row, text = min(found)
            fault = f"the core {text} at clock {column('clock')[row]}"
        return cls(
            starts=column("clock", "first"),
            beats=column("result_word", "result") | column("last", "result") << WORD,
            beat_clocks=column("clock", "result"),
            writes=column("write_response", "wrote"),
            reads=column("read_word", "read") | column("read_response", "read") << WORD,
            fault=fault,
            events=events,
        )

    def clock_of(self, channel: str, index: int) -> int:
        """When that entry of ``beats``, ``writes`` or ``reads`` came; if none did, the last."""
        flag = {"beats": "result", "writes": "wrote", "reads": "read"}[channel]
        clocks = field(self.events[field(self.events, Event, flag) == 1], Event, "clock")
        return int(clocks[min(index, len(clocks) - 1)]) if len(clocks) else 0

    def first_difference(self, other: Self) -> int | None:
        """The first clock in which two cores did not do the same, if there is one."""
        shared = min(len(self.events), len(other.events))
        rows = np.flatnonzero((self.events[:shared] != other.events[:shared]).any(axis=1))
        if not len(rows):
            return None  # each log ends with its stop, so neither is the start of the other
        return min(int(field(log.events[rows[0]], Event, "clock")) for log in (self, other))
