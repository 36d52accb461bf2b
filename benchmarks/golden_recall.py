"""Recalls a second: the golden model beside batched NumPy and three packages from PyPI.

    pip install -e '.[bench]' && pip install --no-deps neurodynex3
    python benchmarks/golden_recall.py

All hold the same N/10 random patterns by Hebb's rule, and run probes with 10% of their units
wrong until nothing changes. Storing is not timed. Pinning to one core needs Linux.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from common import memories, noisy, one_core, timed

from hopfab import recall
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import States

Runner = Callable[[States], States]

SIZES = {100: 50_000, 1024: 5_000}  # units: probes
PEER_SHARE = 100  # the peers take one probe at a time, and are given one in this many
REPEATS = 5
MOST_STEPS = 256
LEAST_OVERLAP = 0.95  # a probe starts at 0.8, so a runner that does nothing fails


def golden(network: BinaryNetwork) -> Runner:
    return lambda probes: recall(network, probes).states


def batched_numpy(network: BinaryNetwork) -> Runner:
    """Synchronous, in float32, dropping each probe as soon as it settles or cycles."""
    # Half a unit on the diagonal makes a field of zero keep the unit's value.
    weights = (network.weights + np.eye(network.units) / 2).astype(np.float32)

    def run(probes: States) -> States:
        results, rows = probes.copy(), np.arange(len(probes))
        now = before = probes > 0
        for _ in range(MOST_STEPS):
            after = (2 * now.view(np.int8) - 1).astype(np.float32) @ weights > 0
            moving = (after != now).any(axis=1) & (after != before).any(axis=1)
            results[rows[~moving]] = 2 * after[~moving].view(np.int8) - 1
            rows, before, now = rows[moving], now[moving], after[moving]
            if not len(rows):
                break
        return results

    return run


def with_hopfieldnetwork(network: BinaryNetwork, mode: str) -> Runner:
    import hopfieldnetwork

    peer = hopfieldnetwork.HopfieldNetwork(network.units)
    peer.train_pattern(network.patterns.T.astype(float))

    def run(probe: States) -> States:
        peer.set_initial_neurons_state(probe.astype(float))
        peer.update_neurons(0, mode, run_max=True)
        return peer.S

    return partial(np.apply_along_axis, run, 1)


def with_hopfieldkit(network: BinaryNetwork) -> Runner:
    import hopfieldkit

    peer = hopfieldkit.HopfieldNetwork(network.units).fit(network.patterns)
    return partial(np.apply_along_axis, partial(peer.recall, order="sequential"), 1)


def with_neurodynex(network: BinaryNetwork, mode: str) -> Runner:
    from neurodynex3.hopfield_network import network as neurodynex

    peer = neurodynex.HopfieldNetwork(network.units)
    peer.weights = network.weights / network.units  # what its store_patterns takes a minute to find
    if mode == "async":
        peer.set_dynamics_sign_async()

    def run(probe: States) -> States:
        peer.set_state_from_pattern(probe.astype(float))
        before = peer.state
        for _ in range(MOST_STEPS):
            now = peer.state
            peer.iterate()
            if np.array_equal(peer.state, now) or np.array_equal(peer.state, before):
                break
            before = now
        return peer.state

    return partial(np.apply_along_axis, run, 1)


PEERS: dict[str, Callable[[BinaryNetwork], Runner]] = {
    "hopfieldnetwork, async": partial(with_hopfieldnetwork, mode="async"),
    "hopfieldnetwork, sync": partial(with_hopfieldnetwork, mode="sync"),
    "hopfieldkit, async": with_hopfieldkit,
    "neurodynex3, async": partial(with_neurodynex, mode="async"),
    "neurodynex3, sync": partial(with_neurodynex, mode="sync"),
}


def measure(name: str, run: Runner, probes: States, wanted: States) -> float:
    """The best rate of several runs, after one that warms up and is checked."""
    overlap = np.mean(run(probes) * wanted)
    if overlap < LEAST_OVERLAP:
        raise SystemExit(f"{name} does not recall: its mean overlap is {overlap:.3f}")
    rate = len(probes) / timed(partial(run, probes), REPEATS, time.perf_counter)[1]
    print(f"  {name:32}{rate:12,.0f} /s   overlap {overlap:.3f}", flush=True)
    return rate


def compare(units: int, count: int) -> None:
    network = memories(units, units // 10, "hebb", bits=8)
    wanted, probes = noisy(network, count)
    few = slice(count // PEER_SHARE)

    print(f"N = {units}")
    with one_core():
        ours = measure("hopfab, async", golden(network), probes, wanted)
        batched = measure("batched NumPy, sync", batched_numpy(network), probes, wanted)
        peers = {
            name: measure(name, make(network), probes[few], wanted[few])
            for name, make in PEERS.items()
        }
    measure("hopfab, all cores", golden(network), probes, wanted)
    measure("batched NumPy, all cores", batched_numpy(network), probes, wanted)
    alike = max(rate for name, rate in peers.items() if name.endswith("async"))
    print(
        f"  On one core, hopfab over the fastest asynchronous peer: {ours / alike:.0f}; "
        f"over any peer: {ours / max(peers.values()):.0f}; over batched NumPy: {ours / batched:.1f}"
    )


if __name__ == "__main__":
    for size, probe_count in SIZES.items():
        compare(size, probe_count)
