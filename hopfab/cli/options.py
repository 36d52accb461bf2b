"""The arguments and options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hopfab.analog.scale import Scale
from hopfab.arguments import DEFAULT_NAME

Command = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)
FILE = click.Path(path_type=Path, exists=True, dir_okay=False)

network = click.argument("net", type=PATH)
to_folder = click.option(
    "-o", "--output", required=True, type=PATH, metavar="DIR", help="The folder to write."
)
to_network = click.option(
    "-o", "--output", required=True, type=PATH, metavar="NET", help="The .npz to write."
)
seed = click.option("--seed", default=0, help="Fixes all that is left to chance.")
name = click.option("--name", default=DEFAULT_NAME, help="Of the module, the subcircuit and files.")
rule = click.option(
    "--rule",
    metavar="RULE",
    help="trained (the default), hebb, storkey, projection, or michel for graded units.",
)
bits = click.option("--bits", type=int, help="The width of a weight, from 2 to 16.  [default: 4]")
gain = click.option("--gain", type=float, help="Of graded units, λ in v = g(λu).  [default: 1.4]")
alpha = click.option(
    "--alpha",
    type=float,
    help="For michel, how hard a state is pulled back to the vectors' span.  [default: as needed]",
)
level = click.option(
    "--level", type=float, help="Of graded units, the output that stands for +1 or a dark pixel."
)
probes = click.option("--probes", type=int, metavar="K", help="How many probes each check draws.")
lanes = click.option(
    "--lanes",
    type=int,
    help="Weights added in a clock; fewer make a smaller core.  [default: the fastest]",
)
accuracy = click.option(
    "--accuracy",
    type=float,
    help="How near a graded core is to come to the real equations.  [default: 0.005]",
)
learn = click.option("--learn", is_flag=True, help="A core that learns by Hebb's rule.")
simulator = click.option(
    "--simulator",
    type=click.Choice(["amaranth", "icarus", "verilator"]),
    help="For the core.  [default: the quickest for the job]",
)
verilog = click.option(
    "--verilog",
    type=FILE,
    multiple=True,
    help="Run this edited or synthesised core. Repeat it for cell libraries.",
)


def scale(command: Command) -> Command:
    """Three options, which reach the command as one ``scale``."""

    @click.option("--supply", default=Scale().supply, help="The circuit's rails, in ± volts.")
    @click.option("--r-min", default=Scale().r_min, help="Its smallest resistor, in ohms.")
    @click.option("--tau", default=Scale().tau, help="Its time constant, in seconds.")
    @functools.wraps(command)
    def scaled(supply: float, r_min: float, tau: float, **options: Any) -> Any:
        return command(scale=Scale(supply, r_min, tau), **options)

    return scaled


def given(**options: Any) -> dict[str, Any]:
    """Those that the user set, so that the library's own defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}
