import numpy as np
import pytest

from hopfab.backends.tally import Tally
from hopfab.golden.ising.problems import Tour
from hopfab.golden.ising.search import Budget

ANGLES = np.arange(7) * 2 * np.pi / 7
RING = Tour.through(np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]))


def visiting(*cities: int) -> np.ndarray:
    state = np.full((7, 7), -1, np.int8)
    state[cities, np.arange(len(cities))] = 1
    return state.ravel()


STAR, ONE_LEFT_OUT = visiting(0, 3, 6, 2, 5, 1, 4), visiting(0, 1, 2, 3, 4, 5)


def tally(target: float | None = None) -> Tally:
    return Tally(RING.ising, target, lambda state: RING.decode(state) is not None)


def test_a_long_tour_beats_a_lower_state_that_is_no_tour() -> None:
    assert RING.ising.energy(ONE_LEFT_OUT) < RING.ising.energy(STAR)
    runs = tally()
    for seconds, state in enumerate([ONE_LEFT_OUT, STAR, ONE_LEFT_OUT], 1):
        runs.add(state, seconds)
    found, length = runs.found(Budget(), False), 14 * np.sin(3 * np.pi / 7)
    assert (found.state == STAR).all()
    assert found.history == pytest.approx(np.array([[2, length], [3, length]]))


def test_only_a_tour_reaches_the_target() -> None:
    runs = tally(target=100)
    runs.add(ONE_LEFT_OUT, 1)
    assert not runs.reached
    assert (runs.found(Budget(), False).state == ONE_LEFT_OUT).all()
    runs.add(STAR, 2)
    assert runs.reached
