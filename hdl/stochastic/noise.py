"""The queue of logistic noise, as `hopfab.golden.stochastic.noise` defines it."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.stochastic import noise
from hopfab.hdl.arithmetic import delayed, pieces, registered
from hopfab.hdl.axi import WORD
from hopfab.hdl.stochastic.plan import StochasticPlan

Sample = data.StructLayout(noise.SAMPLE)


class Noise(wiring.Component):
    """Each clock, moves its numbers on by ``samples`` places, and draws as many new ones.

    Members
    -------
    run : In(1)
        While low, it takes the seed. Its first numbers come ``LATENCY`` clocks after this rises.
    seed : In(32)
    temperature : In(temperature_bits)
        That of the numbers which come two clocks later.
    values : Out(units of signed(field_bits))
        The newest first. One that would outweigh any field is cut to the least that still does.
    """

    LATENCY = 6

    def __init__(self, plan: StochasticPlan) -> None:
        self._plan = plan
        super().__init__(
            {
                "run": In(1),
                "seed": In(WORD),
                "temperature": In(plan.temperature_bits),
                "values": Out(data.ArrayLayout(signed(plan.field_bits), plan.units)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count = self._plan.samples
        origins = noise.origins(count).tolist()
        bits = Cat(self._generator(m, index, *words) for index, words in enumerate(origins))
        samples = pieces(bits, Sample.size)[:count]
        fresh = [self._logistic(m, index, Sample(sample)) for index, sample in enumerate(samples)]
        queue = Signal(len(self.values.as_value()), reset_less=True)
        m.d.sync += queue.eq(Cat(*fresh, queue))
        m.d.comb += self.values.eq(queue)
        return m

    def _generator(self, m: Module, index: int, *origin: int) -> Value:
        """The outputs of one xoroshiro128+."""
        first, second = (
            Signal(64, name=f"{name}_{index}", reset_less=True) for name in ("first", "second")
        )
        mixed = first ^ second
        with m.If(self.run):
            m.d.sync += [
                first.eq(first.rotate_left(noise.ROTATION) ^ mixed ^ mixed.shift_left(noise.SHIFT)),
                second.eq(mixed.rotate_left(noise.SECOND_ROTATION)),
            ]
        with m.Else():
            m.d.sync += [first.eq(self.seed.replicate(2) ^ origin[0]), second.eq(origin[1])]
        return registered(m, (first + second)[:64], name=f"random_{index}")

    def _logistic(self, m: Module, index: int, sample: Any) -> Value:
        """⌊τL/2⌋, four clocks after its sample."""
        zeros = Signal(range(noise.EXPONENT_BITS + 1), name=f"zeros_{index}", reset_less=True)
        m.d.sync += zeros.eq(noise.EXPONENT_BITS)
        for place, bit in enumerate(sample.exponent):
            with m.If(bit):
                m.d.sync += zeros.eq(noise.EXPONENT_BITS - 1 - place)

        rows = noise.magnitudes().ravel().tolist()
        table = memory.Memory(shape=noise.MAGNITUDE_BITS, depth=len(rows), init=rows)
        m.submodules[f"table_{index}"] = table
        port = table.read_port()
        mantissa = registered(m, sample.mantissa, name=f"mantissa_{index}")
        m.d.comb += port.addr.eq(Cat(mantissa, zeros))

        magnitude = registered(m, port.data, name=f"magnitude_{index}")
        product = (magnitude * self.temperature)[noise.PRODUCT_FRACTION :]
        whole, top = registered(m, product, name=f"whole_{index}"), self._plan.field_bits - 1
        negative = delayed(m, sample.negative, 4, name=f"negative_{index}", reset_less=True)[-1]
        cut = Signal(top, name=f"cut_{index}")
        m.d.comb += cut.eq(Mux(whole[top:].any(), -1, whole))
        return Cat(cut ^ negative.replicate(top), negative)
