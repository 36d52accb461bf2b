"""The command line. Each command parses, calls the library and prints."""

from hopfab.cli.commands import main

__all__ = ["main"]
