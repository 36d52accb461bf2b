"""What a proof is about: a core whose every input is free, with monitors and claims around it."""

from amaranth import Cat, ClockDomain, Instance, Module, Signal, Value
from amaranth.back import rtlil
from amaranth.lib.wiring import In

from hopfab.hdl.axi import core_signature, flat_ports


class Harness:
    """Monitors add their logic to ``m``, which the core's reset does not touch.

    Attributes:
        pins: The core's streams and bus.
        taps: The signals inside the core that monitors look at, by path.
        outputs: All that the model checker may be asked about.
    """

    def __init__(self, plan):
        self.plan, self.m = plan, Module()
        self.pins, self.reset = core_signature(plan.address_width).create(), Signal()
        self._ports = {"rst": (In, self.reset)} | flat_ports(self.pins)
        self._inputs = [value for flow, value in self._ports.values() if flow == In]
        self.taps, self.outputs = {}, {}

    def tap(self, path, shape=1):
        """A signal inside the core."""
        if path not in self.taps:
            self.taps[path] = Signal(shape)
        return self.taps[path]

    def past(self, value):
        """``value`` a clock ago; 0 at power-up."""
        signal = Signal(value.shape())
        self.m.d.sync += signal.eq(value)
        return signal

    def anything(self, width):
        """A value that the model checker picks anew in every clock."""
        self._inputs.append(Signal(width))
        return self._inputs[-1]

    def claim(self, name, *, when=1, then):
        self.outputs[name, "applies"] = self.past(Value.cast(when))
        self.outputs[name, "fails"] = when & ~then

    def hook(self, path, width):
        """Lets a question override this register of the core."""
        self.outputs[path, "register"] = Value.cast(self.tap(path, width))
        self.outputs[path, "free"] = self.anything(width)

    def rtlil(self):
        """The module ``harness``, whose one output is all of ``outputs`` in a row."""
        m = Module()
        m.domains.sync = sync = ClockDomain(reset_less=True)
        m.submodules.monitors = self.m
        m.submodules.core = Instance(
            "hopfield",
            ("i", "clk", sync.clk),
            *(("i" if flow == In else "o", name, v) for name, (flow, v) in self._ports.items()),
            *(("o", f"core.{path}", Value.cast(signal)) for path, signal in self.taps.items()),
        )
        inputs, outputs = Cat(self._inputs), Cat(self.outputs.values())
        free, watched = Signal(len(inputs)), Signal(len(outputs))
        m.d.comb += [inputs.eq(free), watched.eq(outputs)]
        return rtlil.convert(m, name="harness", ports=[sync.clk, free, watched], emit_src=False)
