from functools import cache
from itertools import combinations_with_replacement, permutations, product

import numpy as np
import pytest
from scipy.linalg import hadamard

import hopfab
from hopfab import InputError

census = cache(hopfab.census)


def cube(m):
    return np.array(list(product((1, -1), repeat=m)))


def orthogonal(m, units):
    """Patterns with each combination of signs equally often, some negated, in a random order."""
    random = np.random.default_rng(units)
    half = cube(m)[: 2 ** (m - 1)]
    columns = random.permutation(np.tile(half, (units // len(half), 1)))
    patterns = (columns * random.choice((-1, 1), (units, 1))).T
    np.testing.assert_array_equal(patterns @ patterns.T, units * np.eye(m))
    return patterns


def held(states, patterns):
    return (states * (states @ (patterns.T @ patterns)) > 0).all(axis=-1)


def members(weights, patterns):
    moved = np.array(list(set(permutations(weights))))[:, None] * cube(len(weights))
    return set(map(tuple, np.sign(moved.reshape(-1, len(weights)) @ patterns).tolist()))


@pytest.mark.parametrize(
    ("m", "row"),
    [
        (1, (2, 2, 1, 2)),
        (2, (4, 4, 1, 4)),
        (3, (14, 14, 2, 14)),
        (4, (40, 104, 3, 40)),
        (5, (1402, 1882, 7, 122)),
        (6, (21228, 94572, 21, 364)),
        (7, (3548358, 15028134, 135, 1094)),
    ],
)
def test_the_known_counts(m, row):
    found = census(m)
    assert (found.fixed_points, found.orthants, len(found.classes), found.odd_mixtures) == row


def test_eight_patterns_meet_as_many_orthants_as_there_are_threshold_functions_of_seven():
    assert (census(8).orthants, len(census(8).classes)) == (8_378_070_864, 2470)


@pytest.mark.parametrize(
    ("m", "units"), [(1, 5), (2, 6), (3, 4), (3, 12), (4, 8), (4, 16), (5, 16)]
)
def test_the_fixed_classes_are_the_fixed_points_among_all_states(m, units):
    patterns, states = orthogonal(m, units), cube(units)
    expected = set(map(tuple, states[held(states, patterns)].tolist()))
    fixed = [members(each.weights, patterns) for each in census(m).classes if each.fixed]
    assert set().union(*fixed) == expected
    assert census(m).fixed_points == len(expected)


def test_orthogonal_patterns_with_uneven_combinations_are_another_matter():
    assert held(cube(8), hadamard(8)[:5]).sum() != census(5).fixed_points


@pytest.mark.parametrize("m", [5, 6])
def test_a_class_has_as_many_states_as_it_says(m):
    patterns = orthogonal(m, 2 ** (m - 1))
    for each in census(m).classes:
        assert len(members(each.weights, patterns)) == each.size


@pytest.mark.parametrize("m", [6, 7, 8])
def test_each_class_is_fixed_or_not_in_a_real_network(m):
    patterns, classes = orthogonal(m, 3 * 2 ** (m - 1)), census(m).classes
    states = np.sign(np.array([each.weights for each in classes]) @ patterns)
    assert held(states.astype(float), patterns).tolist() == [each.fixed for each in classes]
    np.testing.assert_array_equal(states @ patterns.T / 3, [each.chow for each in classes])
    assert sum(each.size for each in classes if each.weights[0] == 1) == census(m).odd_mixtures


def test_no_smaller_weights_give_the_same_state():
    patterns, smallest = orthogonal(7, 64), {}
    for weights in sorted(combinations_with_replacement(range(10, -1, -1), 7), key=sum):
        smallest.setdefault(np.sign(weights @ patterns).tobytes(), weights)
    for each in census(7).classes:
        assert smallest[np.sign(each.weights @ patterns).tobytes()] == each.weights


@pytest.mark.parametrize(
    ("m", "message"),
    [
        (9, "at most 8 patterns.*at least 9,842 .*at most 820,064,805,806,914 "),
        (np.int64(50), r"at least about 3.59e\+23"),
        (10**12, r"at least \(3\^1000000000000 - 1\)/2"),
        *((bad, "1 to 8 patterns") for bad in (0, -3, 2.5, "3", True, None)),
    ],
)
def test_what_cannot_be_counted_is_refused(m, message):
    with pytest.raises(InputError, match=message):
        hopfab.census(m)
