"""Fits a network's core to an FPGA: its area, its clock and its time for a recall."""

import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from hopfab.arguments import CoreOptions, PathLike, as_network
from hopfab.backends.rtl import Design, driver
from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.network import Network
from hopfab.golden.network.base import TwoStateNetwork
from hopfab.golden.patterns import corrupt
from hopfab.hdl.axi import core_signature, flat_signature
from hopfab.hdl.binary.plan import LANES_BEYOND, MOST_UNITS_IN_ONE_PASS
from hopfab.hdl.driver import Driver
from hopfab.hdl.fpga import flow
from hopfab.hdl.fpga.devices import DEVICES, Device
from hopfab.hdl.fpga.estimate import Estimate, estimate
from hopfab.verification.probes import disturbed, random_probes

NOISE = 0.1
"""The share of units that are wrong in the probes that are timed."""

_ROOM = 1.2  # what is advised leaves this much room for error, and for routing
_LEAST_TIMED, _MOST_TIMED = 16, 256  # probes
_TIMED_CLOCKS = 2**20

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Fit:
    """A core after placing and routing.

    Attributes:
        device: The part.
        core: What was built.
        luts: LUT4s, with a carry cell as two and with those that serve as RAM.
        ffs: Flip-flops.
        brams: Block RAMs.
        dsps: Multipliers.
        fmax_mhz: The highest clock, with a register on every port.
        critical_path: The registers at the ends of the path that sets it.
        cycles: The mean, from a probe's first beat to its result's last, for patterns with a tenth
            of their units wrong, or with noise if they are graded. Without patterns, for random
            probes.
        recall_us: Those cycles at that clock, in microseconds.
    """

    device: str
    core: str
    luts: int
    ffs: int
    brams: int
    dsps: int
    fmax_mhz: float
    critical_path: tuple[str, str]
    cycles: float
    recall_us: float


def fit(
    network: Network | PathLike,
    device: str = "ecp5-85f",
    *,
    seed: int = 0,
    **options: Unpack[CoreOptions],
) -> Fit:
    """Synthesises, places and routes the core that `verilog` writes.

    A core that cannot fit raises `InputError`, with a setting that would.
    """
    if device not in DEVICES:
        raise InputError(f"The device is one of {', '.join(DEVICES)}, not {device!r}")
    check_seed(seed)
    core = driver(as_network(network), **options)
    part, design = DEVICES[device], Design(core)
    foreseen = estimate(design.plan, part.family)
    if not foreseen.fits(part):
        raise _too_large(core, part, foreseen)

    with tempfile.TemporaryDirectory() as scratch:
        _log.info("Synthesising for the %s (on first use the tools take a minute to start)", device)
        (verilog,) = design.sources.values()
        ports = flat_signature(core_signature(design.plan.address_width).create())
        area = flow.synthesise(verilog, design.name, ports, part, Path(scratch))
        _log.info("Placing and routing %d LUTs and %d block RAMs", area.luts, area.brams)
        try:
            timing = flow.route(part, area, Path(scratch), seed)
        except flow.Overfull as full:
            raise _too_large(core, part, Estimate(full.cells, area.brams, area.dsps)) from full

    _log.info("Timing recalls in simulation")
    cycles = _mean_cycles(design, np.random.default_rng(seed))
    return Fit(
        device=device,
        core=str(design.plan),
        **vars(area),
        **vars(timing),
        cycles=cycles,
        recall_us=cycles / timing.fmax_mhz,
    )


def _mean_cycles(design: Design, rng: np.random.Generator) -> float:
    network = design.driver.network
    if fixed := design.driver.fixed_clocks:
        return fixed
    sources = np.resize(network.patterns, (_MOST_TIMED, network.units))
    if not len(network.patterns):
        probes = random_probes(network, _MOST_TIMED, rng)
    elif isinstance(network, TwoStateNetwork):
        probes = corrupt(rng, sources, round(NOISE * network.units))
    else:
        probes = disturbed(network, sources, rng)
    usual = design.driver.usual_clocks(design.driver.golden(probes[:_LEAST_TIMED])).mean()
    cycles = design.recall(probes[: max(int(_TIMED_CLOCKS / usual), _LEAST_TIMED)]).cycles
    assert cycles is not None
    return float(cycles.mean())


def _too_large(core: Driver, device: Device, need: Estimate) -> InputError:
    needs, has = f"{need.cells:,} logic cells", f"{device.luts:,}"
    if need.dsps:
        needs, has = f"{needs}, {need.dsps:,} multipliers", f"{has}, {device.dsps}"
    return InputError(
        f"A core of {core.plan} needs about {needs} and {need.brams:,} block RAMs, and the "
        f"{device.name} has {has} and {device.rams}. {_advice(core, device)}"
    )


def _advice(core: Driver, device: Device) -> str:
    """The first setting with room to spare: fewer lanes, else fewer bits, else a larger part."""
    most = core.plan.units if core.plan.units <= MOST_UNITS_IN_ONE_PASS else LANES_BEYOND
    lanes = [2**power for power in reversed(range((most - 1).bit_length() + 1))]
    for part in device, *(other for other in DEVICES.values() if other.luts > device.luts):
        for plan in core.plans(lanes):
            other = (plan, part) != (core.plan, device)
            if other and estimate(plan, part.family).fits(part, _ROOM):
                flags = [f"--device {part.name}"] * (part is not device)
                flags += [f"--lanes {plan.lanes}"] * core.has_lanes
                stored = f", once it is stored with --bits {plan.bits}"
                narrower = stored if plan.bits < core.plan.bits else ""
                return f"It would fit with {' '.join(flags) or 'this part'}{narrower}"
    if core.style == "wired":
        return "With --core array its weights would be in memory, which is far smaller"
    return f"No setting fits {core.plan.units:,} units on any part that hopfab knows"
