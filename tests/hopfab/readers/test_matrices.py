import pytest

from hopfab.golden.errors import InputError
from hopfab.readers import read_matrix, read_vector


@pytest.mark.parametrize(
    "text",
    [
        "0,-1.5\n2.25,3\n",
        "0;-1,5\n2,25;3\n",
        "0 -1,5\n2,25 3\n",
        '0,"-1,5"\n"2,25",3\n',
        "Weights\nfrom\ta\tb\na\t0\t−1.5\nb\t225e-2\t+3\n",
        ",0,1\n0,0,-1.5\n1,2.25,3\n",
        "0,1\n0,-1.5\n2.25,3\n",
        '"V1" "V2"\n"1" 0 -1.5\n"2" 2.25 3\n',
    ],
)
def test_weights_as_people_save_them(tmp_path, text):
    (tmp_path / "weights.csv").write_text(text)
    assert read_matrix(tmp_path / "weights.csv").tolist() == [[0, -1.5], [2.25, 3]]


@pytest.mark.parametrize(
    "text",
    ["10,-0.5\n", "10\n-0.5\n", "bias\n10\n-0.5\n", "a;10\nb;-0,5\n", ",0\n0,10\n1,-0.5\n"],
)
def test_a_bias_is_a_row_or_a_column(tmp_path, text):
    (tmp_path / "bias.csv").write_text(text)
    assert read_vector(tmp_path / "bias.csv").tolist() == [10, -0.5]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_matrix, "0,1\n2,3\n4,5\n", "not 3 by 2; if the first row"),
        (read_matrix, "0,inf\n1,0\n", "line 1, column 2: 'inf'"),
        (read_matrix, "0,1\n,0\n", "line 2, column 1: a value is missing"),
        (read_matrix, '0,"1,234"\n1,0\n', "thousands"),
        (read_vector, "0,5\n3,5\n", "decimals need a point"),
    ],
)
def test_bad_numbers_are_refused(tmp_path, read, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(InputError, match=r"bad\.csv.*" + message):
        read(tmp_path / "bad.csv")


def test_from_python():
    assert read_matrix([[0, 1], [2, 3]]).tolist() == [[0, 1], [2, 3]]
    assert read_vector([1, 2.5]).tolist() == [1, 2.5]
    with pytest.raises(InputError, match="three dimensions"):
        read_matrix([[[0, 1], [2, 3]]])
