"""Every reader of text, against every way in which people save the same table."""

import logging
import re

import numpy as np
import pytest

import hopfab
from hopfab.api.gating import gate
from hopfab.golden.network import BinaryNetwork
from hopfab.readers import (
    read_held,
    read_matrix,
    read_outputs,
    read_patterns,
    read_probes,
    read_vector,
)
from hopfab.readers.labelled import read_labelled, read_rows
from hopfab.readers.problems import read_problem

NETWORK = BinaryNetwork.of(np.zeros((3, 3)), bits=2)
BITS, REALS = "1,0,1\n0,0,1\n", "0.5,-0.25\n0.1,0.75\n"
SIGNS, NUMBERS = [[1, -1, 1], [-1, -1, 1]], [[0.5, -0.25], [0.1, 0.75]]
READERS = {
    "patterns": (lambda path: read_patterns(path).values, BITS, SIGNS),
    "vectors": (lambda path: read_outputs(path, None)[0].values, REALS, NUMBERS),
    "probes": (lambda path: read_probes(path, NETWORK).values, "1,?,0\n", [[1, 0, -1]]),
    "held": (lambda path: read_held(path, NETWORK), BITS, [[1, 0, 1], [0, 0, 1]]),
    "weights": (read_matrix, REALS, NUMBERS),
    "bias": (read_vector, "0.5,-2,1.25\n", [0.5, -2, 1.25]),
    "labelled": (
        lambda path: read_labelled(path, "").values,
        "0.5,-0.25,猫\n0.1,0.75,b\n",
        NUMBERS,
    ),
    "rows": (lambda path: read_rows(path, "", 2).values, REALS, NUMBERS),
    "truth": (
        lambda path: gate(path).layers[0].weights,
        "0,0,0\n0,1,0\n1,0,1\n1,1,0\n",
        gate("0010").layers[0].weights.tolist(),
    ),
    "graph": (lambda path: read_problem(path)[0].weights, "3,2\n1,2,0.5\n2,3,-1\n", [0.5, -1]),
    "cities": (lambda path: read_problem(path)[0].distances[0], "0.5,1\n3.5,5\n0.5,3\n", [0, 5, 2]),
}


def headed(text):
    return ",".join(["имя", "長さ", "ύψος"][: text.split()[-1].count(",") + 1]) + "\n" + text


FORMS = {
    "plain": str,
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "spaces": lambda text: text.replace(",", "   "),
    "byte-order mark": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "Données du run 7\n\n" + text,
    "header": headed,
}


def saved(folder, content):
    path = folder / "my file é.CSV"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("reader", READERS)
def test_the_result_is_the_clean_file_s(tmp_path, caplog, reader, form):
    read, text, wanted = READERS[reader]
    caplog.set_level(logging.INFO, "hopfab")
    assert read(saved(tmp_path, FORMS[form](text))).tolist() == wanted
    assert bool(re.search("line 1: .* heading", caplog.text)) == (form in ("title", "header"))


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        ("patterns", "A 1O1O\nB 1010\n"),
        ("patterns", "A,l,O\nB,1,0\n"),
        ("vectors", "0.5V,0.2V\n0.1,0.3\n"),
        ("vectors", "0.5V,0.2,0.3\n"),
        ("bias", "#DIV/0!\n1\n2\n"),
        ("labelled", "1.5 kg,2 m,a\n2,3,b\n3,4,a\n"),
        ("labelled", "1.5,a\n1,2,3,b\n1,2,3,c\n"),
        ("labelled", "1;2;a\n1,2,b\n1,3,c\n"),
        ("rows", "about 1.5,2\n3,4\n"),
        ("cities", "41.9N,12.5E\n10,3\n4,8.5\n7,7\n"),
    ],
)
def test_a_spoilt_first_row_is_not_lost_as_a_heading(tmp_path, reader, text):
    with pytest.raises(hopfab.InputError, match=r"line 1\b"):
        READERS[reader][0](saved(tmp_path, text))


def test_a_header_of_numbers_is_not_learnt_silently(tmp_path, caplog):
    rows = "1,2,a\n3,4,b\n" * 4
    assert len(read_labelled(saved(tmp_path, "400,500,class\n" + rows), "").labels) == 8
    read_labelled(saved(tmp_path, "400,500,sorte\n" + rows), "")
    assert "line 1: no other row has the label 'sorte'" in caplog.text


@pytest.mark.parametrize("text", ["1,200\t0.5\n", "0.5\t1,200\n"])
def test_thousands_are_not_taken_for_decimals_beside_a_point(tmp_path, text):
    with pytest.raises(hopfab.InputError, match="'1,200' may be thousands"):
        read_vector(saved(tmp_path, text))


def test_a_comment_does_not_make_commas_decimal(tmp_path):
    graph = saved(tmp_path, "# as in 1 2,3\n3,2\n1,2,4\n2,3,5\n")
    assert read_problem(graph)[0].weights.tolist() == [4, 5]


@pytest.mark.parametrize("rule", ["hebb", "michel"])
@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("3 2\n1 2 1\n2 3 1\n", "solve"),
        ("NAME: t\nTYPE: TSP\nDIMENSION: 3\n", "solve"),
        ("c q\np qubo 0 2 1 0\n0 0 -1\n", "solve"),
        ("5.1,3.5,a\n4.9,3,b\n" * 2, "train"),
        ("5.1,3.5,0\n4.9,3,1\n" * 2, "train"),
        ("1,0,1\n0,1,1\n1,7,0\n1,1,0\n", None),
    ],
)
def test_a_file_for_another_command_is_told_of_it(tmp_path, rule, text, command):
    with pytest.raises(hopfab.InputError) as refusal:
        hopfab.store(saved(tmp_path, text), rule)
    assert re.findall(r"`hopfab (\w+)", str(refusal.value)) == [command] * bool(command)
