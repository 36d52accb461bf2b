"""Times the synthesis against the recursive rule, through `hopfab.store`, checks included.

python benchmarks/michel.py
"""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np

import hopfab
from hopfab.golden.patterns import random_states

SIZES = (256, 25), (1024, 100), (2048, 200)


def cpu_ms(job: Callable[[], object], repeats: int = 21) -> float:
    """The median time of one run."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * median(times)


def main() -> None:
    print("| Units | Memory | Synthesis, ms | Added, ms | Ratio | Largest difference |")
    print("|---|---|---|---|---|---|")
    for units, count in SIZES:
        patterns = random_states(np.random.default_rng(0), count + 1, units)
        afresh = partial(hopfab.store, patterns, "michel")
        add = partial(hopfab.store, patterns[-1], onto=hopfab.store(patterns[:-1], "michel"))
        whole, grown = afresh(), add()
        error = max(
            np.abs(whole.weights - grown.weights).max(), np.abs(whole.bias - grown.bias).max()
        )
        slow, fast = cpu_ms(afresh), cpu_ms(add)
        print(
            f"| {units} | {count + 1} | {slow:.1f} | {fast:.2f} | {slow / fast:.1f} | {error:.0e} |"
        )


if __name__ == "__main__":
    main()
