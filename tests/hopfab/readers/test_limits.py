"""Small files that claim to be huge are refused before anything is allocated for them."""

import io
import tracemalloc
import zipfile

import numpy as np
import pytest
from PIL import Image

import hopfab
from hopfab.golden.limits import MAX_FILE_BYTES
from hopfab.golden.network import BinaryNetwork
from hopfab.readers import read_matrix, read_patterns
from hopfab.readers.problems import read_problem


def npy(shape, dtype="<f8"):
    header = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
    return buffer.getvalue() + bytes(64)


def npz(weights, unpacked=None):
    """A network with these bytes for its weights, which may claim to unpack to more."""
    network = BinaryNetwork.of(np.zeros((2, 2)), bits=2).to_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(network)) as sound, zipfile.ZipFile(buffer, "w") as file:
        for name in sound.namelist():
            file.writestr(name, weights if name == "weights.npy" else sound.read(name))
        file.getinfo("weights.npy").file_size = unpacked or len(weights)
    return buffer.getvalue()


CLAIMS = {
    "nodes": (read_problem, b"1000000000 1\n1 2 1\n", "2,000,000 variables"),
    "edges": (read_problem, b"5 1000000000000\n1 2 1\n", "cut off"),
    "cities": (read_problem, b"NAME: t\nDIMENSION: 1000000000\n", "128 cities"),
    "image": (read_patterns, b"P4 9000 9000\n", "16,384"),
    "vast image": (read_patterns, b"P4 100000 100000\n", "16,384"),
    "shape": (read_matrix, npy((16000, 16000)), "cut off"),
    "values of no size": (read_patterns, npy((100_000, 10_000), "<U0"), "empty"),
    "network's shape": (hopfab.load, npz(npy((10**6, 10**6))), "too short"),
    "network's units": (hopfab.load, npz(npy((40_000,) * 2, "|i1"), 2 * 10**9), "16,384 units"),
    "zip bomb": (hopfab.load, npz(npy((2, 2)), 2**40), "unpacks to more"),
}


def assert_refused_in_little_memory(read, source, message):
    tracemalloc.start()
    try:
        with pytest.raises(hopfab.InputError, match=message):
            read(source)
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_false_claim(tmp_path, claim):
    read, content, message = CLAIMS[claim]
    (tmp_path / "file").write_bytes(content)
    assert_refused_in_little_memory(read, tmp_path / "file", message)


def test_a_file_past_the_limit(tmp_path):
    with (tmp_path / "file").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert_refused_in_little_memory(read_matrix, tmp_path / "file", "the limit is")


def test_a_photograph_from_python():
    assert_refused_in_little_memory(read_patterns, Image.new("1", (3000, 3000)), "3000×3000")
