import json
import re
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import hopfab
from hopfab.cli import main
from hopfab.report import solutions
from hopfab.report.page import render
from hopfab.verification.verdict import Check, Verdict

EXAMPLES = Path(__file__).parents[3] / "examples" / "problems"
PETERSEN, CITIES = EXAMPLES / "petersen.txt", EXAMPLES / "cities.csv"


def solve(*arguments, status=0):
    result = CliRunner().invoke(main, ["solve", "--json", *map(str, arguments)])
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def test_the_cut_is_that_of_the_solution():
    answer = solve(PETERSEN)
    sides, edges = answer["solution"], np.loadtxt(PETERSEN, int, skiprows=2)
    assert answer["value"] == sum(sides[i - 1] != sides[j - 1] for i, j, _ in edges) == 12


def test_the_example_qubo_parts_its_numbers_as_well_as_can_be():
    numbers, answer = np.array([3, 5, 8, 13, 17, 22]), solve(EXAMPLES / "partition.qubo")
    heap = numbers @ answer["solution"]
    gaps = (abs(numbers @ signs) for signs in product([-1, 1], repeat=6))
    assert abs(2 * heap - numbers.sum()) == min(gaps)


@pytest.mark.parametrize(
    ("name", "sweeps", "best"),
    [
        ("gset/G1.txt", 8000, 11624),
        ("biqmac/be100.1.sparse", 500, -19412),
        ("biqmac/w09_100.0", 2000, 2121),
        ("tsplib/hopfield_tank_10.csv", 2000, 2.6907),
        ("tsplib/burma14.tsp", 20_000, 3323),
    ],
)
def test_published_optima(data, name, sweeps, best):
    answer = solve(data / name, "--sweeps", sweeps, "--target", best)
    assert answer["value"] == pytest.approx(best, abs=5e-5)


def test_a_target_is_in_the_problems_terms_and_missing_it_fails():
    assert solve(PETERSEN, "--target", 12)["reached"]
    assert not solve(PETERSEN, "--target", 13, "--sweeps", 50, status=1)["reached"]


def test_no_tour_is_given_rather_than_an_invalid_one(monkeypatch, tmp_path):
    monkeypatch.setattr("hopfab.golden.ising.problems.Tour.penalty", 1e-3)
    answer = solve(CITIES, "--sweeps", 50, "--report", tmp_path / "r.html", status=1)
    assert answer["value"] is answer["solution"] is None


@pytest.mark.parametrize("problem", [PETERSEN, CITIES])
def test_a_saved_network_keeps_its_problem_whatever_was_rounded(problem, tmp_path):
    net, page = tmp_path / "net.npz", tmp_path / "page.html"
    first = solve(problem, "--sweeps", 300, "--bits", 3, "-o", net)
    hopfab.load(net).save(copy := tmp_path / "copy.npz")
    assert copy.read_bytes() == net.read_bytes()
    again = solve(copy, "-o", net, "--sweeps", 300, "--report", page)
    assert (again["value"], again["solution"]) == (first["value"], first["solution"])
    assert hopfab.load(net).bits == 3  # although it was saved again without --bits
    assert page.read_text().count("<svg") == 2


def test_other_weights_leave_the_problem_behind_and_are_solved_as_their_energy(tmp_path):
    solve(PETERSEN, "-o", tmp_path / "net.npz")
    network = hopfab.load(tmp_path / "net.npz")
    assert network.rescheduled([1] * 16, best=False).problem.kind == "maxcut"
    bare = network.reweighted(network.weights, network.bias)
    assert bare.problem is None
    assert hopfab.solve(bare).value == 12


def test_a_network_whose_problem_is_of_another_size_is_refused(tmp_path):
    solve(PETERSEN, "-o", net := tmp_path / "net.npz")
    np.savez(net, **dict(np.load(net)) | {"problem_variables": 11})
    assert "damaged: The problem takes 11 units, not 10" in solve(net, status=2)["error"]


@pytest.mark.parametrize("on", ["golden", "rtl"])
def test_the_shortest_tour_is_found_again_by_the_flags_that_are_printed(on, tmp_path):
    places = np.array([[0, 0], [3, 4], [3, 0], [0, 5]])
    np.savetxt(cities := tmp_path / "cities.csv", places, delimiter=",")
    common = [str(cities), "--on", on]
    text = CliRunner().invoke(main, ["solve", *common, "--seconds", "1e-6", "--seed", "5"]).stdout
    again = solve(*common, *re.findall(r"--\w+|(?<=[a-z] )\d+", text.split(";")[1]))
    assert text.splitlines()[-1].split() == list(map(str, again["solution"]))
    legs = (np.diff(order, axis=0, append=order[:1]) for order in permutations(places))
    assert again["value"] == pytest.approx(min(np.hypot(*leg.T).sum() for leg in legs))


def test_a_difference_in_the_last_digit_is_not_drawn_as_progress():
    level, noisy = (np.array([[1, 14.5], [2, 14.5 - noise]]) for noise in (0, 1e-13))
    assert solutions.progress(noisy, None) == solutions.progress(level, None)


def test_the_circuit_finds_the_greatest_cut():
    answer = solve(PETERSEN, "--on", "spice", "--runs", 2)
    assert (answer["on"], answer["value"], answer["runs"]) == ("spice", 12, 2)


def test_a_dict_keeps_its_labels():
    solved = hopfab.solve({("b", "b"): -1, ("a", "b"): 3, ("a", "a"): -2})
    assert dict(zip(solved.labels, solved.solution, strict=True)) == {"a": 1, "b": 0}


@pytest.mark.parametrize("flag", ["-o", "--report"])
def test_the_users_own_files_are_kept(flag, tmp_path):
    (mine := tmp_path / "mine").write_text("2 1\n1 2 1\n")
    solve(mine, flag, mine, status=2)
    assert mine.read_text() == "2 1\n1 2 1\n"


@pytest.mark.parametrize("flag", ["--runs", "--bits", "--supply"])
def test_a_flag_that_would_do_nothing_is_refused(flag):
    assert flag in solve(PETERSEN, flag, 4, status=2)["error"]


@pytest.mark.parametrize(("source", "drawn"), [(PETERSEN, "The cut"), (CITIES, "The tour")])
def test_the_report_of_a_problems_hardware_draws_its_answer(source, drawn, tmp_path):
    hopfab.solve(source, sweeps=8, output=tmp_path / "net.npz")
    check = Check(on="spice", what="a circuit", probes=2, mismatches=0, undecided=1)
    settings = {"name": "n", "scale": hopfab.Scale(), "rtl": None}
    page = render(hopfab.load(tmp_path / "net.npz"), Verdict((check,)), **settings)
    assert f"<h3>{drawn}</h3>" in page
    assert "An undecided anneal" in page
    assert "recall" not in page.partition("<body>")[2]
