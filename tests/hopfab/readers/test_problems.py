import contextlib
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from hopfab import InputError
from hopfab.readers.problems import read_problem

Q = np.array([[-1, 2, 0], [2, -3, -0.5], [0, -0.5, 4]])
QUBOS = {
    "q.sparse": "3 5\n1 1 -1\n1 2 2\n2 2 -3\n3 2 -0.5\n3 3 4\n",
    "q.qubo": "c both orders\np qubo 0 3 3 3\n0 0 -1\n1 1 -3\n2 2 4\n0 1 1\n1 0 3\n1 2 -1\n",
    "points.sparse": "3.0 5.0\n1.0 1.0 -1\n1 2 2\n2 2 -3\n3 2 -0.5\n3 3 4\n",
    "titled.qubo": "Run 7\np qubo 0 3 3 2\n0 0 -1\n1 1 -3\n2 2 4\n0 1 4\n1 2 -1\n",
    "symmetric.csv": "-1,2,0\n2,-3,-0.5\n0,-0.5,4\n",
    "triangular.txt": "-1 4 0\n0 -3 -1\n0 0 4\n",
    "european.sparse": "3;5;\r\n1;1;-1\r\n1;2;2\r\n2;2;-3\r\n3;2;-0,5\r\n3;3;4\r\n",
}
HEAD = "NAME: t\nTYPE: TSP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE: "
PLACES = HEAD + "{}\nNODE_COORD_SECTION\n2 30.4 40\n1 0 0\n3 9 9\n4 1 1\nEOF\n"
EXPLICIT = HEAD + "EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("problems")

    def read(name, content, kind=None):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_problem(folder / name, kind)[0]

    return read


def assert_is_q(problem):
    for y in map(np.array, product([0, 1], repeat=3)):
        assert problem.value(y) == y @ Q @ y


@pytest.mark.parametrize("name", QUBOS)
def test_every_spelling_of_a_qubo_agrees(read, name):
    assert_is_q(read(name, QUBOS[name]))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, lambda q: dict(np.ndenumerate(q))])
def test_so_does_every_form_in_python(form):
    assert_is_q(read_problem(form(Q))[0])


@pytest.mark.parametrize(
    "text", ["4 4 J\r\n1 2 1\r\n2 1 .5\r\n2 3 0\r\n1 3 1.5\r\n", "# none\n4 3\n1 2\n\n2 1\n1 3"]
)
def test_untidy_graphs(read, text):
    assert read("g.txt", text).value(np.array([1, -1, -1, 1])) == 3


def test_an_adjacency_matrix_has_each_edge_once_whether_symmetric_or_triangular():
    for matrix in Q, np.triu(Q):
        assert read_problem(matrix, "maxcut")[0].value(np.array([1, -1, 1])) == 1.5


def test_the_diagonal_of_an_ising_file_is_its_fields(read):
    assert read("s.ising", "2 2\n1 1 3\n1 2 -5\n").value(np.array([-1, 1])) == -3 + 5


@pytest.mark.parametrize("text", ["5 2\n1 7\n3 3\n4 4\n", "id,x,y\n1,5,2\n2,1,7\n3,3,3\n4,5,2\n"])
def test_whole_coordinates_are_not_taken_for_edges(read, text):
    assert read("c.txt", text).distances[0, 1] == pytest.approx(41**0.5)


@pytest.mark.parametrize(
    ("metric", "wanted"),
    {"EUC_2D": 50, "CEIL_2D": 51, "MAN_2D": 70, "MAX_2D": 40, "ATT": 16}.items(),
)
def test_tsplib_metrics(read, metric, wanted):
    assert read("t", PLACES.format(metric)).distances[0, 1] == wanted


@pytest.mark.parametrize(
    ("layout", "numbers"),
    {
        "FULL_MATRIX": "0 1 2 3 1 0 4 5\n2 4 0 6 3 5 6 0",
        "UPPER_ROW": "1 2 3 4 5 6",
        "LOWER_ROW": "1 2 4 3 5 6",
        "UPPER_COL": "1 2 4 3 5 6",
        "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
        "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
    }.items(),
)
def test_tsplib_matrices(read, layout, numbers):
    wanted = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
    assert read("t", EXPLICIT.format(layout, numbers)).distances.tolist() == wanted


@pytest.mark.parametrize(("name", "optimum"), [("ulysses16", 6859), ("ulysses22", 7013)])
def test_geo_gives_the_published_length_of_the_published_tour(data, name, optimum):
    listed = (data / f"tsplib/{name}.opt.tour").read_text().split("TOUR_SECTION")[1]
    order = np.array(listed.split("-1")[0].split(), int)
    assert read_problem(data / f"tsplib/{name}.tsp")[0].value(order) == optimum


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 3\n1 2 1\n2 3 1\n", "line 3: the terms end after 2, but 3 .* cut off"),
        ("3 3\n1 2\n2 3\n", "line 3: the terms end after 2"),
        ("3 2\n1 2\n2 4\n", "line 3: the index 4"),
        ("3 2\n1 2 1\n2 3", "line 3: .* cut off"),
        ("3 1\n1 2 1\n2 3 1\n", "line 3: .* Mend the header"),
        ("3 2\n\n1 2 1\n2 4 1\n", "line 4: the index 4 is not one of 1 to 3"),
        ("3 1\n0 2 1\n", "line 2: the index 0"),
        ("3 1\n1.5 2 1\n", "line 2: the index 1.5"),
        ("3 1\n1 2 nan\n", "line 2: 'nan' is not a number"),
        ("9999999999 1\n1 2 1\n", "line 1: a problem has from 1 to"),
        ("p qubo 0 2 1 0\n2 2 1\n", "line 2: the index 2 is not one of 0 to 1"),
        (PLACES.format("GEO").replace("4 1 1\n", ""), "line 8: the cities end after 3"),
        (PLACES.format("GEO").replace("4 1 1", "3 1 1"), "line 9: city 3 is repeated"),
        (PLACES.format("XRAY1"), "line 4: EDGE_WEIGHT_TYPE is 'XRAY1'"),
        (PLACES.format("GEO").replace(": 4", ": 5000"), "line 3: a tour has from 3 to 128"),
        (EXPLICIT.format("UPPER_ROW", "1 2 3"), "line 7: the distances end after 3"),
        ("1,2,3,4\n5,6,7,8\n", "a table of 2 by 4 is no problem"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read("bad", text)


@settings(max_examples=300)
@given(
    st.sampled_from(
        [*QUBOS.values(), PLACES.format("GEO"), EXPLICIT.format("UPPER_ROW", "1 " * 6)]
    ),
    st.sampled_from([None, "maxcut", "qubo", "ising", "tour"]),
    st.integers(0, 120),
    st.sampled_from([0, 1, 2, 5, 200]),
    st.binary(max_size=2) | st.text('\n #,"-.019²e', max_size=4).map(str.encode),
)
def test_damage_is_read_or_refused_and_never_crashes(read, text, kind, at, lost, put):
    content = text.encode()
    with contextlib.suppress(InputError):
        problem = read("damaged", content[:at] + put + content[at + lost :], kind)
        assert np.isfinite(problem.ising.bias).all()
