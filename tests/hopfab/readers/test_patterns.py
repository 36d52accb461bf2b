import subprocess
import sys

import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_FILE_BYTES, MAX_ROWS
from hopfab.golden.network import BinaryNetwork
from hopfab.golden.patterns import UNKNOWN, Patterns
from hopfab.readers import read_patterns, read_probes

ROWS = np.array([[1, -1, 1, 1, -1, -1], [-1, -1, 1, -1, 1, 1]], np.int8)
NETWORK = BinaryNetwork.of(np.zeros((6, 6)), bits=2, patterns=Patterns(ROWS, shape=(2, 3)))


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", ">i4", "u8", "f2", "f8", "c8", "U2", "S2"])
def test_any_dtype_in_python_and_in_npy(tmp_path, dtype):
    given = (ROWS > 0).astype(int).astype(dtype)
    np.save(tmp_path / "rows.npy", np.asfortranarray(given))
    for source in (given, tmp_path / "rows.npy"):
        assert read_patterns(source).values.tolist() == ROWS.tolist()


def test_one_row_and_a_stack_of_pictures():
    assert read_patterns([1, 0, 1]).values.tolist() == [[1, -1, 1]]
    stack = read_patterns(ROWS.reshape(2, 2, 3))
    assert (stack.values.tolist(), stack.shape) == (ROWS.tolist(), (2, 3))
    assert read_probes(ROWS[0].reshape(2, 3), NETWORK).values.tolist() == ROWS[:1].tolist()


def test_valid_states_are_not_copied():
    probes = read_probes(ROWS, NETWORK)
    assert np.shares_memory(probes.values, ROWS)
    assert probes.names == ()


def test_unknown_values_come_from_none_and_masks_and_survive_a_second_reading():
    wanted = [[1, UNKNOWN, -1, 1, 1, -1]]
    probes = read_probes([1, None, 0, 1, 1, 0], NETWORK)
    masked = np.ma.masked_equal([1, 9, 0, 1, 1, 0], 9)
    assert probes.values.tolist() == wanted
    assert read_probes(masked, NETWORK).values.tolist() == wanted
    assert read_probes(probes, NETWORK).values.tolist() == wanted
    with pytest.raises(InputError, match="missing"):
        read_patterns(probes)


@pytest.mark.parametrize(
    ("probes", "message"),
    [
        (np.array([1, 0, -1, 1, 1, 1], np.int8), r"0 at index \[0, 1\], but -1"),
        (np.array([1, 1, -128, 1, 1, 1], np.int8), "-128 is not"),
        (np.array([1, 1, 255, 1, 1, 1], np.uint8), "255 is not"),
        ([1, 1, np.nan, 1, 1, 1], r"index \[2\]: nan"),
        ([1, None, np.nan, 1, 1, 1], r"index \[2\]: 'nan'"),
        ([1j] * 6, "complex"),
        ([1, 1, 1], "3 values, but the network has 6 units"),
        (ROWS.reshape(2, 3, 2), "2×3 pixels, but .*3×2"),
        ([[1, 1], [1]], "differ in length"),
        ([], "empty"),
        (None, "not one row"),
        (np.broadcast_to(1, (MAX_ROWS + 1, 6)), "too large"),
    ],
)
def test_bad_probes_are_refused(probes, message):
    with pytest.raises(InputError, match=message):
        read_probes(probes, NETWORK)


def test_a_folder_is_its_files_in_name_order_without_the_strays(tmp_path):
    files = {"b.pbm": "P1 2 1 1 0", "b.txt": "11", "a.CSV": "0,0\n0,1", "c.csv": "last,1,0"}
    strays = dict.fromkeys([".DS_Store", "._b.pbm", "Thumbs.db", "README.md", "b.txt~"], "x")
    for name, text in (files | strays).items():
        (tmp_path / name).write_text(text)
    patterns = read_patterns(str(tmp_path))
    assert patterns.names == ("a:0", "a:1", "b", "b (2)", "last")
    assert patterns.values.tolist() == [[-1, -1], [-1, 1], [1, -1], [1, 1], [1, -1]]
    assert patterns.shape == (1, 2)


def test_a_folder_is_read_again_after_a_build_into_it(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("1,0")
    (tmp_path / "report.html").write_text("<!doctype html>")
    NETWORK.save(tmp_path / "network.npz")
    NETWORK.save(tmp_path / "out" / "network.npz")
    assert read_patterns(tmp_path).names == ("a",)
    assert "the folders in it are not read: out" in caplog.text


def test_pictures_of_one_area_but_different_shapes_are_refused(tmp_path):
    for name, text in {"a.txt": "10", "b.pbm": "P1 2 1 1 0", "c.pbm": "P1 1 2 1 0"}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"c\.pbm has 1×2 pixels, but .*b\.pbm has 2×1"):
        read_patterns(tmp_path)


def test_files_that_hold_no_patterns_are_refused(tmp_path):
    NETWORK.save(tmp_path / "network.npz")
    (tmp_path / "outer" / "inner").mkdir(parents=True)
    np.save(tmp_path / "pickled.npy", ROWS.astype(object))
    np.save(tmp_path / "cut.npy", ROWS)
    with (tmp_path / "cut.npy").open("r+b") as cut, (tmp_path / "huge.csv").open("wb") as huge:
        cut.truncate(130)
        huge.truncate(MAX_FILE_BYTES + 1)
    for name, message in {
        "network.npz": "a saved network",
        "outer": "name the folders in it that do: inner",
        "outer/inner": "holds no images",
        "pickled.npy": "pickled",
        "cut.npy": "cut off",
        "huge.csv": "the limit",
        "absent": "no such file",
    }.items():
        with pytest.raises(InputError, match=f"{name}.*{message}"):
            read_patterns(tmp_path / name)


def test_a_table_is_read_without_the_slow_imports(tmp_path):
    (tmp_path / "a.csv").write_text("1,0")
    script = (
        "import sys, hopfab.readers as r; r.read_patterns(sys.argv[1]); "
        "assert not {'PIL', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.csv"], check=True)
