"""Dense recall against nearest-neighbour decoding, in how often and how fast; and its core.

python benchmarks/dense.py [PATTERNS] [--fit]
"""

import argparse
import time

import numpy as np

import hopfab
from hopfab.golden.network import DenseNetwork
from hopfab.golden.patterns import Patterns, States, corrupt, random_states
from hopfab.readers import read_patterns

PROBES = 20_000


def nearest(patterns: States, probes: States) -> States:
    """By the largest overlap, in BLAS."""
    columns = patterns.T.astype(np.float32)
    batches = np.array_split(probes.astype(np.float32), len(probes) // 500)
    return patterns[np.concatenate([np.argmax(batch @ columns, axis=1) for batch in batches])]


def compare(title: str, network: DenseNetwork, wrong: int) -> None:
    wanted = np.resize(network.patterns, (PROBES, network.units))
    probes = corrupt(np.random.default_rng(1), wanted, wrong)
    cells = []
    for decode in (
        lambda: hopfab.recall(network, probes).states,
        lambda: nearest(network.patterns, probes),
    ):
        rate = np.mean((decode() == wanted).all(axis=1))
        start = time.process_time()
        decode()
        cells.append(f"{rate:.2%} | {1e6 * (time.process_time() - start) / PROBES:.2f}")
    print(f"| {title} | {wrong} | {' | '.join(cells)} |")


def random_network(count: int) -> DenseNetwork:
    return DenseNetwork.of(Patterns(random_states(np.random.default_rng(0), count, 128)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="?", help="a file or folder to try too")
    parser.add_argument("--fit", action="store_true", help="route a core of 512 patterns")
    arguments = parser.parse_args()

    print("| Patterns | Wrong | Dense | µs | Nearest neighbour | µs |\n" + "|---" * 6 + "|")
    if arguments.patterns:
        network = DenseNetwork.of(read_patterns(arguments.patterns))
        for share in 0.05, 0.1, 0.2, 0.3:
            title = f"{len(network.patterns)} of {network.units} units"
            compare(title, network, round(share * network.units))
    for wrong in 13, 32, 40:
        compare("4,096 random of 128", random_network(4096), wrong)
    if arguments.fit:
        print(hopfab.fit(random_network(512)))


if __name__ == "__main__":
    main()
