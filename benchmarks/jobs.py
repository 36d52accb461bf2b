"""What commands.py times. Each function writes its input into the current folder.

The third size of a case is ten times the job of the second: in weights, where it counts units.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import dimod
import numpy as np
from common import memories, noisy
from dense import nearest
from golden_recall import batched_numpy
from graded_recall import loop
from ngspice import find_ngspice, plain

import hopfab
from hopfab.analog.crossbar import Crossbar
from hopfab.golden.network import Network
from hopfab.golden.patterns import random_states

DEGREE, SWEEPS, EPOCHS = 10, 100, 10


class Job(NamedTuple):
    """A command's arguments, the same job in Python, and another's way to do it."""

    line: str
    call: Callable[[], object]
    peer: Callable[[], object] | None = None


class Case(NamedTuple):
    """``job`` takes a size and a seed. A ``long`` case takes minutes past its first size."""

    title: str
    counted: str
    sizes: tuple[int, int, int]
    job: Callable[[int, int], Job]
    peer: str = ""
    long: bool = False

    @property
    def command(self) -> str:
        return self.title.split("`")[1].split()[0]


def table(name: str, rows: np.ndarray) -> np.ndarray:
    np.savetxt(name, rows, "%.4g", ",")
    return rows


def saved(units: int, count: int, rule: str, seed: int) -> Network:
    network = memories(units, count, rule, seed)
    network.save("net.npz")
    return network


def store(rule: str, count: int, units: int, seed: int) -> Job:
    rows = table("rows.csv", random_states(np.random.default_rng(seed), count, units))
    return Job(f"store rows.csv --rule {rule} -o net.npz", partial(hopfab.store, rows, rule))


def import_weights(units: int, seed: int) -> Job:
    weights = table("weights.csv", np.random.default_rng(seed).normal(size=(units, units)))
    return Job("import weights.csv -o net.npz", partial(hopfab.import_weights, weights))


def recall(rule: str, units: int, patterns: int, on: str, count: int, seed: int) -> Job:
    network = saved(units, patterns, rule, seed)
    probes, peer = table("probes.csv", noisy(network, count)[1]), None
    if on == "spice":
        find_ngspice()
        peer = partial(np.apply_along_axis, partial(plain, Crossbar.of(network)), 1, probes)
    elif rule == "dense":
        peer = partial(nearest, network.patterns, probes)
    elif rule == "michel":
        peer = partial(loop, network, "RK45", 1e-4, 16, network.level * probes)
    elif on == "golden":
        peer = partial(batched_numpy(network), probes)
    call = partial(hopfab.recall, network, probes, on)
    return Job(f"recall net.npz probes.csv --on {on}", call, peer)


def of_network(
    line: str,
    function: str,
    units: int,
    seed: int,
    rule: str = "trained",
    count: int = 3,
    **options: Any,
) -> Job:
    """Any command that takes a saved network."""
    network, (command, *flags) = saved(units, count, rule, seed), line.split()
    call = partial(getattr(hopfab, function), network, **options)
    return Job(" ".join([command, "net.npz", *flags]), call)


def written(command: str, units: int, seed: int, **network: Any) -> Job:
    return of_network(f"{command} -o out", command, units, seed, folder="out", **network)


def verify(on: str, units: int, probes: int, seed: int) -> Job:
    line = f"verify --on {on} --probes {probes}"
    return of_network(line, "verify", units, seed, on=on, probes=probes)


def analyze(rule: str, units: int, seed: int) -> Job:
    return of_network("analyze --no-rtl", "analyze", units, seed, rule, rtl=False)


def fit(units: int, seed: int) -> Job:
    return of_network("fit", "fit", units, seed, "hebb")


def estimate_yield(samples: int, seed: int) -> Job:
    return of_network(f"yield --samples {samples}", "estimate_yield", 32, seed, samples=samples)


def census(patterns: int, _seed: int) -> Job:
    return Job(f"census {patterns}", partial(hopfab.census, patterns))


def edges(nodes: int, seed: int) -> np.ndarray:
    """Rows of two nodes, counted from 0, and a weight of ±1."""
    rng, count = np.random.default_rng(seed), nodes * DEGREE // 2
    first = rng.integers(nodes, size=count)
    second = (first + rng.integers(1, nodes, count)) % nodes
    return np.column_stack([first, second, rng.choice([-1, 1], count)])


def solve(nodes: int, seed: int) -> Job:
    graph = edges(nodes, seed) + np.array([1, 1, 0])
    np.savetxt("graph.txt", graph, "%d", header=f"{nodes} {len(graph)}", comments="")
    call = partial(hopfab.solve, "graph.txt", format="maxcut", sweeps=10 * SWEEPS)
    return Job(f"solve graph.txt --format maxcut --sweeps {10 * SWEEPS}", call)


def sample(nodes: int, seed: int) -> Job:
    from dwave.samplers import SimulatedAnnealingSampler

    terms = tuple(edges(nodes, seed).T)
    model = dimod.BinaryQuadraticModel.from_numpy_vectors(np.zeros(nodes), terms, 0, dimod.SPIN)
    samplers = hopfab.Sampler(), SimulatedAnnealingSampler()
    return Job("", *(partial(s.sample, model, num_reads=64, num_sweeps=SWEEPS) for s in samplers))


def train(count: int, seed: int) -> Job:
    from sklearn.neural_network import MLPClassifier

    rng, labels = np.random.default_rng(seed), np.arange(count) % 10
    rows = (rng.normal(size=(10, 64))[labels] + 2 * rng.normal(size=(count, 64))).astype("f4")
    table("data.csv", np.column_stack([rows, labels]))
    peer = MLPClassifier((32,), activation="logistic", max_iter=EPOCHS)
    call = partial(hopfab.train, rows, labels, hidden=32, epochs=EPOCHS)
    line = f"train data.csv --hidden 32 --epochs {EPOCHS} -o net.npz"
    return Job(line, call, partial(peer.fit, rows, labels))


def gate(count: int, seed: int) -> Job:
    """Rows of a random threshold function of 12 inputs."""
    rng = np.random.default_rng(seed)
    inputs = rng.permutation(2**12)[:count, None] >> np.arange(12) & 1
    rows = table("truth.csv", np.column_stack([inputs, (inputs - 0.5) @ rng.normal(size=12) > 0]))
    return Job("gate truth.csv -o net.npz", partial(hopfab.gate, rows))


def sweep(points: int, seed: int) -> Job:
    table("rows.csv", random_states(np.random.default_rng(seed), 8, 128))
    grid = (
        f"seed = {[*range(points)]}",
        "[store]",
        'patterns = "rows.csv"',
        'rule = "hebb"',
        "[recall]",
    )
    Path("study.toml").write_text("\n".join(grid))
    return Job("sweep study.toml -o out", lambda: hopfab.sweep("study.toml", mkdtemp(dir=".")))


CASES = [
    Case("`store`, 12 patterns", "units", (48, 100, 316), partial(store, "trained", 12)),
    Case("`store --rule hebb`, 8", "units", (100, 320, 1012), partial(store, "hebb", 8)),
    Case("`store --rule michel`, 8", "units", (32, 320, 1012), partial(store, "michel", 8)),
    Case("`import`", "units", (32, 320, 1012), import_weights),
    Case(
        "`recall`, 128 units",
        "probes",
        (1, 5000, 50_000),
        partial(recall, "hebb", 128, 8, "golden"),
        "NumPy",
    ),
    Case(
        "`recall`, 26 dense",
        "probes",
        (1, 5000, 50_000),
        partial(recall, "dense", 128, 26, "golden"),
        "BLAS",
    ),
    Case(
        "`recall`, graded",
        "probes",
        (1, 100, 1000),
        partial(recall, "michel", 128, 8, "golden"),
        "SciPy",
    ),
    Case(
        "`recall --on rtl`, 32 units",
        "probes",
        (1, 30, 300),
        partial(recall, "trained", 32, 3, "rtl"),
    ),
    Case(
        "`recall --on spice`, 32 units",
        "probes",
        (1, 4, 40),
        partial(recall, "trained", 32, 3, "spice"),
        "PySpice",
    ),
    Case("`verilog`", "units", (24, 64, 202), partial(written, "verilog")),
    Case("`spice`", "units", (24, 100, 316), partial(written, "spice")),
    Case("`verify --on rtl`, 32 units", "probes", (10, 1000, 10_000), partial(verify, "rtl", 32)),
    Case("`verify --on spice`, 32 units", "probes", (4, 10, 100), partial(verify, "spice", 32)),
    Case("`build`", "units", (12, 16, 51), partial(written, "build", rule="hebb", count=2)),
    Case("`analyze --no-rtl`", "units", (24, 100, 316), partial(analyze, "trained")),
    Case("`analyze --no-rtl`, graded", "units", (8, 12, 38), partial(analyze, "michel")),
    Case("`census`", "patterns", (3, 6, 7), census),
    Case("`fit`", "units", (8, 64, 202), fit, long=True),
    Case("`yield`, 32 units", "samples", (10, 1000, 10_000), estimate_yield),
    Case("`solve`", "nodes", (50, 2000, 20_000), solve),
    Case("`Sampler`", "nodes", (20, 200, 2000), sample, "dwave-samplers"),
    Case("`train`", "rows", (100, 2000, 20_000), train, "scikit-learn"),
    Case("`gate`", "rows", (8, 400, 4000), gate),
    Case("`sweep`", "points", (2, 20, 200), sweep),
]
