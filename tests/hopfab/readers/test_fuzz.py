"""Whatever a file holds, a reader gives a valid result or an `InputError`."""

import io
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from hopfab.api.gating import gate
from hopfab.golden.errors import InputError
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
CELLS = [
    "0",
    "1",
    "-1",
    "2",
    "",
    "?",
    "A",
    "name",
    "101",
    "0.5",
    "nan",
    '"',
    " ",
    "\0",
    "²",
    "1e999",
]


def sound_files():
    pixels = np.array([[0, 1, 0]], np.uint8)
    np.save(buffer := io.BytesIO(), pixels)
    yield buffer.getvalue()
    for kind in ("PNG", "GIF", "BMP", "PPM", "JPEG"):
        Image.fromarray(255 * pixels).save(buffer := io.BytesIO(), kind)
        yield buffer.getvalue()


@st.composite
def damaged_files(draw):
    content = draw(st.sampled_from(list(sound_files())))
    start = draw(st.integers(0, len(content)))
    stop = start + draw(st.sampled_from([0, 1, 2, len(content)]))
    return content[:start] + draw(st.binary(max_size=2)) + content[stop:]


@st.composite
def tables(draw):
    width = draw(st.integers(1, 4))
    row = st.lists(st.sampled_from(CELLS), min_size=width, max_size=width + draw(st.booleans()))
    delimiter = draw(st.sampled_from(",; \t"))
    return "\n".join(map(delimiter.join, draw(st.lists(row, max_size=4)))).encode()


@settings(max_examples=600)
@given(st.binary() | tables() | damaged_files())
def test_any_bytes(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed"
    path.write_bytes(content)
    with suppress(InputError):
        patterns = read_patterns(path)
        assert len(patterns) and np.isin(patterns.values, (-1, 1)).all()
        assert len(set(patterns.names)) in (0, len(patterns))
    with suppress(InputError):
        assert read_probes(path, NETWORK).values.shape[1] == 3
    for read in (read_matrix, read_vector):
        with suppress(InputError):
            assert np.isfinite(read(path)).all()
    with suppress(InputError):
        assert read_held(path, NETWORK).shape[1] == 3
    with suppress(InputError):
        assert (np.abs(read_outputs(path, 0.9)[0].values) < 1).all()
    with suppress(InputError):
        table = read_labelled(path, "")
        assert np.isfinite(table.values).all() and len(table.labels) == len(table.values)
    with suppress(InputError):
        assert read_rows(path, "", 2).values.shape[1] == 2
    with suppress(InputError):
        assert np.isfinite(read_problem(path)[0].ising.bias).all()
    with suppress(InputError):
        assert gate(path).outputs == 1
