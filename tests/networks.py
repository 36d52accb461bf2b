"""One tiny network of each sort, by its heading in docs/support.md."""

import numpy as np

import hopfab
from hopfab.golden.ising.energy import Ising
from hopfab.golden.network import SparseNetwork, StochasticNetwork, of_energy
from tests.layered import random_layers

PATTERNS = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
RING = np.array([[0, 1, 2, 3], [1, 2, 3, 0]])


def _binary():
    return hopfab.store(PATTERNS[:1], rule="hebb")


NETWORKS = {
    "binary": _binary,
    "graded": lambda: hopfab.store(np.array([[0.6, -0.7]]), rule="michel"),
    "dense": lambda: hopfab.store(PATTERNS, rule="dense"),
    "annealing": lambda: of_energy(Ising.of(np.zeros(4), *RING, np.ones(4), 0.0)),
    "heated": lambda: StochasticNetwork.heated(_binary(), 0.5),
    "sparse": lambda: SparseNetwork.of(RING, -np.ones(4), np.zeros(4)),
    "logistic": lambda: random_layers(1, ["logistic", "logistic"], inputs=2, rows=3),
    "threshold": lambda: random_layers(2, ["threshold", "linear"], inputs=2, rows=3),
    "recurrent": lambda: random_layers(1, ["tanh", "logistic"], inputs=2, rows=3, recurrent=True),
}
