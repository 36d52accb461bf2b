import json

import pytest
from click.testing import CliRunner

from hopfab.cli import main


def run(*words, status=0):
    result = CliRunner().invoke(main, ["census", *words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def test_json_has_the_counts_and_the_classes():
    facts = json.loads(run("4", "--json"))
    classes = facts.pop("classes")
    assert facts == {"patterns": 4, "fixed_points": 40, "orthants": 104, "odd_mixtures": 40}
    assert classes == [
        {"weights": [1, 0, 0, 0], "chow": [8, 0, 0, 0], "size": 8, "fixed": True},
        {"weights": [1, 1, 1, 0], "chow": [4, 4, 4, 0], "size": 32, "fixed": True},
        {"weights": [2, 1, 1, 1], "chow": [6, 2, 2, 2], "size": 64, "fixed": False},
    ]


def test_text_lists_each_class_and_the_totals():
    lines = [" ".join(line.split()) for line in run("5").splitlines()]
    assert {
        "3 2 2 1 1 960 yes",
        "3 1 1 1 1 160 no",
        "5 orthogonal patterns: 1,402 fixed points",
        "spurious 1,392",
        "orthants met (upper bound) 1,882",
    } <= set(lines)


@pytest.mark.parametrize(
    ("m", "message"), [("12", "at least 265,720"), ("-1", "1 to 8"), ("many", "integer")]
)
def test_refusals(m, message):
    assert message in json.loads(run(m, "--json", status=2))["error"]
