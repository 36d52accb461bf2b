# amaranth: UnusedElaboratable=no
"""A layer fed back on itself: a synchronous Hopfield memory."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from hopfab.golden.network import BinaryNetwork
from hopfab.hdl.arithmetic import registered
from hopfab.hdl.wired.bare import Bare
from hopfab.hdl.wired.layer import WiredLayer


def sweep(network: BinaryNetwork) -> WiredLayer:
    """The logic that gives the next state from this one, both with 1 for +1.

    With x = 2b - 1 a field is 2 T b + c. If c is even it can be zero, which must leave the unit as
    it is; one more on the diagonal, and one less in the bias, does that.
    """
    weights = network.weights.astype(int)
    halves, odd = divmod(network.bias - weights.sum(axis=1), 2)
    weights.flat[:: network.units + 1] += 1 - odd
    return WiredLayer(weights, halves - (1 - odd), pipelined=False)


class WiredMemory(Bare):
    """Updates all of its units in every clock.

    Members
    -------
    probe : In(units)
        Bit ``i`` is unit ``i``, and 1 means +1.
    load : In(1)
        The next state is ``probe``.
    state : Out(units)
    settled : Out(1)
        The latest update changed nothing. If the network falls into a cycle, this never rises.
    """

    def __init__(self, network: BinaryNetwork) -> None:
        self._sweep, units = sweep(network), network.units
        super().__init__(
            {"probe": In(units), "load": In(1), "state": Out(units), "settled": Out(1)}
        )

    def __str__(self) -> str:
        return (
            "a Hopfield memory. With load high, its next state is the probe; otherwise all units "
            "are updated. Bit i is unit i, and 1 means +1. settled: an update changed nothing."
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.sweep = layer = self._sweep
        state = Signal.like(self.state, reset_less=True)
        updated = Signal()
        m.d.sync += [state.eq(Mux(self.load, self.probe, layer.outputs)), updated.eq(~self.load)]
        m.d.comb += [
            layer.inputs.eq(state),
            self.state.eq(state),
            # Comparing registers keeps this out of the loop, which sets the clock.
            self.settled.eq(updated & (state == registered(m, state, name="before"))),
        ]
        return m
