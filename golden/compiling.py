"""How inner loops are compiled by Numba, and where the machine code is kept.

Numba keeps it in ``NUMBA_CACHE_DIR``, beside the source, or in the user's cache: the first that it
can write to. A user with none of those, such as a service with no home, gets a temporary folder.
"""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Loop = TypeVar("Loop", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}


def compiled(**options: Any) -> Callable[[Loop], Loop]:
    """For a loop that Python calls. ``options`` are those of `numba.njit`."""

    def decorate(function: Loop) -> Loop:
        loop = numba.njit(**_OPTIONS, **options)(function)
        if not numba.config.DISABLE_JIT:
            _keep(loop)
        return cast(Loop, loop)

    return decorate


def inlined(function: Loop) -> Loop:
    """For a part of such loops, which is kept with them and which Python cannot call."""
    options = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Loop, numba.njit(**options)(function))


def _keep(loop: Any) -> None:
    """With nowhere at all to write, the loop is compiled in each process."""
    with suppress(RuntimeError):
        loop.enable_caching()
        return
    config: Any = numba.config
    chosen = config.CACHE_DIR
    with suppress(OSError, RuntimeError):
        config.CACHE_DIR = str(_private_folder())
        loop.enable_caching()
    config.CACHE_DIR = chosen


def _private_folder() -> Path:
    """What is kept is later run, so the folder must be this user's alone."""
    if not hasattr(os, "geteuid"):
        raise PermissionError("Folders have no owner's number here")
    folder = Path(tempfile.gettempdir(), f"hopfab-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is open to other users")
    return folder
