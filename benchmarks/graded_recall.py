"""Graded recall: the golden model's batch beside a loop over SciPy's ``solve_ivp``.

    python benchmarks/graded_recall.py

Both run 1,000 probes at N = 128 to their ends. An error is the largest on any unit of any probe,
against a tight solution over the whole limit. The loop has every advantage: the exact Jacobian,
and the quickest method, tolerance and stopping time of those whose error is within the bound,
chosen with the answers in hand. It need not tell whether a probe has settled.
"""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
from common import timed
from scipy.integrate import solve_ivp
from threadpoolctl import threadpool_limits

import hopfab
from hopfab.golden.fixed import Reals
from hopfab.golden.graded.dynamics import recall
from hopfab.golden.network import GradedNetwork
from hopfab.golden.patterns import corrupt, random_states

UNITS, PATTERNS, PROBES = 128, 12, 1000
TRIAL_PROBES = 10
BOUNDS = 1e-4, 1e-8, 1e-12  # the last is about the error of ours
METHODS = "RK23", "RK45", "DOP853", "LSODA", "BDF"
TOLERANCES = [10.0**-digits for digits in range(2, 11)]
DURATIONS = 4, 6, 8, 12, 16, 24, 32, 64, 256

Runner = Callable[[Reals], Reals]


def loop(
    network: GradedNetwork, method: str, tolerance: float, duration: float, probes: Reals
) -> Reals:
    model = network.model
    options = {"method": method, "rtol": tolerance, "atol": tolerance}
    if method in ("LSODA", "BDF"):
        options["jac"] = lambda _, u: model.jacobian(u)
    ends = [
        solve_ivp(lambda _, u: model.rates(u), (0, duration), start, **options).y[:, -1]
        for start in model.potentials(probes)
    ]
    return model.outputs(np.array(ends))


def measure(run: Runner, probes: Reals, truth: Reals, repeats: int = 1) -> tuple[float, float]:
    """The least CPU seconds of some runs, and the error."""
    states, seconds = timed(partial(run, probes), repeats)
    return seconds, float(np.abs(states - truth).max())


def quickest(
    network: GradedNetwork, probes: Reals, truth: Reals, bound: float
) -> tuple[str, float, float]:
    """The settings that are quickest on these probes, among those that keep within ``bound``."""

    def trial(*settings: str | float) -> tuple[float, float]:
        return measure(partial(loop, network, *settings), probes, truth)

    long_enough = itertools.dropwhile(lambda end: trial("LSODA", 1e-10, end)[1] > bound, DURATIONS)
    seconds = {}
    for duration, method in itertools.product(itertools.islice(long_enough, 3), METHODS):
        for tolerance in TOLERANCES:
            taken, error = trial(method, tolerance, duration)
            if error <= bound:
                seconds[method, tolerance, duration] = taken
                break
    return min(seconds, key=seconds.__getitem__)


def compare(network: GradedNetwork, probes: Reals) -> None:
    truth = loop(network, "LSODA", 1e-10, DURATIONS[-1], probes)
    ours, error = measure(lambda rows: recall(network, rows).states, probes, truth, repeats=3)
    print(f"{network}\n  {'hopfab':42}{ours:6.2f} s   error {error:.0e}", flush=True)
    for bound in BOUNDS:
        settings = quickest(network, probes[:TRIAL_PROBES], truth[:TRIAL_PROBES], bound)
        theirs, error = measure(partial(loop, network, *settings), probes, truth)
        name = "{}, tolerance {:g}, until {}".format(*settings)
        print(f"  {name:42}{theirs:6.2f} s   error {error:.0e}   ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    patterns = random_states(rng, PATTERNS, UNITS)
    noisy = corrupt(rng, patterns[np.arange(PROBES) % PATTERNS], UNITS // 10)
    synthesised = hopfab.store(patterns, rule="michel")
    hebb = (patterns.T.astype(float) @ patterns - PATTERNS * np.eye(UNITS)) / UNITS
    with threadpool_limits(1):
        compare(synthesised, synthesised.level * noisy)
        compare(GradedNetwork.of(hebb, unit="tanh", gain=4), 0.8 * noisy)
