"""The command line. Each command parses, calls the library and prints."""

from hopfab.cli.analyze import analyze
from hopfab.cli.census import census
from hopfab.cli.commands import main
from hopfab.cli.gate import gate
from hopfab.cli.solve import solve
from hopfab.cli.sweep import sweep
from hopfab.cli.train import train
from hopfab.cli.yields import estimate_yield

main.add_command(analyze)
main.add_command(census)
main.add_command(estimate_yield)
main.add_command(gate)
main.add_command(solve)
main.add_command(sweep)
main.add_command(train)

__all__ = ["main"]
