"""A layered network's graded core, as its host sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hopfab.golden.fixed import Reals
from hopfab.golden.layered.fixed import FixedLayers
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule
from hopfab.hdl.axi import Words
from hopfab.hdl.driver import Array, Held
from hopfab.hdl.graded.driver import ArrayDriver
from hopfab.hdl.graded.layered_core import LayeredCore, LayeredPlan


@dataclass(frozen=True, eq=False)
class LayeredDriver(ArrayDriver):
    """A probe is a raw row, and a state is the output units.

    For a recurrent network the rows of one call are a sequence, or several along a first axis.

    Attributes:
        mapped: The network as the core powers up with it.
    """

    network: LayeredNetwork
    plan: LayeredPlan
    mapped: FixedLayers

    @classmethod
    def of(
        cls, network: LayeredNetwork, *, lanes: int | None = None, cascade: bool = False
    ) -> Self:
        fixed = FixedLayers.of(network, cascade=cascade)
        plan, array = LayeredPlan.holding(fixed, lanes=lanes), fixed.array
        return cls(network, plan, array.weights, array.bias, array, fixed)

    @property
    def fixed(self) -> FixedLayers:
        """With whatever has been loaded since."""
        return replace(self.mapped, array=self.array)

    def core(self) -> LayeredCore:
        return LayeredCore(self.fixed, lanes=self.plan.lanes)

    @property
    def flags(self) -> list[str]:
        cascade = ["--cascade"] * self.mapped.cascade
        return ["--core", self.style, "--lanes", str(self.plan.lanes), *cascade]

    def plans(self, lanes: Sequence[int]) -> Iterator[LayeredPlan]:
        return (LayeredPlan.holding(self.fixed, lanes=count) for count in lanes)

    def golden(self, probes: Array, schedule: Schedule = Schedule(), held: Held = None) -> Recall:
        return self.fixed.recall(probes, schedule.limit)

    def packets(self, probes: Array, held: Held = None) -> Words:
        """One for each row. No unit can be held."""
        beats = self.network.scaling.encode(probes)
        if self.plan.carried:
            goes_on = np.indices(beats.shape[:-1])[-1] > 0
            beats = np.concatenate([beats, goes_on[..., None]], axis=-1)
        return beats.reshape(-1, self.plan.probe_beats).astype(np.uint32)

    def split(self, packets: Words, parts: int) -> list[Words]:
        """A sequence stays whole, since the core carries its state."""
        starts = np.flatnonzero(packets[:, -1] * bool(self.plan.carried) == 0)
        shares = np.array_split(starts, min(parts, len(starts)))
        return np.split(packets, [share[0] for share in shares[1:]])

    def state_beats(self, states: Reals) -> Words:
        return self.output_beats(self.mapped.encode(states))

    def states(self, beats: Words) -> Reals:
        return self.mapped.decode(self.outputs(beats))
