"""Where hopfab keeps what it can fetch or make again."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """The user's cache, or the folder that ``HOPFAB_CACHE`` names. It may not exist yet."""
    folder = os.environ.get("HOPFAB_CACHE") or platformdirs.user_cache_dir("hopfab")
    return Path(folder).expanduser().resolve()
