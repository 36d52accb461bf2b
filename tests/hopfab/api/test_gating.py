import json

import numpy as np
import pytest
from click.testing import CliRunner

import hopfab
from hopfab import InputError
from hopfab.api.gating import gate
from hopfab.cli.gate import gate as command


def computed(network, rows):
    return (hopfab.recall(network, rows).states > 0).astype(int).tolist()


def test_xor_is_saved_with_two_hidden_units(tmp_path):
    run = CliRunner().invoke(command, ["0110", "-o", str(tmp_path / "xor.npz"), "--json"])
    facts = json.loads(run.stdout)
    assert (facts["threshold"], facts["hidden"]) == (False, 2)
    rows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    for probes in rows, 2 * rows - 1:
        assert hopfab.recall(tmp_path / "xor.npz", probes).matches == list("0110")


def test_the_first_input_is_the_highest_bit():
    assert "y0 = sign(2 x0 - 2 x1 - 1)" in CliRunner().invoke(command, ["0010"]).stdout


def test_a_file_with_a_header_open_outputs_and_a_repeated_row(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "a,b,s,c\n0,0,0,?\n0,1,1,0\n1,0,1,0\n1,1,?,1\n0,0,?,0\n"
    )
    network = gate(path, outputs=2)
    assert len(network.layers) == 1
    assert computed(network, [[0, 0], [0, 1], [1, 0]]) == [[0, 0], [1, 0], [1, 0]]
    assert computed(network, [[1, 1]])[0][1] == 1


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("011", {}, "not 3"),
        ("0110,01", {}, "not 4, 2"),
        ("01,??", {}, "Output 2 is given for no row"),
        ("0110", {"outputs": 2}, "is for rows"),
        ("0110", {"rule": "perceptron"}, "not a threshold function"),
        ("0001", {"rule": "hebb"}, "one of program"),
        ("0120", {}, "no such file"),
        ([0, 1, 1, 0], {}, "2 rows or more"),
        ([[0, 1], [0, 0]], {}, r"index \[0, 1\]: another row"),
        ([[0, 1], [None, 0]], {}, "only an output"),
        ([[0, 1], [2, 0]], {}, r"index \[1, 0\]: not 0 or 1"),
        ([[0, 1], [1, 0]], {"outputs": 2}, "cannot be 2 outputs"),
        (np.eye(18), {}, "1 to 16 inputs"),
    ],
)
def test_bad_tables_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        gate(table, **options)
