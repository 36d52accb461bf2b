"""Confirms fail-soft on RTL: a core powers up sound, and is loaded with damaged weights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hopfab.backends.rtl import Design, driver
from hopfab.golden.analysis.damage import DamageCurve
from hopfab.golden.network import BinaryNetwork, Network
from hopfab.hdl.driver import Array, MatrixDriver
from hopfab.hdl.sim.simulators import Simulator
from hopfab.verification.verdict import Check

_MOST_PROBES = 16  # for each damaged network
_UNIT_CLOCKS = 100_000  # for them, beyond the first
_MOST_STEPS = 8  # of threshold units, which may wander for ever once they are damaged
_WIDEST = 256  # units up to which the fastest core compiles in seconds
_LANES = 32


class _Reloaded(Design):
    """The simulator of a sound core, with the load image and the answers of other weights."""

    def __init__(self, sound: Design, weights: Array) -> None:
        assert isinstance(sound.driver, MatrixDriver)
        super().__init__(sound.driver.reweighted(weights, sound.driver.bias))
        self._sound = sound

    def simulator(self, clocks: int, *, on_verilog: bool = False) -> Simulator:
        return self._sound.simulator(clocks, on_verilog=on_verilog)


def confirm(network: Network, curves: Sequence[DamageCurve]) -> Check:
    """Each curve's sample must give the golden state, status and count, bit for bit."""
    sound = Design(driver(network, lanes=_LANES if network.units > _WIDEST else None))
    faults = [fault for curve in curves for fault in _compared(sound, curve)]
    mismatches = [fault for fault in faults if fault]
    return Check(
        on="rtl",
        what=f"{len(curves)} damaged networks, loaded into the core over its bus",
        probes=len(faults),
        mismatches=len(mismatches),
        problems=tuple(mismatches[:1]),
    )


def _compared(sound: Design, curve: DamageCurve) -> Iterator[str]:
    """For each probe, what is wrong with its result, or nothing."""
    sample = curve.sample
    design = _Reloaded(sound, sample.weights)
    host, probes = design.driver, sample.probes[:_MOST_PROBES]
    schedule = curve.schedule
    if isinstance(host.network, BinaryNetwork):
        schedule = replace(schedule, limit=min(schedule.limit, _MOST_STEPS))
    golden = host.golden(probes, schedule)
    work = host.usual_clocks(golden).cumsum() * host.plan.units
    count = max(int(np.sum(work <= _UNIT_CLOCKS)), 1)
    got = host.result_beats(design.recall(probes[:count], schedule, load=True))
    for row, (ours, theirs) in enumerate(zip(got, host.result_beats(golden), strict=False)):
        where = "" if np.array_equal(ours, theirs) else host.first_difference(ours, theirs)
        yield where and f"With {sample.faults:,} {curve.fault}, on probe {row}: {where}"
