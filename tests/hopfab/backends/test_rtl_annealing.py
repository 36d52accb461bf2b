from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from hopfab.backends import rtl_annealing
from hopfab.backends.rtl import Design
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget
from hopfab.toolchain import ToolError

RNG = np.random.default_rng(0)
PROBLEM = Ising.of(RNG.normal(size=8), *np.triu_indices(8, 1), RNG.normal(size=28), 3)


def test_it_stops_at_the_optimum_and_says_how_to_repeat_that():
    least = PROBLEM.energy(list(product([-1, 1], repeat=8))).min()
    found = rtl_annealing.anneal(PROBLEM, Budget(sweeps=16, runs=4, target=least + 1e-9))
    assert found.energy == pytest.approx(least) == PROBLEM.energy(found.state)
    assert found.repeat.runs < 4
    again = rtl_annealing.anneal(PROBLEM, replace(found.repeat, target=None))
    assert again.history.tolist() == found.history.tolist()


def test_a_core_that_is_one_flip_out_fails(monkeypatch):
    recall = Design.recall

    def miscounted(*arguments):
        result = recall(*arguments)
        return replace(result, flips=result.flips + 1)

    monkeypatch.setattr(Design, "recall", miscounted)
    with pytest.raises(ToolError, match="differs from the golden model: the count of flips"):
        rtl_annealing.anneal(PROBLEM, Budget(sweeps=1, runs=1))
