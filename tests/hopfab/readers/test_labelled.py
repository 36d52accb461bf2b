import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.readers.labelled import in_order, read_labelled, read_rows


@pytest.fixture
def table(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_text(text, encoding)
        return tmp_path / "t.csv"

    return written


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,0\n3,-4,1\n",
        "Flowers of 1936\n\nlength,width,kind\n1.5,2,0\n3,-4,1\n",
        "2,2,setosa,virginica\n1.5,2,0\n3,-4,1\n",
        "0,1,2\n1.5,2,0.0\n3,-4,1.0\n",
        ",0,1,label\n0,1.5,2,0\n1,3,-4,1\n",
        '"a","b","c"\n"1",1.5,2,0\n"2",3,-4,1\n',
        "id;a;b;c\nx;1,5;2;0\ny;3;−4;1\n",
        ",1.5,,2,0,\n,3,,-4,1,\n",
        "1.5e+00 2.0e+00 0.0e+00\n3.0e+00 -4.0e+00 1.0e+00\n",
    ],
)
def test_one_table_in_many_forms(table, text):
    found = read_labelled(table(text), "")
    assert (found.values.tolist(), found.labels) == ([[1.5, 2], [3, -4]], ["0", "1"])


def test_a_first_row_that_counts_may_be_data(table):
    assert len(read_labelled(table("0,1,1\n1,0,1\n0,0,0\n"), "").labels) == 3


def test_labels_come_in_any_script(table):
    found = read_labelled(
        table("1\t猫\n2\tcafe\u0301 noir\n3\tcafé noir\n4\t10\n5\t9\n", "utf-16"), ""
    )
    assert in_order(found.labels) == ["9", "10", "café noir", "猫"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,x\n1,,y\n", r"line 3, column 2 \('b'\): a value is missing"),
        ("NA,NA,x\n1,2,y\n", "line 1, column 1: a value is missing"),
        ("1,,x\n" * 30 + "1,2,y\n", "line 1, column 2: a value is missing"),
        ("1,2,x\n1,3,\n", "line 2: the label is missing"),
        ("1,red,x\n2,3,y\n", "line 1, column 2: 'red' is text"),
        ("hue,kind\nred,0\nblue,1\n", "line 2, column 1 .*'red' is text"),
        ("1,2,x\n1,y\n", "line 2: a row of 2"),
        ("label,a,b\n1,2,3\n", "the label must be last"),
        ("a,b,c\n", "holds only text"),
        ("1\n2\n", "has one column"),
    ],
)
def test_what_cannot_be_used_is_named(table, text, message):
    with pytest.raises(InputError, match=message):
        read_labelled(table(text), "")


def test_arrays_are_checked_as_files_are():
    assert read_labelled([[1, 2.5, "a"], [3, 4, "b"]], "").values.tolist() == [[1, 2.5], [3, 4]]
    with pytest.raises(InputError, match=r"index \[1, 0\]: a value is missing"):
        read_labelled([[1], [np.nan]], "", ["a", "b"])
    with pytest.raises(InputError, match="2 rows cannot have 3 labels"):
        read_labelled([[1], [2]], "", [1, 2, 3])


def test_probes_may_keep_their_labels(table):
    for text in "1,2\n", "1,2,cat\n", "a,b,kind\n1,2,\n":
        assert read_rows(table(text), "", 2).values.tolist() == [[1, 2]]
    with pytest.raises(InputError, match="4 values, but the network has 2 inputs"):
        read_rows(table("1,2,3,4\n"), "", 2)
