import itertools

import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.ising import annealing
from hopfab.golden.ising.annealing import anneal
from hopfab.golden.ising.cooling import schedule, temperatures
from hopfab.golden.ising.energy import Ising
from hopfab.golden.ising.search import Budget
from hopfab.readers.problems import read_problem


def glass(units, terms, scale=1.0):
    rng = np.random.default_rng(units)
    ends = rng.integers(units, size=(2, terms))
    return Ising.of(scale * rng.normal(size=units), *ends, scale * rng.normal(size=terms))


def same(one, other):
    return one.energy == other.energy and (one.state == other.state).all()


def test_without_a_budget_it_finds_what_enumeration_does():
    ising = glass(14, 60)
    found = anneal(ising)
    least = ising.energy(list(itertools.product([1, -1], repeat=14))).min()
    assert found.energy == pytest.approx(least) == ising.energy(found.state)


@pytest.mark.parametrize(
    ("ising", "least"),
    [
        (Ising.of([], [], [], [], 3), 3),
        (Ising.of([0], [], [], []), 0),
        (Ising.of([2], [], [], []), -2),
        (Ising.of([1e6, -0.5, 0], [], [], []), -1e6 - 0.5),
        (Ising.of([0, 0], [0, 1], [1, 0], [1, -1]), 0),
        (Ising.of([9, 9], [0], [1], [1]), -17),
    ],
)
def test_degenerate_problems(ising, least):
    hot, cold = temperatures(ising)
    assert 0 < cold <= hot < np.inf
    assert anneal(ising, Budget(sweeps=20)).energy == least


def test_the_domains_of_a_ring_merge():
    units = np.arange(200)
    ring = Ising.of(0 * units, units, np.roll(units, 1), -np.ones(200))
    assert anneal(ring, Budget(sweeps=3000)).energy == -200


def test_weights_of_a_far_smaller_scale_are_annealed_too():
    weak = glass(60, 400)
    pairs, least = weak.weights.tocoo(), anneal(weak, Budget(sweeps=1000)).energy
    rows, columns = np.r_[pairs.row, 60], np.r_[pairs.col, 61]
    mixed = Ising.of(np.r_[-weak.bias, 0, 0], rows, columns, np.r_[-pairs.data / 2, 1e7], 1e7)
    assert anneal(mixed, Budget(sweeps=3000)).energy == pytest.approx(least - weak.offset)


def test_one_hot_penalties_give_the_best_assignment():
    from scipy.optimize import linear_sum_assignment

    costs, same_line = np.random.default_rng(0).integers(100, size=(8, 8)), np.ones((8, 8))
    penalty = np.kron(np.eye(8), same_line) + np.kron(same_line, np.eye(8)) - 4 * np.eye(64)
    problem, _ = read_problem(np.diag(costs.ravel()) + 60 * penalty, "qubo")
    found = anneal(problem.ising, Budget(sweeps=5000))
    assert found.energy + 16 * 60 == costs[linear_sum_assignment(costs)].sum()


@pytest.mark.parametrize(
    "budget", [Budget(seconds=0.05, seed=3), Budget(sweeps=1000, seed=3), Budget(sweeps=5)]
)
def test_a_search_is_repeated_on_any_number_of_cores(budget, monkeypatch):
    ising = glass(400, 1500)
    found = anneal(ising, budget)
    assert found.repeat.seconds is None
    for count in 1, 5:
        monkeypatch.setattr(annealing, "cores", lambda count=count: count)
        assert same(anneal(ising, found.repeat), found)
    assert not same(anneal(ising, Budget(sweeps=5, seed=4)), found)


@pytest.mark.parametrize("seconds", [None, 1000])
@pytest.mark.parametrize("sweeps", [1, 8, 23, 24, 25, 777])
def test_it_makes_just_the_sweeps_that_it_is_given(sweeps, seconds, monkeypatch):
    made = []
    monkeypatch.setattr(annealing, "schedule", lambda *a: made.append(a[2]) or schedule(*a))
    anneal(glass(50, 100), Budget(sweeps=sweeps, seconds=seconds))
    assert sum(made) == sweeps


def test_time_that_is_over_goes_to_anneals_that_sweeps_can_repeat(monkeypatch):
    ising, room = glass(50, 100), itertools.chain([1000] * 4, range(120, 0, -1))
    monkeypatch.setattr(annealing._Search, "_sweeps_in_time", lambda _: next(room, 0) / 1.5)
    plan = list(annealing._Search(ising, Budget(seconds=1000), None).plan)
    encores = [job for earlier, job in itertools.pairwise(plan) if job[0] <= earlier[0]]
    assert len({before for before, _ in encores}) > 2
    assert len(set(plan)) == len(plan)
    for before, sweeps in encores:
        search = annealing._Search(ising, Budget(sweeps=before + sweeps), None)
        *series, last = (0, search.best.sweeps), *search.plan
        assert last == (before, sweeps)
        assert series[1:] == plan[: max(len(series) - 1, 0)]


@pytest.mark.parametrize("units", [1, 7, 181, 182])
def test_terms_add_up_in_a_matrix_of_any_size(units):
    rng, wanted = np.random.default_rng(units), np.zeros((units, units))
    (rows, columns), values = rng.integers(units, size=(2, 900)), rng.integers(-2, 3, 900)
    for row, column, value in zip(rows, columns, values, strict=True):
        wanted[[row, column], [column, row]] -= value * (row != column)
    weights = Ising.of(np.zeros(units), rows, columns, values).weights
    assert (weights.toarray() == wanted).all()
    assert weights.nnz == np.count_nonzero(wanted)


def test_a_target_ends_the_search():
    ising = glass(400, 1500)
    long = anneal(ising, Budget(sweeps=2000))
    short = anneal(ising, Budget(sweeps=2000, target=0.98 * long.energy))
    assert long.energy < short.energy <= 0.98 * long.energy
    assert (np.diff(long.history, axis=0) * [1, -1] >= 0).all()
    assert long.history[-1].tolist() == [long.seconds, long.energy]


def test_a_target_out_of_reach_is_given_up(monkeypatch):
    monkeypatch.setattr(annealing, "_WORK_FOR_TARGET", 10**6)
    assert anneal(Ising.of([1], [], [], []), Budget(target=-2)).energy == -1


def test_ctrl_c_gives_the_best_so_far(monkeypatch):
    calls, wait = itertools.count(), annealing.wait

    def interrupted(*arguments):
        if next(calls) == 4:
            raise KeyboardInterrupt
        return wait(*arguments)

    monkeypatch.setattr(annealing, "wait", interrupted)
    ising = glass(400, 1500)
    found = anneal(ising, Budget(seconds=1000))
    assert found.interrupted
    monkeypatch.undo()
    assert same(anneal(ising, found.repeat), found)


def test_temperatures_scale_with_the_problem():
    small, large = temperatures(glass(80, 400)), temperatures(glass(80, 400, 2.0**200))
    assert np.divide(large, small) == pytest.approx(2.0**200)


def test_given_temperatures_are_used_and_checked():
    ising, budget = glass(400, 1500), Budget(sweeps=300)
    assert anneal(ising, budget).energy < anneal(ising, budget, (1e4, 1e3)).energy
    with pytest.raises(InputError, match="a hot and a cold"):
        anneal(ising, budget, (1, 2))


@pytest.mark.parametrize("hot", [1, 10, 1e9])
def test_a_schedule_falls_from_hot_to_cold(hot):
    steps = schedule(hot, 1, 50)
    assert steps[[0, -1]] == pytest.approx([hot, 1])
    assert (np.diff(steps) <= 0).all()


@pytest.mark.parametrize(
    ("name", "best"),
    [("gset/G1.txt", 11624), ("biqmac/w09_100.1", 2096), ("biqmac/bqp250-1.sparse", -45607)],
)
def test_best_known_values(data, name, best):
    problem, _ = read_problem(data / name)
    found = anneal(problem.ising, Budget(sweeps=50_000, target=problem.sign * best))
    assert problem.value(problem.decode(found.state)) == best
