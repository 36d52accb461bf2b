"""The command line. Each command parses, calls the library and prints."""

from hopfab.cli.analyze import analyze
from hopfab.cli.commands import main

main.add_command(analyze)

__all__ = ["main"]
