import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.network import GradedNetwork
from hopfab.readers import read_held, read_outputs, read_probes

PLAIN = GradedNetwork.of(np.zeros((3, 3)))
LEVELLED = GradedNetwork.of(np.zeros((3, 3)), level=0.5)


@pytest.fixture
def table(tmp_path):
    def written(text):
        (tmp_path / "rows.csv").write_text(text)
        return tmp_path / "rows.csv"

    return written


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("-0.6,0.5,0\n0.4,8e-1,-.7\n", ()),
        ("x y z\n-0.6 0.5 0\n0.4 0.8 -0.7\n", ()),
        ("0,1,2\n-0.6,0.5,0.0\n0.4,0.8,-0.7\n", ()),
        (",0,1,2\n0,-0.6,0.5,0.0\n1,0.4,0.8,-0.7\n", ("0", "1")),
        ("Name;x;y;z\r\na;-0,6;0,5;0\r\nb;0,4;0,8;−0,7\r\n", ("a", "b")),
    ],
)
def test_real_tables_are_read_as_people_save_them(table, text, names):
    vectors, scaled = read_outputs(table(text), 0.75)
    assert vectors.values.tolist() == [[-0.6, 0.5, 0], [0.4, 0.8, -0.7]]
    assert (vectors.names, scaled) == (names, False)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1,?,0\n", [0.1, np.nan, 0]),
        ("0.1,,0\n", [0.1, np.nan, 0]),
        ("0,0,0\n", [0, 0, 0]),
        ("1,-1,?\n", [0.5, -0.5, np.nan]),
        ("10?\n", [0.5, -0.5, np.nan]),
    ],
)
def test_probes_are_outputs_and_read_the_same_twice(table, text, values):
    probes = read_probes(table(text), LEVELLED)
    np.testing.assert_array_equal(probes.values, [values])
    np.testing.assert_array_equal(read_probes(probes, LEVELLED).values, [values])


def test_a_blank_picture_is_all_minus_the_level():
    assert read_probes(np.zeros((1, 1, 3), bool), LEVELLED).values.tolist() == [[-0.5] * 3]


@pytest.mark.parametrize(
    ("text", "network", "message"),
    [
        ("0.1,0.2,0.3\n0.1,1.5,0\n", PLAIN, r"line 2, column 2: 1.5 is outside \(-1, 1\)"),
        ("0.1,0.2,-1\n", LEVELLED, r"line 1, column 3: -1 is outside \(-1, 1\)"),
        ("1,-1,1\n", PLAIN, r"no output stands for \+1"),
        ("1,-1,0\n", LEVELLED, "either ±1 or 0/1"),
        ("0.1,0.2\n", PLAIN, "has 2 values, but the network has 3"),
    ],
)
def test_a_probe_that_is_no_output_is_refused(table, text, network, message):
    with pytest.raises(InputError, match=message):
        read_probes(table(text), network)


def test_a_vector_to_store_has_every_value(table):
    with pytest.raises(InputError, match="line 1, column 2: a value is missing"):
        read_outputs(table("0.1,?,0.3\n"), 0.75)


def test_units_to_hold_need_no_level():
    assert read_held([0, 1, 0], PLAIN).tolist() == [[False, True, False]]
