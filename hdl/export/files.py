"""A core's Verilog, and the files that go with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
from amaranth.lib import wiring

from hopfab.golden.fixed import largest
from hopfab.golden.network.stochastic import STAGES
from hopfab.golden.schedule import Schedule
from hopfab.hdl.axi import WORD, Flat
from hopfab.hdl.controller import Controller
from hopfab.hdl.driver import Array, Driver
from hopfab.hdl.export.verilog import convert
from hopfab.hdl.plan import Region

_WAIVERS = {
    "CASEINCOMPLETE": "every case statement follows a default assignment",
    "DECLFILENAME": "all modules are in this one file",
    "UNUSED": "results are as wide as they can grow, and then cut",
    "WIDTH": "operands are extended as Verilog defines",
}
_WORDS_A_LINE = 8


@dataclass(frozen=True, eq=False)
class Batch:
    """Probes for the testbench, and a few words on each."""

    schedule: Schedule
    origins: Sequence[str]
    probes: Array


def core_verilog(driver: Driver, name: str) -> str:
    modules = convert(Flat(driver.core()), name)
    return _render("core.v", driver, name, waivers=_WAIVERS, modules=modules)


def bare_verilog(component: wiring.Component, name: str) -> str:
    """A component with plain ports, under what it says of itself."""
    modules = convert(component, name)
    facts = {"name": name, "about": str(component), "waivers": _WAIVERS, "modules": modules}
    return _template("bare.v").render(facts)


def controller_verilog(controller: Controller, name: str, analog_side: str) -> str:
    """The controller of an analog array, with some lines on what its ports must be wired to."""
    return _template("controller.v").render(
        name=name,
        controller=controller,
        analog_side=analog_side.splitlines(),
        waivers=_WAIVERS,
        modules=convert(Flat(controller), name),
    )


def testbench(driver: Driver, name: str, batches: Sequence[Batch]) -> str:
    """A testbench that needs no other file. The first batch runs on the core as it powers up."""
    results = [driver.golden(batch.probes, batch.schedule) for batch in batches]
    cases = [
        zip(
            batch.origins,
            driver.packets(batch.probes),
            driver.state_beats(result.states),
            result.status,
            getattr(result, driver.counted),
            strict=True,
        )
        for batch, result in zip(batches, results, strict=True)
    ]
    writes = [driver.settings(batch.schedule).items() for batch in batches]
    patience = max(map(driver.most_clocks, results))
    batched = zip(writes, cases, strict=True)
    return _render("testbench.v", driver, name, patience=patience, batches=batched)


def companions(driver: Driver, name: str) -> dict[str, str]:
    """The C header, the FuseSoC core file, and any load image in two forms."""
    files = {
        f"{name}.h": _render("driver.h", driver, name),
        f"{name}.core": _render("fusesoc.core", driver, name),
    }
    if not driver.plan.loadable:
        return files
    words, addresses = _hex_words(driver.image()), _hex_words(driver.plan.image_addresses)
    return files | {
        f"{name}_image.h": _render("image.h", driver, name, words=words),
        f"{name}_image.hex": _render("image.hex", driver, name, words=words, addresses=addresses),
    }


def _hex_words(words: Array) -> list[str]:
    return words.astype(">u4").tobytes().hex(" ", 4).split()


def _literal(beats: Array) -> str:
    """Beats as one Verilog value, the first lowest."""
    words = _hex_words(beats[::-1])
    lines = [words[first : first + _WORDS_A_LINE] for first in range(0, len(words), _WORDS_A_LINE)]
    parts = [f"{WORD * len(line)}'h{'_'.join(line)}" for line in lines]
    return parts[0] if len(parts) == 1 else "{" + ",\n           ".join(parts) + "}"


def _c_string(text: str) -> str:
    """A literal with all but the plainest bytes in octal, so that no text can end it."""
    escaped = re.sub(
        rb"[^\w .,+-]", lambda found: b"\\%03o" % found[0][0], text.encode(errors="replace")
    )
    return f'"{escaped.decode()}"'


def _render(template: str, driver: Driver, name: str, **facts: Any) -> str:
    network = driver.network
    facts |= {"name": name, "network": network, "plan": driver.plan, "counted": driver.counted}
    kinds = {kind: network.kind == kind for kind in ("graded", "dense", "stochastic", "layered")}
    kinds["wired"] = driver.style == "wired"
    kinds["graded"] |= kinds["layered"] and not kinds["wired"]
    return _template(template).render(facts | kinds)


def _template(file: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    # A user's name for a pattern stays on its line, and in ASCII. It must not open a comment,
    # where tools look for their directives.
    environment.filters |= {"literal": _literal, "comment": lambda text: ascii(text)[1:-1]}
    environment.filters["c_string"] = _c_string
    environment.globals |= {"largest": largest, "Region": Region, "STAGES": STAGES}
    return environment.get_template(file)
