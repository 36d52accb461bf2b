"""Runs the checks, and leaves evidence of those that fail."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from hopfab import outputs
from hopfab.analog.neurons import Neuron
from hopfab.analog.scale import Scale
from hopfab.arguments import (
    DEFAULT_NAME,
    CoreOptions,
    PathLike,
    Paths,
    as_circuit,
    as_network,
    as_paths,
    changed,
    check_keywords,
    checked_name,
    refuse,
    refuse_unless,
)
from hopfab.golden import support
from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.limits import MAX_ROWS
from hopfab.golden.network import Network
from hopfab.verification.junit import junit_xml
from hopfab.verification.verdict import Check, Verdict
from hopfab.workers import HERE, Spread, spreading

if TYPE_CHECKING:
    from hopfab.backends.rtl import Design
    from hopfab.verification.analog.trial import Trial

BACK_ENDS = "rtl", "spice"

_log = logging.getLogger(__name__)


def verify(
    network: Network | PathLike,
    on: str | Sequence[str] | None = None,
    *,
    probes: int | None = None,
    seed: int = 0,
    name: str | None = None,
    simulator: str | None = None,
    verilog: Paths = (),
    cycle_exact: bool = False,
    subckt: PathLike | None = None,
    scale: Scale = Scale(),
    neuron: str = "ideal",
    models: PathLike | None = None,
    junit: PathLike | None = None,
    evidence: PathLike | None = None,
    scheduler: str | None = None,
    **core: Unpack[CoreOptions],
) -> Verdict:
    """Checks hardware against the golden model.

    Args:
        network: What the hardware should hold, or its file.
        on: Any of ``rtl``, ``spice`` and ``mixed``. Left out: of the first two, those for which a
            file is given, or else all that the network has.
        probes: How many to draw. Left out, enough for a check of some seconds.
        seed: Chooses the probes.
        name: That of the module and the subcircuit. In a given file it is found without this.
        simulator: ``amaranth``, ``icarus`` or ``verilator``. Left out, the quickest.
        verilog: An edited or synthesised core, and any files that it needs.
        cycle_exact: Whether that must also answer in the same clocks as hopfab's own core, with
            these options. A synthesised one should.
        subckt: An edited or extracted subcircuit.
        scale: The circuit's supply, smallest resistor and time constant.
        neuron: Its amplifiers: ``ideal``, ``opamp`` or ``cmos``.
        models: A SPICE file with their op-amp or transistors. Left out, generic ones.
        junit: Where to write the verdict as JUnit XML.
        evidence: Where a failed check makes a folder for its probe and waveforms. Left out, a
            temporary folder that is kept.
        scheduler: The address of a Dask scheduler, whose workers then run the probes.
        core: The `CoreOptions`.
    """
    network = as_network(network)
    given = [back for back, file in zip(BACK_ENDS, (verilog, subckt), strict=True) if file]
    chosen = (given or back_ends(network)) if on is None else [on] if isinstance(on, str) else on
    if not chosen or not set(chosen) <= {*BACK_ENDS, "mixed"}:
        raise InputError(f"Verification is on rtl or spice, or mixed, not {on!r}")
    check_keywords(core)
    refuse_unless("rtl", chosen, **core, simulator=simulator, verilog=verilog)
    amplifier = Neuron.of(neuron, models)
    refuse_unless(
        "spice", as_circuit(chosen), subckt=subckt, neuron=not amplifier.ideal, **changed(scale)
    )
    if set(chosen) == {"mixed"}:
        refuse("is for --on rtl or spice", scheduler=scheduler)
    check_draw(probes, seed)
    if cycle_exact and not verilog:
        raise InputError("--cycle-exact compares the file given as --verilog with hopfab's core")
    name = name and checked_name(name)
    outputs.check_replaceable([Path(junit)] if junit else [])

    checks = []
    if "spice" in chosen:
        support.require(network, "circuit")
    if "mixed" in chosen:
        support.require(network, "mixed")
    with spreading(scheduler) as spread:
        if "rtl" in chosen:
            from hopfab.backends.rtl import Design, driver

            files = as_paths(verilog)
            design = Design(driver(network, **core), name=name, verilog=files, simulator=simulator)
            checks.append(on_rtl(design, probes, seed, cycle_exact, spread))
        file = Path(subckt) if subckt else None
        circuit = network, probes, seed, scale, amplifier, name or DEFAULT_NAME, file
        if "spice" in chosen:
            checks.append(on_spice(*circuit, None, spread))
        if "mixed" in chosen:
            from hopfab.verification.analog.mixed import MixedTrial

            # Each probe starts from what the last one left, so they stay together, and here.
            checks.append(on_spice(*circuit, MixedTrial))
    verdict = conclude(checks, Path(evidence) if evidence else None)
    if junit:
        outputs.write({Path(junit): junit_xml(verdict)})
    return verdict


def back_ends(network: Network) -> Sequence[str]:
    """Those of `BACK_ENDS` that can run it."""
    return ["rtl"] if support.obstacle(network, "circuit") else BACK_ENDS


def check_draw(probes: int | None, seed: int) -> None:
    check_seed(seed)
    if probes is not None and not (
        isinstance(probes, int | np.integer) and 1 <= probes <= MAX_ROWS
    ):
        raise InputError(f"A check takes from 1 to {MAX_ROWS:,} probes, not {probes!r}")


def on_rtl(
    design: "Design",
    probes: int | None,
    seed: int,
    cycle_exact: bool = False,
    spread: Spread = HERE,
) -> Check:
    from hopfab.verification.digital.check import check_core

    _log.info("Checking the core against the golden model")
    return check_core(design, probes=probes, seed=seed, cycle_exact=cycle_exact, spread=spread)


def on_spice(
    network: Network,
    probes: int | None,
    seed: int,
    scale: Scale,
    neuron: Neuron,
    name: str,
    subckt: Path | None = None,
    kind: "type[Trial] | None" = None,
    spread: Spread = HERE,
) -> Check:
    from hopfab.verification.analog.circuit import check_circuit

    _log.info("Checking the circuit against the golden model")
    return check_circuit(
        network,
        probes=probes,
        seed=seed,
        scale=scale,
        neuron=neuron,
        name=name,
        subckt=subckt,
        kind=kind,
        spread=spread,
    )


def conclude(checks: Sequence[Check], parent: Path | None) -> Verdict:
    """The verdict. Each check's first mismatch leaves what replays it, in a new folder."""
    failed = {check.on: check.first for check in checks if check.first}
    if not failed:
        return Verdict(tuple(checks))
    folder = outputs.new_folder(parent or Path(tempfile.mkdtemp(prefix="hopfab-")), "mismatch")
    for on, mismatch in failed.items():
        (folder / on).mkdir()
        mismatch.leave(folder / on)
    return Verdict(tuple(checks), folder)
