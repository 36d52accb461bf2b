"""The binary core as its host sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from amaranth.lib import wiring

from hopfab.golden.fixed import Integers
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Recall
from hopfab.hdl.axi import Words
from hopfab.hdl.binary.core import BinaryCore
from hopfab.hdl.binary.plan import BinaryPlan
from hopfab.hdl.driver import Array, MatrixDriver


@dataclass(frozen=True, eq=False)
class BinaryDriver(MatrixDriver):
    """A state is one bit for each unit. A row of weights is all that one unit feeds."""

    counted: ClassVar[str] = "flips"

    network: BinaryNetwork
    plan: BinaryPlan

    @classmethod
    def of(cls, network: BinaryNetwork, *, lanes: int | None = None, learn: bool = False) -> Self:
        plan = BinaryPlan.of(network, lanes=lanes, learn=learn)
        return cls(network, plan, network.weights, network.bias)

    def core(self) -> wiring.Component:
        lanes = None if self.plan.tables else self.plan.lanes
        return BinaryCore(self.network, lanes=lanes, learn=self.plan.learn)

    @property
    def flags(self) -> list[str]:
        return [] if self.plan.tables else ["--lanes", str(self.plan.lanes)]

    def plans(self, lanes: Sequence[int]) -> Iterator[BinaryPlan]:
        units, learn = self.plan.units, self.plan.learn
        yield from (BinaryPlan.of(self.network, lanes=count, learn=learn) for count in lanes)
        for bits in range(self.plan.bits - 1, 1, -1):
            yield from (BinaryPlan.sized(units, bits, lanes=count, learn=learn) for count in lanes)

    def reweighted(self, weights: Array, bias: Integers) -> Self:
        network = self.network.reweighted(weights, bias)
        return replace(self, network=network, weights=network.weights, bias=network.bias)

    def weight_words(self, weights: Array) -> Words:
        plan = self.plan
        slots = np.pad(weights.T, ((0, 0), (0, -plan.units % plan.per_word))).astype(np.uint32)
        slots = slots.reshape(plan.units, -1, plan.per_word) & np.uint32(2**plan.slot - 1)
        shifts = plan.slot * np.arange(plan.per_word, dtype=np.uint32)
        return np.bitwise_or.reduce(slots << shifts, axis=2)

    def usual_clocks(self, recall: Recall) -> Integers:
        assert recall.flips is not None and recall.steps is not None
        plan = self.plan
        ticks = plan.units // plan.stride + 3 * recall.flips + 8 * recall.steps
        return ticks * plan.tick + 3 * plan.beats

    def most_clocks(self, recall: Recall | None = None) -> int:
        plan, work = self.plan, 0
        if recall:
            assert recall.flips is not None and recall.steps is not None
            work = int((recall.flips + recall.steps).max())
        return 32 * (plan.units + plan.groups + work) * plan.column_words + 256 * (plan.beats + 4)
