"""Compiled loops are kept between runs, wherever a user can write."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the user's cache is found by XDG")

PROGRAM = """
from hopfab.golden.compiling import compiled

@compiled()
def double(value):
    return 2 * value

print(double(21), "kept" if double.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    """Runs with no room beside the source or at home. A file in the way stops even root."""
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    unset = "NUMBA_CACHE_DIR", "XDG_CACHE_HOME"
    variables = {name: value for name, value in os.environ.items() if name not in unset}
    variables |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    command = [sys.executable, tmp_path / "program.py"]
    return lambda: subprocess.check_output(command, env=variables, text=True).strip()


def test_a_user_with_no_home_compiles_once(run):
    assert [run(), run()] == ["42 compiled", "42 kept"]


def test_a_folder_that_others_can_write_to_is_not_used(run, tmp_path):
    folder = tmp_path / f"hopfab-{os.geteuid()}"
    folder.mkdir()
    folder.chmod(0o777)
    assert run() == "42 compiled"
    assert not any(folder.iterdir())
