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

import hopfab

LEAST_RATIO = 1.8

STUDY = """\
seed = [0, 1, 2, 3, 4]

[store]
patterns = "patterns.npy"
rule = ["storkey", "projection"]
bits = [3, 4, 6, 8]

[recall]
noise = [0.05, 0.1, 0.2, 0.3, 0.4]
samples = {samples}
"""


def sweep(folder: Path, workers: int, samples: int) -> tuple[float, bytes]:
    """The command's seconds, and its table."""
    study, output = folder / "study.toml", folder / f"with {workers}"
    study.write_text(STUDY.format(samples=samples))
    command = [sys.executable, "-m", "hopfab", "sweep", str(study), "-o", str(output)]
    start = time.perf_counter()
    subprocess.run([*command, "--workers", str(workers), "-q"], check=True, capture_output=True)
    return time.perf_counter() - start, (output / "results.csv").read_bytes()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=20_000, help="probes at each point")
    samples = parser.parse_args().samples
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        patterns = np.random.default_rng(0).choice([-1, 1], (32, 256))
        np.save(folder / "patterns.npy", patterns)
        # So that neither run has to compile.
        hopfab.recall(hopfab.store(patterns, "projection"), np.resize(patterns, (samples, 256)))
        (one, table), (two, other) = sweep(folder, 1, samples), sweep(folder, 2, samples)
    print(f"200 points: {one:.1f} s with one worker, {two:.1f} s with two: {one / two:.2f} times")
    print("The tables are the same" if table == other else "The tables DIFFER")
    return int(one / two < LEAST_RATIO or table != other)


if __name__ == "__main__":
    sys.exit(main())
