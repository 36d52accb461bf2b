"""The dense core as its host sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfab.golden.errors import InputError, listing
from hopfab.golden.fixed import Integers
from hopfab.golden.network import DenseNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import Patterns
from hopfab.hdl.axi import Words
from hopfab.hdl.dense.core import DenseCore
from hopfab.hdl.dense.plan import DensePlan
from hopfab.hdl.dense.search import distance_latency
from hopfab.hdl.driver import Driver, pack_bits


@dataclass(frozen=True, eq=False)
class DenseDriver(Driver):
    """A state is one bit for each unit, and so is the pattern in a slot.

    Attributes:
        network: The patterns of the slots in use, in their order.
        words: For each slot, its pattern as beats.
        used: For each slot, whether that pattern counts.
    """

    counted: ClassVar[str] = "flips"

    network: DenseNetwork
    plan: DensePlan
    words: Words
    used: NDArray[np.bool_]

    @classmethod
    def of(
        cls,
        network: DenseNetwork,
        *,
        lanes: int | None = None,
        slots: int | None = None,
        learn: bool = False,
    ) -> Self:
        plan = DensePlan.of(network, lanes=lanes, slots=slots, learn=learn)
        count = len(network.patterns)
        words = np.pad(pack_bits(network.patterns > 0), ((0, plan.slots - count), (0, 0)))
        return cls(network, plan, words, np.arange(plan.slots) < count)

    def core(self) -> DenseCore:
        return DenseCore(self.plan, self.words, self.used)

    @property
    def flags(self) -> list[str]:
        return ["--lanes", str(self.plan.lanes), "--slots", str(self.plan.slots)]

    def plans(self, lanes: Sequence[int]) -> Iterator[DensePlan]:
        for count in lanes:
            if count <= self.plan.lanes:
                yield replace(self.plan, lanes=count)

    def image(self) -> Words:
        return np.append(self.used.astype(np.uint32), self.words)

    def adding(self, patterns: Patterns | ArrayLike, slots: ArrayLike | None = None) -> Self:
        """The same core, with these rows of ±1 in these free ``slots``, or else in the first."""
        if not isinstance(patterns, Patterns):
            patterns = Patterns(np.atleast_2d(np.asarray(patterns)))
        free = np.flatnonzero(~self.used)
        if len(free) < len(patterns):
            raise InputError(
                f"The core has {len(free):,} free slots, not {len(patterns):,}; "
                "remove patterns, or build it with more --slots"
            )
        chosen = free[: len(patterns)] if slots is None else np.ravel(slots).astype(np.intp)
        if not len(patterns) == len(chosen) == len(np.intersect1d(chosen, free)):
            raise InputError(f"Each pattern needs a free slot of its own, not {chosen.tolist()}")
        joined = DenseNetwork.of(self.network.stored.followed_by(patterns))
        words, used = self.words.copy(), self.used.copy()
        words[chosen], used[chosen] = pack_bits(patterns.values > 0), True
        order = np.argsort(np.append(np.flatnonzero(self.used), chosen))
        return replace(self, network=joined.only(order), words=words, used=used)

    def removing(self, *names: str) -> Self:
        """The same core, with the slots of these patterns free."""
        if unknown := sorted(map(str, set(names) - set(self.network.names))):
            raise InputError(f"The core holds no pattern named {listing(unknown)}")
        kept, used = ~np.isin(self.network.names, names), self.used.copy()
        used[self.used] = kept
        return replace(self, network=self.network.only(np.flatnonzero(kept)), used=used)

    def writes_to(self, other: Self) -> tuple[Integers, Words]:
        """The addresses and words that make this core hold what ``other`` does.

        A slot is out of use while its pattern is written, so probes may go on meanwhile.
        """
        slots, addresses, image = self.plan.slots, self.plan.image_addresses, other.image()
        differing = self.words != other.words
        undisturbed = self.used & other.used & ~differing.any(axis=1)
        freed = np.flatnonzero(self.used & ~undisturbed)
        written = np.append(
            slots + np.flatnonzero(differing), np.flatnonzero(other.used & ~undisturbed)
        )
        return addresses[np.append(freed, written)], np.pad(image[written], (len(freed), 0))

    def usual_clocks(self, recall: Recall) -> Integers:
        assert recall.steps is not None
        plan = self.plan
        step = plan.rows + plan.lanes + 3 * distance_latency(plan) + 10
        return np.maximum(recall.steps - 1, 1) * step + 2 * plan.beats

    def most_clocks(self, recall: Recall | None = None) -> int:
        steps = int(recall.steps.max()) if recall and recall.steps is not None else 0
        return 8 * (steps + 2) * (self.plan.slots + 32) + 256 * (self.plan.beats + 4)
