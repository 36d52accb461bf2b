"""Area, clock and time for a recall after routing, beside a plain event-driven loop in C.

    python benchmarks/fpga.py [UNITS ...]

Each network holds N/16 random patterns by Hebb's rule in loadable 4-bit weights, and the probes
have a tenth of their units wrong. The C loop runs on one core of this machine, as does hopfab's
own golden model.
"""

import ctypes
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import heading, memories, noisy, one_core, timed

import hopfab
from hopfab.golden.patterns import States

PROBES = 20_000

PLAIN_C = """
#include <stdint.h>
extern "C" void recall(const int8_t *columns, int8_t *x, int probes) {
  for (; probes--; x += N) {
    int16_t h[N] = {0};
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) h[i] += x[j] * columns[j * N + i];
    for (int j = 0, quiet = 0; quiet < N; j = (j + 1) % N, quiet++)
      if (h[j] * x[j] < 0) {
        x[j] = -x[j], quiet = 0;
        for (int i = 0; i < N; i++) h[i] += 2 * x[j] * columns[j * N + i];
      }
  }
}
"""


def plain_c(network: hopfab.BinaryNetwork) -> Callable[[States], States]:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "plain.so")
        flags = "-O3", "-march=native", "-shared", "-fPIC", f"-DN={network.units}"
        command = ["c++", *flags, "-x", "c++", "-", "-o", str(library)]
        subprocess.run(command, input=PLAIN_C, text=True, check=True)
        function = ctypes.CDLL(str(library)).recall
    columns = network.weights.T.astype(np.int8, order="C")

    def run(probes: States) -> States:
        states = probes.copy()
        function(columns.ctypes, states.ctypes, len(states))
        return states

    return run


def microseconds(run: Callable[[States], object], probes: States) -> float:
    return timed(lambda: run(probes), repeats=9)[1] / len(probes) * 1e6


def measure(units: int) -> None:
    network = memories(units, units // 16, "hebb", bits=4)
    _, probes = noisy(network, PROBES)
    in_c = plain_c(network)
    if not np.array_equal(in_c(probes), hopfab.recall(network, probes).states):
        raise SystemExit("The C loop does not agree with the golden model")

    fit = hopfab.fit(network, "ecp5-85f")
    plain = microseconds(in_c, probes)
    golden = microseconds(lambda rows: hopfab.recall(network, rows), probes)
    print(
        f"| {units} | {fit.luts:,} | {fit.ffs:,} | {fit.brams} | {fit.fmax_mhz:.0f} "
        f"| {fit.cycles:.1f} | {fit.recall_us:.2f} | {plain:.2f} | {golden:.2f} |",
        flush=True,
    )


if __name__ == "__main__":
    heading(
        "Units", "LUT4", "Flip-flops", "RAMs", "MHz", "Cycles", "µs", "Plain C, µs", "Golden, µs"
    )
    with one_core():
        for size in map(int, sys.argv[1:] or (64, 128, 256)):
            measure(size)
