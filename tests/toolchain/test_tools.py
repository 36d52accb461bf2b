import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hopfab.toolchain import ToolError, cache_dir, library, program, tools


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """A machine with no tools and an empty cache; lists what is installed on it."""
    specs = []

    def install(spec, prefix):
        specs.append(spec)
        (prefix / "bin").mkdir(parents=True)
        time.sleep(0.05)
        for name in "iverilog", "vvp":
            (prefix / "bin" / name).touch()

    monkeypatch.setenv("HOPFAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("NGSPICE_LIBRARY_PATH", raising=False)
    monkeypatch.setattr(tools, "_install", install)
    return specs


def test_the_systems_program_comes_first(installs, tmp_path):
    (tmp_path / "vvp").touch(0o755)
    assert program("vvp") == tmp_path / "vvp"
    assert not installs


def test_the_systems_library_comes_first(installs, monkeypatch):
    monkeypatch.setattr("ctypes.util.find_library", lambda name: f"lib{name}.so.0")
    assert library("ngspice") == "libngspice.so.0"
    assert not installs


def test_callers_at_once_share_one_install_and_one_line(installs, caplog):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(program, ["iverilog", "vvp"] * 2))
    assert all(path.exists() and path.is_relative_to(cache_dir()) for path in found)
    assert installs == ["iverilog"]
    assert len(caplog.messages) == 1


def test_an_install_that_was_cut_short_is_done_again(installs):
    half = cache_dir() / "tools/iverilog/bin/vvp"
    half.parent.mkdir(parents=True)
    half.write_text("half")
    assert program("vvp").read_text() == ""


def test_a_package_without_the_program_names_apt_and_brew(installs):
    with pytest.raises(ToolError, match=r"apt install ngspice.*brew install ngspice"):
        program("ngspice")


def test_a_failed_installer_is_quoted(tmp_path, monkeypatch):
    failed = subprocess.CompletedProcess([], 1, "", "no network\n")
    monkeypatch.setenv("HOPFAB_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(subprocess, "run", lambda *args, **kwargs: failed)
    with pytest.raises(ToolError, match=r"\(no network\).*brew install icarus-verilog"):
        program("vvp")


@pytest.mark.parametrize(("name", "says"), [("iverilog", "Icarus"), ("ngspice", "ngspice")])
def test_what_is_found_runs(name, says):
    flag = {"iverilog": "-V", "ngspice": "--version"}[name]
    assert says in subprocess.run([program(name), flag], capture_output=True, text=True).stdout
