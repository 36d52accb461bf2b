"""Times training against scikit-learn's MLP, on optdigits with each fifth of the rows held out.

    HOPFAB_DATA=… python benchmarks/training.py [SEEDS]

The peer gets centred single-precision rows, and each of its solvers a tuned rate or penalty. Its
time is that of the fewest iterations at which every run reaches the accuracy.
"""

import os
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import timed
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import hopfab

Array = NDArray[Any]
Fold = tuple[Array, Array, Array, Array]
"""The rows and labels to train on, and those to test on."""

ACCURACY = 0.965
ITERATIONS = 6, 8, 10, 12, 15, 18, 21, 25, 30, 36, 44, 54
PEERS: list[dict[str, Any]] = [
    {"solver": "lbfgs", "alpha": 0.1},
    {"solver": "adam", "learning_rate_init": 0.04, "alpha": 0.01},
    {"solver": "sgd", "learning_rate_init": 1.0, "alpha": 0.01},
]


def runs(table: Array, seeds: int) -> Iterator[tuple[Fold, int]]:
    rows, labels = table[:, :-1], table[:, -1].astype(int)
    for fifth in range(5):
        held = np.arange(len(table)) % 5 == fifth
        for seed in range(seeds):
            yield (rows[~held], labels[~held], rows[held], labels[held]), seed


def ours(fold: Fold, seed: int, **settings: Any) -> tuple[float, ...]:
    rows, labels, test, truth = fold
    network, seconds = timed(
        partial(hopfab.train, rows, labels, test=test, test_labels=truth, seed=seed, **settings)
    )
    return seconds, network.accuracy, abs(network.accuracy - network.float_accuracy)


def theirs(fold: Fold, seed: int, **settings: Any) -> tuple[float, ...]:
    rows, labels, test, truth = fold
    mean = rows.mean(axis=0)
    rows, test = (((each - mean) / (rows - mean).std()).astype(np.float32) for each in (rows, test))
    peer = MLPClassifier((32,), activation="logistic", random_state=seed, **settings)
    return timed(partial(peer.fit, rows, labels))[1], peer.score(test, truth)


def summary(results: Array) -> str:
    seconds, accuracies = results.T[:2]
    return (
        f"{1e3 * np.median(seconds):5.1f} ms, least {accuracies.min():.2%}, "
        f"mean {accuracies.mean():.2%}"
    )


def main(seeds: int) -> None:
    path = Path(os.environ["HOPFAB_DATA"], "uci", "optdigits_test.csv")
    cases = list(runs(np.loadtxt(path, delimiter=","), seeds))
    for unit, hidden in ("logistic", 32), ("threshold", 64):
        results = np.array([ours(*case, unit=unit, hidden=hidden) for case in cases])
        print(
            f"{hidden} {unit:18}{summary(results)}, off float by {results[:, 2].max():.2%} at most"
        )
    for peer in PEERS:
        for iterations in ITERATIONS:
            found = []
            for case in cases:
                found.append(theirs(*case, max_iter=iterations, **peer))
                if found[-1][1] < ACCURACY:
                    break
            else:
                print(f"{peer['solver']:6}{iterations:3} iterations {summary(np.array(found))}")
                break
        else:
            print(f"{peer['solver']:6} falls short of {ACCURACY:.1%} in some run")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    with threadpool_limits(1):
        main(int(sys.argv[1]) if sys.argv[1:] else 4)
