"""The files to take away: Verilog, SPICE, or everything at once with its checks and report."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from hopfab import outputs
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.arguments import (
    DEFAULT_NAME,
    CoreOptions,
    PathLike,
    as_network,
    changed,
    check_keywords,
    checked_name,
    refuse,
)
from hopfab.golden import support
from hopfab.golden.errors import InputError
from hopfab.golden.network import Network
from hopfab.golden.schedule import Schedule
from hopfab.verification import verifying
from hopfab.verification.verdict import Verdict

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Build(Verdict):
    """A verdict, with the files that it is about."""

    files: tuple[Path, ...]


def verilog(
    network: Network | PathLike,
    folder: PathLike,
    *,
    name: str = DEFAULT_NAME,
    mixed: bool = False,
    scale: Scale = Scale(),
    neuron: str = "ideal",
    models: PathLike | None = None,
    **core: Unpack[CoreOptions],
) -> list[Path]:
    """Writes the core, its testbench, a C header, the load image and a FuseSoC core file.

    Or, if ``mixed``, only the controller for the analog array of that ``scale`` and ``neuron``, and
    the switches and comparators between the two, as SPICE.
    """
    check_keywords(core)
    amplifier = Neuron.of(neuron, models)
    if mixed:
        from hopfab.backends.mixed import System

        refuse("shapes a digital core, not --mixed", **core)
        system = System.of(as_network(network), scale=scale, neuron=amplifier)
        return outputs.write(_within(Path(folder), system.files(checked_name(name))))
    refuse("is for --mixed", neuron=not amplifier.ideal, **changed(scale))

    from hopfab.backends.rtl import Design, driver
    from hopfab.hdl.graded.driver import GradedDriver
    from hopfab.verification.digital.kinds.graded import against_real

    design = Design(driver(as_network(network), **core), name=checked_name(name))
    if isinstance(design.driver, GradedDriver):
        distance, losses = against_real(design.driver, np.random.default_rng(0))
        _log.info(
            "The core has %s, and rests within %.2g of the real equations", design.plan, distance
        )
        if losses:
            raise InputError(*losses)
    return outputs.write(_within(Path(folder), design.files()))


def spice(
    network: Network | PathLike,
    folder: PathLike,
    *,
    name: str = DEFAULT_NAME,
    scale: Scale = Scale(),
    neuron: str = "ideal",
    models: PathLike | None = None,
) -> list[Path]:
    """Writes the subcircuit, a deck that runs it, and its parts list."""
    from hopfab.backends.spice import files

    amplifier = Neuron.of(neuron, models)
    texts = files(as_network(network), name=checked_name(name), scale=scale, neuron=amplifier)
    return outputs.write(_within(Path(folder), texts))


def build(
    network: Network | PathLike,
    folder: PathLike,
    *,
    name: str = DEFAULT_NAME,
    scale: Scale = Scale(),
    neuron: str = "ideal",
    models: PathLike | None = None,
    probes: int | None = None,
    seed: int = 0,
    **core: Unpack[CoreOptions],
) -> Build:
    """Writes the network, its Verilog and its SPICE, verifies both, and writes a report.

    Nothing is written until the checks have run. If one fails, the report says so. A network that
    has no circuit gets the digital half.
    """
    from hopfab.backends.rtl import Design, driver
    from hopfab.backends.spice import files as spice_files
    from hopfab.report.page import render

    verifying.check_draw(probes, seed)
    root, network, amplifier = Path(folder), as_network(network), Neuron.of(neuron, models)
    design = Design(driver(network, **core), name=checked_name(name))
    lack = support.obstacle(network, "circuit")
    if analog := lack is None:
        support.require(network, "circuit" if amplifier.ideal else "neurons")
        _log.info("Generating Verilog and SPICE")
    else:
        refuse(f"shapes a circuit. {lack}", neuron=not amplifier.ideal, **changed(scale))
        _log.warning("Building the digital half only. %s", lack)
    files: dict[Path, str | bytes] = {root / "network.npz": network.to_bytes()}
    files |= _within(root / "verilog", design.files())
    if analog:
        texts = spice_files(network, name=name, scale=scale, neuron=amplifier)
        files |= _within(root / "spice", texts)
    outputs.check_replaceable([*files, root / "report.html"])

    checks = [verifying.on_rtl(design, probes, seed)]
    if analog:
        checks.append(verifying.on_spice(network, probes, seed, scale, amplifier, name))
    verdict = verifying.conclude(checks, root)

    _log.info("Drawing the report")
    beside = replace(verdict, evidence=verdict.evidence and verdict.evidence.relative_to(root))
    files[root / "report.html"] = render(
        network,
        beside,
        name=name,
        scale=scale,
        neuron=amplifier,
        rtl=design.recall,
        seed=seed,
        flags=design.driver.flags if any(core.values()) else (),
        schedule=Schedule(update=design.driver.update),
    )
    return Build(verdict.checks, verdict.evidence, files=tuple(outputs.write(files)))


def _within(folder: Path, files: dict[str, str]) -> dict[Path, str]:
    return {folder / name: text for name, text in files.items()}
