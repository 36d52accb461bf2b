import re

import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork
from hopfab.readers import read_patterns, read_probes

ROWS = [[1, -1, 1, 1], [-1, -1, 1, -1], [1, 1, -1, -1]]
NAMED = "A,1,0,1,1\nB,0,0,1,0\nC,1,1,0,0\n"
NETWORK = BinaryNetwork.of(np.zeros((4, 4)), bits=2)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,-1,1,1\n-1,-1,1,-1\n1,1,-1,-1", ""),
        ("1,0,1,1\r\n\r\n0,0,1,0\r\n,,,\r\n1,1,0,0\r\n", ""),
        ("1,0,1,1\r0,0,1,0\r1,1,0,0\r", ""),
        ("+1; −1; 1,0; 1\n-1;-1,00;1;-1\n1;1;-1;-1\n", ""),
        ("  1  -1  1.0  1 \n -1 -1\t1 -1\n1e0 1 -1 -1\n", ""),
        ("1\t0\t1\t1\t\n0\t0\t1\t0\t\n1\t1\t0\t0\t\n", ""),
        (",,1,0,1,1\n,,0,0,1,0\n,,1,1,0,0\n", ""),
        ('"1","0","1","1"\n"0","0","1","0"\n"1","1","0","0"\n', ""),
        ("True,False,True,True\nFALSE,FALSE,TRUE,FALSE\ntrue,true,false,false\n", ""),
        ("My patterns, second try\n\nx0,x1,x2,x3\n1,0,1,1\n0,0,1,0\n1,1,0,0\n", ""),
        ("Three rows of 4 units\n1 0 1 1\n0 0 1 0\n1 1 0 0\n", ""),
        ("0,1,2,3\n1,0,1,1\n0,0,1,0\n1,1,0,0\n", ""),
        ("Pattern set for all the tests\n1 0 1 1\n0 0 1 0\n1 1 0 0\n", ""),
        ("1011\n0010\n1100\n", ""),
        (NAMED, "A B C"),
        ("名前,一,二,三,四\n" + NAMED, "A B C"),
        ("name,0,1,2,3\n" + NAMED, "A B C"),
        (",A,1,0,1,1\n,B,0,0,1,0\n,C,1,1,0,0\n", "A B C"),
        ("A 1011\nB 0010\nC 1100\n", "A B C"),
        ("name,bits\n0,1011\n1,0010\n7,1100\n", "0 1 7"),
        (",0,1,2,3\n0,1,0,1,1\n1,0,0,1,0\n2,1,1,0,0\n", "0 1 2"),
        ("digit,a,b,c,d\n1,1,0,1,1\n0,0,0,1,0\n7,1,1,0,0\n", "1 0 7"),
        ("0,1,0,1,1\n1,0,0,1,0\n2,1,1,0,0\n", "0 1 2"),
        ("007,1,0,1,1\n8,0,0,1,0\n1,1,1,0,0\n", "007 8 1"),
        ('"a,b",1,0,1,1\n=SUM(A1),0,0,1,0\nnan,1,1,0,0\n', "a,b =SUM(A1) nan"),
    ],
)
def test_tables_as_people_save_them(saved, text, names):
    patterns = read_patterns(saved(text))
    assert patterns.values.tolist() == ROWS
    assert patterns.values.dtype == np.int8
    assert patterns.names == tuple(names.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_unicode_encodings(saved, encoding):
    assert read_patterns(saved(NAMED.replace("A", "Ж"), encoding)).names == ("Ж", "B", "C")


def test_a_legacy_encoding_is_refused_and_not_guessed(saved):
    with pytest.raises(InputError, match=r"line 2.*UTF-8"):
        read_patterns(saved(NAMED.replace("B", "é"), "cp1252"))


def test_repeated_names_are_numbered(saved):
    assert read_patterns(saved("A,1,0\nA,0,1\nA (2),1,1\n")).names == ("A", "A (2)", "A (2) (2)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b,c\n", "no rows"),
        ("1,O,1,1\n0,0,1,0\n", "line 1, column 2: 'O'"),
        ("l,0,1,1\n0,0,1,0\n", "line 1, column 1: 'l'"),
        ("l,O,l,1\n0,0,1,0\n", "line 1: 'l O l 1' may be"),
        ("x,x,x,x\n0,0,1,0\n", "line 1: 'x x x x' may be"),
        ("big cat 0101\ndog 0011\n", "line 1: 'big cat"),
        ("big red cat 0 1\ndog 1 1\n", "line 1: 'big red"),
        ("1O11\n0010\n", "line 1"),
        ("A 1O11\nB 0010\n", "line 1"),
        ("-1;-1;-1\n1,1,1\n1,1,1\n", "line 1"),
        ("0,1,2\n1,0,1\n", "line 1, column 3: 2 is not"),
        ("1,0,1\n2,0,1\n", "line 2, column 1: 2 is not"),
        ("1,0,11\n", "column 3: 11 is not"),
        ("0101 0011\n1100 0110\n", "line 1"),
        ("1,0.5,1\n", "line 1, column 2: 0.5 is not"),
        ("1,1,1\n\n1,NaN,1\n", "line 3, column 2: 'NaN'"),
        ("nan,1,1\n", "line 1, column 1: 'nan'"),
        ("1,0,1\n1,1,-1\n", "0 at line 1, column 2, but -1 at line 2, column 3"),
        ("1,0,1\n1,,1\n", "line 2, column 2: a value is missing"),
        ("1,0,1\n1,0", "line 2: a row of 2, but line 1 has 3"),
        ('A,1,0\n"B,0,1\n', "quotation"),
        ("1\n0\n1\n", "at least 2"),
        pytest.param("1," * 20_000 + "1", "at most 16,384 units", id="wide"),
        pytest.param("1," * 10**6, "a line is longer", id="very wide"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(saved, text, message):
    with pytest.raises(InputError, match=r"table\.csv.*" + re.escape(message)):
        read_patterns(saved(text))


@pytest.mark.parametrize(
    "text", ["?,0,1,?\n", ",0,1,\n", "? -1 1 ?\n", "?01?\n", "cue,,-1,1,\n", "a,b,c,d\n,0,1,,\n"]
)
def test_probes_may_have_unknown_values(saved, text):
    assert read_probes(saved(text), NETWORK).values.tolist() == [[0, -1, 1, 0]]


def test_a_probe_that_is_too_long_does_not_lose_a_value_to_its_name(saved):
    with pytest.raises(InputError, match="5 values, but the network has 4 units"):
        read_probes(saved("1,0,1,1,0\n0,0,1,1,0\n"), NETWORK)
