"""Times the synthesis against the recursive rule, through `hopfab.store`, checks included.

python benchmarks/michel.py
"""

from functools import partial

import numpy as np
from common import timed

import hopfab
from hopfab.golden.patterns import random_states

SIZES = (256, 25), (1024, 100), (2048, 200)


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
        slow, fast = (1e3 * timed(job, repeats=21)[1] for job in (afresh, add))
        print(
            f"| {units} | {count + 1} | {slow:.1f} | {fast:.2f} | {slow / fast:.1f} | {error:.0e} |"
        )


if __name__ == "__main__":
    main()
