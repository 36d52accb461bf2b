"""A sweep of 200 points with one worker and with two, as whole commands by the wall clock.

    python benchmarks/sweeps.py [--samples 20000]

Run it on an idle machine. The exit status is 1 if two workers are not 1.8 times as fast as one,
or if their tables differ.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

LEAST_RATIO = 1.8

STUDY = """\
seed = {seeds}

[store]
patterns = "patterns.npy"
rule = ["storkey", "projection"]
bits = [3, 4, 6, 8]

[recall]
noise = [0.05, 0.1, 0.2, 0.3, 0.4]
samples = {samples}
"""


def sweep(folder: Path, name: str, workers: int, seeds: int, samples: int) -> tuple[float, bytes]:
    """The command's seconds, and its table."""
    study = folder / f"{name}.toml"
    study.write_text(STUDY.format(seeds=list(range(seeds)), samples=samples))
    command = [sys.executable, "-m", "hopfab", "sweep", str(study), "-o", str(folder / name)]
    start = time.perf_counter()
    subprocess.run([*command, "--workers", str(workers), "-q"], check=True, capture_output=True)
    return time.perf_counter() - start, (folder / name / "results.csv").read_bytes()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=20_000, help="probes at each point")
    samples = parser.parse_args().samples
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        np.save(folder / "patterns.npy", np.random.default_rng(0).choice([-1, 1], (32, 256)))
        sweep(folder, "warm", 1, 1, 1)  # fills the caches of compiled code
        one, table = sweep(folder, "one", 1, 5, samples)
        two, other = sweep(folder, "two", 2, 5, samples)
    print(f"200 points: {one:.1f} s with one worker, {two:.1f} s with two: {one / two:.2f} times")
    print("The tables are the same" if table == other else "The tables DIFFER")
    return int(one / two < LEAST_RATIO or table != other)


if __name__ == "__main__":
    sys.exit(main())
