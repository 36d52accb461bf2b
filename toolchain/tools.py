"""The outside programs and libraries: the system's own, or else conda-forge's in the cache."""

import ctypes.util
import logging
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .cache import cache_dir
from .errors import ToolError

_INSTALL_SECONDS = 900
_SHARED_SUFFIX = ".dylib" if sys.platform == "darwin" else ".so"


@dataclass(frozen=True)
class Package:
    """What each package manager calls one tool."""

    conda: str
    apt: str
    brew: str


_ICARUS = Package("iverilog", apt="iverilog", brew="icarus-verilog")
_YOSYS = Package("yosys", apt="yosys", brew="yosys")

PROGRAMS = {
    "iverilog": _ICARUS,
    "vvp": _ICARUS,
    "verilator": Package("verilator", apt="verilator", brew="verilator"),
    "ngspice": Package("ngspice-exe", apt="ngspice", brew="ngspice"),
    "yosys": _YOSYS,
    "yosys-abc": _YOSYS,
}
LIBRARIES = {
    "ngspice": Package("ngspice-lib", apt="libngspice0", brew="libngspice"),
}


def program(name: str) -> Path:
    """One of `PROGRAMS`: from ``PATH``, or else from the cache, installed on first use."""
    found = shutil.which(name)
    return Path(found).absolute() if found else _cached(PROGRAMS[name], Path("bin", name))


def library(name: str) -> str:
    """What to give ``dlopen`` for one of `LIBRARIES`: the system's, or else the cache's.

    A variable such as ``NGSPICE_LIBRARY_PATH``, which PySpice reads too, comes before either.
    """
    if chosen := os.environ.get(f"{name.upper()}_LIBRARY_PATH"):
        return str(Path(chosen).resolve()) if os.sep in chosen else chosen
    file = Path("lib", f"lib{name}{_SHARED_SUFFIX}")
    return ctypes.util.find_library(name) or str(_cached(LIBRARIES[name], file))


def _cached(package: Package, file: Path) -> Path:
    """A file of ``package``, which is installed unless an earlier install ran to its end."""
    # A conda prefix cannot be moved into place when it is whole, so a stamp says that it is.
    prefix = cache_dir() / "tools" / package.conda
    wanted, stamp = prefix / file, prefix / ".installed"
    if stamp.exists() and wanted.exists():
        return wanted

    from filelock import FileLock

    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_suffix(".lock")):
            if not (stamp.exists() and wanted.exists()):
                logging.getLogger(__name__).warning(
                    "Installing %s from conda-forge into %s (once)", package.conda, prefix
                )
                shutil.rmtree(prefix, ignore_errors=True)
                _install(package.conda, prefix)
                wanted.stat()
                stamp.touch()
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(
            f"{file.name} was not found, and installing it from conda-forge failed ({error}). "
            f"Run `sudo apt install {package.apt}` or `brew install {package.brew}`"
        ) from error
    return wanted


def _install(spec: str, prefix: Path) -> None:
    """Runs the installer as a child, since its threads can crash the interpreter as it exits."""
    installer = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("conda.py"), spec, prefix],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=_INSTALL_SECONDS,
    )
    if installer.returncode:
        lines = installer.stderr.strip().splitlines()
        raise OSError(lines[-1] if lines else f"exit status {installer.returncode}")
