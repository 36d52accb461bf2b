"""Confirms fail-soft on RTL, with cores that power up holding damaged weights.

Loading them over the bus would take far more clocks than the probes do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hopfab.backends.rtl import Design
from hopfab.golden.analysis.damage import DamageCurve
from hopfab.golden.graded.sizing import fixed_point
from hopfab.golden.network import BinaryNetwork, GradedNetwork, Network
from hopfab.golden.schedule import Schedule
from hopfab.hdl.binary.driver import BinaryDriver
from hopfab.hdl.driver import Array, Driver
from hopfab.hdl.graded.driver import GradedDriver
from hopfab.verification.verdict import Check

_MOST_PROBES = 16  # for each damaged network
_UNIT_CLOCKS = 100_000  # for them, beyond the first
_FEWEST_UNITS = 32  # a smaller core is hardly faster to simulate
_LANES = 256
_MOST_STEPS = 8  # of threshold units, which may wander for ever once they are damaged


def confirm(network: Network, curves: Sequence[DamageCurve]) -> Check:
    """Each curve's sample must give the golden state, status and count, bit for bit."""
    faults = [fault for curve in curves for fault in _compared(network, curve)]
    mismatches = [fault for fault in faults if fault]
    return Check(
        on="rtl",
        what=f"{len(curves)} damaged networks, each in its core",
        probes=len(faults),
        mismatches=len(mismatches),
        problems=tuple(mismatches[:1]),
    )


def _holding(network: Network, weights: Array) -> Driver:
    """A core with these weights that takes few clocks, so that it is seldom worth compiling."""
    if isinstance(network, GradedNetwork):
        return GradedDriver.of(network, replace(fixed_point(network), weights=weights))
    assert isinstance(network, BinaryNetwork)
    lanes = _LANES if network.units > _LANES else None
    return BinaryDriver.of(network.reweighted(weights, network.bias), lanes=lanes)


def _compared(network: Network, curve: DamageCurve) -> Iterator[str]:
    """For each probe, what is wrong with its result, or nothing."""
    sample, schedule = curve.sample, curve.schedule
    host, probes = _holding(network, sample.weights), sample.probes[:_MOST_PROBES]
    affordable, most = _UNIT_CLOCKS // max(network.units, _FEWEST_UNITS), _MOST_STEPS
    if isinstance(network, GradedNetwork):
        time_constant = host.usual_clocks(host.golden(probes[:1], Schedule(limit=1)))[0]
        most = max(affordable // int(time_constant), 1)
    schedule = replace(schedule, limit=min(schedule.limit, most))
    golden = host.golden(probes, schedule)
    count = max(int(np.sum(host.usual_clocks(golden).cumsum() <= affordable)), 1)
    got = Design(host).recall(probes[:count], schedule)
    for row, where in enumerate(host.differences(got, golden)):
        yield where and f"With {sample.faults:,} {curve.fault}, on probe {row}: {where}"
