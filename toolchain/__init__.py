"""Finds or installs the outside programs that hopfab runs."""

from .cache import cache_dir
from .errors import ToolError
from .tools import library, program

__all__ = ["ToolError", "cache_dir", "library", "program"]
