import csv
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hopfab
from hopfab.analog.crossbar import Crossbar
from hopfab.analog.ngspice.pool import batch
from hopfab.analog.scale import Scale
from hopfab.backends import spice
from hopfab.golden.errors import InputError
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.network.layers import Layer, Scaling
from hopfab.verification.analog.circuit import check_circuit
from hopfab.verification.verdict import Check

SCALING = Scaling.of([1, -2, 0, 0.5, 3], [2.5, 1, 0.5, 4, 0], -8, 7, 3)
SHAPES = [
    ("logistic", "linear"),
    ("threshold", "linear"),
    ("threshold", "threshold", "linear"),
    ("tanh", "linear", "logistic"),
]
ODD_SCALE = Scale(supply=2.5, r_min=470, tau=3e-9)


def layered(*units: str, labels: tuple[str, ...] = ("a", "b", "c")) -> LayeredNetwork:
    """Each layer reads every unit before it."""
    rng, layers, before = np.random.default_rng(1), [], len(SCALING)
    for unit, size in zip(units, [*[6] * (len(units) - 1), len(labels)], strict=True):
        weights, bias = rng.integers(-7, 8, (size, before)), rng.integers(-3, 4, size)
        layers.append(Layer.of(weights, bias, unit, shift=2))
        before += size
    return LayeredNetwork.of(layers, SCALING, labels, test_rows=rng.normal(0, 4, (8, 5)))


def one_pass(network: LayeredNetwork, rows: np.ndarray) -> np.ndarray:
    return network.run(network.scaling.encode(rows))[..., -network.outputs :]


def printed(network: LayeredNetwork, folder: Path) -> str:
    hopfab.spice(network, folder)
    run = batch(folder / "hopfield.cir", 60)
    assert run.returncode == 0
    return run.stdout


@pytest.mark.parametrize("units", SHAPES)
def test_the_equations_come_to_one_pass_from_any_start(units: tuple[str, ...]) -> None:
    network, rng = layered(*units), np.random.default_rng(0)
    crossbar = Crossbar.of(network)
    for row in network.test_rows[:3]:
        run = crossbar.driven(row).golden(rng.uniform(-1, 1, crossbar.units), np.array([60e-6]))
        assert crossbar.state(run) == pytest.approx(one_pass(network, row), abs=1e-6)


@pytest.mark.parametrize("units", SHAPES)
def test_ngspice_settles_to_one_pass(units: tuple[str, ...]) -> None:
    network = layered(*units)
    result = spice.recall(network, network.test_rows, scale=ODD_SCALE)
    assert set(result.status) == {"settled"}
    wanted = one_pass(network, network.test_rows)
    assert result.states == pytest.approx(wanted, abs=0 if network.exact else 1e-4)


def test_a_net_input_of_zero_fires() -> None:
    both = Layer.of([[1, 1]], [-2], "threshold")
    network = LayeredNetwork.of([both], Scaling.identity(2, 0, 1), ["no", "yes"])
    rows = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])
    assert spice.recall(network, rows).matches == ["no", "no", "no", "yes"]


def test_the_deck_scales_a_raw_row_and_prints_scores_and_label(tmp_path: Path) -> None:
    row = np.array([[2, -1.5, 3, 1e3, -7]])  # three halves to round, one to cut, one unused
    network = replace(layered("threshold", "linear"), test_rows=row)
    text, (wanted,) = printed(network, tmp_path), one_pass(network, row)
    assert list(map(float, re.findall(r"^score \d = (\S+)", text, re.M))) == pytest.approx(wanted)
    assert re.findall(r"^label: (.*\S)", text, re.M) == ["abc"[wanted.argmax()]]


def test_the_deck_bends_skewed_inputs(tmp_path: Path) -> None:
    scaling = Scaling.of([-1, 5, 0], [40, -30, 2], 0, 255, knee=[0.5, 2, 0])
    layers = [Layer.of(np.eye(3), np.zeros(3), "linear")]
    network = LayeredNetwork.of(layers, scaling, "abc", test_rows=[[9, -20, 7]])
    codes = [round(20 * math.asinh(20)), round(60 * math.asinh(12.5)), 14]
    scores = re.findall(r"^score \d = (\S+)", printed(network, tmp_path), re.M)
    assert list(map(float, scores)) == codes
    assert "in1 5.0 -30.0 2.0\n" in (tmp_path / "hopfield.lib").read_text()


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("Iris setosa-2", "Iris setosa-2"),
        ("a gnd Temper", "a %67nd %54emper"),
        ('$5; "é"\n.end > x', "%245%3B %22%C3%A9%22%0A.end %3E x"),
    ],
)
def test_a_label_stays_text(label: str, shown: str, tmp_path: Path) -> None:
    always = Layer.of([[0]], [1], "logistic")
    network = LayeredNetwork.of([always], Scaling.identity(1, 0, 1), ["other", label])
    assert re.findall(r"^label: (.*\S)", printed(network, tmp_path), re.M) == [shown]


def test_the_parts_list_has_every_card() -> None:
    files = spice.files(layered("logistic", "linear"))
    cards = re.findall(r"^[RCBE]\w+", files["hopfield.lib"], re.M)
    parts = csv.DictReader(files["hopfield_parts.csv"].splitlines()[1:])
    assert sorted(part["name"] for part in parts) == sorted(cards)


@pytest.mark.parametrize("units", SHAPES[:3])
def test_the_check_passes_and_fails_on_a_wrong_resistor(
    units: tuple[str, ...], tmp_path: Path
) -> None:
    network = layered(*units)
    check = check_circuit(network)
    assert check.passed, check
    assert (check.exercised["test row"], check.exercised["random"]) == (8, 46)

    text, edited = spice.files(network)["hopfield.lib"], tmp_path / "edited.lib"
    card = re.search(r"^(Rw0_in\d \S+ \S+) (\S+)", text, re.M)
    edited.write_text(text.replace(card[0], f"{card[1]} {1.5 * float(card[2])}"))
    check = check_circuit(network, probes=2, subckt=edited)
    assert not check.passed
    check.first.leave(tmp_path)
    assert (tmp_path / "golden.csv").exists()


def test_the_check_fails_if_the_label_is_not_that_of_one_pass(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    network = layered("logistic", "linear")
    last = replace(network.layers[1], weights=-network.layers[1].weights)
    wrong = Crossbar.of(replace(network, layers=(network.layers[0], last)))
    monkeypatch.setattr(Crossbar, "of", lambda *_: replace(wrong, network=network))
    assert "one pass gives" in check_circuit(network, probes=1).first.where


def test_the_check_fails_if_the_deck_prints_another_label(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("hopfab.analog.layered.texts.printable", lambda _: "other")
    assert "does not print" in check_circuit(layered("tanh", "linear"), probes=1).first.where


def with_a_resistor_off(rows: list[list[int]], factor: float, folder: Path) -> Check:
    """Each score is its own input, and the first one's resistor is times ``factor``."""
    layers = [Layer.of(np.eye(2), [0, 0], "linear")]
    network = LayeredNetwork.of(layers, Scaling.identity(2, 0, 1000), "ab", test_rows=rows)
    text, edited = spice.files(network)["hopfield.lib"], folder / "edited.lib"
    card = re.search(r"^(Rw0_in0 \S+ \S+) (\S+)", text, re.M)
    edited.write_text(text.replace(card[0], f"{card[1]} {factor * float(card[2])}"))
    return check_circuit(network, probes=len(rows), subckt=edited)


@pytest.mark.parametrize(("factor", "passes"), [(1.05, True), (1.08, False)])
def test_voltages_are_held_to_one_percent(factor: float, passes: bool, tmp_path: Path) -> None:
    check = with_a_resistor_off([[900, 100], [100, 900]], factor, tmp_path)
    assert (check.passed, check.max_error < 0.01, check.undecided) == (passes, passes, 0)


def test_a_row_is_undecided_only_within_its_measured_error(tmp_path: Path) -> None:
    rows = [[900, 899], [900, 890], [100, 900]]
    assert with_a_resistor_off(rows, 1, tmp_path).passed
    check = with_a_resistor_off(rows, 1.02, tmp_path)
    assert (check.undecided, check.mismatches) == (1, 0)
    assert "tie between labels" in check.problems[0]


def test_what_has_no_circuit_is_refused(tmp_path: Path) -> None:
    network = layered("tanh", "linear")
    looped = LayeredNetwork.of([Layer.of([[1, 1]], [0], "tanh")], Scaling.identity(1, 0, 1))
    with pytest.raises(InputError, match="recurrent network"):
        hopfab.spice(looped, tmp_path)
    with pytest.raises(InputError, match="use --neuron ideal"):
        hopfab.spice(network, tmp_path, neuron="opamp")
    with pytest.raises(InputError, match="cannot run a layered"):
        hopfab.verify(network, "mixed")
    with pytest.raises(InputError, match="layered network holds none"):
        hopfab.estimate_yield(network)
    assert not list(tmp_path.iterdir())


def test_threshold_layers_that_race_from_empty_capacitors_pass() -> None:
    rng = np.random.default_rng(2)
    layers = [
        Layer.of(rng.integers(-2047, 2048, (8, 8)), rng.integers(-99, 99, 8), unit, first=8 * place)
        for place, unit in enumerate(["threshold"] * 3 + ["linear"])
    ]
    check = check_circuit(LayeredNetwork.of(layers, Scaling.identity(8, -31, 31)), probes=20)
    assert check.passed, check
