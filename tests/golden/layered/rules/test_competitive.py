import numpy as np
import pytest

from hopfab import InputError
from hopfab.golden.layered.rules import competitive
from hopfab.golden.layered.rules.competitive import compete
from hopfab.golden.network.layers import Scaling

SCALING = Scaling.of([0, 0], [8, 8], -128, 127, shift=7)
CENTRES = np.array([[-9, -9], [9, 9], [-9, 9], [9, -9], [0, 0]])
CLUSTERS = np.repeat(np.arange(5), [200, 50, 50, 20, 5])
ROWS = CENTRES[CLUSTERS] + np.random.default_rng(0).normal(0, 0.4, (len(CLUSTERS), 2))


def matches(network, rows):
    return network.matches(network.run(SCALING.encode(rows))[:, 2:])


def test_each_cluster_gets_a_unit_however_small_it_is():
    network = compete(ROWS, SCALING, 5, np.random.default_rng(0))
    won = matches(network, ROWS)
    assert len(set(won)) == len(set(zip(won, CLUSTERS, strict=True))) == 5
    assert network.curve[-1] == pytest.approx(2 * 0.4**2 / 16**2, rel=0.2)


def test_the_winner_is_the_nearest_centre():
    network = compete(ROWS, SCALING, 5, np.random.default_rng(1), classes=CLUSTERS, labels="abcde")
    rows = np.random.default_rng(2).uniform(-12, 12, (500, 2))
    nearest = np.linalg.norm(rows[:, None] - CENTRES, axis=2).argmin(axis=1)
    assert np.mean(np.array(list("abcde"))[nearest] == matches(network, rows)) > 0.96


def test_units_share_labels_and_no_label_is_left_out():
    classes = (CLUSTERS > 1).astype(int)
    classes[0] = 2
    network = compete(ROWS, SCALING, 6, np.random.default_rng(0), classes=classes, labels="abc")
    assert set(network.labels) == set("abc")
    assert matches(network, CENTRES[1:4]) == list("abb")


def test_units_that_start_far_away_come_to_life(monkeypatch):
    monkeypatch.setattr(competitive, "_spread", lambda *_: np.full((8, 2), 50.0))
    assert len(set(matches(compete(ROWS, SCALING, 8, np.random.default_rng(0)), ROWS))) == 8


def test_more_units_than_distinct_rows_are_refused():
    with pytest.raises(InputError, match="at most 5, not 6"):
        compete(CENTRES[CLUSTERS], SCALING, 6, np.random.default_rng(0))
