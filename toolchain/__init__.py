"""Finds or installs the outside programs that hopfab runs."""

from .cache import cache_dir, cached_file
from .errors import ToolError
from .running import run
from .tools import library, program

__all__ = ["ToolError", "cache_dir", "cached_file", "library", "program", "run"]
