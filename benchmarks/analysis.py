"""Times the exact count of fixed points, on usual weights and on the worst.

python benchmarks/analysis.py
"""

import time

import numpy as np

from hopfab.golden.analysis.counting import count
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import random_states


def matrices(units: int) -> dict[str, np.ndarray]:
    rng, eye = np.random.default_rng(0), np.eye(units)
    patterns = random_states(rng, 4, units).astype(int)
    noise = rng.integers(-1000, 1001, (units, units)) * (1 - eye)
    return {
        "Hebb, 4 patterns": patterns.T @ patterns - 4 * eye,
        "random, symmetric": noise + noise.T,
        "random, asymmetric": noise,
        "the same, with a diagonal that holds most units": noise + round(1200 * units**0.5) * eye,
        "ring": np.roll(eye, 1, axis=0) + np.roll(eye, -1, axis=0),
        "identity": eye,
    }


def main() -> None:
    count(BinaryNetwork.of(np.eye(2), bits=2))
    print("| Weights | Units | Fixed points | Processor time, s |\n|---|---|---|---|")
    for units in 30, 36, 42:
        for name, weights in matrices(units).items():
            network, start = BinaryNetwork.of(weights, bits=16), time.process_time()
            counted = count(network)
            total = f"{counted.total:,}" if counted else "past the budget"
            print(f"| {name} | {units} | {total} | {time.process_time() - start:.2f} |")


if __name__ == "__main__":
    main()
