"""The least network of each sort, by its heading in docs/support.md."""

import numpy as np

import hopfab
from hopfab.golden.ising.energy import Ising
from hopfab.golden.network import StochasticNetwork, of_energy
from tests.layered import random_layers

PATTERNS = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])


def _ring(units):
    ends = np.arange(units)
    return of_energy(Ising.of(np.zeros(units), ends, np.roll(ends, -1), np.ones(units), 0.0))


def _binary():
    return hopfab.store(PATTERNS[:1], rule="hebb")


NETWORKS = {
    "binary": _binary,
    "graded": lambda: hopfab.store(np.array([[0.6, -0.7]]), rule="michel"),
    "dense": lambda: hopfab.store(PATTERNS, rule="dense"),
    "annealing": lambda: _ring(4),
    "heated": lambda: StochasticNetwork.heated(_binary(), 0.5),
    "sparse": lambda: _ring(4_097),
    "logistic": lambda: random_layers(1, ["logistic", "logistic"], inputs=2, rows=3),
    "threshold": lambda: random_layers(2, ["threshold", "linear"], inputs=2, rows=3),
    "recurrent": lambda: random_layers(1, ["tanh", "logistic"], inputs=2, rows=3, recurrent=True),
}
