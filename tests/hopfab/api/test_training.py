import itertools
import json

import numpy as np
import pytest
from click.testing import CliRunner

import hopfab
from hopfab.cli import main

XOR = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]


def blobs(count=150, seed=0):
    """Three classes that lie well apart, in columns of unlike scales, one of them constant."""
    classes = np.arange(count) % 3
    points = 7 * np.eye(3)[classes] + np.random.default_rng(seed).normal(size=(count, 3))
    rows = np.column_stack([points * [1e-4, 1, 1e5] + 50, np.ones(count)])
    return rows, np.array(["ant", "пчела", "猫"])[classes]


@pytest.mark.parametrize("fifth", range(5))
def test_digits(data, fifth):
    table = np.loadtxt(data / "uci" / "optdigits_test.csv", delimiter=",")
    held = np.arange(len(table)) % 5 == fifth
    smooth = hopfab.train(table[~held], test=table[held])
    assert smooth.accuracy >= 0.965
    assert abs(smooth.accuracy - smooth.float_accuracy) <= 0.005
    sharp = hopfab.train(table[~held], test=table[held], hidden=64, unit="threshold")
    assert sharp.accuracy >= 0.95
    assert sharp.bits == 4


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"unit": "tanh", "hidden": [8, 6]},
        {"unit": "threshold", "bits": 2},
        {"bits": 3},
        {"hidden": 0},
        {"chained": True},
        {"method": "momentum", "loss": "squared", "batch": 1},
        {"method": "momentum", "loss": "squared", "batch": "all"},
        {"rule": "perceptron"},
        {"rule": "delta"},
        {"rule": "competitive", "hidden": 6},
    ],
    ids=str,
)
def test_every_way_of_training_labels_new_rows(settings):
    network, (rows, labels) = hopfab.train(*blobs(), **settings), blobs(seed=1)
    assert np.mean(hopfab.recall(network, rows).matches == labels) >= 0.97
    assert min(network.accuracy, network.float_accuracy) >= 0.9


@pytest.mark.parametrize("unit", ["logistic", "threshold"])
def test_xor_and_parity(unit, caplog):
    assert hopfab.recall(hopfab.train(XOR, unit=unit), XOR).matches == list("0110")
    assert "too few rows" in caplog.text
    rows = np.array(list(itertools.product([0, 1], repeat=5)))
    assert hopfab.train(rows, rows.sum(axis=1) % 2, unit=unit, holdout=0).accuracy == 1


@pytest.mark.parametrize("unit", ["logistic", "threshold"])
def test_serial_parity_holds_on_a_long_stream(unit):
    rng = np.random.default_rng(0)
    bits, stream = rng.integers(2, size=(400, 10)), rng.integers(2, size=(300, 1))
    network = hopfab.train(
        bits[..., None], bits.cumsum(axis=1) % 2, hidden=12, unit=unit, epochs=60
    )
    assert hopfab.recall(network, stream).matches == list(map(str, stream.cumsum() % 2))


def test_rows_that_are_held_out_are_not_trained_on():
    rows, labels = blobs()
    network, held = hopfab.train(rows, labels), np.arange(150) // 3 % 5 == 4
    np.testing.assert_array_equal(network.test_rows, rows[held])
    apart = hopfab.train(rows[~held], labels[~held], test=rows[held], test_labels=labels[held])
    assert apart.to_bytes() == network.to_bytes() != hopfab.train(rows, labels, seed=1).to_bytes()


def test_every_fifth_row_of_the_table_can_be_held_out():
    (rows, labels), fifth = blobs(), np.s_[4::5]
    kept = np.delete(rows, fifth, axis=0), np.delete(labels, fifth)
    apart = hopfab.train(*kept, test=rows[fifth], test_labels=labels[fifth], epochs=3)
    assert hopfab.train(rows, labels, test_every=5, epochs=3).to_bytes() == apart.to_bytes()


def test_widths_beyond_the_array_are_refused_before_training(monkeypatch):
    monkeypatch.delattr("hopfab.golden.layered.rules.learning.descend")
    with pytest.raises(hopfab.InputError, match="--input-bits"):
        hopfab.train(*blobs(), bits=16, input_bits=15)


@pytest.mark.parametrize("unit", ["logistic", "threshold"])
def test_frozen_weights_stay_and_the_others_learn(unit):
    rows, labels = blobs()
    first, mask = hopfab.train(rows, labels, unit=unit), np.arange(32) < 5
    second = hopfab.train(rows, np.roll(labels, 1), start=first, frozen={0: True, 1: mask})
    np.testing.assert_array_equal(second.layers[0].weights, first.layers[0].weights)
    np.testing.assert_array_equal(second.layers[0].bias, first.layers[0].bias)
    np.testing.assert_array_equal(
        second.layers[1].weights[:, mask], first.layers[1].weights[:, mask]
    )
    assert second.accuracy >= 0.9


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        ([[1, 7], [2, 7]], {}, "every row has the label '7'"),
        (XOR, {"test": [[0, 0, 0], [0, 0, 2]]}, "row 1: the label '2' was never seen"),
        (XOR, {"test": [[0, 0]]}, "1 value before its label"),
        (np.linspace(0, 1, 60).reshape(30, 2), {}, "not a measurement"),
        (XOR, {"recurrent": 3}, "do not make sequences"),
        (XOR, {"hidden": -1}, "--hidden"),
        (XOR, {"bits": 1}, "bits"),
        (XOR, {"batch": 0}, "--batch"),
        (XOR, {"holdout": 1}, "--holdout"),
        (XOR, {"test_every": 1}, "--test-every is from 2 to 4"),
        (XOR, {"test_every": 2, "holdout": 0}, "without --test-every"),
        (XOR, {"test_every": 2, "test": XOR}, "without --test"),
        ([[1, 0], [2, 1], [3, 0], [4, 1]], {"test_every": 2}, "no row to train on"),
        (XOR, {"frozen": [0]}, "--start"),
        (XOR, {"rule": "delta", "rate": 0.1}, "--rule backprop"),
    ],
)
def test_refusals(table, settings, message):
    with pytest.raises(hopfab.InputError, match=message):
        hopfab.train(table, **settings)


def test_the_commands(tmp_path):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [*map(str, arguments), "--json"])
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    (rows, labels), table, net = blobs(), tmp_path / "t.csv", tmp_path / "n.npz"
    labels[:9] = "ant"  # so that some are wrong
    np.savetxt(table, np.column_stack([rows, labels]), "%s", ",", encoding="utf-8")
    trained = run("train", table, "-o", net, "--test", table, "--hidden", 4, "--epochs", 30)
    matches = [result["match"] for result in run("recall", net, table)["results"]]
    assert 0.9 < trained["accuracy"]["fixed"] == np.mean(matches == labels) < 1
    assert hopfab.load(net).to_bytes() == net.read_bytes()
    assert "no memories" in run("analyze", net, status=2)["error"]
    assert "no patterns" in run("store", table, "--onto", net, status=2)["error"]
    assert "not a hopfab network" in run("train", table, "-o", table, status=2)["error"]
