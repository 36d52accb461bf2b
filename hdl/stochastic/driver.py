"""The stochastic core as its host sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfab.golden.fixed import Integers
from hopfab.golden.network import StochasticNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule
from hopfab.golden.stochastic.dynamics import REPLICAS, idle_rounds
from hopfab.hdl.axi import Words
from hopfab.hdl.binary.driver import BinaryDriver
from hopfab.hdl.driver import Array
from hopfab.hdl.registers import SEED, Register
from hopfab.hdl.stochastic.core import StochasticCore
from hopfab.hdl.stochastic.plan import StochasticPlan


@dataclass(frozen=True, eq=False)
class StochasticDriver(BinaryDriver):
    """A binary core's, with a schedule in the image and a seed among the settings."""

    has_lanes: ClassVar[bool] = False

    network: StochasticNetwork
    plan: StochasticPlan

    @classmethod
    def holding(cls, network: StochasticNetwork) -> Self:
        return cls(network, StochasticPlan.holding(network), network.weights, network.bias)

    def core(self) -> StochasticCore:
        return StochasticCore(self.network)

    @property
    def flags(self) -> list[str]:
        return []

    def plans(self, lanes: Sequence[int]) -> Iterator[StochasticPlan]:
        units = self.plan.units
        yield self.plan
        for bits in range(self.plan.bits - 1, 1, -1):
            yield StochasticPlan.sized(units, bits, lanes=units)

    def rescheduled(self, schedule: ArrayLike, *, best: bool) -> Self:
        """The same core, once these have been loaded."""
        return replace(self, network=self.network.rescheduled(schedule, best=best))

    def image(self, weights: Array | None = None, bias: Integers | None = None) -> Words:
        schedule = np.append(self.network.schedule, self.network.best)
        return np.insert(super().image(weights, bias), self.plan.units, schedule)

    def settings(self, schedule: Schedule) -> dict[Register, int]:
        return super().settings(schedule) | {SEED: schedule.first_seed}

    def usual_clocks(self, recall: Recall) -> Integers:
        assert recall.flips is not None and recall.steps is not None
        flips = recall.flips * (1 if self.network.best else REPLICAS)
        return flips + REPLICAS * (recall.steps + idle_rounds(self.plan.units))

    def most_clocks(self, recall: Recall | None = None) -> int:
        work = 0
        if recall:
            assert recall.flips is not None and recall.steps is not None
            work = int((recall.flips + recall.steps).max())
        return REPLICAS * (work + 4 * idle_rounds(self.plan.units)) + 256 * (self.plan.beats + 4)
