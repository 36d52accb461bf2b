"""The graded core as its host sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.graded.fixed_point import FixedPoint
from hopfab.golden.network import GradedNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule
from hopfab.hdl.axi import Words
from hopfab.hdl.driver import Array, Held, MatrixDriver
from hopfab.hdl.graded.core import GradedCore, weight_rows
from hopfab.hdl.graded.plan import STEP_LATENCY, GradedPlan


@dataclass(frozen=True, eq=False)
class ArrayDriver(MatrixDriver):
    """That of the graded array, whatever network it runs. A weight is one word."""

    counted: ClassVar[str] = "steps"

    plan: GradedPlan
    array: FixedPoint

    def reweighted(self, weights: Array, bias: Integers) -> Self:
        """Weights in a block of zeros have no place in the core, and stay zero."""
        weights = np.where(self.plan.stored, weights, 0)
        array = replace(self.array, weights=weights, bias=bias)
        return replace(self, weights=weights, bias=bias, array=array)

    def weight_words(self, weights: Array) -> Words:
        return weight_rows(self.plan, weights).astype(np.uint32)

    def output_beats(self, outputs: Integers) -> Words:
        return (outputs << self.plan.beat_shift).astype(np.uint32)

    def outputs(self, beats: Words) -> Integers:
        """The inverse of `output_beats`."""
        return beats.view(np.int32).astype(np.int64) >> self.plan.beat_shift

    def steps_register(self, steps: int) -> int:
        return steps >> self.plan.formats.step_shift

    def usual_clocks(self, recall: Recall) -> Integers:
        assert recall.steps is not None
        return recall.steps * self.plan.step_clocks + 3 * self.plan.units

    def most_clocks(self, recall: Recall | None = None) -> int:
        steps = recall.steps.max() if recall and recall.steps is not None else 0
        return 2 * int(steps) * (self.plan.units**2 + STEP_LATENCY) + 256 * (self.plan.units + 4)


@dataclass(frozen=True, eq=False)
class GradedDriver(ArrayDriver):
    """A state is one beat for each unit, its output times 2^31."""

    network: GradedNetwork

    @classmethod
    def of(cls, network: GradedNetwork, array: FixedPoint, *, lanes: int | None = None) -> Self:
        return cls(network, GradedPlan.of(array, lanes=lanes), array.weights, array.bias, array)

    def core(self) -> GradedCore:
        return GradedCore(self.array, lanes=self.plan.lanes)

    @property
    def flags(self) -> list[str]:
        return ["--lanes", str(self.plan.lanes), "--accuracy", repr(self.array.accuracy)]

    def plans(self, lanes: Sequence[int]) -> Iterator[GradedPlan]:
        return (GradedPlan.of(self.array, lanes=count) for count in lanes)

    def golden(self, probes: Reals, schedule: Schedule = Schedule(), held: Held = None) -> Recall:
        run = self.array.run(self.array.encode(probes), schedule.limit, held)
        return Recall(self.network, self.array.decode(run.outputs), run.codes, steps=run.steps)

    def state_beats(self, states: Reals) -> Words:
        return self.output_beats(self.array.encode(states))

    def states(self, beats: Words) -> Reals:
        return self.array.decode(self.outputs(beats))
