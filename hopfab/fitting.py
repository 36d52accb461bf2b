"""Fits a network's core to an FPGA: its area, its clock and its time for a recall."""

import logging
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hopfab.backends.rtl import Design
from hopfab.golden.errors import InputError, check_seed
from hopfab.golden.network import Network
from hopfab.golden.patterns import corrupt, random_states
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.fpga import flow
from hopfab.hdl.fpga.devices import DEVICES, Device
from hopfab.hdl.fpga.estimate import Estimate, estimate

NOISE = 0.1
"""The share of units that are wrong in the probes that are timed."""

_ROOM = 1.2  # what is advised leaves this much room for error, and for routing
_TIMED_UNIT_TICKS = 2**17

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
            of their units wrong. If there are no patterns, for random probes.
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
    network: Network,
    device: str = "ecp5-85f",
    *,
    lanes: int | None = None,
    learn: bool = False,
    seed: int = 0,
) -> Fit:
    """Synthesises, places and routes the core that `verilog` writes.

    A core that cannot fit raises `InputError`, with a setting that would.
    """
    if device not in DEVICES:
        raise InputError(f"The device is one of {', '.join(DEVICES)}, not {device!r}")
    check_seed(seed)
    part, design = DEVICES[device], Design(network, lanes=lanes, learn=learn)
    foreseen = estimate(design.plan, part.family)
    if foreseen.share(part) > 1:
        raise _too_large(design, part, foreseen)

    with tempfile.TemporaryDirectory() as scratch:
        _log.info("Synthesising for the %s (on first use the tools take a minute to start)", device)
        (verilog,) = design.sources.values()
        area = flow.synthesise(verilog, design.name, design.plan.address_width, part, Path(scratch))
        _log.info("Placing and routing %d LUTs and %d block RAMs", area.luts, area.brams)
        try:
            timing = flow.route(part, Path(scratch), seed)
        except flow.Overfull as full:
            raise _too_large(design, part, Estimate(full.cells, area.brams)) from full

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
    network, plan = design.network, design.plan
    count = int(np.clip(_TIMED_UNIT_TICKS * plan.stride // plan.units**2, 16, 256))
    if len(network.patterns):
        sources = network.patterns[np.arange(count) % len(network.patterns)]
        probes = corrupt(rng, sources, round(NOISE * network.units))
    else:
        probes = random_states(rng, count, network.units)
    cycles = design.recall(probes).cycles
    assert cycles is not None
    return float(cycles.mean())


def _too_large(design: Design, device: Device, need: Estimate) -> InputError:
    advice = _advice(design, device)
    return InputError(
        f"A core of {design.plan} needs about {need.cells:,} logic cells and {need.brams:,} block "
        f"RAMs, and the {device.name} has {device.luts:,} and {device.rams}. {advice}"
    )


def _advice(design: Design, device: Device) -> str:
    """The first setting with room to spare: fewer lanes, else fewer bits, else a larger part."""
    network = design.network
    parts = [device, *(other for other in DEVICES.values() if other.luts > device.luts)]
    for part in parts:
        for bits in range(network.bits, 1, -1):
            for power in reversed(range(network.units.bit_length() + 1)):
                plan = Plan.sized(network.units, bits, lanes=2**power, learn=design.plan.learn)
                if bits == network.bits:
                    plan = Plan.of(network, lanes=2**power, learn=design.plan.learn)
                need = estimate(plan, part.family)
                roomy = replace(need, cells=int(need.cells * _ROOM)).share(part) <= 1
                if roomy and (plan, part) != (design.plan, device):
                    where = f"--device {part.name} " * (part is not device)
                    narrower = f", once it is stored with --bits {bits}" * (bits < network.bits)
                    return f"It would fit with {where}--lanes {plan.lanes}{narrower}"
    return f"No setting fits {network.units:,} units on any part that hopfab knows"
