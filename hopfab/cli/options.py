"""The arguments and options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hopfab.analog.neurons import KINDS
from hopfab.analog.scale import Scale, quantity
from hopfab.arguments import DEFAULT_NAME
from hopfab.golden.errors import InputError

Command = Callable[..., Any]


def share(text: str) -> float:
    """A share as 0.05, or as 5%."""
    return float(text.removesuffix("%")) / 100 if text.endswith("%") else float(text)


def width(text: str) -> int | str:
    """A number of bits, or ``auto``."""
    if text != "auto" and not text.removeprefix("-").isdecimal():
        raise click.BadParameter(f"{text!r} is neither a whole number nor auto")
    return text if text == "auto" else int(text)


def measured_in(unit: str) -> Callable[[str], float]:
    """The type of an option that takes suffixes, as in 4.7k."""

    def convert(text: str) -> float:
        try:
            return quantity(text, unit, "it")
        except InputError as error:
            raise click.BadParameter(str(error)) from error

    return convert


PATH = click.Path(path_type=Path, readable=False)
FILE = click.Path(path_type=Path, exists=True, dir_okay=False)

network = click.argument("net", type=PATH)
to_folder = click.option(
    "-o", "--output", required=True, type=PATH, metavar="DIR", help="The folder to write."
)
seed = click.option("--seed", default=0, help="Fixes all that is left to chance.")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."
)
name = click.option("--name", default=DEFAULT_NAME, help="Of the module, the subcircuit and files.")
_rule = click.option(
    "--rule",
    metavar="RULE",
    help="trained (the default), hebb, storkey, projection, dense, or michel for graded units.",
)
bits = click.option("--bits", type=int, help="The width of a weight, from 2 to 16.  [default: 4]")
_bits_or_auto = click.option(
    "--bits",
    type=width,
    metavar="B|auto",
    help="The width of a weight, from 2 to 16; or the fewest that meet --recall.  [default: 4]",
)
_recall = click.option(
    "--recall",
    type=share,
    help="For --bits auto, the share of noisy probes that must come back.  [default: 0.95]",
)
_noise = click.option(
    "--noise", type=share, help="The share of wrong units in those probes.  [default: 0.1]"
)
_connections = click.option(
    "--connections",
    type=int,
    metavar="K",
    help="For trained, the most inputs that a unit may have.  [default: all]",
)
gain = click.option("--gain", type=float, help="Of graded units, λ in v = g(λu).  [default: 1.4]")
_alpha = click.option(
    "--alpha",
    type=float,
    help="For michel, how hard a state is pulled back to the vectors' span.  [default: as needed]",
)
level = click.option(
    "--level", type=float, help="Of graded units, the output that stands for +1 or a dark pixel."
)
_nearest = click.option(
    "--nearest",
    is_flag=True,
    default=None,
    help="For michel, if the vectors cannot be stored, take the nearest set that can.",
)
probes = click.option("--probes", type=int, metavar="K", help="How many probes each check draws.")
_core = click.option(
    "--core",
    type=click.Choice(["array", "wired"]),
    help="Weights in loadable memory, or built into adders; a wired memory is synchronous.  "
    "[default: wired for threshold layers, else array]",
)
_lanes = click.option(
    "--lanes",
    type=int,
    help="Weights added, or patterns compared, in a clock; fewer make a smaller core.  "
    "[default: the fastest]",
)
_accuracy = click.option(
    "--accuracy",
    type=float,
    help="How near a graded core is to come to the real equations.  [default: 0.005]",
)
_learn = click.option("--learn", is_flag=True, help="A core that learns patterns from its stream.")
_slots = click.option(
    "--slots",
    type=int,
    help="Patterns that a dense core has room for.  [default: the next power of two]",
)
_cascade = click.option(
    "--cascade", is_flag=True, help="An array in which all layers build up together, step by step."
)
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
_neuron = click.option(
    "--neuron", type=click.Choice(KINDS), default="ideal", help="The circuit's amplifiers."
)
_models = click.option(
    "--models", type=FILE, help="SPICE models of their op-amp or transistors.  [default: generic]"
)


LEARNING = "rule", "bits", "recall", "noise", "connections", "gain", "alpha", "level", "nearest"


def learning(command: Command) -> Command:
    """The options that say how patterns are stored, whose names are `LEARNING`."""
    graded = gain(_alpha(level(_nearest(command))))
    return _rule(_bits_or_auto(_recall(_noise(_connections(graded)))))


def core(command: Command) -> Command:
    """The options that shape a digital core."""
    return _core(_lanes(_accuracy(_learn(_slots(_cascade(command))))))


def circuit(command: Command) -> Command:
    """The options that shape a circuit. Three of them reach the command as one ``scale``."""

    @_neuron
    @_models
    @click.option(
        "--supply",
        metavar="VOLTS",
        default=f"{Scale().supply:g}",
        help="The circuit's rails, plus and minus.",
    )
    @click.option(
        "--r-min",
        metavar="OHMS",
        default=f"{Scale().r_min:g}",
        help="Its smallest resistor, such as 4.7k.",
    )
    @click.option(
        "--tau",
        metavar="SECONDS",
        default=f"{Scale().tau:g}",
        help="Its time constant, such as 100n.",
    )
    @functools.wraps(command)
    def scaled(supply: str, r_min: str, tau: str, **options: Any) -> Any:
        return command(scale=Scale.parse(supply=supply, r_min=r_min, tau=tau), **options)

    return scaled


def given(**options: Any) -> dict[str, Any]:
    """Those that the user set, so that the library's own defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}
