# amaranth: UnusedElaboratable=no
"""The wired cores as their host sees them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from hopfab.golden import support
from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers, Reals
from hopfab.golden.network import BinaryNetwork, LayeredNetwork
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule, Update
from hopfab.hdl.axi import Words
from hopfab.hdl.driver import Array, Driver, Held
from hopfab.hdl.plan import Plan
from hopfab.hdl.wired.core import MemoryCore
from hopfab.hdl.wired.layer import WiredLayer
from hopfab.hdl.wired.memory import sweep
from hopfab.hdl.wired.pipeline import PipelineCore
from hopfab.hdl.wired.plan import MOST_WEIGHTS, PipelinePlan, Slots, WiredPlan, digest
from hopfab.hdl.wired.stack import WiredStack


def obstacle(network: BinaryNetwork | LayeredNetwork) -> str | None:
    """Why it cannot be wired, if it cannot."""
    if reason := support.obstacle(network, "wired"):
        return reason
    matrices = [network] if isinstance(network, BinaryNetwork) else network.layers
    if (weights := sum(each.weights.size for each in matrices)) > MOST_WEIGHTS:
        return (
            f"--core wired is for up to {MOST_WEIGHTS:,} weights, not {weights:,}; --core array "
            "runs this network"
        )
    return None


def _check(network: BinaryNetwork | LayeredNetwork) -> None:
    if reason := obstacle(network):
        raise InputError(reason)


@dataclass(frozen=True, eq=False)
class WiredDriver(Driver):
    """What the two have in common: one shape, and nothing to load."""

    style: ClassVar[str] = "wired"
    has_lanes: ClassVar[bool] = False

    @property
    def flags(self) -> list[str]:
        return ["--core", self.style]

    def plans(self, lanes: Sequence[int]) -> Iterator[Plan]:
        yield self.plan

    def image(self) -> Words:
        return np.empty(0, np.uint32)

    def most_clocks(self, recall: Recall | None = None) -> int:
        usual = int(self.usual_clocks(recall).max()) if recall else 0
        return 4 * usual + 256 * (self.plan.probe_beats + self.plan.beats + 4)


@dataclass(frozen=True, eq=False)
class MemoryDriver(WiredDriver):
    """Its beats are those of the binary core. It updates synchronously, whatever the schedule."""

    counted: ClassVar[str] = "flips"
    update: ClassVar[Update] = "sync"

    network: BinaryNetwork
    plan: WiredPlan
    sweep: WiredLayer

    @classmethod
    def of(cls, network: BinaryNetwork) -> Self:
        _check(network)
        layer = sweep(network)
        plan = WiredPlan(
            units=network.units,
            bits=network.bits,
            luts=layer.luts,
            ffs=0,
            digest=digest(network.weights, network.bias),
        )
        return cls(network, plan, layer)

    def core(self) -> MemoryCore:
        return MemoryCore(self.sweep, self.plan)

    def golden(self, probes: Array, schedule: Schedule = Schedule(), held: Held = None) -> Recall:
        return super().golden(probes, replace(schedule, update=self.update), held)

    def usual_clocks(self, recall: Recall) -> Integers:
        assert recall.steps is not None
        return recall.steps + 2 * self.plan.beats + 2


@dataclass(frozen=True, eq=False)
class PipelineDriver(WiredDriver):
    """A probe is a raw row, which is sent as its codes. A state is the output units."""

    counted: ClassVar[str] = "steps"

    network: LayeredNetwork
    plan: PipelinePlan
    stack: WiredStack

    @classmethod
    def of(cls, network: LayeredNetwork) -> Self:
        _check(network)
        stack = WiredStack(network)
        plan = PipelinePlan(
            units=network.units,
            bits=network.bits,
            luts=sum(layer.luts for layer in stack.layers),
            ffs=sum(layer.ffs for layer in stack.layers),
            digest=digest(*(a for layer in network.layers for a in (layer.weights, layer.bias))),
            probe=Slots.of(network.inputs, stack.input_shape),
            result=Slots.of(network.outputs, stack.output_shape),
            latency=stack.latency,
        )
        return cls(network, plan, stack)

    def core(self) -> PipelineCore:
        return PipelineCore(self.stack, self.plan)

    def golden(self, probes: Array, schedule: Schedule = Schedule(), held: Held = None) -> Recall:
        return replace(super().golden(probes), steps=np.ones(len(probes), np.int64))

    def packets(self, probes: Array, held: Held = None) -> Words:
        return self.plan.probe.pack(self.network.scaling.encode(probes))

    def state_beats(self, states: Reals) -> Words:
        gain, offset, scale = self._codings()
        return self.plan.result.pack(((states * scale - offset) / gain).astype(np.int64))

    def states(self, beats: Words) -> Reals:
        gain, offset, scale = self._codings()
        return np.asarray((self.plan.result.unpack(beats) * gain + offset) / scale, np.float64)

    def usual_clocks(self, recall: Recall) -> Integers:
        return np.full(len(recall), self.plan.period)

    def most_clocks(self, recall: Recall | None = None) -> int:
        return super().most_clocks() * self.plan.queue + self.plan.clocks

    @property
    def fixed_clocks(self) -> int:
        return self.plan.clocks

    def _codings(self) -> Reals:
        outputs = self.stack.codings[-self.network.outputs :]
        return np.array([(each.gain, each.offset, 2.0**each.shift) for each in outputs]).T
