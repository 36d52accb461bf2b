"""Where hopfab keeps what it can fetch or make again."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

_FILES_KEPT = 64


def cache_dir() -> Path:
    """The user's cache, or the folder that ``HOPFAB_CACHE`` names. It may not exist yet."""
    folder = os.environ.get("HOPFAB_CACHE") or platformdirs.user_cache_dir("hopfab")
    return Path(folder).expanduser().resolve()


def cached_file(kind: str, key: str, build: Callable[[Path], Path]) -> Path:
    """The file that ``build`` makes in an empty folder, made once for each ``key``.

    Of each ``kind``, only the most recently used are kept.
    """
    from filelock import FileLock

    shelf = cache_dir() / kind
    wanted = shelf / f"{key}.built"
    shelf.mkdir(parents=True, exist_ok=True)
    with FileLock(wanted.with_suffix(".lock")):
        if not wanted.exists():
            with tempfile.TemporaryDirectory() as folder:
                draft = shutil.copy(build(Path(folder)), wanted.with_suffix(".draft"))
            Path(draft).replace(wanted)
        wanted.touch()
    with FileLock(shelf / "pruning.lock"):
        for old in sorted(shelf.glob("*.built"), key=os.path.getmtime)[:-_FILES_KEPT]:
            old.unlink()
            old.with_suffix(".lock").unlink(missing_ok=True)
    return wanted
