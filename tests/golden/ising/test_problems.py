from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from hopfab.golden.ising.problems import MaxCut, Qubo, Spins, Tour
from hopfab.golden.ising.problems.touring import anneal_tour
from hopfab.golden.ising.search import Budget

TERMS = {
    MaxCut: lambda one, other, same: one != other,
    Qubo: lambda one, other, same: one > 0 and other > 0,
    Spins: lambda one, other, same: one if same else one * other,
}


def length(distances, order):
    return sum(distances[order[stop - 1], order[stop]] for stop in range(len(order)))


def shortest(distances):
    return min(length(distances, (0, *rest)) for rest in permutations(range(1, len(distances))))


@pytest.mark.parametrize("kind", TERMS)
def test_every_state_has_the_value_and_energy_of_its_terms(kind):
    # Twenty terms on five of six variables: repeats, both orders, diagonals, and one left alone.
    rng = np.random.default_rng(0)
    rows, columns = rng.integers(5, size=(2, 20))
    weights = np.append(rng.normal(size=19), 0)
    problem = kind(6, rows, columns, weights)
    for state in map(np.array, product([-1, 1], repeat=6)):
        terms = zip(rows, columns, weights, strict=True)
        wanted = sum(w * TERMS[kind](state[i], state[j], i == j) for i, j, w in terms)
        assert problem.value(problem.decode(state)) == pytest.approx(wanted)
        assert problem.sign * problem.ising.energy(state) == pytest.approx(wanted)


def test_a_tours_energy_is_its_length_even_if_the_ways_there_and_back_differ():
    distances = np.random.default_rng(1).random((5, 5))
    tour = Tour(distances)
    for order in permutations(range(5)):
        state = 2 * np.eye(5, dtype=np.int8)[:, order].ravel() - 1
        assert tour.ising.energy(state) == pytest.approx(length(distances, order))
        assert tour.value(tour.decode(state)) == pytest.approx(length(distances, order))


@pytest.mark.parametrize("far", [0, 50])
def test_the_lowest_of_all_states_is_the_shortest_tour(far):
    tour = Tour.through(np.random.default_rng(2).random((4, 2)) + far * np.c_[[0, 0, 1, 1]])
    states = 2 * (np.arange(2**16)[:, None] >> np.arange(16) & 1) - 1
    order = tour.decode(states[tour.ising.energy(states).argmin()])
    assert tour.value(order) == pytest.approx(shortest(tour.distances))


@pytest.mark.parametrize("visits", [np.eye(3)[[0, 0, 1]], np.eye(3)[:, [0, 0, 1]], np.ones((3, 3))])
def test_a_state_that_misses_or_repeats_a_city_is_no_tour(visits):
    assert Tour(np.ones((3, 3))).decode(2 * visits.ravel() - 1) is None


def test_too_low_a_penalty_is_raised_until_tours_come():
    tour = replace(Tour.through(np.random.default_rng(3).random((8, 2))), strictness=0.04)
    assert tour.decode(anneal_tour(tour, Budget(sweeps=32)).state) is None
    order = tour.decode(anneal_tour(tour, Budget(sweeps=60_000)).state)
    assert tour.value(order) == pytest.approx(shortest(tour.distances))


def test_a_search_by_the_clock_can_be_repeated_without_it():
    tour = Tour.through(np.random.default_rng(4).random((14, 2)))
    found = anneal_tour(tour, Budget(seconds=0.1, seed=5))
    assert np.array_equal(anneal_tour(tour, found.repeat).state, found.state)
