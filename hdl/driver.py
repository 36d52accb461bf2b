"""A core as its host sees it: the words that load it, the beats of a probe, and their answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from amaranth.lib import wiring
from numpy.typing import NDArray

from hopfab.golden import dynamics
from hopfab.golden.batches import unpack
from hopfab.golden.fixed import Integers
from hopfab.golden.network import Network
from hopfab.golden.outcome import Recall, Status
from hopfab.golden.patterns import States
from hopfab.golden.schedule import Schedule, Update
from hopfab.hdl.axi import SHORT, WORD, Trailer, Words, field
from hopfab.hdl.plan import Plan
from hopfab.hdl.registers import LIMIT, MODE, Register

Array = NDArray[Any]
Held = NDArray[np.bool_] | None

MISSING = -1
"""Stands for a word that never came."""


@dataclass(frozen=True, eq=False)
class Driver(ABC):
    """One kind of core, with what it holds. It touches no wire, so it serves any transport.

    Attributes:
        network: What results are matched with.
        plan: The core's shape.
    """

    counted: ClassVar[str]
    """What a trailer counts: the name of that field of a `Recall`."""

    style: ClassVar[str] = "array"
    """The value of ``--core`` that asks for it."""

    has_lanes: ClassVar[bool] = True
    """Whether ``--lanes`` shapes it."""

    update: ClassVar[Update] = "async"
    """How to ask the golden model for what it does at power-up."""

    network: Network
    plan: Plan

    @abstractmethod
    def core(self) -> wiring.Component:
        """The hardware, powering up with what it holds."""

    @property
    @abstractmethod
    def flags(self) -> list[str]:
        """Those with which the command line builds this core."""

    @abstractmethod
    def plans(self, lanes: Sequence[int]) -> Iterator[Plan]:
        """Other plans to try if this one is too large, with these lanes; the least change first."""

    @abstractmethod
    def image(self) -> Words:
        """What it holds, as the words for the plan's `image_addresses`."""

    @abstractmethod
    def usual_clocks(self, recall: Recall) -> Integers:
        """Roughly how long the core takes over each of these results."""

    @abstractmethod
    def most_clocks(self, recall: Recall | None = None) -> int:
        """A bound on any one of them, at any lanes, with stalls and any upkeep before it."""

    @property
    def fixed_clocks(self) -> int | None:
        """From a probe's first beat to its result's last, if that is the same for all."""
        return None

    def settings(self, schedule: Schedule) -> dict[Register, int]:
        """What to write for a schedule."""
        words = settings(schedule).items()
        return {register: word for register, word in words if register in self.plan.registers}

    def steps_register(self, steps: int) -> int:
        """What that register reads as after so many."""
        return steps

    def golden(self, probes: Array, schedule: Schedule = Schedule(), held: Held = None) -> Recall:
        """What it must answer. Unless the core rounds, that is the network's own recall."""
        return dynamics.recall(self.network, probes, schedule, held)

    def state_beats(self, states: Array) -> Words:
        """One row of beats for each state."""
        return pack_bits(states > 0)

    def states(self, beats: Words) -> Array:
        """The inverse of `state_beats`."""
        return unpack_states(beats, self.plan.units)

    def packets(self, probes: Array, held: Held = None) -> Words:
        """What is sent for each probe. If any units are ``held``, it needs the hold flag."""
        beats = self.state_beats(probes)
        return beats if held is None else np.hstack([beats, pack_bits(held)])

    def split(self, packets: Words, parts: int) -> list[Words]:
        """Into at most so many jobs, each of which a core can take on from its reset."""
        return np.array_split(packets, parts)

    def result_beats(self, recall: Recall) -> Integers:
        """What the core sends for each result, with ``tlast`` as bit 32."""
        last = trailer(recall.codes.astype(int), getattr(recall, self.counted))
        return np.column_stack([self.state_beats(recall.states), last])

    def results(self, beats: Array, cycles: Integers | None = None) -> Recall:
        """The inverse of `result_beats`; ``tlast`` need not be there."""
        counts = {self.counted: field(beats[:, -1:], Trailer, "count")}
        return Recall(
            self.network,
            self.states(beats[:, :-1].astype(np.uint32)),
            field(beats[:, -1:], Trailer, "status").astype(np.uint8),
            flips=counts.get("flips"),
            steps=counts.get("steps"),
            cycles=cycles,
        )

    def differences(self, got: Recall, golden: Recall) -> Iterator[str]:
        """For each result in ``got``, its `first_difference`, or nothing."""
        for ours, theirs in zip(self.result_beats(got), self.result_beats(golden), strict=False):
            yield "" if np.array_equal(ours, theirs) else self.first_difference(ours, theirs)

    def first_difference(self, got: Integers, golden: Integers) -> str:
        """In words, the first place at which two results' beats differ."""
        beat = int(np.argmax(got != golden))
        if got[beat] == MISSING:
            return f"beat {beat} of its result never came"
        if (got[beat] ^ golden[beat]) >> WORD:
            return f"tlast is wrong on beat {beat} of its result"
        core, model = (self.results(beats[None]) for beats in (got, golden))
        if len(units := np.flatnonzero(core.states != model.states)):
            ours, theirs = core.states[0, units[0]], model.states[0, units[0]]
            return f"unit {units[0]} is {ours:+.7g}, and in the golden model {theirs:+.7g}"
        if beat < self.plan.beats:
            return f"the spare bits of beat {beat} are not 0"
        if core.codes != model.codes:
            status = "cut short" if core.codes[0] == SHORT else Status(core.codes[0])
            return f"the status is {status}, and in the golden model {model.status[0]}"
        ours, theirs = (getattr(result, self.counted)[0] for result in (core, model))
        return f"the count of {self.counted} is {ours}, and in the golden model {theirs}"


@dataclass(frozen=True, eq=False)
class MatrixDriver(Driver):
    """That of a core which holds a matrix.

    Attributes:
        weights, bias: The whole numbers that it holds.
    """

    weights: Array
    bias: Integers

    @abstractmethod
    def reweighted(self, weights: Array, bias: Integers) -> Self:
        """The same core, once these have been loaded."""

    @abstractmethod
    def weight_words(self, weights: Array) -> Words:
        """Weights as the bus has them, in the plan's `grid`."""

    def image(self, weights: Array | None = None, bias: Integers | None = None) -> Words:
        """The words for the plan's `image_addresses`: of what it holds, or of these."""
        weights, bias = (
            (self.weights, self.bias) if weights is None or bias is None else (weights, bias)
        )
        return np.append(bias.astype(np.uint32), self.weight_words(weights))


def pack_bits(rows: NDArray[np.bool_]) -> Words:
    """Each row as beats: unit ``i`` is bit ``i % 32`` of beat ``i // 32``."""
    bits = np.pad(rows, ((0, 0), (0, -rows.shape[1] % WORD)))
    return np.packbits(np.ascontiguousarray(bits), axis=1, bitorder="little").view("<u4")


def unpack_states(beats: Words, units: int) -> States:
    """Each row of beats as a state in ±1."""
    return unpack(np.ascontiguousarray(beats, "<u4"), units)


def trailer(status: Any, count: Any) -> Any:
    """A result's last beat, with ``tlast`` as bit 32."""
    return 1 << WORD | status << Trailer["status"].offset | count


def settings(schedule: Schedule) -> dict[Register, int]:
    """What to write for a schedule, in the registers that every core has."""
    return {
        MODE: MODE.word(synchronous=schedule.update == "sync"),
        LIMIT: LIMIT.word(steps=int(schedule.limit)),
    }
