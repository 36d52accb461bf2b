"""Parts that are of use without the streams."""

from amaranth import Shape
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.errors import InputError
from hopfab.hdl.wired.sums import width


class Bare(wiring.Component):
    """A component with plain ports. Its ``str`` says how to use them."""

    def verilog(self, name: str) -> str:
        """It alone as a Verilog-2005 module, with ``clk`` and ``rst`` before its own ports."""
        from hopfab.hdl.export.files import bare_verilog

        if not (name.isascii() and name.isidentifier()):
            raise InputError(f"A module's name is letters, digits and underscores, not {name!r}")
        return bare_verilog(self, name)


class Pipeline(Bare):
    """Takes a row of ``inputs`` in every clock, and gives its ``outputs`` ``latency`` clocks later.

    In both, values of ``input_shape`` or ``output_shape`` lie side by side, the first lowest.
    """

    def __init__(self, inputs: list[range], outputs: list[range], latency: int) -> None:
        self.input_shape, self.output_shape = shape_of(inputs), shape_of(outputs)
        self.output_ranges, self.latency = outputs, latency
        super().__init__(
            {
                "inputs": In(len(inputs) * self.input_shape.width),
                "outputs": Out(len(outputs) * self.output_shape.width),
            }
        )

    def __str__(self) -> str:
        return (
            f"inputs of {self.input_shape} and outputs of {self.output_shape} lie side by side, "
            f"the first lowest. It takes a row in every clock, and answers {self.latency} later."
        )


def shape_of(ranges: list[range]) -> Shape:
    """The narrowest that holds them all."""
    low, high = min(each[0] for each in ranges), max(each[-1] for each in ranges)
    return Shape(width(low, high), low < 0)
