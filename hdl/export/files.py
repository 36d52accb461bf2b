"""The core's Verilog, and the files that go with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import jinja2
from numpy.typing import NDArray

from hopfab.golden.binary import Schedule
from hopfab.golden.fixed import largest
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.outcome import Status
from hopfab.golden.patterns import States
from hopfab.hdl.axi import WORD, Flat
from hopfab.hdl.binary import driver
from hopfab.hdl.binary.core import BinaryCore, shape_word
from hopfab.hdl.binary.image import Image, Region, column_stride
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.export.verilog import convert
from hopfab.hdl.registers import REGISTERS

_WAIVERS = {
    "CASEINCOMPLETE": "every case statement follows a default assignment",
    "DECLFILENAME": "all modules are in this one file",
    "UNUSED": "results are as wide as they can grow, and then cut",
    "WIDTH": "operands are extended as Verilog defines",
}


@dataclass(frozen=True, eq=False)
class Case:
    """A probe for the testbench, and the golden model's result."""

    about: str
    probe: States
    state: States
    status: Status
    flips: int
    steps: int


def core_verilog(core: BinaryCore, name: str) -> str:
    modules = convert(Flat(core), name)
    return _render("core.v", name=name, plan=core.plan, waivers=_WAIVERS, modules=modules)


def testbench(plan: Plan, name: str, batches: Sequence[tuple[Schedule, Sequence[Case]]]) -> str:
    """A testbench that needs no other file. The first batch runs on the core as it powers up."""
    cases = [case for _, batch in batches for case in batch]
    return _render(
        "testbench.v",
        name=name,
        plan=plan,
        patience=max(driver.most_clocks(plan, flips=c.flips, steps=c.steps) for c in cases),
        batches=[(driver.settings(schedule).items(), batch) for schedule, batch in batches],
    )


def companions(plan: Plan, network: BinaryNetwork, name: str) -> dict[str, str]:
    """The C header, the load image in two forms, and the FuseSoC core file."""
    image = Image.of(plan, network.weights, network.bias)
    facts = {"name": name, "plan": plan, "words": _hex_words(image.words)}
    return {
        f"{name}.h": _render(
            "driver.h",
            **facts,
            registers=REGISTERS,
            bias_base=Region.BIAS.base(plan),
            weights_base=Region.WEIGHTS.base(plan),
            column_stride=column_stride(plan),
            largest_bias=largest(plan.bias_bits),
            largest_weight=largest(plan.bits),
        ),
        f"{name}_image.h": _render(
            "image.h", **facts, shape=shape_word(replace(plan, learn=False))
        ),
        f"{name}_image.hex": _render("image.hex", **facts, addresses=_hex_words(image.addresses)),
        f"{name}.core": _render("fusesoc.core", **facts),
    }


def _hex_words(words: NDArray[Any]) -> list[str]:
    return words.astype(">u4").tobytes().hex(" ", 4).split()


def _hex_state(state: States) -> str:
    beats = driver.pack(state[None])[0]
    return f"{WORD * len(beats)}'h{'_'.join(_hex_words(beats[::-1]))}"


def _render(template: str, **facts: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    # A user's name for a pattern stays on its line, and in ASCII.
    environment.filters |= {"hex": _hex_state, "comment": lambda text: ascii(text)[1:-1]}
    return environment.get_template(template).render(facts)
