"""Dense recall against nearest-neighbour decoding, in how often and how fast; and its core.

python benchmarks/dense.py [PATTERNS] [--fit]
"""

import argparse

import numpy as np
from common import heading, memories, noisy, row, timed

import hopfab
from hopfab.golden.network import DenseNetwork
from hopfab.golden.patterns import States
from hopfab.readers import read_patterns

PROBES = 20_000


def nearest(patterns: States, probes: States) -> States:
    """By the largest overlap, in BLAS."""
    columns = patterns.T.astype(np.float32)
    batches = np.array_split(probes.astype(np.float32), -(-len(probes) // 500))
    return patterns[np.concatenate([np.argmax(batch @ columns, axis=1) for batch in batches])]


def compare(title: str, network: DenseNetwork, wrong: int) -> None:
    wanted, probes = noisy(network, PROBES, wrong)
    cells = []
    for decode in (
        lambda: hopfab.recall(network, probes).states,
        lambda: nearest(network.patterns, probes),
    ):
        states, seconds = timed(decode, repeats=5)
        cells += f"{np.mean((states == wanted).all(axis=1)):.2%}", f"{1e6 * seconds / PROBES:.2f}"
    row(title, wrong, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="?", help="a file or folder to try too")
    parser.add_argument("--fit", action="store_true", help="route a core of 512 patterns")
    arguments = parser.parse_args()

    heading("Patterns", "Wrong", "Dense", "µs", "Nearest neighbour", "µs")
    if arguments.patterns:
        network = DenseNetwork.of(read_patterns(arguments.patterns))
        for share in 0.05, 0.1, 0.2, 0.3:
            title = f"{len(network.patterns)} of {network.units} units"
            compare(title, network, round(share * network.units))
    for wrong in 13, 32, 40:
        compare("4,096 random of 128", memories(128, 4096, "dense"), wrong)
    if arguments.fit:
        print(hopfab.fit(memories(128, 512, "dense")))


if __name__ == "__main__":
    main()
